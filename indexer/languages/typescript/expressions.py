"""The expressions of TypeScript and JavaScript."""

from tree_sitter import Node

from ...channels import clients
from ...facts import WHOLE_MODULE, Mention, Point
from ...facts.builder import LONGEST_TEXT
from ...facts.expressions import (
    AWAIT,
    HOLE,
    INDEX,
    ITERATE,
    NOTHING,
    SCALAR,
    UNKNOWN,
    Attribute,
    Builtin,
    Call,
    ClassOf,
    Element,
    Expected,
    Expr,
    Import,
    InstanceOf,
    ParameterOf,
    Super,
    Tuple,
)
from ...facts.scopes import Outcome
from ..base.lowering import Callee
from ..base.parts import awaited, null, quoted_string, scalar, skip, variable_read
from ..base.trees import children, field, only_child, point
from .lowering import TypeScriptLowering
from .types import annotation, type_arguments

FUNCTIONS = frozenset({"arrow_function", "function_expression", "generator_function"})
_WRAPPERS = frozenset({"parenthesized_expression", "as_expression", "satisfies_expression", "non_null_expression"})
_TYPED_BY_CONTEXT = FUNCTIONS | _WRAPPERS | {"object", "array", "ternary_expression"}


def unwrapped(node: Node | None) -> Node | None:
    while node is not None and node.type in _WRAPPERS:
        node = only_child(node)
    return node


def typed(low: TypeScriptLowering, node: Node | None, expected: Expr, label: str | None = None) -> Expr:
    """Read an expression where a value of a known type is expected, which types its callbacks and objects."""
    if node is None or node.type not in _TYPED_BY_CONTEXT:
        return low.visit(node)
    if node.type in FUNCTIONS:
        return low.function_value(node, expected)
    if node.type == "object":
        return low.object_value(node, expected, label)
    parts = children(node)
    if node.type == "array":
        element = low.expr(Element(expected, ITERATE)) if expected else UNKNOWN
        low.items = [typed(low, part, element) for part in parts]
        return low.builtin("Array", low.union(low.items))
    if node.type == "ternary_expression":
        low.visit(parts[0])
        return low.union([typed(low, part, expected, label) for part in parts[1:]])
    asserted = annotation(low, parts[1]) if len(parts) > 1 else UNKNOWN
    value = typed(low, only_child(node), asserted or expected, label)
    return low.fallback(asserted, value) if node.type == "as_expression" else value


def on_object(low: TypeScriptLowering, node: Node) -> Expr:
    return typed(low, node, UNKNOWN)


on_array = on_ternary_expression = on_parenthesized_expression = on_non_null_expression = on_object
on_as_expression = on_satisfies_expression = on_object
on_arrow_function = on_function_expression = on_generator_function = on_object


def on_type_assertion(low: TypeScriptLowering, node: Node) -> Expr:
    types, value = children(node)[0], children(node)[-1]
    return low.fallback(annotation(low, only_child(types)), low.visit(value))


def on_instantiation_expression(low: TypeScriptLowering, node: Node) -> Expr:
    type_arguments(low, node)
    return low.visit(only_child(node))


def on_type_annotation(low: TypeScriptLowering, node: Node) -> Expr:
    return annotation(low, node)


on_identifier = on_shorthand_property_identifier = variable_read


def on_this(low: TypeScriptLowering, node: Node) -> Expr:
    return low.scope.this


def on_super(low: TypeScriptLowering, node: Node) -> Expr:
    if low.scope.type is None:
        return UNKNOWN
    expr = low.expr(Super(low.scope.type.expr))
    return low.expr(ClassOf(expr)) if type(low.nodes.get(low.scope.this)) is ClassOf else expr


on_number = on_true = on_false = scalar
on_null = on_undefined = on_comment = null


def on_regex(low: TypeScriptLowering, node: Node) -> Expr:
    return low.builtin("RegExp")


on_string = quoted_string


def on_template_string(low: TypeScriptLowering, node: Node) -> Expr:
    parts = [
        low.visit(only_child(part)) if part.type == "template_substitution" else low.text(part)
        for part in node.named_children
    ]
    if all(isinstance(each, str) for each in parts):
        return low.spelled(low.text(node)[1:-1], node)
    return low.concatenation(parts, node)


def on_member_expression(low: TypeScriptLowering, node: Node) -> Expr:
    of, name, at, receiver = _split_member(low, node)
    if name in ("prototype", "constructor"):
        return low.expr(InstanceOf(of) if name == "prototype" else ClassOf(of))
    expr = low.expr(Attribute(of, name))
    is_import = low.code.startswith(b"require(", node.start_byte) and type(low.nodes.get(of)) is Import
    low.refer(Mention.IMPORT if is_import else Mention.READ, expr, at, UNKNOWN, receiver)
    return expr


