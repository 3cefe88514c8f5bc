"""Classes of every kind, named and anonymous, and the file that holds them."""

from __future__ import annotations

import functools
from collections.abc import Sequence

from tree_sitter import Node

from ....graph.model import Kind
from ...facts import MODULE, Mention, Parameter, ParameterKind, Trait
from ...facts.builder import Draft
from ...facts.expressions import UNKNOWN, Call, Expr, InstanceOf
from ..base.lowering import ParsedCode
from ..base.parsing import is_extra
from ..base.trees import children, only_child, point
from . import BOXES, CALL_METHOD, CONSTRUCTOR, primitive
from .members import JavaMembers, Reader, erased_types, parameters_of, visibility_of
from .names import Body
from .subclasses import offer_subclass
from .types import bare, child_of, modifiers_of
from .words import OBJECT_METHODS, TYPE_DECLARATIONS

_KINDS = {
    "enum_declaration": Kind.ENUM,
    "interface_declaration": Kind.INTERFACE,
    "annotation_type_declaration": Kind.INTERFACE,
}
_PRIMITIVES = frozenset(map(primitive, BOXES))
_BASES = ("superclass", "super_interfaces", "extends_interfaces")
_METHODS = (
    "method_declaration",
    "constructor_declaration",
    "compact_constructor_declaration",
    "annotation_type_element_declaration",
)


def _entries(block: Node | None) -> list[Node]:
    nested = ("enum_body_declarations", "ERROR")
    return [entry for each in children(block) for entry in (_entries(each) if each.type in nested else [each])]


