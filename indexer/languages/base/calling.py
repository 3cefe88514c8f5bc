"""How a language says whether a call fits a function, and an override its base."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from typing import NamedTuple

from ...facts import Parameter, ParameterKind
from ...facts.expressions import Call


class Signature(NamedTuple):
    name: str
    path: str
    parameters: tuple[Parameter, ...]
    shape: str = ""

    @property
    def positional(self) -> list[Parameter]:
        return [each for each in self.parameters if each.kind <= ParameterKind.POSITIONAL_OR_KEYWORD]

    def has(self, kind: int) -> bool:
        return any(each.kind == kind for each in self.parameters)

    def outline(self) -> tuple[object, ...]:
        """All that decides which calls fit."""
        return (*((each.name, each.kind, each.optional) for each in self.parameters), self.shape)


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
    check_call: Callable[[Signature, Signature, Invocation], Fault | None]  # the signature now, and before
    check_override: Callable[[Signature, Signature], Fault | None]  # the override, and its base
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


def check_count(now: Signature, before: Signature, call: Call) -> Fault | None:
    """For arguments that go by position alone."""
    count, positional = len(call.arguments), now.positional
    if count > len(positional) and not now.has(ParameterKind.REST):
        return surplus(now, before, count)
    if not call.spread and (missing := [each for each in positional[count:] if not each.optional]):
        return lacking(now, before, missing)
    return None


def surplus(now: Signature, before: Signature, count: int) -> Fault:
    kept = {each.name for each in now.parameters}
    gone = [each.name for each in before.positional[:count] if each.name not in kept]
    if gone and len(before.positional) - len(now.positional) >= len(gone):
        return Fault("surplus-argument", f"`{now.name}()` no longer takes {listed(gone)}")
    taken = len(now.positional)
    return Fault("surplus-argument", f"`{now.name}()` now takes {taken} argument{'s' * (taken != 1)}, not {count}")


def lacking(now: Signature, before: Signature, missing: Sequence[Parameter]) -> Fault:
    """A parameter that is put in before others leaves the last one without a value, but is the one to name."""
    needed = {each.name for each in before.parameters if not each.optional}
    new = [each.name for each in now.parameters if not each.optional and each.name not in needed]
    names = new if len(new) == len(missing) and "_" not in new else [each.name for each in missing]
    return Fault(
        "missing-argument", f"`{now.name}()` now needs {listed(names) if '_' not in names else 'more arguments'}"
    )
