"""Statements, patterns and queries: all that declares a local variable. It keeps its type, whatever the branch."""

from __future__ import annotations

from collections.abc import Sequence

from tree_sitter import Node

from ....graph.model import Kind
from ...facts import Mention
from ...facts.expressions import UNKNOWN, Expr
from ..base.trees import children, only_child, point, rows
from .calls import arguments_in
from .expressions import CSharpExpressions, operands
from .names import part
from .parameters import value_after

_DESIGNATIONS = ("parenthesized_variable_designation", "tuple_pattern")


class CSharpStatements(CSharpExpressions):
    def on_block(self, node: Node) -> None:
        with self.inside():
            self.read_statements(children(node))

    on_for_statement = on_catch_clause = on_fixed_statement = on_block

    def on_expression_statement(self, node: Node) -> None:
        self.visit_all(node.named_children)

    def read_statements(self, statements: Sequence[Node]) -> None:
        """A local function may be called before it is declared."""
        for each in statements:
            if each.type == "local_function_statement" and (name := each.child_by_field_name("name")):
                self.bind_name(
                    self.word(name), self.define(self.word(name), Kind.FUNCTION, self.at(name), rows(each)).expr
                )
        self.visit_all(statements)

    def on_local_function_statement(self, node: Node) -> None:
        name, body = node.child_by_field_name("name"), node.child_by_field_name("body")
        variable = self.scope.find(self.word(name))
        draft = self.drafts.get(self.dotted(variable.value)) if variable and variable.is_name else None
        if name is None or draft is None or draft.signature:
            return  # only in broken code
        draft.signature = self.heading(name.start_byte, body.start_byte if body else node.end_byte)
        with self.inside(self.function_scope(draft, self.scope), draft):
            self.read_attributes(node)
            self.read_signature(draft, node, node.child_by_field_name("parameters"), node.child_by_field_name("type"))
            self.read_body(body)

    def on_return_statement(self, node: Node) -> None:
        self.give_back(next(iter(operands(node)), None))

    def on_yield_statement(self, node: Node) -> None:
        function = self.scope.function
        self.typed(next(iter(operands(node)), None), self.item_of(function.declared if function else UNKNOWN))

    def on_labeled_statement(self, node: Node) -> None:
        self.visit_all(children(node)[1:])

    def on_goto_statement(self, node: Node) -> None:
        self.visit_all(children(node) if node.child_count > 3 else ())

    def on_variable_declaration(self, node: Node) -> Expr:
        declared, value = self.annotation(node.child_by_field_name("type")), UNKNOWN
        is_inferred = self.text(node.child_by_field_name("type")) != "dynamic"
        for each in (one for one in node.named_children if one.type == "variable_declarator"):
            value = self.typed(value_after(each), declared)
            # A string's text may be an address, which says more than its type.
            value = value if self.text_of(value) and not declared else declared or value * is_inferred
            self.bind(each.named_children[0], value)
        return value

    def bind(self, target: Node, value: Expr) -> Expr:
        """Declare a variable, or one for each part of a value."""
        if target.type == "declaration_expression":
            value = self.annotation(target.child_by_field_name("type")) or value
            self.bind(target.named_children[-1], value)
        elif target.type == "tuple_expression":
            for at, each in enumerate(arguments_in(target)):
                self.typed(each.value, self._item(value, at, target))
        elif target.type in _DESIGNATIONS:
            for at, each in enumerate(children(target)):
                self.bind(each, self._item(value, at, target))
        elif target.type == "identifier":
            self.declare(target, value)
        return value

    def _item(self, value: Expr, position: int, node: Node) -> Expr:
        if position == 0:
            self.refer_implicitly(value, "Deconstruct", point(node))
        return self.attribute(value, f"Item{position + 1}")

    def on_local_declaration_statement(self, node: Node) -> None:
        self._dispose(node, self.visit(part(node, "variable_declaration")))

    def on_using_statement(self, node: Node) -> None:
        with self.inside():
            resource, *body = operands(node) or [None]
            self._dispose(node, self.visit(resource))
            self.visit_all(body)  # pyright: ignore[reportArgumentType]

    def _dispose(self, node: Node, resource: Expr) -> None:
        words = [each.type for each in node.children[:2]]
        if "using" in words:
            self.refer_implicitly(resource, "DisposeAsync" if "await" in words else "Dispose", point(node))

    def on_foreach_statement(self, node: Node) -> None:
        with self.inside():
            sequence = self.visit(node.child_by_field_name("right"))
            is_async = node.children[0].type == "await"
            self.refer_implicitly(sequence, "GetAsyncEnumerator" if is_async else "GetEnumerator", point(node))
            item = self.annotation(node.child_by_field_name("type")) or self.item_of(sequence)
            if left := node.child_by_field_name("left"):
                self.bind(left, item)
            self.visit(node.child_by_field_name("body"))

    def on_catch_declaration(self, node: Node) -> None:
        self.declare(node.child_by_field_name("name"), self.annotation(node.child_by_field_name("type")))

    # Patterns

    def on_is_expression(self, node: Node) -> Expr:
        self.visit(node.child_by_field_name("left"))
        self.annotation(node.child_by_field_name("right"))
        return self.builtin("Boolean")

    def on_is_pattern_expression(self, node: Node) -> Expr:
        self._match(node.child_by_field_name("pattern"), self.visit(node.child_by_field_name("expression")))
        return self.builtin("Boolean")

    def on_switch_statement(self, node: Node) -> None:
        subject = self.visit(node.child_by_field_name("value"))
        with self.inside():
            for section in children(node.child_by_field_name("body")):
                parts = children(section)
                for each in (one for one in parts if one.type.endswith("_pattern")):
                    self._match(each, subject)
                self.read_statements([each for each in parts if not each.type.endswith("_pattern")])

    def switch(self, node: Node, expected: Expr) -> Expr:
        first, *arms = operands(node)
        subject, values = self.visit(first), []
        for parts in filter(None, map(operands, arms)):
            with self.inside():
                self._match(parts[0], subject)
                self.visit_all(parts[1:-1])
                values.append(self.typed(parts[-1], expected))
        return self.union(values)

    def _match(self, pattern: Node | None, subject: Expr) -> None:
        if pattern is None or pattern.type in ("constant_pattern", "relational_pattern"):
            self.visit(pattern)
            return
        written = pattern.child_by_field_name("type")
        subject = self.annotation(written) or subject
        for each in (one for one in children(pattern) if one != written):
            if each.type == "identifier" or each.type in _DESIGNATIONS:
                self.bind(each, subject)
            elif each.type.endswith("_pattern_clause"):
                for at, inner in enumerate(children(each)):
                    self._match_part(inner, subject, at, each.type == "positional_pattern_clause")
            elif each.type.endswith("_pattern"):
                is_item = pattern.type == "list_pattern" and each.type != "slice_pattern"
                self._match(each, self.item_of(subject) if is_item else subject)
            else:
                self.visit(each)

    def _match_part(self, node: Node, subject: Expr, position: int, is_positional: bool) -> None:
        parts = children(node)
        if is_positional or len(parts) < 2:
            self._match(parts[-1] if parts else None, self._item(subject, position, node))
        else:
            self._match(parts[-1], self._path(parts[0], subject))

    def _path(self, node: Node, subject: Expr) -> Expr:
        outer, name = node.child_by_field_name("expression"), node.child_by_field_name("name") or node
        member = self.attribute(self._path(outer, subject) if outer else subject, self.word(name))
        self.refer(Mention.READ, member, self.at(name))
        return member

    # Queries

    def on_query_expression(self, node: Node) -> Expr:
        item = UNKNOWN
        with self.inside():
            for clause in children(node):
                parts = operands(clause)
                if clause.type in ("from_clause", "join_clause"):
                    self._range_over(clause)
                elif clause.type == "let_clause" and parts:
                    self.declare(parts[0], self.visit(parts[-1]))
                elif clause.type == "identifier":  # after `into`
                    self.declare(clause, item)
                elif (values := self.visit_all(parts)) and clause.type == "group_clause":
                    item = self.builtin("IGrouping", values[-1], values[0])
                elif values and clause.type == "select_clause":
                    item = values[0]
        return self.builtin("IEnumerable", item)

    def _range_over(self, clause: Node) -> None:
        sequence = value_after(clause, "in")
        item = self.item_of(self.visit(sequence))
        item = self.annotation(clause.child_by_field_name("type")) or item
        self.declare(clause.child_by_field_name("name"), item)
        for each in (one for one in children(clause) if sequence and one.start_byte >= sequence.end_byte):
            if each.type == "join_into_clause":
                self.declare(only_child(each), self.builtin("IEnumerable", item))
            else:
                self.visit(each)
