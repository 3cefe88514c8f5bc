"""Go's declarations and statements. A variable keeps its type, so branches need no attention."""

from __future__ import annotations

import re
from collections.abc import Sequence

from msgspec.structs import replace
from tree_sitter import Node

from ....graph.model import Kind
from ...facts import MODULE, Mention, Point, Receiver, Trait
from ...facts.builder import Draft
from ...facts.expressions import ITERATE, UNKNOWN, Element, Expr, Free, Import, Self, TypeVariable
from ...facts.scopes import Scope
from ..base.trees import children, only_child, point
from .expressions import GoExpressions
from .types import visibility_of

USUAL_NAME = re.compile(r"(?:.*/)??(?:go-)?([^/.]+)(?:\.v\d+|/v\d+|\.go)?")
_RECEIVER = re.compile(r"[(*\s]*(\w+)(?:\[(.*)\])?\)*")


class GoLowering(GoExpressions):
    def read_module(self, statements: Sequence[Node]) -> None:
        self.visit_all(statements)

    def on_package_clause(self, node: Node) -> None:
        self.facts.package = self.text(only_child(node))

    def on_import_spec(self, node: Node) -> None:
        path, alias = node.child_by_field_name("path") or node, self.text(node.child_by_field_name("name"))
        module = self.text(path)[1:-1]
        self.refer(Mention.IMPORT, imported := self.expr(Import(module)), point(path))
        if alias == ".":
            self.facts.stars += (module,)
        elif alias:
            self.bind_name(alias, imported)
        else:
            self.facts.unnamed_imports += (module,)
            if usual := USUAL_NAME.fullmatch(module):
                self.bind_name(usual[1], imported)

    def _declare(self, name: Node, kind: str, whole: Node) -> Draft:
        draft = self.define_at(name, kind, whole)
        draft.signature = self.first_line(name.start_byte, whole.end_byte).removesuffix(" ...")
        draft.visibility = visibility_of(draft.name)
        if self.scope is self.top:
            draft.traits |= Trait.EXPORTED if draft.name[:1].isupper() and self.facts.package != "main" else 0
            if draft.name not in ("_", "init"):
                self.members(MODULE)[draft.name] = draft.expr
        if draft.name not in ("_", "init"):
            self.bind_name(draft.name, draft.expr)
        return draft

    def on_function_declaration(self, node: Node) -> None:
        draft = self._declare(node.child_by_field_name("name") or node, Kind.FUNCTION, node)
        if draft.name == "main" and self.facts.package == "main":
            draft.entry_point = "main"
        self._function(draft, node, self.function_scope(draft, self.scope))

    def on_method_declaration(self, node: Node) -> None:
        name, receiver = node.child_by_field_name("name"), only_child(node.child_by_field_name("receiver"))
        written = receiver.child_by_field_name("type") if receiver else None
        match = _RECEIVER.fullmatch(self.text(written))
        if name is None or receiver is None or written is None or match is None:
            return
        owner = match[1]
        draft = self.define_at(name, Kind.METHOD, node, owner)
        draft.owner, draft.visibility = owner, visibility_of(draft.name)
        draft.receiver = Receiver.REFERENCE if "*" in self.text(written) else Receiver.VALUE
        self.members(owner)[draft.name] = draft.expr
        scope = self.function_scope(draft, self.scope)
        for parameter in filter(None, (each.strip() for each in (match[2] or "").split(","))):
            scope.declare(parameter).value = self.expr(TypeVariable(parameter))
        scope.declare(self.text(receiver.child_by_field_name("name"))).value = self.expr(Self(self.expr(Free(owner))))
        column = written.start_point[1] + len(self.text(written)[: match.start(1)].encode())
        self.refer_from(draft, Mention.TYPE, self.expr(Free(owner)), Point(written.start_point[0], column))
        self._function(draft, node, scope)

    def _function(self, draft: Draft, node: Node, scope: Scope) -> None:
        name, body = node.child_by_field_name("name") or node, node.child_by_field_name("body")
        draft.signature = self.heading(name.start_byte, body.start_byte if body else node.end_byte)
        source, self.source = self.source, draft
        self.read_signature(draft, node, scope)
        self.announce(draft)
        self.source = source
        self.defer(lambda: self.visit(body), scope, draft)

    def on_type_spec(self, node: Node) -> None:
        written = node.child_by_field_name("type")
        if written is None:
            return
        is_alias = node.type == "type_alias"
        kind = Kind.TYPE if is_alias else Kind.INTERFACE if written.type == "interface_type" else Kind.CLASS
        outer, source = self.scope, self.source
        draft = self.source = self._declare(node.named_children[0], kind, node)
        self.scope = Scope(outer)
        draft.type_parameters = self.declare_type_parameters(node)
        if is_alias:
            draft.declared = self.annotation(written)
        elif written.type in ("struct_type", "interface_type"):
            self.read_members(draft, written)
        elif written.type == "function_type":
            self.members(draft.qualified_name)["()"] = self.annotation(written)
        else:
            draft.bases.append(self.annotation(written))
        self.scope, self.source = outer, source

    on_type_alias = on_type_spec

    def on_const_declaration(self, node: Node) -> None:
        declared = UNKNOWN
        for spec in children(node):
            # A constant without a value repeats the one before it.
            declared = self.on_var_spec(spec, UNKNOWN if spec.child_by_field_name("value") else declared)

    def on_var_spec(self, node: Node, repeated: Expr = UNKNOWN) -> Expr:
        names = [name for name in node.children_by_field_name("name") if name.is_named]
        kind, source = Kind.CONSTANT if node.type == "const_spec" else Kind.VARIABLE, self.source
        drafts = [self._declare(name, kind, node) for name in names] if self.scope is self.top else []
        self.source = drafts[0] if drafts else source
        declared = self.annotation(node.child_by_field_name("type")) or repeated
        values = self._spread(node.child_by_field_name("value"), len(names))
        self.source = source
        for draft, value in zip(drafts, values, strict=False):
            draft.declared, draft.values = declared, [value]
        for name, value in zip(names if not drafts else (), values, strict=False):
            self.scope.declare(self.text(name)).value = declared or value
        return declared

    def _spread(self, listed: Node | None, count: int) -> list[Expr]:
        """The values for `count` variables."""
        nodes = children(listed) if listed is not None and listed.type == "expression_list" else [listed]
        values = [self.visit(node) for node in nodes]
        references = self.facts.references
        if len(values) == 1 and references and values[0] and references[-1].call == values[0]:
            references[-1] = replace(references[-1], results=count)
        if count > 1 and len(nodes) == 1 and nodes[0] is not None and nodes[0].type == "call_expression":
            return [self.expr(Element(values[0], ITERATE, position)) for position in range(count)]
        return values + [UNKNOWN] * (count - len(values))

    def _bind(self, targets: list[Node], values: Sequence[Expr]) -> None:
        for target, value in zip(targets, values, strict=False):
            if self.text(target) not in self.scope.variables:
                self.scope.declare(self.text(target)).value = value

    def on_short_var_declaration(self, node: Node) -> None:
        targets = children(node.child_by_field_name("left"))
        self._bind(targets, self._spread(node.child_by_field_name("right"), len(targets)))

    def on_assignment_statement(self, node: Node) -> None:
        targets = self.visit_all(children(node.child_by_field_name("left")))
        self._spread(node.child_by_field_name("right"), len(targets))

    on_receive_statement = on_short_var_declaration

    def on_range_clause(self, node: Node) -> None:
        ranged = self.visit(node.child_by_field_name("right"))
        values = [self.expr(Element(ranged, protocol)) for protocol in ("first of range", ITERATE)]
        self._bind(children(node.child_by_field_name("left")), values)

    def on_block(self, node: Node) -> None:
        outer = self.scope
        self.scope = Scope(outer)
        self.visit_all(node.named_children)
        self.scope = outer

    on_if_statement = on_for_statement = on_expression_switch_statement = on_block
    on_expression_case = on_default_case = on_communication_case = on_block

    def on_type_switch_statement(self, node: Node) -> None:
        outer = self.scope
        shared = self.scope = Scope(outer)
        self.visit(node.child_by_field_name("initializer"))
        subject, alias = self.visit(node.child_by_field_name("value")), self.text(node.child_by_field_name("alias"))
        for case in children(node):
            if case.type in ("type_case", "default_case"):
                types = [self.annotation(each) for each in case.children_by_field_name("type") if each.is_named]
                self.scope = Scope(shared)
                self.scope.declare(alias).value = types[0] if len(types) == 1 else subject
                self.visit_all([part for part in children(case) if part.type == "statement_list"])
        self.scope = outer
