"""The rules of Java's own that need other files: three kinds of member under one name, promotion, and callbacks."""

from collections.abc import Collection

from ....graph.model import Kind
from ...facts.expressions import Call, Provided, Tuple
from ...resolver.evaluator import Evaluator, Provider
from ...resolver.values import EXTERNAL_CLASS, EXTERNAL_NAME, OPAQUE, Class, Function, Instance, Items, Origin
from ...resolver.view import CLASSES, FUNCTIONS, Declaration, File
from . import primitive

FIELD = "field"
HAVING_FIELD, HAVING_METHOD, HAVING_TYPE = "having field", "having method", "having type"
CALLBACK, COMPONENT, REFERENCED, PROMOTED = "callback", "component", "referenced", "promoted"

_PROMOTIONS = {
    "String": "String",
    **{name: primitive("boolean") for name in (primitive("boolean"), "Boolean")},
    **{name: primitive(word) for word in ("double", "float", "long") for name in (primitive(word), word.title())},
}
"""An operation on any of these gives that type, the first one that applies. Otherwise it gives an `int`."""


def _field(evaluator: Evaluator, file: File, node: Provided) -> Items:
    """The value of a name that is not called. What outside code holds may be of any type."""
    values = (each for each in evaluator.evaluate(file, node.context) if type(each) is not Function)
    return tuple(OPAQUE if each is EXTERNAL_NAME or each is EXTERNAL_CLASS else each for each in values) or (OPAQUE,)


def _having(kinds: Collection[str]) -> Provider:
    def holders(evaluator: Evaluator, file: File, node: Provided) -> Items:
        return tuple(
            holder
            for holder in evaluator.evaluate(file, node.context)
            if (type(holder) is Instance or type(holder) is Class)
            and (member := evaluator.attributes.member(holder, node.name))
            and any(type(each) is Declaration and each.kind in kinds for each in member.items)
        )

    return holders


def _promoted(evaluator: Evaluator, file: File, node: Provided) -> Items:
    operands = file.nodes[node.context]
    assert type(operands) is Tuple
    values = [value for each in operands.items for value in evaluator.receivers(file, each)]
    names = {each.declaration.name if type(each) is Instance else "" for each in values}
    if "" in names and "String" not in names:
        return (OPAQUE,)
    result = next((given for name, given in _PROMOTIONS.items() if name in names), primitive("int"))
    found = evaluator.modules.builtin(file.language, result)
    return tuple(Instance(each, Origin.DECLARED) for each in found if type(each) is Declaration)


def _component(evaluator: Evaluator, file: File, node: Provided) -> Items:
    """What a pattern takes out of a record at a position."""
    records = (each for each in evaluator.receivers(file, node.context) if type(each) is Instance)
    return tuple(
        value
        for record in records
        for component in record.declaration.definition.parameters[int(node.name) :][:1]
        for value in evaluator.attributes.values(record, component.name)
        if type(value) is not Function
    ) or (OPAQUE,)


def _callback(evaluator: Evaluator, file: File, node: Provided) -> Items:
    call = file.nodes[node.context]
    assert type(call) is Call
    return evaluator.overloads.expected(file, call, int(node.name))


def _referenced(evaluator: Evaluator, file: File, node: Provided) -> Items:
    call = file.nodes[node.context]
    assert type(call) is Call
    values = evaluator.evaluate(file, call.callee)
    methods = [each for each in values if type(each) is Function]
    best = evaluator.overloads.best(methods, lambda each: (each.declaration, 0), file, call)
    return tuple(best) or (OPAQUE,)


PROVIDERS: dict[str, Provider] = {
    FIELD: _field,
    CALLBACK: _callback,
    COMPONENT: _component,
    REFERENCED: _referenced,
    PROMOTED: _promoted,
    HAVING_FIELD: _having((Kind.FIELD, Kind.CONSTANT)),
    HAVING_METHOD: _having(FUNCTIONS),
    HAVING_TYPE: _having(CLASSES),
}
