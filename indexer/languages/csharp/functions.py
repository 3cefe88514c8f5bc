"""Parameters and bodies, of members, local functions and lambdas alike."""

import re
from collections.abc import Iterator, Sequence

from tree_sitter import Node

from ....graph.model import Kind
from ...facts import ANY_TYPE, Parameter, ParameterKind, Trait
from ...facts.builder import Draft
from ...facts.expressions import (
    AWAIT,
    INDEX,
    ITERATE,
    UNKNOWN,
    Attribute,
    Element,
    Expr,
    First,
    ParameterOf,
    TypeVariable,
)
from ...facts.scopes import Scope
from ..base.trees import children, field, point
from .lowering import CSharpLowering
from .names import annotation, declare_type_parameters, part, word_of
from .parameters import WrittenParameter, entries_of
from .words import PREDEFINED

LAMBDAS = ("lambda_expression", "anonymous_method_expression")
_KEYWORD_FOR = {name: keyword for keyword, name in PREDEFINED.items()}
_RESULT = "<result>"  # the type that a `return` gives its value
_AWAITABLE = re.compile(r"(?:[\w.:]+\.)?(?:Value)?Task\b")
_ERASED = re.compile(r"\w+(?:\.|::)|(?<=[\w>\])?])\s+\w+(?=\s*[,)])|[\s?@]")  # qualifiers, a tuple's names

# Expressions whose value may be dropped.
_STATEMENTS = frozenset(
    f"{each}_expression"
    for each in (
        *("invocation", "assignment", "await", "throw", "conditional_access"),
        *("object_creation", "prefix_unary", "postfix_unary"),
    )
)


def _body_of(function: Node) -> Node | None:
    return field(function, "body") or part(function, "block")


def _returns(statement: Node) -> Iterator[Node]:
    for each in statement.named_children:
        if each.type == "return_statement":
            yield each
        elif each.type != "local_function_statement" and not each.type.endswith(("expression", "declaration")):
            yield from _returns(each)


def modifiers(low: CSharpLowering, node: Node) -> set[str]:
    return {low.text(each) for each in node.named_children if each.type == "modifier"}


def declare(low: CSharpLowering, name: Node | None, value: Expr) -> None:
    low.scope.declare(word_of(low, name)).value = value


def read_signature(low: CSharpLowering, draft: Draft, node: Node, listed: Node | None, written: Node | None) -> None:
    """Within the function's own scope. `written` is the type of its result."""
    own = declare_type_parameters(low, node)
    draft.type_parameters += own
    draft.is_erased, draft.generic_arity = True, len(own)
    for entry in entries_of(listed):
        declared = _read_parameter(low, draft, entry)
        if "this" in modifiers(low, entry.node):
            draft.extends = declared or low.builtin("Object")
            continue
        if entry.is_rest:
            declared = low.expr(Element(declared, INDEX if entry.is_array else ITERATE))
        kind = ParameterKind.REST if entry.is_rest else ParameterKind.POSITIONAL_OR_KEYWORD
        name, is_optional = word_of(low, entry.name), entry.is_rest or entry.default is not None
        erased, references = _erased(low, entry.type, own), len({"ref", "out"} & modifiers(low, entry.node))
        draft.parameters.append(Parameter(name, kind, is_optional, declared, False, erased, references))
    draft.declared = annotation(low, written)
    draft.traits |= Trait.ASYNC if _AWAITABLE.match(low.text(written)) else 0
    expect_result(low, draft.declared, node)


def _read_parameter(low: CSharpLowering, draft: Draft, entry: WrittenParameter) -> Expr:
    low.read_attributes(entry.node)
    declared = annotation(low, entry.type)
    low.typed(entry.default, declared)
    declare(low, entry.name, declared)
    draft.parameter_points[word_of(low, entry.name)] = point(entry.name or entry.node)
    return declared


