"""What the parts of a `Graph` share: each stands for some rows, and narrows them by one call after another."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Sequence
from typing import Any, Generic, Self, TypeVar

from .database import Database
from .model import TABLES, Key

_FEW_KEYS, _FEW_WORDS = 1000, 4  # more are passed as one list, which is a join and no longer a filter
NOTHING = "false"
_Row = TypeVar("_Row", bound=tuple[Any, ...])


class RowSet(Generic[_Row]):
    """Narrowing reads nothing. The last call, such as `rows` or `count`, runs one statement, and promises no order."""

    def __init__(self, database: Database, row: type[_Row], source: str = "") -> None:
        self._database, self._row, self._source = database, row, source or TABLES[row]
        self._conditions: tuple[str, ...] = ()
        self._parameters: tuple[object, ...] = ()

    def everywhere(self) -> Self:
        """Starts a question that names no key, name or path, and so costs more in a larger repository."""
        return self._where("true")

    def with_keys(self, keys: Collection[Key]) -> Self:
        return self._among("key", keys)

    def in_files(self, paths: Collection[str] | RowSet[Any]) -> Self:
        return self._among("path", paths, "path")

    def outside_files(self, paths: Collection[str]) -> Self:
        return self._where("path NOT IN (SELECT unnest(?::TEXT[]))", paths)

    def on_line(self, line: int) -> Self:
        return self._where("line = ?", line)

    def rows(self) -> list[_Row]:
        return [self._row(*each) for each in self._read("*")]

    def files(self) -> set[str]:
        return self._distinct("path")

    def count(self) -> int:
        return sum(count for (count,) in self._read("count(*)"))

    def exists(self) -> bool:
        return bool(self._read("1", "LIMIT 1"))

    def add(self, rows: Iterable[Sequence[object]], *, upsert: bool = False) -> None:
        self._database.append(self._source, rows, upsert=upsert)

    def delete(self) -> None:
        if NOTHING not in self._conditions:
            self._database.rows(f"DELETE {self._clause}", *self._parameters)

    @property
    def _clause(self) -> str:
        assert self._conditions, "a question about a whole table starts with everywhere()"
        return f"FROM {self._source} WHERE ({') AND ('.join(self._conditions)})"

    def _where(self, condition: str, *parameters: object) -> Self:
        narrower = type(self)(self._database, self._row, self._source)
        narrower._conditions, narrower._parameters = (*self._conditions, condition), (*self._parameters, *parameters)
        return narrower

    def _among(self, column: str, values: Collection[Any] | RowSet[Any], their_column: str = "key") -> Self:
        if isinstance(values, RowSet) and NOTHING in values._conditions:
            return self._where(NOTHING)
        if isinstance(values, RowSet):
            return self._where(f"{column} IN (SELECT {their_column} {values._clause})", *values._parameters)
        if not values:
            return self._where(NOTHING)
        if isinstance(next(iter(values)), int) and len(values) <= _FEW_KEYS:
            return self._where(f"{column} IN {listed(values)}")
        if len(values) <= _FEW_WORDS:
            return self._where(f"{column} IN ({', '.join('?' for _ in values)})", *values)
        return self._where(f"{column} IN (SELECT unnest(?))", values)

    def _read(self, columns: str, rest: str = "") -> list[tuple[Any, ...]]:
        if NOTHING in self._conditions:
            return []
        return self._database.rows(f"SELECT {columns} {self._clause} {rest}", *self._parameters)

    def _distinct(self, column: str) -> set[Any]:
        return {value for (value,) in self._read(f"DISTINCT {column}")}


def listed(keys: Iterable[Key]) -> str:
    """`(1, 2, 3)`, for after `IN`. For a few numbers this is quicker than a parameter, and as safe."""
    return f"({', '.join(f'{key:d}' for key in keys) or 'NULL'})"
