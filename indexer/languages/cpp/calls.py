"""Calls, constructions and initializers, and the functions that they store for later calls."""

from collections.abc import Sequence
from functools import partial

from msgspec.structs import replace
from tree_sitter import Node

from ...facts import Mention
from ...facts.expressions import INDEX, UNKNOWN, Argument, Attribute, Call, Element, Expr, First, InstanceOf, Provided
from ..base.trees import children, field, only_child, point
from .declarators import TEMPLATES, bare, last_name, qualified_parts
from .expressions import beside, is_constant, member, operate
from .frameworks import qt
from .lowering import CppLowering
from .names import is_local, meaning, read_only, unqualified
from .stores import STORED, stores_at, stores_in
from .types import annotation, template_arguments

_NAMES = ("identifier", "type_identifier", "field_identifier", "qualified_identifier", *TEMPLATES)
_CASTS = ("static_cast", "dynamic_cast", "reinterpret_cast", "const_cast")
_MAKERS = ("make_unique", "make_shared")
_AROUND_A_FUNCTION = ("pointer_expression", "parenthesized_expression", "cast_expression")


def on_call_expression(low: CppLowering, node: Node) -> Expr:
    function, nodes = node.named_children[0], children(field(node, "arguments"))
    while function.type in ("parenthesized_expression", "pointer_expression") and (inner := only_child(function)):
        function = inner
    if function.type == "primitive_type":
        low.visit_all(nodes)
        return annotation(low, function)
    if function.type == "field_expression":
        callee, last, receiver = member(low, function)
        arguments = low.visit_all(nodes)
        _call_stored(low, callee, last, arguments)
        callee = read_only(low, callee) if is_constant(low, function) else callee
        return call(low, callee, last, arguments, nodes, receiver=receiver)
    if function.type not in _NAMES:
        return call(low, low.visit(function), function, low.visit_all(nodes), nodes, aliased=True)
    last, name = qualified_parts(function)[-1], low.text(last_name(function))
    if name in _CASTS:
        low.visit_all(nodes)
        return next(iter(template_arguments(low, last)), UNKNOWN)
    callee = meaning(low, function)
    if name in _MAKERS and (made := only_child(field(last, "arguments"))):
        value = construct_from(low, field(made, "type") or made, field(node, "arguments"))
        return low.expr(Call(callee, type_arguments=(value,)))
    arguments = low.visit_all(nodes)
    if is_local(low, bare(function)):
        return call(low, _pointed_at(low, name, callee), last, arguments, nodes, aliased=True)
    if name.isupper() or "_of" in name or "_entry" in name:
        _note_field(low, nodes, arguments)
    if connected := qt.connection(name, arguments):
        _store(low, *connected)
    if not name.isupper():
        _call_stored(low, callee, last, arguments)
        callee = read_only(low, callee) if low.context.is_const else callee
        if arguments and not low.is_c and last == function:
            callee = low.first([callee, beside(low, name, arguments)])
    return call(low, callee, last, arguments, nodes)


def _note_field(low: CppLowering, nodes: Sequence[Node], values: Sequence[Expr]) -> None:
    """A macro may take a type and one of its fields, as `container_of(pointer, struct task, link)` does."""
    if [each.type for each in nodes[-2:]] == ["identifier"] * 2 and not is_local(low, nodes[-2]):
        field = low.attribute(low.expr(InstanceOf(values[-2])), low.text(nodes[-1]))
        low.refer(Mention.KEY, field, point(nodes[-1]))


def _pointed_at(low: CppLowering, name: str, declared: Expr) -> Expr:
    """A local that is called runs what it was given. A parameter runs what callers pass."""
    variable, function = low.scope.find(name), low.scope.function
    assert variable is not None
    for at, parameter in enumerate(function.parameters if function and variable.function is function else ()):
        if function and parameter.name == name:
            function.parameters[at] = replace(parameter, follows_arguments=True)
            return low.union([declared, low.expr(Argument(function.qualified_name, name))])
    return low.fallback(low.union(low.held.get(variable, ())), declared)


def _call_stored(low: CppLowering, callee: Expr, name: Node, arguments: Sequence[Expr]) -> None:
    stored = low.expr(Provided(STORED, low.text(bare(name)), callee))
    low.refer(Mention.CALL, stored, point(name), low.expr(Call(stored, tuple(arguments))), aliased=True)


def may_name_function(low: CppLowering, node: Node | None) -> bool:
    while node is not None and node.type in _AROUND_A_FUNCTION:
        node = node.named_children[-1]
    if node is not None and node.type == "conditional_expression":
        return any(map(partial(may_name_function, low), children(node)[1:]))
    is_name = node is not None and node.type in ("identifier", "qualified_identifier")
    return node is not None and is_name and not is_local(low, node) and not low.text(node).isupper()


