"""Python's annotations, lowered to the values that they describe."""

import ast
import re

from tree_sitter import Node

from ...facts import Mention, Point
from ...facts.expressions import NOTHING, SCALAR, UNKNOWN, ClassOf, Expr, InstanceOf, Self, Tuple, TypeVariable
from ...facts.scopes import Scope
from ..base.trees import children, only_child, point
from .lowering import PythonLowering

_WRAPPERS = frozenset(
    {"Optional", "Annotated", "ClassVar", "Final", "Required", "NotRequired", "ReadOnly", "InitVar", "Mapped"}
)
_SAYS_NOTHING = frozenset({"Any", "object", "TypeAlias", "Final", "ClassVar"})
CALLBACK = re.compile(r"(?:Callable|Callback|Func|Fn)\b")
"""In the annotation of a function, or in an alias for one."""
_SCALARS = frozenset({"int", "float", "bool", "complex"})


def annotation(low: PythonLowering, node: Node | None) -> Expr:
    if node is None:
        return UNKNOWN
    match node.type:
        case "type" | "parenthesized_expression":
            return annotation(low, only_child(node))
        case "identifier" | "attribute" | "member_type":
            return _plain(low, type_name(low, node))
        case "generic_type":
            head, *rest = children(node)
            return _subscripted(low, head, children(rest[0]) if rest else [])
        case "subscript":
            head, *rest = children(node)
            return _subscripted(low, head, rest)
        case "binary_operator" | "union_type":
            return low.union([annotation(low, child) for child in children(node)])
        case "none":
            return NOTHING
        case "string":
            return _quoted(low, node)
        case "list" | "tuple":
            return low.expr(Tuple(tuple(annotation(low, child) for child in children(node))))
        case _:
            low.visit(node)
            return UNKNOWN


def type_name(low: PythonLowering, node: Node, mention: int = Mention.TYPE) -> Expr:
    """The class that a name or a dotted name means."""
    if node.type == "identifier":
        return low.read_name(low.text(node), point(node), mention)
    if node.type == "type" and (inner := only_child(node)):
        return type_name(low, inner, mention)
    if node.type not in ("attribute", "member_type"):
        return low.visit(node)
    first, *_, last = children(node)
    expr = low.attribute(type_name(low, first), low.text(last))
    low.refer(mention, expr, point(last))
    return expr


def _plain(low: PythonLowering, named: Expr) -> Expr:
    name = low.last_name(named)
    if name in _SAYS_NOTHING or _is_query_set(low, named):
        return UNKNOWN
    if name in _SCALARS:
        return SCALAR
    if name == "Self" and low.scope.type is not None:
        return low.expr(Self(low.scope.type.expr))
    return low.expr(InstanceOf(named))


def _is_query_set(low: PythonLowering, named: Expr) -> bool:
    return (dotted := low.dotted(named)).endswith(".QuerySet") and dotted.startswith("django.")


def _subscripted(low: PythonLowering, head: Node, arguments: list[Node]) -> Expr:
    named = type_name(low, head)
    name = low.last_name(named)
    # Only the first argument of `Annotated` is a type, and none of `Literal`'s is.
    typed = 0 if name == "Literal" else 1 if name == "Annotated" else len(arguments)
    for argument in arguments[typed:]:
        low.visit(argument)
    if name in ("tuple", "Tuple") and arguments and low.text(arguments[-1]) == "...":
        return low.builtin("tuple", annotation(low, arguments[0]))
    return _applied(low, named, [annotation(low, argument) for argument in arguments[:typed]])


def _applied(low: PythonLowering, named: Expr, arguments: list[Expr]) -> Expr:
    name = low.last_name(named)
    if not arguments:
        return SCALAR
    if name in _WRAPPERS:
        return arguments[0]
    if _is_query_set(low, named):
        return low.builtin("_QuerySet", arguments[0])
    if name == "Union":
        return low.union(arguments)
    if name in ("type", "Type"):
        return low.expr(ClassOf(arguments[0]))
    if name in ("tuple", "Tuple"):
        return low.expr(Tuple(tuple(arguments)))
    return low.expr(InstanceOf(named, tuple(arguments)))


def _quoted(low: PythonLowering, node: Node) -> Expr:
    parts = children(node)
    if len(parts) != 3:
        return UNKNOWN
    try:
        tree = ast.parse(f"({low.text(parts[1])})", mode="eval")
    except (SyntaxError, ValueError, MemoryError):
        return UNKNOWN
    return _parsed(low, tree.body, point(parts[1]))


def _parsed(low: PythonLowering, node: ast.expr, start: Point) -> Expr:
    """The same as `annotation`, for what stood in quotes."""
    match node:
        case ast.Name() | ast.Attribute():
            return _plain(low, _parsed_name(low, node, start))
        case ast.BinOp(left, _, right):
            return low.union([_parsed(low, left, start), _parsed(low, right, start)])
        case ast.Constant(None):
            return NOTHING
        case ast.List(items):
            return low.expr(Tuple(tuple(_parsed(low, item, start) for item in items)))
        case ast.Subscript(head, inside):
            named = _parsed_name(low, head, start)
            items = inside.elts if isinstance(inside, ast.Tuple) else [inside]
            if len(items) == 2 and isinstance(items[1], ast.Constant) and items[1].value is ...:
                return low.builtin("tuple", _parsed(low, items[0], start))
            return _applied(low, named, [_parsed(low, item, start) for item in items])
        case _:
            return UNKNOWN


def _parsed_name(low: PythonLowering, node: ast.expr, start: Point) -> Expr:
    if not isinstance(node, ast.Name | ast.Attribute):
        return UNKNOWN
    name = node.id if isinstance(node, ast.Name) else node.attr
    line, column = node.end_lineno or 1, (node.end_col_offset or 0) - len(name.encode())
    at = Point(start[0] + line - 1, column + (start[1] - 1 if line == 1 else 0))
    if isinstance(node, ast.Name):
        return low.read_name(name, at, Mention.TYPE)
    expr = low.attribute(_parsed_name(low, node.value, start), name)
    low.refer(Mention.TYPE, expr, at)
    return expr


def enter_type_parameters(low: PythonLowering, node: Node | None) -> list[str]:
    """Open a scope for `[T, S: Bound]`, if there is such a list."""
    if node is None:
        return []
    low.scope = Scope(low.scope)
    names = []
    for parameter in children(node):
        inner = only_child(parameter) or parameter
        name, *bound = children(inner) if inner.type == "constrained_type" else [inner]
        names.append(low.text(name).lstrip("*"))
        variable = TypeVariable(names[-1], annotation(low, bound[0]) if bound else UNKNOWN)
        low.scope.declare(names[-1]).value = low.expr(variable)
    return names
