"""Calls, and all that is written like one: `new`, attributes, indexers and initializers."""

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from msgspec.structs import replace
from tree_sitter import Node

from ...facts import Mention, Point
from ...facts.expressions import (
    ITERATE,
    UNKNOWN,
    Attribute,
    Builtin,
    Call,
    Element,
    Expr,
    First,
    Free,
    InstanceOf,
    Provided,
    Tuple,
    TypeVariable,
)
from ...resolver.overloads import STANDS_FOR
from ..base.trees import children, field, point
from . import INDEXER
from .functions import LAMBDAS, open_lambda, read_lambda
from .lowering import CSharpLowering
from .names import SIMPLE_NAMES, annotation, arguments_of, instance, name_of, part, point_of, type_name, word_of
from .vocabulary import ATTRIBUTE, BOUND_EXTENSION, CLASS_OF, EXTENSION, PARAMETER_TYPE, POSITIONAL, UNREAD_LAMBDA

_TYPED_BY_PARAMETER = ("implicit_object_creation_expression", "collection_expression", "declaration_expression")


class WrittenArgument(NamedTuple):
    value: Node
    keyword: Node | None = None


def arguments_in(listed: Node | None) -> list[WrittenArgument]:
    return [
        WrittenArgument([one for one in each.children if not one.is_extra][-1], field(each, "name"))
        for each in children(listed)
        if each.child_count
    ]


def _with_arguments(call: Call, others: Mapping[Expr, Expr]) -> Call:
    return replace(
        call,
        arguments=tuple(others.get(each, each) for each in call.arguments),
        keywords=tuple((name, others.get(each, each)) for name, each in call.keywords),
    )


def result_of(low: CSharpLowering, function: Expr) -> Expr:
    return low.expr(Call(function, spread=True))


def read_call(
    low: CSharpLowering,
    bare: Call,
    arguments: Sequence[WrittenArgument],
    complete: Callable[[Call], Call] = lambda call: call,
) -> tuple[Call, Expr]:
    """The call as it is written, and its value. Arguments that take their type from it are read last."""
    lambdas = {each: open_lambda(low, each.value) for each in arguments if each.value.type in LAMBDAS}
    values, reads = [], {}
    for each in arguments:
        values.append(lambdas[each][0].expr if each in lambdas else _early(low, each.value))
        reads[each] = method_group(low, each.value, values[-1])
    # A named argument before a plain one stands in its own position.
    count = max((at + 1 for at, each in enumerate(arguments) if each.keyword is None), default=0)
    keywords = [word_of(low, each.keyword) for each in arguments[count:]]
    call = replace(bare, arguments=tuple(values[:count]), keywords=tuple(zip(keywords, values[count:], strict=True)))
    expr = low.expr(complete(call))
    unread = {each.expr: low.expr(Provided(UNREAD_LAMBDA, "", each.expr)) for each, _ in lambdas.values()}
    asking = low.expr(complete(_with_arguments(call, unread))) if unread else expr
    for which, each in zip([*map(str, range(count)), *keywords], arguments, strict=True):
        if each in lambdas:
            read_lambda(low, each.value, *lambdas[each], low.expr(Provided(PARAMETER_TYPE, which, asking)))
        elif _is_late(low, each.value):
            low.typed(each.value, low.expr(Provided(PARAMETER_TYPE, which, asking)))
        elif (read := reads[each]) is not None:
            hand_on(low, read, low.expr(Provided(PARAMETER_TYPE, which, asking)))
    return call, expr


def method_group(low: CSharpLowering, node: Node, value: Expr) -> int | None:
    """The index of the reference that was just made, if it may name methods."""
    references = low.facts.references
    is_name = node.type in (*SIMPLE_NAMES, "member_access_expression") and word_of(low, name_of(node))[:1].isupper()
    return len(references) - 1 if is_name and references and references[-1].expr == value else None


def hand_on(low: CSharpLowering, index: int, expected: Expr) -> None:
    """Of several overloads, the one is meant that fits the delegate which is expected."""
    reference = low.facts.references[index]
    call = Call(reference.expr, (), ((STANDS_FOR, expected),), spread=True)
    low.facts.references[index] = replace(reference, call=low.expr(call))


def _is_late(low: CSharpLowering, node: Node) -> bool:
    return node.type in _TYPED_BY_PARAMETER and low.text(field(node, "type")) in ("", "var")


def _early(low: CSharpLowering, node: Node) -> Expr:
    if node.type == "collection_expression":
        return low.builtin("Brackets")
    return UNKNOWN if _is_late(low, node) else low.visit(node)


def on_invocation_expression(low: CSharpLowering, node: Node) -> Expr:
    function, arguments = node.children[0], arguments_in(field(node, "arguments"))
    if low.text(function) == "nameof" and arguments:
        low.visit(arguments[0].value)
        return low.string(word_of(low, name_of(arguments[0].value)))
    callee, name, at, receiver, aliased = low.read_callee(function)
    access = low.nodes.get(callee)
    with low.within():
        if name in low.hooks.blocks and len(arguments) > 1 and arguments[0].value.type.endswith("string_literal"):
            low.open_block(name, callee, low.text_of(low.visit(arguments[0].value)), True, node)
        types = arguments_of(low, function) if name else ()

        def extended(provider: str, call: Call) -> Expr:
            if type(access) is not Attribute or aliased:
                return callee
            context = low.expr(Tuple((low.expr(Tuple(low.outer_places)), low.expr(call))))
            return low.expr(First((low.expr(Provided(provider, name, context)), callee)))

        call, expr = read_call(
            low,
            Call(callee, type_arguments=types),
            arguments,
            lambda c: replace(c, callee=extended(BOUND_EXTENSION, c)),
        )
        value = _shown(low, expr, call, name, at, arguments)
    if callee != UNKNOWN:
        low.refer(Mention.CALL, extended(EXTENSION, call), at, expr, receiver, aliased)
    return value


