"""Statements, patterns and queries: all that declares a local variable. It keeps its type, whatever the branch."""

from collections.abc import Sequence

from tree_sitter import Node

from ....graph.model import Kind
from ...facts import Mention
from ...facts.expressions import UNKNOWN, Expr
from ..base.trees import children, field, only_child, point, rows
from .calls import arguments_in, item_of, read_attributes
from .expressions import operands, typed
from .functions import declare, give_back, read_body, read_signature
from .lowering import CSharpLowering
from .names import annotation, part, point_of, word_of
from .parameters import value_after

_DESIGNATIONS = ("parenthesized_variable_designation", "tuple_pattern")


def on_block(low: CSharpLowering, node: Node) -> None:
    with low.inside():
        read_statements(low, children(node))


on_for_statement = on_catch_clause = on_fixed_statement = on_block


def on_expression_statement(low: CSharpLowering, node: Node) -> None:
    low.visit_all(node.named_children)


def read_statements(low: CSharpLowering, statements: Sequence[Node]) -> None:
    """A local function may be called before it is declared."""
    for each in statements:
        if each.type == "local_function_statement" and (name := field(each, "name")):
            low.bind_name(
                word_of(low, name), low.define(word_of(low, name), Kind.FUNCTION, point_of(low, name), rows(each)).expr
            )
    low.visit_all(statements)


def on_local_function_statement(low: CSharpLowering, node: Node) -> None:
    name, body = field(node, "name"), field(node, "body")
    variable = low.scope.find(word_of(low, name))
    draft = low.drafts.get(low.dotted(variable.value)) if variable and variable.is_name else None
    if name is None or draft is None or draft.signature:
        return  # only in broken code
    draft.signature = low.heading(name.start_byte, body.start_byte if body else node.end_byte)
    with low.inside(low.function_scope(draft, low.scope), draft):
        read_attributes(low, node)
        read_signature(low, draft, node, field(node, "parameters"), field(node, "type"))
        read_body(low, body)


def on_return_statement(low: CSharpLowering, node: Node) -> None:
    give_back(low, next(iter(operands(node)), None))


def on_yield_statement(low: CSharpLowering, node: Node) -> None:
    function = low.scope.function
    typed(low, next(iter(operands(node)), None), item_of(low, function.declared if function else UNKNOWN))


def on_labeled_statement(low: CSharpLowering, node: Node) -> None:
    low.visit_all(children(node)[1:])


def on_goto_statement(low: CSharpLowering, node: Node) -> None:
    low.visit_all(children(node) if node.child_count > 3 else ())


def on_variable_declaration(low: CSharpLowering, node: Node) -> Expr:
    declared, value = annotation(low, field(node, "type")), UNKNOWN
    is_inferred = low.text(field(node, "type")) != "dynamic"
    for each in (one for one in node.named_children if one.type == "variable_declarator"):
        value = typed(low, value_after(each), declared)
        # A string's text may be an address, which says more than its type.
        value = value if low.text_of(value) and not declared else declared or (value if is_inferred else UNKNOWN)
        bind(low, each.named_children[0], value)
    return value


def bind(low: CSharpLowering, target: Node, value: Expr) -> Expr:
    """Declare a variable, or one for each part of a value."""
    if target.type == "declaration_expression":
        value = annotation(low, field(target, "type")) or value
        bind(low, target.named_children[-1], value)
    elif target.type == "tuple_expression":
        for at, each in enumerate(arguments_in(target)):
            typed(low, each.value, _item(low, value, at, target))
    elif target.type in _DESIGNATIONS:
        for at, each in enumerate(children(target)):
            bind(low, each, _item(low, value, at, target))
    elif target.type == "identifier":
        declare(low, target, value)
    return value


def _item(low: CSharpLowering, value: Expr, position: int, node: Node) -> Expr:
    if position == 0:
        low.refer_implicitly(value, "Deconstruct", point(node))
    return low.attribute(value, f"Item{position + 1}")


def on_local_declaration_statement(low: CSharpLowering, node: Node) -> None:
    _dispose(low, node, low.visit(part(node, "variable_declaration")))


def on_using_statement(low: CSharpLowering, node: Node) -> None:
    with low.inside():
        resource, *body = operands(node) or [None]
        _dispose(low, node, low.visit(resource))
        low.visit_all(body)  # pyright: ignore[reportArgumentType]


def _dispose(low: CSharpLowering, node: Node, resource: Expr) -> None:
    words = [each.type for each in node.children[:2]]
    if "using" in words:
        low.refer_implicitly(resource, "DisposeAsync" if "await" in words else "Dispose", point(node))


