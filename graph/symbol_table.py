"""The table in which a walk looks up symbols, when it cannot tell beforehand which ones it will meet."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from typing import Any

from .model import Key, Role, SymbolRow


class SymbolTable(dict[Key, SymbolRow]):
    """It is read whole, but nobody outside this class iterates over it, so it could be read on demand."""

    def __init__(self, rows: Iterable[SymbolRow]) -> None:
        super().__init__({row.key: row for row in rows})
        self._groups: dict[str, dict[Any, list[SymbolRow]]] = {}

    def with_former(self, rows: Iterable[SymbolRow]) -> SymbolTable:
        """Also those of `rows` that it no longer has."""
        return SymbolTable([*rows, *self.values()])

    def in_file(self, path: str) -> Sequence[SymbolRow]:
        return self._by("path").get(path, ())

    def members_of(self, owner: Key) -> Sequence[SymbolRow]:
        return self._by("parent").get(owner, ())

    def named(self, name: str) -> Sequence[SymbolRow]:
        return self._by("name").get(name, ())

    def files(self) -> Collection[str]:
        return self._by("path").keys()

    def tests(self) -> list[SymbolRow]:
        return [row for row in self.values() if row.roles & Role.TEST]

    def _by(self, field: str) -> dict[Any, list[SymbolRow]]:
        if field not in self._groups:
            groups, at = self._groups.setdefault(field, defaultdict(list)), SymbolRow._fields.index(field)
            for row in self.values():
                groups[row[at]].append(row)
        return self._groups[field]
