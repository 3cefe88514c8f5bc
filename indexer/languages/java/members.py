"""The fields, methods and constructors of a class. Each is declared first, and read once all its siblings are."""

from __future__ import annotations

from collections.abc import Callable

from tree_sitter import Node

from ....graph.model import Kind
from ...facts import Mention, Parameter, ParameterKind, Trait, Visibility
from ...facts.builder import Draft
from ...facts.expressions import Call, Expr, InstanceOf, Super
from ..base.trees import children, point
from . import CONSTRUCTOR
from .names import Body
from .statements import JavaStatements
from .types import child_of, dimensions_of, modifiers_of
from .words import ANNOTATIONS

Reader = Callable[[], object]
_VISIBILITIES = {"private": Visibility.FILE, "protected": Visibility.PROTECTED, "public": Visibility.PUBLIC}


def declarator_of(entry: Node) -> Node:
    return child_of(entry, "variable_declarator") or entry


def type_of(entry: Node) -> Node | None:
    written = (each for each in children(entry) if each.type not in ("modifiers", *ANNOTATIONS))
    return entry.child_by_field_name("type") or next(written, None)


def parameters_of(node: Node) -> list[Node]:
    listed = children(node.child_by_field_name("parameters"))
    return [each for each in listed if each.type in ("formal_parameter", "spread_parameter")]


def erased_types(draft: Draft) -> list[str]:
    return [each.erased for each in draft.parameters]


def visibility_of(words: set[str], default: Visibility = Visibility.INTERNAL) -> Visibility:
    return next((visibility for word, visibility in _VISIBILITIES.items() if word in words), default)


