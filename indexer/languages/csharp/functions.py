"""Parameters and bodies, of members, local functions and lambdas alike."""

from __future__ import annotations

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
from ..base.trees import children, point
from .names import CSharpNames, part
from .parameters import Entry, entries_of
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
    return function.child_by_field_name("body") or part(function, "block")


def _returns(statement: Node) -> Iterator[Node]:
    for each in statement.named_children:
        if each.type == "return_statement":
            yield each
        elif each.type != "local_function_statement" and not each.type.endswith(("expression", "declaration")):
            yield from _returns(each)


class CSharpFunctions(CSharpNames):
    def typed(self, node: Node | None, expected: Expr) -> Expr:
        raise NotImplementedError

    def read_attributes(self, node: Node) -> list[Expr]:
        raise NotImplementedError

    def modifiers(self, node: Node) -> set[str]:
        return {self.text(each) for each in node.named_children if each.type == "modifier"}

    def declare(self, name: Node | None, value: Expr) -> None:
        self.scope.declare(self.word(name)).value = value

    def read_signature(self, draft: Draft, node: Node, listed: Node | None, written: Node | None) -> None:
        """Within the function's own scope. `written` is the type of its result."""
        own = self.declare_type_parameters(node)
        draft.type_parameters += own
        draft.is_erased, draft.generic_arity = True, len(own)
        for entry in entries_of(listed):
            declared = self._read_parameter(draft, entry)
            if "this" in self.modifiers(entry.node):
                draft.extends = declared or self.builtin("Object")
                continue
            if entry.is_rest:
                declared = self.expr(Element(declared, INDEX if entry.is_array else ITERATE))
            kind = ParameterKind.REST if entry.is_rest else ParameterKind.POSITIONAL_OR_KEYWORD
            name, is_optional = self.word(entry.name), entry.is_rest or entry.default is not None
            erased, references = self._erased(entry.type, own), len({"ref", "out"} & self.modifiers(entry.node))
            draft.parameters.append(Parameter(name, kind, is_optional, declared, False, erased, references))
        draft.declared = self.annotation(written)
        draft.traits |= Trait.ASYNC * bool(_AWAITABLE.match(self.text(written)))
        self.expect_result(draft.declared, node)

    def _read_parameter(self, draft: Draft, entry: Entry) -> Expr:
        self.read_attributes(entry.node)
        declared = self.annotation(entry.type)
        self.typed(entry.default, declared)
        self.declare(entry.name, declared)
        draft.parameter_points[self.word(entry.name)] = point(entry.name or entry.node)
        return declared

    def _erased(self, written: Node | None, own: Sequence[str]) -> str:
        """An override may rename the method's type parameters, and put any type in the place of its class's."""

        def spelled(match: re.Match[str]) -> str:
            if match[0] in own:
                return f"`{own.index(match[0])}"
            variable = self.scope.find(f"type {match[0]}")
            is_variable = variable is not None and type(self.nodes.get(variable.value)) is TypeVariable
            return ANY_TYPE if is_variable else _KEYWORD_FOR.get(match[0], match[0])

        return re.sub(r"\w+", spelled, _ERASED.sub("", self.text(written)))

    def expect_result(self, declared: Expr, node: Node) -> None:
        is_async = declared and "async" in self.modifiers(node)
        self.scope.declare(_RESULT).value = self.expr(Element(declared, AWAIT)) if is_async else declared

    def give_back(self, node: Node | None) -> None:
        expected, function = self.scope.find(_RESULT), self.scope.function
        value = self.typed(node, expected.value if expected else UNKNOWN)
        if function is not None and node is not None:
            function.values.append(value)

    def read_body(self, body: Node | None) -> None:
        if body is not None and body.type == "arrow_expression_clause":
            self.give_back(next(iter(children(body)), None))
        elif body is not None and body.type != "block":
            self.give_back(body)
        else:
            self.visit(body)

    def open_lambda(self, node: Node) -> tuple[Draft, Scope]:
        """What a call needs to know to choose its overload, on which the rest depends."""
        draft = self.define_anonymous(Kind.FUNCTION)
        with self.inside(scope := self.function_scope(draft, self.scope)):
            listed = node.child_by_field_name("parameters")
            self.read_signature(draft, node, listed, node.child_by_field_name("type"))
        draft.traits |= self._returning(node) | (Trait.ANY_PARAMETERS if listed is None else 0)
        draft.traits |= Trait.ASYNC * ("async" in self.modifiers(node))
        return draft, scope

    def _returning(self, node: Node) -> int:
        """The trait that says whether a lambda gives a value, or 0 if it may stand for either kind of delegate."""
        body = _body_of(node)
        if body is None or body.type != "block":
            return 0 if body is None or body.type in _STATEMENTS else Trait.RETURNS_VALUE
        if any(each.child_count > 2 for each in _returns(body)):
            return Trait.RETURNS_VALUE
        only_throws = any(each.type == "throw_statement" for each in children(body))
        return 0 if only_throws or "async" in self.modifiers(node) else Trait.RETURNS_NOTHING

    def read_lambda(self, node: Node, draft: Draft, scope: Scope, expected: Expr) -> Expr:
        untyped = [(at, each.name) for at, each in enumerate(draft.parameters) if expected and not each.type]
        positions, start = {self.expr(ParameterOf(expected, at)): at for at, _ in untyped}, len(self.facts.references)
        with self.inside(scope):
            for (_, name), value in zip(untyped, positions, strict=True):
                scope.declare(name).value = value
            if expected and not draft.declared:
                self.expect_result(self.result_of(expected), node)
            self.read_body(_body_of(node))
        for reference in self.facts.references[start:] if positions else ():
            used = self.nodes.get(reference.expr)
            used = self.nodes.get(used.options[-1]) if type(used) is First else used
            if type(used) is Attribute and used.of in positions and not used.name.startswith("operator "):
                self.members(f"{draft.qualified_name} {positions[used.of]}")[used.name] = UNKNOWN
        if "async" in self.modifiers(node):
            result = self.union(draft.values) if draft.values else self.builtin("Void")
            draft.values = [self.builtin("Task", result)]
        return draft.expr

    def result_of(self, function: Expr) -> Expr:
        raise NotImplementedError

    def on_lambda_expression(self, node: Node) -> Expr:
        return self.read_lambda(node, *self.open_lambda(node), UNKNOWN)

    on_anonymous_method_expression = on_lambda_expression
