"""The index file: short connections behind a lock, updates in one transaction, and rebuilds swapped in."""

from __future__ import annotations

import contextlib
import errno
import os
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from .errors import ImpactError
from .locks import Lock

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

FORMAT_VERSION = 7
"""Raise it with any change to the tables, to the facts, or to what is derived from them."""

_CONFIGURATION: dict[str, Any] = {
    "autoinstall_known_extensions": False,
    "autoload_known_extensions": False,
    "threads": 1,  # a reader's queries are too small to gain from more, and an idle engine must survive a fork
}
_idle_engines: list[DuckDBPyConnection] = []
"""Starting DuckDB takes 20 ms and attaching a file 1 ms, so engines are kept. An idle one has no file open."""
_APPENDED_AT_ONCE = 512
_NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)  # a rebuild mends none of these
_Row = TypeVar("_Row")


class StoreError(ImpactError):
    """DuckDB failed. If the file is the cause, a rebuild mends it."""


class Database:
    """One file. It is opened at the first statement, and no other process can open it until `close`."""

    def __init__(self, path: Path, *, writable: bool) -> None:
        self.path = path
        self._writable = writable
        self._lock = Lock(path.with_suffix(".lock"))
        self._connection: DuckDBPyConnection | None = None
        self._has_failed = False

    def __enter__(self) -> Database:
        return self

    def __exit__(self, *details: object) -> None:
        self.close()

    @contextlib.contextmanager
    def _connected(self) -> Iterator[DuckDBPyConnection]:
        import duckdb  # late, so that git can list the files meanwhile

        try:
            if self._connection is None:
                self._lock.acquire()
                self._connection = self._attached()
            yield self._connection
        except duckdb.Error as error:
            self._has_failed = True
            if cause := next((each for each in map(os.strerror, _NO_ROOM) if each in str(error)), None):
                raise ImpactError(f"the index at {self.path.parent} could not be written: {cause}") from error
            raise StoreError(f"the index at {self.path.parent} could not be used: {error}") from error

    def _attached(self) -> DuckDBPyConnection:
        import duckdb

        try:
            engine = _idle_engines.pop()
        except IndexError:
            engine = duckdb.connect(config=_CONFIGURATION)
        literal = str(self.path).replace("'", "''")
        options = "TYPE duckdb" if self._writable else "TYPE duckdb, READ_ONLY"
        engine.execute(f"ATTACH '{literal}' AS store ({options}); USE store" + "; RESET threads" * self._writable)
        return engine

    def close(self) -> None:
        """After a failure, whatever is not committed is rolled back, and the engine is not used again."""
        try:
            if self._connection is not None:
                with self._connected() as connection:
                    if self._has_failed:
                        connection.close()
                    else:
                        connection.execute("USE memory; DETACH store; SET threads = 1")
                        _idle_engines.append(connection)
        finally:
            self._has_failed = False
            self._connection = None
            self._lock.release()

    @contextlib.contextmanager
    def lent(self) -> Iterator[None]:
        """For another engine of this process to read the file, while other processes are still kept out."""
        with self._connected() as connection:
            connection.execute("USE memory; DETACH store")
            _idle_engines.append(connection)
            self._connection = None
        try:
            yield
        finally:
            self._lock.release()

    def rows(self, query: str, *parameters: object) -> list[tuple[Any, ...]]:
        """A collection among the parameters is passed as a list, for `IN (SELECT unnest(?))`."""
        listed = [
            list(each) if isinstance(each, Collection) and not isinstance(each, str) else each for each in parameters
        ]
        with self._connected() as connection:
            return connection.execute(query, listed).fetchall()

    def select(self, row: Callable[..., _Row], query: str, *parameters: object) -> list[_Row]:
        return [row(*each) for each in self.rows(query, *parameters)]

    def append(self, table: str, rows: Iterable[Sequence[object]], *, upsert: bool = False) -> None:
        remaining = iter(rows)
        if part := list(islice(remaining, _APPENDED_AT_ONCE)):
            with (
                self._connected() as connection,
                connection.appender(table, action="upsert" if upsert else "insert") as appender,
            ):
                while part:
                    appender.append_rows(part)
                    part = list(islice(remaining, _APPENDED_AT_ONCE))

    def delete(self, table: str, column: str, values: Collection[object]) -> None:
        if values:
            self.rows(f"DELETE FROM {table} WHERE {column} IN (SELECT unnest(?))", values)

    @contextlib.contextmanager
    def transaction(self) -> Iterator[None]:
        self.rows("BEGIN")
        try:
            yield
        except BaseException:
            self._has_failed = True
            self.close()
            raise
        self.rows("COMMIT")


def among(keys: Iterable[int]) -> str:
    """`(1, 2, 3)`, for after `IN`. For a few numbers this is quicker than a parameter, and as safe."""
    return f"({', '.join(f'{key:d}' for key in keys) or 'NULL'})"


class Store:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.path = folder / "index.duckdb"
        self._draft = folder / "building.duckdb"

    def reader(self) -> Database:
        return Database(self.path, writable=False)

    def writer(self) -> Database:
        return Database(self.path, writable=True)

    def updating(self) -> Lock:
        """Held for the whole of an update, so that two processes do not do the same work. Readers do not take it."""
        self.folder.mkdir(parents=True, exist_ok=True)
        return Lock(self.folder / "update.lock")

    def last_change(self) -> float:
        try:
            return self.path.stat().st_mtime
        except OSError:
            return 0

    def sweep(self) -> None:
        """Remove what a killed build left behind, unless another is at work or the folder is read-only."""
        if self._draft.with_suffix(".lock").exists():
            with contextlib.suppress(OSError), self.updating().acquire(blocking=False):
                self._discard_draft()

    @contextlib.contextmanager
    def rebuilding(self) -> Iterator[Database]:
        """An empty index, which takes the place of the old one if the block ends well."""
        with self._replacing(), Database(self._draft, writable=True) as database:
            database.rows("SET threads = 1")  # the cores are busy, and each thread takes memory
            database.rows(Path(__file__).with_name("schema.sql").read_text(encoding="utf-8"))
            yield database

    def copy_from(self, other: Store) -> bool:
        """Whether it could. `updating` must be held."""
        import shutil

        if not other.path.exists():
            return False
        with contextlib.suppress(OSError, StoreError), self._replacing():
            with Lock(other.path.with_suffix(".lock")):
                shutil.copyfile(other.path, self._draft)
                if _log_of(other.path).exists():
                    shutil.copyfile(_log_of(other.path), _log_of(self._draft))
            with Database(self._draft, writable=True) as database:
                database.rows("CHECKPOINT")
        return self.path.exists()

    @contextlib.contextmanager
    def _replacing(self) -> Iterator[None]:
        self._discard_draft()
        try:
            self._draft.with_suffix(".lock").touch()  # the first to come and the last to go, so it tells of a draft
            yield
            with Lock(self.path.with_suffix(".lock")):
                _log_of(self.path).unlink(missing_ok=True)
                self._draft.replace(self.path)
        finally:
            self._discard_draft()

    def _discard_draft(self) -> None:
        for file in (self._draft, _log_of(self._draft), self._draft.with_suffix(".lock")):
            file.unlink(missing_ok=True)


def _log_of(path: Path) -> Path:
    return path.with_name(path.name + ".wal")
