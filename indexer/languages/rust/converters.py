"""Which of a type's impls of `From`, or of an operator, takes a value."""

from ....graph.model import Kind
from ...facts.expressions import Attribute, Call, Provided
from ...resolver.evaluator import Evaluator
from ...resolver.values import EXTERNAL_INSTANCE, EXTERNAL_NAME, Class, Instance, Items, TypeParameter, Value
from ...resolver.view import Declaration, File
from .vocabulary import BY_REFERENCE, KNOWN_CONVERSION

_SAME, _MAY_FIT, _GENERIC, _MISFIT = range(4)
_FROM = ("from", "try_from")
_NO_NUMBERS = ("bool", "char")


def conversion(evaluator: Evaluator, file: File, node: Provided) -> Items:
    """The context is the call. An impl that cannot take its argument is not meant: a derived one may be."""
    call = file.nodes[node.context]
    assert type(call) is Call
    method = file.nodes[call.callee]
    assert type(method) is Attribute
    hierarchy = evaluator.hierarchy
    types = [each.declaration for each in evaluator.receivers(file, method.of) if isinstance(each, Class | Instance)]
    offered = [each for own in types for each in hierarchy.definers(list(hierarchy.mro(own).types), node.name)]
    if not offered or len(call.arguments) != 1 or not all(each.definition.parameters for each in offered):
        return tuple(offered)
    values = evaluator.receivers(file, call.arguments[0])
    given: list[Value] = [each for each in values if type(each) is Instance or each is EXTERNAL_INSTANCE]
    if given:
        costs = [_cost(evaluator, each, given) for each in offered]
        offered = [each for each, cost in zip(offered, costs, strict=True) if cost == min(costs) < _MISFIT]
    elif node.provider == KNOWN_CONVERSION or not all(each.is_symbol for each in types):
        offered = []  # a type from outside has many conversions of its own
    references = {each: each.definition.parameters[0].references if node.name in _FROM else 0 for each in offered}
    if node.provider.endswith(BY_REFERENCE):
        offered = [each for each in offered if references[each]] or offered
    if given:  # values do not tell how many references lead to them, and the fewest are most likely
        offered = [each for each in offered if references[each] == min(references[one] for one in offered)]
    return tuple(offered) or (EXTERNAL_NAME,)


def _cost(evaluator: Evaluator, function: Declaration, given: list[Value]) -> int:
    wanted = evaluator.calls.parameter_type(function, 0)
    return min((_fit(evaluator, value, each) for value in given for each in wanted), default=_MAY_FIT)


def _fit(evaluator: Evaluator, value: Value, wanted: Value) -> int:
    if type(wanted) is not Instance:
        if wanted is EXTERNAL_INSTANCE:
            return _MAY_FIT if value is EXTERNAL_INSTANCE else _MISFIT
        return _GENERIC if type(wanted) is TypeParameter or type(value) is Instance else _MAY_FIT
    declaration = wanted.declaration
    if type(value) is not Instance:
        is_number = declaration.file.is_prelude and declaration.kind == Kind.CLASS
        return _MAY_FIT if value is EXTERNAL_INSTANCE and is_number and declaration.name not in _NO_NUMBERS else _MISFIT
    if value.declaration is not declaration:
        return _GENERIC if declaration in evaluator.hierarchy.mro(value.declaration).types else _MISFIT
    pairs = zip(value.arguments, wanted.arguments, strict=False)
    known = [(ours[0], theirs[0]) for ours, theirs in pairs if ours and theirs and type(ours[0]) is Instance]
    return max((_fit(evaluator, *each) for each in known), default=_SAME)
