"""Functions, constants, types and traits."""

import re
from collections.abc import Iterator

from tree_sitter import Node

from ....graph.model import Kind
from ...facts import Mention, Parameter, ParameterKind, Receiver, Trait, Visibility
from ...facts.builder import Draft
from ...facts.expressions import UNKNOWN, InstanceOf, Self, TypeVariable
from ...facts.scopes import Scope
from ..base.trees import children, field, point, rows
from .attributes import with_attributes
from .conversions import expect
from .lowering import RustLowering
from .names import SELF_TYPE, item_holders, name_of, note_alias, publish, standard, start_of_path, visibility_of
from .patterns import bind
from .tokens import read_attribute
from .types import annotation, declare_type_parameters, type_name, types_in
from .vocabulary import Space, field_key, macro_key, payload_key

_REFERENCES = re.compile(r"(?:&\s*(?:'\w+\s*)?)*")


def _references(written: str) -> int:
    return found[0].count("&") if (found := _REFERENCES.match(written)) else 0


def _receiver(written: str) -> Receiver:
    if not written.startswith("&"):
        return Receiver.VALUE
    return Receiver.REFERENCE if "mut " in written else Receiver.READ_ONLY


def declare(low: RustLowering, item: Node, kind: str, name: Node | None = None) -> Draft:
    """Define an item as a member of the trait or the impl around it, or else of its module."""
    name, holder = name or field(item, "name") or item, low.scope.type
    within = None if holder is None else holder.parent if holder.traits & Trait.ANONYMOUS else holder.qualified_name
    draft = low.define(name_of(low, name), kind, point(name), rows(item), within)
    draft.first_row = draft.first_row if low.attributes.first_row is None else low.attributes.first_row
    draft.signature = low.first_line(name.start_byte, item.end_byte).removesuffix(" ...").rstrip(",")
    if low.attributes.is_for_tests or (holder or low.source).traits & Trait.TEST_CODE:
        draft.traits |= Trait.TEST_CODE
    elif low.text(visibility_of(item)) == "pub" and not draft.traits & Trait.LOCAL:
        draft.traits |= Trait.EXPORTED
    draft.visibility = visibility(low, item, holder)
    if holder is None:
        publish(low, draft.name, draft.expr, item)
    else:
        draft.owner = holder.qualified_name
        draft.traits |= holder.traits & Trait.EXPORTED if holder.kind != Kind.CLASS else 0
        key = field_key(draft.name) if item.type == "field_declaration" else draft.name
        low.add_member(holder.qualified_name, key, draft.expr)
    with low.within(draft):
        for each in low.attributes.nodes:
            read_attribute(low, each)
    return draft


def visibility(low: RustLowering, item: Node, holder: Draft | None = None) -> Visibility:
    """Variants, and the items of a trait or of its impls, are as visible as what holds them."""
    if written := low.text(visibility_of(item)):
        return Visibility.PUBLIC if written == "pub" else Visibility.INTERNAL
    if holder is not None and (holder.kind != Kind.CLASS or (holder.traits & Trait.ANONYMOUS and holder.bases)):
        return holder.visibility
    return Visibility.PRIVATE


def attributed(low: RustLowering, body: Node | None) -> Iterator[Node]:
    for each, attributes in with_attributes(children(body), low.text):
        low.attributes = attributes
        yield each


def item_scope(low: RustLowering, holder: Draft | None = None) -> Scope:
    """An item in a function sees the items around it, and none of the variables."""
    outer = low.scope
    if outer.function is not None and outer.type is None:
        outer = None
        for each in reversed(item_holders(low)):
            outer = Scope(outer)
            outer.owner, outer.function = each, low.scope.function
    scope = Scope(outer)
    scope.type = holder
    return scope


def on_function_item(low: RustLowering, node: Node) -> None:
    draft = declare(low, node, Kind.METHOD if low.scope.type else Kind.FUNCTION)
    name, body = field(node, "name") or node, field(node, "body")
    draft.signature = low.heading(name.start_byte, body.start_byte if body else node.end_byte).rstrip(",")
    draft.traits |= Trait.TEST if low.attributes.is_test else 0
    if draft.qualified_name == "main":
        draft.entry_point = "main"
    elif low.attributes.is_called_from_outside:
        draft.entry_point = "extern"
    if macro := low.attributes.macro_defined(draft.name):
        publish(low, macro_key(macro), draft.expr, node)
    if body is None:
        draft.traits |= Trait.ABSTRACT if low.scope.type else 0
    if any(each.type == "function_modifiers" and "async" in low.text(each) for each in node.named_children):
        draft.traits |= Trait.ASYNC
    scope = item_scope(low)
    scope.function = draft
    with low.inside(scope, draft):
        draft.type_parameters = declare_type_parameters(low, node)
        _parameters(low, draft, node)
        draft.declared = annotation(low, field(node, "return_type"))
        expect(low, body, draft.declared)
    low.defer(lambda: low.visit(body), scope, draft)


on_function_signature_item = on_function_item


