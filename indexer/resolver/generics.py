"""Putting values in the place of type variables, of `Self`, and of untyped parameters."""

from collections.abc import Callable, Mapping
from typing import Any

from .values import (
    ANYTHING,
    Bindings,
    Class,
    Function,
    Instance,
    Origin,
    Passed,
    TypeParameter,
    Value,
    Values,
    applied,
    distinct,
    is_hole,
)

Substitutions = Mapping[Any, Values]  # by the name of a type variable, or by a `Passed`


def bind(instance: Instance | Class) -> Bindings:
    """A type's parameters with the arguments that a value gives them. Within the type they stay as they are."""
    names = instance.declaration.definition.type_parameters
    if not names or instance.origin in (Origin.SELF, Origin.SUPER):
        return ()
    arguments = instance.arguments if type(instance) is Instance else ()
    return tuple((name, arguments[at] if at < len(arguments) else ANYTHING) for at, name in enumerate(names))


def holes(values: Values) -> list[Value]:
    """The parts of a result that depend on the call."""
    found: list[Value] = []
    for value in values:
        if is_hole(value):
            found.append(value)
        elif type(value) is Instance and value.has_holes:
            for argument in value.arguments:
                found += holes(argument)
    return found


def substitute(values: Values, by: Substitutions, this: Callable[[Instance | Class], Value] | None = None) -> Values:
    if not by and this is None:
        return values
    result: list[Value] = []
    for value in values:
        if type(value) is TypeParameter and (given := by.get(value.name)) is not None:
            if given == ANYTHING and value.bound:
                given = value.bound
            result += map(class_of, given) if value.is_class else given
        elif type(value) is Passed:
            result += by.get(value, (value,))
        elif (type(value) is Instance or type(value) is Class) and value.origin == Origin.SELF:
            result.append(this(value) if this else value)
        elif type(value) is Instance and value.has_holes:
            arguments = tuple(substitute(each, by, this) for each in value.arguments)
            items = tuple(substitute(each, by, this) for each in value.items)
            result.append(applied(value.declaration, value.origin, arguments, items))
        elif type(value) is Function and by and not value.declaration.is_symbol:
            # A function type mentions the variables of the declaration that it stands in.
            bindings = {name: each for name, each in by.items() if type(name) is str}
            bindings.update((name, substitute(each, by)) for name, each in value.bindings)
            result.append(Function(value.declaration, value.receiver, tuple(bindings.items())))
        else:
            result.append(value)
    return distinct(result)


def class_of(value: Value) -> Value:
    if type(value) is Instance:
        return Class(value.declaration, value.origin)
    if type(value) is TypeParameter:
        return TypeParameter(value.name, value.bound, is_class=True)
    return ANYTHING[0] if type(value) in (Passed, Class) else value


def instance_of(value: Value, origin: str, arguments: tuple[Values, ...] = ()) -> Value:
    if type(value) is Class:
        return applied(value.declaration, origin if value.origin == Origin.EXACT else value.origin, arguments)
    return TypeParameter(value.name, value.bound) if type(value) is TypeParameter else value
