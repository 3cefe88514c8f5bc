"""The members of a type."""

from __future__ import annotations

from tree_sitter import Node

from ....graph.model import Kind
from ...facts import Mention, Trait, Visibility
from ...facts.builder import Draft
from ...facts.expressions import UNKNOWN, Call, Expr, InstanceOf, Provided, Self
from ...facts.scopes import Scope
from ..base.trees import children, only_child, point, rows
from . import CONSTRUCTOR, INDEXER
from .calls import arguments_in
from .names import part
from .parameters import entries_of, value_after
from .statements import CSharpStatements
from .vocabulary import IMPLICIT_CONVERSION, TWIN

RECEIVER = "<receiver>"  # of the members in an `extension` block
_VISIBILITIES = {"public": Visibility.PUBLIC, "protected": Visibility.PROTECTED, "internal": Visibility.INTERNAL}
_OVERRIDABLE = {"virtual", "abstract", "override"}


class CSharpMembers(CSharpStatements):
    is_prelude = False

    def define_member(self, node: Node, name: Node, kind: str, spelled: str = "", key: str = "") -> Draft:
        """`spelled` is its name if that is no identifier, and `key` what it is looked up by if that is not its name."""
        owner, words = self.source, self.modifiers(node)
        draft = self.define(spelled or self.word(name), kind, self.at(name), rows(node))
        draft.owner = owner.qualified_name
        is_in_interface = owner.kind == Kind.INTERFACE
        draft.traits |= (
            Trait.STATIC * bool(words & {"static", "const"})
            | Trait.ABSTRACT * ("abstract" in words or (is_in_interface and not _has_code(node)))
            | Trait.SEALED * ("sealed" in words or not (is_in_interface or words & _OVERRIDABLE))
            | owner.traits & Trait.TEST_CODE
        )
        draft.set_visibility(self.visibility_of(words, owner), owner)
        if specifier := part(node, "explicit_interface_specifier"):
            draft.visibility = Visibility.PRIVATE  # other files reach it through the interface
            with self.inside(source=draft):
                draft.owner = self._implementation(owner, self.annotation(only_child(specifier))).qualified_name
        self.add_member(draft.owner, key or draft.name, draft.expr)
        return draft

    def visibility_of(self, words: set[str], owner: Draft) -> Visibility:
        if written := [visibility for word, visibility in _VISIBILITIES.items() if word in words]:
            return written[0]
        if owner is self.module:
            return Visibility.INTERNAL
        if self.is_prelude or (owner.kind != Kind.CLASS and "private" not in words):
            return owner.visibility
        return Visibility.PRIVATE if owner.traits & Trait.PART else Visibility.FILE

    def _implementation(self, owner: Draft, interface: Expr) -> Draft:
        """An explicit implementation belongs to one interface, and the type's own members hide it."""
        draft = self.define_anonymous(Kind.CLASS)
        draft.name, draft.bases, draft.type_parameters = owner.name, [interface], owner.type_parameters
        draft.extends = self.whole(owner)
        return draft

    def whole(self, owner: Draft) -> Expr:
        """An instance of the type whose declaration we are in, with its own type variables."""
        this = self.nodes.get(self.scope.this)
        variables = tuple(self.simple_type(each) for each in owner.type_parameters)
        return self.expr(InstanceOf(this.type if type(this) is Self else self.scope.this, variables))

    def on_method_declaration(self, node: Node) -> None:
        if name := node.child_by_field_name("name"):
            self.read_function(self.define_member(node, name, Kind.METHOD), node, name)

    def on_constructor_declaration(self, node: Node) -> None:
        if name := node.child_by_field_name("name"):
            key = "<static init>" if "static" in self.modifiers(node) else CONSTRUCTOR
            self.read_function(self.define_member(node, name, Kind.METHOD, key=key), node, name)

    def on_destructor_declaration(self, node: Node) -> None:
        if name := node.child_by_field_name("name"):
            self.read_function(self.define_member(node, name, Kind.METHOD, key="<finalizer>"), node, name)

    def on_operator_declaration(self, node: Node) -> None:
        if word := next((each for each in node.children if each.type == "operator"), None):
            sign = self.text(node.child_by_field_name("operator") or node.child_by_field_name("type"))
            draft = self.define_member(node, word, Kind.METHOD, f"operator {sign.rpartition('.')[2]}")
            if any(each.type == "implicit" for each in node.children):
                self.add_member(draft.owner or "", IMPLICIT_CONVERSION, draft.expr)
            self.read_function(draft, node, word)

    on_conversion_operator_declaration = on_operator_declaration

    def on_indexer_declaration(self, node: Node) -> None:
        if word := next((each for each in node.children if each.type == "this"), None):
            self.read_function(self.define_member(node, word, Kind.METHOD, INDEXER), node, word)

    def on_property_declaration(self, node: Node) -> None:
        if name := node.child_by_field_name("name"):
            self.read_function(draft := self.define_member(node, name, Kind.PROPERTY), node, name)
            self.note_namesake(draft.name, node.child_by_field_name("type"))

    on_event_declaration = on_property_declaration

    def note_namesake(self, name: str, written: Node | None) -> None:
        if self.text(written).rstrip("?") == name:
            self.scope.declare(f"typed {name}")

    def read_function(self, draft: Draft, node: Node, name: Node) -> None:
        listed, written = node.child_by_field_name("parameters"), node.child_by_field_name("returns")
        written = written or node.child_by_field_name("type")
        draft.signature = self.heading(name.start_byte, (listed or name).end_byte)
        draft.signature += f": {self.heading(*written.byte_range)}" if written else ""
        with self.inside(scope := self.function_scope(draft, self.scope), draft):
            draft.decorators = self.read_attributes(node)
            self.read_signature(draft, node, listed, written)
            if (receiver := self.scope.find(RECEIVER)) and not draft.traits & Trait.STATIC:
                draft.extends = receiver.value
            draft.traits &= ~Trait.STATIC if draft.extends else -1
            self._give_way(draft, node)
            draft.entry_point = "Main" if draft.name == "Main" and draft.traits & Trait.STATIC else ""
            self.announce(draft)
        self.defer(lambda: self._read_code(draft, node), scope, draft)

    def _give_way(self, draft: Draft, node: Node) -> None:
        """The declaration of a partial method gives way to its body, and a later branch of an `#if` to the first."""
        written = [self.text(each.type) for each in entries_of(node.child_by_field_name("parameters"))]
        erasure = draft.definition().signature.erasure
        twin = f"twin {draft.owner} {draft.name} {erasure} {written} {draft.traits & Trait.STATIC}"
        outer = self.scope.parent or self.scope
        is_repeated = twin in outer.variables and node.type != "destructor_declaration"
        if not (is_repeated or ("partial" in self.modifiers(node) and not _has_code(node))):
            outer.declare(twin).symbol = draft
            return
        draft.traits |= Trait.PROTOTYPE
        self.refer(Mention.IMPORT, self.expr(Provided(TWIN, draft.name, draft.expr)), draft.at, draft.expr)
        if is_repeated and (first := outer.variables[twin].symbol):
            self.refer_from(first, Mention.IMPLICIT, draft.expr, first.at)  # so that it has the same dependents

    def _read_code(self, draft: Draft, node: Node) -> None:
        if initializer := part(node, "constructor_initializer"):
            word = next((each for each in initializer.children if each.type in ("this", "base")), initializer)
            self.call_constructor(self.visit(word) if word != initializer else UNKNOWN, word, initializer)
        for accessor in children(node.child_by_field_name("accessors")):
            with self.inside():
                self.read_attributes(accessor)
                for name in ("value", "field"):
                    self.scope.declare(name).value = draft.declared
                if self._declares(draft, "field"):
                    del self.scope.variables["field"]
                self.read_body(accessor.child_by_field_name("body"))
        self.read_body(node.child_by_field_name("body") or node.child_by_field_name("value"))

    def _declares(self, member: Draft, name: str) -> bool:
        return name in self.members(member.owner or "")

    def call_constructor(self, receiver: Expr, word: Node, holder: Node) -> None:
        callee = self.attribute(receiver, CONSTRUCTOR)
        _, call = self.read_call(Call(callee), arguments_in(part(holder, "argument_list") or holder))
        self.refer(Mention.CALL, callee, point(word), call, aliased=True)

    def on_field_declaration(self, node: Node) -> None:
        declaration = part(node, "variable_declaration") or node
        declared = UNKNOWN
        for each in (one for one in declaration.named_children if one.type == "variable_declarator"):
            draft = self.define_member(node, each.named_children[0], Kind.FIELD)
            written = declaration.child_by_field_name("type")
            draft.signature = f"{draft.name}: {self.heading(*(written or each).byte_range)}"
            with self.inside(source=draft):
                if not declared:
                    draft.decorators, declared = self.read_attributes(node), self.annotation(written)
            draft.declared = declared
            self.note_namesake(draft.name, written)
            self._defer_value(draft, value_after(each))

    on_event_field_declaration = on_field_declaration

    def on_enum_member_declaration(self, node: Node) -> None:
        if name := node.child_by_field_name("name"):
            owner, draft = self.source, self.define_member(node, name, Kind.FIELD)
            draft.traits |= Trait.STATIC
            draft.signature, draft.declared = self.first_line(name.start_byte, node.end_byte), self.whole(owner)
            with self.inside(source=draft):
                self.read_attributes(node)
            self._defer_value(draft, node.child_by_field_name("value"))

    def _defer_value(self, draft: Draft, value: Node | None) -> None:
        if value is not None and value.type.endswith("string_literal"):
            draft.values.append(self.visit(value))
        elif value is not None:
            self.defer(lambda: self.typed(value, draft.declared), Scope(self.scope), draft)


def _has_code(node: Node) -> bool:
    bodies = (each.child_by_field_name("body") for each in (node, *children(node.child_by_field_name("accessors"))))
    return any(bodies) or part(node, "arrow_expression_clause") is not None
