"""Arguments, followed into parameters that have no type.

The first pass posts what each call passes. The second reads that for the sites that are still open, and what
it finds goes no further: it is neither posted nor remembered as anything's type.
"""

from collections.abc import Iterator

from ..facts import NAMESPACE
from ..facts.expressions import UNKNOWN, Call
from . import listings
from .memo import STEP, memoized
from .part import Part
from .signatures import match
from .targets import Target
from .values import MOST_VALUES, Class, Function, Instance, Module, Origin, Passed, Value, Values
from .view import FUNCTIONS, Declaration, File

_FARTHEST = 3  # how many functions an argument is followed back through


class Flows(Part):
    def postings(self, file: File, target: Target, call: Call) -> Iterator[tuple[str, str]]:
        function = target.declaration
        if function.kind not in FUNCTIONS or not function.definition.parameters:
            return
        for _, parameter, argument in match(function, call, target.skip):
            if parameter.follows_arguments:
                for value in self.evaluator.evaluate(file, argument):
                    if written := _written(value):
                        yield listings.arguments_for(function.id, parameter.name), written

    def decoration(self, decorator: Declaration, function: Declaration) -> Iterator[tuple[str, str]]:
        for parameter in decorator.definition.parameters[:1]:
            if parameter.follows_arguments:
                yield listings.arguments_for(decorator.id, parameter.name), f"function {function.id}"

    def arguments(self, passed: Passed, reader: File) -> Values:
        return self._arguments(passed.function, passed.parameter, reader.is_test, _FARTHEST)

    @memoized(STEP)
    def _arguments(self, function: Declaration, parameter: str, for_test: bool, distance: int) -> Values:
        found: dict[Value, None] = {}
        # A call of a base's method passes its arguments to the overrides too.
        bases = (
            () if function.name in function.file.rules.constructors else self.evaluator.hierarchy.overridden(function)
        )
        for each in (function, *bases):
            for index, declared in enumerate(each.definition.parameters):
                if declared.name == parameter and declared.type != UNKNOWN and not declared.follows_arguments:
                    return self.evaluator.calls.parameter_type(each, index)
            for written in dict.fromkeys(
                value for _, value in self.view.postings(listings.arguments_for(each.id, parameter))
            ):
                found.update(dict.fromkeys(self._read(written, for_test, distance)))
        return tuple(found)[: MOST_VALUES * 2]

    def _read(self, written: str, for_test: bool, distance: int) -> Values:
        form, _, rest = written.partition(" ")
        if form == "module":
            return (
                (Module(rest),) if rest.endswith("/") or rest.startswith(NAMESPACE) or self.view.is_file(rest) else ()
            )
        parameter, _, identifier = rest.partition(" ") if form == "passed" else ("", "", rest)
        declaration = self.view.symbol(identifier)
        if declaration is None:
            return ()
        if form == "passed":
            return self._arguments(declaration, parameter, for_test, distance - 1) if distance > 1 else ()
        if form == "function":
            return (Function(declaration),) if for_test or not declaration.file.is_test else ()
        if declaration.file.is_test and not for_test:
            # Production code does not call a test's double. It calls what the double extends.
            ancestors = self.evaluator.hierarchy.mro(declaration).types
            declaration = next((each for each in ancestors if each.is_symbol and not each.file.is_test), None)
            if declaration is None:
                return ()
        return (Instance(declaration, Origin.INFERRED) if form == "instance" else Class(declaration, Origin.INFERRED),)


def _written(value: Value) -> str | None:
    if type(value) is Instance:
        return (
            f"instance {value.declaration.id}"
            if value.declaration.is_symbol or value.declaration.file.is_prelude
            else None
        )
    if type(value) is Class:
        return f"class {value.declaration.id}" if value.declaration.is_symbol else None
    if type(value) is Function:
        return f"function {value.declaration.id}" if value.declaration.is_symbol else None
    if type(value) is Module:
        return f"module {value.place}"
    return f"passed {value.parameter} {value.function.id}" if type(value) is Passed else None
