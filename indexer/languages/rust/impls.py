"""Impls: each is an anonymous class that extends its type, with its trait for a base."""

from __future__ import annotations

import re

from tree_sitter import Node

from ....graph.model import Kind
from ...facts import Mention, Trait
from ...facts.builder import Draft
from ...facts.expressions import UNKNOWN, Expr, InstanceOf, Provided, Tuple, TypeVariable
from ..base.trees import children
from .definitions import RustDefinitions
from .members import BLANKETS
from .names import SELF_TYPE
from .vocabulary import PLAIN, stand_ins_for, trait_key

# Nearly every type has these, and mostly without an impl that could be seen.
_USUAL_BOUNDS = frozenset({"Sized", "Send", "Sync", "Unpin", "Any", "Debug", "Clone", "Copy"})
# Well-known traits whose methods are all written in their impls, so that they give a type nothing unseen.
_PLAIN = re.compile(
    r"Display|Debug|Error|(?:Try)?From|From(?:Str|Iterator)|Extend|(?:Partial)?(?:Eq|Ord)|Hash|Drop|Copy|Send|Sync|Unpin"
    r"|Serialize|Deserialize|DerefMut|Index(?:Mut)?|Neg|Not|(?:Add|Sub|Mul|Div|Rem|Sh[lr]|Bit(?:And|Or|Xor))(?:Assign)?"
)


class RustImpls(RustDefinitions):
    def on_impl_item(self, node: Node) -> None:
        trait, written = node.child_by_field_name("trait"), node.child_by_field_name("type")
        body, name = children(node.child_by_field_name("body")), self.type_name(written)
        prefix = f"{self.source.qualified_name}." if self.source.qualified_name else ""
        trait_name = self.type_name(trait)
        impl = self.define_as(f"{prefix}<>{trait_name} for {name}", self.originals.get(name, name), Kind.CLASS)
        impl.traits |= Trait.ANONYMOUS | self.source.traits & Trait.TEST_CODE
        impl.traits |= Trait.TEST_CODE * self.attributes.is_for_tests
        impl.parent = prefix + name  # its members are named as the type's
        impl.traits |= Trait.INDIRECT if written is not None and written.type == "reference_type" else 0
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
                base = self.with_associated(self.annotation(trait, mention), associated)
                impl.bases.append(self.expr(Provided(PLAIN, "", base)) if _PLAIN.fullmatch(trait_name) else base)
            self._extend(impl, own, trait_name)
            self.source = outer
            self.read_items(body)
        if trait is not None:
            members = self.members(impl.qualified_name)
            members.update({trait_key(trait_name, key): member for key, member in members.items()})
            converted = children(trait.child_by_field_name("type_arguments")) if trait_name.endswith("From") else []
            for each in [impl.name] * bool(impl.extends) + [*map(self.type_name, converted)]:
                self._stand_in(self.originals.get(each, each), prefix)

    def _stand_in(self, name: str, prefix: str) -> None:
        """The type may be another crate's, which has no declaration to extend or to tell conversions apart by."""
        key = f"<>outside {name}"
        if name[:1].isupper() and prefix + name not in self.drafts and key not in self.drafts:
            draft = self.define_as(key, name, Kind.CLASS)
            draft.traits, draft.bases = Trait.ANONYMOUS, [UNKNOWN]
            self.offer(stand_ins_for(name), key)

    def _extend(self, impl: Draft, own: Expr, trait: str) -> None:
        """An impl for every type with some bound extends that bound, unless it only forwards the same trait."""
        variable = self.nodes.get(own)
        if type(variable) is not TypeVariable:
            impl.extends = own
            return
        written = getattr(self.nodes.get(variable.bound), "options", [variable.bound])
        bounds = {name: each for each in written if each and (name := self._name_in(each)) not in _USUAL_BOUNDS}
        if trait not in bounds and "" not in bounds:  # the bound of a closure has no name
            impl.name, impl.extends = next(iter(bounds.items()), (impl.name, UNKNOWN))
            self.offer(BLANKETS, impl.qualified_name)

    def _name_in(self, value: Expr) -> str:
        instance = self.nodes.get(value)
        if type(instance) is Provided and type(parts := self.nodes.get(instance.context)) is Tuple:
            instance = self.nodes.get(parts.items[0])  # it has associated types
        return getattr(self.nodes.get(instance.type), "name", "") if type(instance) is InstanceOf else ""