class JavaMembers(JavaStatements):
    def define_member(self, body: Body, name: Node, kind: str, whole: Node, key: str = "") -> Draft:
        draft, words = self.define_at(name, kind, whole), modifiers_of(whole)
        is_public = (
            body.draft.kind == Kind.INTERFACE or whole.type == "enum_constant" or whole.type.endswith("parameter")
        )
        draft.set_visibility(
            visibility_of(words, body.draft.visibility if is_public else Visibility.INTERNAL), body.draft
        )
        if "static" in words or kind == Kind.CONSTANT:
            draft.traits |= Trait.STATIC
        if kind != Kind.METHOD or words & {"static", "private"}:
            draft.traits |= Trait.SEALED
        draft.owner, draft.is_erased = body.draft.qualified_name, kind == Kind.METHOD
        self.add_member(draft.owner, key or draft.name, draft.expr)
        return draft

    def implied_member(self, body: Body, name: str, kind: str, declared: Expr, *parameters: Parameter) -> Draft:
        """One that the compiler adds. It has a type, and is no symbol."""
        owner = body.draft.qualified_name
        draft = self.define_as(f"{owner}<>{name}", body.draft.name if name == CONSTRUCTOR else name, kind)
        draft.traits, draft.owner = Trait.ANONYMOUS | Trait.SEALED, owner
        draft.declared, draft.parameters, draft.is_erased = declared, list(parameters), kind == Kind.METHOD
        self.add_member(owner, name, draft.expr)
        return draft

    def signature(self, node: Node, end: Node | None) -> str:
        """Without annotations and modifiers."""
        start = next((each for each in node.children if each.type != "modifiers" and not each.is_extra), node)
        return self.heading(start.start_byte, end.start_byte if end else node.end_byte)

    # Fields

    def declare_fields(self, body: Body, node: Node) -> Reader:
        is_constant = node.type == "constant_declaration" or {"static", "final"} <= modifiers_of(node)
        fields = []
        for declarator in node.children_by_field_name("declarator"):
            name, value = declarator.child_by_field_name("name") or declarator, declarator.child_by_field_name("value")
            field = self.define_member(body, name, Kind.CONSTANT if is_constant else Kind.FIELD, node)
            field.signature = f"{self.text(node.child_by_field_name('type'))} {field.name}"
            field.traits |= Trait.ASSIGNED * (body.draft.kind == Kind.ENUM)  # it is none of the enum's constants
            with self.inside(field):
                field.declared = self.array_of(
                    self.annotation(node.child_by_field_name("type")), dimensions_of(declarator)
                )
            if is_constant and value is not None and value.type == "string_literal":
                field.values = [self.visit(value)]  # the annotations of its class may name it
            body.fields[field.name] = field
            fields.append((field, value))

        def read() -> None:
            for field, written in fields:
                with self.inside(field):
                    field.decorators = self.read_annotations(node)
                    self.announce(field)
                    value = self.visit_as(written, field.declared)
                    if is_constant and self.is_text(field.declared, value):
                        field.values = [value]

        return read

    def declare_components(self, body: Body, record: Node, methods: set[str]) -> None:
        """A component is one symbol: its accessor, or its field if the record writes that accessor out."""
        for entry in parameters_of(record):
            name = declarator_of(entry).child_by_field_name("name") or entry
            kind = Kind.FIELD if self.text(name) in methods else Kind.METHOD
            component = body.fields[self.text(name)] = self.define_member(body, name, kind, entry)
            with self.inside(component):
                component.decorators = self.read_annotations(entry)
                parameter, component.declared = self._parameter(entry)
            component.signature = self.signature(entry, None)
            body.draft.parameters.append(parameter)
            if kind == Kind.METHOD:
                body.methods.add(component.name)
                self.implied_member(body, component.name, Kind.FIELD, component.declared)

    # Methods

    def _parameter(self, entry: Node) -> tuple[Parameter, Expr]:
        """And the value that it has in the body. A rest parameter takes items, or an array of them."""
        declarator = declarator_of(entry)
        name = self.text(declarator.child_by_field_name("name"))
        declared = self.array_of(self.annotation(type_of(entry)), dimensions_of(declarator))
        erased = self.erased(type_of(entry), dimensions_of(declarator))
        if entry.type != "spread_parameter":
            return Parameter(name, ParameterKind.POSITIONAL_ONLY, False, declared, erased=erased), declared
        whole = self.array_of(declared)
        return Parameter(name, ParameterKind.REST, True, self.union([declared, whole]), erased=f"{erased}[]"), whole

    def declare_method(self, body: Body, node: Node) -> tuple[Draft, Reader]:
        is_constructor, code = "constructor" in node.type, node.child_by_field_name("body")
        name = node.child_by_field_name("name") or node
        draft = self.define_member(body, name, Kind.METHOD, node, CONSTRUCTOR if is_constructor else "")
        draft.signature = self.signature(node, code)
        if (
            code is None
            and not modifiers_of(node) & {"native", "default", "static"}
            and node.type == "method_declaration"
        ):
            draft.traits |= Trait.ABSTRACT
        if not is_constructor:
            body.methods.add(draft.name)

        def read() -> None:
            with self.inside(draft) as scope:
                scope.function = draft
                self._read_heading(body, draft, node)
                self.announce(draft)
                if is_constructor and not child_of(code, "explicit_constructor_invocation"):
                    self.call_base_constructor(body)
                self.visit(code or node.child_by_field_name("value"))

        return draft, read

    def _read_heading(self, body: Body, draft: Draft, node: Node) -> None:
        draft.decorators = self.read_annotations(node)
        self.read_type_parameters(draft, node, of_method=True)
        draft.declared = self.array_of(self.annotation(node.child_by_field_name("type")), dimensions_of(node))
        if node.type == "compact_constructor_declaration":
            draft.parameters = list(body.draft.parameters)
        for entry in parameters_of(node):
            annotations = self.read_annotations(entry)
            parameter, value = self._parameter(entry)
            self.scope.declare(parameter.name).value = value
            draft.parameters.append(parameter)
            draft.parameter_points[parameter.name] = point(declarator_of(entry).child_by_field_name("name") or entry)
            draft.parameter_decorators[parameter.name] = annotations
        self.visit(child_of(node, "throws"))
        is_main = (
            draft.name == "main" and erased_types(draft) in (["String[]"], []) and draft.visibility != Visibility.FILE
        )
        if is_main and self.text(node.child_by_field_name("type")) == "void":
            draft.entry_point = "main"

    def call_base_constructor(self, body: Body) -> None:
        if body.inherits and body.draft.kind == Kind.CLASS:
            callee = self.attribute(self.expr(Super(body.draft.expr)), CONSTRUCTOR)
            self.refer(Mention.IMPLICIT, callee, self.source.at, self.expr(Call(callee)))

    def declare_constant(self, body: Body, node: Node) -> Draft:
        constant = self.define_member(body, node.child_by_field_name("name") or node, Kind.CONSTANT, node)
        constant.signature, constant.declared = constant.name, self.expr(InstanceOf(body.draft.expr))
        body.fields[constant.name] = constant
        return constant
