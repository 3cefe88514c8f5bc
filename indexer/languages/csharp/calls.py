"""Calls, and all that is written like one: `new`, attributes, indexers and initializers."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from msgspec.structs import replace
from tree_sitter import Node

from ...facts import Mention, Point
from ...facts.expressions import (
    ITERATE,
    UNKNOWN,
    Attribute,
    Builtin,
    Call,
    Element,
    Expr,
    First,
    Free,
    InstanceOf,
    Provided,
    Tuple,
    TypeVariable,
)
from ...resolver.overloads import STANDS_FOR
from ..base.lowering import Callee
from ..base.trees import children, point
from . import INDEXER
from .functions import LAMBDAS, CSharpFunctions
from .names import SIMPLE_NAMES, name_of, part
from .vocabulary import ATTRIBUTE, BOUND_EXTENSION, CLASS_OF, EXTENSION, PARAMETER_TYPE, POSITIONAL, UNREAD_LAMBDA

_TYPED_BY_PARAMETER = ("implicit_object_creation_expression", "collection_expression", "declaration_expression")


class Argument(NamedTuple):
    value: Node
    keyword: Node | None = None


def arguments_in(listed: Node | None) -> list[Argument]:
    return [
        Argument([one for one in each.children if not one.is_extra][-1], each.child_by_field_name("name"))
        for each in children(listed)
        if each.child_count
    ]


def _with_arguments(call: Call, others: Mapping[Expr, Expr]) -> Call:
    return replace(
        call,
        arguments=tuple(others.get(each, each) for each in call.arguments),
        keywords=tuple((name, others.get(each, each)) for name, each in call.keywords),
    )


class CSharpCalls(CSharpFunctions):
    def callee(self, node: Node) -> Callee:
        raise NotImplementedError

    def result_of(self, function: Expr) -> Expr:
        return self.expr(Call(function, spread=True))

    def read_call(
        self, bare: Call, arguments: Sequence[Argument], complete: Callable[[Call], Call] = lambda call: call
    ) -> tuple[Call, Expr]:
        """The call as it is written, and its value. Arguments that take their type from it are read last."""
        lambdas = {each: self.open_lambda(each.value) for each in arguments if each.value.type in LAMBDAS}
        values, reads = [], {}
        for each in arguments:
            values.append(lambdas[each][0].expr if each in lambdas else self._early(each.value))
            reads[each] = self.method_group(each.value, values[-1])
        # A named argument before a plain one stands in its own position.
        count = max((at + 1 for at, each in enumerate(arguments) if each.keyword is None), default=0)
        keywords = [self.word(each.keyword) for each in arguments[count:]]
        call = replace(
            bare, arguments=tuple(values[:count]), keywords=tuple(zip(keywords, values[count:], strict=True))
        )
        expr = self.expr(complete(call))
        unread = {each.expr: self.expr(Provided(UNREAD_LAMBDA, "", each.expr)) for each, _ in lambdas.values()}
        asking = self.expr(complete(_with_arguments(call, unread))) if unread else expr
        for which, each in zip([*map(str, range(count)), *keywords], arguments, strict=True):
            if each in lambdas:
                self.read_lambda(each.value, *lambdas[each], self.expr(Provided(PARAMETER_TYPE, which, asking)))
            elif self._is_late(each.value):
                self.typed(each.value, self.expr(Provided(PARAMETER_TYPE, which, asking)))
            elif (read := reads[each]) is not None:
                self.hand_on(read, self.expr(Provided(PARAMETER_TYPE, which, asking)))
        return call, expr

    def method_group(self, node: Node, value: Expr) -> int | None:
        """The index of the reference that was just made, if it may name methods."""
        references = self.facts.references
        is_name = node.type in (*SIMPLE_NAMES, "member_access_expression") and self.word(name_of(node))[:1].isupper()
        return len(references) - 1 if is_name and references and references[-1].expr == value else None

    def hand_on(self, index: int, expected: Expr) -> None:
        """Of several overloads, the one is meant that fits the delegate which is expected."""
        reference = self.facts.references[index]
        call = Call(reference.expr, (), ((STANDS_FOR, expected),), spread=True)
        self.facts.references[index] = replace(reference, call=self.expr(call))

    def _is_late(self, node: Node) -> bool:
        return node.type in _TYPED_BY_PARAMETER and self.text(node.child_by_field_name("type")) in ("", "var")

    def _early(self, node: Node) -> Expr:
        if node.type == "collection_expression":
            return self.builtin("Brackets")
        return UNKNOWN if self._is_late(node) else self.visit(node)

    def on_invocation_expression(self, node: Node) -> Expr:
        function, arguments = node.children[0], arguments_in(node.child_by_field_name("arguments"))
        if self.text(function) == "nameof" and arguments:
            self.visit(arguments[0].value)
            return self.string(self.word(name_of(arguments[0].value)))
        callee, name, at, receiver, aliased = self.callee(function)
        source, access = self.source, self.nodes.get(callee)
        if name in self.hooks.blocks and len(arguments) > 1 and arguments[0].value.type.endswith("string_literal"):
            self.open_block(name, callee, self.text_of(self.visit(arguments[0].value)), True, node)
        types = self.arguments_of(function) if name else ()

        def extended(provider: str, call: Call) -> Expr:
            if type(access) is not Attribute or aliased:
                return callee
            context = self.expr(Tuple((self.expr(Tuple(self.outer_places)), self.expr(call))))
            return self.expr(First((self.expr(Provided(provider, name, context)), callee)))

        call, expr = self.read_call(
            Call(callee, type_arguments=types), arguments, lambda c: replace(c, callee=extended(BOUND_EXTENSION, c))
        )
        value = self._shown(expr, call, name, at, arguments)
        self.source = source
        if callee != UNKNOWN:
            self.refer(Mention.CALL, extended(EXTENSION, call), at, expr, receiver, aliased)
        return value

    def _shown(self, expr: Expr, call: Call, name: str, at: Point, arguments: Sequence[Argument]) -> Expr:
        if name not in self.hooks.on_call:
            return expr
        return self.after_call(expr, call, name, at, [each.value for each in arguments if each.keyword is None])

    def on_object_creation_expression(self, node: Node) -> Expr:
        written = node.child_by_field_name("type") or node
        if written.type == "nullable_type":
            written = written.named_children[0]
        if written.type == "predefined_type":
            self.visit(node.child_by_field_name("arguments"))
            return self.annotation(written)
        named = self.type_name(written, None)
        return self._construct(node, named, self.instance(written, named), name_of(written))

    def create(self, node: Node, expected: Expr) -> Expr:
        """`new()`, which makes whatever is expected."""
        self._construct(node, self.expr(Provided(CLASS_OF, "new", expected)), expected, None)
        return expected

    def _construct(self, node: Node, named: Expr, instance: Expr, name: Node | None) -> Expr:
        arguments, at = arguments_in(part(node, "argument_list")), self.at(name or node)
        types = typed.arguments if type(typed := self.nodes.get(instance)) is InstanceOf else ()
        call, expr = self.read_call(Call(named, constructs=True, type_arguments=types), arguments)
        if type(self.nodes.get(named)) is TypeVariable:
            expr = instance
        else:
            self.refer(Mention.CALL, named, at, expr, aliased=name is None)
            self._shown(expr, call, self.word(name), at, arguments)
        for keyword in filter(None, (each.keyword for each in arguments)):
            self.refer(Mention.KEY, self.attribute(instance, POSITIONAL + self.word(keyword)), self.at(keyword))
        self.initialize(part(node, "initializer_expression"), instance)
        return expr

    def initialize(self, node: Node | None, target: Expr) -> None:
        for each in children(node):
            left = each.child_by_field_name("left") if each.type == "assignment_expression" else None
            if left is not None:
                self.set_member(target, left, each.child_by_field_name("right"))
                continue
            items = children(each) if each.type == "initializer_expression" else [each]
            _, call = self.read_call(Call(self.attribute(target, "Add")), [Argument(item) for item in items])
            self.call_implicitly(target, "Add", point(each), call)

    def set_member(self, target: Expr, name: Node, value: Node | None) -> None:
        if name.type == "identifier":
            self.refer(Mention.READ, member := self.attribute(target, self.word(name)), self.at(name))
        else:
            member = self.index(target, name)
        if value is not None and value.type == "initializer_expression":
            self.initialize(value, member)
        else:
            self.typed(value, member)

    def index(self, target: Expr, listed: Node) -> Expr:
        arguments = arguments_in(listed)
        _, call = self.read_call(Call(self.attribute(target, INDEXER)), arguments)
        self.call_implicitly(target, INDEXER, point(listed), call)
        return target if any(each.value.type == "range_expression" for each in arguments) else call

    def call_implicitly(self, receiver: Expr, method: str, at: Point, call: Expr) -> None:
        node = self.nodes.get(receiver)
        if node is not None and not (type(node) is InstanceOf and type(self.nodes.get(node.type)) is Builtin):
            self.refer(Mention.IMPLICIT, self.attribute(receiver, method), at, call)

    def item_of(self, sequence: Expr) -> Expr:
        return self.expr(Element(sequence, ITERATE)) if sequence else UNKNOWN

    def read_attributes(self, node: Node) -> list[Expr]:
        """Each as a call of its short name, which is what frameworks go by."""
        lists = (each for each in node.named_children if each.type == "attribute_list")
        return [
            self.on_attribute(each) for listed in lists for each in listed.named_children if each.type == "attribute"
        ]

    def on_attribute(self, node: Node) -> Expr:
        written, listed = node.child_by_field_name("name") or node, part(node, "attribute_argument_list")
        name = name_of(written)
        spellings = Tuple(tuple(self.type_name(written, None, suffix) for suffix in ("Attribute", "")))
        named = self.expr(Provided(ATTRIBUTE, self.word(name), self.expr(spellings)))
        instance = self.expr(InstanceOf(named, self.arguments_of(written)))
        arguments, settings = [], []
        for each, argument in zip(children(listed), arguments_in(listed), strict=False):
            if argument.keyword is None or all(sign.type != "=" for sign in each.children):
                arguments.append(argument)
            else:
                keyword = self.word(argument.keyword)
                self.refer(Mention.READ, self.attribute(instance, keyword), self.at(argument.keyword))
                settings.append((keyword, self.visit(argument.value)))
        call, expr = self.read_call(Call(named, constructs=True), arguments)
        self.refer(Mention.CALL, named, self.at(name), expr)
        short = self.expr(Free(self.word(name).removesuffix("Attribute")))
        return self.expr(Call(short, call.arguments, (*call.keywords, *settings)))
