"""Functions, their parameters, and the patterns that bind variables."""

from __future__ import annotations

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
from ...facts.scopes import Scope, Variable
from ..base.lowering import ParsedCode
from ..base.trees import children, only_child, point, rows
from .expressions import TypeScriptExpressions

_NAMES = ("identifier", "shorthand_property_identifier_pattern")


def names_in(pattern: Node | None) -> list[Node]:
    """The variables that a pattern binds."""
    if pattern is None:
        return []
    if pattern.type in _NAMES:
        return [pattern]
    if pattern.type in ("pair_pattern", "assignment_pattern", "object_assignment_pattern"):
        return names_in(pattern.child_by_field_name("left") or pattern.child_by_field_name("value"))
    return (
        [name for child in children(pattern) for name in names_in(child)] if pattern.type.endswith("_pattern") else []
    )


def has_keyword(node: Node, keyword: str) -> bool:
    return any(child.type == keyword for child in node.children)


class TypeScriptFunctions(TypeScriptExpressions):
    def __init__(self, code: ParsedCode) -> None:
        super().__init__(code)
        self._without_body: set[Draft] = set()
        self._expected_results: dict[Draft, Expr] = {}

    def parameter_property(self, parameter: Node, name: Node, declared: Expr) -> None:
        raise NotImplementedError

    def function_value(self, node: Node, expected: Expr, this: Expr = UNKNOWN) -> Expr:
        name = node.child_by_field_name("name")
        if name is None:
            draft = self.define_anonymous(Kind.FUNCTION)
        else:
            draft = self.define_at(name, Kind.FUNCTION, node)
            self.refer(Mention.REGISTER, draft.expr, point(name))
        self.read_function(draft, node, this, expected)
        return draft.expr

    def read_function(self, symbol: Draft, node: Node, this: Expr, expected: Expr = UNKNOWN) -> None:
        """Read one declaration of a function. Its overloads come here one by one, with the same symbol."""
        body = node.child_by_field_name("body")
        draft = symbol
        if symbol in self._without_body:
            symbol.last_row = max(symbol.last_row, rows(node)[1])
            draft = self._overload(symbol, is_implementation=body is not None)
        if body is None:
            self._without_body.add(symbol)
        source = self.source
        if not symbol.traits & Trait.ANONYMOUS:
            symbol.traits |= Trait.ASYNC * (has_keyword(node, "async") and not has_keyword(node, "*"))
            self.source = symbol
        scope = self.read_signature(draft, node, None if node.type == "arrow_function" else this, expected)
        if draft is symbol and not symbol.traits & Trait.ANONYMOUS:
            start = node.child_by_field_name("type_parameters") or node.child_by_field_name("parameters")
            end = node.child_by_field_name("return_type") or node.child_by_field_name("parameters")
            written = (
                self.heading(start.start_byte, end.end_byte)
                if start and end
                else f"({draft.parameters[0].name})"
                if draft.parameters
                else "()"
            )
            symbol.signature = symbol.name + written
            self.announce(symbol)
        if node.type == "function_expression" and (own := node.child_by_field_name("name")):
            variable = scope.declare(self.text(own))
            variable.value, variable.is_name = symbol.expr, True
        if body is not None:
            result = draft.declared or (self.expr(Call(expected, spread=True)) if expected else UNKNOWN)
            self._expected_results[draft] = self.expr(Element(result, AWAIT)) if result else UNKNOWN
            self.defer(lambda: self._function_body(draft, node, body), scope, self.source)
        self.source = source

    def _overload(self, symbol: Draft, is_implementation: bool) -> Draft:
        if not symbol.overloads:
            first = self.define_anonymous(symbol.kind)
            first.parameters, first.declared = symbol.parameters, symbol.declared
            first.type_parameters = symbol.type_parameters
            symbol.overloads.append(first.qualified_name)
        if is_implementation:
            self._without_body.discard(symbol)
            return symbol
        draft = self.define_anonymous(symbol.kind)
        symbol.overloads.append(draft.qualified_name)
        return draft

    def read_signature(self, draft: Draft, node: Node, this: Expr | None, expected: Expr = UNKNOWN) -> Scope:
        """Give the scope of the body. `this` is None where it is that of the code around."""
        outer = self.scope
        scope = self.scope = self.function_scope(draft, outer)
        if this is not None:
            scope.this = this
        draft.type_parameters = self.declare_type_parameters(node)
        draft.parameters, draft.drops_surplus = [], True
        lone = node.child_by_field_name("parameter")
        for parameter in [lone] if lone else children(node.child_by_field_name("parameters")):
            self._parameter(draft, parameter, expected)
        draft.declared = self.annotation(node.child_by_field_name("return_type") or node.child_by_field_name("type"))
        self.scope = outer
        return scope

    def _parameter(self, draft: Draft, node: Node, expected: Expr) -> None:
        pattern = node.child_by_field_name("pattern") or node.child_by_field_name("left") or node
        default = node.child_by_field_name("value") or node.child_by_field_name("right")
        declared = self.annotation(node.child_by_field_name("type"))
        if pattern.type == "this":
            self.scope.this = declared
            return
        is_rest = pattern.type == "rest_pattern"
        position = len(draft.parameters)
        name = self.text(pattern) if pattern.type == "identifier" else f"argument {position + 1}"
        value = declared
        if not declared and not is_rest:
            value = self.expr(ParameterOf(expected, position)) if expected else UNKNOWN
        takes_function = type(self.nodes.get(declared)) is Declared
        follows = (not declared or takes_function) and not is_rest and not draft.traits & Trait.ANONYMOUS
        if follows:
            passed = self.expr(Argument(draft.qualified_name, name))
            value = self.union([declared, passed]) if takes_function else self.fallback(value, passed)
        if default is not None:
            initial = self.typed(default, declared)
            value = value if declared else self.union([value, initial])
        optional = is_rest or default is not None or node.type == "optional_parameter"
        kind = ParameterKind.REST if is_rest else ParameterKind.POSITIONAL_ONLY
        taken = self.expr(Element(declared, INDEX)) if is_rest and declared else declared
        draft.parameters.append(Parameter(name, kind, optional, taken, follows))
        for each in names_in(pattern):
            self.scope.declare(self.text(each))
        if is_rest:
            self.bind_pattern(only_child(pattern), declared or self.builtin("Array"))
        else:
            self.bind_pattern(pattern, value)
        if pattern.type == "identifier":
            self.scope.declare(name).declared = declared
        if pattern.start_byte > node.start_byte:
            for decorator in node.children_by_field_name("decorator"):
                self.decorate(draft, decorator)
            if has_keyword(node, "accessibility_modifier") or has_keyword(node, "readonly"):
                self.parameter_property(node, pattern, value)

    def decorate(self, draft: Draft, decorator: Node) -> None:
        written = only_child(decorator)
        if written is not None and written.type == "call_expression":
            draft.decorators.append(self.on_call_expression(written, Mention.DECORATE))
        elif written is not None:
            expr, _, at, receiver, aliased = self.callee(written)
            self.refer(Mention.DECORATE, expr, at, UNKNOWN, receiver, aliased)
            draft.decorators.append(expr)

    def _function_body(self, draft: Draft, node: Node, body: Node) -> None:
        if body.type == "statement_block":
            self.visit(body)
        else:
            draft.values.append(self.typed(body, self._expected_results[draft]))
        if draft.yields:
            draft.values = [self.builtin("Iterable", self.union(draft.yields))]
        elif has_keyword(node, "async"):
            draft.values = [self.builtin("Promise", self.expr(Element(self.union(draft.values), AWAIT)))]

    def on_return_statement(self, node: Node) -> None:
        function = self.scope.function
        if (value := only_child(node)) is not None:
            result = self.typed(value, self._expected_results.get(function, UNKNOWN) if function else UNKNOWN)
            if function is not None:
                function.values.append(result)

    def bind_pattern(self, pattern: Node | None, value: Expr) -> None:
        """Assign to the variables of a pattern, which are declared already."""
        if pattern is None:
            return
        match pattern.type:
            case "identifier" | "shorthand_property_identifier_pattern":
                if (variable := self.scope.find(self.text(pattern))) is not None:
                    self.assign_variable(variable, value)
            case "assignment_pattern" | "object_assignment_pattern":
                default = self.typed(pattern.child_by_field_name("right"), value)
                self.bind_pattern(pattern.child_by_field_name("left"), self.union([value, default]))
            case "object_pattern":
                for entry in children(pattern):
                    self._bind_property(entry, value)
            case "array_pattern":
                position = 0
                for item in pattern.children:
                    position += item.type == ","
                    if item.type == "rest_pattern":
                        self.bind_pattern(only_child(item), value)
                    elif item.is_named:
                        self.bind_pattern(item, self.expr(Element(value, ITERATE, position)))
            case _:
                self.visit(pattern)

    def _bind_property(self, entry: Node, value: Expr) -> None:
        if entry.type == "rest_pattern":
            self.bind_pattern(only_child(entry), value)
            return
        key = entry.child_by_field_name("key") or entry.child_by_field_name("left") or entry
        if key.type == "computed_property_name":
            self.visit(key)
            taken = UNKNOWN
        else:
            taken = self.attribute(value, self.text(key).strip("'\""))
            self.refer(Mention.IMPORT if type(self.nodes.get(value)) is Import else Mention.READ, taken, point(key))
        self.bind_pattern(entry.child_by_field_name("value") if entry.type == "pair_pattern" else entry, taken)

    def assign_variable(self, variable: Variable, value: Expr) -> None:
        if variable.symbol is not None or not variable.is_name or variable.value == NOTHING:
            self.assign(variable, self.fallback(variable.declared, value))
