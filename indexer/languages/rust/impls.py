"""Impls: each is an anonymous class that extends its type, with its trait for a base."""

import re
from functools import partial

from tree_sitter import Node

from ....graph.model import Kind
from ...facts import Mention, Trait
from ...facts.builder import Draft
from ...facts.expressions import UNKNOWN, Expr, InstanceOf, Provided, Tuple, TypeVariable
from ..base.trees import children, field
from .declarations import item_scope
from .lowering import RustLowering
from .members import BLANKETS
from .names import SELF_TYPE
from .types import annotation, declare_type_parameters, type_name, with_associated
from .vocabulary import PLAIN, stand_ins_for, trait_key

# Nearly every type has these, and mostly without an impl that could be seen.
_USUAL_BOUNDS = frozenset({"Sized", "Send", "Sync", "Unpin", "Any", "Debug", "Clone", "Copy"})
# Well-known traits whose methods are all written in their impls, so that they give a type nothing unseen.
_PLAIN = re.compile(
    r"Display|Debug|Error|(?:Try)?From|From(?:Str|Iterator)|Extend|(?:Partial)?(?:Eq|Ord)|Hash|Drop|Copy|Send|Sync|Unpin"
    r"|Serialize|Deserialize|DerefMut|Index(?:Mut)?|Neg|Not|(?:Add|Sub|Mul|Div|Rem|Sh[lr]|Bit(?:And|Or|Xor))(?:Assign)?"
)


def on_impl_item(low: RustLowering, node: Node) -> None:
    trait, written = field(node, "trait"), field(node, "type")
    body, name = children(field(node, "body")), type_name(low, written)
    prefix = f"{low.source.qualified_name}." if low.source.qualified_name else ""
    trait_name = type_name(low, trait)
    impl = low.define_as(f"{prefix}<>{trait_name} for {name}", low.originals.get(name, name), Kind.CLASS)
    impl.traits |= Trait.ANONYMOUS | low.source.traits & Trait.TEST_CODE
    impl.traits |= Trait.TEST_CODE if low.attributes.is_for_tests else 0
    impl.parent = prefix + name  # its members are named as the type's
    impl.traits |= Trait.INDIRECT if written is not None and written.type == "reference_type" else 0
    outer = low.source
    with low.inside(item_scope(low, impl)):
        low.source = low.drafts.get(impl.parent, outer)
        impl.type_parameters = declare_type_parameters(low, node)
        own = low.scope.declare(SELF_TYPE).value = annotation(low, written)
        associated = {}
        for each in (each for each in body if each.type == "type_item"):
            alias = low.text(field(each, "name"))
            associated[alias] = annotation(low, field(each, "type"))
            low.scope.declare(f"{SELF_TYPE}::{alias}").value = associated[alias]
        if trait is not None:
            mention = Mention.TYPE if low.source is outer else Mention.INHERIT
            base = with_associated(low, annotation(low, trait, mention), associated)
            impl.bases.append(low.expr(Provided(PLAIN, "", base)) if _PLAIN.fullmatch(trait_name) else base)
        _extend(low, impl, own, trait_name)
        low.source = outer
        low.read_items(body)
    if trait is not None:
        members = low.members(impl.qualified_name)
        members.update({trait_key(trait_name, key): member for key, member in members.items()})
        converted = children(field(trait, "type_arguments")) if trait_name.endswith("From") else []
        for each in ([impl.name] if impl.extends else []) + [*map(partial(type_name, low), converted)]:
            _stand_in(low, low.originals.get(each, each), prefix)


def _stand_in(low: RustLowering, name: str, prefix: str) -> None:
    """The type may be another crate's, which has no declaration to extend or to tell conversions apart by."""
    key = f"<>outside {name}"
    if name[:1].isupper() and prefix + name not in low.drafts and key not in low.drafts:
        draft = low.define_as(key, name, Kind.CLASS)
        draft.traits, draft.bases = Trait.ANONYMOUS, [UNKNOWN]
        low.offer(stand_ins_for(name), key)


def _extend(low: RustLowering, impl: Draft, own: Expr, trait: str) -> None:
    """An impl for every type with some bound extends that bound, unless it only forwards the same trait."""
    variable = low.nodes.get(own)
    if type(variable) is not TypeVariable:
        impl.extends = own
        return
    written = getattr(low.nodes.get(variable.bound), "options", [variable.bound])
    bounds = {name: each for each in written if each and (name := _name_in(low, each)) not in _USUAL_BOUNDS}
    if trait not in bounds and "" not in bounds:  # the bound of a closure has no name
        impl.name, impl.extends = next(iter(bounds.items()), (impl.name, UNKNOWN))
        low.offer(BLANKETS, impl.qualified_name)


def _name_in(low: RustLowering, value: Expr) -> str:
    instance = low.nodes.get(value)
    if type(instance) is Provided and type(parts := low.nodes.get(instance.context)) is Tuple:
        instance = low.nodes.get(parts.items[0])  # it has associated types
    return getattr(low.nodes.get(instance.type), "name", "") if type(instance) is InstanceOf else ""
