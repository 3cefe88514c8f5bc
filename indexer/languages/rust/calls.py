"""Rust's calls and closures."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator, Sequence

from tree_sitter import Node

from ....graph.model import Kind
from ...facts import Mention, Parameter, ParameterKind, Point
from ...facts.expressions import (
    ITERATE,
    UNKNOWN,
    Attribute,
    Call,
    ClassOf,
    Element,
    Expected,
    Expr,
    InstanceOf,
    ParameterOf,
    Provided,
    Tuple,
)
from ...facts.scopes import Scope
from ..base.lowering import Callee
from ..base.trees import children, point
from .conversions import RustConversions
from .names import SCOPED, SELF_TYPE
from .vocabulary import BY_REFERENCE, CONVERSION, FILLED, TRY, Space, trait_key

_SAME_VALUE = frozenset({"clone", "to_owned", "as_ref", "as_mut", "borrow", "borrow_mut", "by_ref"})
_MAKERS = frozenset({"default", "from", "new"})
_FILLERS = frozenset({"push", "push_back", "insert"})
_STANDARD_TRAITS = frozenset({"Display", "Debug", "Clone", "Ord", "Hash"})
_COMPARING_TRAITS = frozenset({"PartialEq", "PartialOrd"})


class RustCalls(RustConversions):
    @contextlib.contextmanager
    def inner_scope(self, scope: Scope | None = None) -> Iterator[None]:
        outer, source = self.scope, self.source
        self.scope = scope or Scope(outer)
        yield
        self.scope, self.source = outer, source

    def written_last(self, node: Node | None) -> str:
        if node is not None and node.type in ("identifier", "self", *SCOPED, "field_expression"):
            return self.name_of(node.child_by_field_name("field") or node.child_by_field_name("name") or node)
        return ""

    def callee(self, node: Node) -> Callee:
        if node.type == "field_expression":
            of, name = node.named_children[0], node.child_by_field_name("field") or node
            return (
                self.attribute(self.visit(of), self.name_of(name)),
                self.name_of(name),
                point(name),
                self.written_last(of),
                False,
            )
        if node.type in ("identifier", "self"):
            if variable := self.scope.find(name := self.name_of(node)):
                return variable.value, "", point(node), "", True
            return self.start_of_path(name, Space.VALUE), name, point(node), "", False
        if node.type == "scoped_identifier":
            last, receiver = (
                node.child_by_field_name("name") or node,
                self.written_last(node.child_by_field_name("path")),
            )
            return self.path(node, Space.VALUE), self.name_of(last), point(last), receiver, False
        return self.visit(node), "", point(node), "", True

    def on_call_expression(self, node: Node) -> Expr:
        function, listed = node.named_children[0], None
        if function.type == "generic_function":
            function, listed = function.named_children[0], function.child_by_field_name("type_arguments")
        types = self.types_in(listed)
        callee, wanted = self.callee(function), self.wanted.get(node.byte_range, UNKNOWN)
        if wanted and self.text(function).endswith(("Default::default", "From::from")):
            callee = self.attribute(self.expr(ClassOf(wanted)), callee[1]), *callee[1:]
        nodes = [each for each in children(node.child_by_field_name("arguments")) if each.type != "attribute_item"]
        arguments = self._call_arguments(callee[0], nodes)
        call = Call(callee[0], tuple(arguments), type_arguments=tuple(types))
        result = self.call(callee, call, [each.type for each in nodes] == ["reference_expression"])
        if function.type == "field_expression" and type(method := self.nodes[callee[0]]) is Attribute:
            if callee[1] in _FILLERS:
                self._fill(function.named_children[0], arguments)
            if callee[1] == "parse" and types:
                wanted = self.standard("Result", types[0])
            elif callee[1] == "collect" and types:
                wanted = result = self.completed(types[0], children(listed)[0], result)
            if not nodes:
                result = self.fallback(result, self.converted(callee[1], method.of, wanted, callee[2]))
        return callee[0] if self.text(function) == SELF_TYPE else result

    def _call_arguments(self, callee: Expr, nodes: Sequence[Node]) -> list[Expr]:
        values = []
        for position, each in enumerate(nodes):
            if each.type == "closure_expression":
                values.append(self._closure(each, self.expr(Expected(callee, position, len(nodes)))))
                continue
            if self.may_depend(each):
                self.expect(each, self.expr(Expected(callee, position, len(nodes))))
            values.append(self.visit(each))
        return values

    def completed(self, declared: Expr, written: Node | None, value: Expr) -> Expr:
        """A collection's type, with the items of the value in place of its blanks, as in `Result<Vec<_>, _>`."""
        partial, blanks = self.nodes.get(declared), self.text(written).replace(" ", "")
        if type(partial) is not InstanceOf or "<_" not in blanks:
            return declared
        item = self.expr(Element(value, ITERATE))
        if blanks.partition("<")[2].startswith("_,_>"):
            arguments = self.item_at(item, 0), self.item_at(item, 1)
        elif type(inner := self.nodes.get(partial.arguments[0] if partial.arguments else UNKNOWN)) is InstanceOf:
            arguments = (self.expr(InstanceOf(inner.type, (self.expr(Element(item, TRY)),))),)
        else:
            arguments = (item,)
        return self.expr(InstanceOf(partial.type, arguments))

    def call(self, callee: Callee, call: Call, by_reference: bool = False) -> Expr:
        named, name, at, receiver, aliased = callee
        if named == UNKNOWN:
            return UNKNOWN
        result, method = self.expr(call), self.nodes.get(named)
        holder = self.nodes.get(method.of) if type(method) is Attribute else None
        if type(holder) is ClassOf and name in ("from", "try_from"):
            named = self.first([self.expr(Provided(CONVERSION + BY_REFERENCE * by_reference, name, result)), named])
        elif type(holder) is ClassOf and len(call.arguments) == 2 and receiver in _COMPARING_TRAITS:
            named = self.operator(call.arguments[0], name, call.arguments[1]) or named
        elif type(holder) is ClassOf and call.arguments and receiver in _STANDARD_TRAITS:
            named = self.first(
                [self.attribute(self.expr(ClassOf(call.arguments[0])), trait_key(receiver, name)), named]
            )
        elif type(method) is Attribute and name == "to_string":
            self.refer_to_impl(method.of, "Display", "fmt", at)
        self.refer(Mention.CALL, named, at, result, receiver, aliased)
        if name[:1].isupper():
            return self.fallback(result, named)  # a variant is a value of its enum
        if name == "to_string":
            return self.fallback(result, self.standard("String"))
        if type(holder) is ClassOf and name in _MAKERS:
            return self.fallback(result, holder.instance)
        if type(holder) is ClassOf and name == "clone" and call.arguments:
            return call.arguments[0]
        return self.fallback(result, method.of) if type(method) is Attribute and name in _SAME_VALUE else result

    def refer_to_impl(self, value: Expr, trait: str, method: str, at: Point) -> None:
        """The standard library calls the method that a value's type has for one of its traits."""
        self.refer_implicitly(value, trait_key(trait, method), at)

    def _fill(self, collection: Node, items: Sequence[Expr]) -> None:
        """`let mut stack = Vec::new()` learns its type from what is pushed."""
        if (variable := self.scope.find(self.name_of(collection))) and not variable.declared:
            parts = self.expr(Tuple((variable.value, *items)))
            variable.value = variable.declared = self.expr(Provided(FILLED, "", parts))

    def on_closure_expression(self, node: Node) -> Expr:
        return self._closure(node, UNKNOWN)

    def _closure(self, node: Node, expected: Expr) -> Expr:
        draft, listed = self.define_anonymous(Kind.FUNCTION), node.child_by_field_name("parameters")
        parameters = [each for each in listed.children if each.type not in ("|", ",")] if listed else []
        with self.inner_scope(self.function_scope(draft, self.scope)):
            for position, each in enumerate(parameters):
                given = self.expr(ParameterOf(expected, position)) if expected else UNKNOWN
                declared = self.annotation(each.child_by_field_name("type")) if each.type == "parameter" else UNKNOWN
                self.bind(
                    each.child_by_field_name("pattern") if each.type == "parameter" else each,
                    self.fallback(declared, given),
                )
                draft.parameters.append(Parameter("_", ParameterKind.POSITIONAL_ONLY, False, declared))
            draft.declared = self.annotation(node.child_by_field_name("return_type"))
            draft.values.append(self.visit(node.child_by_field_name("body")))
        return draft.expr
