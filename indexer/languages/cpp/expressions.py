"""The expressions of C and C++."""

from collections.abc import Sequence

from tree_sitter import Node

from ....graph.model import Kind
from ...facts import Mention
from ...facts.expressions import (
    DEREFERENCE,
    INDEX,
    UNKNOWN,
    Builtin,
    Call,
    Element,
    Expr,
    InstanceOf,
    Provided,
    Text,
    Tuple,
)
from ..base.parts import null, quoted_string
from ..base.trees import children, field, only_child, point
from .declarators import bare, qualified_parts
from .dependent import BESIDE_ARGUMENTS
from .lowering import CppLowering
from .names import in_context, is_local, meaning, read_only, spelling, use
from .types import annotation, read_parameters, template_arguments

ARROW = "arrow"
_TESTS = ("==", "!=", "<", "<=", ">", ">=", "&&", "||", "!")


def on_identifier(low: CppLowering, node: Node) -> Expr:
    template_arguments(low, qualified_parts(node)[-1])
    return use(low, node, Mention.READ)


on_qualified_identifier = on_template_function = on_identifier


def on_this(low: CppLowering, node: Node) -> Expr:
    return next(iter(low.context.classes), UNKNOWN)


def on_number_literal(low: CppLowering, node: Node) -> Expr:
    text = low.text(node).lower()
    if "." in text:
        return low.builtin("c_float" if text.endswith("f") else "c_double")
    return low.builtin("c_long" if text.endswith(("l", "u")) else "c_int")


def on_char_literal(low: CppLowering, node: Node) -> Expr:
    return low.builtin("c_char")


def on_true(low: CppLowering, node: Node) -> Expr:
    return low.builtin("c_bool")


on_false = on_true
on_null = null
on_string_literal = quoted_string


def on_concatenated_string(low: CppLowering, node: Node) -> Expr:
    low.visit_all(node.named_children)
    return low.string("")


on_raw_string_literal = on_concatenated_string


def on_sizeof_expression(low: CppLowering, node: Node) -> Expr:
    low.visit_all(node.named_children)
    return low.builtin("c_long")


def on_parenthesized_expression(low: CppLowering, node: Node) -> Expr:
    return (low.visit_all(node.named_children) or [UNKNOWN])[-1]


on_comma_expression = on_update_expression = on_parenthesized_expression


def on_conditional_expression(low: CppLowering, node: Node) -> Expr:
    return low.union(low.visit_all(node.named_children)[1:])


def on_unary_expression(low: CppLowering, node: Node) -> Expr:
    operand = low.visit(field(node, "argument"))
    return low.builtin("c_bool") if low.code.startswith(b"!", node.start_byte) else operand


def on_binary_expression(low: CppLowering, node: Node) -> Expr:
    left, right = low.visit(field(node, "left")), low.visit(field(node, "right"))
    operator = field(node, "operator") or node
    operate(low, field(node, "left"), low.text(operator), operator, left, right)
    if low.text(operator) in _TESTS:
        return low.builtin("c_bool")
    return right if left == low.builtin("c_int") else left


def on_cast_expression(low: CppLowering, node: Node) -> Expr:
    value = low.visit(operand := field(node, "value"))
    declared = annotation(low, written := field(node, "type"))
    # `(handler_t) on_read` is still that function.
    is_global = operand is not None and operand.type == "identifier" and not is_local(low, operand)
    return low.union([declared, value]) if is_global and not low.text(written).endswith("*") else declared


def _is_pointer(low: CppLowering, node: Node | None) -> bool:
    return node is not None and (node.type == "this" or low.scope.find(low.text(node)) in low.pointers)


def is_constant(low: CppLowering, node: Node | None, through_pointer: bool = False) -> bool:
    """As far as this function shows it. What a field or a smart pointer points at is taken to be changeable."""
    if node is None or low.is_c:
        return False
    if node.type == "this":
        return low.context.is_const
    if node.type == "identifier":
        variable = low.scope.find(low.text(node))
        if variable is None:
            return low.context.is_const and not through_pointer
        return variable in low.constants and (variable in low.pointers or not through_pointer)
    if node.type == "call_expression":
        return "_cast<const " in low.text(node.named_children[0])[:30]
    if node.type == "parenthesized_expression":
        return is_constant(low, only_child(node), through_pointer)
    is_part = node.type in ("field_expression", "subscript_expression", "pointer_expression") and not through_pointer
    is_followed = low.text(field(node, "operator")) in ("->", "*")
    return is_part and is_constant(low, node.named_children[0], is_followed)


