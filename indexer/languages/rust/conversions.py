"""Calls whose meaning depends on the type that is wanted of them: `into`, `Default::default`, `parse` and `?`."""

from __future__ import annotations

import re

from tree_sitter import Node

from ...facts import Mention, Point
from ...facts.expressions import UNKNOWN, Builtin, Call, ClassOf, Element, Expr, Provided, Text, Tuple
from ..base.lowering import ParsedCode
from ..base.trees import children
from .patterns import RustPatterns
from .vocabulary import CONVERSION, KNOWN_CONVERSION, TRY, payload_key

_MAY_DEPEND = re.compile(rb"(?:into|default|parse|collect)\(\)|From::from\(")
_ENDS_IN_ITS_VALUE = ("block", "else_clause", "expression_statement", "parenthesized_expression", "match_arm")
_CONVERTERS = {"into": "from", "try_into": "try_from"}
_BUILDERS = {"parse": "from_str", "collect": "from_iter"}
_FALLIBLE = ("try_into", "parse")


class RustConversions(RustPatterns):
    def __init__(self, code: ParsedCode) -> None:
        super().__init__(code)
        self.wanted: dict[tuple[int, int], Expr] = {}  # by the bytes of a call

    def may_depend(self, node: Node) -> bool:
        return _MAY_DEPEND.search(self.code, *node.byte_range) is not None

    def expect(self, node: Node | None, wanted: Expr) -> None:
        """Before an expression is read, tell the calls that give it its value what type that has."""
        if node is None or wanted == UNKNOWN or not self.may_depend(node):
            return
        parts = children(node)
        if node.type in _ENDS_IN_ITS_VALUE and not self.code.endswith(b";", 0, node.end_byte):
            self.expect(parts[-1] if parts else None, wanted)
        elif node.type in ("if_expression", "match_expression", "match_block"):
            for each in parts[node.type != "match_block" :]:
                self.expect(each, wanted)
        elif node.type == "try_expression":
            self.expect(parts[0], self.standard("Result", wanted))
        elif node.type == "call_expression":
            self._expect_of_call(node, wanted)

    def _expect_of_call(self, call: Node, wanted: Expr) -> None:
        function, arguments = call.named_children[0], children(call.child_by_field_name("arguments"))
        name = self.text(function.child_by_field_name("field") or function)
        if name in ("Ok", "Some", "Err") and arguments:
            self.expect(arguments[0], self.error_of(wanted) if name == "Err" else self.expr(Element(wanted, TRY)))
        elif name in ("unwrap", "expect") and function.type == "field_expression":
            self.expect(function.named_children[0], self.standard("Result", wanted))
        else:
            self.wanted.setdefault(call.byte_range, wanted)

    def error_of(self, result: Expr) -> Expr:
        return self.attribute(result, payload_key("Err", "0"))

    def refer_to_conversion(self, value: Expr, wanted: Expr, at: Point, method: str = "from") -> None:
        call = self.expr(Call(self.attribute(self.expr(ClassOf(wanted)), method), (value,)))
        self.refer(Mention.IMPLICIT, self.expr(Provided(KNOWN_CONVERSION, method, call)), at)

    def operator(self, left: Expr, method: str, right: Expr) -> Expr:
        """The impl for these operands. Unknown where the left one is surely no type of ours."""
        node = self.nodes.get(left)
        if (
            node is None
            or type(node) in (Text, Tuple)
            or type(self.nodes.get(getattr(node, "type", UNKNOWN))) is Builtin
        ):
            return UNKNOWN
        return self.expr(Provided(CONVERSION, method, self.expr(Call(self.attribute(left, method), (right,)))))

    def converted(self, method: str, value: Expr, wanted: Expr, at: Point) -> Expr:
        """The result of a standard method that runs an impl of the wanted type. Unknown for any other."""
        if wanted == UNKNOWN or not (method in _CONVERTERS or method in _BUILDERS):
            return UNKNOWN
        made = self.expr(Element(wanted, TRY)) if method in _FALLIBLE else wanted
        if method in _CONVERTERS:
            self.refer_to_conversion(value, made, at, _CONVERTERS[method])
        else:
            self.refer(Mention.IMPLICIT, self.attribute(self.expr(ClassOf(made)), _BUILDERS[method]), at)
        return wanted
