"""The graph before a change and the graph after it, as one. A removed name or a changed route takes its edges along."""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable
from functools import cached_property
from operator import attrgetter, itemgetter
from typing import Any, NamedTuple

from ...graph.evidence import Rule
from ...graph.model import CLAIMED, Key, Kind, Role, SymbolRow, Use, key_of
from ...indexer.folders import folder_of
from ...indexer.resolver import Resolved
from ...indexer.sources.kinds import language_of
from ..comparison.compared import Compared
from ..snapshot import Snapshot
from ..tests import WEAKEST_EDGE
from .layout import Package

MEMBERS = (Kind.METHOD, Kind.PROPERTY, Kind.FIELD)
_TYPES = (Kind.CLASS, Kind.INTERFACE, Kind.ENUM, Kind.TYPE)
_GUESSES = (Rule.NAME, Rule.GLOBAL, Rule.COMPUTED, Rule.SHAPE)
_EDGES = """SELECT DISTINCT target, slot, source, kind, confidence, evidence FROM edges
            WHERE confidence >= ? AND source <> target AND path NOT IN (SELECT unnest(?::TEXT[]))"""


class _Edge(NamedTuple):
    target: Key
    slot: Key
    source: Key
    kind: str
    confidence: float
    evidence: str


class _Sorted:
    """Rows by one of their columns. A walk looks few of them up, so sorting is quicker than grouping."""

    def __init__(self, rows: Iterable[tuple[Any, ...]], column: int) -> None:
        self._key = itemgetter(column)
        self._rows = sorted(rows, key=self._key)

    def __getitem__(self, key: Key) -> list[tuple[Any, ...]]:
        return self._rows[bisect_left(self._rows, key, key=self._key) : bisect_right(self._rows, key, key=self._key)]