class JavaLowering(JavaMembers):
    def __init__(self, code: ParsedCode) -> None:
        super().__init__(code)
        self._nested: dict[int, Body] = {}  # by the id of the node, until the class is read

    def read_module(self, statements: Sequence[Node]) -> None:
        entries = [entry for each in statements for entry in (_entries(each) if each.is_error else [each])]
        classes: list[tuple[Body, Node]] = []
        loose: list[Node] = []
        for entry in entries:
            if entry.type in TYPE_DECLARATIONS:
                classes.append((body := self._declare_class(entry), entry))
                self.top_types[body.draft.name] = body.draft.expr
                self.add_member(MODULE, body.draft.name, body.draft.expr)
                self.share(self.package, body.draft.name, body.draft.expr)
            elif entry.type in ("package_declaration", "import_declaration"):
                self.visit(entry)
            elif not is_extra(entry):
                loose.append(entry)
        for body, node in classes:
            self._read_class(body, node)
        if loose:  # a compact source file, whose class is not written
            self._read_body(self.open_body(self.define_anonymous(Kind.CLASS), inherits=False), loose)

    def on_module_declaration(self, node: Node) -> None:
        """`uses` and `provides` name classes. The other directives name modules and packages."""
        for directive in children(node.child_by_field_name("body")):
            for name in children(directive) if directive.type.startswith(("uses", "provides")) else ():
                self.annotation(name)

    # Named classes

    def on_class_declaration(self, node: Node) -> None:
        body = self._declare_class(node)
        self.bind_type(body.draft.name, body.draft.expr)
        self._read_class(body, node)

    on_interface_declaration = on_enum_declaration = on_record_declaration = on_class_declaration

    def _declare_class(self, node: Node, outer: Body | None = None) -> Body:
        """With the classes within it, since any of them may be named before it is read."""
        name, kind, words = (
            node.child_by_field_name("name") or node,
            _KINDS.get(node.type, Kind.CLASS),
            modifiers_of(node),
        )
        draft = self.define_member(outer, name, kind, node) if outer else self.define_at(name, kind, node)
        if outer is None:
            draft.set_visibility(visibility_of(words), None)
        draft.traits &= ~Trait.SEALED
        draft.traits |= Trait.ABSTRACT * ("abstract" in words)
        draft.traits |= Trait.SEALED * ("final" in words) | Trait.RECORD * (node.type == "record_declaration")
        draft.traits |= Trait.VALUE * (draft.name in _PRIMITIVES)
        draft.signature = self.signature(node, node.child_by_field_name("body"))
        body = self.open_body(draft, inherits=kind == Kind.ENUM or child_of(node, *_BASES) is not None)
        with self.inside(draft):
            self._declare_nested(body, _entries(node.child_by_field_name("body")))
        return body

    def _declare_nested(self, body: Body, entries: Sequence[Node]) -> None:
        for entry in entries:
            if entry.type in TYPE_DECLARATIONS:
                inner = self._nested[entry.id] = self._declare_class(entry, body)
                body.types[inner.draft.name] = inner

    def _read_class(self, body: Body, node: Node) -> None:
        draft = body.draft
        with self.inside(draft):
            self.read_type_parameters(draft, node)
            for clause in (each for each in children(node) if each.type in _BASES):
                for base in children(child_of(clause, "type_list") or clause):
                    draft.bases.append(self.annotation(base, Mention.INHERIT))
                    offer_subclass(self, draft, self.text(self.segments(bare(base))[-1]))
            self.visit(node.child_by_field_name("permits"))
            if draft.kind == Kind.ENUM:
                self._imply_enum(body)
            self._read_body(body, _entries(node.child_by_field_name("body")), node)

    def _imply_enum(self, body: Body) -> None:
        this = self.expr(InstanceOf(body.draft.expr))
        name = Parameter("name", ParameterKind.POSITIONAL_ONLY, False, self.builtin("String"), erased="String")
        body.draft.bases.append(self.builtin("Enum", this))
        self.implied_member(body, "values", Kind.METHOD, self.array_of(this)).traits |= Trait.STATIC
        self.implied_member(body, "valueOf", Kind.METHOD, this, name).traits |= Trait.STATIC

    def _read_body(self, body: Body, entries: Sequence[Node], node: Node | None = None) -> None:
        draft, methods = body.draft, []
        with self.inside() as scope:
            scope.owner = draft
            if node is not None and draft.traits & Trait.RECORD:
                plain = (each for each in entries if each.type == _METHODS[0] and not parameters_of(each))
                self.declare_components(body, node, {self.text(each.child_by_field_name("name")) for each in plain})
            readers = [self._declare_entry(body, entry, methods) for entry in entries]
            if node is not None:
                draft.decorators = self.read_annotations(node)
                self.announce(draft)
            for read in readers:
                read()
            if draft.kind == Kind.INTERFACE:
                self._imply_function(draft, methods)
            elif node is not None:
                self._imply_constructor(body, [each for each in methods if each.name == draft.name])

    def _declare_entry(self, body: Body, entry: Node, methods: list[Draft]) -> Reader:
        if entry.type in _METHODS:
            method, read = self.declare_method(body, entry)
            methods.append(method)
            return read
        if entry.type in ("field_declaration", "constant_declaration", "local_variable_declaration"):
            return self.declare_fields(body, entry)
        if entry.type in TYPE_DECLARATIONS:
            return lambda: self._read_class(self._nested.pop(entry.id), entry)
        if entry.type == "enum_constant":
            return functools.partial(self._read_constant, body, self.declare_constant(body, entry), entry)
        return lambda: self.visit(entry)

    def _imply_function(self, interface: Draft, methods: Sequence[Draft]) -> None:
        """A lambda stands for the one abstract method of an interface."""
        abstract = [each for each in methods if each.traits & Trait.ABSTRACT and each.name not in OBJECT_METHODS]
        if len(abstract) == 1:
            self.add_member(interface.qualified_name, CALL_METHOD, abstract[0].expr)

    def _imply_constructor(self, body: Body, written: Sequence[Draft]) -> None:
        draft = body.draft
        is_record = draft.traits & Trait.RECORD
        is_declared = CONSTRUCTOR in self.members(draft.qualified_name)
        if not (any(erased_types(each) == erased_types(draft) for each in written) if is_record else is_declared):
            self.implied_member(body, CONSTRUCTOR, Kind.METHOD, UNKNOWN, *draft.parameters)
            self.call_base_constructor(body)

    # Creation, and anonymous classes

    def _read_constant(self, enum: Body, constant: Draft, node: Node) -> None:
        with self.inside(constant):
            constant.decorators = self.read_annotations(node)
            self.construct(enum.this, node.child_by_field_name("arguments"), node.child_by_field_name("name") or node)
            if block := node.child_by_field_name("body"):
                self._anonymous_class(constant.declared, block)

    def on_object_creation_expression(self, node: Node) -> Expr:
        if (written := node.child_by_field_name("type")) is None:
            return UNKNOWN
        named, name = self.written_type(written)
        if node.children[0].type != "new":  # `outer.new Inner()`
            named = self.attribute(self.visit(only_child(node)), self.text(name))
        explicit = self.type_arguments(child_of(written, "type_arguments"))
        arguments = self.arguments(named, node.child_by_field_name("arguments"), explicit)
        call = self.expr(Call(named, arguments, type_arguments=explicit))
        self.refer(Mention.CALL, named, point(name), call)
        if block := child_of(node, "class_body"):
            return self._anonymous_class(self.expr(InstanceOf(named, explicit)), block)
        return self.fallback(call, self.expr(InstanceOf(named, explicit)))

    def _anonymous_class(self, base: Expr, block: Node) -> Expr:
        draft = self.define_anonymous(Kind.CLASS)
        draft.bases.append(base)
        body, entries = self.open_body(draft, inherits=True), _entries(block)
        with self.inside() as scope:
            scope.function = scope.function or draft  # which makes its members local
            self._declare_nested(body, entries)
            self._read_body(body, entries)
        return self.expr(InstanceOf(draft.expr))
