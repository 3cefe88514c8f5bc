"""Declarations, namespaces and statements. A variable keeps its type, so branches need no attention."""

from __future__ import annotations

from collections.abc import Sequence

from tree_sitter import Node

from ....graph.model import Kind
from ...facts import Mention, Trait
from ...facts.builder import Draft
from ...facts.expressions import ITERATE, UNKNOWN, Element, Expr
from ..base.lowering import ParsedCode
from ..base.trees import children, only_child
from .calls import is_designated
from .declarators import Declarator, bare, last_name, qualified_parts, taken_apart
from .functions import CppFunctions
from .linkage import namespace_blocks
from .types import SPECIFIERS_OF_TYPES


class CppLowering(CppFunctions):
    def __init__(self, code: ParsedCode) -> None:
        super().__init__(code)
        self._fields: dict[Draft | None, int] = {}  # the position of each struct's last field

    def read_module(self, statements: Sequence[Node]) -> None:
        self.visit_all(statements)
        self.read_unparsed(len(self.code))

    def on_namespace_definition(self, node: Node) -> None:
        """What an unnamed or an inline namespace holds belongs to the one around it."""
        written, context = node.child_by_field_name("name"), self.context
        parts = qualified_parts(written) if written and not self.has_word(node, "inline") else []
        for name in map(self.text, parts):
            context = context._replace(namespace=f"{context.namespace}.{name}".lstrip("."))
            self.offer(namespace_blocks(context.namespace), "")
            self.namespaces.add(name)
        with self.inside(context._replace(is_internal=context.is_internal or written is None)):
            self.visit_all(children(node.child_by_field_name("body")))
            self.read_unparsed(node.end_byte)

    def on_namespace_alias_definition(self, node: Node) -> None:
        self._introduce(self.text(node.named_children[0]), self.meaning(node.named_children[-1]))

    def on_using_declaration(self, node: Node) -> None:
        written = node.named_children[-1]
        if self.has_word(node, "namespace"):
            path = ".".join(map(self.text, qualified_parts(written)))
            opened = tuple(f"{outer}.{path}".lstrip(".") for outer in self.context.around())
            self.context = self.context._replace(opened=self.context.opened + opened)
            if self.scope is self.top:
                self.facts.unnamed_imports += opened
        else:
            value = self.use(written, Mention.IMPORT)
            if self.context.owner is None:  # a class has the overloads of its bases anyway
                self._introduce(self.text(last_name(written)), value)

    def _introduce(self, name: str, value: Expr) -> None:
        if self.scope.function is None:
            self.share(self.context.namespace, name, value)
        else:
            self.bind_name(name, value)

    def on_compound_statement(self, node: Node) -> None:
        self.read_unparsed(node.start_byte)
        with self.inside():
            if self.scope.function is None and node.type == "compound_statement":
                self.enter_stray_block(node)
            self.visit_all(node.named_children)
            self.read_unparsed(node.end_byte)

    on_if_statement = on_for_statement = on_while_statement = on_switch_statement = on_compound_statement

    def on_catch_clause(self, node: Node) -> None:
        with self.inside():
            self.visit_all(children(node.child_by_field_name("parameters")))
            self.visit(node.child_by_field_name("body"))

    def on_parameter_declaration(self, node: Node) -> None:
        written = node.child_by_field_name("declarator")
        declared = self.declared_type(self.annotation(node.child_by_field_name("type")), written)
        if self.scope.function is not None:
            self.declare_local(taken_apart(written), declared)

    def on_for_range_loop(self, node: Node) -> None:
        with self.inside():
            self.visit(node.child_by_field_name("initializer"))
            item = self.expr(Element(self.visit(node.child_by_field_name("right")), ITERATE))
            declarator = taken_apart(node.child_by_field_name("declarator"))
            declared = self.layered(self.annotation(node.child_by_field_name("type")), declarator.layers)
            self._bind(declarator, declared or item)
            self.visit(node.child_by_field_name("body"))

    def _bind(self, declarator: Declarator, value: Expr) -> None:
        if declarator.name is None or declarator.name.type != "structured_binding_declarator":
            self.declare_local(declarator, value)
            return
        names = children(declarator.name)
        values = [self.attribute(value, each) for each in ("first", "second")] if len(names) == 2 else []
        for name, each in zip(names, values or [UNKNOWN] * len(names), strict=True):
            self.scope.declare(self.text(name)).value = each

    def on_declaration(self, node: Node) -> None:
        written, declarators = node.child_by_field_name("type"), node.children_by_field_name("declarator")
        is_local = self.scope.function is not None and self.context.owner is None
        self.read_unparsed(node.start_byte)
        base = self.annotation(written) if written and written.type in SPECIFIERS_OF_TYPES else None
        for each in declarators:
            declarator = taken_apart(each)
            if declarator.name is None:
                self.visit(each)
            elif declarator.function is not None and self.is_macro_call(node, declarator):
                self.macro_with_block(node, declarator.name, declarator.function)
            elif declarator.function is not None and not (is_local and self._is_object(declarator.function)):
                self.function(node, declarator)
            elif is_local and not self.has_word(node, "extern"):
                self._bind(declarator, self._variable(node, each, declarator, base))
                if declarator.value is not None and declarator.value.type == "identifier":
                    self.hold(self.text(declarator.name), declarator.value)
            else:
                self._lasting_variable(node, each, declarator, base)

    on_field_declaration = on_declaration

    def _is_object(self, function: Node) -> bool:
        """Within a function, `Lock lock(mutex);` is far more likely than a prototype."""
        entries = children(function.child_by_field_name("parameters"))
        types = [each.child_by_field_name("type") for each in entries]
        return bool(entries) and not self.is_c and not any(each and each.type == "primitive_type" for each in types)

    def _variable(self, node: Node, whole: Node, declarator: Declarator, base: Expr | None) -> Expr:
        """Reads its type and what it is initialized with, and gives its value."""
        written, value = node.child_by_field_name("type"), declarator.value
        following = whole.next_named_sibling
        if value is None and following in (
            *node.children_by_field_name("default_value"),
            node.child_by_field_name("value"),
        ):
            value = following
        if declarator.function is not None:
            arguments = self.misread_arguments(children(declarator.function.child_by_field_name("parameters")))
            return self.construct(written, arguments) if base is None else base
        is_listed = value is None or (value.type in ("argument_list", "initializer_list") and not is_designated(value))
        is_object = base is None and not (self.is_c or declarator.layers or _is_reference(whole))
        if is_object and is_listed and (value is not None or not self._only_declares(node)):
            return self.construct_from(written, value)
        declared = self.declared_type(self.annotation(written) if base is None else base, whole)
        given = self.initialize(declared, value)
        if "(" in declarator.layers:  # a call of it runs the function that it is given
            return self.fallback(given, declared)
        return declared or (given if value is None or value.type != "argument_list" else UNKNOWN)

    def _only_declares(self, node: Node) -> bool:
        return node.type == "field_declaration" or self.has_word(node, "extern")

    def _lasting_variable(self, node: Node, whole: Node, declarator: Declarator, base: Expr | None) -> None:
        """A field, or a variable of a namespace."""
        assert declarator.name is not None
        *qualifiers, last = qualified_parts(declarator.name)
        if qualifiers:  # the storage of a static field, which is declared in its class
            self.use(declarator.name, Mention.READ)
            with self.inside(self.context_of(qualifiers, declarator.name)):
                self._variable(node, whole, declarator, base)
            return
        is_constant = not declarator.layers and (self.has_word(node, "const") or self.has_word(node, "constexpr"))
        kind = Kind.FIELD if self.context.owner else Kind.CONSTANT if is_constant else Kind.VARIABLE
        if self.has_word(node, "extern") and declarator.value is None:
            draft = self.prototype(last, kind)
        else:
            draft = self.define_member(bare(last), kind, node)
            draft.signature = self.first_line(node.start_byte, node.end_byte)
        if kind == Kind.FIELD:
            draft.traits |= Trait.SEALED | (Trait.INDIRECT if declarator.layers or _is_reference(whole) else 0)
            owner = self.context.owner
            draft.field_index = self._fields[owner] = self._fields.get(owner, -1) + 1
        self.publish(draft.name, draft, self.has_word(node, "static"))
        with self.inside(source=None if draft.traits & Trait.ANONYMOUS else draft):
            draft.values = [self._variable(node, whole, declarator, base)]
            self.read_unparsed(node.end_byte)


def _is_reference(declarator: Node) -> bool:
    inner = only_child(declarator) if declarator.type == "init_declarator" else declarator
    return inner is not None and inner.type == "reference_declarator"


class CLowering(CppLowering):
    is_c = True
