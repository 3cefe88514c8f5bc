"""Calls whose meaning depends on the type that is wanted of them: `into`, `Default::default`, `parse` and `?`."""

import re

from tree_sitter import Node

from ...facts import Mention, Point
from ...facts.expressions import UNKNOWN, Builtin, Call, ClassOf, Element, Expr, Provided, Text, Tuple
from ..base.trees import children, field
from .lowering import RustLowering
from .names import standard
from .vocabulary import CONVERSION, KNOWN_CONVERSION, TRY, payload_key

_MAY_DEPEND = re.compile(rb"(?:into|default|parse|collect)\(\)|From::from\(")
_ENDS_IN_ITS_VALUE = ("block", "else_clause", "expression_statement", "parenthesized_expression", "match_arm")
_CONVERTERS = {"into": "from", "try_into": "try_from"}
_BUILDERS = {"parse": "from_str", "collect": "from_iter"}
_FALLIBLE = ("try_into", "parse")


def may_depend(low: RustLowering, node: Node) -> bool:
    return _MAY_DEPEND.search(low.code, *node.byte_range) is not None


def expect(low: RustLowering, node: Node | None, wanted: Expr) -> None:
    """Before an expression is read, tell the calls that give it its value what type that has."""
    if node is None or wanted == UNKNOWN or not may_depend(low, node):
        return
    parts = children(node)
    if node.type in _ENDS_IN_ITS_VALUE and not low.code.endswith(b";", 0, node.end_byte):
        expect(low, parts[-1] if parts else None, wanted)
    elif node.type in ("if_expression", "match_expression", "match_block"):
        for each in parts[node.type != "match_block" :]:
            expect(low, each, wanted)
    elif node.type == "try_expression":
        expect(low, parts[0], standard(low, "Result", wanted))
    elif node.type == "call_expression":
        _expect_of_call(low, node, wanted)


def _expect_of_call(low: RustLowering, call: Node, wanted: Expr) -> None:
    function, arguments = call.named_children[0], children(field(call, "arguments"))
    name = low.text(field(function, "field") or function)
    if name in ("Ok", "Some", "Err") and arguments:
        expect(low, arguments[0], error_of(low, wanted) if name == "Err" else low.expr(Element(wanted, TRY)))
    elif name in ("unwrap", "expect") and function.type == "field_expression":
        expect(low, function.named_children[0], standard(low, "Result", wanted))
    else:
        low.wanted.setdefault(call.byte_range, wanted)


def error_of(low: RustLowering, result: Expr) -> Expr:
    return low.attribute(result, payload_key("Err", "0"))


def refer_to_conversion(low: RustLowering, value: Expr, wanted: Expr, at: Point, method: str = "from") -> None:
    call = low.expr(Call(low.attribute(low.expr(ClassOf(wanted)), method), (value,)))
    low.refer(Mention.IMPLICIT, low.expr(Provided(KNOWN_CONVERSION, method, call)), at)


def operator_impl(low: RustLowering, left: Expr, method: str, right: Expr) -> Expr:
    """The impl for these operands. Unknown where the left one is surely no type of ours."""
    node = low.nodes.get(left)
    if node is None or type(node) in (Text, Tuple) or type(low.nodes.get(getattr(node, "type", UNKNOWN))) is Builtin:
        return UNKNOWN
    return low.expr(Provided(CONVERSION, method, low.expr(Call(low.attribute(left, method), (right,)))))


def converted(low: RustLowering, method: str, value: Expr, wanted: Expr, at: Point) -> Expr:
    """The result of a standard method that runs an impl of the wanted type. Unknown for any other."""
    if wanted == UNKNOWN or not (method in _CONVERTERS or method in _BUILDERS):
        return UNKNOWN
    made = low.expr(Element(wanted, TRY)) if method in _FALLIBLE else wanted
    if method in _CONVERTERS:
        refer_to_conversion(low, value, made, at, _CONVERTERS[method])
    else:
        low.refer(Mention.IMPLICIT, low.attribute(low.expr(ClassOf(made)), _BUILDERS[method]), at)
    return wanted
