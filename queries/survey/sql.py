"""A user's own query. It runs on a copy in memory, so it can reach no file, and keeps nobody from the index."""

import threading
from pathlib import Path

import duckdb

from ...graph.errors import ImpactError, StoreError
from ...indexer.text import BOM, encodable
from ..answers import Table
from ..snapshot import Snapshot

SLOWEST = 30  # seconds
_CONFIGURATION: dict[str, str | bool | int | float | list[str]] = {
    "autoinstall_known_extensions": False,
    "autoload_known_extensions": False,
    "allow_persistent_secrets": False,
    "python_enable_replacements": False,
    "temp_directory": "",
    "memory_limit": "2GB",
}
_SEAL = "SET enable_external_access = false; SET lock_configuration = true"


class BadQuery(ImpactError, ValueError):
    pass


def copy_of(snapshot: Snapshot) -> duckdb.DuckDBPyConnection:
    copy = duckdb.connect(config=_CONFIGURATION)
    try:
        with snapshot.graph.lent_to(copy):
            copy.execute(Path(__file__).with_name("views.sql").read_text(encoding="utf-8"))
        copy.execute(_SEAL)
    except duckdb.Error as error:
        copy.close()
        if isinstance(error, duckdb.OutOfMemoryException):
            raise ImpactError("the graph does not fit the 2 GB that a query may use") from None
        raise StoreError(f"the index could not be read: {error}") from error
    return copy


def run(copy: duckdb.DuckDBPyConnection, query: str, limit: int) -> Table:
    timer = threading.Timer(SLOWEST, copy.interrupt)
    try:
        statements = copy.extract_statements(encodable(query).removeprefix(BOM))
        if [each.type for each in statements] != [duckdb.StatementType.SELECT]:
            raise BadQuery("give one query that only reads, such as: SELECT * FROM symbols")
        timer.start()
        result = copy.execute(statements[0])
        columns, rows = [each[0] for each in result.description], result.fetchmany(min(limit + 1, 2**31))
    except duckdb.InterruptException:
        raise ImpactError(f"the query was stopped after {SLOWEST} s") from None
    except duckdb.PermissionException:
        raise BadQuery("a query has no access to files or extensions") from None
    except duckdb.Error as error:
        raise BadQuery(" ".join(str(error).partition("\n\n")[0].split())) from None
    finally:
        timer.cancel()
    return Table(columns=columns, rows=[list(row) for row in rows[:limit]], complete=len(rows) <= limit)
