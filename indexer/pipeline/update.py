"""One update of the index. A build from nothing is the same update, of an empty index."""

from __future__ import annotations

import contextlib
import os
from collections.abc import Collection, Iterable
from concurrent.futures import Executor
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

from ...graph.errors import ImpactError
from ...graph.evidence import Rule
from ...graph.graph import Graph
from ...graph.model import FileRow, Key, PostingRow, Role, SymbolRow
from ...graph.store import Store
from ..checkout.worktree import WorkTree
from ..resolver.changes import changed_keys, changed_layout
from ..resolver.links import Links
from ..runs.traces.file import Trace, TraceFile
from ..runs.traces.overlay import observe
from ..servers.overlay import Overlay
from ..sources.freshness import Changes, text_as_parsed
from ..sources.library import Library
from ..sources.progress import Progress
from ..sources.toolchain import toolchain
from . import workers
from .parsing import Parsed, parsing
from .resolving import FAILED, MANY_FILES, resolving
from .state import Inputs, Stored, Work
from .summarizing import Summaries

if TYPE_CHECKING:
    from ..servers.warm import WarmServers


class Services(NamedTuple):
    store: Store
    traces: TraceFile
    progress: Progress
    executor: Executor | None
    warm_servers: WarmServers | None


class Update:
    def __init__(
        self, services: Services, worktree: WorkTree, inputs: Inputs, stored: Stored | None, changes: Changes, ask: bool
    ) -> None:
        self._services = services
        self._worktree = worktree
        self._progress = services.progress
        self._inputs = inputs
        self._stored = stored or Stored({}, {})
        self._is_first = stored is None
        self._changes = changes
        self._ask = ask or not set(inputs.servers) <= set(self._stored.meta.get("servers", "").split())
        self._digests = {path: file.digest for path, file in self._stored.files.items()}
        for path in changes.removed:
            del self._digests[path]
        self._digests.update({path: source.row.digest for path, source in changes.edited.items()})

    def run(self) -> tuple[Work, Stored]:
        store, sources = self._services.store, list(self._changes.edited.values())
        with workers.collector_paused(), contextlib.ExitStack() as stack:
            self._progress.start("Parsing", len(self._changes.edited))
            with parsing(sources, self._inputs.settings, self._services.executor) as results:
                graph = stack.enter_context(store.rebuilding() if self._is_first else store.writer())
                parsed = []
                for each in results:
                    parsed.append(each)
                    self._progress.advance(1)
            old = None if self._is_first else graph
            library = Library(old, self._digests, self._inputs.settings)
            for each in parsed:
                library.add_facts(each.file.digest, each.facts)
            overlay = Overlay(old, library, self._worktree, self._inputs.servers, self._stored.meta)
            resolved, learned = self._resolve(
                old, library, parsed, overlay.files_to_revisit(self._ask) | self._newly_traced(old)
            )
            self._spare_servers(resolved)
            overlay.apply(resolved, self._ask, self._progress, self._services.warm_servers)
            self._observe(resolved, library)
            rows_of_files = self._file_rows(parsed, resolved, library)
            symbols = _named_in_full(old, library, parsed, resolved)
            summaries = Summaries(old, resolved, symbols, set(self._changes.removed))
            self._progress.start("Summarizing", len(summaries.stale))
            with summaries.computing() as rows, graph.transaction():
                self._write_files(graph, parsed, rows_of_files, symbols)
                self._write_links(graph, resolved, learned, overlay)
                for links in resolved:  # their memory then serves the summaries that this process computes
                    links.edges, links.questions, links.packed_reads = [], [], b""
                for each in parsed:
                    each.symbols, each.postings, each.words = [], [], None
                symbols.clear()
                if self._is_first:
                    # Nobody sees this file yet, and packing it now overlaps with the workers.
                    graph.checkpoint()
                graph.summaries.with_keys(summaries.gone).delete()
                graph.summaries.add(rows, upsert=not self._is_first)
                graph.meta.everywhere().delete()
                meta = {
                    **self._inputs.as_meta(),
                    **overlay.meta,
                    "toolchain": toolchain(),
                    "stamp": os.urandom(8).hex(),
                }
                graph.meta.add(meta.items())
        files = {path: file for path, file in (self._stored.files | rows_of_files).items() if path in self._digests}
        work = Work(
            self._is_first,
            _users_files(self._changes.edited),
            _users_files(self._changes.removed),
            _users_files(links.path for links in resolved),
            len(summaries.stale),
        )
        return work, Stored(meta, files)

    def _resolve(
        self, old: Graph | None, library: Library, parsed: list[Parsed], revisited: set[str]
    ) -> tuple[list[Links], list[PostingRow]]:
        """Resolve the edited files, and those that read something which has changed."""
        edited, removed = self._changes.edited, self._changes.removed
        postings = [posting for each in parsed for posting in each.postings]
        library.replace_postings([*edited, *removed], False, postings)
        changed: set[Key] = set()
        if old is not None:
            changed = changed_layout(self._stored.files, self._digests) | _differing(
                old, [*edited, *removed], False, postings
            )
            for path in edited.keys() & self._stored.files.keys():
                changed |= changed_keys(
                    path, library.facts_by_digest(self._stored.files[path].digest), library.facts(path)
                )
        paths = self._existing({*edited, *revisited, *_readers(old, changed)})
        if in_workers := len(paths) > MANY_FILES:
            library.detach()
        elif old is not None and paths:
            library.load_postings(old.reads.in_files(paths).keys())
        self._progress.start("Resolving", 2 * len(paths))
        with resolving(library, in_workers, self._progress.advance) as resolution:
            learned = resolution.first_pass(paths)
            if old is not None:
                news = _differing(old, [*paths, *removed], True, learned)
                others = self._existing(_readers(old, news) - paths)
                learned += resolution.first_pass(others)
                paths |= others
            return resolution.second_pass([*paths, *removed], learned, changed), learned

    def _spare_servers(self, resolved: list[Links]) -> None:
        """A language server sees no file that a sparse checkout leaves out, so no site there waits for one."""
        for links in resolved:
            if links.path in self._worktree.left_out:
                for question in links.questions:
                    question.row = question.row._replace(waiting=False)

    @cached_property
    def _trace(self) -> Trace:
        try:
            return self._services.traces.read()
        except ImpactError as error:
            self._progress.note(f"traces are left out: {error}")
            return Trace()

    def _newly_traced(self, old: Graph | None) -> set[str]:
        if old is None or self._stored.meta["trace"] == self._inputs.trace:
            return set()
        return {*self._trace.calls, *old.edges.everywhere().by_rule(Rule.OBSERVED).files()}

    def _observe(self, resolved: list[Links], library: Library) -> None:
        traced = [links for links in resolved if links.path in self._trace.calls]
        view = library.view()
        for links in traced:
            text = text_as_parsed(self._worktree, links.path, self._digests[links.path])
            observe(links, self._trace.calls[links.path], text.split("\n") if text else [], view)

    def _existing(self, paths: set[str]) -> set[str]:
        return {path for path in paths if path in self._digests and not path.startswith("/")}

    def _file_rows(self, parsed: list[Parsed], resolved: list[Links], library: Library) -> dict[str, FileRow]:
        """Those that are new or differ."""
        rows = {file.path: file for file in (*self._changes.touched, *(each.file for each in parsed))}
        for links in resolved:
            row = rows.get(links.path) or self._stored.files[links.path]
            if links.problem or row.problem.startswith(FAILED):
                rows[row.path] = row._replace(problem=links.problem or library.facts(row.path).problem)
        return rows

    def _write_files(
        self, graph: Graph, parsed: list[Parsed], rows: dict[str, FileRow], symbols: dict[str, list[SymbolRow]]
    ) -> None:
        changes = self._changes
        known = {file.digest for file in self._stored.files.values()}
        if not self._is_first:
            replaced = [*changes.edited, *changes.removed]
            graph.files.in_files([*changes.removed, *rows]).delete()
            graph.symbols.in_files([*symbols, *changes.removed]).delete()
            graph.postings.in_files(replaced).delete()
            graph.words.in_files(replaced).delete()
            graph.facts.with_keys(known - set(self._digests.values())).delete()
        graph.files.add(rows.values())
        graph.facts.add({each.file.digest: each.facts for each in parsed if each.file.digest not in known}.items())
        graph.symbols.add(symbol for rows in symbols.values() for symbol in rows)
        graph.postings.add(posting for each in parsed for posting in each.postings)
        graph.words.add(each.words for each in parsed if each.words)

    def _write_links(self, graph: Graph, resolved: list[Links], learned: list[PostingRow], overlay: Overlay) -> None:
        replaced = [*(links.path for links in resolved), *self._changes.removed]
        if replaced and not self._is_first:
            graph.postings.learned().in_files(replaced).delete()
            for rows in (graph.edges, graph.slots, graph.unresolved, graph.blind_spots, graph.answers, graph.reads):
                rows.in_files(replaced).delete()
        graph.postings.add(learned)
        graph.edges.add(edge for links in resolved for edge in links.edges)
        graph.slots.add(slot for links in resolved for slot in links.slots)
        graph.unresolved.add(question.row for links in resolved for question in links.questions)
        graph.blind_spots.add(spot for links in resolved for spot in links.blind_spots)
        graph.answers.add(overlay.rows())
        graph.reads.add((links.path, links.reads()) for links in resolved)