def _split_member(low: TypeScriptLowering, node: Node) -> tuple[Expr, str, Point, str]:
    parts = node.named_children
    first, last = parts[0], parts[-1]
    written = first if first.type == "identifier" else field(first, "property")
    return low.visit(first), low.text(last), point(last), low.text(written)


def on_subscript_expression(low: TypeScriptLowering, node: Node, is_called: bool = False) -> Expr:
    of, index = low.visit(field(node, "object")), field(node, "index")
    name = low.text_of(low.visit(index))
    if index is not None and name and HOLE not in name:
        expr = low.attribute(of, name)
        low.refer(Mention.STRING, expr, point(index))
        return expr
    if index is not None and index.type == "identifier" and _may_be_a_symbol(low, index):
        # A member that is declared as `[key]() {}` has that for its name.
        low.refer(Mention.STRING, low.attribute(of, f"[{low.text(index)}]"), point(node.children[-3]))
    if index is not None and (of == low.scope.this or name or (is_called and index.type != "number")):
        low.refer(Mention.DYNAMIC, low.attribute(of, name or HOLE), point(index), aliased=is_called)
    written = low.text(index) if index is not None and index.type == "number" else ""
    return low.expr(Element(of, INDEX, int(written) if written.isdecimal() and len(written) < 3 else -1))


def _may_be_a_symbol(low: TypeScriptLowering, key: Node) -> bool:
    """An import, or a constant that `Symbol()` makes."""
    variable = low.scope.find(low.text(key))
    if variable is None or variable.symbol is None:
        return variable is not None and type(low.nodes.get(variable.value)) is Import
    return "= Symbol" in variable.symbol.signature


def read_callee(low: TypeScriptLowering, node: Node) -> Callee:
    while node.type == "non_null_expression":
        node = node.named_children[0]
    if node.type == "identifier":
        return low.named_callee(node)
    if node.type == "member_expression":
        of, name, at, receiver = _split_member(low, node)
        return low.expr(ClassOf(of) if name == "constructor" else Attribute(of, name)), name, at, receiver, False
    if node.type == "subscript_expression":
        return on_subscript_expression(low, node, True), "", point(node), "", True
    if node.type == "super":
        return low.attribute(on_super(low, node), "constructor"), "super", point(node), "", True
    # `test.each(rows)("title", ...)` goes by the name `each`.
    inner = field(node, "function") if node.type == "call_expression" else None
    return low.visit(node), low.text(inner and field(inner, "property")), point(node), "", True


def read_call(low: TypeScriptLowering, node: Node, mention: int = Mention.CALL) -> Expr:
    function, listed = node.named_children[0], field(node, "arguments")
    nodes = [listed] if listed is not None and listed.type != "arguments" else children(listed)
    if function.type == "await_expression":
        # The grammar reads `await f<T>(x)` as a call of `await f`.
        return low.expr(Element(_call(low, node, only_child(function) or function, nodes, mention), AWAIT))
    if nodes and nodes[0].type == "string" and low.text(function) in ("import", "require"):
        module = low.text(nodes[0])[1:-1]
        low.refer(Mention.IMPORT, whole := low.expr(Import(module)), point(nodes[0]))
        return low.builtin("Promise", whole) if function.type == "import" else low.expr(Import(module, WHOLE_MODULE))
    return _call(low, node, function, nodes, mention)


on_new_expression = read_call


def _call(low: TypeScriptLowering, node: Node, function: Node, nodes: list[Node], mention: int) -> Expr:
    callee, name, at, receiver, aliased = read_callee(low, function)
    with low.within():
        if name in low.hooks.blocks and (
            len(nodes) > 1 or (nodes and not receiver and function.type == "member_expression")
        ):
            title = " ".join(low.text(nodes[0]).strip("'\"`").split())[:LONGEST_TEXT]
            is_written = nodes[0].type in ("string", "template_string")
            has_callback = any(each.type in FUNCTIONS for each in nodes)
            low.open_block(name, callee, title if is_written else f"${{{title}}}", has_callback, node)
        arguments: list[Expr] = []
        spread = False
        for position, argument in enumerate(nodes):
            spread = spread or argument.type == "spread_element"
            if argument.type in _TYPED_BY_CONTEXT:
                value = typed(low, argument, low.expr(Expected(callee, position, len(nodes))))
            else:
                value = low.visit(argument)
            if not spread:
                arguments.append(value)
        call = Call(callee, tuple(arguments), (), spread, node.type == "new_expression", type_arguments(low, node))
        expr = result = low.expr(call)
        if low.hooks.for_call(name):
            result = low.after_call(expr, call, name, at, nodes)
    if callee != UNKNOWN:
        low.refer(mention, callee, at, expr, receiver, aliased)
    if name in ("call", "apply", "bind") and not aliased and type(member := low.nodes.get(callee)) is Attribute:
        return _through_function_method(low, member, function, result)
    if name == "all" and receiver == "Promise" and len(nodes) == 1 and nodes[0].type == "array":
        return low.builtin("Promise", low.expr(Tuple(tuple(low.expr(Element(each, AWAIT)) for each in low.items))))
    if name == "push" and arguments and function.type == "member_expression":
        _push(low, function.named_children[0], arguments[0])
    return result


