"""C#'s expressions."""

import re

from tree_sitter import Node

from ...facts import Mention
from ...facts.expressions import (
    AWAIT,
    NOTHING,
    UNKNOWN,
    Builtin,
    Call,
    Element,
    Expr,
    InstanceOf,
    Provided,
    Self,
    Super,
)
from ..base.lowering import Callee
from ..base.parts import null
from ..base.trees import children, field, only_child, point
from .calls import arguments_in, call_implicitly, create, hand_on, index, item_of, method_group, set_member
from .functions import LAMBDAS, open_lambda, read_lambda
from .lowering import CSharpLowering
from .names import (
    SIMPLE_NAMES,
    annotation,
    arguments_of,
    arity_of,
    name_of,
    object_of,
    part,
    point_of,
    simple_name,
    simple_type,
    tuple_of,
    type_name,
    word_of,
)
from .vocabulary import STATIC_SIDE
from .words import PREDEFINED

_ACCESSES = ("member_access_expression", "member_binding_expression")
_BOUND = "<bound>"  # what stands before a `?.`
_TRUTHS = frozenset({"==", "!=", "<", "<=", ">", ">=", "&&", "||"})
_SUFFIXES = {"u": "UInt32", "l": "Int64", "ul": "UInt64", "lu": "UInt64", "f": "Single", "m": "Decimal"}


def operands(node: Node) -> list[Node]:
    """The grammar gives `this` and `base` no name."""
    return [each for each in node.children if (each.is_named and not each.is_extra) or each.type in ("this", "base")]


def typed(low: CSharpLowering, node: Node | None, expected: Expr) -> Expr:
    """An expression in a place that asks for a type, which some have no other way to know."""
    if node is None:
        return UNKNOWN
    match node.type:
        case "implicit_object_creation_expression":
            return create(low, node, expected)
        case kind if kind in LAMBDAS:
            return read_lambda(low, node, *open_lambda(low, node), expected)
        case "declaration_expression":
            return low.bind(node, expected)
        case "initializer_expression" | "collection_expression":
            items = [typed(low, each, item_of(low, expected)) for each in children(node)]
            return expected or low.builtin("Array", low.union(items))
        case "parenthesized_expression" | "collection_element" | "expression_element" | "ref_expression":
            return typed(low, next(iter(operands(node)), None), expected)
        case "conditional_expression":
            condition, *options = operands(node)
            low.visit(condition)
            return low.union([typed(low, each, expected) for each in options])
        case "switch_expression":
            return low.switch(node, expected)
        case "binary_expression" if low.text(field(node, "operator")) == "??":
            left = low.visit(field(node, "left"))
            return low.fallback(left, typed(low, field(node, "right"), expected or left))
        case _:
            value = low.visit(node)
            if expected and (read := method_group(low, node, value)) is not None:
                hand_on(low, read, expected)
            return value


def on_conditional_expression(low: CSharpLowering, node: Node) -> Expr:
    return typed(low, node, UNKNOWN)


on_parenthesized_expression = on_switch_expression = on_declaration_expression = on_conditional_expression
on_implicit_object_creation_expression = on_collection_expression = on_conditional_expression
on_initializer_expression = on_ref_expression = on_conditional_expression

# Names


def read_callee(low: CSharpLowering, node: Node) -> Callee:
    if node.type in SIMPLE_NAMES:
        name, at = word_of(low, name_of(node)), point_of(low, name_of(node))
        if (variable := low.scope.find(name)) is not None:
            return variable.value, name, at, "", not variable.is_name
        return simple_name(low, name, arity_of(node)), name, at, "", False
    if node.type not in _ACCESSES:
        return low.visit(node), "", point(node), "", True
    name, written = word_of(low, name_of(node)), field(node, "expression")
    bound = None if written else low.scope.find(_BOUND)
    of = bound.value if bound else _receiver(low, written, name)
    receiver = word_of(low, name_of(written)) if written and written.type in (*SIMPLE_NAMES, *_ACCESSES) else ""
    if written and low.text(written).removeprefix("global::").startswith("System") and "(" not in low.text(node):
        return _in_system(low, node, low.attribute(of, name)), name, point_of(low, name_of(node)), receiver, False
    return low.attribute(of, name), name, point_of(low, name_of(node)), receiver, False


