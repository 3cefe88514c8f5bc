"""The expressions of C and C++."""

from __future__ import annotations

from collections.abc import Sequence

from tree_sitter import Node

from ....graph.model import Kind
from ...facts import Mention
from ...facts.expressions import (
    DEREFERENCE,
    INDEX,
    NOTHING,
    UNKNOWN,
    Builtin,
    Call,
    Element,
    Expr,
    InstanceOf,
    Provided,
    Text,
    Tuple,
)
from ..base.trees import children, only_child, point
from .declarators import bare, qualified_parts
from .dependent import BESIDE_ARGUMENTS
from .types import CppTypes

ARROW = "arrow"
_TESTS = ("==", "!=", "<", "<=", ">", ">=", "&&", "||", "!")


class CppExpressions(CppTypes):
    def on_identifier(self, node: Node) -> Expr:
        self.template_arguments(qualified_parts(node)[-1])
        return self.use(node, Mention.READ)

    on_qualified_identifier = on_template_function = on_identifier

    def on_this(self, node: Node) -> Expr:
        return next(iter(self.context.classes), UNKNOWN)

    def on_number_literal(self, node: Node) -> Expr:
        text = self.text(node).lower()
        if "." in text:
            return self.builtin("c_float" if text.endswith("f") else "c_double")
        return self.builtin("c_long" if text.endswith(("l", "u")) else "c_int")

    def on_char_literal(self, node: Node) -> Expr:
        return self.builtin("c_char")

    def on_true(self, node: Node) -> Expr:
        return self.builtin("c_bool")

    on_false = on_true

    def on_null(self, node: Node) -> Expr:
        return NOTHING

    def on_string_literal(self, node: Node) -> Expr:
        return self.spelled(self.text(node)[1:-1] if node.end_byte - node.start_byte < 400 else "", node)

    def on_concatenated_string(self, node: Node) -> Expr:
        self.visit_all(node.named_children)
        return self.string("")

    on_raw_string_literal = on_concatenated_string

    def on_sizeof_expression(self, node: Node) -> Expr:
        self.visit_all(node.named_children)
        return self.builtin("c_long")

    def on_parenthesized_expression(self, node: Node) -> Expr:
        return (self.visit_all(node.named_children) or [UNKNOWN])[-1]

    on_comma_expression = on_update_expression = on_parenthesized_expression

    def on_conditional_expression(self, node: Node) -> Expr:
        return self.union(self.visit_all(node.named_children)[1:])

    def on_unary_expression(self, node: Node) -> Expr:
        operand = self.visit(node.child_by_field_name("argument"))
        return self.builtin("c_bool") if self.code.startswith(b"!", node.start_byte) else operand

    def on_binary_expression(self, node: Node) -> Expr:
        left, right = self.visit(node.child_by_field_name("left")), self.visit(node.child_by_field_name("right"))
        operator = node.child_by_field_name("operator") or node
        self.operate(node.child_by_field_name("left"), self.text(operator), operator, left, right)
        if self.text(operator) in _TESTS:
            return self.builtin("c_bool")
        return right if left == self.builtin("c_int") else left

    def on_cast_expression(self, node: Node) -> Expr:
        value = self.visit(operand := node.child_by_field_name("value"))
        declared = self.annotation(written := node.child_by_field_name("type"))
        # `(handler_t) on_read` is still that function.
        is_global = operand is not None and operand.type == "identifier" and not self.is_local(operand)
        return self.union([declared, value]) if is_global and not self.text(written).endswith("*") else declared

    def _is_pointer(self, node: Node | None) -> bool:
        return node is not None and (node.type == "this" or self.scope.find(self.text(node)) in self.pointers)

    def is_constant(self, node: Node | None, through_pointer: bool = False) -> bool:
        """As far as this function shows it. What a field or a smart pointer points at is taken to be changeable."""
        if node is None or self.is_c:
            return False
        if node.type == "this":
            return self.context.is_const
        if node.type == "identifier":
            variable = self.scope.find(self.text(node))
            if variable is None:
                return self.context.is_const and not through_pointer
            return variable in self.constants and (variable in self.pointers or not through_pointer)
        if node.type == "call_expression":
            return "_cast<const " in self.text(node.named_children[0])[:30]
        if node.type == "parenthesized_expression":
            return self.is_constant(only_child(node), through_pointer)
        is_part = (
            node.type in ("field_expression", "subscript_expression", "pointer_expression") and not through_pointer
        )
        is_followed = self.text(node.child_by_field_name("operator")) in ("->", "*")
        return is_part and self.is_constant(node.named_children[0], is_followed)

    def operate(self, operand: Node | None, operator: str, at: Node, value: Expr, *others: Expr) -> None:
        """Notes the member or the function that an operator may stand for."""
        if self.is_c or self._is_pointer(operand) or operator in ("&&", "||"):
            return
        name, ours = f"operator{operator}", [each for each in (value, *others) if self._may_be_ours(each)]
        if value in ours:
            member = self.attribute(value, name)
            member = self.read_only(member) if self.is_constant(operand) else member
            self.refer(Mention.IMPLICIT, member, point(at), self.expr(Call(member, others)))
        if ours and operator not in ("=", "[]"):
            function = self.beside(name, (value, *others))
            self.refer(Mention.IMPLICIT, function, point(at), self.expr(Call(function, (value, *others))))

    def _may_be_ours(self, value: Expr) -> bool:
        node = self.nodes.get(value)
        is_builtin = type(node) is InstanceOf and type(self.nodes.get(node.type)) is Builtin
        return node is not None and type(node) is not Text and not is_builtin

    def beside(self, name: str, arguments: Sequence[Expr]) -> Expr:
        return self.expr(Provided(BESIDE_ARGUMENTS, name, self.expr(Tuple(tuple(arguments)))))

    def _through(self, operand: Node | None, value: Expr, protocol: str) -> Expr:
        """What an operator gives if the value has it. Otherwise it is a pointer, which stands for its target."""
        if value == UNKNOWN or self._is_pointer(operand):
            return value
        return self.first([self.expr(Element(value, protocol)), value])

    def on_pointer_expression(self, node: Node) -> Expr:
        value = self.visit(operand := node.child_by_field_name("argument"))
        return self._through(operand, value, DEREFERENCE) if self.code.startswith(b"*", node.start_byte) else value

    def on_subscript_expression(self, node: Node) -> Expr:
        operand, *indices = children(node)
        value = self.visit(operand)
        given = self.visit_all([each for part in indices for each in children(part)] if not self.is_c else indices)
        self.operate(operand, "[]", indices[0] if indices else node, value, *given)
        return self._through(operand, value, INDEX)

    def on_field_expression(self, node: Node) -> Expr:
        expr, name, receiver = self.member(node)
        self.refer(Mention.READ, expr, point(name), UNKNOWN, receiver)
        return expr

    def member(self, node: Node) -> tuple[Expr, Node, str]:
        """The member, its name, and the last name of its receiver."""
        operand, field = node.named_children[0], node.child_by_field_name("field") or node.named_children[-1]
        value, parts = self.visit(operand), qualified_parts(field)
        if self.text(node.child_by_field_name("operator")) == "->":
            value = self._through(operand, value, ARROW)
        expr = self.meaning(field) if len(parts) > 1 else self.attribute(value, self.spelling(bare(parts[0])))
        receiver = operand if operand.type == "identifier" else operand.child_by_field_name("field")
        return expr, parts[-1], self.text(receiver).rstrip("_")

    def on_lambda_expression(self, node: Node) -> Expr:
        draft, declarator = self.define_anonymous(Kind.FUNCTION), node.child_by_field_name("declarator")
        with self.inside(self.context._replace(owner=None)):
            self.scope.function = draft
            for capture in children(node.child_by_field_name("captures")):
                if name := capture.child_by_field_name("left"):
                    value = self.visit(capture.child_by_field_name("right"))
                    self.scope.declare(self.text(name)).value = value
            self.read_parameters(draft, declarator and declarator.child_by_field_name("parameters"))
            draft.declared = self.trailing_type(declarator)
            self.visit(node.child_by_field_name("body"))
        return draft.expr

    def trailing_type(self, function: Node | None) -> Expr:
        written = next((each for each in children(function) if each.type == "trailing_return_type"), None)
        return self.annotation(only_child(written))
