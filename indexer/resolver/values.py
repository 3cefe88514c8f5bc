"""What an expression may evaluate to. A result is a small tuple of these; the empty one says nothing."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Final

from msgspec import Struct

from ...graph.evidence import Rule
from .view import Declaration

MOST_VALUES = 12
LARGEST_VALUE = 24


class Origin:
    """How the class of a value is known."""

    SELF: Final = "self"
    SUPER: Final = "super"
    EXACT: Final = "exact"  # it is named or constructed right here, so it is no subclass
    DECLARED: Final = "declared"
    INFERRED: Final = "inferred"


class _Value(Struct, frozen=True, gc=False):
    pass


class Module(_Value, frozen=True):
    place: str


class Class(_Value, frozen=True):
    declaration: Declaration
    origin: str = Origin.EXACT


class Instance(_Value, frozen=True):
    declaration: Declaration
    origin: str
    arguments: tuple[Values, ...] = ()
    items: tuple[Values, ...] = ()  # of a tuple
    size: int = 1  # how many values it is made of
    has_holes: bool = False  # its arguments depend on a call or a receiver


class Function(_Value, frozen=True):
    declaration: Declaration
    receiver: Instance | Class | None = None
    bindings: Bindings = ()


class TypeParameter(_Value, frozen=True):
    """A type variable that nothing has bound yet."""

    name: str
    bound: Values = ()
    is_class: bool = False


class Passed(_Value, frozen=True):
    """An argument for a parameter without a type. Only the second pass looks at what callers pass."""

    function: Declaration
    parameter: str


class External(_Value, frozen=True):
    """Something that the repository does not define, or that cannot be told."""

    what: str


class Perhaps(_Value, frozen=True):
    """A symbol that a name in a channel may mean, and what speaks for that."""

    declaration: Declaration
    evidence: str = Rule.COMPUTED


Value = Module | Class | Instance | Function | TypeParameter | Passed | Perhaps | External
Values = tuple[Value, ...]
Items = tuple[Value | Declaration, ...]
"""What a name stands for: declarations where it names some, and otherwise values."""
Bindings = tuple[tuple[str, Values], ...]

UNKNOWN_VALUE: Final = External("unknown")
EXTERNAL_NAME: Final = External("a name from outside")
EXTERNAL_CLASS: Final = External("a class from outside")
EXTERNAL_INSTANCE: Final = External("an instance of a class from outside")
CLOSED: Final = External("from outside, and so is all that is got from it")
OPEN: Final = External("from outside, and it may have a member of any name")
OPAQUE: Final = External("what outside code gave back, which may be one of ours")

ANYTHING: Final[Values] = (UNKNOWN_VALUE,)


def applied(
    declaration: Declaration, origin: str, arguments: tuple[Values, ...], items: tuple[Values, ...] = ()
) -> Instance:
    """An instance with type arguments. They are dropped if they are large, since recursive code makes them grow."""
    size, has_holes = 1 + len(items), False
    for argument in arguments:
        for value in argument:
            size += value.size if type(value) is Instance else 1
            has_holes = has_holes or is_hole(value) or (type(value) is Instance and value.has_holes)
    if size > LARGEST_VALUE:
        return Instance(declaration, origin)
    return Instance(declaration, origin, arguments, items, size, has_holes)


def is_hole(value: Value) -> bool:
    if type(value) is Instance or type(value) is Class:
        return value.origin == Origin.SELF
    return type(value) is TypeParameter or type(value) is Passed or type(value) is Function


def external(name: str) -> External:
    return EXTERNAL_CLASS if name[:1].isupper() and not name.isupper() else EXTERNAL_NAME


def distinct(values: list[Value]) -> Values:
    if len(values) < 2:
        return tuple(values)
    unique = tuple(dict.fromkeys(values))
    if len(unique) > MOST_VALUES // 2:
        # Overloads give one class with many type arguments. The first of each will do.
        first = {(type(each), getattr(each, "declaration", each)): each for each in reversed(unique)}
        unique = tuple(reversed(first.values()))
    if len(unique) <= MOST_VALUES or all(type(v) is Function and v.declaration.file.rules.overloads for v in unique):
        return unique
    return (*unique[:MOST_VALUES], UNKNOWN_VALUE)


def is_informative(values: Iterable[Value]) -> bool:
    return any(
        value is not UNKNOWN_VALUE and value is not OPAQUE and type(value) is not Passed
        for value in values
        if type(value) is not TypeParameter or value.bound
    )
