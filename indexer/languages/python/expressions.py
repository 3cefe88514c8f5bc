"""Python's expressions."""

import re
from itertools import chain

from tree_sitter import Node

from ....graph.model import Kind
from ...channels import templates
from ...facts import Mention, Point
from ...facts.builder import WIDEST_UNION
from ...facts.expressions import (
    HOLE,
    INDEX,
    ITERATE,
    NOTHING,
    SCALAR,
    UNKNOWN,
    Attribute,
    Call,
    ClassOf,
    Element,
    Expr,
    Free,
    Import,
    InstanceOf,
    Super,
    Tuple,
    TypeVariable,
)
from ...facts.scopes import Outcome
from ..base.lowering import Callee
from ..base.parts import awaited, null, scalar, skip, transparent, variable_read
from ..base.trees import children, field, only_child, point
from .annotations import annotation
from .lowering import PythonLowering
from .mappings import add_entries, dictionary, is_key, key_in

_BINARY = {
    "+": "add",
    "-": "sub",
    "*": "mul",
    "/": "truediv",
    "//": "floordiv",
    "%": "mod",
    "**": "pow",
    "@": "matmul",
    "&": "and",
    "|": "or",
    "^": "xor",
    "<<": "lshift",
    ">>": "rshift",
}
_COMPARISONS = {"==": "__eq__", "!=": "__eq__", "<": "__lt__", "<=": "__le__", ">": "__gt__", ">=": "__ge__"}
_UNARY = {"-": "__neg__", "+": "__pos__", "~": "__invert__"}
_CALLED_BY_BUILTIN = {
    **{name: f"__{name}__" for name in ("len", "str", "repr", "hash", "bool", "int", "iter", "next", "reversed")},
    **dict.fromkeys(("list", "tuple", "set", "sorted", "enumerate"), "__iter__"),
}
_SPECIAL_CALLS = frozenset(
    {"super", "type", "getattr", "setattr", "cast", "TypeVar", "import_module", *_CALLED_BY_BUILTIN}
)
_NOT_POSITIONAL = ("keyword_argument", "list_splat", "dictionary_splat")
_PERCENT = re.compile(r"%(?:\(\w+\))?[-+#0-9.]*[a-z]")
_DOTTED = re.compile(r"[A-Za-z_]\w*(?:[.:][A-Za-z_]\w*)+")


on_identifier = variable_read
on_integer = on_float = on_true = on_false = scalar
on_none = null
on_comment = skip


def on_string(low: PythonLowering, node: Node) -> Expr:
    text, holes, parts = "", [], node.named_children
    for part in parts[1:-1]:
        if part.type == "interpolation":
            holes += low.visit_all(part.named_children)[:1]
            text += HOLE
        elif part.end_byte - part.start_byte < 400:
            text += low.text(part)
    written = low.text(node)
    if ("{%" in written or "{{" in written) and node.parent and node.parent.type != "expression_statement":
        templates.use_inline(low, written, point(node))
    is_dotted = "." in text and _DOTTED.fullmatch(text)
    if is_dotted and node.parent and node.parent.type != "concatenated_string":  # else it is a part of a message
        for hook in low.hooks.on_dotted_string:
            hook(low, text, point(node))
    return low.spelled(text, node, Point(*parts[0].end_point) if parts else None, holes)


def on_concatenated_string(low: PythonLowering, node: Node) -> Expr:
    return low.joined(low.visit_all(node.named_children))


on_parenthesized_expression = transparent


def on_attribute(low: PythonLowering, node: Node) -> Expr:
    of, name, at, receiver = _split_attribute(low, node)
    if name == "__class__":
        return low.expr(ClassOf(of))
    expr = low.expr(Attribute(of, name))
    low.refer(Mention.READ, expr, at, UNKNOWN, receiver)
    hook = low.hooks.on_attribute.get(name)
    return hook(low, of, expr) if hook else expr


def _split_attribute(low: PythonLowering, node: Node) -> tuple[Expr, str, Point, str]:
    parts = node.named_children
    first, last = parts[0], parts[-1]
    written = first if first.type == "identifier" else field(first, "attribute")
    return low.visit(first), low.text(last), point(last), low.text(written)


def read_callee(low: PythonLowering, node: Node) -> Callee:
    if node.type == "identifier":
        return low.named_callee(node)
    if node.type == "attribute":
        of, name, at, receiver = _split_attribute(low, node)
        return low.expr(ClassOf(of) if name == "__class__" else Attribute(of, name)), name, at, receiver, False
    return low.visit(node), "", point(node), "", True


