"""Types as they are written, type parameters, modifiers and annotations."""

from __future__ import annotations

from tree_sitter import Node

from ...facts import ANY_TYPE, Mention
from ...facts.builder import Draft
from ...facts.expressions import NOTHING, UNKNOWN, Builtin, Call, Expr, InstanceOf, Tuple, TypeVariable
from ..base.trees import children, only_child, point
from . import ARRAY, primitive
from .names import DOTTED, JavaNames
from .words import ANNOTATIONS

_PRIMITIVES = ("integral_type", "floating_point_type", "boolean_type")


def child_of(node: Node | None, *types: str) -> Node | None:
    return next((each for each in children(node) if each.type in types), None)


def modifiers_of(node: Node) -> set[str]:
    listed = child_of(node, "modifiers")
    return {each.type for each in listed.children} if listed else set()


def bare(node: Node) -> Node:
    """A type without its arguments and annotations."""
    while node.type in ("generic_type", "annotated_type") and (parts := children(node)):
        node = parts[0] if node.type == "generic_type" else parts[-1]
    return node


def dimensions_of(node: Node | None) -> int:
    listed = node.children_by_field_name("dimensions") if node else ()
    return sum(part.type == "[" for each in listed for part in each.children)


class JavaTypes(JavaNames):
    def primitive(self, name: str) -> Expr:
        return self.builtin(primitive(name))

    def array_of(self, item: Expr, dimensions: int = 1) -> Expr:
        for _ in range(dimensions):
            item = self.builtin(ARRAY, item)
        return item

    def instance_of(self, named: Expr, arguments: tuple[Expr, ...] = ()) -> Expr:
        return named if type(self.nodes.get(named)) is TypeVariable else self.expr(InstanceOf(named, arguments))

    def annotation(self, node: Node | None, mention: int = Mention.TYPE) -> Expr:
        """A value of the type. `var` has none."""
        if node is None or node.is_missing:
            return UNKNOWN
        if node.type == "void_type":
            return NOTHING
        if node.type in _PRIMITIVES:
            return self.primitive(self.text(node))
        if node.type == "array_type":
            return self.array_of(self.annotation(node.child_by_field_name("element")), dimensions_of(node))
        if node.type in ("wildcard", "annotated_type"):
            self.visit_all(each for each in children(node) if each.type in ANNOTATIONS)
            written = [each for each in children(node) if each.type not in ANNOTATIONS]
            return self.annotation(written[-1] if written else None, mention)
        if node.type == "type_identifier" and self.text(node) == "var":
            return UNKNOWN
        named, name = self.written_type(node)
        self.mention_type(mention, named, name)
        return self.instance_of(named, self.type_arguments(child_of(node, "type_arguments")))

    def mention_type(self, mention: int, named: Expr, name: Node) -> None:
        if type(self.nodes.get(named)) is not TypeVariable:
            self.refer(mention, named, point(name))

    def type_arguments(self, listed: Node | None) -> tuple[Expr, ...]:
        return tuple(map(self.annotation, children(listed)))

    def written_type(self, node: Node) -> tuple[Expr, Node]:
        """A class, and the last word of its name. The classes before that are noted as used."""
        if (node := bare(node)).type not in DOTTED:
            return self.type_named(self.text(node)), node
        parts = self.segments(node)
        names = list(map(self.text, parts))
        if parts[0].type == "generic_type":
            self.type_arguments(child_of(parts[0], "type_arguments"))
        elif names[0][:1].islower() and not self.is_type(names[0]):
            for end in (end for end in range(2, len(parts)) if names[end - 1][:1].isupper()):
                self.mention_type(Mention.TYPE, self.qualified(names[:end]), parts[end - 1])
            return self.qualified(names), parts[-1]
        named, last = self.written_type(parts[0])
        for part in parts[1:]:
            self.mention_type(Mention.TYPE, named, last)
            named, last = self.nested_type(named, self.text(part)), part
        return named, last

    def _visit_type(self, node: Node) -> Expr:
        return self.annotation(node)

    on_type_identifier = on_scoped_type_identifier = on_generic_type = on_array_type = _visit_type

    def read_type_parameters(self, draft: Draft, node: Node, of_method: bool = False) -> None:
        listed = children(node.child_by_field_name("type_parameters"))
        draft.type_parameters = [self.text(child_of(each, "type_identifier")) for each in listed]
        for name in draft.type_parameters:  # a bound may mention any of them
            self.bind_type(name, self.expr(TypeVariable(name)))
        for name, parameter in zip(draft.type_parameters, listed, strict=True):
            bounds = children(child_of(parameter, "type_bound"))
            erased = self.erased(bounds[0]) if bounds else "Object"
            variable = self.expr(TypeVariable(name, self.union(map(self.annotation, bounds)) if bounds else UNKNOWN))
            self.bind_type(name, variable)
            if of_method:
                self.bind_type(f"{name} erased", self.string(erased))

    def erased(self, node: Node | None, dimensions: int = 0) -> str:
        """A type as overriding compares it: erased, and by its last name."""
        if node is None:
            return ""
        if (node := bare(node)).type == "array_type":
            return self.erased(node.child_by_field_name("element"), dimensions + dimensions_of(node))
        name = self.text(self.segments(node)[-1])
        if node.type == "type_identifier" and type(self.nodes.get(self.bound_type(name))) is TypeVariable:
            name = self.text_of(self.bound_type(f"{name} erased")) or ANY_TYPE
        return name + "[]" * dimensions

    # Annotations

    def read_annotations(self, node: Node) -> list[Expr]:
        return [self.on_annotation(each) for each in children(child_of(node, "modifiers")) if each.type in ANNOTATIONS]

    def on_annotation(self, node: Node) -> Expr:
        named, name = self.written_type(node.child_by_field_name("name") or node)
        self.refer(Mention.DECORATE, named, point(name))
        values = []
        for entry in children(node.child_by_field_name("arguments")):
            key = entry.child_by_field_name("key") if entry.type == "element_value_pair" else None
            values.append((self.text(key) or "value", self.visit(entry.child_by_field_name("value") if key else entry)))
            mention = Mention.KEY if key else Mention.IMPLICIT
            self.refer(mention, self.attribute(named, values[-1][0]), point(key or entry))
        expr = self.expr(Call(named, (), tuple(values)))
        if (title := self.text(name)) in self.hooks.on_call:
            written = children(node.child_by_field_name("arguments"))
            written = [each.child_by_field_name("value") or each for each in written]
            strings = [part for each in written for part in self._entries(each)]
            call = Call(named, tuple(self.string(self.text(each).strip('"')) for each in strings))
            self.after_call(expr, call, title, point(name), strings)
        return expr

    on_marker_annotation = on_annotation

    def _entries(self, value: Node) -> list[Node]:
        return children(value) if value.type == "element_value_array_initializer" else [value]

    def on_element_value_array_initializer(self, node: Node) -> Expr:
        return self.expr(Tuple(tuple(self.visit_all(node.named_children))))

    def on_class_literal(self, node: Node) -> Expr:
        return self.expr(InstanceOf(self.expr(Builtin("Class")), (self.annotation(only_child(node)),)))
