"""Python's control flow, and the file as a whole."""

from __future__ import annotations

import unicodedata
from collections.abc import Sequence

from tree_sitter import Node

from ...facts import MODULE, Trait, Visibility
from ...facts.builder import Draft
from ...facts.expressions import AWAIT, UNKNOWN, Element, Expr
from ...facts.scopes import Outcome
from ..base.trees import children, only_child, point
from .definitions import PythonDefinitions
from .projects import PACKAGE_DIRS, package_dirs_in

_JUMPS = frozenset({"return_statement", "raise_statement", "continue_statement"})


class PythonLowering(PythonDefinitions):
    def normalized(self, text: str) -> str:
        return unicodedata.normalize("NFKC", text)

    def read_module(self, statements: Sequence[Node]) -> None:
        self.visit_all(statements)
        for entry in package_dirs_in(self.code):
            self.offer(PACKAGE_DIRS, entry)
        self.members(MODULE).update({name: variable.value for name, variable in self.top.variables.items()})
        for name in self.facts.public or ():
            if name in self.drafts:
                self.drafts[name].traits |= Trait.EXPORTED

    def define_as(self, wanted: str, name: str, kind: str) -> Draft:
        draft = super().define_as(wanted, name, kind)
        if name.startswith("_") and not name.endswith("__"):
            is_mangled = name.startswith("__") and "." in wanted
            draft.visibility = Visibility.FILE if is_mangled else Visibility.INTERNAL
        return draft

    def never_ends(self, body: Node) -> bool:
        statements = children(body.child_by_field_name("body") or body) if body.type in ("block", "else_clause") else []
        return bool(statements) and statements[-1].type in _JUMPS

    def on_expression_statement(self, node: Node) -> None:
        for child in node.named_children:
            # A docstring says nothing, and only an f-string can hide code.
            if child.type != "string" or self.code[child.start_byte] not in b"\"'":
                self.visit(child)

    def on_if_statement(self, node: Node) -> None:
        condition = node.child_by_field_name("condition")
        self.visit(condition)
        if_true, if_false = self.narrowing(condition)
        alternatives = node.children_by_field_name("alternative")
        if not alternatives or alternatives[0].type == "else_clause":
            self.choose(node.child_by_field_name("consequence"), next(iter(alternatives), None), if_true, if_false)
        else:
            outcomes = [self._unless_narrowed(node.child_by_field_name("consequence"), if_true)]
            for clause in alternatives:
                self.visit(condition := clause.child_by_field_name("condition"))
                body = clause.child_by_field_name("consequence") or clause
                outcomes.append(self._unless_narrowed(body, self.narrowing(condition)[0]))
            self.branches.merge(outcomes if alternatives[-1].type == "else_clause" else [*outcomes, {}])
        if self.scope is self.top and self.text(condition).replace("'", '"') == '__name__ == "__main__"':
            self.module.entry_point = "__main__"

    def _unless_narrowed(self, body: Node | None, narrowed: Outcome) -> Outcome | None:
        outcome = self.branch(body, narrowed)
        return outcome and {variable: value for variable, value in outcome.items() if narrowed.get(variable) != value}

    def on_assert_statement(self, node: Node) -> None:
        self.visit_all(node.named_children)
        for variable, value in self.narrowing(only_child(node))[0].items():
            self.branches.assign(variable, value)

    def on_for_statement(self, node: Node) -> None:
        self.loop_over(node)
        self._loop_body(node)

    def on_while_statement(self, node: Node) -> None:
        self.visit(node.child_by_field_name("condition"))
        self._loop_body(node)

    def _loop_body(self, node: Node) -> None:
        self.branches.merge([self.branch(node.child_by_field_name("body")), {}])
        if otherwise := node.child_by_field_name("alternative"):
            self.branches.merge([self.branch(otherwise), {}])

    def on_try_statement(self, node: Node) -> None:
        body, *clauses = children(node)
        self.visit(body)
        handlers = [clause for clause in clauses if clause.type == "except_clause"]
        self.branches.merge([{}, *[self._handle(handler) for handler in handlers]])
        self.visit_all([clause for clause in clauses if clause.type != "except_clause"])

    def _handle(self, handler: Node) -> Outcome | None:
        *caught, body = children(handler) or [handler]
        self.branches.enter()
        for pattern in caught:
            if pattern.type == "as_pattern":
                self.assign_to(pattern.child_by_field_name("alias"), self.instance_of(pattern.named_children[0]))
            else:
                self.visit(pattern)
        if body is not handler:
            self.visit(body)
        return self.branches.leave(returns=self.never_ends(body))

    def on_with_statement(self, node: Node) -> None:
        is_async = self.code.startswith(b"async", node.start_byte)
        for item in children(only_child(node)):
            value = item.child_by_field_name("value") or item
            while value.type == "parenthesized_expression" and value.named_child_count:
                value = value.named_children[0]
            written = value.named_children[0] if value.type == "as_pattern" else value
            manager = self.visit(written)
            for method in ("__aenter__", "__aexit__") if is_async else ("__enter__", "__exit__"):
                self.refer_implicitly(manager, method, point(written))
            entered: Expr = self.expr(Element(manager, "async enter" if is_async else "enter"))
            self.assign_to(
                value.child_by_field_name("alias"), self.expr(Element(entered, AWAIT)) if is_async else entered
            )
        self.visit(node.child_by_field_name("body"))

    def on_match_statement(self, node: Node) -> None:
        subjects = node.children_by_field_name("subject")
        values = self.visit_all(subjects)
        subject = values[0] if len(values) == 1 else UNKNOWN
        variable = self.local_variable(subjects[0]) if len(subjects) == 1 else None
        outcomes: list[Outcome | None] = [{}]
        for case in children(node.child_by_field_name("body")):
            patterns = [part for part in children(case) if part.type == "case_pattern"]
            matched = self.union([self.match_pattern(pattern, subject) for pattern in patterns])
            narrowed = {variable: matched} if variable is not None else {}
            self._unless_narrowed(case.child_by_field_name("guard"), narrowed)
            outcomes.append(self._unless_narrowed(case.child_by_field_name("consequence"), narrowed))
        self.branches.merge(outcomes)
