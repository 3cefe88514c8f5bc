"""Questions about edges, each of which is one use of a symbol at one place."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection
from typing import Any, NamedTuple, Self

from .model import CLAIMED, EdgeRow, Key, Role, SymbolRow, Use
from .rows import NOTHING, RowSet, listed
from .symbols import SymbolSet


class Usage(NamedTuple):
    """An edge, with what a list of users shows of its source."""

    name: str  # qualified
    in_test: bool
    path: str
    line: int
    kind: str
    confidence: float
    source: Key
    target: Key


class EdgeSet(RowSet[EdgeRow]):
    """Guesses are among them, until `claimed` leaves them out."""

    def to(self, targets: Collection[Key] | SymbolSet) -> Self:
        return self._among("target", targets)

    def by(self, sources: Collection[Key] | SymbolSet) -> Self:
        return self._among("source", sources)

    def reaching(self, key: Key, members: Collection[Key] = ()) -> EdgeSet:
        """The claimed edges to a symbol or to `members`, and those that dispatch takes to the symbol.

        `Adjacency` states the rule. A test holds the two to the same users.
        """
        source = f"""(SELECT * FROM edges WHERE target IN {listed([key, *members])} AND confidence >= {CLAIMED:f}
            UNION ALL SELECT e.* REPLACE (round(e.confidence * s.confidence, 2) AS confidence)
            FROM edges e JOIN slots s USING (slot)
            WHERE s.symbol = {key:d} AND e.target <> {key:d} AND least(e.confidence, s.confidence) >= {CLAIMED:f})"""
        return EdgeSet(self._database, EdgeRow, source)._where("true")

    def to_or_through(self, targets: Collection[Key], slots: Collection[Key]) -> Self:
        condition = "target IN (SELECT unnest(?::BIGINT[])) OR slot IN (SELECT unnest(?::BIGINT[]))"
        return self._where(condition if targets or slots else NOTHING, targets, slots)

    def to_or_to_users_of(self, keys: Collection[Key]) -> Self:
        users = f"SELECT source FROM edges WHERE target IN {listed(keys)} AND kind <> ?"
        return self._where(f"target IN {listed(keys)} OR target IN ({users})", Use.IMPORT)

    def into_file(self, path: str) -> Self:
        """From other files, to any of its symbols."""
        return self.to(self._symbols.in_files([path])).outside_files([path])

    def of_kind(self, *kinds: str) -> Self:
        return self._among("kind", kinds)

    def by_rule(self, *rules: str) -> Self:
        return self._among("split_part(evidence, '+', 1)", rules)

    def claimed(self) -> Self:
        return self._where("confidence >= ?", CLAIMED)

    def by_virtual_members(self) -> Self:
        """Those whose source fills a slot, unlike a static method that only hides another."""
        return self._where("source IN (SELECT symbol FROM slots)")

    def sources(self) -> SymbolSet:
        return self._symbols._among("key", self, "source")

    def targets(self) -> SymbolSet:
        return self._symbols._among("key", self, "target")

    def relations(self) -> list[tuple[Key, Key, str]]:
        """Each source, target and kind once."""
        return self._read("DISTINCT source, target, kind")

    def places(self) -> set[tuple[str, int, int]]:
        return set(self._read("DISTINCT path, line, byte"))

    def surest_lines(self) -> dict[tuple[Key, Key, str], int]:
        """For each source, target and kind, the first line of its surest use."""
        rows = sorted(self._read("source, target, kind, line, confidence"), key=lambda row: (row[4], -row[3]))
        return {(source, target, kind): line for source, target, kind, line, _ in rows}

    def count_by_file(self) -> dict[str, int]:
        return dict(self._read("path, count(*)", "GROUP BY path"))

    def subtypes(self) -> dict[Key, list[Key]]:
        """The types that directly inherit from each type."""
        found = defaultdict(list)
        for source, target in sorted(self.of_kind(Use.INHERIT)._read("DISTINCT source, target")):
            found[target].append(source)
        return found

    def links(self, weakest: float = CLAIMED, evidence: bool = False) -> list[tuple[Any, ...]]:
        """With the fields of `Link`."""
        columns = "DISTINCT target, slot, source, e.kind, confidence, roles, {}, e.path"
        edges = self._where("confidence >= ? AND source <> target", weakest)
        return edges._read_with("source", columns.format("evidence" if evidence else "''"))

    def usages(self) -> list[Usage]:
        columns = f"qualified_name, roles & {Role.TEST_CODE:d} <> 0, e.path, e.line, e.kind, confidence, source, target"
        return list(map(Usage._make, self._read_with("source", columns)))

    def between_files(self) -> list[tuple[str, str, int, float, int]]:
        """Each file and another that it uses: with the number of uses, and the confidence and line of the surest."""
        columns = "e.path, s.path, count(*), max(confidence), arg_min(e.line, (-confidence, e.line))"
        return self._read_with("target", columns, "WHERE e.path <> s.path GROUP BY ALL ORDER BY ALL")

    def one_for_each_line(self) -> list[tuple[str, int, Key, Key, str, float, str]]:
        """Path, line, source, target, kind, confidence and evidence of the surest use of each target, in order."""
        rest = """QUALIFY row_number() OVER (
                    PARTITION BY path, line, source, target, kind ORDER BY confidence DESC, evidence) = 1
                  ORDER BY path, line, target, source, kind"""
        return self._read("path, line, source, target, kind, confidence, evidence", rest)

    def _read_with(self, end: str, columns: str, rest: str = "") -> list[tuple[Any, ...]]:
        """Each edge `e` beside the symbol `s` at one of its ends."""
        query = f"SELECT {columns} FROM (SELECT * {self._clause}) e JOIN symbols s ON key = {end} {rest}"
        return [] if NOTHING in self._conditions else self._database.rows(query, *self._parameters)

    @property
    def _symbols(self) -> SymbolSet:
        return SymbolSet(self._database, SymbolRow)