def _in_system(low: CSharpLowering, node: Node, member: Expr) -> Expr:
    """The prelude has no namespaces."""
    is_called = node.parent is not None and node.parent.type == "invocation_expression"
    return member if is_called else low.first([member, low.expr(Builtin(word_of(low, name_of(node))))])


def _receiver(low: CSharpLowering, written: Node | None, member: str) -> Expr:
    name = word_of(low, written) if written and written.type == "identifier" else ""
    if written is None or not name[:1].isupper() or not low.scope.find(f"typed {name}") or low.scope.find(name):
        return low.visit(written)
    static = low.expr(Provided(STATIC_SIDE, name, low.attribute(simple_type(low, name), member)))
    low.refer(Mention.READ, expr := low.first([static, simple_name(low, name)]), point_of(low, written))
    return expr


def on_identifier(low: CSharpLowering, node: Node) -> Expr:
    expr, _, at, receiver, aliased = read_callee(low, node)
    arguments_of(low, node)
    if not aliased:
        low.refer(Mention.READ, expr, at, UNKNOWN, receiver)
    return expr


on_member_access_expression = on_member_binding_expression = on_identifier


def on_generic_name(low: CSharpLowering, node: Node) -> Expr:
    if node.parent is None or field(node.parent, "expression") != node:
        return on_identifier(low, node)
    arguments_of(low, node)
    return type_name(low, node)


def on_qualified_name(low: CSharpLowering, node: Node) -> Expr:
    arguments_of(low, node)
    return type_name(low, node)


on_alias_qualified_name = on_qualified_name


def on_predefined_type(low: CSharpLowering, node: Node) -> Expr:
    return low.expr(Builtin(PREDEFINED.get(low.text(node), "Object")))


def on_array_type(low: CSharpLowering, node: Node) -> Expr:
    return annotation(low, node)


on_nullable_type = on_tuple_type = on_pointer_type = on_array_type


def on_this(low: CSharpLowering, node: Node) -> Expr:
    return low.scope.this


def on_base(low: CSharpLowering, node: Node) -> Expr:
    return low.expr(Super(this.type)) if type(this := low.nodes.get(low.scope.this)) is Self else UNKNOWN


def on_conditional_access_expression(low: CSharpLowering, node: Node) -> Expr:
    parts = operands(node)
    receiver, variable = low.visit(parts[0]), low.scope.declare(_BOUND)
    outer, variable.value = variable.value, receiver
    value = low.visit(parts[-1])
    variable.value = outer
    return value


def on_element_access_expression(low: CSharpLowering, node: Node) -> Expr:
    return index(low, low.visit(node.children[0]), field(node, "subscript") or node)


def on_element_binding_expression(low: CSharpLowering, node: Node) -> Expr:
    return index(low, bound.value if (bound := low.scope.find(_BOUND)) else UNKNOWN, node)


# Literals


on_null_literal = null


def on_throw_expression(low: CSharpLowering, node: Node) -> Expr:
    low.visit(only_child(node))
    return NOTHING


def on_boolean_literal(low: CSharpLowering, node: Node) -> Expr:
    return low.builtin("Boolean")


def on_character_literal(low: CSharpLowering, node: Node) -> Expr:
    return low.builtin("Char")


def on_integer_literal(low: CSharpLowering, node: Node) -> Expr:
    return low.builtin(_SUFFIXES.get(re.sub(r"[^ul]", "", low.text(node).lower()), "Int32"))


def on_real_literal(low: CSharpLowering, node: Node) -> Expr:
    return low.builtin(_SUFFIXES.get(low.text(node)[-1:].lower(), "Double"))


def on_string_literal(low: CSharpLowering, node: Node) -> Expr:
    text = low.text(node) if node.end_byte - node.start_byte < 400 else ""
    return low.builtin("ReadOnlySpan") if text.endswith("u8") else low.spelled(text.lstrip("@").strip('"'), node)


on_verbatim_string_literal = on_raw_string_literal = on_string_literal


