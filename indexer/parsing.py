"""Runs extraction on all cores, and gives each file's facts with the rows that follow from them and its path."""

from __future__ import annotations

import contextlib
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool

from msgspec import Struct, msgpack

from ..graph.model import FileRow, Kind, PostingRow, Role, SymbolRow, key_of, symbol_id
from . import workers
from .facts import MODULE, FileFacts, Trait, encode_facts
from .freshness import Source
from .languages import LANGUAGES, is_source
from .resolver.listings import postings_of
from .settings import Settings
from .text import Unreadable

_BATCH_BYTES = 150_000


class Parsed(Struct, array_like=True):
    file: FileRow
    facts: bytes
    symbols: list[SymbolRow]
    postings: list[PostingRow]


_decode = msgpack.Decoder(list[Parsed]).decode


class _Parser:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._is_test: Callable[[str], bool] | None = None

    def parse(self, batch: Sequence[Source]) -> bytes:
        return msgpack.encode([self.parse_one(source) for source in batch])

    def parse_one(self, source: Source) -> Parsed:
        from .extraction import extract, lowering_for, nothing

        row, path = source.row, source.row.path
        try:
            facts = nothing() if row.skipped else extract(path, source.data)
            row = row._replace(problem=row.problem or facts.problem)
        except Unreadable as reason:
            facts, row = nothing(), row._replace(skipped=True, problem=str(reason))
        except Exception as error:  # a fault of ours on one odd file must not cost the others
            facts, row = nothing(), row._replace(skipped=True, problem=f"reading it failed: {error!r}")
        language = LANGUAGES[row.language]
        if path == language.prelude:
            return Parsed(row, encode_facts(facts), [], [])
        self._is_test = self._is_test or self._settings.test_matcher()
        by_path = {
            name: entry for hook in lowering_for(path).hooks.by_path for name, entry in hook(path, facts).items()
        }
        symbols = list(_symbols(path, facts, self._is_test(path), by_path))
        postings = [
            PostingRow(path, key_of(listing), value, False)
            for listing, value in set(postings_of(path, language, facts))
        ]
        return Parsed(row, encode_facts(facts), symbols, postings)


def _symbols(path: str, facts: FileFacts, is_test: bool, entry_points: dict[str, str]) -> Iterator[SymbolRow]:
    for qualified_name, place in facts.places.items():
        definition = facts.definitions[qualified_name]
        entry_point = entry_points.get(qualified_name, place.entry_point)
        roles = Role.ENTRY_POINT * bool(entry_point) | Role.EXPORTED * bool(definition.traits & Trait.EXPORTED)
        if is_test or definition.traits & Trait.TEST_CODE:
            roles |= (
                Role.TEST_CODE
                | Role.TEST * bool(definition.traits & Trait.TEST)
                | Role.SUITE * bool(definition.traits & Trait.SUITE)
            )
        is_module = qualified_name == MODULE
        if not is_module or is_source(path) or len(facts.places) > 1:
            yield SymbolRow(
                key_of(symbol_id(path, qualified_name)),
                path,
                qualified_name,
                path.rpartition("/")[2] if is_module else definition.name,
                Kind.MODULE if is_module else definition.kind,
                0 if is_module else key_of(symbol_id(path, place.parent)),
                place.line,
                place.first_line,
                place.last_line,
                place.signature,
                roles,
                entry_point,
            )


@contextlib.contextmanager
def parsing(sources: Sequence[Source], settings: Settings) -> Iterator[Iterator[Parsed]]:
    """Starts at once, so that the caller can do other work before it takes the results."""
    batches = list(_batches(sources))
    parser = _Parser(settings)
    with workers.pool(max(1, min(workers.core_count(), len(batches))), parser) as executor:
        yield _results(parser, [(batch, _submit(executor, batch)) for batch in batches])


def _submit(executor: ProcessPoolExecutor, batch: list[Source]) -> Future[bytes]:
    try:
        return workers.call(executor, _Parser.parse, batch)
    except BrokenProcessPool as error:
        failed: Future[bytes] = Future()
        failed.set_exception(error)
        return failed


def _results(parser: _Parser, started: list[tuple[list[Source], Future[bytes]]]) -> Iterator[Parsed]:
    lost: list[Source] = []
    while started:
        batch, future = started.pop(0)
        try:
            yield from _decode(future.result())
        except BrokenProcessPool:
            lost += batch
    # A worker died. Going on one file at a time shows which file did it.
    while lost:
        with workers.pool(1, parser) as executor:
            while lost:
                source = lost.pop()
                try:
                    yield from _decode(_submit(executor, [source]).result())
                except BrokenProcessPool:
                    yield parser.parse_one(
                        Source(source.row._replace(skipped=True, problem="it crashes the parser"), b"")
                    )
                    break


def _batches(sources: Sequence[Source]) -> Iterator[list[Source]]:
    """The largest files first, so that no core is left alone with one at the end."""
    batch: list[Source] = []
    size = 0
    for source in sorted(sources, key=lambda each: -len(each.data)):
        batch.append(source)
        size += len(source.data) + 500
        if size >= _BATCH_BYTES:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch
