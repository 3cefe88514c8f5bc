"""Evaluates the expressions that only Rust has: paths, associated types and conversions.

An associated type is a further type parameter of its trait, which impls and bounds give a value by its name.
"""

from __future__ import annotations

import functools
from typing import TYPE_CHECKING

from ...expressions import Attribute, Call, Provided, Tuple
from ...resolver.generics import bind, substitute
from ...resolver.values import (
    ANYTHING,
    OPAQUE,
    OUTSIDE_CLASS,
    OUTSIDE_NAME,
    UNKNOWN_VALUE,
    Class,
    Foreign,
    Instance,
    Items,
    Values,
    applied,
    is_informative,
)
from ...resolver.view import Declaration, File
from .paths import Paths
from .vocabulary import ANCESTOR, BOUND, CONVERSION, FILLED, PROJECTED, SPACES, Reach, Space, provider_of, stand_ins_for

if TYPE_CHECKING:
    from ...resolver.evaluator import Evaluator, Provider


def _segment(reach: str, space: str, evaluator: Evaluator, file: File, node: Provided) -> Items:
    found = Paths(evaluator).find(file, reach, space, node.name, node.context)
    if space == Space.TYPE and found == (OUTSIDE_CLASS,):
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
    is_outside = all(type(each) is Foreign and each is not UNKNOWN_VALUE for each in holders)
    return tuple(found) or ((OPAQUE,) if is_outside else ANYTHING)


def _associated(evaluator: Evaluator, holder: Instance, name: str) -> Values:
    """What the holder gives it, or else its bounds."""
    for trait in evaluator.hierarchy.lineage(holder.declaration).types:
        if name in trait.definition.type_parameters and (seen := evaluator.hierarchy.view_as(holder, trait)):
            return substitute(evaluator.values_of(evaluator.hierarchy.own_member(trait, name)), dict(bind(seen)))
    return ()


def _conversion(evaluator: Evaluator, file: File, node: Provided) -> Items:
    """The context is the call. An impl that cannot take its argument is not meant: a derived one may be."""
    call = file.nodes[node.context]
    assert type(call) is Call
    method = file.nodes[call.callee]
    assert type(method) is Attribute
    hierarchy = evaluator.hierarchy
    types = (each.declaration for each in evaluator.receivers(file, method.of) if type(each) is Class)
    offered = [each for own in types for each in hierarchy.definers(list(hierarchy.lineage(own).types), node.name)]
    if len(call.arguments) != 1 or not all(each.definition.parameters for each in offered):
        return tuple(offered)
    given = [each for each in evaluator.receivers(file, call.arguments[0]) if type(each) is Instance]
    fitting = [each for each in offered if not given or any(_takes(evaluator, each, value) for value in given)]
    best = evaluator.overloads.best(fitting, lambda each: (each, 0), file, call)
    return tuple(best) or (OUTSIDE_NAME,) * bool(offered)


def _takes(evaluator: Evaluator, function: Declaration, value: Instance) -> bool:
    types = evaluator.hierarchy.lineage(value.declaration).types
    wanted = evaluator.calls.parameter_type(function, 0)
    return any(type(each) is not Instance or each.declaration in types for each in wanted)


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
    CONVERSION: _conversion,
    FILLED: _filled,
    **{
        provider_of(reach, space): functools.partial(_segment, reach, space)
        for reach in (Reach.SCOPE, Reach.OWN, Reach.MEMBER, Reach.CRATES)
        for space in (*SPACES, Space.ANY)
    },
}
