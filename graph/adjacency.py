"""Who uses whom, as a walk needs it: without positions, and with dynamic dispatch spelled out."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Collection, Iterable
from typing import Any, NamedTuple

from msgspec import Struct

from .model import CLAIMED, Key, Role, Use, key_of
from .store import Database

WEIGHTS = {
    Use.CALL: 1.0,
    Use.INSTANTIATE: 1.0,
    Use.DECORATE: 1.0,
    Use.INHERIT: 0.9,
    Use.IMPLICIT: 0.9,
    Use.REQUEST: 0.9,
    Use.OVERRIDE: 0.9,
    Use.REFERENCE: 0.8,
    Use.FIXTURE: 0.7,
    Use.IMPORT: 0.3,
}
"""How much of a change each kind of use passes on."""

DISPATCH = 0.8  # a use of a base's member need not reach this override
IN_TEST_CODE = 0.5
DECAY = 0.8  # for each step after the first

# Each of n overrides has all m users of their base. Past this m, a summary takes a sample and counts the rest.
_CROWD, _SAMPLE = 1000, 30


class Link(NamedTuple):
    target: Key
    slot: Key
    source: Key
    kind: str
    confidence: float
    roles: int  # of the source
    path: str  # of the source


class User(Struct, order=True, gc=False):
    weight: float
    source: Key
    target: Key  # what it names: the symbol itself, a base's member, or a member of the module
    kind: str
    confidence: float
    roles: int
    path: str


class Users(Struct, gc=False):
    """Each list is best first."""

    code: list[User]
    tests: list[User]
    entry_points: list[User]  # those of `code` that are
    overrides: list[User]
    imports: list[User]
    passes_on: float  # a change that goes through a hub says little about each of the hub's users
    unlisted: frozenset[Key] = frozenset()  # those that a sample left out


_RANKING_ROLES = Role.TEST | Role.TEST_CODE | Role.ENTRY_POINT
_NOBODY = Users([], [], [], [], [], DECAY)
_LINKS = """
    SELECT DISTINCT e.target, e.slot, e.source, e.kind, e.confidence, s.roles, e.path
    FROM edges e JOIN symbols s ON s.key = e.source WHERE e.confidence >= ? AND e.source <> e.target"""


def stored_links(database: Database, paths: Collection[str]) -> list[Link]:
    return database.select(Link, f"{_LINKS} AND e.path IN (SELECT unnest(?))", CLAIMED, paths)


class Adjacency:
    """What the database holds, but for the files in `replaced`. It is read on demand, or whole."""

    def __init__(
        self, database: Database | None, replaced: Collection[str] = (), weakest: float = CLAIMED, samples: bool = False
    ) -> None:
        self._samples: dict[Key, tuple[list[tuple[Any, ...]], frozenset[Key]]] | None = {} if samples else None
        self._database = database
        self._replaced = frozenset(replaced)
        self._weakest = weakest
        self._loaded: set[Key] = set()
        self._loaded_slots: set[Key] = set()
        self._incoming: dict[Key, list[tuple[Any, ...]]] = defaultdict(list)
        self._through: dict[Key, list[tuple[Any, ...]]] = defaultdict(list)
        self._slots: dict[Key, list[tuple[Key, float]]] = defaultdict(list)
        self._users: dict[Key, Users] = {}

    def add(self, links: Iterable[tuple[Any, ...]], slots: Iterable[tuple[Any, ...]]) -> None:
        """With the fields of `Link` and `SlotRow`. Plain tuples will do, and are quicker to make."""
        for link in links:
            self._incoming[link[0]].append(link)
            if link[1]:
                self._through[link[1]].append(link)
        for _, slot, symbol, confidence in slots:
            if confidence >= self._weakest:
                self._slots[symbol].append((slot, confidence))

    def load_all(self) -> Adjacency:
        if (database := self._database) is not None:
            links, slots = database.rows(_LINKS, self._weakest), database.rows("SELECT * FROM slots")
            replaced = self._replaced
            self.add(
                (each for each in links if each[-1] not in replaced),
                (each for each in slots if each[0] not in replaced),
            )
            self._database = None
        return self

    def at_least(self, weakest: float) -> Adjacency:
        """The same graph, which is loaded whole, without its weaker edges."""
        narrower = Adjacency(None, weakest=weakest)
        narrower._incoming, narrower._through, narrower._slots = self._incoming, self._through, self._slots
        return narrower

    def load(self, keys: Iterable[Key]) -> None:
        if (database := self._database) is None or not (keys := set(keys) - self._loaded):
            return
        self._loaded |= keys
        stored = database.rows("SELECT * FROM slots WHERE symbol IN (SELECT unnest(?))", keys)
        self.add((), (each for each in stored if each[0] not in self._replaced))
        slots = {slot for key in keys for slot, _ in self._slots.get(key, ())} - self._loaded_slots
        self._loaded_slots |= slots
        wanted = f"{_LINKS} AND (e.target IN (SELECT unnest(?::BIGINT[])) OR e.slot IN (SELECT unnest(?::BIGINT[])))"
        for link in database.select(Link, wanted, self._weakest, keys, slots):
            if link.path not in self._replaced:
                if link.target in keys:
                    self._incoming[link.target].append(link)
                if link.slot in slots:
                    self._through[link.slot].append(link)

    def users(self, key: Key) -> Users:
        users = self._users.get(key)
        if users is None:
            if self._database is not None:
                self.load([key])
            users = self._users[key] = self._ranked([key], "")
        return users

    def users_of_file(self, path: str, symbols: Collection[Key]) -> Users:
        """A file is used by whatever, outside it, uses one of its symbols."""
        self.load(keys := [key_of(path), *symbols])
        return self._ranked(keys, path)

    def _sample(self, slot: Key) -> tuple[list[tuple[Any, ...]], frozenset[Key]]:
        """The best uses through a slot by code, by entry points and by tests, and the users that are left out."""
        links = self._through.get(slot, [])
        if self._samples is None or len(links) <= _CROWD:
            return links, frozenset()
        if slot not in self._samples:
            groups: dict[int, dict[Key, tuple[Any, ...]]] = defaultdict(dict)
            for link in sorted(links, key=lambda each: (each[4] * WEIGHTS[each[3]], each[2], each), reverse=True):
                if len(group := groups[link[5] & _RANKING_ROLES]) < _SAMPLE:
                    group.setdefault(link[2], link)
            kept = {source: link for group in groups.values() for source, link in group.items()}
            self._samples[slot] = [*kept.values()], frozenset(link[2] for link in links).difference(kept)
        return self._samples[slot]

    def _ranked(self, keys: list[Key], outside_of: str) -> Users:
        found: list[User] = []
        weakest, unlisted = self._weakest, frozenset[Key]()
        slots: dict[tuple[Key, float], Key] = {}
        for key in keys:
            for target, _, source, kind, confidence, roles, path in self._incoming.get(key, ()):
                weight = confidence * WEIGHTS[kind] * (IN_TEST_CODE if roles & Role.TEST_CODE else 1)
                if confidence >= weakest:
                    found.append(User(weight, source, target, kind, confidence, roles, path))
            for filled in self._slots.get(key, ()):
                slots[filled] = key
        for (slot, certainty), key in slots.items():
            links, others = (self._through.get(slot, ()), None) if outside_of else self._sample(slot)
            if others:
                unlisted = unlisted | others if unlisted else others
            for target, _, source, kind, confidence, roles, path in links if certainty >= weakest else ():
                weight = (
                    confidence * certainty * WEIGHTS[kind] * DISPATCH * (IN_TEST_CODE if roles & Role.TEST_CODE else 1)
                )
                if source != key and confidence >= weakest:
                    found.append(User(weight, source, target, kind, confidence * certainty, roles, path))
        if not found:
            return _NOBODY
        found.sort(reverse=True)
        code: dict[Key, User] = {}
        tests: dict[Key, User] = {}
        overrides: dict[Key, User] = {}
        imports: dict[Key, User] = {}
        for user in found:
            if user.path != outside_of:
                kind = user.kind
                group = (
                    overrides
                    if kind == Use.OVERRIDE
                    else imports
                    if kind == Use.IMPORT
                    else tests
                    if user.roles & Role.TEST
                    else code
                )
                group.setdefault(user.source, user)
        entry_points = [user for user in code.values() if user.roles & Role.ENTRY_POINT]
        passes_on = DECAY / (1 + max(0, math.log10(max(len(code) + len(unlisted), 1)) - 0.7))
        return Users(
            [*code.values()],
            [*tests.values()],
            entry_points,
            [*overrides.values()],
            [*imports.values()],
            passes_on,
            unlisted,
        )
