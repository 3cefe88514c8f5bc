"""From the bytes of one file to its facts, whatever those bytes are."""

from __future__ import annotations

import re
import sys
import time
from collections.abc import Iterator
from typing import NamedTuple

from tree_sitter import Node, Parser, Range

from ..conventions import Conventions
from ..facts import FileFacts
from ..facts.builder import FactsBuilder
from ..folders import suffix_of
from ..languages.base.lowering import Lowering
from ..text import Unreadable, source_text
from .kinds import is_embedded, is_source, language_of

SLOWEST_PARSE = 10  # seconds
_SURELY_QUICK = 30_000  # bytes
_DEEPEST_RECURSION = 4000
MINIFIED = "it is minified"
_LONGEST_LINE = 1_000_000  # the tree of a line of data takes 250 times its size
_MINIFIED_SIZE, _MINIFIED_LINE = 2000, 500  # from this size, this many bytes to the average line
_CONFLICT_MARKER = re.compile(rb"^(?:<{7}|>{7}|\|{7})(?: .*)?$|^={7}$", re.MULTILINE)


def lowering_for(path: str) -> type[Lowering]:
    language = language_of(path)
    assert language is not None
    return language.lowering(suffix_of(path))


def extract(path: str, data: bytes, conventions: Conventions | None = None) -> FileFacts:
    """Only the last part of the path counts: it picks the language."""
    lowering, text = lowering_for(path), source_text(path, data)
    if "\0" in text[:8000]:
        raise Unreadable("it is binary")
    if not is_source(path):
        return lowering.lower_manifest(path.rpartition("/")[2], text)
    if ".min." in path.rpartition("/")[2] or (not is_embedded(path) and _is_minified(text)):
        raise Unreadable(MINIFIED)
    if len(text) > _LONGEST_LINE and not is_embedded(path) and max(map(len, text.split("\n"))) > _LONGEST_LINE:
        raise Unreadable(f"it has a line of more than {_LONGEST_LINE // 1_000_000} MB")
    whole = text.encode(errors="replace")
    code, problem = lowering.carve(whole), ""
    if conflict := re.search(rb"^<{7} ", code, re.MULTILINE):
        line = code.count(b"\n", 0, conflict.start()) + 1
        code, problem = _CONFLICT_MARKER.sub(b"", code), f"conflict markers at line {line}"
    deadline = time.monotonic() + SLOWEST_PARSE
    root = _parse(lowering, code, deadline)
    if root.has_error and (respelled := lowering.respell(code)) != code:
        other = _parse(lowering, respelled, deadline)
        root, code = (root, code) if other.has_error and _errors(other) >= _errors(root) else (other, respelled)
    statements = root.named_children
    if root.has_error:
        problem = (
            problem
            or f"syntax error, or syntax that the parser does not know, at line {_first_error(root).start_point[0] + 1}"
        )
        statements = list(_recovered(lowering, code, root, deadline))
    sys.setrecursionlimit(max(sys.getrecursionlimit(), _DEEPEST_RECURSION))
    reader = lowering(code)
    reader.conventions = conventions or Conventions()
    reader.unparsed = () if conflict else lowering.set_aside(whole)
    try:
        facts = reader.lower(statements)
    except RecursionError:
        raise Unreadable("it is nested too deeply") from None
    facts.problem = problem
    return facts


def nothing() -> FileFacts:
    """The facts of a skipped file: it can still be imported."""
    return FactsBuilder().finish()


def _is_minified(text: str) -> bool:
    """Long lines of code. One long string among ordinary lines is data, and is read."""
    if len(text) < _MINIFIED_SIZE or len(text) / (text.count("\n") + 1) < _MINIFIED_LINE:
        return False
    return len(text) > 500_000 or sum(map(text.count, ";({")) > len(text) / 100


def parse(lowering: type[Lowering], code: bytes) -> Node:
    """The tree of a whole file."""
    return _parse(lowering, lowering.carve(code), time.monotonic() + SLOWEST_PARSE)


class SyntaxTree(NamedTuple):
    root: Node
    written: bytes
    respelled: bytes  # what was parsed, with every byte at its written place


def syntax_tree(lowering: type[Lowering], code: bytes) -> SyntaxTree:
    """Code that the grammar fails on is parsed again, in the spelling that the grammar knows."""
    root = parse(lowering, code)
    respelled = lowering.respell(code) if root.has_error else code
    return SyntaxTree(root if respelled == code else parse(lowering, respelled), code, respelled)


def _parse(lowering: type[Lowering], code: bytes, deadline: float, only: Range | None = None) -> Node:
    parser = Parser(lowering.grammar(), included_ranges=[only] if only else None)
    if len(code) < _SURELY_QUICK:
        return parser.parse(code).root_node
    view = memoryview(code)
    try:
        # Only a parser that reads through a callback can be stopped.
        tree = parser.parse(
            lambda at, _: view[at : at + 65536], progress_callback=lambda *_: time.monotonic() > deadline
        )
    except ValueError:
        raise Unreadable(f"it takes more than {SLOWEST_PARSE} s to parse") from None
    return tree.root_node


def _errors(root: Node) -> int:
    return sum(child.has_error for child in root.children)


def _first_error(node: Node) -> Node:
    while inner := next((child for child in node.children if child.has_error), None):
        node = inner
    return node


def _recovered(lowering: type[Lowering], code: bytes, root: Node, deadline: float) -> Iterator[Node]:
    """An open bracket can swallow the rest of a file. Such a stretch is read again, a declaration at a time."""
    starts = re.compile(rb"^(?:%s)" % lowering.declaration_start, re.MULTILINE)
    for node in [root] if root.is_error else root.named_children:
        found = starts.finditer(code, node.start_byte + 1, node.end_byte) if node.has_error else ()
        # A decorator stays with what it decorates.
        cuts = [at for match in found if code[code.rfind(b"\n", 0, (at := match.start()) - 1) + 1] != ord("@")]
        if not cuts:
            yield node
            continue
        start, at = node.start_byte, (node.start_point.row, node.start_point.column)
        for end in [*cuts, node.end_byte]:
            until = at[0] + code.count(b"\n", start, end), end - code.rfind(b"\n", 0, end) - 1
            piece = _parse(lowering, code, deadline, Range(at, until, start, end))
            yield from [piece] if piece.is_error else piece.named_children
            start, at = end, until