def on_call(low: PythonLowering, node: Node, mention: int = Mention.CALL) -> Expr:
    function, listed = node.named_children[0], field(node, "arguments")
    callee, name, at, receiver, aliased = read_callee(low, function)
    nodes = [listed] if listed is not None and listed.type != "argument_list" else children(listed)
    if name in _SPECIAL_CALLS and (special := _special_call(low, name, callee, nodes, at)) is not None:
        return special
    with low.within():
        first = None
        if name in low.hooks.blocks and len(nodes) > 1 and nodes[0].type not in _NOT_POSITIONAL:
            title = low.text_of(first := low.visit(nodes[0]))
            low.open_block(name, callee, HOLE if title is None else title, True, node)
        call = _with_arguments(low, callee, nodes, first)
        expr = result = low.expr(call)
        if low.hooks.for_call(name):
            result = low.after_call(expr, call, name, at, nodes)
    if callee != UNKNOWN:
        low.refer(mention, callee, at, expr, receiver, aliased)
    if aliased and name:
        _note_wrapped_call(low, name, at)
    elif name in ("append", "add") and call.arguments and function.type == "attribute":
        low.store_into(function.named_children[0], low.builtin("list", call.arguments[0]))
    elif name == "update" and function.type == "attribute":
        add_entries(low, function.named_children[0], call.keywords, (*call.arguments, *call.unpacked))
    return result


def _note_wrapped_call(low: PythonLowering, name: str, at: Point) -> None:
    """An inner function calls the first parameter of the one around it."""
    outer = variable.function if (variable := low.scope.find(name)) else None
    if outer is not None and outer is not low.scope.function and [each.name for each in outer.parameters[:1]] == [name]:
        low.refer(Mention.WRAP, outer.expr, at)


def _with_arguments(low: PythonLowering, callee: Expr, nodes: list[Node], first: Expr | None = None) -> Call:
    """`first` is the first argument, if that is read already."""
    arguments: list[Expr] = [] if first is None else [first]
    keywords: list[tuple[str, Expr]] = []
    unpacked: list[Expr] = []
    spread = False
    for node in nodes[len(arguments) :]:
        kind = node.type
        if kind == "keyword_argument":
            parts = node.named_children
            keywords.append((low.text(parts[0]), low.visit(parts[-1])))
        elif kind == "dictionary_splat":
            unpacked.append(low.visit(only_child(node)))
            spread = True
        elif kind == "list_splat" or spread:
            low.visit(node)
            spread = True
        else:
            arguments.append(low.visit(node))
    return Call(callee, tuple(arguments), tuple(keywords), spread, unpacked=tuple(unpacked))


def _special_call(low: PythonLowering, name: str, callee: Expr, nodes: list[Node], at: Point) -> Expr | None:
    """Calls that are really syntax. None for an ordinary call."""
    if name == "import_module" and len(nodes) == 1 and nodes[0].type == "string":
        if not _DOTTED.fullmatch(f"{(module := low.text(nodes[0])[1:-1])}.x"):
            return None
        low.refer(Mention.IMPORT, imported := low.expr(Import(module)), at)
        return imported
    if name == "cast" and len(nodes) == 2 and low.dotted(callee).startswith(("typing", "cast")):
        return low.fallback(annotation(low, nodes[0]), low.visit(nodes[1]))
    if name == "TypeVar" and nodes:
        bounds = [node.named_children[-1] if node.type == "keyword_argument" else node for node in nodes[1:]]
        bound = low.union([annotation(low, node) for node in bounds if node.type not in ("true", "false")])
        return low.expr(TypeVariable(low.text(nodes[0]).strip("\"'"), UNKNOWN if bound == NOTHING else bound))
    if type(low.nodes.get(callee)) is not Free:
        return None
    if name == "super":
        named = low.visit_all(nodes)
        own = low.scope.type.expr if low.scope.type else UNKNOWN
        return low.expr(Super(named[0] if named else own))
    if name == "type":
        return low.expr(ClassOf(low.visit(nodes[0]))) if len(nodes) == 1 else None
    call = _with_arguments(low, callee, nodes)
    low.refer(Mention.CALL, callee, at, expr := low.expr(call))
    if name in _CALLED_BY_BUILTIN:
        if call.arguments:
            low.refer_implicitly(call.arguments[0], _CALLED_BY_BUILTIN[name], at)
        return expr
    if len(call.arguments) < 2:
        return UNKNOWN
    spelled = low.text_of(call.arguments[1]) or HOLE
    attribute = low.attribute(call.arguments[0], spelled)
    if HOLE not in spelled:
        low.refer(Mention.STRING, attribute, point(nodes[1]), aliased=len(nodes) > 2)
    else:
        low.refer(Mention.DYNAMIC, attribute, point(nodes[1]), aliased=name == "getattr" and low.is_parameter(nodes[1]))
    return attribute if HOLE in spelled else low.union([attribute, *call.arguments[2:]])


