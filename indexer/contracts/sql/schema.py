"""The tables that migrations and schema files leave, found by replaying their steps."""

import re
from collections import defaultdict
from dataclasses import dataclass, field, replace
from typing import NamedTuple, TypeVar

from ...folders import checkout_of, folder_of, folders_above
from ...resolver.evaluator import Evaluator
from ...resolver.memo import memoized
from ...resolver.view import Declaration, File
from .steps import REVISIONS, STEPS, Action, Revision, Step

_VERSION = re.compile(r"(?i)[vm]?(\d+(?:[._-]\d+)*)(?![a-z\d])")
_UNDOES = re.compile(r"(?i)(?:[/.](?:down|rollback|revert|undo)\.\w+$)|/(?-i:U)\d[\d._]*__|/(?:down|revert)/")
_MAY_UNDO = re.compile(r"(?i)[_-](?:down|rollback|revert|undo)\.\w+$")
_DIALECT = re.compile(r"(?i)(?<![a-z])(?:mysql|mariadb|postgres|sqlite|mssql|sqlserver|oracle|h2|hsqldb|clickhouse)")
_FOR_TESTS = re.compile(r"(?i)(?:^|/)(?:tests?|testdata|fixtures?|__tests__)/")
_TAKING_AWAY = (Action.DROP, Action.RENAME, Action.UNREAD)
_Item = TypeVar("_Item")


class Column(NamedTuple):
    path: str
    step: Step


@dataclass
class Table:
    path: str
    symbol: str
    columns: dict[str, Column] = field(default_factory=dict)
    is_sure: bool = True  # otherwise it may have other columns
    schema: str = ""


Tables = dict[str, Table]
"""By name. One whose name another schema has taken goes by `schema.name`."""


class Replay(NamedTuple):
    databases: dict[str, Tables]  # by the folder of its migrations, or by its schema file
    in_vain: set[str]  # the files that drop or rename something in a table that is not there


def databases(evaluator: Evaluator) -> dict[str, Tables]:
    return replay(evaluator).databases


@memoized()
def replay(evaluator: Evaluator) -> Replay:
    view, lineages = evaluator.view, defaultdict(list)
    steps = STEPS.offers(view, "")
    ranks = _ranks(REVISIONS.offers(view, "")) if steps else {}
    forwards = _forwards({path for path, _ in steps})
    for path, step in steps:
        if path in forwards:
            lineage, version = (folder_of(path), [[ranks[path]]]) if path in ranks else _lineage(path)
            lineages[lineage].append((version, path, step.order, step))
    ordered = {name: [(path, step) for _, path, _, step in sorted(lineages[name])] for name in sorted(lineages)}
    found, in_vain = {name: Tables() for name in ordered}, dict[str, set[str]]()
    for name, listed in ordered.items():
        in_vain[name] = _take_all(found[name], listed)
    for name, listed in ordered.items():
        if (name.endswith("/") or "migrat" in name.lower()) and (homes := _baselines(found, name, listed)):
            in_vain[name] = _continue(found, name, listed, homes)
    return Replay(found, set().union(*in_vain.values()))


def _forwards(paths: set[str]) -> set[str]:
    """`2_x_rollback.sql` takes back another file of its version. With none, it is a migration like any other."""
    kept = {path: str(_lineage(path)[1]) for path in paths if not _UNDOES.search(f"/{path}")}
    undone = {"[]", *(version for path, version in kept.items() if not _MAY_UNDO.search(path))}
    return {path for path, version in kept.items() if not (_MAY_UNDO.search(path) and version in undone)}


def _take_all(tables: Tables, steps: list[tuple[str, Step]]) -> set[str]:
    """Gives the files that alter a table which is not there. Dropping one before making it is only a precaution."""
    made = {(path, step.table) for path, step in steps if step.action is Action.CREATE}
    missed = [(path, step) for path, step in steps if not _take(tables, path, step)]
    return {path for path, step in missed if step.action in _TAKING_AWAY and (path, step.table) not in made}


