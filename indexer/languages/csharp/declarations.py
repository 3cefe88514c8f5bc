"""A file: its usings, namespaces, types and top-level statements."""

from __future__ import annotations

from collections.abc import Sequence

from tree_sitter import Node

from ....graph.model import Kind
from ...facts import MODULE, NAMESPACE, Mention, Trait
from ...facts.builder import Draft
from ...facts.expressions import UNKNOWN, Expr, InstanceOf, Provided, Self, Shared, Super, Tuple
from ...facts.scopes import Scope
from ..base.trees import children, only_child, rows
from . import CONSTRUCTOR
from .members import RECEIVER, CSharpMembers
from .names import arity_of, name_of, part
from .parameters import entries_of
from .projects import offer_global
from .vocabulary import INNER_TYPE, PARTS, POSITIONAL, nested_types

_KINDS = {"interface_declaration": Kind.INTERFACE, "enum_declaration": Kind.ENUM}
_PRELUDE = "@__Prelude"  # the namespace of its types


class CSharpLowering(CSharpMembers):
    def read_module(self, statements: Sequence[Node]) -> None:
        self.places = (self.expr(Shared("")),)
        self._read_namespace(statements)

    @property
    def _namespace(self) -> str:
        return next(node.namespace for node in map(self.nodes.get, self.places) if type(node) is Shared)

    def _read_namespace(self, parts: Sequence[Node]) -> None:
        usings = [each for each in parts if each.type == "using_directive"]
        # The usings of one namespace do not see each other.
        named = [self._using(each) for each in usings]
        for each, (expr, declared) in zip(usings, named, strict=True):
            alias = self.word(each.child_by_field_name("name"))
            if each.children[0].type == "global":
                offer_global(self, alias, expr)
            elif alias:
                variable = self.scope.declare(f"type {alias}")
                variable.value, variable.declared = expr, declared
        if imported := tuple(
            e for each, (e, _) in zip(usings, named, strict=True) if not each.child_by_field_name("name")
        ):
            self.places = (self.places[0], self.expr(Tuple(imported)), *self.places[1:])
        if program := [inner for each in parts if each.type == "global_statement" for inner in children(each)]:
            self.module.entry_point = "Main"
            self.defer(lambda: self.read_statements(program), Scope(self.scope), self.module)
        self.visit_all([each for each in parts if each.type not in ("using_directive", "global_statement")])

    def _using(self, node: Node) -> tuple[Expr, Expr]:
        """What it names, and an instance of that. It is looked up without usings, so that none depends on itself."""
        written = (children(node) or [node])[-1]
        if not written.type.endswith(("identifier", "name")):
            declared = self.annotation(written)
            return getattr(self.nodes.get(declared), "type", UNKNOWN), declared
        *outer, name = self.text(written).partition("<")[0].removeprefix("global::").replace("@", "").split(".")
        namespaces = [each.namespace for each in map(self.nodes.get, self.places) if type(each) is Shared]
        options = [self._spelled_out(each, outer, name, written) for each in namespaces]
        expr = self.or_external(options, self.text(written), name)
        self.refer(Mention.TYPE, expr, self.at(name_of(written)))
        return expr, self.expr(InstanceOf(expr, self.arguments_of(written)))

    def _spelled_out(self, namespace: str, outer: list[str], name: str, written: Node) -> Expr:
        expr = self.expr(Shared(namespace))
        for each in outer:
            expr = self.looked_up(INNER_TYPE, each.strip(), expr, 0)
        return self.looked_up(INNER_TYPE, name.strip(), expr, arity_of(written))

    def on_namespace_declaration(self, node: Node) -> None:
        with self.inside():
            self._enter(node, children(node.child_by_field_name("body")))

    def on_file_scoped_namespace_declaration(self, node: Node) -> None:
        """It holds to the end of the file, also where an error has cut that into pieces."""
        self.scope = Scope(self.scope)
        self._enter(node, children(node)[1:])

    def _enter(self, node: Node, parts: Sequence[Node]) -> None:
        for name in self.text(node.child_by_field_name("name")).split("."):
            self.places = (self.expr(Shared(f"{self._namespace}.{name.strip()}".lstrip("."))), *self.places)
        self.is_prelude = self._namespace == _PRELUDE
        self._read_namespace(parts)

    def on_extern_alias_directive(self, node: Node) -> None:
        return None

    def _define_type(self, node: Node, name: Node) -> tuple[Draft, Expr]:
        """Gives it with the whole that it may be a part of."""
        outer, words = self.source, self.modifiers(node)
        draft = self.define(self.word(name), _KINDS.get(node.type, Kind.CLASS), self.at(name), rows(node))
        is_value = any(each.type in ("struct", "enum") for each in node.children)
        draft.set_visibility(self.visibility_of(words, outer), None if outer is self.module else outer)
        draft.traits |= (
            Trait.ABSTRACT * bool(words & {"abstract", "static"})
            | Trait.SEALED * (is_value or "sealed" in words)
            | Trait.VALUE * is_value
            | Trait.PART * ("partial" in words)
        )
        if outer is not self.module:
            draft.owner, draft.traits = outer.qualified_name, draft.traits | Trait.STATIC
            self.add_member(outer.qualified_name, draft.name, draft.expr)
            self.offer(nested_types(draft.name), "")
            home = this.type if type(this := self.nodes.get(self.scope.this)) is Self else self.scope.this
        elif self.is_prelude:
            self.add_member(MODULE, draft.name, home := draft.expr)
        else:
            self.share(self._namespace, draft.name, draft.expr)
            home = self.members(draft.qualified_name)[NAMESPACE] = self.expr(Shared(self._namespace))
        arity = len(children(part(node, "type_parameter_list")))
        return draft, self.looked_up(INNER_TYPE, draft.name, home, arity) if "partial" in words else draft.expr

    def on_class_declaration(self, node: Node) -> None:
        name, body = node.child_by_field_name("name"), node.child_by_field_name("body")
        if name is None:
            return
        draft, whole = self._define_type(node, name)
        draft.signature = self.heading(name.start_byte, body.start_byte if body else node.end_byte)
        with self.inside(source=draft):
            draft.type_parameters = self.declare_type_parameters(node)
            draft.bases = self._bases(draft, node, whole)
            self.scope.owner = self.scope.type = draft
            self.scope.this = whole if "static" in self.modifiers(node) else self.expr(Self(whole))
            self.places = (self.expr(Self(whole)), *self.places)
            draft.extends = self.whole(draft) if draft.traits & Trait.PART else UNKNOWN
            if draft.extends:
                self.refer(Mention.TYPE, self.expr(Provided(PARTS, draft.name, draft.expr)), draft.at)
            draft.decorators = self.read_attributes(node)
            self.announce(draft)
            self._primary_constructor(draft, node, name, whole)
            self.visit_all(children(body))
            self._default_constructor(draft)

    on_struct_declaration = on_record_declaration = on_class_declaration
    on_interface_declaration = on_enum_declaration = on_class_declaration

    def _bases(self, draft: Draft, node: Node, whole: Expr) -> list[Expr]:
        if draft.kind == Kind.ENUM:
            return [self.builtin("Enum")]
        written = [each for each in children(part(node, "base_list")) if each.type != "argument_list"]
        written = [each.named_children[0] if each.type.startswith("primary") else each for each in written]
        bases = [self.annotation(each, Mention.INHERIT) for each in written]
        return bases + [self.builtin("Struct", self.expr(InstanceOf(whole)))] * bool(draft.traits & Trait.VALUE)

    def _primary_constructor(self, owner: Draft, node: Node, name: Node, whole: Expr) -> None:
        """Its parameters are in scope in the whole type, and those of a record are properties too."""
        if (listed := part(node, "parameter_list")) is None:
            return
        draft = self.define(owner.name, Kind.METHOD, self.at(name), rows(listed))
        draft.owner, draft.traits = owner.qualified_name, Trait.SEALED
        draft.set_visibility(owner.visibility, owner)
        draft.signature = owner.name + self.heading(*listed.byte_range)
        self.add_member(owner.qualified_name, CONSTRUCTOR, draft.expr)
        with self.inside(scope := self.function_scope(draft, self.scope), draft):
            self.read_signature(draft, listed, listed, None)
            base = only_child(bases := part(node, "base_list"))
            if (
                bases
                and base
                and (holder := next((each for each in (bases, base) if part(each, "argument_list")), None))
            ):
                self.call_constructor(self.expr(Super(whole)), name_of(base), holder)
        declared = {self.word(each.child_by_field_name("name")) for each in children(node.child_by_field_name("body"))}
        for position, entry in enumerate(entries_of(listed), 1):
            value = scope.declare(word := self.word(entry.name)).value
            if node.type == "record_declaration":
                self.members(owner.qualified_name)[f"Item{position}"] = value
            if word in declared or entry.name is None:
                continue  # a member of that name hides it
            if node.type != "record_declaration":
                self.declare(entry.name, value)
                continue
            member = self.define_member(entry.node, entry.name, Kind.PROPERTY)
            member.declared, member.signature = value, f"{word}: {self.text(entry.type)}"
            member.set_visibility(owner.visibility, owner)
            self.members(owner.qualified_name)[POSITIONAL + word] = member.expr
            self.note_namesake(word, entry.type)

    def _default_constructor(self, owner: Draft) -> None:
        """Without it, a base's constructors would be taken for the type's own."""
        own = [each for each in self.drafts.values() if each.owner == owner.qualified_name and each.name == owner.name]
        is_given = own and not (owner.traits & Trait.VALUE and all(each.parameters for each in own))
        if owner.kind == Kind.CLASS and owner.bases and not is_given and not owner.traits & Trait.PART:
            draft = self.define_anonymous(Kind.METHOD)
            draft.owner, draft.is_erased = owner.qualified_name, True
            self.add_member(owner.qualified_name, CONSTRUCTOR, draft.expr)

    def on_delegate_declaration(self, node: Node) -> None:
        if (name := node.child_by_field_name("name")) is None:
            return
        draft, _ = self._define_type(node, name)
        draft.signature, draft.traits = self.heading(name.start_byte, node.end_byte), draft.traits | Trait.SEALED
        draft.bases = [self.builtin("Delegate")]
        with self.inside(source=draft):
            self.read_attributes(node)
            invoke = self.define_anonymous(Kind.METHOD)
            self.read_signature(invoke, node, node.child_by_field_name("parameters"), node.child_by_field_name("type"))
            draft.type_parameters, invoke.type_parameters = invoke.type_parameters, []
            self.add_member(draft.qualified_name, "Invoke", invoke.expr)

    def on_extension_declaration(self, node: Node) -> None:
        receiver = part(node, "receiver_parameter") or node
        with self.inside():
            self.declare_type_parameters(node)
            declared = self.scope.declare(RECEIVER).value = self.annotation(receiver.child_by_field_name("type"))
            self.declare(receiver.child_by_field_name("name"), declared)
            self.visit_all(children(part(node, "extension_body")))
