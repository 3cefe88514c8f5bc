"""Rust's calls and closures."""

from collections.abc import Sequence

from tree_sitter import Node

from ....graph.model import Kind
from ...facts import Mention, Parameter, ParameterKind, Point
from ...facts.expressions import (
    ITERATE,
    UNKNOWN,
    Attribute,
    Call,
    ClassOf,
    Element,
    Expected,
    Expr,
    InstanceOf,
    ParameterOf,
    Provided,
    Tuple,
)
from ..base.lowering import Callee
from ..base.trees import children, field, point
from .conversions import converted, expect, may_depend, operator_impl
from .lowering import RustLowering
from .names import SCOPED, SELF_TYPE, name_of, read_path, standard, start_of_path
from .patterns import bind, item_at
from .types import annotation, types_in
from .vocabulary import BY_REFERENCE, CONVERSION, FILLED, TRY, Space, trait_key

_SAME_VALUE = frozenset({"clone", "to_owned", "as_ref", "as_mut", "borrow", "borrow_mut", "by_ref"})
_MAKERS = frozenset({"default", "from", "new"})
_FILLERS = frozenset({"push", "push_back", "insert"})
_STANDARD_TRAITS = frozenset({"Display", "Debug", "Clone", "Ord", "Hash"})
_COMPARING_TRAITS = frozenset({"PartialEq", "PartialOrd"})


def written_last(low: RustLowering, node: Node | None) -> str:
    if node is not None and node.type in ("identifier", "self", *SCOPED, "field_expression"):
        return name_of(low, field(node, "field") or field(node, "name") or node)
    return ""


def read_callee(low: RustLowering, node: Node) -> Callee:
    if node.type == "field_expression":
        of, name = node.named_children[0], field(node, "field") or node
        return (
            low.attribute(low.visit(of), name_of(low, name)),
            name_of(low, name),
            point(name),
            written_last(low, of),
            False,
        )
    if node.type in ("identifier", "self"):
        if variable := low.scope.find(name := name_of(low, node)):
            return variable.value, "", point(node), "", True
        return start_of_path(low, name, Space.VALUE), name, point(node), "", False
    if node.type == "scoped_identifier":
        last, receiver = (
            field(node, "name") or node,
            written_last(low, field(node, "path")),
        )
        return read_path(low, node, Space.VALUE), name_of(low, last), point(last), receiver, False
    return low.visit(node), "", point(node), "", True


def on_call_expression(low: RustLowering, node: Node) -> Expr:
    function, listed = node.named_children[0], None
    if function.type == "generic_function":
        function, listed = function.named_children[0], field(function, "type_arguments")
    types = types_in(low, listed)
    callee, wanted = read_callee(low, function), low.wanted.get(node.byte_range, UNKNOWN)
    if wanted and low.text(function).endswith(("Default::default", "From::from")):
        callee = low.attribute(low.expr(ClassOf(wanted)), callee[1]), *callee[1:]
    nodes = [each for each in children(field(node, "arguments")) if each.type != "attribute_item"]
    arguments = _call_arguments(low, callee[0], nodes)
    call = Call(callee[0], tuple(arguments), type_arguments=tuple(types))
    result = make_call(low, callee, call, [each.type for each in nodes] == ["reference_expression"])
    if function.type == "field_expression" and type(method := low.nodes[callee[0]]) is Attribute:
        if callee[1] in _FILLERS:
            _fill(low, function.named_children[0], arguments)
        if callee[1] == "parse" and types:
            wanted = standard(low, "Result", types[0])
        elif callee[1] == "collect" and types:
            wanted = result = completed(low, types[0], children(listed)[0], result)
        if not nodes:
            result = low.fallback(result, converted(low, callee[1], method.of, wanted, callee[2]))
    return callee[0] if low.text(function) == SELF_TYPE else result


def _call_arguments(low: RustLowering, callee: Expr, nodes: Sequence[Node]) -> list[Expr]:
    values = []
    for position, each in enumerate(nodes):
        if each.type == "closure_expression":
            values.append(_closure(low, each, low.expr(Expected(callee, position, len(nodes)))))
            continue
        if may_depend(low, each):
            expect(low, each, low.expr(Expected(callee, position, len(nodes))))
        values.append(low.visit(each))
    return values


