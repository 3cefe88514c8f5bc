"""Tests as their runners name them."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Callable, Collection, Sequence

from ..graph.model import Key, Kind, Role, SymbolRow, Use
from ..graph.store import among
from .answers import Test
from .snapshot import Snapshot

_DUPLICATE_MARK = re.compile(r"#\d+(?=$|\.| > )")
_RUN_ON_LOAD = (Kind.MODULE, Kind.SUITE, Kind.TEST, Kind.NAMESPACE)


def as_tests(snapshot: Snapshot, scored: Sequence[tuple[SymbolRow, float]]) -> list[Test]:
    """Best first. A method is run once for each collected class that has it, and a block for each file that does."""
    suites = _Suites(snapshot) if any(row.kind == Kind.METHOD for row, _ in scored) else None
    hosts = _hosts(snapshot, [row for row, _ in scored if row.kind == Kind.TEST])

    def ids(row: SymbolRow) -> list[str]:
        if suites and row.kind == Kind.METHOD:
            return suites.ids(row)
        return [f"{path}::{_name_of(row)}" for path in hosts.get(row.key) or [row.path]]

    tests = [
        Test(id=identifier, symbol=row.id, path=row.path, line=row.line, score=round(score, 4))
        for row, score in sorted(scored, key=lambda each: (-round(each[1], 4), each[0].path, each[0].line))
        for identifier in ids(row)
    ]
    return list({test.id: test for test in reversed(tests)}.values())[::-1]


def _name_of(row: SymbolRow) -> str:
    if row.kind != Kind.TEST:
        return _DUPLICATE_MARK.sub("", row.qualified_name).replace(".", "::")
    # A title may itself end like the mark of a duplicate, as in "fixes #12".
    outer = row.qualified_name.removesuffix(row.name)
    if outer == row.qualified_name:
        outer = row.qualified_name.rpartition("#")[0].removesuffix(row.name)
    return _DUPLICATE_MARK.sub("", outer) + row.name


def _hosts(snapshot: Snapshot, blocks: Sequence[SymbolRow]) -> dict[Key, list[str]]:
    """The files in which each `it(...)` is run. One in a helper belongs to the files that call or import that."""
    declarers = {row.key: row for row in blocks}
    while unread := {row.parent for row in declarers.values() if row.kind in _RUN_ON_LOAD and row.parent}:
        parents = snapshot.symbols(unread)
        declarers = {
            key: parents[row.parent] if row.parent in unread else row
            for key, row in declarers.items()
            if row.parent in parents or row.parent not in unread
        }
    users = _users(snapshot, {row.key: row for row in declarers.values()}.values())
    files: dict[Key, list[str]] = {}
    for declarer in {row.key: row for row in declarers.values()}.values():
        reached = {declarer.key: declarer}
        pending = [declarer]
        while pending:
            new = [row for row in users.get(pending.pop().key, ()) if row.key not in reached]
            reached.update({row.key: row for row in new})
            pending += new
        files[declarer.key] = sorted({row.path for row in reached.values() if row.kind in _RUN_ON_LOAD})
    return {key: files[row.key] for key, row in declarers.items()}


def _users(snapshot: Snapshot, starts: Collection[SymbolRow]) -> dict[Key, list[SymbolRow]]:
    """What runs each of these, and so on: whatever uses a function, or imports a file."""
    found: dict[Key, list[SymbolRow]] = {}
    rows = {row.key: row for row in starts}
    while rows:
        found.update({key: [] for key in rows})
        edges = snapshot.database.rows(f"SELECT DISTINCT target, source, kind FROM edges WHERE target IN {among(rows)}")
        sources = snapshot.symbols({source for _, source, _ in edges})
        for target, source, kind in edges:
            is_file = rows[target].kind == Kind.MODULE
            if (user := sources.get(source)) and is_file == (kind == Use.IMPORT):
                found[target].append(user)
        users = (user for key in rows for user in found[key])
        rows = {user.key: user for user in users if user.key not in found and user.kind not in _RUN_ON_LOAD[1:]}
    return found


class _Suites:
    def __init__(self, snapshot: Snapshot) -> None:
        database = snapshot.database
        query = "SELECT * FROM symbols WHERE kind = ? AND roles & ? <> 0"
        self._classes = {row.key: row for row in database.select(SymbolRow, query, Kind.CLASS, Role.TEST_CODE)}
        self._subclasses: dict[Key, list[Key]] = defaultdict(list)
        for subclass, base in database.rows(
            "SELECT DISTINCT source, target FROM edges WHERE kind = ? ORDER BY ALL", Use.INHERIT
        ):
            self._subclasses[base].append(subclass)
        query = "SELECT key FROM symbols WHERE roles & ? <> 0"
        self._collected = self._with_subclasses([key for (key,) in database.rows(query, Role.SUITE)], lambda key: True)
        self._own = set(database.rows("SELECT parent, name FROM symbols WHERE roles & ? <> 0", Role.TEST))

    def _with_subclasses(self, keys: list[Key], inherits: Callable[[Key], bool]) -> dict[Key, None]:
        found = dict.fromkeys(keys)
        for key in keys:
            new = [
                subclass for subclass in self._subclasses.get(key, ()) if subclass not in found and inherits(subclass)
            ]
            found.update(dict.fromkeys(new))
            keys += new
        return found

    def ids(self, method: SymbolRow) -> list[str]:
        having = self._with_subclasses([method.parent], lambda subclass: (subclass, method.name) not in self._own)
        return [
            f"{self._classes[key].path}::{_name_of(self._classes[key])}::{method.name}"
            for key in having
            if key in self._collected and key in self._classes
        ]