def _baselines(found: dict[str, Tables], lineage: str, steps: list[tuple[str, Step]]) -> dict[str, Tables]:
    """Migrations may start from the tables of a schema file. For each that they do not make, where it is."""
    first = {step.former if step.former and not step.column else step.table: step for _, step in reversed(steps)}
    others = {
        name: each
        for name, each in found.items()
        if name != lineage and _share_a_dialect(name, lineage) and not _FOR_TESTS.search(name)
    }
    return {
        name: home
        for name, step in first.items()
        if step.action not in (Action.CREATE, Action.CREATE_IF_ABSENT, Action.COPY)
        for home in _nearest(lineage, {other: tables for other, tables in others.items() if name in tables})[:1]
    }


def _continue(
    found: dict[str, Tables], lineage: str, steps: list[tuple[str, Step]], homes: dict[str, Tables]
) -> set[str]:
    """What the migrations leave of a baseline's table takes its place there."""
    borrowed = {name: replace(home[name], columns=dict(home[name].columns)) for name, home in homes.items()}
    tables = found[lineage] = dict(borrowed)
    in_vain = _take_all(tables, steps)
    for name, table in borrowed.items():
        if name not in tables:
            del homes[name][name]
        elif tables[name] is table:
            homes[name][name] = tables.pop(name)
    return in_vain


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


def _take(tables: Tables, path: str, step: Step) -> bool:
    """Whether the table that it is about is there."""
    is_created = step.action in (Action.CREATE, Action.CREATE_IF_ABSENT)
    namesake, name = tables.get(step.table), f"{step.schema}.{step.table}"
    is_another = is_created and namesake and step.schema not in ("", namesake.schema or "public", "dbo", "main")
    name = name if is_another or name in tables else step.table
    table = tables.get(name)
    if is_created:
        tables[name] = (
            table if table and step.action is Action.CREATE_IF_ABSENT else Table(path, step.symbol, schema=step.schema)
        )
    elif step.action is Action.RENAME and not step.column:
        if table := tables.pop(step.former, None):
            tables[name] = replace(table, path=path, symbol=step.symbol)
    elif table and step.action is Action.DROP and not step.column:
        del tables[name]
    elif table and step.action is Action.COPY and (source := tables.get(step.former)):
        table.columns |= source.columns
        table.is_sure = table.is_sure and source.is_sure
    elif table and step.action in (Action.COPY, Action.UNREAD):
        table.is_sure = False
    elif table:
        _change_column(table.columns, path, step)
    return is_created or table is not None


def _change_column(columns: dict[str, Column], path: str, step: Step) -> None:
    if step.action is Action.ADD:
        columns[step.column] = Column(path, step)
    elif (was := columns.pop(step.former or step.column, None)) and step.action is not Action.DROP:
        given = {
            name: each
            for name in ("symbol", "type", "allows_null", "has_default")
            if (each := getattr(step, name)) not in ("", None)
        }
        columns[step.column] = Column(path if step.symbol else was.path, was.step._replace(**given))


@memoized()
def tables_named(evaluator: Evaluator, file: File, name: str) -> tuple[Table, ...]:
    """In the databases that are nearest to a file, and that are not for another dialect than it is."""
    found = {
        lineage: table
        for lineage, tables in databases(evaluator).items()
        if (table := tables.get(name) or tables.get(name.rpartition(".")[2]))
        if _share_a_dialect(file.path, lineage) and (file.is_test or not _FOR_TESTS.search(table.path))
    }
    return tuple(_nearest(file.path, found))


def _nearest(path: str, by_lineage: dict[str, _Item]) -> list[_Item]:
    for folder in folders_above(folder_of(path)):
        if near := [
            each
            for name, each in by_lineage.items()
            if name.startswith(folder) and checkout_of(name) == checkout_of(path)
        ]:
            return near
    return list(by_lineage.values())


def _share_a_dialect(*paths: str) -> bool:
    ours, theirs = ({each.lower() for each in _DIALECT.findall(path)} for path in paths)
    return not ours or not theirs or bool(ours & theirs)


def symbol_of(evaluator: Evaluator, made: Table | Column) -> Declaration | None:
    name = made.symbol if isinstance(made, Table) else made.step.symbol
    return evaluator.view.declaration(evaluator.view.file(made.path), name)
