"""The type that a call asks of one argument, which is all that a lambda, an `out var` or a `new()` has."""

from ...facts.expressions import Call, Provided
from ...resolver.evaluator import Evaluator
from ...resolver.generics import bind, holes, substitute
from ...resolver.signatures import explicit_receivers, match, parameter_at
from ...resolver.values import ANYTHING, OPAQUE, UNKNOWN_VALUE, Class, Function, Items, TypeParameter, Values, distinct
from ...resolver.view import Declaration, File


def parameter_type(evaluator: Evaluator, file: File, node: Provided) -> Items:
    call = file.nodes[node.context]
    assert type(call) is Call
    callees = evaluator.calls.callable(evaluator.evaluate(file, call.callee))
    functions = [each for each in callees if type(each) is Function]
    for each in callees:
        if type(each) is Class:
            functions += [Function(one, None, bind(each)) for one in evaluator.calls.constructors(each.declaration)]
    if not functions:
        return ANYTHING if UNKNOWN_VALUE in callees or not callees else (OPAQUE,)
    best = evaluator.overloads.best(functions, lambda each: (each.declaration, explicit_receivers(each)), file, call)
    return distinct([value for each in best for value in _asked(evaluator, file, call, each, node.name)]) or ANYTHING


def _asked(evaluator: Evaluator, file: File, call: Call, function: Function, which: str) -> Values:
    declaration, skip = function.declaration, explicit_receivers(function)
    if which.isdigit():
        index = parameter_at(declaration, int(which) - skip) if int(which) >= skip else None
    else:
        index = next((at for at, each in enumerate(declaration.definition.parameters) if each.name == which), None)
    if index is None:
        return ()
    declared = evaluator.calls.parameter_type(declaration, index)
    if not holes(declared):
        return declared
    given = {name: values for name, values in function.bindings if values != ANYTHING}
    names = _type_parameters(evaluator, declaration, call)
    given.update(zip(names, (evaluator.evaluate(file, each) for each in call.type_arguments), strict=False))
    # A lambda says nothing of its own parameters, but those before it may.
    others = [each for each in match(declaration, call, skip) if each[0] != index]
    known = [each for each in others if each[0] < index or not _is_lambda(evaluator, file, each[2])]
    wanted = {each.name for each in holes(declared) if type(each) is TypeParameter and each.name not in given}
    given.update(evaluator.calls.infer(declaration, known, file, wanted.intersection(names), True))
    return substitute(declared, given)


def _type_parameters(evaluator: Evaluator, function: Declaration, call: Call) -> tuple[str, ...]:
    owner = evaluator.hierarchy.owner_of(function) if call.constructs else None
    return (owner or function).definition.type_parameters


def _is_lambda(evaluator: Evaluator, file: File, argument: int) -> bool:
    return any(type(each) is Function for each in evaluator.evaluate(file, argument))
