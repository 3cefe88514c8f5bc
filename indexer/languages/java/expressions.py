"""Java's expressions. Each gives a value of its static type, since that is what picks a method."""

import itertools
from collections.abc import Sequence
from functools import partial

from tree_sitter import Node

from ....graph.model import Kind
from ...facts import Mention, Parameter, ParameterKind
from ...facts.expressions import (
    INDEX,
    NOTHING,
    UNKNOWN,
    Attribute,
    Call,
    Element,
    Expected,
    Expr,
    ParameterOf,
    Provided,
    Super,
    Text,
    Tuple,
)
from ...resolver.overloads import STANDS_FOR, STANDS_FOR_WITH_RECEIVER
from ..base.parts import null, quoted_string, transparent
from ..base.trees import children, field, only_child, point
from . import CONSTRUCTOR
from .lowering import JavaLowering
from .names import (
    enclosing,
    field_named,
    field_value,
    is_variable,
    local,
    method_named,
    names_type,
    nested_type,
    qualified,
    segments,
    type_named,
)
from .providers import CALLBACK, PROMOTED, REFERENCED
from .types import annotation, array_of, bare, child_of, dimensions_of, primitive_value, type_arguments, written_type
from .words import OBJECT_METHODS

_CALLBACKS = ("lambda_expression", "method_reference")
_TESTS = ("==", "!=", "<", "<=", ">", ">=", "&&", "||")
_LONGEST_SUM = 8  # operands of one chain whose types are looked at


def visit_as(low: JavaLowering, node: Node | None, wanted: Expr) -> Expr:
    """Reads a value where a type is expected, which is all that gives a lambda its parameters."""
    match node and node.type:
        case "lambda_expression" if node:
            return on_lambda_expression(low, node, wanted)
        case "method_reference" if node:
            return on_method_reference(low, node, wanted)
        case "parenthesized_expression":
            return visit_as(low, only_child(node), wanted)
        case "ternary_expression" if len(parts := children(node)) == 3:
            low.visit(parts[0])
            return low.union([visit_as(low, each, wanted) for each in parts[1:]])
    return low.visit(node)


on_parenthesized_expression = on_update_expression = transparent


def on_ternary_expression(low: JavaLowering, node: Node) -> Expr:
    return low.union(low.visit_all(node.named_children)[1:])


# Literals and operators


def on_decimal_integer_literal(low: JavaLowering, node: Node) -> Expr:
    return primitive_value(low, "long" if low.text(node)[-1:] in "lL" else "int")


on_hex_integer_literal = on_octal_integer_literal = on_binary_integer_literal = on_decimal_integer_literal


def on_decimal_floating_point_literal(low: JavaLowering, node: Node) -> Expr:
    return primitive_value(low, "float" if low.text(node)[-1:] in "fF" else "double")


on_hex_floating_point_literal = on_decimal_floating_point_literal


def on_character_literal(low: JavaLowering, node: Node) -> Expr:
    return primitive_value(low, "char")


def on_true(low: JavaLowering, node: Node) -> Expr:
    return primitive_value(low, "boolean")


on_false = on_true
on_null_literal = null
on_string_literal = quoted_string


def on_unary_expression(low: JavaLowering, node: Node) -> Expr:
    operand = low.visit(only_child(node))
    return primitive_value(low, "boolean") if low.code.startswith(b"!", node.start_byte) else _promoted(low, [operand])


def on_binary_expression(low: JavaLowering, node: Node) -> Expr:
    operator, operands = low.text(field(node, "operator")), []
    # A long sum is a deep tree, so it is not read by recursion.
    while node.type == "binary_expression" and low.text(field(node, "operator")) == operator:
        node, *rest = children(node)
        operands += rest
    operands = [node, *reversed(operands)]
    values = [low.visit(each) for each in operands]
    if operator in _TESTS:
        return primitive_value(low, "boolean")
    texts = [low.text_of(each) for each in values] if operator == "+" else []
    if all(each is None for each in texts):
        return _promoted(low, values[:1] if operator in ("<<", ">>", ">>>") else values)
    for value, operand in zip(values, operands, strict=True):
        low.refer_implicitly(value, "toString", point(operand))
    return low.joined(values)


def _promoted(low: JavaLowering, values: Sequence[Expr]) -> Expr:
    operands = tuple(dict.fromkeys(values))[:_LONGEST_SUM]
    if operands == (primitive_value(low, "int"),):
        return operands[0]
    return low.expr(Provided(PROMOTED, "", low.expr(Tuple(operands))))