def on_subscript(low: PythonLowering, node: Node, method: str = "__getitem__", stored: Expr = UNKNOWN) -> Expr:
    head, *inside = children(node)
    of = low.visit(head)
    low.visit_all([each for each in inside if not is_key(low, each)])
    if len(inside) == 1 and (hook := low.hooks.on_key.get(low.last_name(of))) and is_key(low, inside[0]):
        hook(low, of, key_in(low, inside[0]), stored)
    low.refer_implicitly(of, method, point(inside[0] if inside else node))
    if len(inside) == 1 and inside[0].type == "slice":
        return of
    index = low.text(inside[0]) if len(inside) == 1 and inside[0].type == "integer" else ""
    return low.expr(Element(of, INDEX, int(index) if index.isdecimal() and len(index) < 3 else -1))


def on_binary_operator(low: PythonLowering, node: Node) -> Expr:
    parts = children(node)
    return operate(low, low.visit(parts[0]), field(node, "operator"), low.visit(parts[-1]))


def operate(low: PythonLowering, left: Expr, operator: Node | None, right: Expr) -> Expr:
    symbol = low.text(operator).rstrip("=")
    if operator is None or symbol not in _BINARY or left in (SCALAR, UNKNOWN):
        return left
    if (text := low.text_of(left)) is not None:
        if symbol == "+":
            return low.concatenation([left, right], operator.parent or operator)
        fixed, values = _PERCENT.split(text), getattr(low.nodes.get(right), "items", (right,))
        if HOLE in text or len(values) != len(fixed) - 1:
            return low.string(HOLE.join(fixed))
        return low.joined([fixed[0], *chain.from_iterable(zip(values, fixed[1:], strict=True))])
    method = f"__{_BINARY[symbol]}__"
    low.refer_implicitly(left, method, point(operator))
    return low.fallback(low.expr(Call(low.attribute(left, method), (right,))), left)


def on_unary_operator(low: PythonLowering, node: Node) -> Expr:
    operand = low.visit(only_child(node))
    low.refer_implicitly(operand, _UNARY.get(low.text(node.child(0)), ""), point(node))
    return operand


def on_comparison_operator(low: PythonLowering, node: Node) -> Expr:
    operands = low.visit_all(node.named_children)
    for left, operator, right in zip(operands, node.children_by_field_name("operators"), operands[1:], strict=False):
        if method := _COMPARISONS.get(operator.type):
            low.refer_implicitly(left, method, point(operator))
        elif operator.type in ("in", "not in"):
            low.refer_implicitly(right, "__contains__", point(operator))
    return SCALAR


def on_not_operator(low: PythonLowering, node: Node) -> Expr:
    low.visit(only_child(node))
    return SCALAR


def on_boolean_operator(low: PythonLowering, node: Node) -> Expr:
    parts = children(node)
    left = low.visit(parts[0])
    if_true, if_false = narrowing(low, parts[0])
    if low.text(field(node, "operator")) == "or":
        return low.union([left, _given(low, if_false, parts[-1])])
    return _given(low, if_true, parts[-1])


def on_conditional_expression(low: PythonLowering, node: Node) -> Expr:
    parts = children(node)
    if len(parts) != 3:
        return low.union(low.visit_all(parts))
    low.visit(parts[1])
    if_true, if_false = narrowing(low, parts[1])
    return low.union([_given(low, if_true, parts[0]), _given(low, if_false, parts[2])])


def _given(low: PythonLowering, narrowed: Outcome, node: Node) -> Expr:
    before = {variable: variable.value for variable in narrowed}
    for variable, value in narrowed.items():
        variable.value = value
    result = low.visit(node)
    for variable, value in before.items():
        variable.value = value
    return result


