"""Extension methods. Their first parameter is their receiver, and its type is what they `extend`."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, NamedTuple

from ...expressions import Attribute, Call, Expr, Provided, Tuple
from ...facts import NAMESPACE, Trait
from ...resolver import listings
from ...resolver.memo import INFERENCE, STEP, memoized
from ...resolver.signatures import fits
from ...resolver.values import (
    ANYTHING,
    OUTSIDE_INSTANCE,
    Foreign,
    Function,
    Instance,
    Items,
    Value,
    Values,
    Variable,
)
from ...resolver.view import CLASSES, FUNCTIONS, Declaration, File
from .lookup import steps_outwards
from .vocabulary import BOUND_EXTENSION

if TYPE_CHECKING:
    from ...resolver.evaluator import Evaluator
    from ..language import Language

# How far a receiver is from what a method extends, where that is no number of bases.
_FOREIGN, _ANY, _UNSURE = 100, 200, 300
_STANDARD = "Extensions"  # the prelude's class for LINQ and its like


class _Applied(NamedTuple):
    method: Declaration
    distance: int
    bindings: dict[str, Values]


def extension(evaluator: Evaluator, file: File, node: Provided) -> Items:
    """Empty if the call is one of an instance method, or if that cannot be told."""
    context = file.nodes[node.context]
    assert type(context) is Tuple
    surroundings, written = context.items
    if not (_declared(evaluator, file.language, node.name) or _standard(evaluator, file.language, node.name)):
        return ()
    call = file.nodes[written]
    assert type(call) is Call
    scratch = evaluator.memo.frame.scratch
    if (found := scratch.get(key := (file, node.context, _Applied))) is None:
        found = scratch[key] = _meant(evaluator, file, surroundings, call)
    if node.provider != BOUND_EXTENSION:
        return tuple(each.method for each in found)
    return tuple(Function(each.method, None, tuple(each.bindings.items())) for each in found)


@memoized(STEP)
def _declared(evaluator: Evaluator, language: Language, name: str) -> tuple[tuple[Declaration, str], ...]:
    """Each with its namespace."""
    posted = evaluator.view.posted(listings.extensions_of(language, name))
    return tuple((each, _namespace_of(evaluator, each)) for each in posted if each.kind not in CLASSES)


def _namespace_of(evaluator: Evaluator, method: Declaration) -> str:
    namespace = evaluator.view.member(method.file, method.definition.owner or "", NAMESPACE)
    return getattr(method.file.nodes.get(namespace or 0), "namespace", "")


@memoized(STEP)
def _standard(evaluator: Evaluator, language: Language, name: str) -> tuple[Declaration, ...]:
    owners = evaluator.modules.builtin(language, _STANDARD)
    return evaluator.hierarchy.definers([each for each in owners if type(each) is Declaration], name)


def _meant(evaluator: Evaluator, file: File, surroundings: Expr, call: Call) -> list[_Applied]:
    access = file.nodes[call.callee]
    assert type(access) is Attribute
    receivers = [
        each for each in evaluator.evaluate(file, access.of) if isinstance(each, Instance | Variable | Foreign)
    ]
    own = [
        item
        for each in evaluator.receivers(file, access.of)
        if type(each) is Instance and (member := evaluator.member(each, access.name))
        for item in member.items
    ]
    if any(type(each) is not Declaration or _takes(evaluator, each, file, call) for each in own):
        return []
    for methods in _visible(evaluator, file, surroundings, access.name):
        applied = [
            found
            for method in methods
            if _takes(evaluator, method, file, call)
            for receiver in receivers
            if (found := _apply(evaluator, method, receiver))
        ]
        if applied:
            nearest = min(each.distance for each in applied)
            closest = {each.method: each for each in applied if each.distance == nearest}
            return evaluator.overloads.best(list(closest.values()), lambda each: (each.method, 0), file, call)
    return []


def _takes(evaluator: Evaluator, method: Declaration, file: File, call: Call) -> bool:
    if method.kind not in FUNCTIONS:
        return True
    type_parameters = len(method.definition.type_parameters)
    return fits(method, call) and len(call.type_arguments) in (0, type_parameters)


def _visible(evaluator: Evaluator, file: File, surroundings: Expr, name: str) -> Iterator[list[Declaration]]:
    """Those of each step outwards. The standard ones stand beside the last."""
    declared = [each for each in _declared(evaluator, file.language, name) if file.is_test or not each[0].file.is_test]
    found: list[Declaration] = []
    for step in steps_outwards(evaluator, file, surroundings) if declared else ():
        yield found
        found = [
            method
            for method, namespace in declared
            if namespace in step.namespaces or (step.types and evaluator.hierarchy.owner_of(method) in step.types)
        ]
    yield [*found, *_standard(evaluator, file.language, name)]


@memoized(INFERENCE, when_cut=ANYTHING)
def _extended(evaluator: Evaluator, method: Declaration) -> Values:
    return evaluator.evaluate(method.file, method.definition.extends)


def _apply(evaluator: Evaluator, method: Declaration, receiver: Value) -> _Applied | None:
    bindings: dict[str, Values] = {}
    wanted = next(iter(_extended(evaluator, method)), ANYTHING[0])
    distance = _distance(evaluator, wanted, receiver, bindings)
    if distance == _UNSURE and (method.file.is_prelude or _has_rivals(evaluator, method, wanted)):
        return None
    return None if distance is None else _Applied(method, distance, bindings)


def _has_rivals(evaluator: Evaluator, method: Declaration, wanted: Value) -> bool:
    """With a receiver that is not known, a method that a type has by itself may be meant as well."""
    language = method.file.language
    members = evaluator.view.postings(listings.members_named(language, method.name))
    is_standard = _standard(evaluator, language, method.name) or any(
        method.name in each for each in evaluator.view.file(language.prelude).facts.members.values()
    )
    return bool(is_standard) or (
        wanted is not OUTSIDE_INSTANCE and len(members) > len(_declared(evaluator, language, method.name))
    )


def _distance(evaluator: Evaluator, wanted: Value, actual: Value, bindings: dict[str, Values]) -> int | None:
    """None if `actual` is no such value. What that makes of type variables is put in `bindings`."""
    if type(wanted) is Variable:
        bindings.setdefault(wanted.name, (actual,))
        within = [_distance(evaluator, each, actual, bindings) for each in wanted.bound]
        return None if None in within else _UNSURE if _UNSURE in within else _ANY - bool(within)
    if type(wanted) is Instance and wanted.declaration.file.is_prelude and wanted.declaration.name == "Object":
        return _ANY + 1
    if type(actual) is Variable:
        found = (_distance(evaluator, wanted, each, bindings) for each in actual.bound if type(each) is not Variable)
        return min((each for each in found if each is not None), default=None)
    if type(actual) is not Instance and actual is not OUTSIDE_INSTANCE:
        return _UNSURE
    is_foreign = type(actual) is not Instance or evaluator.hierarchy.lineage(actual.declaration).has_foreign_base
    if type(wanted) is not Instance:
        return _FOREIGN if is_foreign else None
    seen = evaluator.hierarchy.view_as(actual, wanted.declaration) if type(actual) is Instance else None
    if seen is None or type(actual) is not Instance:
        may_be_base = wanted.declaration.file.is_prelude and not wanted.declaration.traits & (
            Trait.SEALED | Trait.VALUE
        )
        return _UNSURE if is_foreign and may_be_base else None
    distance = 2 * list(evaluator.hierarchy.lineage(actual.declaration).types).index(wanted.declaration)
    for patterns, values in zip(wanted.arguments, _arguments(seen), strict=False):
        for pattern in patterns[:1]:
            if type(pattern) is Variable:
                bindings.setdefault(pattern.name, values)
            if values and all(_distance(evaluator, pattern, each, bindings) is None for each in values):
                return None
    return distance + any(type(each) is Variable for patterns in wanted.arguments for each in patterns)


def _arguments(instance: Instance) -> tuple[Values, ...]:
    """Within a generic type, `this` has that type's own variables."""
    return instance.arguments or tuple((Variable(name),) for name in instance.declaration.definition.type_parameters)
