"""Functions, their parameters, and the patterns that bind variables."""

from tree_sitter import Node

from ....graph.model import Kind
from ...facts import Mention, Parameter, ParameterKind, Trait
from ...facts.builder import Draft
from ...facts.expressions import (
    AWAIT,
    INDEX,
    ITERATE,
    NOTHING,
    UNKNOWN,
    Argument,
    Call,
    Declared,
    Element,
    Expr,
    Import,
    ParameterOf,
)
from ...facts.scopes import LocalVariable, Scope
from ..base.trees import children, field, only_child, point, rows
from .expressions import read_call, read_callee, typed
from .lowering import TypeScriptLowering
from .types import annotation, declare_type_parameters

_NAMES = ("identifier", "shorthand_property_identifier_pattern")


def names_in(pattern: Node | None) -> list[Node]:
    """The variables that a pattern binds."""
    if pattern is None:
        return []
    if pattern.type in _NAMES:
        return [pattern]
    if pattern.type in ("pair_pattern", "assignment_pattern", "object_assignment_pattern"):
        return names_in(field(pattern, "left") or field(pattern, "value"))
    return (
        [name for child in children(pattern) for name in names_in(child)] if pattern.type.endswith("_pattern") else []
    )


def has_keyword(node: Node, keyword: str) -> bool:
    return any(child.type == keyword for child in node.children)


def function_value(low: TypeScriptLowering, node: Node, expected: Expr, this: Expr = UNKNOWN) -> Expr:
    name = field(node, "name")
    if name is None:
        draft = low.define_anonymous(Kind.FUNCTION)
    else:
        draft = low.define_at(name, Kind.FUNCTION, node)
        low.refer(Mention.REGISTER, draft.expr, point(name))
    read_function(low, draft, node, this, expected)
    return draft.expr


def read_function(low: TypeScriptLowering, symbol: Draft, node: Node, this: Expr, expected: Expr = UNKNOWN) -> None:
    """Read one declaration of a function. Its overloads come here one by one, with the same symbol."""
    body = field(node, "body")
    draft = symbol
    if symbol in low.without_body:
        symbol.last_row = max(symbol.last_row, rows(node)[1])
        draft = _overload(low, symbol, is_implementation=body is not None)
    if body is None:
        low.without_body.add(symbol)
    with low.within():
        if not symbol.traits & Trait.ANONYMOUS:
            symbol.traits |= Trait.ASYNC if has_keyword(node, "async") and not has_keyword(node, "*") else 0
            low.source = symbol
        scope = read_signature(low, draft, node, None if node.type == "arrow_function" else this, expected)
        if draft is symbol and not symbol.traits & Trait.ANONYMOUS:
            start = field(node, "type_parameters") or field(node, "parameters")
            end = field(node, "return_type") or field(node, "parameters")
            written = (
                low.heading(start.start_byte, end.end_byte)
                if start and end
                else f"({draft.parameters[0].name})"
                if draft.parameters
                else "()"
            )
            symbol.signature = symbol.name + written
            low.announce(symbol)
        if node.type == "function_expression" and (own := field(node, "name")):
            variable = scope.declare(low.text(own))
            variable.value, variable.is_name = symbol.expr, True
        if body is not None:
            result = draft.declared or (low.expr(Call(expected, spread=True)) if expected else UNKNOWN)
            low.expected_results[draft] = low.expr(Element(result, AWAIT)) if result else UNKNOWN
            low.defer(lambda: _function_body(low, draft, node, body), scope, low.source)


def _overload(low: TypeScriptLowering, symbol: Draft, is_implementation: bool) -> Draft:
    if not symbol.overloads:
        first = low.define_anonymous(symbol.kind)
        first.parameters, first.declared = symbol.parameters, symbol.declared
        first.type_parameters = symbol.type_parameters
        symbol.overloads.append(first.qualified_name)
    if is_implementation:
        low.without_body.discard(symbol)
        return symbol
    draft = low.define_anonymous(symbol.kind)
    symbol.overloads.append(draft.qualified_name)
    return draft


def read_signature(
    low: TypeScriptLowering, draft: Draft, node: Node, this: Expr | None, expected: Expr = UNKNOWN
) -> Scope:
    """Give the scope of the body. `this` is None where it is that of the code around."""
    with low.inside(low.function_scope(draft, low.scope)) as scope:
        if this is not None:
            scope.this = this
        draft.type_parameters = declare_type_parameters(low, node)
        draft.parameters, draft.drops_surplus = [], True
        lone = field(node, "parameter")
        for parameter in [lone] if lone else children(field(node, "parameters")):
            _parameter(low, draft, parameter, expected)
        draft.declared = annotation(low, field(node, "return_type") or field(node, "type"))
    return scope


