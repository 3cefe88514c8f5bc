"""Python's control flow, and the file as a whole."""

from collections.abc import Sequence

from tree_sitter import Node

from ...facts import MODULE, Trait
from ...facts.expressions import AWAIT, UNKNOWN, Element, Expr
from ...facts.scopes import Outcome
from ..base.trees import children, field, only_child, point
from .bindings import assign_to, local_variable, match_pattern
from .expressions import instance_of, loop_over, narrowing
from .lowering import PythonLowering
from .projects import PACKAGE_DIRS, package_dirs_in


def read_module(low: PythonLowering, statements: Sequence[Node]) -> None:
    low.visit_all(statements)
    for entry in package_dirs_in(low.code):
        low.offer(PACKAGE_DIRS, entry)
    low.members(MODULE).update({name: variable.value for name, variable in low.top.variables.items()})
    for name in low.facts.public or ():
        if name in low.drafts:
            low.drafts[name].traits |= Trait.EXPORTED


def on_expression_statement(low: PythonLowering, node: Node) -> None:
    for child in node.named_children:
        # A docstring says nothing, and only an f-string can hide code.
        if child.type != "string" or low.code[child.start_byte] not in b"\"'":
            low.visit(child)


def on_if_statement(low: PythonLowering, node: Node) -> None:
    condition = field(node, "condition")
    low.visit(condition)
    if_true, if_false = narrowing(low, condition)
    alternatives = node.children_by_field_name("alternative")
    if not alternatives or alternatives[0].type == "else_clause":
        low.choose(field(node, "consequence"), next(iter(alternatives), None), if_true, if_false)
    else:
        outcomes = [_unless_narrowed(low, field(node, "consequence"), if_true)]
        for clause in alternatives:
            low.visit(condition := field(clause, "condition"))
            body = field(clause, "consequence") or clause
            outcomes.append(_unless_narrowed(low, body, narrowing(low, condition)[0]))
        low.branches.merge(outcomes if alternatives[-1].type == "else_clause" else [*outcomes, {}])
    if low.scope is low.top and low.text(condition).replace("'", '"') == '__name__ == "__main__"':
        low.module.entry_point = "__main__"


def _unless_narrowed(low: PythonLowering, body: Node | None, narrowed: Outcome) -> Outcome | None:
    outcome = low.branch(body, narrowed)
    return outcome and {variable: value for variable, value in outcome.items() if narrowed.get(variable) != value}


def on_assert_statement(low: PythonLowering, node: Node) -> None:
    low.visit_all(node.named_children)
    for variable, value in narrowing(low, only_child(node))[0].items():
        low.branches.assign(variable, value)


def on_for_statement(low: PythonLowering, node: Node) -> None:
    loop_over(low, node)
    _loop_body(low, node)


def on_while_statement(low: PythonLowering, node: Node) -> None:
    low.visit(field(node, "condition"))
    _loop_body(low, node)


def _loop_body(low: PythonLowering, node: Node) -> None:
    low.branches.merge([low.branch(field(node, "body")), {}])
    if otherwise := field(node, "alternative"):
        low.branches.merge([low.branch(otherwise), {}])


def on_try_statement(low: PythonLowering, node: Node) -> None:
    body, *clauses = children(node)
    low.visit(body)
    handlers = [clause for clause in clauses if clause.type == "except_clause"]
    low.branches.merge([{}, *[_handle(low, handler) for handler in handlers]])
    low.visit_all([clause for clause in clauses if clause.type != "except_clause"])


def _handle(low: PythonLowering, handler: Node) -> Outcome | None:
    *caught, body = children(handler) or [handler]
    low.branches.enter()
    for pattern in caught:
        if pattern.type == "as_pattern":
            assign_to(low, field(pattern, "alias"), instance_of(low, pattern.named_children[0]))
        else:
            low.visit(pattern)
    if body is not handler:
        low.visit(body)
    return low.branches.leave(returns=low.never_ends(body))


def on_with_statement(low: PythonLowering, node: Node) -> None:
    is_async = low.code.startswith(b"async", node.start_byte)
    for item in children(only_child(node)):
        value = field(item, "value") or item
        while value.type == "parenthesized_expression" and value.named_child_count:
            value = value.named_children[0]
        written = value.named_children[0] if value.type == "as_pattern" else value
        manager = low.visit(written)
        for method in ("__aenter__", "__aexit__") if is_async else ("__enter__", "__exit__"):
            low.refer_implicitly(manager, method, point(written))
        entered: Expr = low.expr(Element(manager, "async enter" if is_async else "enter"))
        assign_to(low, field(value, "alias"), low.expr(Element(entered, AWAIT)) if is_async else entered)
    low.visit(field(node, "body"))


def on_match_statement(low: PythonLowering, node: Node) -> None:
    subjects = node.children_by_field_name("subject")
    values = low.visit_all(subjects)
    subject = values[0] if len(values) == 1 else UNKNOWN
    variable = local_variable(low, subjects[0]) if len(subjects) == 1 else None
    outcomes: list[Outcome | None] = [{}]
    for case in children(field(node, "body")):
        patterns = [part for part in children(case) if part.type == "case_pattern"]
        matched = low.union([match_pattern(low, pattern, subject) for pattern in patterns])
        narrowed = {variable: matched} if variable is not None else {}
        _unless_narrowed(low, field(case, "guard"), narrowed)
        outcomes.append(_unless_narrowed(low, field(case, "consequence"), narrowed))
    low.branches.merge(outcomes)
