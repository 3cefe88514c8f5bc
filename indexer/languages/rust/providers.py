"""Evaluates the expressions that only Rust has: paths, associated types, conversions and macros.

An associated type is a further type parameter of its trait, which impls and bounds give a value by its name.
"""

import functools

from ...facts.expressions import Expr, Provided, Tuple
from ...resolver.evaluator import Evaluator, Provider
from ...resolver.generics import bind, substitute
from ...resolver.memo import INFERENCE, memoized
from ...resolver.values import (
    ANYTHING,
    EXTERNAL_CLASS,
    OPAQUE,
    UNKNOWN_VALUE,
    External,
    Instance,
    Items,
    Origin,
    Values,
    applied,
    is_informative,
)
from ...resolver.view import Declaration, File
from .converters import conversion
from .paths import Paths
from .vocabulary import (
    ANCESTOR,
    BOUND,
    BY_REFERENCE,
    CONVERSION,
    EXPANDED,
    FILLED,
    FRAGMENT,
    KNOWN_CONVERSION,
    PLAIN,
    PROJECTED,
    SPACES,
    Lookup,
    Space,
    fragment_key,
    provider_of,
    stand_ins_for,
)


def _segment(reach: str, space: str, evaluator: Evaluator, file: File, node: Provided) -> Items:
    found = Paths(evaluator).find(file, reach, space, node.name, node.context)
    if space == Space.TYPE and found == (EXTERNAL_CLASS,):
        return tuple(evaluator.view.posted(stand_ins_for(node.name))[:1]) or found
    return found


def _ancestor(evaluator: Evaluator, file: File, node: Provided) -> Items:
    return Paths(evaluator).ancestor(file, node.name, node.context)


def _bound(evaluator: Evaluator, file: File, node: Provided) -> Items:
    """The context is a tuple of the trait and the values."""
    traits, *values = _parts(evaluator, file, node)
    given = dict(zip(node.name.split(","), values, strict=True))
    return tuple(
        applied(each.declaration, each.origin, tuple(given.get(name, known) for name, known in bind(each)))
        if type(each) is Instance
        else each
        for each in traits
    )


def _projected(evaluator: Evaluator, file: File, node: Provided) -> Items:
    holders = evaluator.receivers(file, node.context)
    found = (value for each in holders if type(each) is Instance for value in _associated(evaluator, each, node.name))
    is_external = all(type(each) is External and each is not UNKNOWN_VALUE for each in holders)
    return tuple(found) or ((OPAQUE,) if is_external else ANYTHING)


def _associated(evaluator: Evaluator, holder: Instance, name: str) -> Values:
    """What the holder gives it, or else its bounds."""
    for trait in evaluator.hierarchy.mro(holder.declaration).types:
        if name in trait.definition.type_parameters and (seen := evaluator.hierarchy.view_as(holder, trait)):
            return substitute(evaluator.values_of(evaluator.hierarchy.own_member(trait, name)), dict(bind(seen)))
    return ()


def _expanded(evaluator: Evaluator, file: File, node: Provided) -> Items:
    parts = file.nodes[node.context]
    assert type(parts) is Tuple
    macros = [each for each in evaluator.lookup(file, parts.items[0]) if type(each) is Declaration][:1]
    if not macros or not macros[0].definition.parameters[:1] or macros[0].definition.parameters[0].type:
        return ANYTHING  # it is from outside, or procedural
    keys = map(fragment_key, range(len(parts.items) - 1))
    fragments = (evaluator.view.member(macros[0].file, macros[0].qualified_name, each) for each in keys)
    pairs = zip(fragments, parts.items[1:], strict=True)
    return _expansion(evaluator, macros[0], tuple((at, evaluator.evaluate(file, each)) for at, each in pairs if at))


@memoized(INFERENCE, when_cut=ANYTHING)
def _expansion(evaluator: Evaluator, macro: Declaration, arguments: tuple[tuple[Expr, Values], ...]) -> Values:
    for fragment, values in arguments:
        evaluator.assume(macro.file, fragment, values)
    return evaluator.evaluate(macro.file, evaluator.view.value(macro)) or ANYTHING


def _plain(evaluator: Evaluator, file: File, node: Provided) -> Items:
    ours = [
        each for each in evaluator.evaluate(file, node.context) if type(each) is Instance and each.declaration.is_symbol
    ]
    empty = evaluator.modules.builtin(file.language, "Plain")
    return tuple(ours or (Instance(each, Origin.DECLARED) for each in empty if type(each) is Declaration))


def _filled(evaluator: Evaluator, file: File, node: Provided) -> Items:
    collections, *items = _parts(evaluator, file, node)
    return tuple(
        applied(each.declaration, each.origin, tuple(items))
        if type(each) is Instance
        and each.declaration.file.is_prelude
        and len(items) == len(each.declaration.definition.type_parameters)
        and not any(map(is_informative, each.arguments))
        else each
        for each in collections
    )


def _parts(evaluator: Evaluator, file: File, node: Provided) -> list[Values]:
    parts = file.nodes[node.context]
    assert type(parts) is Tuple
    return [evaluator.evaluate(file, each) for each in parts.items]


PROVIDERS: dict[str, Provider] = {
    ANCESTOR: _ancestor,
    BOUND: _bound,
    PROJECTED: _projected,
    CONVERSION: conversion,
    CONVERSION + BY_REFERENCE: conversion,
    KNOWN_CONVERSION: conversion,
    EXPANDED: _expanded,
    FRAGMENT: lambda evaluator, file, node: ANYTHING,
    FILLED: _filled,
    PLAIN: _plain,
    **{
        provider_of(reach, space): functools.partial(_segment, reach, space)
        for reach in (Lookup.SCOPE, Lookup.OWN, Lookup.MEMBER, Lookup.CRATES)
        for space in (*SPACES, Space.ANY)
    },
}
