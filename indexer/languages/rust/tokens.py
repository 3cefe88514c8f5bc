"""The uses among tokens that are no code yet: the body of a macro, and arguments in a syntax of its own."""

import re
from collections.abc import Callable, Sequence

from tree_sitter import Node

from ...facts import Mention, Point
from ...facts.expressions import UNKNOWN, Call, ClassOf, Element, Expr, InstanceOf, Shared
from ..base.trees import field, point
from .calls import make_call
from .formatting import split
from .lowering import RustLowering
from .names import SELF_TYPE, after, name_of, read_path, refer_to, start_of_path
from .patterns import field_of
from .vocabulary import TRY, Space

MACROS = "macros"
"""The shared namespace of all macros: `#[macro_use]` carries them on without a path."""

_WORDS = frozenset({"identifier", "self", "super", "crate", "metavariable", "primitive_type", "default", "union"})
_BUILT_IN = (
    "allow cfg cfg_attr deny deprecated derive doc expect ignore inline must_use path repr should_panic test warn"
)
_BUILT_IN_ATTRIBUTES = frozenset(_BUILT_IN.split())
_NAMING_KEYS = frozenset({"default", "serialize_with", "deserialize_with", "skip_serializing_if", "getter"})  # Serde's
_PATH = re.compile(r"\w+(?:::\w+)*")
_GROUPS = ("token_tree", "token_repetition")
_DECLARERS = frozenset({"fn", "struct", "enum", "trait", "mod", "let", "type", "const", "static", "'", "$"})


def call_macro(low: RustLowering, named: Expr, name: Node, is_bare: bool) -> Expr:
    if is_bare or low.code.endswith(b"crate::", 0, name.start_byte):
        named = low.first([named, low.expr(Shared(MACROS, name_of(low, name)))])
    low.refer(Mention.CALL, named, point(name))
    return named


def read_attribute(low: RustLowering, attribute: Node) -> None:
    """It may be a macro of the repository's, and may name functions for a derive to call."""
    path, arguments = attribute.named_children[0], field(attribute, "arguments")
    if low.text(path) in _BUILT_IN_ATTRIBUTES:
        return
    refer_to(low, path, Mention.READ, read_path(low, path, Space.MACRO))
    for key, equals, *value in (each for each in split(arguments.children[1:-1] if arguments else ()) if each[2:]):
        if equals.type == "=" and value[0].type != "string_literal":
            scan(low, value)
        elif low.text(key) in _NAMING_KEYS and _PATH.fullmatch(text := low.text(value[0])[1:-1]):
            _path_in_string(low, text.split("::"), value[0])


def _path_in_string(low: RustLowering, names: Sequence[str], literal: Node) -> None:
    row, column = literal.end_point
    named = _path_of(low, names, Space.VALUE, lambda at, expr: None)
    low.refer(Mention.STRING, named, Point(row, column - 1 - len(names[-1].encode())))


def scan(low: RustLowering, tokens: Sequence[Node]) -> None:
    """Find paths, calls and chains of methods among tokens that follow a syntax of the macro's own."""
    tokens = [each for each in tokens if not each.is_extra]
    at, value = 0, UNKNOWN
    while at < len(tokens):
        token, before = tokens[at], tokens[at - 1].type if at else ""
        if token.type in _WORDS and before not in _DECLARERS:
            at, value = _scan_name(low, tokens, at, value if before == "." else None)
            continue
        if token.type in _GROUPS and before != "#":
            scan(low, token.children)
        value = value if token.type == "." else low.expr(Element(value, TRY)) if token.type == "?" else UNKNOWN
        at += 1


def _scan_name(low: RustLowering, tokens: Sequence[Node], at: int, receiver: Expr | None) -> tuple[int, Expr]:
    """Read a member of `receiver` or else a path, with its arguments. Give where it ends, and its value."""
    segments = [tokens[at]]
    while at + 2 < len(tokens) and tokens[at + 1].type == "::" and tokens[at + 2].type in _WORDS:
        segments.append(tokens[at := at + 2])
    last, name = segments[-1], name_of(low, segments[-1])
    scan(low, tokens[at + 2 : (after := _after_turbofish(tokens, at + 1))])
    at = after - 1
    following = "" if at + 1 == len(tokens) else opening(tokens[at + 1])
    variable = low.scope.find(name) if receiver is None and len(segments) == 1 else None
    if variable or last.type == "metavariable" or following == ":":
        return at + 1, variable.value if variable else UNKNOWN
    if receiver is not None:
        named = low.attribute(receiver, name) if following == "(" else field_of(low, receiver, name)
    else:
        space = Space.MACRO if following == "!" else Space.TYPE if _is_type(name) else Space.VALUE
        named = _token_path(low, segments, space)
    if following == "!":
        call_macro(low, named, last, is_bare=len(segments) == 1)
        return at + 1, UNKNOWN
    if following != "(":
        low.refer(Mention.READ, named, point(last))
        return at + 1, named
    scan(low, tokens[at + 1].children)
    return at + 2, make_call(low, (named, name, point(last), "", False), Call(named, spread=True))


def _token_path(low: RustLowering, segments: Sequence[Node], space: str) -> Expr:
    names = [name_of(low, each) for each in segments]
    return _path_of(low, names, space, lambda at, expr: refer_to(low, segments[at], Mention.READ, expr))


def _path_of(low: RustLowering, names: Sequence[str], space: str, tell: Callable[[int, Expr], None]) -> Expr:
    """`tell` is given what each segment but the last names."""
    expr = start_of_path(low, names[0], space if len(names) == 1 else Space.TYPE)
    for at in range(1, len(names)):
        variable = low.scope.find(names[0]) if at == 1 and _is_type(names[0]) else None
        if not variable:
            tell(at - 1, expr)
        if _is_type(names[at - 1]):
            named = UNKNOWN if names[0] == SELF_TYPE else low.expr(InstanceOf(expr))
            expr = low.attribute(low.expr(ClassOf(variable.value if variable else named)), names[at])
        else:
            expr = after(low, expr, names[at], space if at == len(names) - 1 else Space.TYPE)
    return expr


def _after_turbofish(tokens: Sequence[Node], start: int) -> int:
    """Where the arguments follow a `::<T>` that stands at `start`. Without one, `start`."""
    if start + 1 < len(tokens) and tokens[start].type == "::" and tokens[start + 1].type == "<":
        depth = 0
        for at in range(start + 1, len(tokens) - 1):
            depth += {"<": 1, "<<": 2, ">": -1, ">>": -2}.get(tokens[at].type, 0)
            if depth <= 0:
                return at + 1 if opening(tokens[at + 1]) == "(" else start
    return start


def _is_type(name: str) -> bool:
    return name[:1].isupper() and (len(name) == 1 or not name.isupper())


def opening(token: Node) -> str:
    return token.children[0].type if token.type == "token_tree" and token.child_count else token.type
