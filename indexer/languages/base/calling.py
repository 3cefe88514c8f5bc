"""How a language says whether a call fits a function, and an override its base."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from typing import NamedTuple

from ...facts import Parameter, ParameterKind, Signature
from ...facts.expressions import Call
from ...resolver.view import Declaration


class Callee(NamedTuple):
    name: str
    path: str
    signature: Signature

    @classmethod
    def of(cls, function: Declaration) -> Callee:
        return cls(function.name, function.file.path, function.definition.signature)

    @classmethod
    def untyped(cls, function: Declaration) -> Callee:
        """For what the number and the names of its parameters decide."""
        parameters = tuple(Parameter(each.name, each.kind, each.optional) for each in function.definition.parameters)
        return cls(function.name, function.file.path, Signature(parameters))

    @property
    def parameters(self) -> tuple[Parameter, ...]:
        return self.signature.parameters

    @property
    def positional(self) -> list[Parameter]:
        return self.signature.positional

    def outline(self) -> tuple[object, ...]:
        """All that decides which calls fit."""
        return (*((each.name, each.kind, each.optional) for each in self.parameters), self.signature.erasure)


class Invocation(NamedTuple):
    path: str
    call: Call
    results: int = 0
    is_indirect: bool = False  # it calls a variable or a parameter that holds the function
    passes_call: bool = False  # its one argument is itself a call


class Fault(NamedTuple):
    rule: str
    reason: str
    is_certain: bool = True


class Calling(NamedTuple):
    check_call: Callable[[Callee, Callee, Invocation], Fault | None]  # the signature now, and before
    check_override: Callable[[Callee, Callee], Fault | None]  # the override, and its base
    is_builtin: Callable[[str], bool]
    expects_failure: re.Pattern[str]  # in the lines that lead to a use which is wrong on purpose
    awaiters: frozenset[str] = frozenset()  # functions and methods that take what is not awaited yet
    awaits_anything: bool = False  # also a value that is not asynchronous, and an async function awaits its result
    checks_types: bool = False  # `resolver/conversions.py` knows every conversion, so an argument that has none breaks
    declares_abstract: bool = False  # a class that does not say so must have all that its bases require
    closed_extensions: bool = False  # one that names an interface has all that it requires, and nothing else
    is_typed: Callable[[str], bool] = lambda path: True  # a compiler checks the types in that file
    knows_globals: bool = False  # `is_builtin` has them all, so any other name must be bound in its file
    needs_import: Callable[[str], bool] = lambda name: False  # a well-known name of the standard library
    may_be_global: Callable[[str], bool] = lambda name: False  # where the code runs decides that
    rejects_unused_imports: bool = False
    infers_results: bool = False  # a function that declares no result gives what its body returns


def listed(names: Sequence[str]) -> str:
    quoted = [name if " " in name else f"`{name}`" for name in names]
    return " and ".join(filter(None, [", ".join(quoted[:-1]), quoted[-1]]))


def check_count(now: Callee, before: Callee, invocation: Invocation) -> Fault | None:
    """For arguments that go by position alone."""
    call, positional = invocation.call, now.positional
    count = len(call.arguments)
    if count > len(positional) and not now.signature.has(ParameterKind.REST):
        return surplus(now, before, count)
    if not call.spread and (missing := [each for each in positional[count:] if not each.optional]):
        return lacking(now, before, missing)
    return None


def check_erased_types(override: Callee, base: Callee, top_type: str = "") -> Fault | None:
    """For overrides that must repeat the types of their base's parameters."""
    if len(override.parameters) != len(base.parameters):
        return Fault("override", "it takes another number of parameters")
    return (
        None if override.signature.takes_the_same(base.signature, top_type) else Fault("override", "its types differ")
    )


def surplus(now: Callee, before: Callee, count: int) -> Fault:
    kept = {each.name for each in now.parameters}
    gone = [each.name for each in before.positional[:count] if each.name not in kept]
    if gone and len(before.positional) - len(now.positional) >= len(gone):
        return Fault("surplus-argument", f"`{now.name}()` no longer takes {listed(gone)}")
    taken = len(now.positional)
    return Fault("surplus-argument", f"`{now.name}()` now takes {taken} argument{'s' * (taken != 1)}, not {count}")


def lacking(now: Callee, before: Callee, missing: Sequence[Parameter]) -> Fault:
    """A parameter that is put in before others leaves the last one without a value, but is the one to name."""
    needed = {each.name for each in before.parameters if not each.optional}
    new = [each.name for each in now.parameters if not each.optional and each.name not in needed]
    names = new if len(new) == len(missing) and "_" not in new else [each.name for each in missing]
    return Fault(
        "missing-argument", f"`{now.name}()` now needs {listed(names) if '_' not in names else 'more arguments'}"
    )
