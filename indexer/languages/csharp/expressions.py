"""C#'s expressions."""

from __future__ import annotations

import re

from tree_sitter import Node

from ...facts import Mention
from ...facts.expressions import (
    AWAIT,
    HOLE,
    NOTHING,
    UNKNOWN,
    Builtin,
    Call,
    Element,
    Expr,
    InstanceOf,
    Provided,
    Self,
    Super,
)
from ..base.lowering import Callee
from ..base.trees import children, only_child, point
from .calls import CSharpCalls, arguments_in
from .functions import LAMBDAS
from .names import SIMPLE_NAMES, arity_of, name_of, part
from .vocabulary import STATIC_SIDE
from .words import PREDEFINED

_ACCESSES = ("member_access_expression", "member_binding_expression")
_BOUND = "<bound>"  # what stands before a `?.`
_TRUTHS = frozenset({"==", "!=", "<", "<=", ">", ">=", "&&", "||"})
_SUFFIXES = {"u": "UInt32", "l": "Int64", "ul": "UInt64", "lu": "UInt64", "f": "Single", "m": "Decimal"}


def operands(node: Node) -> list[Node]:
    """The grammar gives `this` and `base` no name."""
    return [each for each in node.children if (each.is_named and not each.is_extra) or each.type in ("this", "base")]


