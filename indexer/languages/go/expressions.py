"""Go's expressions."""

from tree_sitter import Node

from ....graph.model import Kind
from ...facts import Mention
from ...facts.expressions import INDEX, ITERATE, SCALAR, UNKNOWN, Attribute, Call, Element, Expr, InstanceOf
from ..base.lowering import Callee, Lowering
from ..base.parts import null, quoted_string, scalar, transparent
from ..base.trees import children, field, only_child, point
from .types import annotation, read_signature, type_name

_NAMES = ("identifier", "type_identifier")
_SELECTORS = ("selector_expression", "qualified_type")


def on_identifier(low: Lowering, node: Node) -> Expr:
    return low.read_name(low.text(node), point(node), Mention.READ)


on_int_literal = on_float_literal = on_rune_literal = on_true = on_false = on_iota = scalar
on_nil = null
on_interpreted_string_literal = on_raw_string_literal = quoted_string
on_parenthesized_expression = on_literal_element = on_variadic_argument = transparent


def on_slice_type(low: Lowering, node: Node) -> Expr:
    return annotation(low, node)


on_map_type = on_channel_type = on_pointer_type = on_function_type = on_array_type = on_slice_type
on_type_identifier = on_qualified_type = on_generic_type = on_struct_type = on_slice_type


def on_unary_expression(low: Lowering, node: Node) -> Expr:
    operand = low.visit(field(node, "operand"))
    return low.expr(Element(operand, ITERATE)) if low.code.startswith(b"<-", node.start_byte) else operand


def on_binary_expression(low: Lowering, node: Node) -> Expr:
    left, right = low.visit(field(node, "left")), low.visit(field(node, "right"))
    operator = low.text(field(node, "operator"))
    if operator == "+" and (low.text_of(left) is not None or low.text_of(right) is not None):
        return low.concatenation([left, right], node)
    return SCALAR if operator in ("==", "!=", "<", "<=", ">", ">=") else right if left == SCALAR else left


def on_selector_expression(low: Lowering, node: Node) -> Expr:
    expr, _, at, receiver, _ = read_callee(low, node)
    low.refer(Mention.READ, expr, at, UNKNOWN, receiver)
    return expr


def on_index_expression(low: Lowering, node: Node) -> Expr:
    low.visit(field(node, "index"))
    return low.expr(Element(low.visit(field(node, "operand")), INDEX))


def on_slice_expression(low: Lowering, node: Node) -> Expr:
    return low.visit_all(node.named_children)[0]


def on_type_assertion_expression(low: Lowering, node: Node) -> Expr:
    low.visit(field(node, "operand"))
    return annotation(low, field(node, "type"))


def on_type_conversion_expression(low: Lowering, node: Node) -> Expr:
    written, operand = field(node, "type"), field(node, "operand")
    if written is not None and operand is not None and written.type == "generic_type":
        # `First[int](items)` reads like a conversion. A call of a type converts, so both are calls.
        return _call(low, node, written.named_children[0], [operand], written)
    low.visit(operand)
    return annotation(low, written)


def on_type_instantiation_expression(low: Lowering, node: Node) -> Expr:
    named, *arguments = children(node)
    low.visit_all(arguments)
    return type_name(low, named, Mention.READ)


def read_callee(low: Lowering, node: Node) -> Callee:
    if node.type in _NAMES:
        return low.named_callee(node)
    if node.type in _SELECTORS:
        first, last = node.named_children[0], node.named_children[-1]
        is_name = first.type in ("identifier", "package_identifier")
        of = on_identifier(low, first) if is_name else low.visit(first)
        written = low.text(first if is_name else field(first, "field"))
        return low.expr(Attribute(of, name := low.text(last))), name, point(last), written, False
    if node.type == "index_expression":
        # Either a generic function with its type argument, or an item that is a function.
        low.visit(field(node, "index"))
        callee, name, at, receiver, aliased = read_callee(low, node.named_children[0])
        low.refer(Mention.CALL, low.expr(Element(callee, INDEX)), at, UNKNOWN, "", True)
        return callee, name, at, receiver, aliased
    return low.visit(node), "", point(node), "", True


def on_call_expression(low: Lowering, node: Node) -> Expr:
    function, nodes = node.named_children[0], children(field(node, "arguments"))
    if nodes and function.type == "identifier" and low.text(function) in ("new", "make"):
        low.visit_all(nodes[1:])
        return annotation(low, nodes[0])
    return _call(low, node, function, nodes, node)


def _call(low: Lowering, node: Node, function: Node, nodes: list[Node], generic: Node) -> Expr:
    callee, name, at, receiver, aliased = read_callee(low, function)
    with low.within():
        values = low.visit_all(nodes[:1])
        if name in low.hooks.blocks and len(nodes) > 1:
            low.open_block(name, callee, low.text_of(values[0]), True, node)
        spread = bool(nodes) and nodes[-1].type == "variadic_argument"
        types = tuple(annotation(low, each) for each in children(field(generic, "type_arguments")))
        call = Call(callee, (*values, *low.visit_all(nodes[1:])), (), spread, False, types)
        expr = result = low.expr(call)
        if low.hooks.for_call(name):
            result = low.after_call(expr, call, name, at, nodes)
    if callee != UNKNOWN:
        low.refer(Mention.CALL, callee, at, expr, receiver, aliased)
    return result


def on_composite_literal(low: Lowering, node: Node) -> Expr:
    written = field(node, "type")
    is_named = written is not None and written.type in (*_NAMES, *_SELECTORS, "generic_type")
    value = annotation(low, written, Mention.CALL if is_named else Mention.TYPE)
    _literal_value(low, field(node, "body"), value)
    return value


def _literal_value(low: Lowering, node: Node | None, value: Expr) -> None:
    declared = low.nodes.get(value)
    container = low.dotted(declared.type) if type(declared) is InstanceOf else ""
    for element in children(node):
        item = low.expr(Element(value, INDEX))
        if type(declared) is InstanceOf and container in ("slice", "mapping") and declared.arguments:
            item = declared.arguments[-1]
        if element.type == "keyed_element":
            key, element = only_child(element), children(element)[-1]
            name = only_child(key)
            if name is not None and name.type == "identifier" and container not in ("slice", "mapping"):
                low.refer(Mention.READ, low.attribute(value, low.text(name)), point(name))
            else:
                low.visit(key)
        inner = only_child(element)
        if inner is not None and inner.type == "literal_value":
            _literal_value(low, inner, item)
        else:
            low.visit(element)


def on_func_literal(low: Lowering, node: Node) -> Expr:
    draft = low.define_anonymous(Kind.FUNCTION)
    scope = low.function_scope(draft, low.scope)
    read_signature(low, draft, node, scope)
    # Names are declared before they are used, so the body need not wait.
    with low.inside(scope):
        low.visit(field(node, "body"))
    return draft.expr
