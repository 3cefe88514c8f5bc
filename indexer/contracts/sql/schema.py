"""The steps by which files make and change tables, and the tables that those steps leave."""

import re
from collections import defaultdict
from dataclasses import dataclass, field
from enum import StrEnum
from typing import NamedTuple

from ....graph.model import Kind
from ...channels.channel import Listing
from ...facts import Point
from ...facts.builder import FactsBuilder
from ...folders import folder_of, folders_above
from ...resolver.evaluator import Evaluator
from ...resolver.memo import memoized
from ...resolver.view import Declaration, File


class Action(StrEnum):
    CREATE = "create"
    ADD = "add"  # or declare anew
    DROP = "drop"
    RENAME = "rename"
    UNREAD = "unread"  # a statement about the table could not be parsed


class Step(NamedTuple):
    """About a column, or without one about a table."""

    order: int  # within its file
    action: Action
    table: str
    column: str = ""
    symbol: str = ""  # of what it makes
    former: str = ""  # the name before a rename
    type: str = ""
    is_required: bool = False  # an insert must give it


class Revision(NamedTuple):
    """The place of a migration in a chain, where the names of the files do not give one."""

    name: str
    parents: list[str]


STEPS = Listing("tables", Step)  # all under no name
REVISIONS = Listing("migration revisions", Revision)

_VERSION = re.compile(r"(?i)[vm]?(\d+(?:[._-]\d+)*)(?![a-z\d])")
_UNDOES = re.compile(r"(?i)(?:[/._-](?:down|rollback|revert|undo)\.\w+$)|/(?-i:U)\d[\d._]*__|/(?:down|revert)/")
_DIALECT = re.compile(r"(?i)(?<![a-z])(?:mysql|mariadb|postgres|sqlite|mssql|sqlserver|oracle|h2|hsqldb|clickhouse)")


class Column(NamedTuple):
    path: str
    step: Step


@dataclass
class Table:
    path: str
    symbol: str
    columns: dict[str, Column] = field(default_factory=dict)
    is_sure: bool = True


class Steps:
    """Notes those of one file, with a symbol for each table and each column that it makes."""

    def __init__(self, builder: FactsBuilder) -> None:
        self._builder = builder

    def _note(self, action: Action, table: str, column: str = "", **details: object) -> None:
        order = len(self._builder.facts.offers)
        STEPS.offer(self._builder, "", Step(order, action, table.lower(), column.lower())._replace(**details))

    def create(self, table: str, at: Point, last_row: int, former: str = "") -> None:
        draft = self._builder.define(table, Kind.TABLE, at, (at.row, last_row), "")
        draft.signature = f"table {table}"
        self._note(
            Action.RENAME if former else Action.CREATE, table, symbol=draft.qualified_name, former=former.lower()
        )

    def add(self, table: str, column: str, at: Point, type: str, is_required: bool = False, former: str = "") -> None:
        draft = self._builder.define(column, Kind.COLUMN, at, (at.row, at.row), table)
        draft.parent = table if getattr(self._builder.drafts.get(table), "kind", "") == Kind.TABLE else ""
        draft.signature = f"{column} {type}".strip()
        details = {"symbol": draft.qualified_name, "former": former.lower(), "type": type, "is_required": is_required}
        self._note(Action.RENAME if former else Action.ADD, table, column, **details)

    def drop(self, table: str, column: str = "") -> None:
        self._note(Action.DROP, table, column)

    def unread(self, table: str) -> None:
        self._note(Action.UNREAD, table)


