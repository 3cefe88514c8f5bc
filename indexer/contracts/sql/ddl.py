"""Reads the statements that make and change tables."""

from __future__ import annotations

import re
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from ...facts import Point
from .statements import offset_of, parsed
from .steps import Action, Steps

if TYPE_CHECKING:
    from sqlglot import exp

_NAME = r"""(?:[`"\[]?\w+[`"\]]?\.)*[`"\[]?(\w+)"""
DEFINES = re.compile(
    rf"(?i)(?:CREATE\s+(?:(?:OR\s+REPLACE|UNLOGGED|MATERIALIZED|VIRTUAL)\s+)*(?:TABLE|VIEW)|(?:ALTER|DROP|RENAME)\s+TABLE|DROP\s+VIEW)"
    rf"\s+(?:IF\s+(?:NOT\s+)?EXISTS\s+)?(?:ONLY\s+)?{_NAME}|sp_rename\b"
)
# These leave every column as it is, so it costs nothing if they cannot be parsed.
_KEEPS_COLUMNS = re.compile(
    r"(?is)ALTER(?!.*\b(?:DROP(?!\s+(?:CONSTRAINT|INDEX|KEY|FOREIGN|PRIMARY|CHECK|DEFAULT|NOT|IDENTITY))|RENAME(?!\s+(?:CONSTRAINT|INDEX|KEY))"
    r"|CHANGE|MODIFY|TYPE|ADD(?!\s+(?:CONSTRAINT|INDEX|KEY|FOREIGN|PRIMARY|UNIQUE|CHECK|GENERATED|FULLTEXT)))\b)"
)
_TABLE_OPTIONS = re.compile(r"(?is)(?<=\))(?:\s*,?\s*(?:WITHOUT\s+ROWID|STRICT))+$")
_FILLED_BY_ITSELF = re.compile(r"(?i)\b(?:default|primary|auto_?increment|identity|generated|\w*serial|as)\b")


def read_definition(steps: Steps, statement: str, point: Callable[[int], Point]) -> bool:
    """For one that `DEFINES` matches. Whether it could be read."""
    from sqlglot import exp

    steps.schema = ""
    if _KEEPS_COLUMNS.match(statement) and not re.search(r"(?i)\b(?:SET|DROP)\s+(?:NOT\s+NULL|DEFAULT)", statement):
        return True
    if statement[:2].lower() == "sp":
        return _rename_in_sql_server(steps, statement, point(0))
    if statement[:6].upper() == "RENAME":  # MySQL's, which sqlglot does not parse
        for each in re.finditer(rf"(?i){_NAME}\W*\s+TO\s+{_NAME}", statement):
            steps.create(each[2], at := point(each.start(2)), at.row, former=each[1])
        return True
    tree = parsed(_TABLE_OPTIONS.sub("", statement))
    if isinstance(tree, exp.Create):
        _create(steps, tree, point, point(len(statement)).row)
    elif isinstance(tree, exp.Drop):
        for each in tree.find_all(exp.Table):
            steps.schema = each.db
            steps.drop(each.name)
    elif isinstance(tree, exp.Alter):
        steps.schema = tree.this.db
        for action in tree.args.get("actions") or ():
            _alter(steps, tree.this.name, action, point)
    elif not _KEEPS_COLUMNS.match(statement) and (named := DEFINES.match(statement)):
        if statement[:4].upper() == "DROP":
            steps.drop(named[1])
            return True
        if statement[:6].upper() == "CREATE":
            steps.create(named[1], point(named.start(1)), point(len(statement)).row)
        steps.unread(named[1])
        return False
    return True


def _rename_in_sql_server(steps: Steps, statement: str, at: Point) -> bool:
    old, new, kind, *_ = (*(re.findall(r"\w+", each) for each in re.findall(r"'([^']*)'?", statement)), [], [], [])
    if len(old) > 1 and new and [each.upper() for each in kind] == ["COLUMN"]:
        steps.add(old[-2], new[-1], at, "", former=old[-1])
    elif old and new and not kind:
        steps.create(new[-1], at, at.row, former=old[-1])
    return bool(old and new)


def _create(steps: Steps, tree: Any, point: Callable[[int], Point], last_row: int) -> None:
    from sqlglot import exp

    table, query = tree.this.find(exp.Table), tree.expression
    steps.schema, action = table.db, Action.CREATE_IF_ABSENT if tree.args.get("exists") else Action.CREATE
    steps.create(table.name, point(offset_of(table)), last_row, action=action)
    listed = tree.this.expressions if isinstance(tree.this, exp.Schema) else getattr(query, "selects", [])
    sources = [*tree.find_all(exp.LikeProperty, exp.InheritsProperty), *[query] * any(each.is_star for each in listed)]
    for each in (each for source in sources for each in source.find_all(exp.Table)):
        steps.note(Action.COPY, table.name, former=each.name)
    for each in listed:
        if isinstance(each, exp.ColumnDef):
            _add(steps, table.name, each, point)
        elif isinstance(each, exp.Identifier | exp.Alias | exp.Column) and not each.is_star:
            steps.add(table.name, each.alias_or_name, point(offset_of(each.args.get("alias") or each)), "")
    if not (listed or sources):  # such as a partition, or a virtual table
        steps.unread(table.name)


def _add(steps: Steps, table: str, column: exp.ColumnDef, point: Callable[[int], Point], former: str = "") -> None:
    from sqlglot import exp

    kind, rules = column.args.get("kind"), [each.args.get("kind") for each in column.constraints]
    allows_null = all(each.args.get("allow_null") for each in rules if isinstance(each, exp.NotNullColumnConstraint))
    has_default = bool(_FILLED_BY_ITSELF.search(column.sql())) or column.name.lower() == "id"
    at, written = point(offset_of(column)), kind.sql() if kind else ""
    steps.add(table, column.name, at, written, former, allows_null=allows_null, has_default=has_default)


def _alter(steps: Steps, table: str, action: Any, point: Callable[[int], Point]) -> None:
    from sqlglot import exp

    if isinstance(action, exp.Drop):
        for each in action.find_all(exp.Column) if (action.kind or "").upper() == "COLUMN" else ():
            steps.drop(table, each.name)
    elif isinstance(action, exp.RenameColumn):
        steps.add(table, action.args["to"].name, point(offset_of(action.args["to"])), "", former=action.this.name)
    elif isinstance(action, exp.AlterRename):
        steps.create(action.this.name, at := point(offset_of(action.this)), at.row, former=table)
    elif isinstance(action, exp.AlterColumn):
        if kind := action.args.get("dtype"):
            steps.add(table, action.name, point(offset_of(action)), kind.sql(), former=action.name)
        elif (allows_null := action.args.get("allow_null")) is not None:
            steps.note(Action.ALTER, table, action.name, allows_null=allows_null)
        elif action.args.get("default") or action.args.get("drop"):
            steps.note(Action.ALTER, table, action.name, has_default=not action.args.get("drop"))
    else:
        former = getattr(action.args.get("rename_from"), "name", "")
        for each in action.find_all(exp.ColumnDef):
            _add(steps, table, each, point, former)