def on_assignment_expression(low: JavaLowering, node: Node) -> Expr:
    target = low.visit(field(node, "left"))
    visit_as(low, field(node, "right"), target)
    return target


def on_cast_expression(low: JavaLowering, node: Node) -> Expr:
    wanted = low.union(map(partial(annotation, low), node.children_by_field_name("type")))
    visit_as(low, field(node, "value"), wanted)
    return wanted


def on_array_access(low: JavaLowering, node: Node) -> Expr:
    return low.expr(Element(low.visit_all(node.named_children)[0], INDEX))


def on_array_creation_expression(low: JavaLowering, node: Node) -> Expr:
    written = field(node, "type")
    low.visit_all(each for each in node.named_children if each != written)
    return array_of(low, annotation(low, written), dimensions_of(node))


# Names


def on_this(low: JavaLowering, node: Node) -> Expr:
    return next((body.this for body in enclosing(low)), UNKNOWN)


def on_super(low: JavaLowering, node: Node) -> Expr:
    return next((low.expr(Super(body.draft.expr)) for body in enclosing(low)), UNKNOWN)


def on_identifier(low: JavaLowering, node: Node, may_be_type: bool = False) -> Expr:
    name = low.text(node)
    if (value := local(low, name)) is not None:
        return value
    if may_be_type and names_type(low, name):
        named = value = type_named(low, name)
    else:
        named, value = field_named(low, name, may_be_type)
    low.refer(Mention.READ, named, point(node))
    return constant_text(low, named) or value


def constant_text(low: JavaLowering, named: Expr) -> Expr:
    """A string constant of this file gives its text, which frameworks read."""
    text = low.text_of(named)
    return UNKNOWN if text is None else low.expr(Text(text))


def read_receiver(low: JavaLowering, node: Node) -> Expr:
    return on_identifier(low, node, may_be_type=True) if node.type == "identifier" else low.visit(node)


def on_field_access(low: JavaLowering, node: Node) -> Expr:
    parts = segments(low, node)
    if (start := _package_length(low, parts)) > 0:
        value = qualified(low, list(map(low.text, parts[: start + 1])))
        low.refer(Mention.READ, value, point(parts[start]))
    else:
        value = read_receiver(low, parts[0])
    for before, part in itertools.pairwise(parts[start:]):
        if part.type == "this":
            value = next((each.this for each in enclosing(low) if each.draft.name == low.text(before)), UNKNOWN)
            continue
        named = nested_type(low, value, low.text(part))
        low.refer(Mention.READ, named, point(part), UNKNOWN, _last_word(low, before))
        field = (body := low.bodies.get(value)) and body.fields.get(low.text(part))
        value = named if named in low.bodies else constant_text(low, field.expr if field else UNKNOWN)
        value = value or field_value(low, named)
    return value


def _package_length(low: JavaLowering, parts: Sequence[Node]) -> int:
    """How many parts of a dotted name are a package's, as in `java.util.List`."""
    names = [low.text(each) for each in itertools.takewhile(lambda each: each.type == "identifier", parts)]
    length = next((at for at, name in enumerate(names) if name[:1].isupper()), 0)
    is_field = length == 1 and names[1].isupper() and len(names[1]) > 1
    return 0 if not length or is_field or is_variable(low, names[0]) or names_type(low, names[0]) else length


def _last_word(low: JavaLowering, node: Node) -> str:
    node = field(node, "field") or node
    return low.text(node) if node.type == "identifier" else ""


# Calls


def on_method_invocation(low: JavaLowering, node: Node) -> Expr:
    chain = [node]  # a builder's chain may be longer than the stack allows
    while (inner := field(chain[-1], "object")) is not None and inner.type == node.type:
        chain.append(inner)
    value = None if inner is None else read_receiver(low, inner)
    for link in reversed(chain):
        value = _invoke(low, link, value)
    return value or UNKNOWN


def _invoke(low: JavaLowering, node: Node, receiver: Expr | None) -> Expr:
    name, written = field(node, "name") or node, field(node, "object")
    spelled = low.text(name)
    if written is not None and written.type != "super" and child_of(node, "super"):
        # `Outer.super.f()` goes to the base of a class around, and `Interface.super.f()` to that interface.
        outer = (low.expr(Super(each.draft.expr)) for each in enclosing(low) if each.draft.expr == receiver)
        receiver = next(outer, None) or low.expr(Call(receiver or UNKNOWN))
    callee = method_named(low, spelled) if receiver is None else low.attribute(receiver, spelled)
    if spelled in OBJECT_METHODS:
        callee = low.first([callee, low.attribute(low.builtin("Object"), spelled)])
    listed = field(node, "arguments")
    explicit = type_arguments(low, field(node, "type_arguments"))
    call = Call(callee, read_arguments(low, callee, listed), type_arguments=explicit)
    low.refer(Mention.CALL, callee, point(name), expr := low.expr(call), _last_word(low, written or node))
    if low.hooks.for_call(spelled):
        return low.after_call(expr, call, spelled, point(name), children(listed))
    return expr


