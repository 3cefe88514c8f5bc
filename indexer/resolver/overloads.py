"""Picks among functions of one name, by the number and the known types of a call's arguments."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, TypeVar

from ..expressions import NOTHING, UNKNOWN, Call, Expr
from ..facts import Passing, Trait
from .signatures import fits, match
from .values import OUTSIDE_INSTANCE, Function, Instance, Items, Value, Values, Variable
from .view import FUNCTIONS, Declaration, File

if TYPE_CHECKING:
    from .evaluator import Evaluator

_Candidate = TypeVar("_Candidate")
ANY_TYPE = "?"
"""Stands in a function's `shape` for a parameter whose type is a type variable."""

# What it costs to pass an argument. A base costs its distance, so that the most specific overload wins.
_BOTH_FOREIGN, _MAY_FIT, _GENERIC, _AMONG_THE_REST, _MISFIT = 20, 70, 80, 200, 10_000


def take_the_same(member: Declaration, base: Declaration) -> bool:
    """Whether two functions have the same parameters, by the names of the types in their `shape`."""
    if member.kind not in FUNCTIONS or base.kind not in FUNCTIONS:
        return member.kind not in FUNCTIONS and base.kind not in FUNCTIONS
    ours, theirs = (each.definition.shape.split(",") for each in (member, base))
    return len(member.definition.parameters) == len(base.definition.parameters) and all(
        other in (own, ANY_TYPE, "") for own, other in zip(ours, theirs, strict=False)
    )


def without_stand_ins(items: Items) -> Items:
    """A prototype gives way to its definition, and the parts of a type to the first of them."""
    found = [each for each in items if type(each) is Declaration]
    if len(found) < 2:
        return items
    defined = [each for each in found if not each.traits & Trait.PROTOTYPE]
    spare = {
        each for each in found if each.traits & Trait.PROTOTYPE and any(take_the_same(one, each) for one in defined)
    }
    parts = [each for each in found if each.traits & Trait.PART]
    arity = [len(each.definition.type_parameters) for each in parts]
    spare.update(each for at, each in enumerate(parts) if arity[at] in arity[:at])
    return tuple(each for each in dict.fromkeys(items) if each not in spare)


class Overloads:
    def __init__(self, evaluator: Evaluator) -> None:
        self.evaluator = evaluator

    def best(
        self,
        candidates: Sequence[_Candidate],
        unpack: Callable[[_Candidate], tuple[Declaration | None, int]],
        file: File,
        call: Call,
    ) -> list[_Candidate]:
        """Several are left only if they fit equally well. `unpack` gives a declaration and its explicit receivers."""
        unpacked = [(each, *unpack(each)) for each in candidates]
        functions = [(each, found, skip) for each, found, skip in unpacked if found and found.kind in FUNCTIONS]
        if len(candidates) < 2 or not functions:
            return list(candidates)
        functions = [each for each in functions if fits(each[1], call, each[2])] or functions
        if len({found for _, found, _ in functions}) == 1:
            return [each for each, _, _ in functions]
        costs = [self._cost(found, file, call, skip) for _, found, skip in functions]
        return [each for (each, _, _), cost in zip(functions, costs, strict=True) if cost == min(costs)]

    def _cost(self, function: Declaration, file: File, call: Call, skip: int) -> float:
        definition = function.definition
        cost = _AMONG_THE_REST * any(each.passing == Passing.REST for each in definition.parameters)
        if call.type_arguments and len(call.type_arguments) > len(definition.type_parameters):
            cost += _MISFIT
        cost += 0.1 * (len(definition.parameters) - len(call.arguments) > 0)  # defaults lose a tie
        for index, _, argument in match(function, call, skip):
            cost += self._argument_cost(file, argument, self.evaluator.calls.parameter_type(function, index))
        return cost

    def _argument_cost(self, file: File, argument: Expr, declared: Values) -> float:
        if argument == NOTHING:
            return _MISFIT * any(type(each) is Instance and each.declaration.traits & Trait.VALUE for each in declared)
        actual = self.evaluator.receivers(file, argument) if argument != UNKNOWN else ()
        known = [each for each in actual if type(each) in (Instance, Function) or each is OUTSIDE_INSTANCE]
        return min((self._conversion(value, wanted) for value in known for wanted in declared), default=0)

    def _conversion(self, value: Value, wanted: Value) -> float:
        if type(wanted) is Variable:
            within = min((self._conversion(value, each) for each in wanted.bound), default=0)
            return _MISFIT if within == _MISFIT else _GENERIC
        if type(value) is Function:
            return self._callback_conversion(value, wanted)
        if type(wanted) is not Instance:
            if wanted is not OUTSIDE_INSTANCE:
                return _GENERIC + 1
            if type(value) is not Instance:
                return _BOTH_FOREIGN
            return (
                _MAY_FIT
                if self.evaluator.hierarchy.lineage(value.declaration).is_open or value.declaration.file.is_prelude
                else _MISFIT
            )
        may_be_extended = wanted.declaration.file.is_prelude and not wanted.declaration.traits & (
            Trait.SEALED | Trait.VALUE
        )
        if type(value) is not Instance:
            return _MAY_FIT if may_be_extended else _MISFIT
        lineage = self.evaluator.hierarchy.lineage(value.declaration)
        if wanted.declaration in lineage.types:
            return list(lineage.types).index(wanted.declaration)
        return _MAY_FIT if may_be_extended and lineage.has_foreign_base else _MISFIT

    def _callback_conversion(self, callback: Function, wanted: Value) -> float:
        if type(wanted) is not Instance and type(wanted) is not Function:
            return _BOTH_FOREIGN
        takers = [each for each in self.evaluator.calls.callable((wanted,)) if type(each) is Function]
        count = len(callback.declaration.definition.parameters)
        if any(len(each.declaration.definition.parameters) == count for each in takers):
            return 0
        return _MAY_FIT if takers and callback.declaration.is_symbol else _MISFIT