def hold(low: CppLowering, local: str, value: Node) -> None:
    if may_name_function(low, value) and (variable := low.scope.find(local)) is not None:
        low.held.setdefault(variable, []).append(unqualified(low, low.text(value)))


def on_assignment_expression(low: CppLowering, node: Node) -> Expr:
    left, right = field(node, "left"), field(node, "right")
    target, value = low.visit(left), low.visit(right)
    operate(low, left, low.text(operator := field(node, "operator") or node), operator, target, value)
    if left is not None and may_name_function(low, right):
        if (variable := low.scope.find(low.text(left))) is not None:
            low.held.setdefault(variable, []).append(value)
        else:
            _store(low, target, value)
    return target


def _store(low: CppLowering, target: Expr, value: Expr) -> None:
    node = low.nodes.get(target)
    node = low.nodes.get(node.options[0]) if type(node) is First else node
    if type(node) is Attribute or type(node) is Provided:
        low.stores[stores_in(node.name), f"{target} {value}"] = None


def call(
    low: CppLowering,
    callee: Expr,
    name: Node,
    arguments: Sequence[Expr],
    nodes: Sequence[Node],
    receiver: str = "",
    aliased: bool = False,
) -> Expr:
    spread = _ends_in_pack(nodes)
    counted = tuple(arguments[: len(arguments) - spread])
    expr = low.expr(Call(callee, counted, (), spread, False, template_arguments(low, name)))
    if callee != UNKNOWN:
        low.refer(Mention.CALL, callee, point(name), expr, receiver, aliased)
    return expr


def construct(low: CppLowering, written: Node | None, arguments: Sequence[Expr], spread: bool = False) -> Expr:
    if written is None or written.type not in _NAMES or is_local(low, written):
        return annotation(low, written)
    named, last = meaning(low, written), qualified_parts(written)[-1]
    low.refer(Mention.CALL, named, point(last), low.expr(Call(named, tuple(arguments), (), spread)))
    return low.expr(InstanceOf(named, template_arguments(low, last)))


def construct_from(low: CppLowering, written: Node | None, listed: Node | None) -> Expr:
    nodes = children(listed)
    spread = _ends_in_pack(nodes)
    return construct(low, written, low.visit_all(nodes)[: len(nodes) - spread], spread)


def on_macro_type_specifier(low: CppLowering, node: Node) -> None:
    name, *arguments = children(node)
    call(low, meaning(low, name), name, low.visit_all(arguments), arguments)


def on_new_expression(low: CppLowering, node: Node) -> Expr:
    low.visit_all(filter(None, map(node.child_by_field_name, ("placement", "declarator"))))
    return construct_from(low, field(node, "type"), field(node, "arguments"))


def on_compound_literal_expression(low: CppLowering, node: Node) -> Expr:
    written, values = field(node, "type"), field(node, "value")
    if written is not None and written.type in _NAMES and not is_designated(values):
        return construct_from(low, written, values)
    initialize(low, value := annotation(low, written), values)
    return value


def initialize(low: CppLowering, target: Expr, node: Node | None) -> Expr:
    """Reads the value that something is given. Its type tells which fields `.name = value` means."""
    if node is None or node.type != "initializer_list":
        return low.visit(node)
    for position, item in enumerate(children(node)):
        is_pair = item.type == "initializer_pair"
        part = target if is_pair else low.expr(Element(target, INDEX))
        for designator in item.children_by_field_name("designator"):
            if designator.type == "field_designator" and (name := only_child(designator)):
                low.refer(Mention.KEY, part := low.attribute(part, low.text(name)), point(name))
            else:
                low.visit(designator)
                part = low.expr(Element(part, INDEX))
        value = initialize(low, part, written := field(item, "value") if is_pair else item)
        if target != UNKNOWN and may_name_function(low, written):
            if is_pair:
                _store(low, part, value)
            else:
                low.stores[stores_at(position), f"{target} {value}"] = None
    return UNKNOWN


def on_return_statement(low: CppLowering, node: Node) -> None:
    if (function := low.scope.function) is not None:
        function.values.append(initialize(low, function.declared, only_child(node)))


def _ends_in_pack(arguments: Sequence[Node]) -> bool:
    return bool(arguments) and arguments[-1].type == "parameter_pack_expansion"


def is_designated(values: Node | None) -> bool:
    return any(each.type == "initializer_pair" for each in children(values))
