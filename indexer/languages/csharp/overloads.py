"""C#'s choice among overloads: of those that apply, the ones of the nearest class, and of those the best."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

from ...facts import Parameter, ParameterKind, Trait, Visibility
from ...facts.expressions import NOTHING, Call, Element, Expr, InstanceOf, Provided, TypeVariable
from ...resolver.conversions import class_before, last_word
from ...resolver.evaluator import Evaluator
from ...resolver.overloads import Offers, Overloads, Ranking, is_handed_on
from ...resolver.signatures import fits, match
from ...resolver.values import ANYTHING, EXTERNAL_INSTANCE, Class, Function, Instance, Values
from ...resolver.view import Declaration, File
from .conversions import NEVER, Conversion, is_known
from .vocabulary import UNREAD_LAMBDA

_UNCOUNTED = 100  # misfits, for a wrong number of arguments


class Fit(NamedTuple):
    method: Declaration
    misfits: int
    cost: float
    is_expanded: bool  # its `params` are given one by one
    omits: bool
    is_unsure: bool

    def rank(self, is_sure: bool) -> tuple[object, ...]:
        """The rules for a tie hold only where it is one."""
        definition = self.method.definition
        is_generic, variables = (
            bool(definition.type_parameters),
            sum(each.erased.count(mark) for each in definition.parameters for mark in "`?"),
        )
        declared = -len(definition.parameters) if self.is_expanded else 0
        return round(self.cost, 6), is_generic and is_sure, self.is_expanded, declared, self.omits, variables * is_sure


class BetterFunctionMember(Ranking):
    """A method that is handed on, and not called, is ranked as in other languages."""

    def choose(self, overloads: Overloads, file: File, call: Call, offered: Offers, are_fitting: bool) -> list[int]:
        if is_handed_on(call):
            return super().choose(overloads, file, call, offered, are_fitting)
        best, _ = _judged(overloads.evaluator, file, call, offered)
        return [at for at, (each, _) in enumerate(offered) if each in best]

    def rejects(self, overloads: Overloads, file: File, call: Call, offered: Offers) -> bool:
        if is_handed_on(call):
            return super().rejects(overloads, file, call, offered)
        return _judged(overloads.evaluator, file, call, offered)[1]


def _judged(evaluator: Evaluator, file: File, call: Call, offered: Offers) -> tuple[list[Declaration], bool]:
    """The best, and whether the types of the arguments rule out all."""
    scratch = evaluator.memo.frame.scratch
    if (found := scratch.get(key := (file, call, offered))) is None:
        bindings = _bindings(evaluator, file, call)
        tried = [fit(evaluator, file, call, each, skip, bindings.get(each, {})) for each, skip in offered]
        found = scratch[key] = best_of(evaluator, tried), all(each.misfits for each in tried)
    return found


def _bindings(evaluator: Evaluator, file: File, call: Call) -> dict[Declaration, Mapping[str, Values]]:
    """What the receiver, or the type after `new`, makes of each method's type variables."""
    found: dict[Declaration, Mapping[str, Values]] = {}
    for callee in evaluator.evaluate(file, call.callee):
        if type(callee) is Function:
            found[callee.declaration] = dict(callee.bindings)
        elif type(callee) is Class and (names := callee.declaration.definition.type_parameters):
            given = [*(evaluator.evaluate(file, each) for each in call.type_arguments), *[ANYTHING] * len(names)]
            constructors = evaluator.calls.constructors(callee.declaration)
            found.update((each, dict(zip(names, given, strict=False))) for each in constructors)
    return found


def best_of(evaluator: Evaluator, tried: list[Fit]) -> list[Declaration]:
    fewest = min(each.misfits for each in tried)
    tried = [each for each in tried if each.misfits == fewest]
    is_sure = not any(each.is_unsure for each in tried)
    if is_sure and len(tried) > 1:
        homes = {each: _home(evaluator, each.method) for each in tried}
        mros = (evaluator.hierarchy.mro(each).types for each in set(homes.values()) if each)
        bases = {base for types in mros for base in list(types)[1:]}
        tried = [each for each in tried if homes[each] not in bases] or tried
    best = min(each.rank(is_sure) for each in tried)
    return [each.method for each in tried if each.rank(is_sure) == best]


