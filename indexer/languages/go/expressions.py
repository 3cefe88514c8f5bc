"""Go's expressions."""

from __future__ import annotations

from tree_sitter import Node

from ....graph.model import Kind
from ...facts import Mention
from ...facts.expressions import (
    HOLE,
    INDEX,
    ITERATE,
    NOTHING,
    SCALAR,
    UNKNOWN,
    Attribute,
    Call,
    Element,
    Expr,
    InstanceOf,
)
from ..base.lowering import Callee
from ..base.trees import children, only_child, point
from .types import GoTypes

_NAMES = ("identifier", "type_identifier")
_SELECTORS = ("selector_expression", "qualified_type")


class GoExpressions(GoTypes):
    def on_identifier(self, node: Node) -> Expr:
        return self.read_name(self.text(node), point(node), Mention.READ)

    def on_int_literal(self, node: Node) -> Expr:
        return SCALAR

    on_float_literal = on_rune_literal = on_true = on_false = on_iota = on_int_literal

    def on_nil(self, node: Node) -> Expr:
        return NOTHING

    def on_interpreted_string_literal(self, node: Node) -> Expr:
        return self.spelled(self.text(node)[1:-1] if node.end_byte - node.start_byte < 400 else "", node)

    on_raw_string_literal = on_interpreted_string_literal

    def on_parenthesized_expression(self, node: Node) -> Expr:
        return self.visit(only_child(node))

    on_literal_element = on_variadic_argument = on_parenthesized_expression

    def on_slice_type(self, node: Node) -> Expr:
        return self.annotation(node)

    on_map_type = on_channel_type = on_pointer_type = on_function_type = on_array_type = on_slice_type
    on_type_identifier = on_qualified_type = on_generic_type = on_struct_type = on_slice_type

    def on_unary_expression(self, node: Node) -> Expr:
        operand = self.visit(node.child_by_field_name("operand"))
        return self.expr(Element(operand, ITERATE)) if self.code.startswith(b"<-", node.start_byte) else operand

    def on_binary_expression(self, node: Node) -> Expr:
        left, right = self.visit(node.child_by_field_name("left")), self.visit(node.child_by_field_name("right"))
        operator = self.text(node.child_by_field_name("operator"))
        if operator == "+" and (self.text_of(left) is not None or self.text_of(right) is not None):
            return self.string((self.text_of(left) or HOLE) + (self.text_of(right) or HOLE))
        return SCALAR if operator in ("==", "!=", "<", "<=", ">", ">=") else right if left == SCALAR else left

    def on_selector_expression(self, node: Node) -> Expr:
        expr, _, at, receiver, _ = self.callee(node)
        self.refer(Mention.READ, expr, at, UNKNOWN, receiver)
        return expr

    def on_index_expression(self, node: Node) -> Expr:
        self.visit(node.child_by_field_name("index"))
        return self.expr(Element(self.visit(node.child_by_field_name("operand")), INDEX))

    def on_slice_expression(self, node: Node) -> Expr:
        return self.visit_all(node.named_children)[0]

    def on_type_assertion_expression(self, node: Node) -> Expr:
        self.visit(node.child_by_field_name("operand"))
        return self.annotation(node.child_by_field_name("type"))

    def on_type_conversion_expression(self, node: Node) -> Expr:
        written, operand = node.child_by_field_name("type"), node.child_by_field_name("operand")
        if written is not None and operand is not None and written.type == "generic_type":
            # `First[int](items)` reads like a conversion. A call of a type converts, so both are calls.
            return self._call(node, written.named_children[0], [operand], written)
        self.visit(operand)
        return self.annotation(written)

    def on_type_instantiation_expression(self, node: Node) -> Expr:
        named, *arguments = children(node)
        self.visit_all(arguments)
        return self.type_name(named, Mention.READ)

    def callee(self, node: Node) -> Callee:
        if node.type in _NAMES:
            return self.named_callee(node)
        if node.type in _SELECTORS:
            first, last = node.named_children[0], node.named_children[-1]
            is_name = first.type in ("identifier", "package_identifier")
            of = self.on_identifier(first) if is_name else self.visit(first)
            written = self.text(first if is_name else first.child_by_field_name("field"))
            return self.expr(Attribute(of, name := self.text(last))), name, point(last), written, False
        if node.type == "index_expression":
            # Either a generic function with its type argument, or an item that is a function.
            self.visit(node.child_by_field_name("index"))
            callee, name, at, receiver, aliased = self.callee(node.named_children[0])
            self.refer(Mention.CALL, self.expr(Element(callee, INDEX)), at, UNKNOWN, "", True)
            return callee, name, at, receiver, aliased
        return self.visit(node), "", point(node), "", True

    def on_call_expression(self, node: Node) -> Expr:
        function, nodes = node.named_children[0], children(node.child_by_field_name("arguments"))
        if nodes and function.type == "identifier" and self.text(function) in ("new", "make"):
            self.visit_all(nodes[1:])
            return self.annotation(nodes[0])
        return self._call(node, function, nodes, node)

    def _call(self, node: Node, function: Node, nodes: list[Node], generic: Node) -> Expr:
        callee, name, at, receiver, aliased = self.callee(function)
        source = self.source
        if name in self.hooks.blocks and len(nodes) > 1 and nodes[0].type.endswith("string_literal"):
            self.open_block(name, callee, self.text(nodes[0])[1:-1], True, node)
        spread = bool(nodes) and nodes[-1].type == "variadic_argument"
        types = tuple(self.annotation(each) for each in children(generic.child_by_field_name("type_arguments")))
        call = Call(callee, tuple(self.visit_all(nodes)), (), spread, False, types)
        expr = result = self.expr(call)
        if name in self.hooks.on_call:
            result = self.after_call(expr, call, name, at, nodes)
        self.source = source
        if callee != UNKNOWN:
            self.refer(Mention.CALL, callee, at, expr, receiver, aliased)
        return result

    def on_composite_literal(self, node: Node) -> Expr:
        written = node.child_by_field_name("type")
        is_named = written is not None and written.type in (*_NAMES, *_SELECTORS, "generic_type")
        value = self.annotation(written, Mention.CALL if is_named else Mention.TYPE)
        self._literal_value(node.child_by_field_name("body"), value)
        return value

    def _literal_value(self, node: Node | None, value: Expr) -> None:
        declared = self.nodes.get(value)
        container = self.dotted(declared.type) if type(declared) is InstanceOf else ""
        for element in children(node):
            item = self.expr(Element(value, INDEX))
            if type(declared) is InstanceOf and container in ("slice", "mapping") and declared.arguments:
                item = declared.arguments[-1]
            if element.type == "keyed_element":
                key, element = only_child(element), children(element)[-1]
                name = only_child(key)
                if name is not None and name.type == "identifier" and container not in ("slice", "mapping"):
                    self.refer(Mention.READ, self.attribute(value, self.text(name)), point(name))
                else:
                    self.visit(key)
            inner = only_child(element)
            if inner is not None and inner.type == "literal_value":
                self._literal_value(inner, item)
            else:
                self.visit(element)

    def on_func_literal(self, node: Node) -> Expr:
        draft = self.define_anonymous(Kind.FUNCTION)
        scope = self.function_scope(draft, self.scope)
        self.read_signature(draft, node, scope)
        # Names are declared before they are used, so the body need not wait.
        outer, self.scope = self.scope, scope
        self.visit(node.child_by_field_name("body"))
        self.scope = outer
        return draft.expr
