"""The tables.

Importing SQLAlchemy takes longer than a whole query, so they are compiled ahead of time, into `schema.sql`.
After a change here, run `python -m impact.graph.schema`; a test fails until you do.
"""

from pathlib import Path

from sqlalchemy import (
    ARRAY,
    BigInteger,
    Boolean,
    Column,
    Double,
    Integer,
    MetaData,
    Table,
    Text,
)
from sqlalchemy.dialects.postgresql.base import PGDialect
from sqlalchemy.schema import CreateTable
from sqlalchemy.types import UserDefinedType


class Blob(UserDefinedType[bytes]):
    """Read one at a time. Compressed, reading one would unpack the two thousand rows around it."""

    cache_ok = True

    def get_col_spec(self, **options: object) -> str:
        return "BLOB USING COMPRESSION uncompressed"


class PlainText(UserDefinedType[str]):
    """Likewise: a few scattered rows of symbols are read by every query."""

    cache_ok = True

    def get_col_spec(self, **options: object) -> str:
        return "TEXT USING COMPRESSION uncompressed"


metadata = MetaData()

Table("meta", metadata, Column("key", Text), Column("value", Text))

Table(
    "files",
    metadata,
    Column("path", Text),
    Column("language", Text),
    Column("digest", BigInteger),
    Column("size", BigInteger),
    Column("modified", BigInteger),
    Column("changed", BigInteger),
    Column("skipped", Boolean),
    Column("problem", Text),
)

Table("facts", metadata, Column("digest", BigInteger, primary_key=True, autoincrement=False), Column("data", Blob))

Table(
    "symbols",
    metadata,
    Column("key", BigInteger),
    Column("path", PlainText),
    Column("qualified_name", PlainText),
    Column("name", PlainText),
    Column("kind", PlainText),
    Column("parent", BigInteger),
    Column("line", Integer),
    Column("first_line", Integer),
    Column("last_line", Integer),
    Column("signature", PlainText),
    Column("roles", Integer),
    Column("entry_point", PlainText),
)

# No index: a scan for a few targets takes milliseconds, and an index would slow every update.
Table(
    "edges",
    metadata,
    Column("path", Text),
    Column("line", Integer),
    Column("byte", Integer),
    Column("kind", Text),
    Column("source", BigInteger),
    Column("target", BigInteger),
    Column("slot", BigInteger),
    Column("confidence", Double),
    Column("evidence", Text),
)

Table(
    "slots",
    metadata,
    Column("path", Text),
    Column("slot", BigInteger),
    Column("symbol", BigInteger),
    Column("confidence", Double),
)

Table(
    "unresolved",
    metadata,
    Column("path", Text),
    Column("line", Integer),
    Column("byte", Integer),
    Column("language", Text),
    Column("name", Text),
    Column("source", BigInteger),
    Column("is_call", Boolean),
    Column("waiting", Boolean),
    Column("confidence", Double),
)

Table(
    "blind_spots",
    metadata,
    Column("path", Text),
    Column("line", Integer),
    Column("pattern", Text),
    Column("owner", BigInteger),
    Column("may_call", Boolean),
)

Table(
    "answers",
    metadata,
    Column("path", Text),
    Column("site", BigInteger),
    Column("targets", ARRAY(Text)),
    Column("external", Boolean),
)

Table(
    "postings",
    metadata,
    Column("path", Text),
    Column("key", BigInteger),
    Column("value", Text),
    Column("learned", Boolean),
)

Table("reads", metadata, Column("path", Text), Column("keys", ARRAY(BigInteger)))

Table(
    "summaries",
    metadata,
    Column("key", BigInteger, primary_key=True, autoincrement=False),
    Column("data", Blob),
    Column("visited", ARRAY(BigInteger)),
)


def compiled() -> str:
    """DuckDB has no dialect of its own, and accepts PostgreSQL's."""
    statements = (str(CreateTable(table).compile(dialect=PGDialect())) for table in metadata.tables.values())
    return "-- Compiled from schema.py.\n" + "".join(" ".join(each.split()) + ";\n" for each in statements)


if __name__ == "__main__":
    Path(__file__).with_suffix(".sql").write_text(compiled(), encoding="utf-8")
