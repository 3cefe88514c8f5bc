"""Keeps the index of one repository fresh. This is on the path of every query, so it imports little."""

from __future__ import annotations

import contextlib
from collections.abc import Callable, Collection
from pathlib import Path
from typing import NamedTuple, TypeVar

import msgspec

from ..graph.model import FileRow
from ..graph.store import FORMAT_VERSION, Database, Store, StoreError
from .freshness import Contents, compare, wanted_files
from .progress import Progress
from .repository import Repository
from .servers.choice import Servers
from .settings import Settings, load_settings
from .traces.file import TraceFile

_FEW_FILES = 20
_Answer = TypeVar("_Answer")


class Work(msgspec.Struct, frozen=True):
    """What an update did."""

    rebuilt: bool = False
    parsed: tuple[str, ...] = ()
    removed: tuple[str, ...] = ()
    resolved: tuple[str, ...] = ()
    summaries: int = 0


class Stored(NamedTuple):
    meta: dict[str, str]
    files: dict[str, FileRow]


class Inputs(NamedTuple):
    """What an index depends on, besides the files."""

    settings: Settings
    servers: Servers
    trace: str  # the stamp of the file of traces

    def as_meta(self) -> dict[str, str]:
        settings = msgspec.structs.replace(self.settings, exclude=(), servers=True)
        return {
            "format": str(FORMAT_VERSION),
            "settings": msgspec.json.encode(settings).decode(),
            "servers": " ".join(self.servers),
            "trace": self.trace,
        }


class Reading(NamedTuple):
    """What a question is asked of."""

    database: Database
    inputs: Inputs
    paths: Callable[[], list[str]]  # of all the repository's files
    ahead: Contents  # the files that the index was allowed to stay behind in, as they are now


class Indexer:
    def __init__(self, folder: Path, use_servers: bool, progress: Progress) -> None:
        self.repository = Repository(folder)
        self.store = Store(self.repository.index_folder)
        self.traces = TraceFile(self.repository.data_folder)
        self.progress = progress
        self._use_servers = use_servers
        self._last_read: Stored | None = None

    def inputs(self) -> Inputs:
        settings = load_settings(self.repository.root)
        return Inputs(settings, Servers(settings, self._use_servers), self.traces.stamp())

    def answer(self, question: Callable[[Reading], _Answer], *, is_quick: bool, may_lag: Collection[str]) -> _Answer:
        """Put a question to the index, brought up to date. It may stay behind in the files of `may_lag`."""
        inputs = self.inputs()
        with self.store.reader() as database, self.repository.listing() as paths:
            has_answered = self._last_read is not None
            stored = self._last_read = _read(database, self._last_read)
            reading = Reading(database, inputs, paths, {})
            if stored and inputs.as_meta().items() <= stored.meta.items():
                early = []
                # In a new process, git lists the files while DuckDB is imported. Later it does during the question.
                if is_quick and has_answered:
                    with contextlib.suppress(Exception):  # it will fail again, unless a stale index was the cause
                        early.append(question(reading))
                wanted = wanted_files(self.repository.root, paths(), inputs.settings)
                changes = compare(self.repository.root, wanted, stored.files)
                # Hashing a few files again is cheaper than noting their times.
                if not changes and len(changes.touched) < _FEW_FILES:
                    return early[0] if early else question(reading)
                if changes and all(path in may_lag for path in (*changes.edited, *changes.removed)):
                    return question(reading._replace(ahead=changes.contents()))
            database.close()
            self.update(full=False, ask=False)
            return question(reading)

    def update(self, *, full: bool, ask: bool) -> Work:
        """Language servers are asked if `ask` is set, on a first build, and when one is newly switched on."""
        from .update import Update, toolchain

        with self.store.updating():
            inputs = self.inputs()
            with self.store.reader() as database:
                stored = None if full else _read(database)
            if stored and (stored.meta.get("format"), stored.meta.get("toolchain")) != (
                str(FORMAT_VERSION),
                toolchain(),
            ):
                self.progress.note("the index is from another version of impact, and is rebuilt")
                stored = None
            elif stored and stored.meta["settings"] != inputs.as_meta()["settings"]:
                stored = None
            elif stored is None and not full and self.store.path.exists():
                self.progress.note("the index is damaged, and is rebuilt")
            with self.repository.listing() as paths:
                wanted = wanted_files(self.repository.root, paths(), inputs.settings)
            changes = compare(self.repository.root, wanted, stored.files if stored else {})
            try:
                return Update(self, inputs, stored, changes, ask).run()
            finally:
                self.progress.finish()


def _read(database: Database, last: Stored | None = None) -> Stored | None:
    """Every update leaves another `stamp`, so with the same meta the files are the same too."""
    if not database.path.exists():
        return None
    try:
        meta = dict(database.rows("SELECT * FROM meta"))
        if last and last.meta == meta:
            return last
        files = database.select(FileRow, "SELECT * FROM files") if meta.get("format") == str(FORMAT_VERSION) else []
    except StoreError:
        return None
    return Stored(meta, {file.path: file for file in files})
