"""Runs the resolver's two passes: in this process for a few files, and on all cores for many."""

import contextlib
import os
from collections import deque
from collections.abc import Callable, Collection, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, ProcessPoolExecutor, wait
from functools import cached_property
from typing import TypeVar

from msgspec import msgpack

from ...graph.errors import ImpactError
from ...graph.model import Key, PostingRow
from ..resolver.linker import Linker
from ..resolver.links import Links
from ..sources.library import Library
from . import workers

FAILED = "resolving it failed"
MANY_FILES = 60
_BATCH = 10
_MOST_NODES = 150_000  # that a process keeps decoded, at some 250 bytes each
# Batches in a row for one shard. Neighbours read the same files, but each shard needs a fair mix for the second pass.
_RUN = 3

_Row = TypeVar("_Row")

_decode_postings = msgpack.Decoder(list[PostingRow]).decode
_decode_links = msgpack.Decoder(list[Links]).decode


class _Shard:
    """Some of the files. One process takes them through both passes, so that the second finds its memory warm."""

    def __init__(self, library: Library) -> None:
        self.library = library
        self._failed: dict[str, Links] = {}

    @cached_property
    def linker(self) -> Linker:
        return Linker(self.library.view(is_light=True))

    def first_pass(self, paths: list[str]) -> bytes:
        postings: list[PostingRow] = []
        for path in paths:
            with self._contained(path):
                postings += self.linker.first_pass(path)
        return msgpack.encode(postings)

    def learn(self, paths: Collection[str], postings: bytes) -> None:
        self.library.replace_postings(paths, True, _decode_postings(postings))

    def second_pass(self, paths: list[str], changed: Collection[Key]) -> bytes:
        resolved: list[Links] = []
        for path in (each for each in paths if each not in self._failed):
            with self._contained(path):
                resolved.append(self.linker.second_pass(path, changed))
        return msgpack.encode(resolved + [self._failed[path] for path in paths if path in self._failed])

    @contextlib.contextmanager
    def _contained(self, path: str) -> Iterator[None]:
        """A fault of ours on one odd file must not cost the others."""
        self.linker.evaluator.view.loader.lighten(_MOST_NODES)
        try:
            yield
        except Exception as error:
            if isinstance(error, ImpactError) or os.environ.get("IMPACT_DEBUG"):
                raise
            self._failed[path] = Links(path, problem=f"{FAILED}: {error!r}")
            self._failed[path].note_reads(self.linker.evaluator.memo.frame.reads())


class Resolution:
    def __init__(self, library: Library, executors: list[ProcessPoolExecutor], advance: Callable[[int], None]) -> None:
        self._shard = _Shard(library)
        self._executors = executors
        self._advance = advance
        self._taken: list[tuple[int, list[str]]] = []  # each batch, with the shard that has it

    def first_pass(self, paths: Collection[str]) -> list[PostingRow]:
        ordered = sorted(paths)
        batches = [ordered[at : at + _BATCH] for at in range(0, len(ordered), _BATCH)]
        if self._executors:
            results = self._shared_out(batches)
        else:
            self._taken += [(0, batch) for batch in batches]
            results = ((batch, self._shard.first_pass(batch)) for batch in batches)
        return self._gathered(results, _decode_postings)

    def second_pass(
        self, replaced: Collection[str], learned: list[PostingRow], changed: Collection[Key]
    ) -> list[Links]:
        postings = msgpack.encode(learned)
        if not self._executors:
            self._shard.learn(replaced, postings)
            return self._gathered(
                ((batch, self._shard.second_pass(batch, changed)) for _, batch in self._taken), _decode_links
            )
        for executor in self._executors:
            workers.call(executor, _Shard.learn, replaced, postings)
        started = [
            (batch, workers.call(self._executors[shard], _Shard.second_pass, batch, changed))
            for shard, batch in self._taken
        ]
        results = self._gathered(((batch, future.result()) for batch, future in started), lambda data: [data])
        for executor in self._executors:
            executor.shutdown()  # their memory is free before the links take theirs
        return [links for data in results for links in _decode_links(data)]

    def _shared_out(self, batches: list[list[str]]) -> Iterator[tuple[list[str], bytes]]:
        """A shard that is done with its own batches takes from the one that has the most left."""
        count = len(self._executors)
        stretches = [
            deque(each for at, each in enumerate(batches) if at // _RUN % count == shard) for shard in range(count)
        ]
        running: dict[Future[bytes], tuple[int, list[str]]] = {}
        idle = [*range(count)] * 2  # one batch waits behind the one that runs
        while idle or running:
            for shard in idle:
                if any(stretches):
                    batch = stretches[shard].popleft() if stretches[shard] else max(stretches, key=len).pop()
                    running[workers.call(self._executors[shard], _Shard.first_pass, batch)] = shard, batch
                    self._taken.append((shard, batch))
            idle = []
            for future in wait(running, return_when=FIRST_COMPLETED).done:
                shard, batch = running.pop(future)
                idle.append(shard)
                yield batch, future.result()

    def _gathered(
        self, results: Iterable[tuple[list[str], bytes]], decode: Callable[[bytes], list[_Row]]
    ) -> list[_Row]:
        rows: list[_Row] = []
        for batch, data in results:
            rows += decode(data)
            self._advance(len(batch))
        return rows


@contextlib.contextmanager
def resolving(library: Library, in_workers: bool, advance: Callable[[int], None]) -> Iterator[Resolution]:
    with contextlib.ExitStack() as stack:
        count = workers.core_count() if in_workers else 0
        yield Resolution(
            library, [stack.enter_context(workers.pool(1, _Shard(library))) for _ in range(count)], advance
        )