def on_interpolated_string_expression(low: CSharpLowering, node: Node) -> Expr:
    parts: list[str | Expr] = []
    for each in node.named_children:
        if each.type == "interpolation":
            parts += low.visit_all(operands(each)[1:])[:1] or [UNKNOWN]
        elif each.type == "string_content":
            parts.append(low.text(each))
    return low.joined(parts)


def on_tuple_expression(low: CSharpLowering, node: Node) -> Expr:
    arguments = arguments_in(node)
    names = [word_of(low, each.keyword) or _projected(low, each.value) for each in arguments]
    return tuple_of(low, names, [low.visit(each.value) for each in arguments])


def _projected(low: CSharpLowering, value: Node) -> str:
    """The name that a member takes from its value."""
    return word_of(low, name_of(value)) if value.type in ("identifier", *_ACCESSES) else ""


def on_anonymous_object_creation_expression(low: CSharpLowering, node: Node) -> Expr:
    names, values, given = [], [], ""
    for each in operands(node):
        if each.next_sibling is not None and each.next_sibling.type == "=":
            given = word_of(low, each)
        else:
            names.append(given or _projected(low, each))
            values.append(low.visit(each))
            given = ""
    return object_of(low, names, values)


def on_array_creation_expression(low: CSharpLowering, node: Node) -> Expr:
    declared = annotation(low, field(node, "type"))
    return typed(low, part(node, "initializer_expression"), declared) or declared


on_implicit_array_creation_expression = on_stackalloc_expression = on_array_creation_expression


def on_with_expression(low: CSharpLowering, node: Node) -> Expr:
    original, *changes = operands(node)
    value = low.visit(original)
    for parts in filter(None, map(operands, changes)):
        set_member(low, value, parts[0], parts[-1])
    return value


# Operators


def on_cast_expression(low: CSharpLowering, node: Node) -> Expr:
    declared = annotation(low, field(node, "type"))
    typed(low, field(node, "value"), declared)
    return declared


def on_as_expression(low: CSharpLowering, node: Node) -> Expr:
    low.visit(field(node, "left"))
    return annotation(low, field(node, "right"))


def on_default_expression(low: CSharpLowering, node: Node) -> Expr:
    return annotation(low, field(node, "type"))


def on_typeof_expression(low: CSharpLowering, node: Node) -> Expr:
    return low.builtin("Type", annotation(low, field(node, "type")))


def on_await_expression(low: CSharpLowering, node: Node) -> Expr:
    awaited = low.visit(next(iter(operands(node)), None))
    low.refer_implicitly(awaited, "GetAwaiter", point(node))
    return low.expr(Element(awaited, AWAIT))


def on_prefix_unary_expression(low: CSharpLowering, node: Node) -> Expr:
    value = low.visit(next(iter(operands(node)), None))
    return low.builtin("Boolean") if node.children[0].type == "!" else value


on_postfix_unary_expression = on_checked_expression = on_prefix_unary_expression


def on_binary_expression(low: CSharpLowering, node: Node) -> Expr:
    sign = field(node, "operator") or node
    if sign.type == "??":
        return typed(low, node, UNKNOWN)
    left, right = low.visit(field(node, "left")), low.visit(field(node, "right"))
    if sign.type == "+" and (low.text_of(left) is not None or low.text_of(right) is not None):
        return low.joined([left, right])
    if sign.type not in ("&&", "||") and NOTHING not in (left, right):
        call = low.expr(Call(low.attribute(left, name := f"operator {sign.type}"), (left, right)))
        call_implicitly(low, left, name, point(sign), call)
    return low.builtin("Boolean") if sign.type in _TRUTHS else right if left == low.builtin("Int32") else left


def on_assignment_expression(low: CSharpLowering, node: Node) -> Expr:
    left, right = field(node, "left") or node, field(node, "right")
    if left.type in ("tuple_expression", "declaration_expression"):
        return low.bind(left, low.visit(right))
    target = low.visit(left) if left != node else UNKNOWN
    value = typed(low, right, target)
    variable = low.scope.find(word_of(low, left)) if left.type == "identifier" else None
    # What `var` took from a `new` was the exact class, which it need not be any longer.
    if variable is not None and type(made := low.nodes.get(target)) is Call and made.constructs:
        variable.value = low.expr(InstanceOf(made.callee, made.type_arguments))
    return target or value