def on_foreach_statement(low: CSharpLowering, node: Node) -> None:
    with low.inside():
        sequence = low.visit(field(node, "right"))
        is_async = node.children[0].type == "await"
        low.refer_implicitly(sequence, "GetAsyncEnumerator" if is_async else "GetEnumerator", point(node))
        item = annotation(low, field(node, "type")) or item_of(low, sequence)
        if left := field(node, "left"):
            bind(low, left, item)
        low.visit(field(node, "body"))


def on_catch_declaration(low: CSharpLowering, node: Node) -> None:
    declare(low, field(node, "name"), annotation(low, field(node, "type")))


# Patterns


def on_is_expression(low: CSharpLowering, node: Node) -> Expr:
    low.visit(field(node, "left"))
    annotation(low, field(node, "right"))
    return low.builtin("Boolean")


def on_is_pattern_expression(low: CSharpLowering, node: Node) -> Expr:
    _match(low, field(node, "pattern"), low.visit(field(node, "expression")))
    return low.builtin("Boolean")


def on_switch_statement(low: CSharpLowering, node: Node) -> None:
    subject = low.visit(field(node, "value"))
    with low.inside():
        for section in children(field(node, "body")):
            parts = children(section)
            for each in (one for one in parts if one.type.endswith("_pattern")):
                _match(low, each, subject)
            read_statements(low, [each for each in parts if not each.type.endswith("_pattern")])


def switch(low: CSharpLowering, node: Node, expected: Expr) -> Expr:
    first, *arms = operands(node)
    subject, values = low.visit(first), []
    for parts in filter(None, map(operands, arms)):
        with low.inside():
            _match(low, parts[0], subject)
            low.visit_all(parts[1:-1])
            values.append(typed(low, parts[-1], expected))
    return low.union(values)


def _match(low: CSharpLowering, pattern: Node | None, subject: Expr) -> None:
    if pattern is None or pattern.type in ("constant_pattern", "relational_pattern"):
        low.visit(pattern)
        return
    written = field(pattern, "type")
    subject = annotation(low, written) or subject
    for each in (one for one in children(pattern) if one != written):
        if each.type == "identifier" or each.type in _DESIGNATIONS:
            bind(low, each, subject)
        elif each.type.endswith("_pattern_clause"):
            for at, inner in enumerate(children(each)):
                _match_part(low, inner, subject, at, each.type == "positional_pattern_clause")
        elif each.type.endswith("_pattern"):
            is_item = pattern.type == "list_pattern" and each.type != "slice_pattern"
            _match(low, each, item_of(low, subject) if is_item else subject)
        else:
            low.visit(each)


def _match_part(low: CSharpLowering, node: Node, subject: Expr, position: int, is_positional: bool) -> None:
    parts = children(node)
    if is_positional or len(parts) < 2:
        _match(low, parts[-1] if parts else None, _item(low, subject, position, node))
    else:
        _match(low, parts[-1], _path(low, parts[0], subject))


def _path(low: CSharpLowering, node: Node, subject: Expr) -> Expr:
    outer, name = field(node, "expression"), field(node, "name") or node
    member = low.attribute(_path(low, outer, subject) if outer else subject, word_of(low, name))
    low.refer(Mention.READ, member, point_of(low, name))
    return member


# Queries


def on_query_expression(low: CSharpLowering, node: Node) -> Expr:
    item = UNKNOWN
    with low.inside():
        for clause in children(node):
            parts = operands(clause)
            if clause.type in ("from_clause", "join_clause"):
                _range_over(low, clause)
            elif clause.type == "let_clause" and parts:
                declare(low, parts[0], low.visit(parts[-1]))
            elif clause.type == "identifier":  # after `into`
                declare(low, clause, item)
            elif (values := low.visit_all(parts)) and clause.type == "group_clause":
                item = low.builtin("IGrouping", values[-1], values[0])
            elif values and clause.type == "select_clause":
                item = values[0]
    return low.builtin("IEnumerable", item)


def _range_over(low: CSharpLowering, clause: Node) -> None:
    sequence = value_after(clause, "in")
    item = item_of(low, low.visit(sequence))
    item = annotation(low, field(clause, "type")) or item
    declare(low, field(clause, "name"), item)
    for each in (one for one in children(clause) if sequence and one.start_byte >= sequence.end_byte):
        if each.type == "join_into_clause":
            declare(low, only_child(each), low.builtin("IEnumerable", item))
        else:
            low.visit(each)