def _parameters(low: RustLowering, draft: Draft, function: Node) -> None:
    draft.traits |= Trait.STATIC if draft.owner is not None else 0
    for each, attributes in with_attributes(children(field(function, "parameters")), low.text):
        pattern, written = field(each, "pattern"), field(each, "type")
        declared = annotation(low, written)
        if each.type == "self_parameter" or low.text(pattern) == "self":
            draft.traits &= ~Trait.STATIC
            draft.receiver = _receiver(low.text(written or each))
            own = low.scope.find(SELF_TYPE)
            low.scope.declare("self").value = declared or (own.value if own else UNKNOWN)
        elif each.type == "variadic_parameter":
            draft.parameters.append(Parameter("_", ParameterKind.REST, True))
        else:
            name = name_of(low, pattern) if pattern and pattern.type == "identifier" else "_"
            kind, references = ParameterKind.POSITIONAL_ONLY, _references(low.text(written))
            draft.parameters.append(Parameter(name, kind, attributes.has("cfg"), declared, references=references))
            bind(low, pattern, declared)
            if variable := low.scope.variables.get(name):
                variable.declared = declared


def on_const_item(low: RustLowering, node: Node) -> None:
    draft = declare(low, node, Kind.CONSTANT if node.type == "const_item" else Kind.VARIABLE)
    value = field(node, "value")
    draft.traits |= Trait.STATIC | (Trait.ABSTRACT if value is None else 0) if draft.owner is not None else 0
    with low.inside(item_scope(low), draft):
        draft.declared = annotation(low, field(node, "type"))
        expect(low, value, draft.declared)
        low.visit(value)
    if draft.kind == Kind.VARIABLE and low.macros[-1:] == ["thread_local"]:
        draft.declared = standard(low, "LocalKey", draft.declared)


on_static_item = on_const_item


def on_type_item(low: RustLowering, node: Node) -> None:
    draft, written = declare(low, node, Kind.TYPE), field(node, "type")
    known = low.scope.variables.get(f"{SELF_TYPE}::{draft.name}")
    with low.inside(item_scope(low), draft):
        draft.type_parameters = declare_type_parameters(low, node)
        draft.declared = known.value if known else annotation(low, written)
    if draft.owner is None:
        note_alias(low, draft.name, type_name(low, written))
    elif written is None:
        draft.traits |= Trait.ABSTRACT


on_associated_type = on_type_item


def on_struct_item(low: RustLowering, node: Node) -> None:
    draft = declare(low, node, Kind.ENUM if node.type == "enum_item" else Kind.CLASS)
    with low.inside(item_scope(low, draft), draft):
        draft.type_parameters = declare_type_parameters(low, node)
        arguments = tuple(low.scope.declare(name).value for name in draft.type_parameters)
        low.scope.declare(SELF_TYPE).value = low.expr(InstanceOf(draft.expr, arguments))
        for name in low.attributes.derived():
            low.refer(Mention.TYPE, start_of_path(low, low.text(name), Space.ANY), point(name))
            draft.bases += [standard(low, low.text(name))] if low.text(name) in ("Clone", "Default") else []
        body = field(node, "body")
        if draft.kind == Kind.ENUM:
            _variants(low, draft, body)
        else:
            _fields(low, draft, draft, body)
            draft.traits &= ~Trait.RECORD if node.type == "union_item" else ~0


on_enum_item = on_union_item = on_struct_item


def _variants(low: RustLowering, enum: Draft, body: Node | None) -> None:
    for each in attributed(low, body):
        if each.type == "enum_variant":
            variant = low.source = declare(low, each, Kind.FIELD)
            variant.declared = low.expr(InstanceOf(enum.expr))
            variant.traits |= Trait.STATIC
            _fields(low, enum, variant, field(each, "body"))
            low.visit(field(each, "value"))
            low.source = enum


def _fields(low: RustLowering, owner: Draft, record: Draft, body: Node | None) -> None:
    """Patterns find a field under the name of its struct or variant. Only the named ones of structs are symbols."""
    members = low.members(owner.qualified_name)
    record.traits |= Trait.RECORD
    for position, written in enumerate(body.children_by_field_name("type") if body else ()):
        members[payload_key(record.name, str(position))] = declared = annotation(low, written)
        record.parameters.append(Parameter("_", ParameterKind.POSITIONAL_ONLY, False, declared))
        if owner is record:
            members[field_key(str(position))] = declared
    for each in attributed(low, body):
        if each.type == "field_declaration":
            name = name_of(low, field(each, "name"))
            record.parameters.append(Parameter(name, ParameterKind.KEYWORD_ONLY, low.attributes.has("cfg")))
            low.source = declare(low, each, Kind.FIELD) if owner is record else record
            members[payload_key(record.name, name)] = declared = annotation(low, field(each, "type"))
            if owner is record:
                low.source.declared = declared
            low.source = record


def on_trait_item(low: RustLowering, node: Node) -> None:
    draft, body = declare(low, node, Kind.INTERFACE), children(field(node, "body"))
    with low.inside(item_scope(low, draft), draft):
        low.scope.declare(SELF_TYPE).value = low.expr(Self(draft.expr))
        draft.type_parameters = declare_type_parameters(low, node)
        for each in (each for each in body if each.type == "associated_type"):
            name = low.text(field(each, "name"))
            bound = annotation(low, field(each, "bounds"))
            low.scope.declare(f"{SELF_TYPE}::{name}").value = low.expr(TypeVariable(name, bound))
            draft.type_parameters.append(name)
        draft.bases = types_in(low, field(node, "bounds"), Mention.INHERIT)
        low.read_items(body)
