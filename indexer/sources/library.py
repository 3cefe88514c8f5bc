"""The facts and postings of a repository as an update sees them: the new ones, over those in the index."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import Any

from ...graph.graph import Graph
from ...graph.model import Key, PostingRow
from ..facts import FileFacts, decode_facts, decode_outline, decode_part
from ..resolver.view import Posting, View
from .kinds import host_of
from .settings import Settings

_ROWS_FOR_A_READ = 50  # a scan reads the facts of this many files in the time of one look-up


class Cache:
    """What has been read from one index. Several libraries over it may share that."""

    def __init__(self) -> None:
        self.facts: dict[Key, bytes] = {}
        self.decoded: dict[Key, FileFacts] = {}
        self.postings: dict[Key, list[PostingRow]] = {}


class Library:
    def __init__(
        self,
        graph: Graph | None,
        digests: Mapping[str, Key],
        settings: Settings,
        cache: Cache | None = None,
    ) -> None:
        self._graph = graph
        self.digests = digests
        self._settings = settings
        cache = cache or Cache()
        self._facts, self._decoded, self._stored = cache.facts, cache.decoded, cache.postings
        self._single_reads = 0
        self._new: dict[Key, list[PostingRow]] = defaultdict(list)
        self._replaced: set[tuple[str, bool]] = set()

    def view(self, is_light: bool = False) -> View:
        settings = self._settings
        return View(self.digests, self, host_of, settings.test_matcher(), settings.source_folders, is_light)

    def add_facts(self, digest: Key, data: bytes) -> None:
        self._facts[digest] = data

    def replace_postings(self, paths: Iterable[str], learned: bool, postings: Iterable[PostingRow]) -> None:
        self._replaced.update((path, learned) for path in paths)
        for posting in postings:
            self._new[posting.key].append(posting)

    def facts(self, path: str) -> FileFacts:
        return self.facts_by_digest(self.digests[path])

    def facts_by_digest(self, digest: Key) -> FileFacts:
        if digest not in self._decoded:
            self._decoded[digest] = decode_facts(self._encoded(digest))
        return self._decoded[digest]

    def part(self, path: str, name: str) -> Any:
        return decode_part(self._encoded(self.digests[path]), name)

    def outline(self, path: str) -> FileFacts:
        return decode_outline(self._encoded(self.digests[path]))

    def _encoded(self, digest: Key) -> bytes:
        if digest not in self._facts and self._graph is not None:
            self._single_reads += 1
            # Once single reads have cost as much as reading all, more are likely to follow.
            is_many = self._single_reads * _ROWS_FOR_A_READ > len(self.digests)
            stored = self._graph.facts.everywhere() if is_many else self._graph.facts.with_keys([digest])
            self._facts.update(stored.rows())
        return self._facts[digest]

    def postings(self, listing: Key) -> Sequence[Posting]:
        if self._graph is not None and listing not in self._stored:
            self.load_postings([listing])
        kept = [
            each
            for each in self._stored.get(listing, ())
            if (each.path, each.learned) not in self._replaced and each.path in self.digests
        ]
        return sorted([(each.path, each.value) for each in (*kept, *self._new.get(listing, ()))])

    def load_postings(self, listings: Collection[Key]) -> None:
        """One query for many lists costs about as much as one for a single list."""
        if self._graph is not None and (listings := [each for each in listings if each not in self._stored]):
            self._stored.update({listing: [] for listing in listings})
            for posting in self._graph.postings.with_keys(listings).rows():
                self._stored[posting.key].append(posting)

    def detach(self) -> None:
        """Load everything, so that other processes can use the library."""
        if (graph := self._graph) is not None:
            self._facts.update(graph.facts.everywhere().rows())
            self._stored = {}
            for posting in graph.postings.everywhere().rows():
                self._stored.setdefault(posting.key, []).append(posting)
            self._graph = None