def _erased(low: CSharpLowering, written: Node | None, own: Sequence[str]) -> str:
    """An override may rename the method's type parameters, and put any type in the place of its class's."""

    def spelled(match: re.Match[str]) -> str:
        if match[0] in own:
            return f"`{own.index(match[0])}"
        variable = low.scope.find(f"type {match[0]}")
        is_variable = variable is not None and type(low.nodes.get(variable.value)) is TypeVariable
        return ANY_TYPE if is_variable else _KEYWORD_FOR.get(match[0], match[0])

    return re.sub(r"\w+", spelled, _ERASED.sub("", low.text(written)))


def expect_result(low: CSharpLowering, declared: Expr, node: Node) -> None:
    is_async = declared and "async" in modifiers(low, node)
    low.scope.declare(_RESULT).value = low.expr(Element(declared, AWAIT)) if is_async else declared


def give_back(low: CSharpLowering, node: Node | None) -> None:
    expected, function = low.scope.find(_RESULT), low.scope.function
    value = low.typed(node, expected.value if expected else UNKNOWN)
    if function is not None and node is not None:
        function.values.append(value)


def read_body(low: CSharpLowering, body: Node | None) -> None:
    if body is not None and body.type == "arrow_expression_clause":
        give_back(low, next(iter(children(body)), None))
    elif body is not None and body.type != "block":
        give_back(low, body)
    else:
        low.visit(body)


def open_lambda(low: CSharpLowering, node: Node) -> tuple[Draft, Scope]:
    """What a call needs to know to choose its overload, on which the rest depends."""
    draft = low.define_anonymous(Kind.FUNCTION)
    with low.inside(scope := low.function_scope(draft, low.scope)):
        listed = field(node, "parameters")
        read_signature(low, draft, node, listed, field(node, "type"))
    draft.traits |= _returning(low, node) | (Trait.ANY_PARAMETERS if listed is None else 0)
    draft.traits |= Trait.ASYNC if "async" in modifiers(low, node) else 0
    return draft, scope


def _returning(low: CSharpLowering, node: Node) -> int:
    """The trait that says whether a lambda gives a value, or 0 if it may stand for either kind of delegate."""
    body = _body_of(node)
    if body is None or body.type != "block":
        return 0 if body is None or body.type in _STATEMENTS else Trait.RETURNS_VALUE
    if any(each.child_count > 2 for each in _returns(body)):
        return Trait.RETURNS_VALUE
    only_throws = any(each.type == "throw_statement" for each in children(body))
    return 0 if only_throws or "async" in modifiers(low, node) else Trait.RETURNS_NOTHING


def read_lambda(low: CSharpLowering, node: Node, draft: Draft, scope: Scope, expected: Expr) -> Expr:
    untyped = [(at, each.name) for at, each in enumerate(draft.parameters) if expected and not each.type]
    positions, start = {low.expr(ParameterOf(expected, at)): at for at, _ in untyped}, len(low.facts.references)
    with low.inside(scope):
        for (_, name), value in zip(untyped, positions, strict=True):
            scope.declare(name).value = value
        if expected and not draft.declared:
            expect_result(low, low.result_of(expected), node)
        read_body(low, _body_of(node))
    for reference in low.facts.references[start:] if positions else ():
        used = low.nodes.get(reference.expr)
        used = low.nodes.get(used.options[-1]) if type(used) is First else used
        if type(used) is Attribute and used.of in positions and not used.name.startswith("operator "):
            low.members(f"{draft.qualified_name} {positions[used.of]}")[used.name] = UNKNOWN
    if "async" in modifiers(low, node):
        result = low.union(draft.values) if draft.values else low.builtin("Void")
        draft.values = [low.builtin("Task", result)]
    return draft.expr


def on_lambda_expression(low: CSharpLowering, node: Node) -> Expr:
    return read_lambda(low, node, *open_lambda(low, node), UNKNOWN)


on_anonymous_method_expression = on_lambda_expression