def _parameter(low: TypeScriptLowering, draft: Draft, node: Node, expected: Expr) -> None:
    pattern = field(node, "pattern") or field(node, "left") or node
    default = field(node, "value") or field(node, "right")
    declared = annotation(low, field(node, "type"))
    if pattern.type == "this":
        low.scope.this = declared
        return
    is_rest = pattern.type == "rest_pattern"
    position = len(draft.parameters)
    name = low.text(pattern) if pattern.type == "identifier" else f"argument {position + 1}"
    value = declared
    if not declared and not is_rest:
        value = low.expr(ParameterOf(expected, position)) if expected else UNKNOWN
    takes_function = type(low.nodes.get(declared)) is Declared
    follows = (not declared or takes_function) and not is_rest and not draft.traits & Trait.ANONYMOUS
    if follows:
        passed = low.expr(Argument(draft.qualified_name, name))
        value = low.union([declared, passed]) if takes_function else low.fallback(value, passed)
    if default is not None:
        initial = typed(low, default, declared)
        value = value if declared else low.union([value, initial])
    optional = is_rest or default is not None or node.type == "optional_parameter"
    kind = ParameterKind.REST if is_rest else ParameterKind.POSITIONAL_ONLY
    taken = low.expr(Element(declared, INDEX)) if is_rest and declared else declared
    draft.parameters.append(Parameter(name, kind, optional, taken, follows))
    for each in names_in(pattern):
        low.scope.declare(low.text(each))
    if is_rest:
        bind_pattern(low, only_child(pattern), declared or low.builtin("Array"))
    else:
        bind_pattern(low, pattern, value)
    if pattern.type == "identifier":
        low.scope.declare(name).declared = declared
    if pattern.start_byte > node.start_byte:
        for decorator in node.children_by_field_name("decorator"):
            decorate(low, draft, decorator)
        if has_keyword(node, "accessibility_modifier") or has_keyword(node, "readonly"):
            low.parameter_property(node, pattern, value)


def decorate(low: TypeScriptLowering, draft: Draft, decorator: Node) -> None:
    written = only_child(decorator)
    if written is not None and written.type == "call_expression":
        draft.decorators.append(read_call(low, written, Mention.DECORATE))
    elif written is not None:
        expr, _, at, receiver, aliased = read_callee(low, written)
        low.refer(Mention.DECORATE, expr, at, UNKNOWN, receiver, aliased)
        draft.decorators.append(expr)


def _function_body(low: TypeScriptLowering, draft: Draft, node: Node, body: Node) -> None:
    if body.type == "statement_block":
        low.visit(body)
    else:
        draft.values.append(typed(low, body, low.expected_results[draft]))
    if draft.yields:
        draft.values = [low.builtin("Iterable", low.union(draft.yields))]
    elif has_keyword(node, "async"):
        draft.values = [low.builtin("Promise", low.expr(Element(low.union(draft.values), AWAIT)))]


def on_return_statement(low: TypeScriptLowering, node: Node) -> None:
    function = low.scope.function
    if (value := only_child(node)) is not None:
        result = typed(low, value, low.expected_results.get(function, UNKNOWN) if function else UNKNOWN)
        if function is not None:
            function.values.append(result)


def bind_pattern(low: TypeScriptLowering, pattern: Node | None, value: Expr) -> None:
    """Assign to the variables of a pattern, which are declared already."""
    if pattern is None:
        return
    match pattern.type:
        case "identifier" | "shorthand_property_identifier_pattern":
            if (variable := low.scope.find(low.text(pattern))) is not None:
                assign_variable(low, variable, value)
        case "assignment_pattern" | "object_assignment_pattern":
            default = typed(low, field(pattern, "right"), value)
            bind_pattern(low, field(pattern, "left"), low.union([value, default]))
        case "object_pattern":
            for entry in children(pattern):
                _bind_property(low, entry, value)
        case "array_pattern":
            position = 0
            for item in pattern.children:
                position += item.type == ","
                if item.type == "rest_pattern":
                    bind_pattern(low, only_child(item), value)
                elif item.is_named:
                    bind_pattern(low, item, low.expr(Element(value, ITERATE, position)))
        case _:
            low.visit(pattern)


def _bind_property(low: TypeScriptLowering, entry: Node, value: Expr) -> None:
    if entry.type == "rest_pattern":
        bind_pattern(low, only_child(entry), value)
        return
    key = field(entry, "key") or field(entry, "left") or entry
    if key.type == "computed_property_name":
        low.visit(key)
        taken = UNKNOWN
    else:
        taken = low.attribute(value, low.text(key).strip("'\""))
        low.refer(Mention.IMPORT if type(low.nodes.get(value)) is Import else Mention.READ, taken, point(key))
    bind_pattern(low, field(entry, "value") if entry.type == "pair_pattern" else entry, taken)


def assign_variable(low: TypeScriptLowering, variable: LocalVariable, value: Expr) -> None:
    if variable.symbol is not None or not variable.is_name or variable.value == NOTHING:
        low.assign(variable, low.fallback(variable.declared, value))
