"""The fields, methods and constructors of a class. Each is declared first, and read once all its siblings are."""

from collections.abc import Callable

from tree_sitter import Node

from ....graph.model import Kind
from ...facts import Mention, Parameter, ParameterKind, Trait, Visibility
from ...facts.builder import Draft
from ...facts.expressions import Call, Expr, InstanceOf, Super
from ..base.trees import children, field, point
from . import CONSTRUCTOR
from .expressions import visit_as
from .lowering import Body, JavaLowering
from .statements import is_text
from .types import (
    annotation,
    array_of,
    child_of,
    dimensions_of,
    erased_type,
    modifiers_of,
    read_annotations,
    read_type_parameters,
)
from .words import ANNOTATIONS

Reader = Callable[[], object]
_VISIBILITIES = {"private": Visibility.FILE, "protected": Visibility.PROTECTED, "public": Visibility.PUBLIC}


def declarator_of(entry: Node) -> Node:
    return child_of(entry, "variable_declarator") or entry


def type_of(entry: Node) -> Node | None:
    written = (each for each in children(entry) if each.type not in ("modifiers", *ANNOTATIONS))
    return field(entry, "type") or next(written, None)


def parameters_of(node: Node) -> list[Node]:
    listed = children(field(node, "parameters"))
    return [each for each in listed if each.type in ("formal_parameter", "spread_parameter")]


def erased_types(draft: Draft) -> list[str]:
    return [each.erased for each in draft.parameters]


def visibility_of(words: set[str], default: Visibility = Visibility.INTERNAL) -> Visibility:
    return next((visibility for word, visibility in _VISIBILITIES.items() if word in words), default)


def define_member(low: JavaLowering, body: Body, name: Node, kind: str, whole: Node, key: str = "") -> Draft:
    draft, words = low.define_at(name, kind, whole), modifiers_of(whole)
    is_public = body.draft.kind == Kind.INTERFACE or whole.type == "enum_constant" or whole.type.endswith("parameter")
    draft.set_visibility(visibility_of(words, body.draft.visibility if is_public else Visibility.INTERNAL), body.draft)
    if "static" in words or kind == Kind.CONSTANT:
        draft.traits |= Trait.STATIC
    if kind != Kind.METHOD or words & {"static", "private"}:
        draft.traits |= Trait.SEALED
    draft.owner, draft.is_erased = body.draft.qualified_name, kind == Kind.METHOD
    low.add_member(draft.owner, key or draft.name, draft.expr)
    return draft


def implied_member(
    low: JavaLowering, body: Body, name: str, kind: str, declared: Expr, *parameters: Parameter
) -> Draft:
    """One that the compiler adds. It has a type, and is no symbol."""
    owner = body.draft.qualified_name
    draft = low.define_as(f"{owner}<>{name}", body.draft.name if name == CONSTRUCTOR else name, kind)
    draft.traits, draft.owner = Trait.ANONYMOUS | Trait.SEALED, owner
    draft.declared, draft.parameters, draft.is_erased = declared, list(parameters), kind == Kind.METHOD
    low.add_member(owner, name, draft.expr)
    return draft


def signature(low: JavaLowering, node: Node, end: Node | None) -> str:
    """Without annotations and modifiers."""
    start = next((each for each in node.children if each.type != "modifiers" and not each.is_extra), node)
    return low.heading(start.start_byte, end.start_byte if end else node.end_byte)


# Fields


def declare_fields(low: JavaLowering, body: Body, node: Node) -> Reader:
    is_constant = node.type == "constant_declaration" or {"static", "final"} <= modifiers_of(node)
    fields = []
    for declarator in node.children_by_field_name("declarator"):
        name, value = field(declarator, "name") or declarator, field(declarator, "value")
        member = define_member(low, body, name, Kind.CONSTANT if is_constant else Kind.FIELD, node)
        member.signature = f"{low.text(node.child_by_field_name('type'))} {member.name}"
        member.traits |= Trait.ASSIGNED if body.draft.kind == Kind.ENUM else 0  # it is none of the enum's constants
        with low.inside(source=member):
            member.declared = array_of(low, annotation(low, field(node, "type")), dimensions_of(declarator))
        if is_constant and value is not None and value.type == "string_literal":
            member.values = [low.visit(value)]  # the annotations of its class may name it
        body.fields[member.name] = member
        fields.append((member, value))

    def read() -> None:
        for member, written in fields:
            with low.inside(source=member):
                member.decorators = read_annotations(low, node)
                low.announce(member)
                value = visit_as(low, written, member.declared)
                if (is_constant and is_text(low, member.declared, value)) or type(low.nodes.get(value)) is Call:
                    member.values = [value]

    return read


