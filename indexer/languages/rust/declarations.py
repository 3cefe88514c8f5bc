"""Functions, types and traits, and the impls that join them."""

from __future__ import annotations

from tree_sitter import Node

from ....graph.model import Kind
from ...builder import Draft
from ...expressions import UNKNOWN, Expr, InstanceOf, Self, TypeVariable
from ...facts import Mention, Parameter, Passing, Trait
from ...scopes import Scope
from ..lowering import children, point, rows
from .attributes import Attributes
from .macros import RustMacros
from .names import SELF_TYPE, visibility_of
from .vocabulary import Space, field_key, payload_key, stand_ins_for, trait_key

_NO_ATTRIBUTES = Attributes((), str)
_PRELUDE_NAMES = {"array_type": "Slice", "tuple_type": "Tuple", "unit_type": "Tuple"}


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
        if holder is None:
            self.publish(draft.name, draft.expr, item)
        else:
            draft.owner = holder.qualified_name
            draft.traits |= holder.traits & Trait.EXPORTED if holder.kind != Kind.CLASS else 0
            key = field_key(draft.name) if item.type == "field_declaration" else draft.name
            self.add_member(holder.qualified_name, key, draft.expr)
        return draft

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
        self.defer(lambda: self.visit(body), scope, draft)

    on_function_signature_item = on_function_item

    def _parameters(self, draft: Draft, function: Node) -> None:
        draft.traits |= Trait.STATIC if draft.owner is not None else 0
        for each in children(function.child_by_field_name("parameters")):
            pattern, declared = each.child_by_field_name("pattern"), self.annotation(each.child_by_field_name("type"))
            if each.type == "self_parameter" or self.text(pattern) == "self":
                draft.traits &= ~Trait.STATIC
                own = self.scope.find(SELF_TYPE)
                self.scope.declare("self").value = declared or (own.value if own else UNKNOWN)
            elif each.type == "variadic_parameter":
                draft.parameters.append(Parameter("_", Passing.REST, True))
            elif each.type != "attribute_item":
                name = self.name_of(pattern) if pattern and pattern.type == "identifier" else "_"
                draft.parameters.append(Parameter(name, Passing.BY_POSITION, False, declared))
                self.bind(pattern, declared)
                if variable := self.scope.variables.get(name):
                    variable.declared = declared

    def on_const_item(self, node: Node) -> None:
        draft = self.declare(node, Kind.CONSTANT if node.type == "const_item" else Kind.VARIABLE)
        draft.traits |= Trait.STATIC if draft.owner is not None else 0
        with self.inner_scope(self.item_scope()):
            self.source = draft
            draft.declared = self.annotation(node.child_by_field_name("type"))
            self.visit(node.child_by_field_name("value"))

    on_static_item = on_const_item

    def on_type_item(self, node: Node) -> None:
        draft = self.declare(node, Kind.TYPE)
        known = self.scope.variables.get(f"{SELF_TYPE}::{draft.name}")
        with self.inner_scope(self.item_scope()):
            self.source = draft
            draft.type_parameters = self.declare_type_parameters(node)
            draft.declared = known.value if known else self.annotation(node.child_by_field_name("type"))

    on_associated_type = on_type_item

    def on_struct_item(self, node: Node) -> None:
        draft = self.declare(node, Kind.ENUM if node.type == "enum_item" else Kind.CLASS)
        with self.inner_scope(self.item_scope(draft)):
            self.source = draft
            draft.type_parameters = self.declare_type_parameters(node)
            arguments = tuple(self.scope.declare(name).value for name in draft.type_parameters)
            self.scope.declare(SELF_TYPE).value = self.expr(InstanceOf(draft.expr, arguments))
            for name in self.attributes.derived():
                self.refer(Mention.TYPE, self.start_of_path(self.text(name), Space.TYPE), point(name))
                draft.bases += [self.standard(self.text(name))] if self.text(name) in ("Clone", "Default") else []
            self.attributes, body = _NO_ATTRIBUTES, node.child_by_field_name("body")
            if draft.kind == Kind.ENUM:
                self._variants(draft, body)
            else:
                self._fields(draft, draft.name, body)

    on_enum_item = on_union_item = on_struct_item

    def _variants(self, enum: Draft, body: Node | None) -> None:
        for each in children(body):
            if each.type == "enum_variant":
                variant = self.source = self.declare(each, Kind.FIELD)
                variant.declared = self.expr(InstanceOf(enum.expr))
                self._fields(enum, variant.name, each.child_by_field_name("body"))
                self.visit(each.child_by_field_name("value"))
                self.source = enum

    def _fields(self, owner: Draft, variant: str, body: Node | None) -> None:
        """Patterns find a field under the name of its struct or variant. Only the named ones of structs are symbols."""
        members, source = self.members(owner.qualified_name), self.source
        for position, written in enumerate(body.children_by_field_name("type") if body else ()):
            members[payload_key(variant, str(position))] = declared = self.annotation(written)
            if owner.kind == Kind.CLASS:
                members[field_key(str(position))] = declared
        for each in (each for each in children(body) if each.type == "field_declaration"):
            field = self.declare(each, Kind.FIELD) if owner.kind == Kind.CLASS else None
            self.source = field or source
            declared = self.annotation(each.child_by_field_name("type"))
            members[payload_key(variant, self.name_of(each.child_by_field_name("name")))] = declared
            if field is not None:
                field.declared = declared
            self.source = source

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

    def on_impl_item(self, node: Node) -> None:
        trait, written = node.child_by_field_name("trait"), node.child_by_field_name("type")
        body, name = children(node.child_by_field_name("body")), self._type_name(written)
        prefix = f"{self.source.qualified_name}." if self.source.qualified_name else ""
        trait_name = self._type_name(trait)
        impl = self.define_as(f"{prefix}<>{trait_name} for {name}", name, Kind.CLASS)
        impl.traits |= Trait.ANONYMOUS | self.source.traits & Trait.TEST_CODE
        impl.traits |= Trait.TEST_CODE * self.attributes.is_for_tests
        impl.parent = prefix + name  # its members are named as the type's
        outer = self.source
        with self.inner_scope(self.item_scope(impl)):
            self.source = self.drafts.get(impl.parent, outer)
            impl.type_parameters = self.declare_type_parameters(node)
            own = self.scope.declare(SELF_TYPE).value = self.annotation(written)
            associated = {}
            for each in (each for each in body if each.type == "type_item"):
                alias = self.text(each.child_by_field_name("name"))
                associated[alias] = self.annotation(each.child_by_field_name("type"))
                self.scope.declare(f"{SELF_TYPE}::{alias}").value = associated[alias]
            if trait is not None:
                mention = Mention.TYPE if self.source is outer else Mention.INHERIT
                impl.bases.append(self.with_associated(self.annotation(trait, mention), associated))
            self._extend(impl, own, trait_name)
            self.source = outer
            self.read_items(body)
        if trait is not None:
            members = self.members(impl.qualified_name)
            members.update({trait_key(trait_name, key): member for key, member in members.items()})
            self._stand_in(impl)

    def _stand_in(self, impl: Draft) -> None:
        """The type may be another crate's, which has no declaration to extend."""
        key = f"<>outside {impl.name}"
        if impl.extends and impl.parent not in self.drafts and key not in self.drafts:
            draft = self.define_as(key, impl.name, Kind.CLASS)
            draft.traits, draft.bases = Trait.ANONYMOUS, [UNKNOWN]
            self.offer(stand_ins_for(impl.name), key)

    def _extend(self, impl: Draft, own: Expr, trait: str) -> None:
        """An impl for every type with some bound extends that bound, unless it only forwards the same trait."""
        variable = self.nodes.get(own)
        if type(variable) is not TypeVariable:
            impl.extends = own
            return
        bounds = [
            (self._name_in(each), each) for each in getattr(self.nodes.get(variable.bound), "options", [variable.bound])
        ]
        if bounds[0][0] and trait not in dict(bounds):
            impl.name, impl.extends = bounds[0]

    def _name_in(self, value: Expr) -> str:
        instance = self.nodes.get(value)
        return getattr(self.nodes.get(instance.type), "name", "") if type(instance) is InstanceOf else ""

    def _type_name(self, node: Node | None) -> str:
        while node is not None and node.type not in _PRELUDE_NAMES:
            inner = next(filter(None, map(node.child_by_field_name, ("type", "trait", "name"))), None)
            if inner is None and node.type != "bounded_type":
                return self.name_of(node) if node.child_count == 0 or node.type == "primitive_type" else "_"
            node = inner or node.named_children[0]
        return _PRELUDE_NAMES[node.type] if node else ""