class BothGraphs:
    def __init__(
        self,
        snapshot: Snapshot,
        compared: Compared,
        symbols: dict[Key, SymbolRow],
        resolved: list[Resolved],
        replaced: Collection[str],
    ) -> None:
        """`symbols` are those after the change, and `resolved` then stands for the index's edges in `replaced`."""
        self._database = database = snapshot.database
        self.symbols = {each.before.key: each.before for each in compared.edits if each.before} | symbols
        self.tests = {key for key, row in symbols.items() if row.roles & Role.TEST}
        self._resolved, self._replaced = resolved, replaced
        outdated = set(replaced)
        if _may_lose_edges(compared):
            unlike = compared.before.unlike_index() if compared.before.replaced else set()
            resolved = [*resolved, *compared.before.resolve(unlike)]
            outdated &= unlike
        edges = database.rows(_EDGES, WEAKEST_EDGE, sorted(outdated)) + [
            (e.target, e.slot, e.source, e.kind, e.confidence, e.evidence)
            for links in resolved
            for e in links.edges
            if e.confidence >= WEAKEST_EDGE and e.source != e.target
        ]
        self._by_target, self._by_slot = _Sorted(edges, 0), _Sorted(filter(itemgetter(1), edges), 1)
        self._slots: dict[Key, set[Key]] = defaultdict(set)
        stored = (each for each in database.rows("SELECT * FROM slots") if each[0] not in outdated)
        for _, slot, symbol, confidence in (*stored, *(each for links in resolved for each in links.slots)):
            if confidence >= WEAKEST_EDGE:
                self._slots[symbol].add(slot)
        self.in_file: dict[str, list[SymbolRow]] = defaultdict(list)
        self.children: dict[Key, list[SymbolRow]] = defaultdict(list)
        for row in self.symbols.values():
            self.in_file[row.path].append(row)
            self.children[row.parent].append(row)
        self.current = symbols
        self._by_line: dict[str, dict[int, SymbolRow]] = {}

    def _edges(self, rows: Iterable[tuple[Any, ...]]) -> list[_Edge]:
        return [edge for edge in map(_Edge._make, rows) if edge.source in self.symbols]

    def _uses(self, key: Key) -> list[_Edge]:
        dispatched = (row for slot in self._slots.get(key, ()) for row in self._by_slot[slot])
        edges = self._edges((*self._by_target[key], *dispatched))
        return [edge for edge in edges if edge.kind not in (Use.IMPORT, Use.OVERRIDE) and edge.source != key]

    def users(self, key: Key) -> dict[Key, float]:
        """With the confidence of each one's best use."""
        return {edge.source: edge.confidence for edge in sorted(self._uses(key), key=attrgetter("confidence"))}

    def is_test_code(self, key: Key) -> bool:
        return key in self.symbols and bool(self.symbols[key].roles & Role.TEST_CODE)

    def owners(self, member: SymbolRow) -> list[Key]:
        """Its type. In Go, Rust and C++ that may be declared in another file, and is then found by its name."""
        parent = self.symbols.get(member.parent)
        if parent is not None and parent.kind != Kind.MODULE:
            return [parent.key]
        name = member.qualified_name.removesuffix(member.name).rstrip(".").rpartition(".")[2]
        types = [each for each in self._types.get(name, ()) if language_of(each.path) is language_of(member.path)]
        beside = [each for each in types if folder_of(each.path) == folder_of(member.path)]
        return [each.key for each in beside or types] or [key_of(member.path)]

    @cached_property
    def _types(self) -> dict[str, list[SymbolRow]]:
        found = defaultdict(list)
        for row in self.symbols.values():
            if row.kind in _TYPES:
                found[row.name].append(row)
        return found

    def is_requested(self, key: Key) -> bool:
        return any(edge.kind == Use.REQUEST for edge in self._uses(key))

    def is_surely_used(self, key: Key) -> bool:
        """Whether production code uses it, by more than a guess."""
        return any(_is_sure(edge) and not self.is_test_code(edge.source) for edge in self._uses(key))

    def named_by_strings(self, key: Key) -> list[SymbolRow]:
        """The symbols that hold a dotted path to it."""
        edges = self._edges(self._by_target[key])
        return [self.symbols[edge.source] for edge in edges if edge.evidence.startswith(Rule.STRING)]

    def importers(self, path: str) -> set[str]:
        """The files that cannot be loaded without it. In some languages a use is all that says so."""
        return {
            self.symbols[edge.source].path
            for row in self.in_file.get(path, ())
            for edge in self._edges(self._by_target[row.key])
            if _is_sure(edge) and edge.kind != Use.REQUEST and not edge.evidence.startswith(Rule.STRING)
        } - {path}

    def files_in(self, package: Package) -> list[str]:
        first = bisect_left(self._paths, package.folder)
        end = bisect_right(self._paths, package.folder, first, key=lambda path: path[: len(package.folder)])
        return list(filter(package.holds, self._paths[first:end]))

    @cached_property
    def _paths(self) -> list[str]:
        return sorted(self.in_file)

    def symbol_at(self, path: str, line: int) -> SymbolRow | None:
        """The innermost one, after the change."""
        if path not in self.in_file:
            return None
        if path not in self._by_line:
            rows = [row for row in self.in_file[path] if row.key in self.current and not self.is_assigned(row)]
            rows.sort(key=lambda row: (row.last_line - row.first_line, -len(row.qualified_name)))
            self._by_line[path] = {at: row for row in reversed(rows) for at in range(row.first_line, row.last_line + 1)}
        return self._by_line[path].get(line) or self.current.get(key_of(path))

    def is_assigned(self, row: SymbolRow) -> bool:
        """The line `self.url = ...` declares a field, and belongs to the method that it is in."""
        return row.kind == Kind.FIELD and any(
            each.kind == Kind.METHOD and each.line < row.line <= each.last_line for each in self.children[row.parent]
        )

    @cached_property
    def requests(self) -> Counter[Key]:
        """How many of each symbol's requests lead to a route, after the change."""
        query = "SELECT DISTINCT path, line, byte, source FROM edges WHERE kind = ?"
        sites = {each for each in self._database.rows(query, Use.REQUEST) if each[0] not in self._replaced}
        sites.update(
            (e.path, e.line, e.byte, e.source) for links in self._resolved for e in links.edges if e.kind == Use.REQUEST
        )
        return Counter(source for *_, source in sites)

    @cached_property
    def namesakes(self) -> dict[str, set[Key]]:
        """By name, the symbols with a call of it that has no likely target."""
        query = "SELECT DISTINCT name, source FROM unresolved WHERE is_call AND confidence < ?"
        sites = (each.row for links in self._resolved for each in links.questions)
        found = defaultdict(set)
        for name, source in (
            *self._database.rows(query, WEAKEST_EDGE),
            *((each.name, each.source) for each in sites if each.is_call and each.confidence < WEAKEST_EDGE),
        ):
            if source in self.symbols:
                found[name].add(source)
        return found


def _is_sure(edge: _Edge) -> bool:
    return edge.confidence >= CLAIMED and not edge.evidence.startswith(_GUESSES)


def _may_lose_edges(compared: Compared) -> bool:
    """Otherwise an edge is lost only where its source changed, or something that the source depends on."""
    return any(
        was is not None and (now is None or (was.key, was.entry_point) != (now.key, now.entry_point))
        for _, was, now in compared.edits
    )
