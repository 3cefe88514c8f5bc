"""The expressions of C and C++."""

from __future__ import annotations

from collections.abc import Sequence

from tree_sitter import Node

from ....graph.model import Kind
from ...expressions import DEREFERENCE, INDEX, NOTHING, UNKNOWN, Call, Element, Expr, InstanceOf
from ...facts import Mention
from ..lowering import children, only_child, point
from .declarators import TEMPLATES, bare, last_name, qualified_parts
from .types import CppTypes

ARROW = "arrow"
_NAMES = ("identifier", "type_identifier", "field_identifier", "qualified_identifier", *TEMPLATES)
_CASTS = ("static_cast", "dynamic_cast", "reinterpret_cast", "const_cast")
_MAKERS = ("make_unique", "make_shared")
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
        self._operate(node.child_by_field_name("left"), left, self.text(operator), operator)
        if self.text(operator) in _TESTS:
            return self.builtin("c_bool")
        return right if left == self.builtin("c_int") else left

    on_assignment_expression = on_binary_expression

    def on_cast_expression(self, node: Node) -> Expr:
        self.visit(node.child_by_field_name("value"))
        return self.annotation(node.child_by_field_name("type"))

    def _is_pointer(self, node: Node | None) -> bool:
        return node is not None and (node.type == "this" or self.scope.find(self.text(node)) in self.pointers)

    def _operate(self, operand: Node | None, value: Expr, operator: str, at: Node) -> None:
        if not self.is_c and not self._is_pointer(operand):
            self.refer_implicitly(value, f"operator{operator}", point(at))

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
        self.visit_all(indices)
        self._operate(operand, value, "[]", indices[0] if indices else node)
        return self._through(operand, value, INDEX)

    def on_field_expression(self, node: Node) -> Expr:
        expr, name, receiver = self._member(node)
        self.refer(Mention.READ, expr, point(name), UNKNOWN, receiver)
        return expr

    def _member(self, node: Node) -> tuple[Expr, Node, str]:
        """The member, its name, and the last name of its receiver."""
        operand, field = node.named_children[0], node.child_by_field_name("field") or node.named_children[-1]
        value, parts = self.visit(operand), qualified_parts(field)
        if self.text(node.child_by_field_name("operator")) == "->":
            value = self._through(operand, value, ARROW)
        expr = self.meaning(field) if len(parts) > 1 else self.attribute(value, self.spelling(bare(parts[0])))
        receiver = operand if operand.type == "identifier" else operand.child_by_field_name("field")
        return expr, parts[-1], self.text(receiver).rstrip("_")

    def on_call_expression(self, node: Node) -> Expr:
        function, nodes = node.named_children[0], children(node.child_by_field_name("arguments"))
        while function.type in ("parenthesized_expression", "pointer_expression") and (inner := only_child(function)):
            function = inner
        if function.type == "primitive_type":
            self.visit_all(nodes)
            return self.annotation(function)
        if function.type == "field_expression":
            callee, last, receiver = self._member(function)
            return self.call(callee, last, self.visit_all(nodes), nodes, receiver=receiver)
        if function.type not in _NAMES:
            return self.call(self.visit(function), function, self.visit_all(nodes), nodes, aliased=True)
        last, name = qualified_parts(function)[-1], self.text(last_name(function))
        if name in _CASTS:
            self.visit_all(nodes)
            return next(iter(self.template_arguments(last)), UNKNOWN)
        callee = self.meaning(function)
        if name in _MAKERS and (made := only_child(last.child_by_field_name("arguments"))):
            value = self.construct_from(made.child_by_field_name("type") or made, node.child_by_field_name("arguments"))
            return self.expr(Call(callee, type_arguments=(value,)))
        return self.call(callee, last, self.visit_all(nodes), nodes, aliased=self.is_local(bare(function)))

    def call(
        self,
        callee: Expr,
        name: Node,
        arguments: Sequence[Expr],
        nodes: Sequence[Node],
        receiver: str = "",
        aliased: bool = False,
    ) -> Expr:
        spread = _ends_in_pack(nodes)
        counted = tuple(arguments[: len(arguments) - spread])
        expr = self.expr(Call(callee, counted, (), spread, False, self.template_arguments(name)))
        if callee != UNKNOWN:
            self.refer(Mention.CALL, callee, point(name), expr, receiver, aliased)
        return expr

    def construct(self, written: Node | None, arguments: Sequence[Expr], spread: bool = False) -> Expr:
        if written is None or written.type not in _NAMES or self.is_local(written):
            return self.annotation(written)
        named, last = self.meaning(written), qualified_parts(written)[-1]
        self.refer(Mention.CALL, named, point(last), self.expr(Call(named, tuple(arguments), (), spread)))
        return self.expr(InstanceOf(named, self.template_arguments(last)))

    def construct_from(self, written: Node | None, listed: Node | None) -> Expr:
        nodes = children(listed)
        spread = _ends_in_pack(nodes)
        return self.construct(written, self.visit_all(nodes)[: len(nodes) - spread], spread)

    def on_new_expression(self, node: Node) -> Expr:
        self.visit_all(filter(None, map(node.child_by_field_name, ("placement", "declarator"))))
        return self.construct_from(node.child_by_field_name("type"), node.child_by_field_name("arguments"))

    def on_compound_literal_expression(self, node: Node) -> Expr:
        written, values = node.child_by_field_name("type"), node.child_by_field_name("value")
        if written is not None and written.type in _NAMES and not is_designated(values):
            return self.construct_from(written, values)
        self.initialize(value := self.annotation(written), values)
        return value

    def initialize(self, target: Expr, node: Node | None) -> Expr:
        """Reads the value that something is given. Its type tells which fields `.name = value` means."""
        if node is None or node.type != "initializer_list":
            return self.visit(node)
        for item in children(node):
            part = target if item.type == "initializer_pair" else self.expr(Element(target, INDEX))
            for designator in item.children_by_field_name("designator"):
                if designator.type == "field_designator" and (name := only_child(designator)):
                    self.refer(Mention.KEY, part := self.attribute(part, self.text(name)), point(name))
                else:
                    self.visit(designator)
                    part = self.expr(Element(part, INDEX))
            self.initialize(part, item.child_by_field_name("value") if item.type == "initializer_pair" else item)
        return UNKNOWN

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

    def on_return_statement(self, node: Node) -> None:
        if (function := self.scope.function) is not None:
            function.values.append(self.initialize(function.declared, only_child(node)))


def _ends_in_pack(arguments: Sequence[Node]) -> bool:
    return bool(arguments) and arguments[-1].type == "parameter_pack_expansion"


def is_designated(values: Node | None) -> bool:
    return any(each.type == "initializer_pair" for each in children(values))