def narrowing(low: PythonLowering, condition: Node | None) -> tuple[Outcome, Outcome]:
    """What `isinstance` shows about variables where the condition is true, and where it is false."""
    if condition is None or low.code.find(b"isinstance", condition.start_byte, condition.end_byte) < 0:
        return {}, {}
    parts = children(condition)
    match condition.type:
        case "parenthesized_expression":
            return narrowing(low, parts[0])
        case "not_operator":
            if_false, if_true = narrowing(low, parts[0])
            return if_true, if_false
        case "boolean_operator":
            left, right = narrowing(low, parts[0]), narrowing(low, parts[-1])
            if low.text(field(condition, "operator")) == "and":
                return left[0] | right[0], {}
            return {}, left[1] | right[1]
        case "call" if low.text(parts[0]) == "isinstance" and len(arguments := children(parts[-1])) == 2:
            variable = low.scope.find(low.text(arguments[0]))
            if variable is not None and not variable.is_name:
                noted = len(low.facts.references)
                types = instance_of(low, arguments[1])
                del low.facts.references[noted:]  # they were noted when the condition was read
                return {variable: low.fallback(types, variable.value)}, {}
    return {}, {}


def instance_of(low: PythonLowering, classes: Node) -> Expr:
    if classes.type in ("tuple", "binary_operator", "parenthesized_expression"):
        return low.union([instance_of(low, child) for child in children(classes)])
    return low.expr(InstanceOf(low.visit(classes)))


on_await = awaited


def on_yield(low: PythonLowering, node: Node) -> None:
    value = low.visit(inner) if (inner := only_child(node)) else NOTHING
    if low.text(node.child(1) if node.child_count > 1 else None) == "from":
        low.refer_implicitly(value, "__iter__", point(node))
        value = low.expr(Element(value, ITERATE))
    if low.scope.function is not None:
        low.scope.function.yields.append(value)


def on_named_expression(low: PythonLowering, node: Node) -> Expr:
    value = low.visit(field(node, "value"))
    low.assign_to(field(node, "name"), value)
    return value


def on_keyword_argument(low: PythonLowering, node: Node) -> Expr:
    return low.visit(field(node, "value"))


def on_list_splat(low: PythonLowering, node: Node) -> Expr:
    return low.expr(Element(low.visit(only_child(node)), ITERATE))


def on_list(low: PythonLowering, node: Node) -> Expr:
    return low.builtin(node.type, low.union(low.visit_all(node.named_children)))


on_set = on_list


def on_tuple(low: PythonLowering, node: Node) -> Expr:
    items = low.visit_all(node.named_children)
    return low.expr(Tuple(tuple(items[:WIDEST_UNION])))


on_expression_list = on_tuple


def on_pair(low: PythonLowering, node: Node) -> Expr:
    return on_tuple(low, node)


on_dictionary = dictionary


def on_list_comprehension(low: PythonLowering, node: Node) -> Expr:
    body, *clauses = children(node)
    with low.inside():
        for clause in clauses:
            if clause.type == "for_in_clause":
                loop_over(low, clause)
            else:
                low.visit(clause)
                for variable, value in narrowing(low, only_child(clause))[0].items():
                    if variable in low.scope.variables.values():
                        variable.value = value
        item = low.visit(body)
    if type(pair := low.nodes.get(item)) is Tuple and node.type == "dictionary_comprehension":
        return low.builtin("dict", *pair.items)
    return low.builtin("set" if node.type == "set_comprehension" else "list", item)


on_set_comprehension = on_dictionary_comprehension = on_generator_expression = on_list_comprehension


def loop_over(low: PythonLowering, node: Node) -> None:
    source = field(node, "right")
    iterable = low.visit(source)
    is_async = low.code.startswith(b"async", node.start_byte)
    low.refer_implicitly(iterable, "__aiter__" if is_async else "__iter__", point(source or node))
    element = low.expr(Element(iterable, "async iterate" if is_async else ITERATE))
    low.assign_to(field(node, "left"), element)


def on_lambda(low: PythonLowering, node: Node) -> Expr:
    draft = low.define_anonymous(Kind.FUNCTION)
    scope = low.function_scope(draft, low.scope)
    for parameter in children(field(node, "parameters")):
        name = field(parameter, "name") or parameter
        default = low.visit(field(parameter, "value"))
        scope.declare(low.text(name).lstrip("*")).value = default
    low.defer(lambda: draft.values.append(low.visit(field(node, "body"))), scope, low.source)
    return draft.expr