class CSharpExpressions(CSharpCalls):
    def typed(self, node: Node | None, expected: Expr) -> Expr:
        """An expression in a place that asks for a type, which some have no other way to know."""
        if node is None:
            return UNKNOWN
        match node.type:
            case "implicit_object_creation_expression":
                return self.create(node, expected)
            case kind if kind in LAMBDAS:
                return self.read_lambda(node, *self.open_lambda(node), expected)
            case "declaration_expression":
                return self.bind(node, expected)
            case "initializer_expression" | "collection_expression":
                items = [self.typed(each, self.item_of(expected)) for each in children(node)]
                return expected or self.builtin("Array", self.union(items))
            case "parenthesized_expression" | "collection_element" | "expression_element" | "ref_expression":
                return self.typed(next(iter(operands(node)), None), expected)
            case "conditional_expression":
                condition, *options = operands(node)
                self.visit(condition)
                return self.union([self.typed(each, expected) for each in options])
            case "switch_expression":
                return self.switch(node, expected)
            case "binary_expression" if self.text(node.child_by_field_name("operator")) == "??":
                left = self.visit(node.child_by_field_name("left"))
                return self.fallback(left, self.typed(node.child_by_field_name("right"), expected or left))
            case _:
                value = self.visit(node)
                if expected and (read := self.method_group(node, value)) is not None:
                    self.hand_on(read, expected)
                return value

    def bind(self, target: Node, value: Expr) -> Expr:
        raise NotImplementedError

    def switch(self, node: Node, expected: Expr) -> Expr:
        raise NotImplementedError

    def on_conditional_expression(self, node: Node) -> Expr:
        return self.typed(node, UNKNOWN)

    on_parenthesized_expression = on_switch_expression = on_declaration_expression = on_conditional_expression
    on_implicit_object_creation_expression = on_collection_expression = on_conditional_expression
    on_initializer_expression = on_ref_expression = on_conditional_expression

    # Names

    def callee(self, node: Node) -> Callee:
        if node.type in SIMPLE_NAMES:
            name, at = self.word(name_of(node)), self.at(name_of(node))
            if (variable := self.scope.find(name)) is not None:
                return variable.value, name, at, "", not variable.is_name
            return self.simple_name(name, arity_of(node)), name, at, "", False
        if node.type not in _ACCESSES:
            return self.visit(node), "", point(node), "", True
        name, written = self.word(name_of(node)), node.child_by_field_name("expression")
        bound = None if written else self.scope.find(_BOUND)
        of = bound.value if bound else self._receiver(written, name)
        receiver = self.word(name_of(written)) if written and written.type in (*SIMPLE_NAMES, *_ACCESSES) else ""
        if written and self.text(written).removeprefix("global::").startswith("System") and "(" not in self.text(node):
            return self._in_system(node, self.attribute(of, name)), name, self.at(name_of(node)), receiver, False
        return self.attribute(of, name), name, self.at(name_of(node)), receiver, False

    def _in_system(self, node: Node, member: Expr) -> Expr:
        """The prelude has no namespaces."""
        is_called = node.parent is not None and node.parent.type == "invocation_expression"
        return member if is_called else self.first([member, self.expr(Builtin(self.word(name_of(node))))])

    def _receiver(self, written: Node | None, member: str) -> Expr:
        name = self.word(written) if written and written.type == "identifier" else ""
        if written is None or not name[:1].isupper() or not self.scope.find(f"typed {name}") or self.scope.find(name):
            return self.visit(written)
        static = self.expr(Provided(STATIC_SIDE, name, self.attribute(self.simple_type(name), member)))
        self.refer(Mention.READ, expr := self.first([static, self.simple_name(name)]), self.at(written))
        return expr

    def on_identifier(self, node: Node) -> Expr:
        expr, _, at, receiver, aliased = self.callee(node)
        self.arguments_of(node)
        if not aliased:
            self.refer(Mention.READ, expr, at, UNKNOWN, receiver)
        return expr

    on_member_access_expression = on_member_binding_expression = on_identifier

    def on_generic_name(self, node: Node) -> Expr:
        if node.parent is None or node.parent.child_by_field_name("expression") != node:
            return self.on_identifier(node)
        self.arguments_of(node)
        return self.type_name(node)

    def on_qualified_name(self, node: Node) -> Expr:
        self.arguments_of(node)
        return self.type_name(node)

    on_alias_qualified_name = on_qualified_name

    def on_predefined_type(self, node: Node) -> Expr:
        return self.expr(Builtin(PREDEFINED.get(self.text(node), "Object")))

    def on_array_type(self, node: Node) -> Expr:
        return self.annotation(node)

    on_nullable_type = on_tuple_type = on_pointer_type = on_array_type

    def on_this(self, node: Node) -> Expr:
        return self.scope.this

    def on_base(self, node: Node) -> Expr:
        return self.expr(Super(this.type)) if type(this := self.nodes.get(self.scope.this)) is Self else UNKNOWN

    def on_conditional_access_expression(self, node: Node) -> Expr:
        parts = operands(node)
        receiver, variable = self.visit(parts[0]), self.scope.declare(_BOUND)
        outer, variable.value = variable.value, receiver
        value = self.visit(parts[-1])
        variable.value = outer
        return value

    def on_element_access_expression(self, node: Node) -> Expr:
        return self.index(self.visit(node.children[0]), node.child_by_field_name("subscript") or node)

    def on_element_binding_expression(self, node: Node) -> Expr:
        return self.index(bound.value if (bound := self.scope.find(_BOUND)) else UNKNOWN, node)

    # Literals

    def on_null_literal(self, node: Node) -> Expr:
        return NOTHING

    def on_throw_expression(self, node: Node) -> Expr:
        self.visit(only_child(node))
        return NOTHING

    def on_boolean_literal(self, node: Node) -> Expr:
        return self.builtin("Boolean")

    def on_character_literal(self, node: Node) -> Expr:
        return self.builtin("Char")

    def on_integer_literal(self, node: Node) -> Expr:
        return self.builtin(_SUFFIXES.get(re.sub(r"[^ul]", "", self.text(node).lower()), "Int32"))

    def on_real_literal(self, node: Node) -> Expr:
        return self.builtin(_SUFFIXES.get(self.text(node)[-1:].lower(), "Double"))

    def on_string_literal(self, node: Node) -> Expr:
        text = self.text(node) if node.end_byte - node.start_byte < 400 else ""
        return self.builtin("ReadOnlySpan") if text.endswith("u8") else self.spelled(text.lstrip("@").strip('"'), node)

    on_verbatim_string_literal = on_raw_string_literal = on_string_literal

    def on_interpolated_string_expression(self, node: Node) -> Expr:
        text = ""
        for each in node.named_children:
            if each.type == "interpolation":
                values = self.visit_all(operands(each)[1:])
                text += (self.text_of(values[0]) if values else "") or HOLE
            elif each.type == "string_content":
                text += self.text(each)
        return self.string(text)

    def on_tuple_expression(self, node: Node) -> Expr:
        arguments = arguments_in(node)
        names = [self.word(each.keyword) or self._projected(each.value) for each in arguments]
        return self.tuple_of(names, [self.visit(each.value) for each in arguments])

    def _projected(self, value: Node) -> str:
        """The name that a member takes from its value."""
        return self.word(name_of(value)) if value.type in ("identifier", *_ACCESSES) else ""

    def on_anonymous_object_creation_expression(self, node: Node) -> Expr:
        names, values, given = [], [], ""
        for each in operands(node):
            if each.next_sibling is not None and each.next_sibling.type == "=":
                given = self.word(each)
            else:
                names.append(given or self._projected(each))
                values.append(self.visit(each))
                given = ""
        return self.object_of(names, values)

    def on_array_creation_expression(self, node: Node) -> Expr:
        declared = self.annotation(node.child_by_field_name("type"))
        return self.typed(part(node, "initializer_expression"), declared) or declared

    on_implicit_array_creation_expression = on_stackalloc_expression = on_array_creation_expression

    def on_with_expression(self, node: Node) -> Expr:
        original, *changes = operands(node)
        value = self.visit(original)
        for parts in filter(None, map(operands, changes)):
            self.set_member(value, parts[0], parts[-1])
        return value

    # Operators

    def on_cast_expression(self, node: Node) -> Expr:
        declared = self.annotation(node.child_by_field_name("type"))
        self.typed(node.child_by_field_name("value"), declared)
        return declared

    def on_as_expression(self, node: Node) -> Expr:
        self.visit(node.child_by_field_name("left"))
        return self.annotation(node.child_by_field_name("right"))

    def on_default_expression(self, node: Node) -> Expr:
        return self.annotation(node.child_by_field_name("type"))

    def on_typeof_expression(self, node: Node) -> Expr:
        return self.builtin("Type", self.annotation(node.child_by_field_name("type")))

    def on_await_expression(self, node: Node) -> Expr:
        awaited = self.visit(next(iter(operands(node)), None))
        self.refer_implicitly(awaited, "GetAwaiter", point(node))
        return self.expr(Element(awaited, AWAIT))

    def on_prefix_unary_expression(self, node: Node) -> Expr:
        value = self.visit(next(iter(operands(node)), None))
        return self.builtin("Boolean") if node.children[0].type == "!" else value

    on_postfix_unary_expression = on_checked_expression = on_prefix_unary_expression

    def on_binary_expression(self, node: Node) -> Expr:
        sign = node.child_by_field_name("operator") or node
        if sign.type == "??":
            return self.typed(node, UNKNOWN)
        left, right = self.visit(node.child_by_field_name("left")), self.visit(node.child_by_field_name("right"))
        if sign.type == "+" and (self.text_of(left) is not None or self.text_of(right) is not None):
            return self.string((self.text_of(left) or HOLE) + (self.text_of(right) or HOLE))
        if sign.type not in ("&&", "||") and NOTHING not in (left, right):
            call = self.expr(Call(self.attribute(left, name := f"operator {sign.type}"), (left, right)))
            self.call_implicitly(left, name, point(sign), call)
        return self.builtin("Boolean") if sign.type in _TRUTHS else right if left == self.builtin("Int32") else left

    def on_assignment_expression(self, node: Node) -> Expr:
        left, right = node.child_by_field_name("left") or node, node.child_by_field_name("right")
        if left.type in ("tuple_expression", "declaration_expression"):
            return self.bind(left, self.visit(right))
        target = self.visit(left) if left != node else UNKNOWN
        value = self.typed(right, target)
        variable = self.scope.find(self.word(left)) if left.type == "identifier" else None
        # What `var` took from a `new` was the exact class, which it need not be any longer.
        if variable is not None and type(made := self.nodes.get(target)) is Call and made.constructs:
            variable.value = self.expr(InstanceOf(made.callee, made.type_arguments))
        return target or value