def completed(low: RustLowering, declared: Expr, written: Node | None, value: Expr) -> Expr:
    """A collection's type, with the items of the value in place of its blanks, as in `Result<Vec<_>, _>`."""
    partial, blanks = low.nodes.get(declared), low.text(written).replace(" ", "")
    if type(partial) is not InstanceOf or "<_" not in blanks:
        return declared
    item = low.expr(Element(value, ITERATE))
    if blanks.partition("<")[2].startswith("_,_>"):
        arguments = item_at(low, item, 0), item_at(low, item, 1)
    elif type(inner := low.nodes.get(partial.arguments[0] if partial.arguments else UNKNOWN)) is InstanceOf:
        arguments = (low.expr(InstanceOf(inner.type, (low.expr(Element(item, TRY)),))),)
    else:
        arguments = (item,)
    return low.expr(InstanceOf(partial.type, arguments))


def make_call(low: RustLowering, callee: Callee, call: Call, by_reference: bool = False) -> Expr:
    named, name, at, receiver, aliased = callee
    if named == UNKNOWN:
        return UNKNOWN
    result, method = low.expr(call), low.nodes.get(named)
    holder = low.nodes.get(method.of) if type(method) is Attribute else None
    if type(holder) is ClassOf and name in ("from", "try_from"):
        named = low.first([low.expr(Provided(CONVERSION + BY_REFERENCE * by_reference, name, result)), named])
    elif type(holder) is ClassOf and len(call.arguments) == 2 and receiver in _COMPARING_TRAITS:
        named = operator_impl(low, call.arguments[0], name, call.arguments[1]) or named
    elif type(holder) is ClassOf and call.arguments and receiver in _STANDARD_TRAITS:
        named = low.first([low.attribute(low.expr(ClassOf(call.arguments[0])), trait_key(receiver, name)), named])
    elif type(method) is Attribute and name == "to_string":
        refer_to_impl(low, method.of, "Display", "fmt", at)
    low.refer(Mention.CALL, named, at, result, receiver, aliased)
    if name[:1].isupper():
        return low.fallback(result, named)  # a variant is a value of its enum
    if name == "to_string":
        return low.fallback(result, standard(low, "String"))
    if type(holder) is ClassOf and name in _MAKERS:
        return low.fallback(result, holder.instance)
    if type(holder) is ClassOf and name == "clone" and call.arguments:
        return call.arguments[0]
    return low.fallback(result, method.of) if type(method) is Attribute and name in _SAME_VALUE else result


def refer_to_impl(low: RustLowering, value: Expr, trait: str, method: str, at: Point) -> None:
    """The standard library calls the method that a value's type has for one of its traits."""
    low.refer_implicitly(value, trait_key(trait, method), at)


def _fill(low: RustLowering, collection: Node, items: Sequence[Expr]) -> None:
    """`let mut stack = Vec::new()` learns its type from what is pushed."""
    if (variable := low.scope.find(name_of(low, collection))) and not variable.declared:
        parts = low.expr(Tuple((variable.value, *items)))
        variable.value = variable.declared = low.expr(Provided(FILLED, "", parts))


def on_closure_expression(low: RustLowering, node: Node) -> Expr:
    return _closure(low, node, UNKNOWN)


def _closure(low: RustLowering, node: Node, expected: Expr) -> Expr:
    draft, listed = low.define_anonymous(Kind.FUNCTION), field(node, "parameters")
    parameters = [each for each in listed.children if each.type not in ("|", ",")] if listed else []
    with low.inside(low.function_scope(draft, low.scope)):
        for position, each in enumerate(parameters):
            given = low.expr(ParameterOf(expected, position)) if expected else UNKNOWN
            declared = annotation(low, field(each, "type")) if each.type == "parameter" else UNKNOWN
            bind(
                low,
                field(each, "pattern") if each.type == "parameter" else each,
                low.fallback(declared, given),
            )
            draft.parameters.append(Parameter("_", ParameterKind.POSITIONAL_ONLY, False, declared))
        draft.declared = annotation(low, field(node, "return_type"))
        draft.values.append(low.visit(field(node, "body")))
    return draft.expr
