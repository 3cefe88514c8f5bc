"""Names and types, as far as one file can tell what they mean."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager

from tree_sitter import Node

from ....graph.model import Kind
from ...facts import Mention, Point
from ...facts.builder import Draft
from ...facts.expressions import (
    UNKNOWN,
    Builtin,
    ClassOf,
    Expr,
    InstanceOf,
    Provided,
    Self,
    Shared,
    Tuple,
    TypeVariable,
)
from ...facts.scopes import Scope
from ..base.lowering import Lowering
from ..base.trees import children, only_child, point
from .vocabulary import INNER_TYPE, NAME, TYPE
from .words import PREDEFINED

SIMPLE_NAMES = ("identifier", "generic_name")
_SURROUNDINGS = "<surroundings>"
_WRAPPED = ("nullable_type", "ref_type", "scoped_type", "pointer_type")


def name_of(node: Node) -> Node:
    """The identifier that a name ends in."""
    while node.type != "identifier" and node.named_child_count:
        node = node.child_by_field_name("name") or node.named_children[0]
    return node


def part(node: Node, kind: str) -> Node | None:
    return next((each for each in node.named_children if each.type == kind), None)


def type_arguments(node: Node) -> Node | None:
    return part(node if node.type in SIMPLE_NAMES else node.child_by_field_name("name") or node, "type_argument_list")


def arity_of(node: Node) -> int:
    listed = type_arguments(node)
    return 1 + sum(each.type == "," for each in listed.children) if listed else 0


class CSharpNames(Lowering):
    """Types have names of their own, so a scope keeps aliases and type variables under `type NAME`."""

    def word(self, node: Node | None) -> str:
        return self.text(node).removeprefix("@")

    def at(self, name: Node) -> Point:
        row, column = point(name)
        return Point(row, column + self.code.startswith(b"@", name.start_byte))

    @contextmanager
    def inside(self, scope: Scope | None = None, source: Draft | None = None) -> Iterator[None]:
        outer = self.scope, self.source
        self.scope, self.source = scope or Scope(self.scope), source or self.source
        yield
        self.scope, self.source = outer

    @property
    def places(self) -> tuple[Expr, ...]:
        variable = self.scope.find(_SURROUNDINGS)
        return node.items if variable and type(node := self.nodes[variable.value]) is Tuple else ()

    @places.setter
    def places(self, places: tuple[Expr, ...]) -> None:
        self.scope.declare(_SURROUNDINGS).value = self.expr(Tuple(places))

    @property
    def outer_places(self) -> tuple[Expr, ...]:
        return tuple(each for each in self.places if type(self.nodes[each]) is not Self)

    def looked_up(self, provider: str, name: str, where: Expr, arity: int) -> Expr:
        return self.expr(Provided(provider, name, self.expr(InstanceOf(where, (UNKNOWN,) * arity))))

    def simple_type(self, name: str, arity: int = 0) -> Expr:
        if not arity and (variable := self.scope.find(f"type {name}")):
            return variable.value
        declared = self.looked_up(TYPE, name, self.expr(Tuple(self.places)), arity)
        return self.first([declared, self.expr(Builtin(name))])

    def simple_name(self, name: str, arity: int = 0) -> Expr:
        """One that is no local variable, where a value may stand."""
        alias = None if arity else self.scope.find(f"type {name}")
        if alias and type(self.nodes.get(alias.value)) is TypeVariable:
            return self.expr(ClassOf(alias.value))
        members = [self.attribute(each, name) for each in self.enclosing_types()]
        if alias:
            return self.first([*members, alias.value])
        declared = self.looked_up(NAME, name, self.expr(Tuple(self.outer_places)), arity)
        return self.first([*members, declared, self.expr(Builtin(name))])

    def enclosing_types(self) -> list[Expr]:
        """What a member is looked up on in each: `this`, or in a static class that class."""
        found, scope = [], self.scope
        while scope is not None:
            if scope.owner is not None and scope.this:
                found.append(scope.this)
            scope = scope.parent
        return found

    def type_name(self, node: Node, mention: int | None = Mention.TYPE, suffix: str = "") -> Expr:
        """The type or namespace itself, without its arguments. `suffix` is a part of its name that is not written."""
        name = name_of(node)
        word = self.word(name) + suffix
        if node.type in SIMPLE_NAMES:
            expr = self.simple_type(word, arity_of(node))
        else:
            declared = self.looked_up(INNER_TYPE, word, self._qualifier(node), arity_of(node))
            expr = self.or_external([declared], self.text(node), word)
        if mention is not None and type(self.nodes.get(expr)) is not TypeVariable:
            self.refer(mention, expr, self.at(name))
        return expr

    def or_external(self, options: list[Expr], qualified: str, name: str) -> Expr:
        """The prelude has no namespaces, and stands for those of `System`."""
        is_standard = qualified.removeprefix("global::").startswith("System.")
        return self.first([*options, self.expr(Builtin(name if is_standard else "External"))])

    def _qualifier(self, node: Node) -> Expr:
        written = node.child_by_field_name("qualifier") or node.child_by_field_name("expression")
        if written is None:
            alias = self.scope.find(f"type {self.text(node.child_by_field_name('alias'))}")
            return alias.value if alias else self.expr(Shared(""))
        self.arguments_of(written)
        return self.type_name(written)

    def arguments_of(self, name: Node) -> tuple[Expr, ...]:
        return tuple(map(self.annotation, children(type_arguments(name))))

    def annotation(self, node: Node | None, mention: int = Mention.TYPE) -> Expr:
        if node is None:
            return UNKNOWN
        match node.type:
            case "predefined_type":
                return self.builtin(PREDEFINED.get(self.text(node), "Object"))
            case "identifier" if self.text(node) in ("var", "dynamic"):
                return UNKNOWN
            case "identifier" | "generic_name" | "qualified_name" | "alias_qualified_name" | "member_access_expression":
                return self.instance(node, self.type_name(node, mention))
            case "array_type":
                self.visit(node.child_by_field_name("rank"))
                name = "Matrix" if "," in self.text(node.child_by_field_name("rank")) else "Array"
                return self.builtin(name, self.annotation(node.child_by_field_name("type")))
            case "tuple_type":
                elements = children(node)
                names = [self.word(each.child_by_field_name("name")) for each in elements]
                return self.tuple_of(names, [self.annotation(each.child_by_field_name("type")) for each in elements])
            case kind if kind in _WRAPPED:
                return self.annotation(node.child_by_field_name("type") or only_child(node), mention)
            case _:
                return UNKNOWN

    def instance(self, written: Node, named: Expr) -> Expr:
        arguments = self.arguments_of(written)
        if written.type == "identifier" and (alias := self.scope.find(f"type {self.word(written)}")):
            return alias.declared
        if len(arguments) == 1 and self.text(name_of(written)) in ("Expression", "Nullable"):
            return arguments[0]  # each is written as the function or the value that it wraps
        return self.expr(InstanceOf(named, arguments))

    def tuple_of(self, names: list[str], items: list[Expr]) -> Expr:
        plain = self.builtin("ValueTuple", *items)
        return self.object_of(names, items, plain) if any(names) else plain

    def object_of(self, names: list[str], values: list[Expr], base: Expr = UNKNOWN) -> Expr:
        """A value of a type without a name. Its members are its type arguments, so they follow a generic's own."""
        draft = self.define_anonymous(Kind.CLASS)
        draft.type_parameters = [f"<{at}>" for at in range(len(values))]
        variables = [self.expr(TypeVariable(each)) for each in draft.type_parameters]
        draft.bases.append(self.builtin("ValueTuple", *variables) if base else self.builtin("Anonymous"))
        self.members(draft.qualified_name).update((name, each) for name, each in zip(names, variables, strict=True))
        return self.expr(InstanceOf(draft.expr, tuple(values)))

    def declare_type_parameters(self, node: Node) -> list[str]:
        names = [self.word(each.child_by_field_name("name")) for each in children(part(node, "type_parameter_list"))]
        for name in names:
            self._bind_type_variable(name, UNKNOWN)
        for clause in (each for each in node.named_children if each.type == "type_parameter_constraints_clause"):
            written = [each.child_by_field_name("type") for each in children(clause)[1:]]
            bounds = [each for each in map(self.annotation, written) if each]
            if bounds and (name := self.word(only_child(clause))) in names:
                self._bind_type_variable(name, self.union(bounds))
        return names

    def _bind_type_variable(self, name: str, bound: Expr) -> None:
        variable = self.scope.declare(f"type {name}")
        variable.value = variable.declared = self.expr(TypeVariable(name, bound))