def read_arguments(
    low: JavaLowering, callee: Expr, listed: Node | None, explicit: tuple[Expr, ...] = ()
) -> tuple[Expr, ...]:
    """Callbacks are read last, since the other arguments choose the overload and bind its type variables."""
    nodes = children(listed)
    values = [
        UNKNOWN if each.type in _CALLBACKS else _argument(low, each, callee, at, len(nodes))
        for at, each in enumerate(nodes)
    ]
    for at, each in enumerate(nodes):
        if each.type in _CALLBACKS:
            so_far = low.expr(Call(callee, tuple(values), type_arguments=explicit))
            values[at] = visit_as(low, each, low.expr(Provided(CALLBACK, str(at), so_far)))
    return tuple(values)


def _argument(low: JavaLowering, node: Node, callee: Expr, position: int, count: int) -> Expr:
    if node.type in ("parenthesized_expression", "ternary_expression"):
        return visit_as(low, node, low.expr(Expected(callee, position, count)))
    return low.visit(node)


def construct(low: JavaLowering, receiver: Expr, listed: Node | None, at: Node) -> None:
    """A call of a constructor that is not written with the name of its class."""
    callee = low.attribute(receiver, CONSTRUCTOR)
    low.refer(Mention.CALL, callee, point(at), low.expr(Call(callee, read_arguments(low, callee, listed))))


def on_explicit_constructor_invocation(low: JavaLowering, node: Node) -> None:
    word = field(node, "constructor") or node
    low.visit(field(node, "object"))
    construct(low, low.visit(word) if word != node else UNKNOWN, field(node, "arguments"), word)


def on_lambda_expression(low: JavaLowering, node: Node, wanted: Expr = UNKNOWN) -> Expr:
    draft, listed = low.define_anonymous(Kind.FUNCTION), field(node, "parameters")
    with low.inside() as scope:
        scope.function = draft
        for at, entry in enumerate([listed] if listed and listed.type == "identifier" else children(listed)):
            name = low.text(field(entry, "name") or entry)
            declared = array_of(low, annotation(low, field(entry, "type")), dimensions_of(entry))
            draft.parameters.append(Parameter(name, ParameterKind.POSITIONAL_ONLY, False, declared))
            scope.declare(name).value = declared or (wanted and low.expr(ParameterOf(wanted, at)))
        body = field(node, "body")
        low.results[draft] = result = wanted and low.expr(Call(wanted, spread=True))
        value = visit_as(low, body, result)
        if body is not None and body.type != "block":
            draft.values.append(UNKNOWN if value == NOTHING else value)
        elif not draft.values and any(each.type == "throw_statement" for each in children(body)):
            draft.values.append(UNKNOWN)  # it never ends, so it may stand for a function with a result
    return draft.expr


def on_method_reference(low: JavaLowering, node: Node, wanted: Expr = UNKNOWN) -> Expr:
    written, name = children(node)[0], node.children[-1]
    last = segments(low, bare(written))[-1]
    is_type = written.type.endswith("_type") or (last.type.endswith("identifier") and names_type(low, low.text(last)))
    if name.type == "new" and written.type != "array_type":
        named, last = written_type(low, written)
        type_arguments(low, child_of(written, "type_arguments"))
        low.refer(Mention.READ, named, point(last))
        callee = low.attribute(named, CONSTRUCTOR)
        low.refer(Mention.IMPLICIT, callee, point(name), _standing_for(low, callee, wanted, STANDS_FOR))
        return named
    receiver = annotation(low, written) if is_type else read_receiver(low, written)
    if name.type == "new":
        return UNKNOWN
    callee = low.expr(Attribute(receiver, low.text(name)))
    call = _standing_for(low, callee, wanted, STANDS_FOR_WITH_RECEIVER if is_type else STANDS_FOR)
    low.refer(Mention.READ, callee, point(name), call, _last_word(low, written))
    return low.expr(Provided(REFERENCED, "", call))


def _standing_for(low: JavaLowering, callee: Expr, wanted: Expr, how: str) -> Expr:
    return low.expr(Call(callee, (), ((how, wanted),), spread=True))