def operate(low: CppLowering, operand: Node | None, operator: str, at: Node, value: Expr, *others: Expr) -> None:
    """Notes the member or the function that an operator may stand for."""
    if low.is_c or _is_pointer(low, operand) or operator in ("&&", "||"):
        return
    name, ours = f"operator{operator}", [each for each in (value, *others) if _may_be_ours(low, each)]
    if value in ours:
        member = low.attribute(value, name)
        member = read_only(low, member) if is_constant(low, operand) else member
        low.refer(Mention.IMPLICIT, member, point(at), low.expr(Call(member, others)))
    if ours and operator not in ("=", "[]"):
        function = beside(low, name, (value, *others))
        low.refer(Mention.IMPLICIT, function, point(at), low.expr(Call(function, (value, *others))))


def _may_be_ours(low: CppLowering, value: Expr) -> bool:
    node = low.nodes.get(value)
    is_builtin = type(node) is InstanceOf and type(low.nodes.get(node.type)) is Builtin
    return node is not None and type(node) is not Text and not is_builtin


def beside(low: CppLowering, name: str, arguments: Sequence[Expr]) -> Expr:
    return low.expr(Provided(BESIDE_ARGUMENTS, name, low.expr(Tuple(tuple(arguments)))))


def _through(low: CppLowering, operand: Node | None, value: Expr, protocol: str) -> Expr:
    """What an operator gives if the value has it. Otherwise it is a pointer, which stands for its target."""
    if value == UNKNOWN or _is_pointer(low, operand):
        return value
    return low.first([low.expr(Element(value, protocol)), value])


def on_pointer_expression(low: CppLowering, node: Node) -> Expr:
    value = low.visit(operand := field(node, "argument"))
    return _through(low, operand, value, DEREFERENCE) if low.code.startswith(b"*", node.start_byte) else value


def on_subscript_expression(low: CppLowering, node: Node) -> Expr:
    operand, *indices = children(node)
    value = low.visit(operand)
    given = low.visit_all([each for part in indices for each in children(part)] if not low.is_c else indices)
    operate(low, operand, "[]", indices[0] if indices else node, value, *given)
    return _through(low, operand, value, INDEX)


def on_field_expression(low: CppLowering, node: Node) -> Expr:
    expr, name, receiver = member(low, node)
    low.refer(Mention.READ, expr, point(name), UNKNOWN, receiver)
    return expr


def member(low: CppLowering, node: Node) -> tuple[Expr, Node, str]:
    """The member, its name, and the last name of its receiver."""
    operand, named = node.named_children[0], field(node, "field") or node.named_children[-1]
    value, parts = low.visit(operand), qualified_parts(named)
    if low.text(field(node, "operator")) == "->":
        value = _through(low, operand, value, ARROW)
    expr = meaning(low, named) if len(parts) > 1 else low.attribute(value, spelling(low, bare(parts[0])))
    receiver = operand if operand.type == "identifier" else field(operand, "field")
    return expr, parts[-1], low.text(receiver).rstrip("_")


def on_lambda_expression(low: CppLowering, node: Node) -> Expr:
    draft, declarator = low.define_anonymous(Kind.FUNCTION), field(node, "declarator")
    with in_context(low, low.context._replace(owner=None)):
        low.scope.function = draft
        for capture in children(field(node, "captures")):
            if name := field(capture, "left"):
                value = low.visit(field(capture, "right"))
                low.scope.declare(low.text(name)).value = value
        read_parameters(low, draft, declarator and field(declarator, "parameters"))
        draft.declared = trailing_type(low, declarator)
        low.visit(field(node, "body"))
    return draft.expr


def trailing_type(low: CppLowering, function: Node | None) -> Expr:
    written = next((each for each in children(function) if each.type == "trailing_return_type"), None)
    return annotation(low, only_child(written))