def declare_components(low: JavaLowering, body: Body, record: Node, methods: set[str]) -> None:
    """A component is one symbol: its accessor, or its field if the record writes that accessor out."""
    for entry in parameters_of(record):
        name = field(declarator_of(entry), "name") or entry
        kind = Kind.FIELD if low.text(name) in methods else Kind.METHOD
        component = body.fields[low.text(name)] = define_member(low, body, name, kind, entry)
        with low.inside(source=component):
            component.decorators = read_annotations(low, entry)
            parameter, component.declared = _parameter(low, entry)
        component.signature = signature(low, entry, None)
        body.draft.parameters.append(parameter)
        if kind == Kind.METHOD:
            body.methods.add(component.name)
            implied_member(low, body, component.name, Kind.FIELD, component.declared)


# Methods


def _parameter(low: JavaLowering, entry: Node) -> tuple[Parameter, Expr]:
    """And the value that it has in the body. A rest parameter takes items, or an array of them."""
    declarator = declarator_of(entry)
    name = low.text(field(declarator, "name"))
    declared = array_of(low, annotation(low, type_of(entry)), dimensions_of(declarator))
    erased = erased_type(low, type_of(entry), dimensions_of(declarator))
    if entry.type != "spread_parameter":
        return Parameter(name, ParameterKind.POSITIONAL_ONLY, False, declared, erased=erased), declared
    whole = array_of(low, declared)
    return Parameter(name, ParameterKind.REST, True, low.union([declared, whole]), erased=f"{erased}[]"), whole


def declare_method(low: JavaLowering, body: Body, node: Node) -> tuple[Draft, Reader]:
    is_constructor, code = "constructor" in node.type, field(node, "body")
    name = field(node, "name") or node
    draft = define_member(low, body, name, Kind.METHOD, node, CONSTRUCTOR if is_constructor else "")
    draft.signature = signature(low, node, code)
    if code is None and not modifiers_of(node) & {"native", "default", "static"} and node.type == "method_declaration":
        draft.traits |= Trait.ABSTRACT
    if not is_constructor:
        body.methods.add(draft.name)

    def read() -> None:
        with low.inside(source=draft) as scope:
            scope.function = draft
            _read_heading(low, body, draft, node)
            low.announce(draft)
            if is_constructor and not child_of(code, "explicit_constructor_invocation"):
                call_base_constructor(low, body)
            low.visit(code or field(node, "value"))

    return draft, read


def _read_heading(low: JavaLowering, body: Body, draft: Draft, node: Node) -> None:
    draft.decorators = read_annotations(low, node)
    read_type_parameters(low, draft, node, of_method=True)
    draft.declared = array_of(low, annotation(low, field(node, "type")), dimensions_of(node))
    if node.type == "compact_constructor_declaration":
        draft.parameters = list(body.draft.parameters)
    for entry in parameters_of(node):
        annotations = read_annotations(low, entry)
        parameter, value = _parameter(low, entry)
        low.scope.declare(parameter.name).value = value
        draft.parameters.append(parameter)
        draft.parameter_points[parameter.name] = point(field(declarator_of(entry), "name") or entry)
        draft.parameter_decorators[parameter.name] = annotations
    low.visit(child_of(node, "throws"))
    is_main = draft.name == "main" and erased_types(draft) in (["String[]"], []) and draft.visibility != Visibility.FILE
    if is_main and low.text(field(node, "type")) == "void":
        draft.entry_point = "main"


def call_base_constructor(low: JavaLowering, body: Body) -> None:
    if body.inherits and body.draft.kind == Kind.CLASS:
        callee = low.attribute(low.expr(Super(body.draft.expr)), CONSTRUCTOR)
        low.refer(Mention.IMPLICIT, callee, low.source.at, low.expr(Call(callee)))


def declare_constant(low: JavaLowering, body: Body, node: Node) -> Draft:
    constant = define_member(low, body, field(node, "name") or node, Kind.CONSTANT, node)
    constant.signature, constant.declared = constant.name, low.expr(InstanceOf(body.draft.expr))
    body.fields[constant.name] = constant
    return constant
