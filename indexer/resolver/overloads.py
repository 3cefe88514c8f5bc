"""Picks among functions of one name, by the number and the known types of a call's arguments."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, TypeVar

from ..facts import ANY_TYPE, ParameterKind, Receiver, Trait, Visibility
from ..facts.expressions import NOTHING, UNKNOWN, Call, Expr, TypeVariable
from .conversions import MISFIT, Conversions
from .generics import bind, substitute
from .part import Part
from .signatures import explicit_receivers, fits, match, parameter_at
from .values import ANYTHING, OPAQUE, UNKNOWN_VALUE, Class, Function, Instance, Items, TypeParameter, Values, distinct
from .view import FUNCTIONS, Declaration, File

if TYPE_CHECKING:
    from .evaluator import Evaluator

_Candidate = TypeVar("_Candidate")

Offers = tuple[tuple[Declaration, int], ...]
"""Overloads, each with the number of leading arguments that are its receiver."""

STANDS_FOR, STANDS_FOR_WITH_RECEIVER = "<stands for>", "<stands for, with its receiver>"
"""The only keyword of a call that is not made: a method is handed on as a function of the type given."""

_AMONG_THE_REST = 3000  # dearer than any conversions


def take_the_same(member: Declaration, base: Declaration) -> bool:
    """Whether two functions have the same parameters, by their erased types."""
    if member.kind not in FUNCTIONS or base.kind not in FUNCTIONS:
        return member.kind not in FUNCTIONS and base.kind not in FUNCTIONS
    return member.definition.signature.takes_the_same(base.definition.signature, base.file.rules.top_type)


def agrees_with(member: Declaration, base: Declaration, bindings: Mapping[str, Values]) -> bool:
    """Whether the member takes, wherever the base takes a type variable, what that variable is bound to."""
    top_type = base.file.rules.top_type
    if not top_type:
        return True  # such a language has aliases, so that names do not tell types apart
    for own, parameter in zip(member.definition.parameters, base.definition.parameters, strict=False):
        node = base.file.nodes.get(parameter.type)
        for value in bindings.get(node.name, ()) if type(node) is TypeVariable else ():
            if (
                type(value) is Instance
                and value.declaration.is_symbol
                and own.erased.partition("<")[0] != value.declaration.name
            ):
                return False
            if type(value) is TypeParameter and own.erased not in (ANY_TYPE, top_type) and not value.bound:
                return False
    return True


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
    parts.sort(key=lambda each: (each.file.is_test, len(each.file.path.rpartition("/")[2])))
    arity = [len(each.definition.type_parameters) for each in parts]
    spare.update(each for at, each in enumerate(parts) if arity[at] in arity[:at])
    return tuple(each for each in dict.fromkeys(items) if each not in spare)


def is_handed_on(call: Call) -> bool:
    return bool(call.keywords) and call.keywords[0][0] in (STANDS_FOR, STANDS_FOR_WITH_RECEIVER)


class Ranking:
    """The strategy by which a language chooses an overload. Here, the one whose conversions cost least wins."""

    def __init__(self, boxing: Mapping[str, str] = {}) -> None:
        self.boxing = boxing  # between types of the prelude, where no overload fits without

    def choose(self, overloads: Overloads, file: File, call: Call, offered: Offers, are_fitting: bool) -> list[int]:
        """The positions of the best. They `are_fitting` if they take that many arguments, by those names."""
        costs = [
            overloads.cost(found, file, call, skip)
            + (MISFIT if found.definition.visibility == Visibility.FILE and found.file is not file else 0)
            for found, skip in offered
        ]
        if file.rules.top_type and (not are_fitting or min(costs) >= MISFIT):
            # The call is wrong, as after a change of parameters. That can only be said of one function.
            counts = (len(found.definition.parameters) - len(call.arguments) for found, _ in offered)
            ranks = [(cost // MISFIT, abs(count), -count, cost) for cost, count in zip(costs, counts, strict=True)]
            return [ranks.index(min(ranks))]
        return [at for at, cost in enumerate(costs) if cost == min(costs)]

    def rejects(self, overloads: Overloads, file: File, call: Call, offered: Offers) -> bool:
        return min(overloads.cost(found, file, call) for found, _ in offered) >= MISFIT


class Overloads(Part):
    def __init__(self, evaluator: Evaluator) -> None:
        super().__init__(evaluator)
        self.conversions = Conversions(evaluator)

    def best(
        self,
        candidates: Sequence[_Candidate],
        unpack: Callable[[_Candidate], tuple[Declaration | None, int]],
        file: File,
        call: Call,
    ) -> list[_Candidate]:
        """Several are left only if they fit equally well. `unpack` gives a declaration and its explicit receivers."""
        unpacked = [(each, *unpack(each)) for each in candidates]
        # A method that is called through its class is given no receiver, unless it is an extension.
        functions = [
            (each, (found, skip if found.definition.extends else 0))
            for each, found, skip in unpacked
            if found and found.kind in FUNCTIONS
        ]
        if len(candidates) < 2 or not functions:
            return list(candidates)
        accepts = self.evaluator.prototypes.accepts
        fitting = [
            (each, (found, skip))
            for each, (found, skip) in functions
            if is_handed_on(call) or accepts(found, call, skip)
        ]
        functions = fitting or functions
        if len({found for _, (found, _) in functions}) == 1:
            return [each for each, _ in functions]
        chosen = file.rules.ranking.choose(self, file, call, tuple(offer for _, offer in functions), bool(fitting))
        return [functions[at][0] for at in chosen]

    def rejects(self, callee: Declaration, file: File, call: Call) -> bool:
        """Whether the known types of the arguments rule out a function, or all the constructors of a class."""
        functions = [callee] if callee.kind in FUNCTIONS else self.evaluator.calls.constructors(callee)
        offered = tuple((each, 0) for each in functions if is_handed_on(call) or fits(each, call))
        return bool(offered) and file.rules.ranking.rejects(self, file, call, offered)

    def cost(self, function: Declaration, file: File, call: Call, skip: int = 0) -> float:
        """From `MISFIT` on, some argument cannot be passed."""
        if is_handed_on(call):
            return self._cost_as_callback(function, file, call)
        definition = function.definition
        matched = match(function, call, skip)
        cost = 0.1 * (len(definition.parameters) > len(call.arguments))  # defaults lose a tie
        cost += 0.01 * (definition.signature.receiver == Receiver.READ_ONLY)
        costs = [self.conversions.of_argument(file, value, function, index) for index, _, value in matched]
        if any(each.kind == ParameterKind.REST for each in definition.parameters):
            is_whole = len(matched) == len(definition.parameters) and self._is_array(file, matched[-1][2])
            # An argument that only its name speaks for would otherwise go to any overload without a rest.
            is_hinted = len(matched) >= len(definition.parameters) and costs[-1] < 0
            cost += 0 if is_whole else 0.5 if is_hinted else _AMONG_THE_REST
        is_constructor = f".{definition.owner}".endswith(f".{function.name}")  # the type arguments are its class's
        cost += MISFIT * (len(call.type_arguments) > len(definition.type_parameters) and not is_constructor)
        return cost + sum(costs)

    def _is_array(self, file: File, argument: Expr) -> bool:
        values = self.evaluator.evaluate(file, argument) if file.rules.top_type else ()
        return any(type(each) is Instance and each.declaration.name == file.rules.tuple_type for each in values)

    def _cost_as_callback(self, function: Declaration, file: File, call: Call) -> float:
        how, wanted = call.keywords[0]
        calls, skip = self.evaluator.calls, how == STANDS_FOR_WITH_RECEIVER and not function.traits & Trait.STATIC
        costs = []
        for method in calls.callable(self.evaluator.evaluate(file, wanted)):
            if type(method) is not Function:
                continue
            count = len(method.declaration.definition.parameters) - skip
            if count < 0 or not fits(function, Call(UNKNOWN, (UNKNOWN,) * count)):
                costs.append(MISFIT)
                continue
            pairs = (
                (
                    calls.parameter_of((method,), at + skip),
                    calls.parameter_type(function, parameter_at(function, at) or 0),
                )
                for at in range(count)
            )
            is_spread = any(each.kind == ParameterKind.REST for each in function.definition.parameters)
            costs.append(_AMONG_THE_REST * is_spread + sum(self.conversions.of_values(file, *each) for each in pairs))
        return min(costs, default=0)

    def expected(self, file: File, call: Call, position: int) -> Values:
        """The type of one argument, as the others choose the overload and bind its type variables."""
        calls = self.evaluator.calls
        callees = self.evaluator.evaluate(file, call.callee)
        functions = [each for each in callees if type(each) is Function]
        for made in (each for each in callees if type(each) is Class):
            given = tuple(self.evaluator.evaluate(file, each) for each in call.type_arguments)
            bindings = bind(Instance(made.declaration, made.origin, given))
            functions += [Function(each, None, bindings) for each in calls.constructors(made.declaration)]
        found = []
        for function in self.best(functions, lambda each: (each.declaration, explicit_receivers(each)), file, call):
            declaration, bindings = function.declaration, dict(function.bindings)
            if (index := parameter_at(declaration, position)) is None:
                continue
            names = {
                *declaration.definition.type_parameters,
                *(name for name in bindings if bindings[name] == ANYTHING),
            }
            others = [each for each in match(declaration, call) if each[2] not in (UNKNOWN, NOTHING)]
            bindings.update(calls.infer(declaration, others, file, names, True))
            found += substitute(calls.parameter_type(declaration, index), bindings)
        return distinct(found) or (ANYTHING if UNKNOWN_VALUE in callees else (OPAQUE,))
