"""Whether a value converts to a type unasked, how closely, and what that makes of a method's type variables."""

from collections.abc import Collection, Mapping
from typing import Final

from ...facts import Trait
from ...resolver.evaluator import Evaluator
from ...resolver.generics import substitute
from ...resolver.values import ANYTHING, EXTERNAL_INSTANCE, Function, Instance, Origin, TypeParameter, Value, Values
from ...resolver.view import Declaration
from .vocabulary import IMPLICIT_CONVERSION

# A base costs its distance.
SAME: Final = 0
EXTERNAL: Final = 30  # between types from outside
MAYBE: Final = 40  # a base from outside may be that type
CONVERTED: Final = 60  # by an operator, or as a constant
BOXED: Final = 90
NEVER: Final = 10_000
_DEEPEST = 5
_NARROWER = frozenset({"Byte", "SByte", "Int16", "UInt16", "UInt32", "UInt64", "Enum"})  # than an `int`, or its zero


def is_standard(value: Value | None, name: str) -> bool:
    return type(value) is Instance and value.declaration.name == name and value.declaration.file.is_prelude


def is_known(value: Value) -> bool:
    return isinstance(value, Instance | Function | TypeParameter) or value is EXTERNAL_INSTANCE


class Conversion:
    """For one call of one method. `free` are its own type variables, and `given` those that are settled."""

    def __init__(self, evaluator: Evaluator, free: Collection[str] = (), given: Mapping[str, Values] = {}) -> None:
        self.evaluator = evaluator
        self.hierarchy = evaluator.hierarchy
        self.free = free
        self.given = given
        self.inferred: dict[str, Values] = {}
        self.is_unsure = False  # some value is not known
        self.reads_lambdas = True
        self._depth = 0

    def cost(self, actual: Values, wanted: Values) -> float:
        known = [each for each in actual if is_known(each)]
        if not known or not wanted or self._depth > _DEEPEST:
            self.is_unsure = True
            return SAME
        self._depth += 1
        cost = min(self._one(value, each) for value in known for each in wanted)
        self._depth -= 1
        return cost

    def settled(self, wanted: Values) -> Values:
        first = wanted[0] if wanted else None
        return self.given.get(first.name, wanted) if type(first) is TypeParameter else wanted

    def _plainly(self, actual: Values, wanted: Values) -> float:
        """In `wanted`, a type variable is the caller's."""
        plain = Conversion(self.evaluator)
        plain._depth, plain.reads_lambdas = self._depth, self.reads_lambdas
        return plain.cost(actual, wanted)

    def _one(self, value: Value, wanted: Value) -> float:
        if type(wanted) is TypeParameter:
            return self._to_variable(value, wanted)
        if is_standard(wanted, "Object"):
            return SAME if is_standard(value, "Object") else NEVER if is_standard(value, "Brackets") else BOXED
        if type(wanted) is not Instance and wanted is not EXTERNAL_INSTANCE:
            self.is_unsure = True
            return SAME
        if type(value) is Function:
            return self._of_function(value, wanted)
        if type(value) is TypeParameter:
            bounds = tuple(each for each in value.bound if type(each) is not TypeParameter)
            return 1 + self.cost(bounds, (wanted,)) if bounds else NEVER
        if type(wanted) is not Instance:
            return self._to_external(value)
        is_open = wanted.declaration.file.is_prelude and not wanted.declaration.traits & (Trait.SEALED | Trait.VALUE)
        if type(value) is not Instance:
            return MAYBE if is_open and not self.evaluator.attributes.member(wanted, "Invoke") else NEVER
        if is_standard(value, "Brackets"):
            return self._of_brackets(wanted)
        mro = self.hierarchy.mro(value.declaration)
        if seen := self.hierarchy.view_as(value, wanted.declaration):
            distance = sum(not each.definition.extends for each in _before(mro.types, wanted.declaration))
            return distance + self._of_arguments(seen, wanted)
        if self._has_operator(value, wanted):
            return CONVERTED
        return MAYBE if is_open and mro.has_external_base else NEVER

    def _to_variable(self, value: Value, wanted: TypeParameter) -> float:
        if wanted.name in self.given:
            return self._plainly((value,), self.given[wanted.name])
        if wanted.name not in self.free:
            return SAME if type(value) is TypeParameter and value.name == wanted.name else NEVER
        if type(value) is Function or is_standard(value, "Brackets") or is_standard(value, "Void"):
            return BOXED if wanted.name in self.inferred or type(value) is Function else NEVER
        if (earlier := self.inferred.get(wanted.name)) is not None:
            return min(self._plainly((value,), earlier), self._plainly(earlier, (value,)))
        self.inferred[wanted.name] = (value,)
        bounds = (each for each in wanted.bound if type(each) is Instance or each is EXTERNAL_INSTANCE)
        return NEVER if any(self.cost((value,), (each,)) >= NEVER for each in bounds) else SAME

    def _to_external(self, value: Value) -> float:
        if type(value) is not Instance:
            return EXTERNAL
        mro = self.hierarchy.mro(value.declaration)
        if mro.has_external_base:
            return MAYBE
        # The prelude does not list every base of its types.
        return CONVERTED + MAYBE if mro.is_open or value.declaration.file.is_prelude else NEVER

    def _of_brackets(self, wanted: Instance) -> float:
        is_collection = self.evaluator.attributes.member(wanted, "item") and not is_standard(wanted, "String")
        return NEVER if not is_collection else SAME if is_standard(wanted, "ReadOnlySpan") else self.of_typeless(wanted)

    def of_typeless(self, wanted: Value | None) -> float:
        """Code compiles only if one of the types is below the others, and that one has the most ancestors."""
        if is_standard(wanted, "Object"):
            return BOXED
        return 1 / len(self.hierarchy.mro(wanted.declaration).types or [0]) if type(wanted) is Instance else 1

    def _of_arguments(self, value: Instance, wanted: Instance) -> float:
        """Only interfaces, delegates and arrays vary, and only with classes."""
        names = value.declaration.definition.type_parameters
        own = value.arguments or tuple(
            ((TypeParameter(each),) if value.origin == Origin.SELF else ()) for each in names
        )
        is_delegate = bool(wanted.arguments) and self.evaluator.attributes.member(wanted, "Invoke") is not None
        total = 0.0
        for actual, pattern in zip(own, wanted.arguments, strict=False):
            cost = self.cost(actual, pattern)
            if cost >= NEVER and is_delegate and (settled := self.settled(pattern)):
                cost = self._plainly(settled, actual)
            is_value = any(type(each) is Instance and each.declaration.traits & Trait.VALUE for each in actual)
            total += NEVER if cost >= NEVER or (is_value and cost == BOXED) else cost / 100
        return total

    def _has_operator(self, value: Instance, wanted: Instance) -> bool:
        if is_standard(value, "Int32"):
            types = self.hierarchy.mro(wanted.declaration).types
            if wanted.declaration.name in _NARROWER or any(each.name == "Enum" for each in types):
                return True
        operators = self.hierarchy.definers([value.declaration, wanted.declaration], IMPLICIT_CONVERSION)
        return any(
            self._is_near(value, self.evaluator.calls.parameter_type(each, 0))
            and any(self._is_near(result, (wanted,)) for result in self.evaluator.value_of(each))
            for each in operators
            if each.definition.parameters
        )

    def _is_near(self, value: Value, wanted: Values) -> bool:
        types = self.hierarchy.mro(value.declaration).types if type(value) is Instance else ()
        return type(value) is not Instance or any(
            type(each) is not Instance or each.declaration in types for each in wanted
        )

    def _of_function(self, function: Function, wanted: Value) -> float:
        if type(wanted) is not Instance:
            return EXTERNAL
        member = self.evaluator.attributes.member(wanted, "Invoke")
        invoke = member.items[0] if member else None
        if type(invoke) is not Declaration or not invoke.traits & Trait.ANONYMOUS:
            return BOXED if is_standard(wanted, "Delegate") else NEVER
        given, calls = function.declaration, self.evaluator.calls
        count = len(invoke.definition.parameters)
        if count != len(given.definition.parameters) and not given.traits & Trait.ANY_PARAMETERS:
            return NEVER
        taken = [calls.parameter_of((wanted,), at) for at in range(count)]
        cost = sum(self._of_parameter(function, at, each) for at, each in enumerate(taken))
        method = next(each for each in calls.callable((wanted,)) if type(each) is Function)
        return cost + self._of_result(function, substituted(self.evaluator.value_of(invoke), method))

    def _of_parameter(self, function: Function, position: int, passed: Values) -> float:
        given = function.declaration
        if position >= len(given.definition.parameters):
            return SAME
        if given.definition.parameters[position].type:
            declared = substituted(self.evaluator.calls.parameter_type(given, position), function)
            cost = self.cost(declared, passed)
            return (
                cost / 100
                if cost < NEVER
                else self._plainly(self.settled(passed), declared)
                if given.is_symbol
                else NEVER
            )
        # A lambda that names no types fits only where its body compiles.
        used = self.evaluator.view.member_names(given.file, f"{given.qualified_name} {position}")
        receivers = [each for each in self.settled(passed) if type(each) is Instance]
        return sum(EXTERNAL for name in used for each in receivers if not self.evaluator.attributes.member(each, name))

    def _of_result(self, function: Function, wanted: Values) -> float:
        given, wants_nothing = function.declaration, any(is_standard(each, "Void") for each in wanted)
        is_lambda, gives_value = bool(given.traits & Trait.ANONYMOUS), bool(given.traits & Trait.RETURNS_VALUE)
        results = self.evaluator.value_of(given) if self.reads_lambdas or not is_lambda else ANYTHING
        gives_nothing = given.traits & Trait.RETURNS_NOTHING or any(is_standard(each, "Void") for each in results)
        if wants_nothing:
            return SAME if gives_nothing else NEVER if gives_value or not is_lambda else BOXED + 1
        if gives_nothing:
            return NEVER
        is_awaitable = any(is_standard(each, "Task") or is_standard(each, "ValueTask") for each in wanted)
        if is_lambda and given.traits & Trait.ASYNC and is_awaitable:
            return self._of_awaited(results, wanted[0], gives_value)
        was_unsure, cost = self.is_unsure, self.cost(substituted(results, function), wanted)
        self.is_unsure = was_unsure and self.is_unsure
        # A lambda that only throws has no result to infer a type from.
        return (
            NEVER
            if results == () and any(type(each) is TypeParameter and each.name in self.free for each in wanted)
            else cost
        )

    def _of_awaited(self, results: Values, wanted: Value, gives_value: bool) -> float:
        """An `async` lambda makes whichever kind of task is asked for."""
        asked = wanted.arguments[0] if type(wanted) is Instance and wanted.arguments else None
        made = [each.arguments[0] if each.arguments else None for each in results if type(each) is Instance]
        gives_nothing = any(each is None or any(is_standard(one, "Void") for one in each) for each in made)
        if asked is None:
            return SAME if gives_nothing or not made else NEVER if gives_value else BOXED
        return NEVER if gives_nothing else self.cost((made[0] or ()) if made else (), asked)


def substituted(values: Values, function: Function) -> Values:
    return substitute(values, dict(function.bindings))


def _before(types: Collection[Declaration], last: Declaration) -> list[Declaration]:
    ordered = list(types)
    return ordered[1 : ordered.index(last) + 1]
