"""Reads the statements that make and change tables."""

from __future__ import annotations

import re
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from ...facts import Point
from .schema import Steps
from .statements import offset_of, parsed

if TYPE_CHECKING:
    from sqlglot import exp

_NAME = r"""(?:[`"\[]?\w+[`"\]]?\.)*[`"\[]?(\w+)"""
DEFINES = re.compile(
    rf"(?i)(?:CREATE\s+(?:(?:OR\s+REPLACE|UNLOGGED|MATERIALIZED|VIRTUAL)\s+)*(?:TABLE|VIEW)|(?:ALTER|DROP|RENAME)\s+TABLE|DROP\s+VIEW)"
    rf"\s+(?:IF\s+(?:NOT\s+)?EXISTS\s+)?(?:ONLY\s+)?{_NAME}"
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

    if _KEEPS_COLUMNS.match(statement):
        return True
    if statement[:6].upper() == "RENAME":  # MySQL's, which sqlglot does not parse
        for each in re.finditer(rf"(?i){_NAME}\W*\s+TO\s+{_NAME}", statement):
            steps.create(each[2], at := point(each.start(2)), at.row, former=each[1])
        return True
    tree = parsed(_TABLE_OPTIONS.sub("", statement))
    if isinstance(tree, exp.Create):
        _create(steps, tree, point, point(len(statement)).row)
    elif isinstance(tree, exp.Drop):
        for each in tree.find_all(exp.Table):
            steps.drop(each.name)
    elif isinstance(tree, exp.Alter):
        for action in tree.args.get("actions") or ():
            _alter(steps, tree.this.name, action, point)
    elif (named := DEFINES.match(statement)) is not None:
        if statement[:4].upper() == "DROP":
            steps.drop(named[1])
            return True
        if statement[:6].upper() == "CREATE":
            steps.create(named[1], point(named.start(1)), point(len(statement)).row)
        steps.unread(named[1])
        return False
    return True


def _create(steps: Steps, tree: Any, point: Callable[[int], Point], last_row: int) -> None:
    from sqlglot import exp

    table = tree.find(exp.Table)
    steps.create(table.name, point(offset_of(table)), last_row)
    listed = tree.this.expressions if isinstance(tree.this, exp.Schema) else getattr(tree.expression, "selects", [])
    for each in listed:
        if isinstance(each, exp.ColumnDef):
            _add(steps, table.name, each, point)
        elif isinstance(each, exp.Identifier | exp.Alias | exp.Column) and not each.is_star:
            steps.add(table.name, each.alias_or_name, point(offset_of(each.args.get("alias") or each)), "")


def _add(steps: Steps, table: str, column: exp.ColumnDef, point: Callable[[int], Point], former: str = "") -> None:
    from sqlglot import exp

    kind = column.args.get("kind")
    rules = [each.args.get("kind") for each in column.constraints]
    is_not_null = any(
        isinstance(each, exp.NotNullColumnConstraint) and not each.args.get("allow_null") for each in rules
    )
    is_required = is_not_null and not _FILLED_BY_ITSELF.search(column.sql()) and column.name.lower() != "id"
    steps.add(table, column.name, point(offset_of(column)), kind.sql() if kind else "", is_required, former)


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
    else:
        former = getattr(action.args.get("rename_from"), "name", "")
        for each in action.find_all(exp.ColumnDef):
            _add(steps, table, each, point, former)
