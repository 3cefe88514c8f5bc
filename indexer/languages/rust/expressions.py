"""Rust's expressions. A variable keeps its type, so branches need no attention."""

from __future__ import annotations

from collections.abc import Sequence

from tree_sitter import Node

from ...expressions import (
    AWAIT,
    DEREFERENCE,
    ITERATE,
    NOTHING,
    SCALAR,
    UNKNOWN,
    Call,
    Element,
    Expr,
    Tuple,
)
from ...facts import Mention
from ..lowering import children, only_child, point
from .calls import RustCalls

_OPERATORS = {"+": "add", "-": "sub", "*": "mul", "/": "div", "%": "rem", "&": "bitand", "|": "bitor", "^": "bitxor"}
_OPERATORS |= {"<<": "shl", ">>": "shr"}
_COMPARISONS = {"==": "eq", "!=": "eq", **dict.fromkeys(("<", "<=", ">", ">="), "partial_cmp")}


class RustExpressions(RustCalls):
    def on_identifier(self, node: Node) -> Expr:
        expr, name, at, receiver, is_local = self.callee(node)
        if not is_local:
            self.refer(Mention.READ, expr, at, UNKNOWN, receiver)
        return self.made_by(expr) if name[:1].isupper() else expr

    on_self = on_scoped_identifier = on_identifier

    def on_generic_function(self, node: Node) -> Expr:
        self.types_in(node.child_by_field_name("type_arguments"))
        return self.visit(node.child_by_field_name("function"))

    def on_integer_literal(self, node: Node) -> Expr:
        return SCALAR

    on_float_literal = on_char_literal = on_boolean_literal = on_unit_expression = on_integer_literal

    def on_string_literal(self, node: Node) -> Expr:
        return self.standard("Slice", SCALAR) if self.code.startswith(b"b", node.start_byte) else self.string("")

    on_raw_string_literal = on_string_literal

    def on_label(self, node: Node) -> None:
        """It names no item."""

    on_lifetime = on_attribute_item = on_inner_attribute_item = on_label

    def on_parenthesized_expression(self, node: Node) -> Expr:
        return self.visit(next(reversed(children(node)), None))

    def on_unary_expression(self, node: Node) -> Expr:
        """One `*` mostly takes a reference away, which changes nothing here. A second goes through a pointer."""
        value = self.visit(only_child(node))
        is_second = self.code.startswith(b"**", node.start_byte)
        return self.fallback(self.expr(Element(value, DEREFERENCE)), value) if is_second else value

    on_reference_expression = on_else_clause = on_parenthesized_expression
    on_unsafe_block = on_const_block = on_async_block = on_parenthesized_expression

    def on_expression_statement(self, node: Node) -> Expr:
        value = self.visit(only_child(node))
        return value if node.child_count == 1 else NOTHING

    def on_return_expression(self, node: Node) -> Expr:
        self.visit_all(node.named_children)
        return NOTHING

    on_break_expression = on_continue_expression = on_return_expression

    def on_binary_expression(self, node: Node) -> Expr:
        left, right = self.visit(node.child_by_field_name("left")), self.visit(node.child_by_field_name("right"))
        operator = node.child_by_field_name("operator") or node
        if method := _OPERATORS.get(operator.type) or _COMPARISONS.get(operator.type):
            self.refer_implicitly(left, method, point(operator))
        return (right if left == SCALAR else left) if operator.type in _OPERATORS else SCALAR

    def on_compound_assignment_expr(self, node: Node) -> None:
        left, operator = self.visit(node.child_by_field_name("left")), node.child_by_field_name("operator") or node
        self.visit(node.child_by_field_name("right"))
        self.refer_implicitly(left, f"{_OPERATORS.get(operator.type[:-1])}_assign", point(operator))

    def on_assignment_expression(self, node: Node) -> None:
        left = node.child_by_field_name("left")
        known, value = self.visit(left), self.visit(node.child_by_field_name("right"))
        if variable := self.scope.find(self.name_of(left)):
            # `let mut best = None` learns its type from what is assigned later.
            variable.value = variable.declared or self.union([*filter(None, [known]), value])

    def on_type_cast_expression(self, node: Node) -> Expr:
        self.visit(node.child_by_field_name("value"))
        return self.annotation(node.child_by_field_name("type"))

    def on_try_expression(self, node: Node) -> Expr:
        return self.expr(Element(self.visit(only_child(node)), "try"))

    def on_await_expression(self, node: Node) -> Expr:
        return self.expr(Element(self.visit(only_child(node)), AWAIT))

    def on_index_expression(self, node: Node) -> Expr:
        value, index = self.visit_all(node.named_children)[0], children(node)[-1]
        self.refer_implicitly(value, "index", point(index))
        return value if index.type == "range_expression" else self.expr(Call(self.attribute(value, "index")))

    def on_range_expression(self, node: Node) -> Expr:
        self.visit_all(node.named_children)
        return self.standard("Iterator", SCALAR)

    def on_tuple_expression(self, node: Node) -> Expr:
        return self.expr(Tuple(tuple(self.visit_all(node.named_children))))

    def on_array_expression(self, node: Node) -> Expr:
        return self.standard("Slice", next(iter(self.visit_all(node.named_children)), UNKNOWN))

    def on_field_expression(self, node: Node) -> Expr:
        of, name = node.named_children[0], node.child_by_field_name("field") or node
        value = self.visit(of)
        if name.type == "integer_literal":
            return self.item_at(value, int(digits) if (digits := self.text(name)).isdecimal() else -1)
        expr = self.field(value, self.name_of(name))
        self.refer(Mention.READ, expr, point(name), UNKNOWN, self.written_last(of))
        return expr

    def on_struct_expression(self, node: Node) -> Expr:
        made, _ = self.constructed(node.named_children[0], Mention.CALL)
        for each in children(node.child_by_field_name("body")):
            is_short = each.type == "shorthand_field_initializer"
            if name := children(each)[-1] if is_short else each.child_by_field_name("field"):
                self.refer(Mention.KEY, self.field(made, self.name_of(name)), point(name))
            self.visit(each)
        return made

    def on_let_declaration(self, node: Node) -> Expr:
        pattern, written = node.child_by_field_name("pattern"), node.child_by_field_name("type")
        value, declared = self.visit(node.child_by_field_name("value")), self.annotation(written)
        self.visit(node.child_by_field_name("alternative"))
        declared = self.completed(declared, written, value)
        self.bind(pattern, self.fallback(declared, value))
        if variable := self.scope.variables.get(self.name_of(pattern)):
            variable.declared = declared
        return NOTHING

    on_let_condition = on_let_declaration

    def on_if_expression(self, node: Node) -> Expr:
        with self.inner_scope():
            self.visit(node.child_by_field_name("condition"))
            taken = self.visit(node.child_by_field_name("consequence") or node.child_by_field_name("body"))
        return self._any_of([taken, self.visit(node.child_by_field_name("alternative"))])

    on_while_expression = on_if_expression

    def on_for_expression(self, node: Node) -> Expr:
        source = node.child_by_field_name("value") or node
        items = self.visit(source) if source != node else UNKNOWN
        for method in ("into_iter", "next"):
            self.refer_implicitly(items, method, point(source))
        with self.inner_scope():
            self.bind(node.child_by_field_name("pattern"), self.expr(Element(items, ITERATE)))
            self.visit(node.child_by_field_name("body"))
        return NOTHING

    def on_match_expression(self, node: Node) -> Expr:
        subject, results = self.visit(node.child_by_field_name("value")), []
        for arm in children(node.child_by_field_name("body")):
            with self.inner_scope():
                if pattern := arm.child_by_field_name("pattern"):
                    self.bind(pattern.children[0] if pattern.child_count else None, subject)
                    self.visit(pattern.child_by_field_name("condition"))
                results.append(self.visit(arm.child_by_field_name("value") or arm))
        return self._any_of(results)

    def _any_of(self, branches: Sequence[Expr]) -> Expr:
        """They all have one type, so the first that is known will do."""
        value = NOTHING
        for each in reversed([each for each in branches if each not in (NOTHING, UNKNOWN)][:4]):
            value = self.fallback(each, value)
        return UNKNOWN if value == NOTHING and UNKNOWN in branches else value
