"""The code in a macro's arguments. The grammar leaves it as tokens, so it is parsed again where it stands."""

import re
from collections.abc import Mapping, Sequence

from tree_sitter import Node, Range

from ...facts import Mention, Point
from ...facts.expressions import ITERATE, NOTHING, UNKNOWN, Element, Expr, Provided, Tuple
from ..base.trees import children, field, only_child
from .calls import refer_to_impl
from .formatting import counts, format_string, placeholders, split
from .lowering import RustLowering
from .names import SCOPED, name_of, read_path, standard, start_of_path
from .patterns import bind
from .tokens import call_macro, opening, scan
from .vocabulary import EXPANDED, Space, payload_key

_DIVERGING = frozenset({"panic", "unreachable", "todo", "unimplemented", "bail"})
_MATCHERS = frozenset({"matches", "assert_matches"})
_QUOTING = frozenset({"quote", "quote_spanned", "parse_quote", "parse_quote_spanned", "stringify", "cfg"})
_TYPES = {"format": "String", "concat": "str", "include_str": "str", "env": "str", "matches": "bool"}
_LET = b"let "


def read_macro_call(low: RustLowering, node: Node) -> Expr:
    path, tree = node.named_children[0], node.named_children[-1]
    last = field(path, "name") or path if path.type in SCOPED else path
    name, macro = name_of(low, last), call_macro(low, read_path(low, path, Space.MACRO), last, is_bare=last == path)
    value = UNKNOWN
    if tree.type == "token_tree" and tree.child_count > 2 and name not in _QUOTING:
        low.macros.append(name)
        value = _matches(low, tree) if name in _MATCHERS else _arguments(low, tree)
        low.macros.pop()
    if found := format_string(name, tree):
        _placeholders(low, *found, value)
    return NOTHING if name in _DIVERGING else _value(low, name, macro, value)


def _value(low: RustLowering, name: str, macro: Expr, given: Expr) -> Expr:
    if name == "vec":
        return standard(low, "Vec", low.expr(Element(given, ITERATE)))
    if name in _TYPES:
        return standard(low, _TYPES[name])
    arguments = listed.items if type(listed := low.nodes.get(given)) is Tuple else (given,)
    expanded = low.expr(Provided(EXPANDED, "", low.expr(Tuple((macro, *arguments)))))
    if name == "ready":
        return low.fallback(low.attribute(given, payload_key("Ready", "0")), expanded)
    return given if name in ("dbg", "pin") else expanded


def _placeholders(low: RustLowering, position: int, literal: Node, arguments: Expr) -> None:
    """A format string names variables and constants, and has each value formatted by one of two traits."""
    listed = low.nodes.get(arguments)
    given = listed.items[position + 1 :] if type(listed) is Tuple else ()
    values = iter(given)
    for match in placeholders(low.code, literal):
        if match[1].isdigit():
            value = dict(enumerate(given)).get(int(match[1][:6]), UNKNOWN)
        else:
            value = _captured(low, literal, match) if match[1] else next(values, UNKNOWN)
        place = _place_in(low, literal, match.start(1))
        refer_to_impl(low, value, "Debug" if match[0].endswith(b"?}") else "Display", "fmt", place)
        for count in counts(match):
            _captured(low, literal, count)


def _captured(low: RustLowering, literal: Node, match: re.Match[bytes]) -> Expr:
    name = match[1].decode(errors="replace")
    variable = low.scope.find(name)
    if variable and not variable.is_name:
        return variable.value
    if name.islower():  # a variable that some macro binds
        return UNKNOWN
    value = variable.value if variable else start_of_path(low, name, Space.VALUE)
    low.refer(Mention.READ, value, _place_in(low, literal, match.start(1)))
    return value


def _place_in(low: RustLowering, literal: Node, at: int) -> Point:
    row = literal.start_point[0] + low.code.count(b"\n", literal.start_byte, at)
    return Point(row, at - low.code.rfind(b"\n", 0, at) - 1)


def _arguments(low: RustLowering, tree: Node) -> Expr:
    parsed = reparsed(low, tree, tree)
    if parsed is not None and parsed.type == "block" and low.scope.function is None:
        return low.read_items(children(parsed))  # it passes them on, with attributes of its own
    if parsed is not None:
        return low.visit(parsed)
    if low.scope.function is None and low.scope.type is None:
        low.declare_among(tree.children)
    if low.scope.function is None and low.text(tree.child(1)) == "if":
        # As in `cfg_if!`, each branch has items of the module around it.
        for branch in (each for each in tree.named_children if opening(each) == "{"):
            _arguments(low, branch)
        return UNKNOWN
    with low.inside():
        for piece in split(tree.children[1:-1]):
            _piece(low, piece)
    return UNKNOWN


def _piece(low: RustLowering, tokens: Sequence[Node]) -> Expr:
    parsed = reparsed(low, tokens[0], tokens[-1])
    if parsed is not None and (low.scope.function or not parsed.type.endswith("_item")):
        return low.visit(parsed)
    if len(tokens) > 1 and opening(tokens[-1]) == "{" and low.scope.function is not None:
        scan(low, tokens[:-1])
        return _arguments(low, tokens[-1])
    scan(low, tokens)
    return UNKNOWN


def _matches(low: RustLowering, tree: Node) -> Expr:
    """A value, a pattern with or without a guard, and perhaps a message."""
    pieces = split(tree.children[1:-1])
    with low.inside():
        subject = _piece(low, pieces.pop(0)) if pieces else UNKNOWN
        if pieces:
            tokens = pieces[0]
            end = next((at for at, each in enumerate(tokens) if at and low.text(each) == "if"), len(tokens))
            if binding := reparsed(low, tokens[0], tokens[end - 1], let_before=tree):
                bind(low, field(binding, "pattern"), subject)
                pieces[0] = tokens[end + 1 :]
        for piece in filter(None, pieces):
            _piece(low, piece)
    return UNKNOWN


def reparsed(
    low: RustLowering,
    first: Node,
    last: Node,
    let_before: Node | None = None,
    patches: Mapping[int, bytes] | None = None,
) -> Node | None:
    """Some tokens as the one statement that they are, if they are one once `patches` are written over them.

    A `;` is written after them for that. For a pattern, `let` is written over the end of the macro's name.
    """
    (parser, code), end, (row, column) = low.scratch, last.end_byte, last.end_point
    patches = {**(patches or {}), end: b";"}
    ranges = [Range(first.start_point, (row, column + 1), first.start_byte, end + 1)]
    if let_before is not None:
        start, (row, column) = let_before.start_byte - len(_LET), let_before.start_point
        patches[start] = _LET
        ranges.insert(0, Range((row, max(column - len(_LET), 0)), (row, column), start, start + len(_LET)))
    for at, text in patches.items():
        code[at : at + len(text)] = text
    parser.included_ranges = ranges
    root = parser.parse(code).root_node
    for at, text in patches.items():
        code[at : at + len(text)] = low.code[at : at + len(text)] or b"\n"
    statements = [each for each in children(root) if each.type != "empty_statement"]
    if root.has_error or len(statements) != 1:
        return None
    return only_child(statements[0]) if statements[0].type == "expression_statement" else statements[0]
