"""Reads a plan or a journal. Both outlive the release that wrote them."""

from typing import TypeVar

import msgspec

from .errors import EditRefused

_Stored = TypeVar("_Stored")


def converted(value: object, kind: type[_Stored], newest: int, name: str) -> _Stored:
    """The format is looked at first, since a newer one may have any shape."""
    number = value.get("format") if isinstance(value, dict) else None
    if type(number) is not int or number < 1:
        raise EditRefused(f"{name} is damaged: it has no format number")
    if number > newest:
        raise EditRefused(f"{name} has format {number}, and this impact reads up to {newest}: upgrade impact")
    try:
        return msgspec.convert(value, kind)
    except ValueError as error:
        raise EditRefused(f"{name} is damaged: {error}") from None
