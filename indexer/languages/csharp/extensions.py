"""Extension methods. Their first parameter is their receiver, and its type is what they `extend`."""

from collections.abc import Iterator
from typing import NamedTuple

from ...facts import NAMESPACE
from ...facts.expressions import Attribute, Call, Expr, Provided, Tuple
from ...resolver import listings
from ...resolver.evaluator import Evaluator
from ...resolver.memo import INFERENCE, STEP, memoized
from ...resolver.rules import SourceLanguage
from ...resolver.signatures import fits
from ...resolver.values import (
    ANYTHING,
    EXTERNAL_INSTANCE,
    Class,
    Function,
    Instance,
    Items,
    Module,
    TypeParameter,
    Values,
)
from ...resolver.view import CLASSES, Declaration, File
from .conversions import BOXED, CONVERTED, MAYBE, NEVER, Conversion, is_known, is_standard
from .lookup import steps_outwards
from .overloads import Fit, best_of, fit
from .projects import within_reach
from .vocabulary import BOUND_EXTENSION

_STANDARD = "Extensions"  # the prelude's class for LINQ and its like


class _Applied(NamedTuple):
    fit: Fit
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
        return tuple(each.fit.method for each in found)
    return tuple(Function(each.fit.method, None, tuple(each.bindings.items())) for each in found)


@memoized(STEP)
def _declared(evaluator: Evaluator, language: SourceLanguage, name: str) -> tuple[tuple[Declaration, str], ...]:
    """Each with its namespace."""
    posted = evaluator.view.posted(listings.extensions_of(language, name))
    return tuple((each, _namespace_of(evaluator, each)) for each in posted if each.kind not in CLASSES)


def _namespace_of(evaluator: Evaluator, method: Declaration) -> str:
    namespace = evaluator.view.member(method.file, method.definition.owner or "", NAMESPACE)
    return getattr(method.file.nodes.get(namespace or 0), "namespace", "")


@memoized(STEP)
def _standard(evaluator: Evaluator, language: SourceLanguage, name: str) -> tuple[Declaration, ...]:
    owners = evaluator.modules.builtin(language, _STANDARD)
    return evaluator.hierarchy.definers([each for each in owners if type(each) is Declaration], name)


def _meant(evaluator: Evaluator, file: File, surroundings: Expr, call: Call) -> list[_Applied]:
    access = file.nodes[call.callee]
    assert type(access) is Attribute
    receivers = tuple(each for each in evaluator.evaluate(file, access.of) if not isinstance(each, Class | Module))
    if not receivers and evaluator.evaluate(file, access.of):
        return []
    own = [
        each
        for receiver in evaluator.receivers(file, access.of)
        if type(receiver) is Instance and evaluator.attributes.member(receiver, access.name)
        for each in evaluator.attributes.values(receiver, access.name)
    ]
    # Where the types seem to rule out every method, the one that comes first by its number of arguments is meant.
    doubtful: list[_Applied] | None = None
    # No package extends the repository's own types, so there a call that does not fit is a broken one.
    is_ours = not own and all(type(each) is Instance and each.declaration.is_symbol for each in receivers)
    for each in own:
        if type(each) is Instance and evaluator.attributes.member(each, "Invoke"):
            return []  # a property hides an extension only if it can be called
        if type(each) is Function and fits(each.declaration, call):
            if not fit(evaluator, file, call, each.declaration, 0, dict(each.bindings)).misfits:
                return []
            doubtful = []
    for methods in _visible(evaluator, file, surroundings, access.name):
        tried = (_apply(evaluator, file, call, each, receivers) for each in methods if is_ours or fits(each, call))
        if applied := [each for each in tried if each]:
            best = best_of(evaluator, [each.fit for each in applied])
            chosen = [each for each in applied if each.fit.method in best]
            if not chosen[0].fit.misfits:
                return chosen
            doubtful = chosen if doubtful is None else doubtful
    return doubtful or []


def _visible(evaluator: Evaluator, file: File, surroundings: Expr, name: str) -> Iterator[list[Declaration]]:
    """Those of each step outwards. The standard ones stand beside the last."""
    namespaces = dict(_declared(evaluator, file.language, name))
    declared = [(each, namespaces[each]) for each in within_reach(evaluator.view, file, list(namespaces))]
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


def _apply(evaluator: Evaluator, file: File, call: Call, method: Declaration, receivers: Values) -> _Applied | None:
    own, wanted = method.definition.type_parameters, _extended(evaluator, method)
    conversion = Conversion(evaluator, own)
    cost = conversion.cost(receivers, wanted)
    is_unsure = not any(map(is_known, receivers)) or cost > BOXED or (cost == MAYBE and wanted != (EXTERNAL_INSTANCE,))
    takes_anything = any(
        is_standard(each, "Object") or (type(each) is TypeParameter and not each.bound) for each in wanted
    )
    if (
        cost >= NEVER
        or CONVERTED <= cost < BOXED
        or (is_unsure and not takes_anything and _has_rivals(evaluator, method, wanted))
    ):
        return None
    if not fits(method, call) and not all(type(each) is Instance and each.declaration.is_symbol for each in wanted):
        return None
    bindings = {} if call.type_arguments else conversion.inferred
    found = fit(evaluator, file, call, method, 0, bindings)
    return _Applied(found._replace(cost=found.cost + cost, is_unsure=found.is_unsure or is_unsure), bindings)


def _has_rivals(evaluator: Evaluator, method: Declaration, wanted: Values) -> bool:
    """With a receiver that is not known, a method that some type has by itself may be meant as well."""
    language = method.file.language
    if any(method.name in each for each in evaluator.view.file(language.prelude).facts.members.values()):
        return True
    members = evaluator.view.postings(listings.members_named(language, method.name))
    return wanted != (EXTERNAL_INSTANCE,) and len(members) > len(_declared(evaluator, language, method.name))