def _named_in_full(
    old: Graph | None, library: Library, parsed: list[Parsed], resolved: list[Links]
) -> dict[str, list[SymbolRow]]:
    """The symbols to write, by file. A route's name has the prefixes that other files mount it under."""
    symbols = {each.file.path: each.symbols for each in parsed}
    names = {key: name for links in resolved for key, name in links.entry_points.items()}
    others = [links.path for links in resolved if links.path not in symbols]
    own: dict[Key, str] = {}
    for row in old.symbols.in_files(others).with_role(Role.ENTRY_POINT).rows() if old else ():
        own[row.key] = library.facts(row.path).places[row.qualified_name].entry_point or row.entry_point
        if old and row.path not in symbols and names.get(row.key, own[row.key]) != row.entry_point:
            symbols[row.path] = old.symbols.in_files([row.path]).rows()
    names = own | names
    return {
        path: [row._replace(entry_point=names[row.key]) if row.key in names else row for row in rows]
        for path, rows in symbols.items()
    }


def _differing(old: Graph, paths: Collection[str], learned: bool, postings: list[PostingRow]) -> set[Key]:
    """The lists to which these files now post something else."""
    before = old.postings.in_files(paths).learned(learned).rows()
    return {posting.key for posting in set(postings).symmetric_difference(before)}


def _readers(old: Graph | None, keys: set[Key]) -> set[str]:
    return old.reads.readers_of(keys) if old else set()


def _users_files(paths: Iterable[str]) -> tuple[str, ...]:
    return tuple(sorted(path for path in paths if not path.startswith("/")))