@memoized()
def databases(evaluator: Evaluator) -> dict[str, dict[str, Table]]:
    """By the folder of its migrations or by its schema file, the tables that each has in the end."""
    view, lineages = evaluator.view, defaultdict(list)
    steps = STEPS.offers(view, "")
    ranks = _ranks(REVISIONS.offers(view, "")) if steps else {}
    for path, step in steps:
        if not _UNDOES.search(f"/{path}"):
            lineage, version = (folder_of(path), [[ranks[path]]]) if path in ranks else _lineage(path)
            lineages[lineage].append((version, path, step))
    found: dict[str, dict[str, Table]] = {}
    for lineage, listed in lineages.items():
        tables = found[lineage] = {}
        for _, path, step in sorted(listed):
            _take(tables, path, step)
    return found


def _lineage(path: str) -> tuple[str, list[list[int]]]:
    """Migrations have a version in the name of their file or of their folder."""
    parts = path.split("/")
    first = len(parts) - 1
    if first and _VERSION.match(parts[first - 1]) and re.search(r"(?i)migrat|^up\.|^\d", f"{parts[-1]} {path}"):
        first -= 1
    versions = [match[1] for part in parts[first:] if (match := _VERSION.match(part))]
    if not versions:
        return path, []
    return "".join(f"{part}/" for part in parts[:first]), [
        list(map(int, re.findall(r"\d+", each))) for each in versions
    ]


def _ranks(revisions: list[tuple[str, Revision]]) -> dict[str, int]:
    """By path, how long the longest chain before each migration is."""
    children, waiting = defaultdict(list), {}
    names = {each.name for _, each in revisions}
    for path, each in revisions:
        waiting[path] = len(parents := names.intersection(each.parents))
        for parent in parents:
            children[parent].append((path, each))
    ranks, ready = dict.fromkeys(waiting, 0), [(path, each) for path, each in revisions if not waiting[path]]
    while ready:
        path, revision = ready.pop()
        for child, each in children.pop(revision.name, ()):
            ranks[child], waiting[child] = max(ranks[child], ranks[path] + 1), waiting[child] - 1
            ready += [] if waiting[child] else [(child, each)]
    return ranks


def _take(tables: dict[str, Table], path: str, step: Step) -> None:
    table = tables.get(step.table)
    if step.action is Action.CREATE:
        tables[step.table] = Table(path, step.symbol)
    elif step.action is Action.RENAME and not step.column:
        if moved := tables.pop(step.former, None):
            tables[step.table] = Table(path, step.symbol, moved.columns, moved.is_sure)
    elif table is None:
        return
    elif step.action is Action.UNREAD:
        table.is_sure = False
    elif step.action is Action.DROP:
        table.columns.pop(step.column, None) if step.column else tables.pop(step.table)
    elif step.action is Action.ADD:
        table.columns[step.column] = Column(path, step)
    elif was := table.columns.pop(step.former, None):
        kept = step._replace(type=step.type or was.step.type, is_required=was.step.is_required)
        table.columns[step.column] = Column(path, kept)


@memoized()
def tables_named(evaluator: Evaluator, file: File, name: str) -> tuple[Table, ...]:
    """In the databases that are nearest to a file, and that are not for another dialect than it is."""
    found = {
        lineage: tables[name]
        for lineage, tables in databases(evaluator).items()
        if name in tables and _may_use(evaluator, file, lineage, tables[name])
    }
    for folder in folders_above(folder_of(file.path)):
        if near := [each for lineage, each in found.items() if lineage.startswith(folder)]:
            return tuple(near)
    return tuple(found.values())


def _may_use(evaluator: Evaluator, file: File, lineage: str, table: Table) -> bool:
    ours, theirs = ({each.lower() for each in _DIALECT.findall(path)} for path in (file.path, lineage))
    is_for_tests = re.search(r"(?i)(?:^|/)(?:tests?|testdata|fixtures?|__tests__)/", table.path)
    return (not ours or not theirs or bool(ours & theirs)) and (file.is_test or not is_for_tests)


def symbol_of(evaluator: Evaluator, made: Table | Column) -> Declaration | None:
    name = made.symbol if isinstance(made, Table) else made.step.symbol
    return evaluator.view.declaration(evaluator.view.file(made.path), name)