def _home(evaluator: Evaluator, method: Declaration) -> Declaration | None:
    """An override counts where the method is first declared."""
    hierarchy = evaluator.hierarchy
    owners = [hierarchy.owner_of(each) for each in (method, *hierarchy.overridden(method))]
    return [each for each in owners if each and owners[0] and each.kind == owners[0].kind][-1] if owners[0] else None


def fit(
    evaluator: Evaluator, file: File, call: Call, method: Declaration, skip: int, bindings: Mapping[str, Values]
) -> Fit:
    definition = method.definition
    own, written = definition.type_parameters, () if call.constructs else call.type_arguments
    given = {name: values for name, values in bindings.items() if name not in own or definition.extends}
    given.update(zip(own, (evaluator.evaluate(file, each) for each in written), strict=False))
    conversion = Conversion(evaluator, [each for each in own if each not in given], given)
    matched = match(method, call, skip)
    costs: list[float] = []
    if skip and call.arguments:
        costs.append(_of_argument(conversion, file, call.arguments[0], method, definition.extends))
    is_expanded = bool(definition.parameters) and definition.parameters[-1].kind == ParameterKind.REST
    for _, parameter, argument in matched:
        if parameter.kind == ParameterKind.REST and sum(each[1] is parameter for each in matched) == 1:
            whole = _as_a_whole(conversion, file, argument, method, parameter)
            if whole < NEVER:
                costs.append(whole)
                is_expanded = False
                continue
        costs.append(_of_argument(conversion, file, argument, method, parameter.type))
    typed = [each.type for _, each, argument in matched if argument != NOTHING] + [definition.extends]
    faults = (
        bool(written) and len(written) != len(own),
        bool(skip) and not definition.extends,
        definition.visibility == Visibility.FILE and method.file is not file,
        not {name for each in typed for name in _variables(method.file, each)}.issuperset(conversion.free),
    )
    omits = len({at for at, _, _ in matched}) < len(definition.parameters) - is_expanded
    misfits = _UNCOUNTED * (not fits(method, call, skip)) + 2 * sum(faults) + sum(each >= NEVER for each in costs)
    return Fit(method, misfits, sum(each for each in costs if each < NEVER), is_expanded, omits, conversion.is_unsure)


def _as_a_whole(conversion: Conversion, file: File, argument: Expr, method: Declaration, rest: Parameter) -> float:
    item = method.file.nodes.get(rest.type)
    trial = Conversion(conversion.evaluator, conversion.free, conversion.given)
    cost = _of_argument(trial, file, argument, method, item.of) if type(item) is Element else NEVER
    values = conversion.evaluator.evaluate(file, argument)
    return cost if argument == NOTHING or any(type(each) is Instance for each in values) else NEVER


def _of_argument(conversion: Conversion, file: File, argument: Expr, method: Declaration, declared: Expr) -> float:
    evaluator = conversion.evaluator
    wanted = evaluator.evaluate(method.file, declared)
    first = next(iter(conversion.settled(wanted)), None)
    is_value = type(first) is Instance and bool(first.declaration.traits & Trait.VALUE)
    if argument == NOTHING:
        return NEVER if is_value else conversion.of_typeless(first)
    node, actual = file.nodes.get(argument), evaluator.evaluate(file, argument)
    conversion.reads_lambdas = not (type(node) is Provided and node.provider == UNREAD_LAMBDA)
    if actual == wanted == (EXTERNAL_INSTANCE,):
        index = next((at for at, each in enumerate(method.definition.parameters) if each.type == declared), None)
        if index is not None:
            return evaluator.overloads.conversions.of_argument(file, argument, method, index) / 2
    # A static member of a type from outside, such as a case of an enum, is most likely of that type.
    holder = class_before(file, argument) if not any(map(is_known, actual)) else ""
    return conversion.cost(actual, wanted) - bool(holder and holder == last_word(method.file, declared))


def _variables(file: File, expr: Expr) -> Iterator[str]:
    match file.nodes.get(expr):
        case TypeVariable(name):
            yield name
        case InstanceOf(_, parts):
            yield from (name for each in parts for name in _variables(file, each))
        case Element(of) | Provided(context=of):
            yield from _variables(file, of)
