"""Java's expressions. Each gives a value of its static type, since that is what picks a method."""

from __future__ import annotations

import itertools
from collections.abc import Sequence

from tree_sitter import Node

from ....graph.model import Kind
from ...facts import Mention, Parameter, ParameterKind
from ...facts.builder import Draft
from ...facts.expressions import (
    HOLE,
    INDEX,
    NOTHING,
    UNKNOWN,
    Attribute,
    Call,
    Element,
    Expected,
    Expr,
    ParameterOf,
    Provided,
    Super,
    Text,
    Tuple,
)
from ...resolver.overloads import STANDS_FOR, STANDS_FOR_WITH_RECEIVER
from ..base.lowering import ParsedCode
from ..base.trees import children, only_child, point
from . import CONSTRUCTOR
from .providers import CALLBACK, PROMOTED, REFERENCED
from .types import JavaTypes, bare, child_of, dimensions_of
from .words import OBJECT_METHODS

_CALLBACKS = ("lambda_expression", "method_reference")
_TESTS = ("==", "!=", "<", "<=", ">", ">=", "&&", "||")
_LONGEST_SUM = 8  # operands of one chain whose types are looked at


class JavaExpressions(JavaTypes):
    def __init__(self, code: ParsedCode) -> None:
        super().__init__(code)
        self.results: dict[Draft, Expr] = {}  # the type that each lambda is expected to give

    def visit_as(self, node: Node | None, wanted: Expr) -> Expr:
        """Reads a value where a type is expected, which is all that gives a lambda its parameters."""
        match node and node.type:
            case "lambda_expression" if node:
                return self.on_lambda_expression(node, wanted)
            case "method_reference" if node:
                return self.on_method_reference(node, wanted)
            case "parenthesized_expression":
                return self.visit_as(only_child(node), wanted)
            case "ternary_expression" if len(parts := children(node)) == 3:
                self.visit(parts[0])
                return self.union([self.visit_as(each, wanted) for each in parts[1:]])
        return self.visit(node)

    def on_parenthesized_expression(self, node: Node) -> Expr:
        return self.visit(only_child(node))

    on_update_expression = on_parenthesized_expression

    def on_ternary_expression(self, node: Node) -> Expr:
        return self.union(self.visit_all(node.named_children)[1:])

    # Literals and operators

    def on_decimal_integer_literal(self, node: Node) -> Expr:
        return self.primitive("long" if self.text(node)[-1:] in "lL" else "int")

    on_hex_integer_literal = on_octal_integer_literal = on_binary_integer_literal = on_decimal_integer_literal

    def on_decimal_floating_point_literal(self, node: Node) -> Expr:
        return self.primitive("float" if self.text(node)[-1:] in "fF" else "double")

    on_hex_floating_point_literal = on_decimal_floating_point_literal

    def on_character_literal(self, node: Node) -> Expr:
        return self.primitive("char")

    def on_true(self, node: Node) -> Expr:
        return self.primitive("boolean")

    on_false = on_true

    def on_null_literal(self, node: Node) -> Expr:
        return NOTHING

    def on_string_literal(self, node: Node) -> Expr:
        return self.spelled(self.text(node)[1:-1] if node.end_byte - node.start_byte < 400 else "", node)

    def on_unary_expression(self, node: Node) -> Expr:
        operand = self.visit(only_child(node))
        return self.primitive("boolean") if self.code.startswith(b"!", node.start_byte) else self._promoted([operand])

    def on_binary_expression(self, node: Node) -> Expr:
        operator, operands = self.text(node.child_by_field_name("operator")), []
        # A long sum is a deep tree, so it is not read by recursion.
        while node.type == "binary_expression" and self.text(node.child_by_field_name("operator")) == operator:
            node, *rest = children(node)
            operands += rest
        operands = [node, *reversed(operands)]
        values = [self.visit(each) for each in operands]
        if operator in _TESTS:
            return self.primitive("boolean")
        texts = [self.text_of(each) for each in values] if operator == "+" else []
        if all(each is None for each in texts):
            return self._promoted(values[:1] if operator in ("<<", ">>", ">>>") else values)
        for value, operand in zip(values, operands, strict=True):
            self.refer_implicitly(value, "toString", point(operand))
        return self.string("".join(HOLE if each is None else each for each in texts))

    def _promoted(self, values: Sequence[Expr]) -> Expr:
        operands = tuple(dict.fromkeys(values))[:_LONGEST_SUM]
        if operands == (self.primitive("int"),):
            return operands[0]
        return self.expr(Provided(PROMOTED, "", self.expr(Tuple(operands))))

    def on_assignment_expression(self, node: Node) -> Expr:
        target = self.visit(node.child_by_field_name("left"))
        self.visit_as(node.child_by_field_name("right"), target)
        return target

    def on_cast_expression(self, node: Node) -> Expr:
        wanted = self.union(map(self.annotation, node.children_by_field_name("type")))
        self.visit_as(node.child_by_field_name("value"), wanted)
        return wanted

    def on_array_access(self, node: Node) -> Expr:
        return self.expr(Element(self.visit_all(node.named_children)[0], INDEX))

    def on_array_creation_expression(self, node: Node) -> Expr:
        written = node.child_by_field_name("type")
        self.visit_all(each for each in node.named_children if each != written)
        return self.array_of(self.annotation(written), dimensions_of(node))

    # Names

    def on_this(self, node: Node) -> Expr:
        return next((body.this for body in self.enclosing()), UNKNOWN)

    def on_super(self, node: Node) -> Expr:
        return next((self.expr(Super(body.draft.expr)) for body in self.enclosing()), UNKNOWN)

    def on_identifier(self, node: Node, may_be_type: bool = False) -> Expr:
        name = self.text(node)
        if (value := self.local(name)) is not None:
            return value
        if may_be_type and self.is_type(name):
            named = value = self.type_named(name)
        else:
            named, value = self.field_named(name, may_be_type)
        self.refer(Mention.READ, named, point(node))
        return self.constant_text(named) or value

    def constant_text(self, named: Expr) -> Expr:
        """A string constant of this file gives its text, which frameworks read."""
        text = self.text_of(named)
        return UNKNOWN if text is None else self.expr(Text(text))

    def receiver(self, node: Node) -> Expr:
        return self.on_identifier(node, may_be_type=True) if node.type == "identifier" else self.visit(node)

    def on_field_access(self, node: Node) -> Expr:
        parts = self.segments(node)
        if (start := self._package_length(parts)) > 0:
            value = self.qualified(list(map(self.text, parts[: start + 1])))
            self.refer(Mention.READ, value, point(parts[start]))
        else:
            value = self.receiver(parts[0])
        for before, part in itertools.pairwise(parts[start:]):
            if part.type == "this":
                value = next((each.this for each in self.enclosing() if each.draft.name == self.text(before)), UNKNOWN)
                continue
            named = self.nested_type(value, self.text(part))
            self.refer(Mention.READ, named, point(part), UNKNOWN, self._last_word(before))
            field = (body := self.bodies.get(value)) and body.fields.get(self.text(part))
            value = named if named in self.bodies else self.constant_text(field.expr if field else UNKNOWN)
            value = value or self.field_value(named)
        return value

    def _package_length(self, parts: Sequence[Node]) -> int:
        """How many parts of a dotted name are a package's, as in `java.util.List`."""
        names = [self.text(each) for each in itertools.takewhile(lambda each: each.type == "identifier", parts)]
        length = next((at for at, name in enumerate(names) if name[:1].isupper()), 0)
        is_field = length == 1 and names[1].isupper() and len(names[1]) > 1
        return 0 if not length or is_field or self.is_variable(names[0]) or self.is_type(names[0]) else length

    def _last_word(self, node: Node) -> str:
        node = node.child_by_field_name("field") or node
        return self.text(node) if node.type == "identifier" else ""

    # Calls

    def on_method_invocation(self, node: Node) -> Expr:
        chain = [node]  # a builder's chain may be longer than the stack allows
        while (inner := chain[-1].child_by_field_name("object")) is not None and inner.type == node.type:
            chain.append(inner)
        value = None if inner is None else self.receiver(inner)
        for link in reversed(chain):
            value = self._invoke(link, value)
        return value or UNKNOWN

    def _invoke(self, node: Node, receiver: Expr | None) -> Expr:
        name, written = node.child_by_field_name("name") or node, node.child_by_field_name("object")
        spelled = self.text(name)
        if written is not None and written.type != "super" and child_of(node, "super"):
            # `Outer.super.f()` goes to the base of a class around, and `Interface.super.f()` to that interface.
            outer = (self.expr(Super(each.draft.expr)) for each in self.enclosing() if each.draft.expr == receiver)
            receiver = next(outer, None) or self.expr(Call(receiver or UNKNOWN))
        callee = self.method_named(spelled) if receiver is None else self.attribute(receiver, spelled)
        if spelled in OBJECT_METHODS:
            callee = self.first([callee, self.attribute(self.builtin("Object"), spelled)])
        listed = node.child_by_field_name("arguments")
        explicit = self.type_arguments(node.child_by_field_name("type_arguments"))
        call = Call(callee, self.arguments(callee, listed), type_arguments=explicit)
        self.refer(Mention.CALL, callee, point(name), expr := self.expr(call), self._last_word(written or node))
        if spelled in self.hooks.on_call:
            return self.after_call(expr, call, spelled, point(name), children(listed))
        return expr

    def arguments(self, callee: Expr, listed: Node | None, explicit: tuple[Expr, ...] = ()) -> tuple[Expr, ...]:
        """Callbacks are read last, since the other arguments choose the overload and bind its type variables."""
        nodes = children(listed)
        values = [
            UNKNOWN if each.type in _CALLBACKS else self._argument(each, callee, at, len(nodes))
            for at, each in enumerate(nodes)
        ]
        for at, each in enumerate(nodes):
            if each.type in _CALLBACKS:
                so_far = self.expr(Call(callee, tuple(values), type_arguments=explicit))
                values[at] = self.visit_as(each, self.expr(Provided(CALLBACK, str(at), so_far)))
        return tuple(values)

    def _argument(self, node: Node, callee: Expr, position: int, count: int) -> Expr:
        if node.type in ("parenthesized_expression", "ternary_expression"):
            return self.visit_as(node, self.expr(Expected(callee, position, count)))
        return self.visit(node)

    def construct(self, receiver: Expr, listed: Node | None, at: Node) -> None:
        """A call of a constructor that is not written with the name of its class."""
        callee = self.attribute(receiver, CONSTRUCTOR)
        self.refer(Mention.CALL, callee, point(at), self.expr(Call(callee, self.arguments(callee, listed))))

    def on_explicit_constructor_invocation(self, node: Node) -> None:
        word = node.child_by_field_name("constructor") or node
        self.visit(node.child_by_field_name("object"))
        self.construct(self.visit(word) if word != node else UNKNOWN, node.child_by_field_name("arguments"), word)

    def on_lambda_expression(self, node: Node, wanted: Expr = UNKNOWN) -> Expr:
        draft, listed = self.define_anonymous(Kind.FUNCTION), node.child_by_field_name("parameters")
        with self.inside() as scope:
            scope.function = draft
            for at, entry in enumerate([listed] if listed and listed.type == "identifier" else children(listed)):
                name = self.text(entry.child_by_field_name("name") or entry)
                declared = self.array_of(self.annotation(entry.child_by_field_name("type")), dimensions_of(entry))
                draft.parameters.append(Parameter(name, ParameterKind.POSITIONAL_ONLY, False, declared))
                scope.declare(name).value = declared or (wanted and self.expr(ParameterOf(wanted, at)))
            body = node.child_by_field_name("body")
            self.results[draft] = result = wanted and self.expr(Call(wanted, spread=True))
            value = self.visit_as(body, result)
            if body is not None and body.type != "block":
                draft.values.append(UNKNOWN if value == NOTHING else value)
            elif not draft.values and any(each.type == "throw_statement" for each in children(body)):
                draft.values.append(UNKNOWN)  # it never ends, so it may stand for a function with a result
        return draft.expr

    def on_method_reference(self, node: Node, wanted: Expr = UNKNOWN) -> Expr:
        written, name = children(node)[0], node.children[-1]
        last = self.segments(bare(written))[-1]
        is_type = written.type.endswith("_type") or (last.type.endswith("identifier") and self.is_type(self.text(last)))
        if name.type == "new" and written.type != "array_type":
            named, last = self.written_type(written)
            self.type_arguments(child_of(written, "type_arguments"))
            self.refer(Mention.READ, named, point(last))
            callee = self.attribute(named, CONSTRUCTOR)
            self.refer(Mention.IMPLICIT, callee, point(name), self._standing_for(callee, wanted, STANDS_FOR))
            return named
        receiver = self.annotation(written) if is_type else self.receiver(written)
        if name.type == "new":
            return UNKNOWN
        callee = self.expr(Attribute(receiver, self.text(name)))
        call = self._standing_for(callee, wanted, STANDS_FOR_WITH_RECEIVER if is_type else STANDS_FOR)
        self.refer(Mention.READ, callee, point(name), call, self._last_word(written))
        return self.expr(Provided(REFERENCED, "", call))

    def _standing_for(self, callee: Expr, wanted: Expr, how: str) -> Expr:
        return self.expr(Call(callee, (), ((how, wanted),), spread=True))
