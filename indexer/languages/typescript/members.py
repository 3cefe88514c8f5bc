"""Everything that has members: classes, interfaces, object types and object literals."""

from __future__ import annotations

from tree_sitter import Node

from ....graph.model import Kind
from ...facts import MODULE, Mention, Parameter, ParameterKind, Trait, Visibility
from ...facts.builder import Draft
from ...facts.expressions import UNKNOWN, ClassOf, Expr, Import, InstanceOf, Self
from ...facts.scopes import Scope
from ..base.trees import children, only_child, point, rows
from .expressions import FUNCTIONS, unwrapped
from .functions import TypeScriptFunctions, has_keyword

STATIC = "static "
_METHODS = frozenset({"method_definition", "method_signature", "abstract_method_signature"})
_FIELDS = frozenset({"public_field_definition", "field_definition", "property_signature"})


class TypeScriptMembers(TypeScriptFunctions):
    def on_class(self, node: Node) -> Expr:
        name = node.child_by_field_name("name")
        draft = self.define_at(name, Kind.CLASS, node) if name else self.define_anonymous(Kind.CLASS)
        self.read_class(draft, node)
        return draft.expr

    def read_class(self, draft: Draft, node: Node) -> None:
        """A class or an interface."""
        outer, source = self.scope, self.source
        self.scope = Scope(outer)
        self.scope.type = draft
        draft.traits |= Trait.ABSTRACT * (node.type == "abstract_class_declaration")
        is_named = not draft.traits & Trait.ANONYMOUS
        if is_named:
            self.source = draft
            if node.type == "class":
                self.bind_name(draft.name, draft.expr)
        body = node.child_by_field_name("body")
        name = node.child_by_field_name("name")
        if name is not None and body is not None:
            draft.signature = self.heading(name.start_byte, body.start_byte)
        draft.type_parameters = self.declare_type_parameters(node)
        for child in children(node):
            if child.type == "decorator":
                self.decorate(draft, child)
            elif child.type == "class_heritage":
                for clause in children(child):
                    self._heritage(draft, clause)
            elif child.type == "extends_type_clause":
                self._heritage(draft, child)
        self.announce(draft)
        self.read_members(draft, body, self.source.qualified_name)
        self.scope, self.source = outer, source

    def _heritage(self, draft: Draft, clause: Node) -> None:
        if clause.type in ("implements_clause", "extends_type_clause"):
            draft.bases += [self.supertype(base) for base in children(clause)]
        else:
            base = self.type_name(clause.child_by_field_name("value") or clause, Mention.INHERIT)
            draft.bases.append(self.expr(InstanceOf(base, self.type_arguments(clause))))

    def read_members(self, owner: Draft, body: Node | None, label: str | None) -> None:
        """Methods are symbols. Fields are too, if there is a label to name them under."""
        decorators: list[Node] = []
        for member in children(body):
            kind = member.type
            if kind == "decorator":
                decorators.append(member)
                continue
            if kind in _METHODS:
                self._method(owner, member, label, decorators)
            elif kind in _FIELDS:
                self._field(owner, member, label)
            elif kind in ("call_signature", "construct_signature"):
                draft = self.define_anonymous(Kind.FUNCTION)
                self.read_signature(draft, member, None)
                self.add_member(owner.qualified_name, "()", draft.expr)
            elif kind == "index_signature":
                draft = self.define_anonymous(Kind.METHOD)
                draft.parameters = [Parameter("key", ParameterKind.POSITIONAL_ONLY, True)]
                draft.declared = self.annotation(member.child_by_field_name("type"))
                self.add_member(owner.qualified_name, "$index", draft.expr)
            elif kind == "class_static_block":
                self._with_this(self.expr(ClassOf(self.expr(Self(owner.expr)))), only_child(member), UNKNOWN)
            decorators = []

    def _with_this(self, this: Expr, node: Node | None, expected: Expr, label: str | None = None) -> Expr:
        outer = self.scope
        self.scope = Scope(outer)
        self.scope.this = this
        value = self.typed(node, expected, label)
        self.scope = outer
        return value

    def _key(self, node: Node) -> tuple[Node, str]:
        key = node.child_by_field_name("name") or node.child_by_field_name("property") or node.named_children[0]
        if key.type == "computed_property_name":
            self.visit(key)
        return key, self.text(key).strip("'\"")

    def define_member(
        self, owner: Draft, name: str, kind: str, key: Node, whole: Node, label: str | None, static: bool = False
    ) -> Draft:
        draft = self.define(name, kind, point(key), rows(whole), label)
        draft.owner, draft.visibility = owner.qualified_name, self._visibility(key)
        draft.traits |= owner.traits & Trait.LOCAL | (Trait.STATIC if static else 0)
        self.members(owner.qualified_name)[STATIC + name if static else name] = draft.expr
        return draft

    def _visibility(self, key: Node) -> Visibility:
        if key.type == "private_property_identifier":
            return Visibility.FILE
        modifier = next((each for each in children(key.parent) if each.type == "accessibility_modifier"), None)
        return Visibility.PUBLIC if modifier is None else Visibility[self.text(modifier).upper()]

    def _receiver(self, owner: Draft, static: bool) -> Expr:
        this = self.expr(Self(owner.expr))
        return self.expr(ClassOf(this)) if static else this

    def _method(
        self, owner: Draft, node: Node, label: str | None, decorators: list[Node], expected: Expr = UNKNOWN
    ) -> Draft:
        key, name = self._key(node)
        words = {child.type for child in node.children if not child.is_named}
        static, is_accessor = "static" in words or "static get" in words, bool(words & {"get", "set", "static get"})
        earlier = self.members(owner.qualified_name).get(STATIC + name if static else name)
        symbol = self.drafts.get(self.dotted(earlier)) if earlier else None
        if symbol is None or symbol.owner != owner.qualified_name:
            symbol = self.define_member(
                owner, name, Kind.PROPERTY if is_accessor else Kind.METHOD, key, node, label, static
            )
            symbol.first_row = rows(decorators[0])[0] if decorators else symbol.first_row
        symbol.traits |= Trait.OPTIONAL * ("?" in words) | Trait.ABSTRACT * (
            "abstract" in words or owner.kind == Kind.INTERFACE
        )
        source, self.source = self.source, symbol
        for decorator in [*decorators, *node.children_by_field_name("decorator")]:
            self.decorate(symbol, decorator)
        symbol.last_row = max(symbol.last_row, rows(node)[1])
        # A setter shares the getter's symbol, but not its signature.
        draft = self.define_anonymous(Kind.METHOD) if "set" in words else symbol
        self.read_function(
            draft, node, self._receiver(owner, static), self.attribute(expected, name) if expected else UNKNOWN
        )
        self.source = source
        return symbol

    def _field(self, owner: Draft, node: Node, label: str | None) -> None:
        key, name = self._key(node)
        hint, value = node.child_by_field_name("type"), node.child_by_field_name("value")
        if label is None:
            self.add_member(owner.qualified_name, name, self.annotation(hint))
            return
        static, function = has_keyword(node, "static"), unwrapped(value)
        holds_function = function is not None and function.type in FUNCTIONS
        draft = self.define_member(owner, name, Kind.METHOD if holds_function else Kind.FIELD, key, node, label, static)
        draft.traits |= Trait.OPTIONAL * has_keyword(node, "?")
        draft.traits |= Trait.ABSTRACT * (owner.kind == Kind.INTERFACE or has_keyword(node, "abstract"))
        outer, source = self.scope, self.source
        self.scope, self.source = Scope(outer), draft
        self.scope.this = self._receiver(owner, static)
        for decorator in node.children_by_field_name("decorator"):
            self.decorate(draft, decorator)
        declared = self.annotation(hint, draft.qualified_name)
        if function is not None and holds_function:
            self.read_function(draft, function, self.scope.this, declared)
        else:
            draft.declared, draft.signature = declared, self.first_line(key.start_byte, node.end_byte)
            if value is not None:
                draft.values.append(self.typed(value, declared, draft.qualified_name))
        self.scope, self.source = outer, source

    def parameter_property(self, parameter: Node, name: Node, declared: Expr) -> None:
        if (owner := self.scope.type) is not None:
            field = self.define_member(owner, self.text(name), Kind.FIELD, name, name, owner.qualified_name)
            field.traits &= ~Trait.LOCAL | owner.traits
            field.declared, field.signature = declared, self.heading(name.start_byte, parameter.end_byte)

    def object_value(self, node: Node, expected: Expr, label: str | None) -> Expr:
        entries = children(node)
        if not entries:
            return self.fallback(expected, self.builtin("Record"))
        draft = self.define_anonymous(Kind.CLASS)
        label = self.source.qualified_name if label is None else label
        members = self.members(draft.qualified_name)
        for entry in entries:
            if entry.type == "method_definition":
                self._hand_over(self._method(draft, entry, label, [], expected))
            elif entry.type == "pair":
                self._pair(draft, entry, label, expected)
            elif entry.type == "spread_element":
                draft.bases.insert(0, spread := self.visit(only_child(entry)))
                if label == MODULE and type(module := self.nodes.get(spread)) is Import:
                    self.facts.stars += (module.module,)
            else:
                members[self.text(entry)] = self.visit(entry)
                if expected:
                    self.refer(Mention.KEY, self.attribute(expected, self.text(entry)), point(entry))
        if expected:
            draft.bases.append(expected)
        return self.expr(InstanceOf(draft.expr))

    def _pair(self, owner: Draft, node: Node, label: str, expected: Expr) -> None:
        key, name = self._key(node)
        value = node.child_by_field_name("value")
        function = unwrapped(value)
        wanted = self.attribute(expected, name) if expected else UNKNOWN
        if function is not None and function.type in FUNCTIONS:
            method = self.define_member(owner, name, Kind.METHOD, key, node, label)
            self._hand_over(method)
            self.read_function(method, function, self._receiver(owner, False), wanted)
        else:
            if wanted:
                self.refer(Mention.KEY, wanted, point(key))
            self.members(owner.qualified_name)[name] = self.typed(value, wanted, f"{label}.{name}" if label else name)

    def _hand_over(self, method: Draft) -> None:
        """An object made in a function goes to code that may call its methods."""
        if self.source.kind not in (Kind.VARIABLE, Kind.CONSTANT, Kind.FIELD, Kind.MODULE):
            self.refer(Mention.REGISTER, method.expr, method.at)
