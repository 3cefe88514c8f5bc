"""Respells macros for refactorings, so that the calls and variables in their arguments are in the syntax tree."""

from tree_sitter import Node, Parser, Query, QueryCursor

from ..base.parsing import blanked
from .dialects import RUST
from .formatting import counts, format_string, placeholders

_DEEPEST_MACRO = 8


def expose(code: bytes) -> bytes:
    """Each round opens the outermost macros that are left. Every byte keeps its place."""
    parser, exposed = Parser(grammar := RUST.parsing.grammar), bytearray(code)
    invocations = QueryCursor(Query(grammar, "(macro_invocation) @macro"))
    for _ in range(_DEEPEST_MACRO):
        before = bytes(exposed)
        for node in invocations.captures(parser.parse(before).root_node).get("macro", ()):
            name = (node.children[0].text or b"").decode(errors="replace").rpartition("::")[2]
            if found := format_string(name, node.children[-1]):
                _list_captures(exposed, before, found[1])
            _open(exposed, parser, node, is_vector=name == "vec")
        if exposed == before:
            break
    return bytes(exposed)


def _open(code: bytearray, parser: Parser, invocation: Node, is_vector: bool) -> None:
    """Without their `!`, most macros read as calls, and `vec![...]` without its name as an array."""
    mark, tree = invocation.children[1], invocation.children[-1]
    arguments = bytes(code[tree.start_byte : tree.end_byte])
    if arguments.startswith(b"{") or invocation.parent is None or invocation.parent.type == "declaration_list":
        return
    if not parser.parse(b"%s%s;" % (b"" if is_vector else b"f", arguments)).root_node.has_error:
        start = invocation.start_byte if is_vector else mark.start_byte
        code[start : mark.end_byte] = blanked(bytes(code[start : mark.end_byte]))


def _list_captures(code: bytearray, original: bytes, literal: Node) -> None:
    """`"{a} of {b}"` becomes `[ a,     b,]`."""
    start, end = literal.byte_range
    found = (each for placeholder in placeholders(original, literal) for each in (placeholder, *counts(placeholder)))
    if named := [each for each in found if each[1] and not each[1].isdigit()]:
        code[start:end] = b"[%s]" % blanked(original[start + 1 : end - 1])
        for each in named:
            code[each.start(1) : each.end(1) + 1] = each[1] + b","
