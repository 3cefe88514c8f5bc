"""Imports, exports and control flow, and the three grammars."""

from __future__ import annotations

from collections.abc import Sequence

from tree_sitter import Node

from ....graph.model import Kind
from ...facts import MODULE, WHOLE_MODULE, Mention, Trait
from ...facts.expressions import AWAIT, ITERATE, UNKNOWN, Element, Expr, Import
from ...facts.scopes import Scope
from ..base.trees import children, only_child, point, rows
from .aliases import ALIASES, aliases_in_code
from .declarations import TypeScriptDeclarations, declaration_in, declared_names
from .expressions import FUNCTIONS, unwrapped
from .functions import has_keyword, names_in
from .scopes import ambient_named

_JUMPS = frozenset({"return_statement", "throw_statement", "continue_statement"})


class TypeScriptLowering(TypeScriptDeclarations):
    def read_module(self, statements: Sequence[Node]) -> None:
        for statement in statements:
            if statement.type == "import_statement":
                self._import(statement)
        self.read_block([statement for statement in statements if statement.type != "import_statement"])
        if aliases := aliases_in_code(self.code, statements):
            self.offer(ALIASES, aliases)
        is_module = any(statement.type in ("import_statement", "export_statement") for statement in statements)
        if not is_module and any(statement.type == "ambient_declaration" for statement in statements):
            self._offer_globals()

    def on_ambient_declaration(self, node: Node) -> None:
        inner = only_child(node)
        if inner is None or inner.type != "statement_block":
            self.visit(inner)
            return
        outer = self.scope  # `declare global { ... }`
        self.scope = Scope(outer)
        self.scope.owner = self.module
        self.read_block(children(inner))
        self._offer_globals()
        self.scope = outer

    def _offer_globals(self) -> None:
        for name, variable in self.scope.variables.items():
            if self.dotted(variable.value) in self.drafts:
                self.offer(ambient_named(name), self.dotted(variable.value))

    def _module_named(self, node: Node) -> str | None:
        source = node.child_by_field_name("source")
        if source is None:
            return None
        module = self.text(source)[1:-1]
        self.refer(Mention.IMPORT, self.expr(Import(module)), point(source))
        return module

    def _imported(self, module: str, name: str, node: Node) -> Expr:
        expr = self.expr(Import(module, name))
        if name:
            self.refer(Mention.IMPORT, expr, point(node))
        return expr

    def _import(self, node: Node) -> None:
        clause = only_child(node)
        if clause is None or (module := self._module_named(node) or self._module_named(clause)) is None:
            return
        for part in children(clause):
            if part.type == "identifier":
                name = WHOLE_MODULE if clause.type == "import_require_clause" else "default"
                self.bind_name(self.text(part), self._imported(module, name, part))
            elif part.type == "namespace_import":
                self.bind_name(self.text(only_child(part)), self._imported(module, "", part))
            elif part.type == "named_imports":
                for name, alias, at in self._specifiers(part):
                    self.bind_name(alias, self._imported(module, name, at))

    def _specifiers(self, listed: Node) -> list[tuple[str, str, Node]]:
        found = []
        for specifier in children(listed):
            name = specifier.child_by_field_name("name") or specifier
            alias = specifier.child_by_field_name("alias") or name
            found.append((self.text(name).strip("'\""), self.text(alias).strip("'\""), name))
        return found

    def on_export_statement(self, node: Node) -> None:
        declaration, value = node.child_by_field_name("declaration"), node.child_by_field_name("value")
        module = self._module_named(node)
        parts = [part for part in children(node) if part.type not in ("string", "decorator")]
        if declaration is not None:
            self.visit(declaration)
            for name in map(self.text, declared_names(declaration_in(node))):
                self._export_variable("default" if has_keyword(node, "default") else name, name)
                for decorator in node.children_by_field_name("decorator"):
                    self._decorate_exported(name, decorator)
        elif value is not None:
            self._export("default", self._default_value(node, value))
        elif not parts:
            self.facts.stars += (module,) if module else ()
        elif parts[0].type == "namespace_export" and module:
            self._export(self.text(only_child(parts[0])), self.expr(Import(module)))
        elif parts[0].type == "export_clause":
            for name, alias, at in self._specifiers(parts[0]):
                self._export(
                    alias,
                    self._imported(module, name, at) if module else self.read_name(name, point(at), Mention.IMPORT),
                )
        elif has_keyword(node, "="):
            self._export(WHOLE_MODULE, self.visit(parts[0]))

    def _decorate_exported(self, name: str, decorator: Node) -> None:
        if (variable := self.scope.find(name)) and (draft := self.drafts.get(self.dotted(variable.value))):
            source, self.source = self.source, draft
            self.decorate(draft, decorator)
            self.source = source

    def _default_value(self, statement: Node, value: Node) -> Expr:
        inner = unwrapped(value) or value
        if inner.type in FUNCTIONS or inner.type == "class":
            return self.named_value(inner, "default", inner, statement).expr
        if inner.type == "identifier":
            return self.read_name(self.text(inner), point(inner), Mention.IMPORT)
        source = self.source
        draft = self.source = self.define("default", Kind.CONSTANT, point(value), rows(statement))
        draft.signature = "default = " + self.first_line(value.start_byte, value.end_byte)
        draft.values.append(self.typed(value, UNKNOWN))
        self.source = source
        return draft.expr

    def _export_variable(self, exported: str, name: str) -> None:
        if variable := self.scope.find(name):
            self._export(exported, variable.value)

    def _export(self, name: str, value: Expr) -> None:
        if self.scope is self.top:
            self.add_member(MODULE, name, value)
            if (draft := self.drafts.get(self.dotted(value))) and draft.expr == value:
                draft.traits |= Trait.EXPORTED

    def on_statement_block(self, node: Node) -> None:
        outer = self.scope
        self.scope = Scope(outer)
        self.read_block(node.named_children)
        self.scope = outer

    def never_ends(self, body: Node) -> bool:
        while body.type in ("else_clause", "statement_block") and (statements := children(body)):
            body = statements[-1]
        return body.type in _JUMPS

    def on_if_statement(self, node: Node) -> None:
        self.visit(condition := node.child_by_field_name("condition"))
        consequence, alternative = node.child_by_field_name("consequence"), node.child_by_field_name("alternative")
        self.choose(consequence, alternative, *self.narrowing(condition))

    def on_switch_case(self, node: Node) -> None:
        self.branches.enter()
        self.read_block(node.named_children)
        self.branches.merge([self.branches.leave(), {}])

    on_switch_default = on_switch_case

    def on_for_statement(self, node: Node) -> None:
        self.branches.enter()
        self.on_statement_block(node)
        self.branches.merge([self.branches.leave(), {}])

    on_while_statement = on_for_statement

    def on_for_in_statement(self, node: Node) -> None:
        element = self.expr(Element(self.visit(node.child_by_field_name("right")), ITERATE))
        if self.text(node.child_by_field_name("operator")) == "in":
            element = self.builtin("String")
        value = self.expr(Element(element, AWAIT)) if has_keyword(node, "await") else element
        self._bind_and_read(
            node.child_by_field_name("left"), value, node, declares=node.child_by_field_name("kind") is not None
        )

    def on_catch_clause(self, node: Node) -> None:
        caught = self.annotation(node.child_by_field_name("type"))
        self._bind_and_read(node.child_by_field_name("parameter"), caught, node, declares=True)

    def _bind_and_read(self, pattern: Node | None, value: Expr, statement: Node, declares: bool) -> None:
        outer = self.scope
        self.scope = Scope(outer)
        for name in names_in(pattern) if declares else ():
            self.scope.declare(self.text(name))
        self.bind_pattern(pattern, value)
        self.branches.merge([self.branch(statement.child_by_field_name("body")), {}])
        self.scope = outer


class JavaScriptLowering(TypeScriptLowering):
    fields_are_declared = False
