"""Rust's types, lowered to the values that they describe. A reference is taken for what it points at."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping

from tree_sitter import Node

from ....graph.model import Kind
from ...facts import Mention, Parameter, ParameterKind
from ...facts.expressions import NOTHING, UNKNOWN, ClassOf, Expr, InstanceOf, Provided, Tuple, TypeVariable
from ..base.trees import children, only_child, point
from .names import SCOPED, SELF_TYPE, RustNames
from .vocabulary import BOUND, PROJECTED, Space

_PRELUDE_NAMES = {"array_type": "Slice", "tuple_type": "Tuple", "unit_type": "Tuple"}
_NO_TYPES = ("lifetime", "removed_trait_bound", "use_bounds", "type_binding", "attribute_item")


class RustTypes(RustNames):
    def annotation(self, node: Node | None, mention: int = Mention.TYPE) -> Expr:
        if node is None:
            return UNKNOWN
        match node.type:
            case "type_identifier" | "identifier" | "scoped_type_identifier" | "scoped_identifier":
                return self._named(node, (), mention)
            case "generic_type" | "generic_type_with_turbofish":
                return self._generic(node, mention)
            case "primitive_type":
                return self.standard(self.text(node))
            case "reference_type" | "pointer_type" | "higher_ranked_trait_bound":
                return self.annotation(node.child_by_field_name("type"), mention)
            case "abstract_type" | "dynamic_type":
                return self.annotation(node.child_by_field_name("trait"), mention)
            case "bracketed_type":
                return self.annotation(only_child(node), mention)
            case "bounded_type" | "trait_bounds":
                return self.union(self.types_in(node, mention))
            case "qualified_type":
                own, trait = (self.annotation(node.child_by_field_name(each)) for each in ("type", "alias"))
                return self.fallback(own, trait)
            case "array_type":
                self.visit(node.child_by_field_name("length"))
                return self.standard("Slice", self.annotation(node.child_by_field_name("element")))
            case "tuple_type":
                items = self.types_in(node)
                return items[0] if len(items) == 1 and "," not in self.text(node) else self.expr(Tuple(tuple(items)))
            case "function_type":
                return self._function_type(node)
            case "unit_type" | "never_type":
                return self.standard("Tuple") if node.type == "unit_type" else NOTHING
            case _:
                self.visit(node)
                return UNKNOWN

    def type_name(self, node: Node | None) -> str:
        while node is not None and node.type not in _PRELUDE_NAMES:
            inner = next(filter(None, map(node.child_by_field_name, ("type", "trait", "name"))), None)
            if inner is None and node.type != "bounded_type":
                return self.name_of(node) if node.child_count == 0 or node.type == "primitive_type" else "_"
            node = inner or node.named_children[0]
        return _PRELUDE_NAMES[node.type] if node else ""

    def types_in(self, node: Node | None, mention: int = Mention.TYPE) -> list[Expr]:
        return [self.annotation(each, mention) for each in children(node) if each.type not in _NO_TYPES]

    def _named(self, node: Node, arguments: tuple[Expr, ...], mention: int) -> Expr:
        if node.type not in SCOPED:
            if (name := self.name_of(node)) == "_":
                return UNKNOWN
            if name[:1].isupper() and (variable := self.scope.find(name)):
                return variable.value
        elif self.is_type(prefix := node.child_by_field_name("path")):
            name = self.name_of(node.child_by_field_name("name"))
            known, holder = self.scope.find(f"{self.text(prefix)}::{name}"), self.annotation(prefix)
            self._refer_to_associated(holder, node.child_by_field_name("name"))
            return known.value if known else self.expr(Provided(PROJECTED, name, holder))
        named = self.path(node, Space.TYPE)
        self.refer_to(node, mention, named)
        return self.expr(InstanceOf(named, arguments))

    def _generic(self, node: Node, mention: int) -> Expr:
        listed = node.child_by_field_name("type_arguments")
        value = self._named(node.child_by_field_name("type") or node, tuple(self.types_in(listed)), mention)
        bindings = {
            self.text(each.child_by_field_name("name")): self.annotation(each.child_by_field_name("type"))
            for each in children(listed)
            if each.type == "type_binding"
        }
        for each in children(listed):
            self._refer_to_associated(value, each.child_by_field_name("name") if each.type == "type_binding" else None)
        return self.with_associated(value, bindings)

    def _refer_to_associated(self, holder: Expr, name: Node | None) -> None:
        if name is not None and holder != UNKNOWN:
            self.refer(Mention.TYPE, self.attribute(self.expr(ClassOf(holder)), self.name_of(name)), point(name))

    def with_associated(self, trait: Expr, types: Mapping[str, Expr]) -> Expr:
        if not types:
            return trait
        return self.expr(Provided(BOUND, ",".join(types), self.expr(Tuple((trait, *types.values())))))

    def _function_type(self, node: Node) -> Expr:
        draft = self.define_anonymous(Kind.FUNCTION)
        for each in children(node.child_by_field_name("parameters")):
            declared = self.annotation(each.child_by_field_name("type") if each.type == "parameter" else each)
            draft.parameters.append(Parameter("_", ParameterKind.POSITIONAL_ONLY, False, declared))
        draft.declared = self.annotation(node.child_by_field_name("return_type"))
        return draft.expr

    def declare_type_parameters(self, item: Node) -> list[str]:
        """Let each stand for its variable, with the bounds from both the list and the `where` clause."""
        listed = [each for each in children(item.child_by_field_name("type_parameters")) if "lifetime" not in each.type]
        names = [name for each in listed if (name := self.text(each.child_by_field_name("name")))]
        bounds: dict[str, list[Node | None]] = defaultdict(list)
        for each in listed:
            bounds[self.text(each.child_by_field_name("name"))].append(each.child_by_field_name("bounds"))
        for clause in (each for each in item.named_children if each.type == "where_clause"):
            for each in children(clause):
                bounds[self.text(each.child_by_field_name("left"))].append(each.child_by_field_name("bounds"))
        for name in names:
            self.scope.declare(name).value = self.expr(TypeVariable(name))
        # The types of closures come last, since they mention the other parameters.
        for name in sorted(bounds, key=lambda name: any(map(_is_closure, bounds[name]))):
            if written := [each for each in bounds[name] if each is not None]:
                self._constrain(name, written, is_own=name in names and item.type == "function_item")
        for each in listed:
            name, default = self.text(each.child_by_field_name("name")), each.child_by_field_name("default_type")
            declared = self.annotation(default or each.child_by_field_name("type"))
            if default is not None and not any(bounds[name]):
                # A bound is what a variable stands for where it is given no value.
                self.scope.declare(name).value = self.expr(TypeVariable(name, declared))
                self.members(self.source.qualified_name)[name] = declared
        return names

    def _constrain(self, name: str, bounds: list[Node], is_own: bool) -> None:
        added = [each for written in bounds for each in self.types_in(written)]
        variable = self.scope.find(name)
        known = self.nodes.get(variable.value) if variable else None
        if is_own and any(map(_is_closure, bounds)):
            self.scope.declare(name).value = self.union(added)  # so that arguments are matched with it
        elif type(known) is TypeVariable and added:
            bound = self.union([*filter(None, [known.bound]), *added])
            self.scope.declare(name).value = self.expr(TypeVariable(known.name, bound))
        elif variable and name == SELF_TYPE:
            self.scope.declare(name).value = self.union([variable.value, *added])


def _is_closure(bounds: Node | None) -> bool:
    inner = (each.child_by_field_name("type") if "higher_ranked" in each.type else each for each in children(bounds))
    return any(each is not None and each.type == "function_type" for each in inner)
