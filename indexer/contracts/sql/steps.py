"""The steps by which a file makes and changes tables."""

from enum import StrEnum
from typing import NamedTuple

from ....graph.model import Kind
from ...channels.channel import Listing
from ...facts import Point
from ...facts.builder import FactsBuilder


class Action(StrEnum):
    CREATE = "create"
    CREATE_IF_ABSENT = "create if absent"
    COPY = "copy"  # the columns of another table, as `LIKE` and a view of all columns do
    ADD = "add"  # or declare anew
    ALTER = "alter"  # what a column allows
    DROP = "drop"
    RENAME = "rename"
    UNREAD = "unread"  # something is done to the table that could not be read


class Step(NamedTuple):
    """About a column, or without one about a table. What is None stays as it is."""

    order: int  # within its file
    action: Action
    schema: str
    table: str
    column: str = ""
    symbol: str = ""  # of what it makes
    former: str = ""  # the name before a rename, or the table that is copied
    type: str = ""
    allows_null: bool | None = None
    has_default: bool | None = None

    @property
    def is_required(self) -> bool:
        """Whether an insert must give it."""
        return self.allows_null is False and not self.has_default


class Revision(NamedTuple):
    """The place of a migration in a chain, where the names of the files do not give one."""

    name: str
    parents: list[str]


STEPS = Listing("tables", Step)  # all under no name
REVISIONS = Listing("migration revisions", Revision)


class Steps:
    """Notes those of one file, with a symbol for each table and each column that it makes."""

    def __init__(self, builder: FactsBuilder) -> None:
        self._builder = builder
        self.schema = ""  # of the statement that is being read

    def note(self, action: Action, table: str, column: str = "", former: str = "", **details: object) -> None:
        step = Step(len(self._builder.facts.offers), action, self.schema.lower(), table.lower(), column.lower())
        STEPS.offer(self._builder, "", step._replace(former=former.lower(), **details))

    def create(self, table: str, at: Point, last_row: int, former: str = "", action: Action = Action.CREATE) -> None:
        draft = self._builder.define(table, Kind.TABLE, at, (at.row, last_row), "")
        draft.signature = f"table {table}"
        self.note(Action.RENAME if former else action, table, former=former, symbol=draft.qualified_name)

    def add(self, table: str, column: str, at: Point, type: str, former: str = "", **rules: bool) -> None:
        draft = self._builder.define(column, Kind.COLUMN, at, (at.row, at.row), table)
        draft.parent = table if getattr(self._builder.drafts.get(table), "kind", "") == Kind.TABLE else ""
        draft.signature = f"{column} {type}".strip()
        action = Action.RENAME if former else Action.ADD
        self.note(action, table, column, former, symbol=draft.qualified_name, type=type, **rules)

    def drop(self, table: str, column: str = "") -> None:
        self.note(Action.DROP, table, column)

    def unread(self, table: str) -> None:
        self.note(Action.UNREAD, table)