def _shown(
    low: CSharpLowering, expr: Expr, call: Call, name: str, at: Point, arguments: Sequence[WrittenArgument]
) -> Expr:
    if not low.hooks.for_call(name):
        return expr
    return low.after_call(expr, call, name, at, [each.value for each in arguments if each.keyword is None])


def on_object_creation_expression(low: CSharpLowering, node: Node) -> Expr:
    written = field(node, "type") or node
    if written.type == "nullable_type":
        written = written.named_children[0]
    if written.type == "predefined_type":
        low.visit(field(node, "arguments"))
        return annotation(low, written)
    named = type_name(low, written, None)
    return _construct(low, node, named, instance(low, written, named), name_of(written))


def create(low: CSharpLowering, node: Node, expected: Expr) -> Expr:
    """`new()`, which makes whatever is expected."""
    _construct(low, node, low.expr(Provided(CLASS_OF, "new", expected)), expected, None)
    return expected


def _construct(low: CSharpLowering, node: Node, named: Expr, instance: Expr, name: Node | None) -> Expr:
    arguments, at = arguments_in(part(node, "argument_list")), point_of(low, name or node)
    types = typed.arguments if type(typed := low.nodes.get(instance)) is InstanceOf else ()
    call, expr = read_call(low, Call(named, constructs=True, type_arguments=types), arguments)
    if type(low.nodes.get(named)) is TypeVariable:
        expr = instance
    else:
        low.refer(Mention.CALL, named, at, expr, aliased=name is None)
        _shown(low, expr, call, word_of(low, name), at, arguments)
    for keyword in filter(None, (each.keyword for each in arguments)):
        low.refer(Mention.KEY, low.attribute(instance, POSITIONAL + word_of(low, keyword)), point_of(low, keyword))
    initialize(low, part(node, "initializer_expression"), instance)
    return expr


def initialize(low: CSharpLowering, node: Node | None, target: Expr) -> None:
    for each in children(node):
        left = field(each, "left") if each.type == "assignment_expression" else None
        if left is not None:
            set_member(low, target, left, field(each, "right"))
            continue
        items = children(each) if each.type == "initializer_expression" else [each]
        _, call = read_call(low, Call(low.attribute(target, "Add")), [WrittenArgument(item) for item in items])
        call_implicitly(low, target, "Add", point(each), call)


def set_member(low: CSharpLowering, target: Expr, name: Node, value: Node | None) -> None:
    if name.type == "identifier":
        low.refer(Mention.READ, member := low.attribute(target, word_of(low, name)), point_of(low, name))
    else:
        member = index(low, target, name)
    if value is not None and value.type == "initializer_expression":
        initialize(low, value, member)
    else:
        low.typed(value, member)


def index(low: CSharpLowering, target: Expr, listed: Node) -> Expr:
    arguments = arguments_in(listed)
    _, call = read_call(low, Call(low.attribute(target, INDEXER)), arguments)
    call_implicitly(low, target, INDEXER, point(listed), call)
    return target if any(each.value.type == "range_expression" for each in arguments) else call


def call_implicitly(low: CSharpLowering, receiver: Expr, method: str, at: Point, call: Expr) -> None:
    node = low.nodes.get(receiver)
    if node is not None and not (type(node) is InstanceOf and type(low.nodes.get(node.type)) is Builtin):
        low.refer(Mention.IMPLICIT, low.attribute(receiver, method), at, call)


def item_of(low: CSharpLowering, sequence: Expr) -> Expr:
    return low.expr(Element(sequence, ITERATE)) if sequence else UNKNOWN


def read_attributes(low: CSharpLowering, node: Node) -> list[Expr]:
    """Each as a call of its short name, which is what frameworks go by."""
    lists = (each for each in node.named_children if each.type == "attribute_list")
    return [on_attribute(low, each) for listed in lists for each in listed.named_children if each.type == "attribute"]


def on_attribute(low: CSharpLowering, node: Node) -> Expr:
    written, listed = field(node, "name") or node, part(node, "attribute_argument_list")
    name = name_of(written)
    spellings = Tuple(tuple(type_name(low, written, None, suffix) for suffix in ("Attribute", "")))
    named = low.expr(Provided(ATTRIBUTE, word_of(low, name), low.expr(spellings)))
    instance = low.expr(InstanceOf(named, arguments_of(low, written)))
    arguments, settings = [], []
    for each, argument in zip(children(listed), arguments_in(listed), strict=False):
        if argument.keyword is None or all(sign.type != "=" for sign in each.children):
            arguments.append(argument)
        else:
            keyword = word_of(low, argument.keyword)
            low.refer(Mention.READ, low.attribute(instance, keyword), point_of(low, argument.keyword))
            settings.append((keyword, low.visit(argument.value)))
    call, expr = read_call(low, Call(named, constructs=True), arguments)
    low.refer(Mention.CALL, named, point_of(low, name), expr)
    short = low.expr(Free(word_of(low, name).removesuffix("Attribute")))
    return low.expr(Call(short, call.arguments, (*call.keywords, *settings)))
