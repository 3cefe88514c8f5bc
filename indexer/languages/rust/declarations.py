"""Functions, constants, types and traits."""

from __future__ import annotations

import re
from collections.abc import Iterator

from tree_sitter import Node

from ....graph.model import Kind
from ...facts import Mention, Parameter, ParameterKind, Receiver, Trait, Visibility
from ...facts.builder import Draft
from ...facts.expressions import UNKNOWN, InstanceOf, Self, TypeVariable
from ...facts.scopes import Scope
from ..base.trees import children, point, rows
from .attributes import Attributes, with_attributes
from .macros import RustMacros
from .names import SELF_TYPE, visibility_of
from .vocabulary import Space, field_key, macro_key, payload_key

_REFERENCES = re.compile(r"(?:&\s*(?:'\w+\s*)?)*")
_NO_ATTRIBUTES = Attributes((), str)


def _references(written: str) -> int:
    return found[0].count("&") if (found := _REFERENCES.match(written)) else 0


def _receiver(written: str) -> Receiver:
    if not written.startswith("&"):
        return Receiver.VALUE
    return Receiver.REFERENCE if "mut " in written else Receiver.READ_ONLY


class RustDeclarations(RustMacros):
    attributes = _NO_ATTRIBUTES  # of the item that is being read

    def declare(self, item: Node, kind: str, name: Node | None = None) -> Draft:
        """Define an item as a member of the trait or the impl around it, or else of its module."""
        name, holder = name or item.child_by_field_name("name") or item, self.scope.type
        within = None if holder is None else holder.parent if holder.traits & Trait.ANONYMOUS else holder.qualified_name
        draft = self.define(self.name_of(name), kind, point(name), rows(item), within)
        draft.first_row = draft.first_row if self.attributes.first_row is None else self.attributes.first_row
        draft.signature = self.first_line(name.start_byte, item.end_byte).removesuffix(" ...").rstrip(",")
        if self.attributes.is_for_tests or (holder or self.source).traits & Trait.TEST_CODE:
            draft.traits |= Trait.TEST_CODE
        elif self.text(visibility_of(item)) == "pub" and not draft.traits & Trait.LOCAL:
            draft.traits |= Trait.EXPORTED
        draft.visibility = self.visibility(item, holder)
        if holder is None:
            self.publish(draft.name, draft.expr, item)
        else:
            draft.owner = holder.qualified_name
            draft.traits |= holder.traits & Trait.EXPORTED if holder.kind != Kind.CLASS else 0
            key = field_key(draft.name) if item.type == "field_declaration" else draft.name
            self.add_member(holder.qualified_name, key, draft.expr)
        with self.inner_scope(self.scope):
            self.source = draft
            for each in self.attributes.nodes:
                self.read_attribute(each)
        return draft

    def visibility(self, item: Node, holder: Draft | None = None) -> Visibility:
        """Variants, and the items of a trait or of its impls, are as visible as what holds them."""
        if written := self.text(visibility_of(item)):
            return Visibility.PUBLIC if written == "pub" else Visibility.INTERNAL
        if holder is not None and (holder.kind != Kind.CLASS or (holder.traits & Trait.ANONYMOUS and holder.bases)):
            return holder.visibility
        return Visibility.PRIVATE

    def attributed(self, body: Node | None) -> Iterator[Node]:
        for each, attributes in with_attributes(children(body), self.text):
            self.attributes = attributes
            yield each

    def item_scope(self, holder: Draft | None = None) -> Scope:
        """An item in a function sees the items around it, and none of the variables."""
        outer = self.scope
        if outer.function is not None and outer.type is None:
            outer = None
            for each in reversed(self.holders()):
                outer = Scope(outer)
                outer.owner, outer.function = each, self.scope.function
        scope = Scope(outer)
        scope.type = holder
        return scope

    def on_function_item(self, node: Node) -> None:
        draft = self.declare(node, Kind.METHOD if self.scope.type else Kind.FUNCTION)
        name, body = node.child_by_field_name("name") or node, node.child_by_field_name("body")
        draft.signature = self.heading(name.start_byte, body.start_byte if body else node.end_byte).rstrip(",")
        draft.traits |= Trait.TEST * self.attributes.is_test
        if draft.qualified_name == "main":
            draft.entry_point = "main"
        elif self.attributes.is_called_from_outside:
            draft.entry_point = "extern"
        if macro := self.attributes.macro_defined(draft.name):
            self.publish(macro_key(macro), draft.expr, node)
        if body is None:
            draft.traits |= Trait.ABSTRACT if self.scope.type else 0
        if any(each.type == "function_modifiers" and "async" in self.text(each) for each in node.named_children):
            draft.traits |= Trait.ASYNC
        scope = self.item_scope()
        scope.function = draft
        with self.inner_scope(scope):
            self.source = draft
            draft.type_parameters = self.declare_type_parameters(node)
            self._parameters(draft, node)
            draft.declared = self.annotation(node.child_by_field_name("return_type"))
            self.expect(body, draft.declared)
        self.defer(lambda: self.visit(body), scope, draft)

    on_function_signature_item = on_function_item

    def _parameters(self, draft: Draft, function: Node) -> None:
        draft.traits |= Trait.STATIC if draft.owner is not None else 0
        for each, attributes in with_attributes(children(function.child_by_field_name("parameters")), self.text):
            pattern, written = each.child_by_field_name("pattern"), each.child_by_field_name("type")
            declared = self.annotation(written)
            if each.type == "self_parameter" or self.text(pattern) == "self":
                draft.traits &= ~Trait.STATIC
                draft.receiver = _receiver(self.text(written or each))
                own = self.scope.find(SELF_TYPE)
                self.scope.declare("self").value = declared or (own.value if own else UNKNOWN)
            elif each.type == "variadic_parameter":
                draft.parameters.append(Parameter("_", ParameterKind.REST, True))
            else:
                name = self.name_of(pattern) if pattern and pattern.type == "identifier" else "_"
                kind, references = ParameterKind.POSITIONAL_ONLY, _references(self.text(written))
                draft.parameters.append(Parameter(name, kind, attributes.has("cfg"), declared, references=references))
                self.bind(pattern, declared)
                if variable := self.scope.variables.get(name):
                    variable.declared = declared

    def on_const_item(self, node: Node) -> None:
        draft = self.declare(node, Kind.CONSTANT if node.type == "const_item" else Kind.VARIABLE)
        value = node.child_by_field_name("value")
        draft.traits |= Trait.STATIC | Trait.ABSTRACT * (value is None) if draft.owner is not None else 0
        with self.inner_scope(self.item_scope()):
            self.source = draft
            draft.declared = self.annotation(node.child_by_field_name("type"))
            self.expect(value, draft.declared)
            self.visit(value)
        if draft.kind == Kind.VARIABLE and self.macros[-1:] == ["thread_local"]:
            draft.declared = self.standard("LocalKey", draft.declared)

    on_static_item = on_const_item

    def on_type_item(self, node: Node) -> None:
        draft, written = self.declare(node, Kind.TYPE), node.child_by_field_name("type")
        known = self.scope.variables.get(f"{SELF_TYPE}::{draft.name}")
        with self.inner_scope(self.item_scope()):
            self.source = draft
            draft.type_parameters = self.declare_type_parameters(node)
            draft.declared = known.value if known else self.annotation(written)
        if draft.owner is None:
            self.note_alias(draft.name, self.type_name(written))
        elif written is None:
            draft.traits |= Trait.ABSTRACT

    on_associated_type = on_type_item

    def on_struct_item(self, node: Node) -> None:
        draft = self.declare(node, Kind.ENUM if node.type == "enum_item" else Kind.CLASS)
        with self.inner_scope(self.item_scope(draft)):
            self.source = draft
            draft.type_parameters = self.declare_type_parameters(node)
            arguments = tuple(self.scope.declare(name).value for name in draft.type_parameters)
            self.scope.declare(SELF_TYPE).value = self.expr(InstanceOf(draft.expr, arguments))
            for name in self.attributes.derived():
                self.refer(Mention.TYPE, self.start_of_path(self.text(name), Space.ANY), point(name))
                draft.bases += [self.standard(self.text(name))] if self.text(name) in ("Clone", "Default") else []
            body = node.child_by_field_name("body")
            if draft.kind == Kind.ENUM:
                self._variants(draft, body)
            else:
                self._fields(draft, draft, body)
                draft.traits &= ~Trait.RECORD if node.type == "union_item" else ~0

    on_enum_item = on_union_item = on_struct_item

    def _variants(self, enum: Draft, body: Node | None) -> None:
        for each in self.attributed(body):
            if each.type == "enum_variant":
                variant = self.source = self.declare(each, Kind.FIELD)
                variant.declared = self.expr(InstanceOf(enum.expr))
                variant.traits |= Trait.STATIC
                self._fields(enum, variant, each.child_by_field_name("body"))
                self.visit(each.child_by_field_name("value"))
                self.source = enum

    def _fields(self, owner: Draft, record: Draft, body: Node | None) -> None:
        """Patterns find a field under the name of its struct or variant. Only the named ones of structs are symbols."""
        members = self.members(owner.qualified_name)
        record.traits |= Trait.RECORD
        for position, written in enumerate(body.children_by_field_name("type") if body else ()):
            members[payload_key(record.name, str(position))] = declared = self.annotation(written)
            record.parameters.append(Parameter("_", ParameterKind.POSITIONAL_ONLY, False, declared))
            if owner is record:
                members[field_key(str(position))] = declared
        for each in self.attributed(body):
            if each.type == "field_declaration":
                name = self.name_of(each.child_by_field_name("name"))
                record.parameters.append(Parameter(name, ParameterKind.KEYWORD_ONLY, self.attributes.has("cfg")))
                self.source = self.declare(each, Kind.FIELD) if owner is record else record
                members[payload_key(record.name, name)] = declared = self.annotation(each.child_by_field_name("type"))
                if owner is record:
                    self.source.declared = declared
                self.source = record

    def on_trait_item(self, node: Node) -> None:
        draft, body = self.declare(node, Kind.INTERFACE), children(node.child_by_field_name("body"))
        with self.inner_scope(self.item_scope(draft)):
            self.source = draft
            self.scope.declare(SELF_TYPE).value = self.expr(Self(draft.expr))
            draft.type_parameters = self.declare_type_parameters(node)
            for each in (each for each in body if each.type == "associated_type"):
                name = self.text(each.child_by_field_name("name"))
                bound = self.annotation(each.child_by_field_name("bounds"))
                self.scope.declare(f"{SELF_TYPE}::{name}").value = self.expr(TypeVariable(name, bound))
                draft.type_parameters.append(name)
            draft.bases = self.types_in(node.child_by_field_name("bounds"), Mention.INHERIT)
            self.read_items(body)
