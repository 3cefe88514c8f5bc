"""What a call gives back, and what it expects of its callbacks."""

from __future__ import annotations

from typing import TYPE_CHECKING

from ..facts import ParameterKind, Trait
from ..facts.expressions import NOTHING, UNKNOWN, Call, Element
from .generics import bind, holes, instance_of, substitute
from .memo import INFERENCE, memoized
from .part import Part
from .signatures import explicit_receivers, fits, match, parameter_at
from .values import (
    ANYTHING,
    CLOSED,
    EXTERNAL_CLASS,
    EXTERNAL_INSTANCE,
    OPAQUE,
    UNKNOWN_VALUE,
    Class,
    External,
    Function,
    Instance,
    Module,
    Origin,
    Passed,
    TypeParameter,
    Value,
    Values,
    distinct,
    is_informative,
)
from .view import Declaration, File

if TYPE_CHECKING:
    from .evaluator import Evaluator

ANY_ARGUMENTS = Call(UNKNOWN, spread=True)


def _with_receivers(value: Value) -> tuple[Declaration | None, int]:
    return (value.declaration, explicit_receivers(value)) if type(value) is Function else (None, 0)


class Calls(Part):
    def __init__(self, evaluator: Evaluator) -> None:
        super().__init__(evaluator)
        self.hierarchy = evaluator.hierarchy

    def result(self, callees: Values, file: File, call: Call = ANY_ARGUMENTS) -> Values:
        results: list[Value] = []
        candidates = self.callable(callees)
        if len(candidates) > 1 and file.rules.overloads:
            candidates = self.evaluator.overloads.best(candidates, _with_receivers, file, call)
        for callee in candidates:
            if type(callee) is Function:
                if call.constructs and callee.declaration.is_symbol and callee.receiver is None:
                    results.append(Instance(callee.declaration, Origin.EXACT))
                    continue
                for overload in self._overloads(callee.declaration, call, explicit_receivers(callee)):
                    results += self._returned(callee, overload, file, call)
            elif type(callee) is Class:
                results.append(self._constructed(callee, file, call))
            elif type(callee) is TypeParameter:
                results.append(instance_of(callee, Origin.DECLARED))
            elif type(callee) is External and callee is not UNKNOWN_VALUE:
                results.append(
                    EXTERNAL_INSTANCE if callee is EXTERNAL_CLASS else callee if callee is CLOSED else OPAQUE
                )
            else:
                results.append(UNKNOWN_VALUE)
        return distinct(results)

    def callable(self, values: Values) -> list[Value]:
        """An instance is called through a method, and a type variable through its bound."""
        found: list[Value] = []
        for value in values:
            if type(value) is Instance:
                method = value.declaration.file.rules.call_method
                found += [
                    each for each in self.evaluator.attributes.values(value, method) if type(each) is not Instance
                ]
            elif type(value) is Module:
                continue  # what a module stands for as a whole comes beside it
            elif type(value) is TypeParameter and not value.is_class:
                found += self.callable(value.bound) or ANYTHING
            else:
                found.append(value)
        return found

    def constructors(
        self, declaration: Declaration, file: File | None = None, call: Call | None = None
    ) -> list[Declaration]:
        """With a call and its file, only the overloads that fit best."""
        members = (self.hierarchy.member(declaration, name) for name in declaration.file.rules.constructors)
        found = [item for member in members if member for item in member.items if type(item) is Declaration]
        if file is None or call is None or not file.rules.overloads:
            return found
        return self.evaluator.overloads.best(found, lambda each: (each, 0), file, call)

    def _overloads(self, declaration: Declaration, call: Call, skip: int = 0) -> list[Declaration]:
        if not declaration.definition.overloads:
            return [declaration]
        found = (self.view.declaration(declaration.file, name) for name in declaration.definition.overloads)
        return [each for each in found if each and fits(each, call, skip)] or [declaration]

    def _returned(self, function: Function, declaration: Declaration, file: File, call: Call) -> Values:
        values = self.evaluator.value_of(declaration)
        wanted = holes(values)
        if not wanted:
            return values
        given: dict[str | Passed, Values] = dict(function.bindings)
        own = declaration.definition.type_parameters
        for name in () if declaration.definition.extends else own:  # an extension's receiver binds some
            given.pop(name, None)
        given.update(zip(own, (self.evaluator.evaluate(file, each) for each in call.type_arguments), strict=False))
        free = {each.name for each in wanted if type(each) is TypeParameter and each.name not in given}
        if function.receiver is not None and function.receiver.origin in (Origin.SELF, Origin.SUPER):
            free -= set(function.receiver.declaration.definition.type_parameters)
        passed = [each for each in wanted if type(each) is Passed and each.function is declaration]
        if free or passed:
            matched = match(declaration, call, explicit_receivers(function))
            given.update(self.infer(declaration, matched, file, free, call.spread))
            arguments = {parameter.name: expr for _, parameter, expr in matched}
            for each in passed:
                expr = arguments.get(each.parameter, UNKNOWN if call.spread else NOTHING)
                given[each] = self.evaluator.evaluate(file, expr)
        return self.evaluator.attributes.specialize(values, given, function.receiver)

    def _constructed(self, callee: Class, file: File, call: Call) -> Value:
        names = callee.declaration.definition.type_parameters
        arguments = tuple(self.evaluator.evaluate(file, each) for each in call.type_arguments)
        if names and not arguments and (call.arguments or call.keywords):
            for constructor in self.constructors(callee.declaration, file, call)[:1]:
                inferred = self.infer(constructor, match(constructor, call), file, set(names), True)
                arguments = tuple(inferred[name] for name in names)
        return instance_of(callee, Origin.EXACT, arguments)

    def infer(
        self, declaration: Declaration, matched: list, file: File, names: set[str], spread: bool
    ) -> dict[str, Values]:
        """Values for type variables, from the arguments whose parameters mention them."""
        found: dict[str, list[Value]] = {name: [] for name in sorted(names)}
        for index, parameter, expr in matched if names else ():
            if parameter.type != UNKNOWN and holes(declared := self.parameter_type(declaration, index)):
                self._unify(declared, self.evaluator.evaluate(file, expr), found, file, 3)
        # A variable that only an omitted argument mentions, such as a default's, stands for nothing.
        omitted = {
            each.name
            for index, parameter in enumerate(declaration.definition.parameters)
            if parameter.optional and not spread and all(index != at for at, _, _ in matched)
            for each in self.parameter_type(declaration, index)
            if type(each) is TypeParameter
        }
        return {name: distinct(values) or (() if name in omitted else ANYTHING) for name, values in found.items()}

    def _unify(self, declared: Values, actual: Values, found: dict[str, list[Value]], file: File, depth: int) -> None:
        for pattern in declared if depth else ():
            if type(pattern) is TypeParameter and pattern.name in found:
                found[pattern.name] += (
                    [instance_of(each, Origin.INFERRED) for each in actual] if pattern.is_class else actual
                )
            elif type(pattern) is Function:
                written = substitute(self.evaluator.value_of(pattern.declaration), dict(pattern.bindings))
                self._unify(written, self.result(actual, file), found, file, depth - 1)
            elif type(pattern) is Instance and self._takes_callback(pattern, actual):
                self._unify(self.result((pattern,), file), self.result(actual, file), found, file, depth - 1)
            elif type(pattern) is Instance and pattern.arguments:
                for value in actual:
                    seen = self._seen_as(value, pattern.declaration)
                    for inner, theirs in zip(pattern.arguments, seen, strict=False):
                        self._unify(inner, theirs, found, file, depth - 1)

    def _takes_callback(self, pattern: Instance, actual: Values) -> bool:
        is_interface = pattern.declaration.file.rules.overloads and any(type(each) is Function for each in actual)
        return is_interface or pattern.declaration.name == "Callable"

    def _seen_as(self, value: Value, generic: Declaration) -> tuple[Values, ...]:
        """The type arguments that a value has as an instance of a generic type."""
        if type(value) is Instance and (seen := self.hierarchy.view_as(value, generic)):
            return seen.arguments
        # These are satisfied by shape, so a class need not name them as its base.
        protocol = {"Iterable": "iterate", "ContextManager": "enter", "Promise": "await"}.get(generic.name)
        return (
            (self.evaluator.attributes.element((value,), protocol, -1, generic.file),)
            if protocol and generic.file.is_prelude
            else ()
        )

    @memoized(INFERENCE, when_cut=ANYTHING)
    def parameter_type(self, declaration: Declaration, index: int) -> Values:
        return self.evaluator.evaluate(declaration.file, declaration.definition.parameters[index].type)

    @memoized(INFERENCE)
    def expected(self, callees: Values, position: int, count: int) -> Values:
        """The declared types of one argument, over the overloads that take `count`."""
        call = Call(UNKNOWN, (UNKNOWN,) * count)
        functions: list[Function] = []
        for callee in self.callable(callees):
            if type(callee) is Class:
                functions += [Function(each, None, bind(callee)) for each in self.constructors(callee.declaration)]
            elif type(callee) is Function:
                overloads = self._overloads(callee.declaration, call)
                functions += [Function(each, callee.receiver, callee.bindings) for each in overloads]
        fitting = [each for each in functions if fits(each.declaration, call)] or functions
        return distinct([value for function in fitting for value in self._argument_type(function, position)])

    def parameter_of(self, functions: Values, position: int) -> Values:
        callables = (each for each in self.callable(functions) if type(each) is Function)
        found = [value for each in callables for value in self._argument_type(each, position)]
        if not found and any(type(each) is External and each is not UNKNOWN_VALUE for each in functions):
            return (OPAQUE,)
        return distinct(found) if is_informative(found) else ANYTHING

    def _argument_type(self, function: Function, position: int) -> Values:
        declaration = function.declaration
        index = parameter_at(declaration, position)
        if index is None:
            return ()
        file, parameter, bindings = declaration.file, declaration.definition.parameters[index], dict(function.bindings)
        if parameter.kind == ParameterKind.REST and type(item := file.nodes.get(parameter.type)) is Element:
            # In `...args: [Cart, Item]`, each argument has a type of its own.
            items = substitute(self.evaluator.evaluate(file, item.of), bindings)
            return self.evaluator.attributes.element(items, item.protocol, position - index, file)
        return substitute(self.parameter_type(declaration, index), bindings)

    @memoized(INFERENCE)
    def decorated(self, declaration: Declaration) -> Values:
        """The objects of the repository that decorators put in a function's place, such as a group of commands."""
        file, decorators = declaration.file, declaration.definition.decorators
        if not decorators or declaration.traits & Trait.ANONYMOUS:
            return ()
        made = self.result(self.evaluator.evaluate(file, decorators[0]), file)
        return tuple(each for each in made if type(each) is Instance and each.declaration.is_symbol)
