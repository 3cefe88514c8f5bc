"""Rust's expressions. A variable keeps its type, so branches need no attention."""

from collections.abc import Sequence

from tree_sitter import Node

from ...facts import Mention
from ...facts.expressions import DEREFERENCE, ITERATE, NOTHING, SCALAR, UNKNOWN, Call, Element, Expr, Tuple
from ..base.parts import awaited, scalar
from ..base.trees import children, field, only_child, point
from .calls import completed, read_callee, written_last
from .conversions import error_of, expect, may_depend, operator_impl, refer_to_conversion
from .lowering import RustLowering
from .names import name_of, standard
from .patterns import bind, constructed, field_of, item_at, made_by, payload
from .types import annotation, types_in
from .vocabulary import REST_OF_FIELDS, TRY

_OPERATORS = {"+": "add", "-": "sub", "*": "mul", "/": "div", "%": "rem", "&": "bitand", "|": "bitor", "^": "bitxor"}
_OPERATORS |= {"<<": "shl", ">>": "shr"}
_COMPARISONS = {"==": "eq", "!=": "eq", **dict.fromkeys(("<", "<=", ">", ">="), "partial_cmp")}
_RANGES = {
    "x..=x": "RangeInclusive",
    "x..": "RangeFrom",
    "..x": "RangeTo",
    "..=x": "RangeToInclusive",
    "..": "RangeFull",
}


def on_identifier(low: RustLowering, node: Node) -> Expr:
    expr, name, at, receiver, is_local = read_callee(low, node)
    if not is_local:
        low.refer(Mention.READ, expr, at, UNKNOWN, receiver)
    return made_by(low, expr) if name[:1].isupper() else expr


on_self = on_scoped_identifier = on_identifier


def on_generic_function(low: RustLowering, node: Node) -> Expr:
    types_in(low, field(node, "type_arguments"))
    return low.visit(field(node, "function"))


on_integer_literal = on_float_literal = on_unit_expression = scalar


def on_boolean_literal(low: RustLowering, node: Node) -> Expr:
    return standard(low, "bool")


def on_char_literal(low: RustLowering, node: Node) -> Expr:
    return standard(low, "u8" if low.code.startswith(b"b", node.start_byte) else "char")


def on_string_literal(low: RustLowering, node: Node) -> Expr:
    return standard(low, "Slice", SCALAR) if low.code.startswith(b"b", node.start_byte) else low.string("")


on_raw_string_literal = on_string_literal


def on_label(low: RustLowering, node: Node) -> None:
    """It names no item."""


on_lifetime = on_attribute_item = on_inner_attribute_item = on_label


def on_parenthesized_expression(low: RustLowering, node: Node) -> Expr:
    return low.visit(next(reversed(children(node)), None))


def on_unary_expression(low: RustLowering, node: Node) -> Expr:
    """One `*` mostly takes a reference away, which changes nothing here. A second goes through a pointer."""
    value = low.visit(only_child(node))
    is_second = low.code.startswith(b"**", node.start_byte)
    return low.fallback(low.expr(Element(value, DEREFERENCE)), value) if is_second else value


on_reference_expression = on_else_clause = on_parenthesized_expression
on_unsafe_block = on_const_block = on_async_block = on_parenthesized_expression


def on_expression_statement(low: RustLowering, node: Node) -> Expr:
    value = low.visit(only_child(node))
    return value if node.child_count == 1 else NOTHING


def on_return_expression(low: RustLowering, node: Node) -> Expr:
    if node.type == "return_expression" and low.scope.function is not None:
        expect(low, only_child(node), low.scope.function.declared)
    low.visit_all(node.named_children)
    return NOTHING


on_break_expression = on_continue_expression = on_return_expression


def on_binary_expression(low: RustLowering, node: Node) -> Expr:
    left, right = low.visit(field(node, "left")), low.visit(field(node, "right"))
    operator = field(node, "operator") or node
    method = _operate(low, left, _OPERATORS.get(operator.type) or _COMPARISONS.get(operator.type), right, operator)
    if operator.type not in _OPERATORS:
        return standard(low, "bool")
    return right if left == SCALAR else low.fallback(method and low.expr(Call(method, (right,))), left)


def on_compound_assignment_expr(low: RustLowering, node: Node) -> None:
    left, right = low.visit(field(node, "left")), low.visit(field(node, "right"))
    operator = field(node, "operator") or node
    _operate(low, left, f"{_OPERATORS.get(operator.type[:-1])}_assign", right, operator)


def _operate(low: RustLowering, left: Expr, name: str | None, right: Expr, operator: Node) -> Expr:
    if method := operator_impl(low, left, name, right) if name else UNKNOWN:
        low.refer(Mention.IMPLICIT, method, point(operator))
    return method


def on_assignment_expression(low: RustLowering, node: Node) -> None:
    left, right = field(node, "left"), field(node, "right")
    expect(low, right, known := low.visit(left))
    value = low.visit(right)
    if variable := low.scope.find(name_of(low, left)):
        # `let mut best = None` learns its type from what is assigned later.
        variable.value = variable.declared or low.union([*filter(None, [known]), value])


