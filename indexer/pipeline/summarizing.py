"""Finds the summaries that an update makes stale, and computes them anew."""

from __future__ import annotations

import contextlib
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from concurrent.futures import Future
from typing import Any, NamedTuple

from msgspec import msgpack

from ...graph.adjacency import Adjacency, stored_links
from ...graph.model import CLAIMED, Key, Kind, SlotRow, SummaryRow, SymbolRow, key_of
from ...graph.store import Database
from ...graph.summary import summary_row
from ..resolver.links import Links
from . import workers

MANY_SUMMARIES = 3000
_BATCH = 250

_decode = msgpack.Decoder(list[SummaryRow]).decode


class _Summarizer(NamedTuple):
    adjacency: Adjacency
    files: Mapping[Key, tuple[str, list[Key]]]

    def rows(self, keys: Sequence[Key]) -> list[SummaryRow]:
        return [summary_row(self.adjacency, key, self.files.get(key)) for key in keys]

    def encoded(self, keys: Sequence[Key]) -> bytes:
        return msgpack.encode(self.rows(keys))


class Summaries:
    """Reads the index as it was, so it must be made before the update writes."""

    def __init__(
        self,
        database: Database | None,
        resolved: Sequence[Links],
        symbols: Mapping[str, list[SymbolRow]],
        removed: Collection[str],
    ) -> None:
        """`symbols` are those of the edited files. Without a database, that is all files."""
        self._database = database
        replaced = [*(links.path for links in resolved), *removed]
        before = (
            database.select(SymbolRow, "SELECT * FROM symbols WHERE path IN (SELECT unnest(?))", replaced)
            if database
            else []
        )
        after = [each for each in before if each.path not in symbols and each.path not in removed]
        after += [each for rows in symbols.values() for each in rows]
        roles = {each.key: each.roles for each in after}
        links = [link for each in resolved for link in _links_of(each, roles)]
        slots = [slot for each in resolved for slot in each.slots]
        self._adjacency = Adjacency(database, replaced, samples=True)
        self._adjacency.add(links, slots)

        known = {each.key for each in before}
        self.gone = known - roles.keys()
        come_and_gone = [each for each in (*before, *after) if (each.key in known) != (each.key in roles)]
        stale = {key for each in come_and_gone for key in (each.key, key_of(each.path))}
        self._visited: set[Key] = set()
        if database is not None:
            stale |= self._disturbed(database, replaced, set(links), slots)
        self.stale = stale - self.gone
        self._files = self._contents(after, replaced)

    def _disturbed(
        self, database: Database, replaced: list[str], links: set[tuple[Any, ...]], slots: list[SlotRow]
    ) -> set[Key]:
        """The summaries whose search looked at the users of a symbol whose users change."""
        differing = links.symmetric_difference(stored_links(database, replaced))
        old_slots = database.select(SlotRow, "SELECT * FROM slots WHERE path IN (SELECT unnest(?))", replaced)
        changed = {link[0] for link in differing} | {slot.symbol for slot in set(slots).symmetric_difference(old_slots)}
        if through := {link[1] for link in differing if link[1]}:
            changed.update(
                key for (key,) in database.rows("SELECT symbol FROM slots WHERE slot IN (SELECT unnest(?))", through)
            )
        if not changed:
            return set()
        rows = database.rows(
            """SELECT key, visited FROM summaries WHERE key IN (
                 SELECT key FROM (SELECT key, unnest(visited) AS seen FROM summaries)
                 WHERE seen IN (SELECT unnest(?)))""",
            changed,
        )
        self._visited = {key for _, visited in rows for key in visited}
        return {key for key, _ in rows}

    def _contents(self, after: list[SymbolRow], replaced: list[str]) -> dict[Key, tuple[str, list[Key]]]:
        """The path and the symbols of each file whose own summary is stale."""
        members = [(each.path, each.key) for each in after]
        if self._database is not None and self.stale:
            query = """SELECT path, key FROM symbols WHERE path NOT IN (SELECT unnest(?)) AND path IN (
                         SELECT path FROM symbols WHERE kind = ? AND key IN (SELECT unnest(?)))"""
            members += self._database.rows(query, replaced, Kind.MODULE, self.stale)
        by_path = defaultdict(list)
        for path, key in members:
            by_path[path].append(key)
        return {key_of(path): (path, keys) for path, keys in by_path.items() if key_of(path) in self.stale}

    @contextlib.contextmanager
    def computing(self) -> Iterator[Iterator[SummaryRow]]:
        """Many are computed by workers, while the caller writes the rest of the update."""
        summarizer, keys = _Summarizer(self._adjacency, self._files), sorted(self.stale)
        if len(keys) < MANY_SUMMARIES:
            # A new search mostly goes where the old one went.
            self._adjacency.load(self._visited | self.stale)
            yield iter(summarizer.rows(keys))
            return
        self._adjacency.load_all()
        with workers.pool(max(1, workers.core_count() - 1), summarizer) as executor:
            batches = [keys[at : at + _BATCH] for at in range(0, len(keys), _BATCH)]
            yield _gathered(summarizer, [(each, workers.call(executor, _Summarizer.encoded, each)) for each in batches])


def _links_of(file: Links, roles: Mapping[Key, int]) -> set[tuple[Any, ...]]:
    path = file.path  # one string for all
    return {
        (target, slot, source, kind, confidence, roles[source], path)
        for _, _, _, kind, source, target, slot, confidence, _ in file.edges
        if confidence >= CLAIMED and source != target
    }


def _gathered(summarizer: _Summarizer, started: list[tuple[list[Key], Future[bytes]]]) -> Iterator[SummaryRow]:
    """This process takes what the workers have not begun, from the other end."""
    while started:
        batch, future = started.pop()
        yield from summarizer.rows(batch) if future.cancel() else _decode(future.result())
