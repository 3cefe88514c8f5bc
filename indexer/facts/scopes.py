"""Lexical scopes, and the value that each variable has as a lowering goes through the code."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING

from .expressions import NOTHING, UNKNOWN, Expr

if TYPE_CHECKING:
    from .builder import Draft


class LocalVariable:
    __slots__ = ("declared", "function", "is_name", "symbol", "value")

    def __init__(self, function: Draft | None) -> None:
        self.function = function
        self.value: Expr = NOTHING
        self.declared: Expr = UNKNOWN
        self.is_name = False  # it stands for a symbol or an import, so reading it is a use of that
        self.symbol: Draft | None = None  # the variable symbol that collects what is assigned to it


class Scope:
    __slots__ = ("function", "owner", "parent", "this", "type", "variables")

    def __init__(self, parent: Scope | None) -> None:
        self.parent = parent
        self.variables: dict[str, LocalVariable] = {}
        self.owner: Draft | None = None  # the module or type whose members this scope's names are
        self.function: Draft | None = parent.function if parent else None
        self.type: Draft | None = parent.type if parent else None  # the type whose method we are in
        self.this: Expr = parent.this if parent else UNKNOWN

    def find(self, name: str) -> LocalVariable | None:
        scope = self
        while scope is not None:
            if (variable := scope.variables.get(name)) is not None:
                return variable
            scope = scope.parent
        return None

    def declare(self, name: str) -> LocalVariable:
        variable = self.variables.get(name)
        if variable is None:
            variable = self.variables[name] = LocalVariable(self.function)
        return variable


Outcome = dict[LocalVariable, Expr]
"""The variables that one branch assigns, with their values at its end."""


class Branches:
    """Assignments under conditions: a branch sees its own, and the code after it sees those of every branch."""

    def __init__(self, union: Callable[[Iterable[Expr]], Expr]) -> None:
        self._union = union
        self._overwritten: list[Outcome] = []

    def assign(self, variable: LocalVariable, value: Expr) -> None:
        if self._overwritten:
            self._overwritten[-1].setdefault(variable, variable.value)
        variable.value = value

    def enter(self) -> None:
        self._overwritten.append({})

    def leave(self, *, returns: bool = False) -> Outcome | None:
        """Undo the branch's assignments and give them, or None if no code runs after it."""
        before = self._overwritten.pop()
        outcome = {variable: variable.value for variable in before}
        for variable, value in before.items():
            # A function defined in a branch that returns still sees what the branch declared.
            if not (returns and value == NOTHING):
                variable.value = value
        return None if returns else outcome

    def merge(self, outcomes: Iterable[Outcome | None]) -> None:
        live = [outcome for outcome in outcomes if outcome is not None]
        for variable in {variable: None for outcome in live for variable in outcome}:
            self.assign(variable, self._union([outcome.get(variable, variable.value) for outcome in live]))
