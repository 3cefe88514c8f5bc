"""Finds the summaries that an update makes stale, and computes them anew."""

import contextlib
from collections.abc import Collection, Iterator, Mapping, Sequence
from concurrent.futures import Future
from itertools import chain
from typing import NamedTuple

from msgspec import msgpack

from ...graph.adjacency import Adjacency
from ...graph.graph import Graph
from ...graph.links import LinkTable, with_other_users
from ...graph.model import Key, Kind, SummaryRow, SymbolRow, key_of
from ...graph.search import summary_row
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
        graph: Graph | None,
        resolved: Sequence[Links],
        symbols: Mapping[str, list[SymbolRow]],
        removed: Collection[str],
    ) -> None:
        """`symbols` are those of the edited files. Without a graph, that is all files."""
        replaced = [*(links.path for links in resolved), *removed]
        before = graph.symbols.in_files(replaced).rows() if graph else []
        after = [each for each in before if each.path not in symbols and each.path not in removed]
        after += [each for rows in symbols.values() for each in rows]
        current = {each.key: each for each in after}
        self._links = LinkTable(graph, replaced)
        links = [self._links.add_file(each.path, each.edges, each.slots, current) for each in resolved]

        known = {each.key for each in before}
        self.gone = known - current.keys()
        come_and_gone = [each for each in (*before, *after) if (each.key in known) != (each.key in current)]
        stale = {key for each in come_and_gone for key in (each.key, key_of(each.path))}
        self._visited: set[Key] = set()
        if graph is not None:
            slots = (slot for each in resolved for slot in each.slots)
            disturbed = graph.summaries.visiting(with_other_users(graph, replaced, chain(*links), slots))
            self._visited.update(*disturbed.values())
            stale.update(disturbed)
        self.stale = stale - self.gone
        if graph is not None and self.stale:
            files = graph.symbols.with_keys(self.stale).of_kind(Kind.MODULE)
            after += graph.symbols.in_files(files).outside_files(replaced).rows()
        self._files: dict[Key, tuple[str, list[Key]]] = {}  # those whose own summary is stale, with their symbols
        for each in after:
            if (key := key_of(each.path)) in self.stale:
                self._files.setdefault(key, (each.path, []))[1].append(each.key)

    @contextlib.contextmanager
    def computing(self) -> Iterator[Iterator[SummaryRow]]:
        """Many are computed by workers, while the caller writes the rest of the update."""
        summarizer, keys = _Summarizer(Adjacency(self._links, samples=True), self._files), sorted(self.stale)
        if len(keys) < MANY_SUMMARIES:
            # A new search mostly goes where the old one went.
            self._links.load(self._visited | self.stale)
            yield iter(summarizer.rows(keys))
            return
        self._links.load_all()
        with workers.pool(max(1, workers.core_count() - 1), summarizer) as executor:
            batches = [keys[at : at + _BATCH] for at in range(0, len(keys), _BATCH)]
            yield _gathered(summarizer, [(each, workers.call(executor, _Summarizer.encoded, each)) for each in batches])


def _gathered(summarizer: _Summarizer, started: list[tuple[list[Key], Future[bytes]]]) -> Iterator[SummaryRow]:
    """This process takes what the workers have not begun, from the other end."""
    while started:
        batch, future = started.pop()
        yield from summarizer.rows(batch) if future.cancel() else _decode(future.result())
