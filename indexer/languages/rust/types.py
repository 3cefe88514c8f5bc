"""Rust's types, lowered to the values that they describe. A reference is taken for what it points at."""

from collections import defaultdict
from collections.abc import Mapping

from tree_sitter import Node

from ....graph.model import Kind
from ...facts import Mention, Parameter, ParameterKind
from ...facts.expressions import NOTHING, UNKNOWN, ClassOf, Expr, InstanceOf, Provided, Tuple, TypeVariable
from ..base.trees import children, field, only_child, point
from .lowering import RustLowering
from .names import SCOPED, SELF_TYPE, is_type, name_of, read_path, refer_to, standard
from .vocabulary import BOUND, PROJECTED, Space

_PRELUDE_NAMES = {"array_type": "Slice", "tuple_type": "Tuple", "unit_type": "Tuple"}
_NO_TYPES = ("lifetime", "removed_trait_bound", "use_bounds", "type_binding", "attribute_item")


def annotation(low: RustLowering, node: Node | None, mention: int = Mention.TYPE) -> Expr:
    if node is None:
        return UNKNOWN
    match node.type:
        case "type_identifier" | "identifier" | "scoped_type_identifier" | "scoped_identifier":
            return _named(low, node, (), mention)
        case "generic_type" | "generic_type_with_turbofish":
            return _generic(low, node, mention)
        case "primitive_type":
            return standard(low, low.text(node))
        case "reference_type" | "pointer_type" | "higher_ranked_trait_bound":
            return annotation(low, field(node, "type"), mention)
        case "abstract_type" | "dynamic_type":
            return annotation(low, field(node, "trait"), mention)
        case "bracketed_type":
            return annotation(low, only_child(node), mention)
        case "bounded_type" | "trait_bounds":
            return low.union(types_in(low, node, mention))
        case "qualified_type":
            own, trait = (annotation(low, field(node, each)) for each in ("type", "alias"))
            return low.fallback(own, trait)
        case "array_type":
            low.visit(field(node, "length"))
            return standard(low, "Slice", annotation(low, field(node, "element")))
        case "tuple_type":
            items = types_in(low, node)
            return items[0] if len(items) == 1 and "," not in low.text(node) else low.expr(Tuple(tuple(items)))
        case "function_type":
            return _function_type(low, node)
        case "unit_type" | "never_type":
            return standard(low, "Tuple") if node.type == "unit_type" else NOTHING
        case _:
            low.visit(node)
            return UNKNOWN


def type_name(low: RustLowering, node: Node | None) -> str:
    while node is not None and node.type not in _PRELUDE_NAMES:
        inner = next(filter(None, map(node.child_by_field_name, ("type", "trait", "name"))), None)
        if inner is None and node.type != "bounded_type":
            return name_of(low, node) if node.child_count == 0 or node.type == "primitive_type" else "_"
        node = inner or node.named_children[0]
    return _PRELUDE_NAMES[node.type] if node else ""


def types_in(low: RustLowering, node: Node | None, mention: int = Mention.TYPE) -> list[Expr]:
    return [annotation(low, each, mention) for each in children(node) if each.type not in _NO_TYPES]


def _named(low: RustLowering, node: Node, arguments: tuple[Expr, ...], mention: int) -> Expr:
    if node.type not in SCOPED:
        if (name := name_of(low, node)) == "_":
            return UNKNOWN
        if name[:1].isupper() and (variable := low.scope.find(name)):
            return variable.value
    elif is_type(low, prefix := field(node, "path")):
        name = name_of(low, field(node, "name"))
        known, holder = low.scope.find(f"{low.text(prefix)}::{name}"), annotation(low, prefix)
        _refer_to_associated(low, holder, field(node, "name"))
        return known.value if known else low.expr(Provided(PROJECTED, name, holder))
    named = read_path(low, node, Space.TYPE)
    refer_to(low, node, mention, named)
    return low.expr(InstanceOf(named, arguments))


def _generic(low: RustLowering, node: Node, mention: int) -> Expr:
    listed = field(node, "type_arguments")
    value = _named(low, field(node, "type") or node, tuple(types_in(low, listed)), mention)
    bindings = {
        low.text(field(each, "name")): annotation(low, field(each, "type"))
        for each in children(listed)
        if each.type == "type_binding"
    }
    for each in children(listed):
        _refer_to_associated(low, value, field(each, "name") if each.type == "type_binding" else None)
    return with_associated(low, value, bindings)


def _refer_to_associated(low: RustLowering, holder: Expr, name: Node | None) -> None:
    if name is not None and holder != UNKNOWN:
        low.refer(Mention.TYPE, low.attribute(low.expr(ClassOf(holder)), name_of(low, name)), point(name))


def with_associated(low: RustLowering, trait: Expr, types: Mapping[str, Expr]) -> Expr:
    if not types:
        return trait
    return low.expr(Provided(BOUND, ",".join(types), low.expr(Tuple((trait, *types.values())))))


def _function_type(low: RustLowering, node: Node) -> Expr:
    draft = low.define_anonymous(Kind.FUNCTION)
    for each in children(field(node, "parameters")):
        declared = annotation(low, field(each, "type") if each.type == "parameter" else each)
        draft.parameters.append(Parameter("_", ParameterKind.POSITIONAL_ONLY, False, declared))
    draft.declared = annotation(low, field(node, "return_type"))
    return draft.expr


def declare_type_parameters(low: RustLowering, item: Node) -> list[str]:
    """Let each stand for its variable, with the bounds from both the list and the `where` clause."""
    listed = [each for each in children(field(item, "type_parameters")) if "lifetime" not in each.type]
    names = [name for each in listed if (name := low.text(field(each, "name")))]
    bounds: dict[str, list[Node | None]] = defaultdict(list)
    for each in listed:
        bounds[low.text(field(each, "name"))].append(field(each, "bounds"))
    for clause in (each for each in item.named_children if each.type == "where_clause"):
        for each in children(clause):
            bounds[low.text(field(each, "left"))].append(field(each, "bounds"))
    for name in names:
        low.scope.declare(name).value = low.expr(TypeVariable(name))
    # The types of closures come last, since they mention the other parameters.
    for name in sorted(bounds, key=lambda name: any(map(_is_closure, bounds[name]))):
        if written := [each for each in bounds[name] if each is not None]:
            _constrain(low, name, written, is_own=name in names and item.type == "function_item")
    for each in listed:
        name, default = low.text(field(each, "name")), field(each, "default_type")
        declared = annotation(low, default or field(each, "type"))
        if default is not None and not any(bounds[name]):
            # A bound is what a variable stands for where it is given no value.
            low.scope.declare(name).value = low.expr(TypeVariable(name, declared))
            low.members(low.source.qualified_name)[name] = declared
    return names


def _constrain(low: RustLowering, name: str, bounds: list[Node], is_own: bool) -> None:
    added = [each for written in bounds for each in types_in(low, written)]
    variable = low.scope.find(name)
    known = low.nodes.get(variable.value) if variable else None
    if is_own and any(map(_is_closure, bounds)):
        low.scope.declare(name).value = low.union(added)  # so that arguments are matched with it
    elif type(known) is TypeVariable and added:
        bound = low.union([*filter(None, [known.bound]), *added])
        low.scope.declare(name).value = low.expr(TypeVariable(known.name, bound))
    elif variable and name == SELF_TYPE:
        low.scope.declare(name).value = low.union([variable.value, *added])


def _is_closure(bounds: Node | None) -> bool:
    inner = (field(each, "type") if "higher_ranked" in each.type else each for each in children(bounds))
    return any(each is not None and each.type == "function_type" for each in inner)
