"""Types that the source spells out, and so are sure. The resolver's values are too rough to reject code."""

from __future__ import annotations

from collections.abc import Mapping
from typing import NamedTuple

from tree_sitter import Node

from ...resolver.view import Declaration, File


class Written(NamedTuple):
    """A type where it stands. It is read when it is needed, since types may contain themselves."""

    file: File
    node: Node | None


class Basic(NamedTuple):
    """A type of the language itself."""

    name: str
    literal: str | None = None  # its one value, as it is written


class Nominal(NamedTuple):
    """A class or a struct of the repository, which only it and its subclasses fit."""

    declaration: Declaration


class Key(NamedTuple):
    is_required: bool
    type: Written


class Keyed(NamedTuple):
    """A type that a literal fits by its keys."""

    name: str
    keys: Mapping[str, Key]
    is_open: bool  # it may have more keys
    owners: tuple[Declaration, ...] = ()  # the types that it is made of


class ListOf(NamedTuple):
    item: Written


Option = Basic | Nominal | Keyed | ListOf
SureType = list[Option]
"""A union. The empty one stands for a type that is not known, and fits anything."""


def union_of(parts: list[SureType]) -> SureType:
    return [option for part in parts for option in part] if all(parts) else []


def spelled(type_: SureType) -> str:
    def one(option: Option) -> str:
        if isinstance(option, Basic):
            return option.literal or option.name
        return option.declaration.name if isinstance(option, Nominal) else getattr(option, "name", "a list")

    names = list(dict.fromkeys(map(one, type_)))
    return " | ".join(names if len(names) <= 4 else [*names[:3], "..."])
