"""Rust's expressions. A variable keeps its type, so branches need no attention."""

from __future__ import annotations

from collections.abc import Sequence

from tree_sitter import Node

from ...facts import Mention
from ...facts.expressions import AWAIT, DEREFERENCE, ITERATE, NOTHING, SCALAR, UNKNOWN, Call, Element, Expr, Tuple
from ..base.trees import children, only_child, point
from .calls import RustCalls
from .vocabulary import REST_OF_FIELDS, TRY

_OPERATORS = {"+": "add", "-": "sub", "*": "mul", "/": "div", "%": "rem", "&": "bitand", "|": "bitor", "^": "bitxor"}
_OPERATORS |= {"<<": "shl", ">>": "shr"}
_COMPARISONS = {"==": "eq", "!=": "eq", **dict.fromkeys(("<", "<=", ">", ">="), "partial_cmp")}
_RANGES = {
    "x..=x": "RangeInclusive",
    "x..": "RangeFrom",
    "..x": "RangeTo",
    "..=x": "RangeToInclusive",
    "..": "RangeFull",
}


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

    on_float_literal = on_unit_expression = on_integer_literal

    def on_boolean_literal(self, node: Node) -> Expr:
        return self.standard("bool")

    def on_char_literal(self, node: Node) -> Expr:
        return self.standard("u8" if self.code.startswith(b"b", node.start_byte) else "char")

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
        if node.type == "return_expression" and self.scope.function is not None:
            self.expect(only_child(node), self.scope.function.declared)
        self.visit_all(node.named_children)
        return NOTHING

    on_break_expression = on_continue_expression = on_return_expression

    def on_binary_expression(self, node: Node) -> Expr:
        left, right = self.visit(node.child_by_field_name("left")), self.visit(node.child_by_field_name("right"))
        operator = node.child_by_field_name("operator") or node
        method = self._operate(left, _OPERATORS.get(operator.type) or _COMPARISONS.get(operator.type), right, operator)
        if operator.type not in _OPERATORS:
            return self.standard("bool")
        return right if left == SCALAR else self.fallback(method and self.expr(Call(method, (right,))), left)

    def on_compound_assignment_expr(self, node: Node) -> None:
        left, right = self.visit(node.child_by_field_name("left")), self.visit(node.child_by_field_name("right"))
        operator = node.child_by_field_name("operator") or node
        self._operate(left, f"{_OPERATORS.get(operator.type[:-1])}_assign", right, operator)

    def _operate(self, left: Expr, name: str | None, right: Expr, operator: Node) -> Expr:
        if method := self.operator(left, name, right) if name else UNKNOWN:
            self.refer(Mention.IMPLICIT, method, point(operator))
        return method

    def on_assignment_expression(self, node: Node) -> None:
        left, right = node.child_by_field_name("left"), node.child_by_field_name("right")
        self.expect(right, known := self.visit(left))
        value = self.visit(right)
        if variable := self.scope.find(self.name_of(left)):
            # `let mut best = None` learns its type from what is assigned later.
            variable.value = variable.declared or self.union([*filter(None, [known]), value])

    def on_type_cast_expression(self, node: Node) -> Expr:
        self.visit(node.child_by_field_name("value"))
        return self.annotation(node.child_by_field_name("type"))

    def on_try_expression(self, node: Node) -> Expr:
        value, function = self.visit(only_child(node)), self.scope.function
        if function is not None and function.declared and value != UNKNOWN:
            self.refer_to_conversion(self.error_of(value), self.error_of(function.declared), point(node.children[-1]))
        return self.expr(Element(value, TRY))

    def on_await_expression(self, node: Node) -> Expr:
        return self.expr(Element(self.visit(only_child(node)), AWAIT))

    def on_index_expression(self, node: Node) -> Expr:
        value, index = self.visit_all(node.named_children)[0], children(node)[-1]
        self.refer_implicitly(value, "index", point(index))
        return value if index.type == "range_expression" else self.expr(Call(self.attribute(value, "index")))

    def on_range_expression(self, node: Node) -> Expr:
        ends = self.visit_all(node.named_children)
        form = "".join("x" if each.is_named else each.type for each in node.children if not each.is_extra)
        return self.standard(_RANGES.get(form, "Range"), next((each for each in ends if each != SCALAR), SCALAR))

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
        entries = children(node.child_by_field_name("body"))
        names = {each: name for each in entries if (name := _field_given(each))}
        keywords = [self.name_of(each) for each in names.values()]
        keywords += [REST_OF_FIELDS for each in entries if each.type == "base_field_initializer"]
        made, variant = self.constructed(node.named_children[0], Mention.CALL, keywords)
        for each in entries:
            if name := names.get(each):
                self.refer(Mention.KEY, self.field(made, self.name_of(name)), point(name))
            if self.may_depend(each):
                self.expect(children(each)[-1], self.payload(made, made, variant, self.name_of(name)) if name else made)
            self.visit(each)
        return made

    def on_let_declaration(self, node: Node) -> Expr:
        pattern, written, given = map(node.child_by_field_name, ("pattern", "type", "value"))
        self.expect(given, declared := self.annotation(written))
        value = self.visit(given)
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
        return self.any_of([taken, self.visit(node.child_by_field_name("alternative"))])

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
        return self.any_of(results)

    def any_of(self, branches: Sequence[Expr]) -> Expr:
        """They all have one type, so the first that is known will do."""
        value = NOTHING
        for each in reversed([each for each in branches if each not in (NOTHING, UNKNOWN)][:4]):
            value = self.fallback(each, value)
        return UNKNOWN if value == NOTHING and UNKNOWN in branches else value


def _field_given(entry: Node) -> Node | None:
    return children(entry)[-1] if entry.type == "shorthand_field_initializer" else entry.child_by_field_name("field")