def _through_function_method(low: TypeScriptLowering, method: Attribute, written: Node, result: Expr) -> Expr:
    """`f.call(...)` calls `f`, and `f.bind(...)` stands for it."""
    if method.name == "bind":
        return low.fallback(result, method.of)
    function = written.named_children[0]
    call = low.expr(Call(method.of, spread=True))
    low.refer(Mention.IMPLICIT, method.of, point(field(function, "property") or function), call)
    return low.fallback(result, call)


def _push(low: TypeScriptLowering, array: Node, item: Expr) -> None:
    variable = low.scope.find(low.text(array)) if array.type == "identifier" else None
    if variable is not None and not variable.declared and variable.value == low.builtin("Array", NOTHING):
        variable.value = low.builtin("Array", item)


on_await_expression = awaited


def on_spread_element(low: TypeScriptLowering, node: Node) -> Expr:
    return low.expr(Element(low.visit(only_child(node)), ITERATE))


def on_sequence_expression(low: TypeScriptLowering, node: Node) -> Expr:
    return low.visit_all(node.named_children)[-1]


def on_yield_expression(low: TypeScriptLowering, node: Node) -> None:
    value = low.visit(only_child(node))
    if low.code.startswith(b"yield*", node.start_byte):
        value = low.expr(Element(value, ITERATE))
    if low.scope.function is not None:
        low.scope.function.yields.append(value)


def on_unary_expression(low: TypeScriptLowering, node: Node) -> Expr:
    low.visit(only_child(node))
    return SCALAR


def on_binary_expression(low: TypeScriptLowering, node: Node) -> Expr:
    left, right = low.visit(field(node, "left")), low.visit(field(node, "right"))
    operator = low.text(field(node, "operator"))
    if operator in ("||", "??"):
        return low.union([left, right])
    if operator == "+" and (low.text_of(left) is not None or low.text_of(right) is not None):
        return low.concatenation([left, right], node)
    return right if operator == "&&" else SCALAR


def narrowing(low: TypeScriptLowering, condition: Node | None) -> tuple[Outcome, Outcome]:
    """What `instanceof` shows about variables where the condition is true, and where it is false."""
    condition = unwrapped(condition)
    if condition is None or low.code.find(b"instanceof", condition.start_byte, condition.end_byte) < 0:
        return {}, {}
    left, right = field(condition, "left"), field(condition, "right")
    match low.text(field(condition, "operator")):
        case "!":
            if_false, if_true = narrowing(low, only_child(condition))
            return if_true, if_false
        case "&&":
            return narrowing(low, left)[0] | narrowing(low, right)[0], {}
        case "||":
            return {}, narrowing(low, left)[1] | narrowing(low, right)[1]
        case "instanceof":
            variable, named = low.scope.find(low.text(left)), low.scope.find(low.text(right))
            if variable is not None and not variable.is_name:
                shown = named.value if named else low.expr(Builtin(low.text(right)))
                return {variable: low.expr(InstanceOf(shown))}, {}
    return {}, {}


def on_jsx_opening_element(low: TypeScriptLowering, node: Node) -> None:
    name = field(node, "name")
    # A tag in lower case is an element of the platform, whatever is in scope.
    if name is not None and (name.type == "member_expression" or not low.text(name)[:1].islower()):
        callee, _, at, receiver, aliased = read_callee(low, name)
        low.refer(Mention.CALL, callee, at, low.expr(Call(callee, spread=True)), receiver, aliased)
        properties = low.expr(ParameterOf(callee, 0))
        for key in filter(None, map(only_child, node.children_by_field_name("attribute"))):
            if key.type == "property_identifier":
                low.refer(Mention.KEY, low.attribute(properties, low.text(key)), point(key))
    attributes = node.children_by_field_name("attribute")
    if low.text(name) == "form":
        _form(low, attributes)
    else:
        low.visit_all(attributes)


def _form(low: TypeScriptLowering, attributes: list[Node]) -> None:
    """It requests its action, unless that is a function."""
    written = {low.text(only_child(each)): each.named_children[-1] for each in attributes if each.named_children}
    values = {
        name: low.visit(only_child(each) if each.type == "jsx_expression" else each) for name, each in written.items()
    }
    if low.text_of(values.get("action", UNKNOWN)):
        method = (low.text_of(values["method"]) or "") if "method" in values else "get"
        clients.request(low, method, values["action"], point(written["action"]), is_client=True, in_browser=True)


on_jsx_self_closing_element = on_jsx_opening_element
on_jsx_closing_element = skip
