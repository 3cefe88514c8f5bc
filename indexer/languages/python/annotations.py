"""Python's annotations, lowered to the values that they describe."""

from __future__ import annotations

import ast

from tree_sitter import Node

from ...facts import Mention, Point
from ...facts.expressions import NOTHING, SCALAR, UNKNOWN, ClassOf, Expr, InstanceOf, Self, Tuple, TypeVariable
from ...facts.scopes import Scope
from ..base.lowering import Lowering
from ..base.trees import children, only_child, point

_WRAPPERS = frozenset(
    {"Optional", "Annotated", "ClassVar", "Final", "Required", "NotRequired", "ReadOnly", "InitVar", "Mapped"}
)
_SAYS_NOTHING = frozenset({"Any", "object", "TypeAlias", "Final", "ClassVar"})
_SCALARS = frozenset({"int", "float", "bool", "complex"})


class PythonAnnotations(Lowering):
    def annotation(self, node: Node | None) -> Expr:
        if node is None:
            return UNKNOWN
        match node.type:
            case "type" | "parenthesized_expression":
                return self.annotation(only_child(node))
            case "identifier" | "attribute" | "member_type":
                return self._plain(self.type_name(node))
            case "generic_type":
                head, *rest = children(node)
                return self._subscripted(head, children(rest[0]) if rest else [])
            case "subscript":
                head, *rest = children(node)
                return self._subscripted(head, rest)
            case "binary_operator" | "union_type":
                return self.union([self.annotation(child) for child in children(node)])
            case "none":
                return NOTHING
            case "string":
                return self._quoted(node)
            case "list" | "tuple":
                return self.expr(Tuple(tuple(self.annotation(child) for child in children(node))))
            case _:
                self.visit(node)
                return UNKNOWN

    def type_name(self, node: Node, mention: int = Mention.TYPE) -> Expr:
        """The class that a name or a dotted name means."""
        if node.type == "identifier":
            return self.read_name(self.text(node), point(node), mention)
        if node.type == "type" and (inner := only_child(node)):
            return self.type_name(inner, mention)
        if node.type not in ("attribute", "member_type"):
            return self.visit(node)
        first, *_, last = children(node)
        expr = self.attribute(self.type_name(first), self.text(last))
        self.refer(mention, expr, point(last))
        return expr

    def _plain(self, named: Expr) -> Expr:
        name = self.last_name(named)
        if name in _SAYS_NOTHING:
            return UNKNOWN
        if name in _SCALARS:
            return SCALAR
        if name == "Self" and self.scope.type is not None:
            return self.expr(Self(self.scope.type.expr))
        return self.expr(InstanceOf(named))

    def _subscripted(self, head: Node, arguments: list[Node]) -> Expr:
        named = self.type_name(head)
        name = self.last_name(named)
        # Only the first argument of `Annotated` is a type, and none of `Literal`'s is.
        typed = 0 if name == "Literal" else 1 if name == "Annotated" else len(arguments)
        for argument in arguments[typed:]:
            self.visit(argument)
        if name in ("tuple", "Tuple") and arguments and self.text(arguments[-1]) == "...":
            return self.builtin("tuple", self.annotation(arguments[0]))
        return self._applied(named, [self.annotation(argument) for argument in arguments[:typed]])

    def _applied(self, named: Expr, arguments: list[Expr]) -> Expr:
        name = self.last_name(named)
        if not arguments:
            return SCALAR
        if name in _WRAPPERS:
            return arguments[0]
        if name == "Union":
            return self.union(arguments)
        if name in ("type", "Type"):
            return self.expr(ClassOf(arguments[0]))
        if name in ("tuple", "Tuple"):
            return self.expr(Tuple(tuple(arguments)))
        return self.expr(InstanceOf(named, tuple(arguments)))

    def _quoted(self, node: Node) -> Expr:
        parts = children(node)
        if len(parts) != 3:
            return UNKNOWN
        try:
            tree = ast.parse(f"({self.text(parts[1])})", mode="eval")
        except (SyntaxError, ValueError, MemoryError):
            return UNKNOWN
        return self._parsed(tree.body, point(parts[1]))

    def _parsed(self, node: ast.expr, start: Point) -> Expr:
        """The same as `annotation`, for what stood in quotes."""
        match node:
            case ast.Name() | ast.Attribute():
                return self._plain(self._parsed_name(node, start))
            case ast.BinOp(left, _, right):
                return self.union([self._parsed(left, start), self._parsed(right, start)])
            case ast.Constant(None):
                return NOTHING
            case ast.List(items):
                return self.expr(Tuple(tuple(self._parsed(item, start) for item in items)))
            case ast.Subscript(head, inside):
                named = self._parsed_name(head, start)
                items = inside.elts if isinstance(inside, ast.Tuple) else [inside]
                if len(items) == 2 and isinstance(items[1], ast.Constant) and items[1].value is ...:
                    return self.builtin("tuple", self._parsed(items[0], start))
                return self._applied(named, [self._parsed(item, start) for item in items])
            case _:
                return UNKNOWN

    def _parsed_name(self, node: ast.expr, start: Point) -> Expr:
        if not isinstance(node, ast.Name | ast.Attribute):
            return UNKNOWN
        name = node.id if isinstance(node, ast.Name) else node.attr
        line, column = node.end_lineno or 1, (node.end_col_offset or 0) - len(name.encode())
        at = Point(start[0] + line - 1, column + (start[1] - 1 if line == 1 else 0))
        if isinstance(node, ast.Name):
            return self.read_name(name, at, Mention.TYPE)
        expr = self.attribute(self._parsed_name(node.value, start), name)
        self.refer(Mention.TYPE, expr, at)
        return expr

    def enter_type_parameters(self, node: Node | None) -> list[str]:
        """Open a scope for `[T, S: Bound]`, if there is such a list."""
        if node is None:
            return []
        self.scope = Scope(self.scope)
        names = []
        for parameter in children(node):
            inner = only_child(parameter) or parameter
            name, *bound = children(inner) if inner.type == "constrained_type" else [inner]
            names.append(self.text(name).lstrip("*"))
            variable = TypeVariable(names[-1], self.annotation(bound[0]) if bound else UNKNOWN)
            self.scope.declare(names[-1]).value = self.expr(variable)
        return names
