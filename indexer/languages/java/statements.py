"""Java's statements and patterns: the scopes that they open, and the variables that they declare."""

from functools import partial

from tree_sitter import Node

from ...facts import Mention
from ...facts.expressions import ITERATE, NOTHING, UNKNOWN, Element, Expr, InstanceOf, Provided
from ..base.trees import children, field, only_child, point
from .expressions import visit_as
from .lowering import JavaLowering
from .names import field_named, local
from .providers import COMPONENT, HAVING_FIELD
from .types import annotation, array_of, child_of, dimensions_of, primitive_value, read_annotations


def on_block(low: JavaLowering, node: Node) -> None:
    with low.inside():
        low.visit_all(node.named_children)


on_for_statement = on_catch_clause = on_try_with_resources_statement = on_constructor_body = on_block


def on_labeled_statement(low: JavaLowering, node: Node) -> None:
    low.visit_all(children(node)[1:])


def on_break_statement(low: JavaLowering, node: Node) -> None:
    """Its label is no variable."""


on_continue_statement = on_break_statement


def on_expression_statement(low: JavaLowering, node: Node) -> Expr:
    return (low.visit_all(node.named_children) or [UNKNOWN])[0]


def on_return_statement(low: JavaLowering, node: Node) -> None:
    function = low.scope.function
    value = visit_as(low, only_child(node), function.declared or low.results.get(function, 0) if function else 0)
    if function is not None and function in low.results and only_child(node):
        function.values.append(UNKNOWN if value == NOTHING else value)
    for hook in low.hooks.on_return if (returned := only_child(node)) else ():
        hook(low, value, point(returned or node))


# Variables


def _declare(low: JavaLowering, declarator: Node, written: Expr, inferred: Expr = UNKNOWN) -> Expr:
    variable = low.scope.declare(low.text(field(declarator, "name")))
    variable.value = array_of(low, written, dimensions_of(declarator)) or inferred
    return variable.value


def _initialize(low: JavaLowering, declarator: Node, written: Expr) -> Expr:
    value = visit_as(low, field(declarator, "value"), _declare(low, declarator, written))
    return _declare(low, declarator, UNKNOWN if is_text(low, written, value) else written, value)


def is_text(low: JavaLowering, declared: Expr, value: Expr) -> bool:
    """Whether a variable may stand for its first value, which frameworks read as an address."""
    node = low.nodes.get(declared)
    return type(node) is InstanceOf and low.text_of(value) is not None and low.last_name(node.type) == "String"


def on_local_variable_declaration(low: JavaLowering, node: Node) -> None:
    read_annotations(low, node)
    written = annotation(low, field(node, "type"))
    for declarator in node.children_by_field_name("declarator"):
        _initialize(low, declarator, written)


def on_resource(low: JavaLowering, node: Node) -> None:
    if (written := field(node, "type")) is None:
        value = low.visit(only_child(node))
    else:
        value = _initialize(low, node, annotation(low, written))
    low.refer_implicitly(value, "close", point(node))


def on_enhanced_for_statement(low: JavaLowering, node: Node) -> None:
    items = low.visit(listed := field(node, "value"))
    low.refer_implicitly(items, "iterator", point(listed or node))
    with low.inside():
        read_annotations(low, node)
        _declare(low, node, annotation(low, field(node, "type")), low.expr(Element(items, ITERATE)))
        low.visit(field(node, "body"))


def on_catch_formal_parameter(low: JavaLowering, node: Node) -> None:
    _declare(low, node, low.union(map(partial(annotation, low), children(child_of(node, "catch_type")))))


# Patterns


def on_instanceof_expression(low: JavaLowering, node: Node) -> Expr:
    low.visit(field(node, "left"))
    tested = annotation(low, field(node, "right"))
    if field(node, "name"):
        _declare(low, node, tested)
    low.visit(field(node, "pattern"))
    return primitive_value(low, "boolean")


def on_type_pattern(low: JavaLowering, node: Node, inferred: Expr = UNKNOWN) -> None:
    if len(parts := children(node)) > 1:
        low.scope.declare(low.text(parts[-1])).value = annotation(low, parts[-2]) or inferred


def on_record_pattern(low: JavaLowering, node: Node) -> None:
    record = annotation(low, only_child(node))
    for at, part in enumerate(children(child_of(node, "record_pattern_body"))):
        if part.type == "record_pattern":
            on_record_pattern(low, part)
        else:
            on_type_pattern(low, part, low.expr(Provided(COMPONENT, str(at), record)))


def on_switch_expression(low: JavaLowering, node: Node) -> Expr:
    subject = low.visit(field(node, "condition"))
    low.yields.append([])
    with low.inside():
        for case in children(field(node, "body")):
            for part in children(case):
                if part.type == "switch_label":
                    _label(low, part, subject)
                elif (value := low.visit(part)) and case.type == "switch_rule":
                    low.yields[-1].append(value)
    return low.union(low.yields.pop() or [UNKNOWN])


def _label(low: JavaLowering, label: Node, subject: Expr) -> None:
    """The constants of an enum stand there without its name."""
    for entry in children(label):
        if entry.type != "identifier" or local(low, name := low.text(entry)) is not None:
            low.visit(entry)
        else:
            constant = low.attribute(low.expr(Provided(HAVING_FIELD, name, subject)), name)
            low.refer(Mention.READ, low.first([constant, field_named(low, name)[0]]), point(entry))


def on_yield_statement(low: JavaLowering, node: Node) -> None:
    value = low.visit(only_child(node))
    if low.yields:
        low.yields[-1].append(value)