def on_type_cast_expression(low: RustLowering, node: Node) -> Expr:
    low.visit(field(node, "value"))
    return annotation(low, field(node, "type"))


def on_try_expression(low: RustLowering, node: Node) -> Expr:
    value, function = low.visit(only_child(node)), low.scope.function
    if function is not None and function.declared and value != UNKNOWN:
        refer_to_conversion(low, error_of(low, value), error_of(low, function.declared), point(node.children[-1]))
    return low.expr(Element(value, TRY))


on_await_expression = awaited


def on_index_expression(low: RustLowering, node: Node) -> Expr:
    value, index = low.visit_all(node.named_children)[0], children(node)[-1]
    low.refer_implicitly(value, "index", point(index))
    return value if index.type == "range_expression" else low.expr(Call(low.attribute(value, "index")))


def on_range_expression(low: RustLowering, node: Node) -> Expr:
    ends = low.visit_all(node.named_children)
    form = "".join("x" if each.is_named else each.type for each in node.children if not each.is_extra)
    return standard(low, _RANGES.get(form, "Range"), next((each for each in ends if each != SCALAR), SCALAR))


def on_tuple_expression(low: RustLowering, node: Node) -> Expr:
    return low.expr(Tuple(tuple(low.visit_all(node.named_children))))


def on_array_expression(low: RustLowering, node: Node) -> Expr:
    return standard(low, "Slice", next(iter(low.visit_all(node.named_children)), UNKNOWN))


def on_field_expression(low: RustLowering, node: Node) -> Expr:
    of, name = node.named_children[0], field(node, "field") or node
    value = low.visit(of)
    if name.type == "integer_literal":
        return item_at(low, value, int(digits) if (digits := low.text(name)).isdecimal() else -1)
    expr = field_of(low, value, name_of(low, name))
    low.refer(Mention.READ, expr, point(name), UNKNOWN, written_last(low, of))
    return expr


def on_struct_expression(low: RustLowering, node: Node) -> Expr:
    entries = children(field(node, "body"))
    names = {each: name for each in entries if (name := _field_given(each))}
    keywords = [name_of(low, each) for each in names.values()]
    keywords += [REST_OF_FIELDS for each in entries if each.type == "base_field_initializer"]
    made, variant = constructed(low, node.named_children[0], Mention.CALL, keywords)
    for each in entries:
        if name := names.get(each):
            low.refer(Mention.KEY, field_of(low, made, name_of(low, name)), point(name))
        if may_depend(low, each):
            expect(low, children(each)[-1], payload(low, made, made, variant, name_of(low, name)) if name else made)
        low.visit(each)
    return made


def on_let_declaration(low: RustLowering, node: Node) -> Expr:
    pattern, written, given = map(node.child_by_field_name, ("pattern", "type", "value"))
    expect(low, given, declared := annotation(low, written))
    value = low.visit(given)
    low.visit(field(node, "alternative"))
    declared = completed(low, declared, written, value)
    bind(low, pattern, low.fallback(declared, value))
    if variable := low.scope.variables.get(name_of(low, pattern)):
        variable.declared = declared
    return NOTHING


on_let_condition = on_let_declaration


def on_if_expression(low: RustLowering, node: Node) -> Expr:
    with low.inside():
        low.visit(field(node, "condition"))
        taken = low.visit(field(node, "consequence") or field(node, "body"))
    return any_of(low, [taken, low.visit(field(node, "alternative"))])


on_while_expression = on_if_expression


def on_for_expression(low: RustLowering, node: Node) -> Expr:
    source = field(node, "value") or node
    items = low.visit(source) if source != node else UNKNOWN
    for method in ("into_iter", "next"):
        low.refer_implicitly(items, method, point(source))
    with low.inside():
        bind(low, field(node, "pattern"), low.expr(Element(items, ITERATE)))
        low.visit(field(node, "body"))
    return NOTHING


def on_match_expression(low: RustLowering, node: Node) -> Expr:
    subject, results = low.visit(field(node, "value")), []
    for arm in children(field(node, "body")):
        with low.inside():
            if pattern := field(arm, "pattern"):
                bind(low, pattern.children[0] if pattern.child_count else None, subject)
                low.visit(field(pattern, "condition"))
            results.append(low.visit(field(arm, "value") or arm))
    return any_of(low, results)


def any_of(low: RustLowering, branches: Sequence[Expr]) -> Expr:
    """They all have one type, so the first that is known will do."""
    value = NOTHING
    for each in reversed([each for each in branches if each not in (NOTHING, UNKNOWN)][:4]):
        value = low.fallback(each, value)
    return UNKNOWN if value == NOTHING and UNKNOWN in branches else value


def _field_given(entry: Node) -> Node | None:
    return children(entry)[-1] if entry.type == "shorthand_field_initializer" else field(entry, "field")
