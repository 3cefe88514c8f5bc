"""The tables and the columns that a query names. It is parsed only where the repository declares some."""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from ....graph import evidence
from ....graph.evidence import Flag, Rule
from ...facts import Mention, Point, Reference
from ...facts.builder import FactsBuilder
from ...facts.expressions import HOLE, Provided
from ...resolver.crossings import Crossing
from ...resolver.evaluator import Evaluator
from ...resolver.view import File
from .schema import Table, databases, symbol_of, tables_named
from .statements import offset_of, parsed

QUERY = "sql query"
ASKS = re.compile(
    r"(?is)\(?\s*(?:SELECT\b.*?\bFROM|(?:INSERT|REPLACE|MERGE)\b.*?\bINTO|UPDATE\b.*?\bSET|DELETE\b.*?\bFROM|WITH\b.*?\bAS\s*\()"
)
_TABLE = re.compile(r"""(?i)\b(?:FROM|JOIN|INTO|UPDATE)\s+(?:[`"\[]?\w+[`"\]]?\.)*[`"\[]?(\w+)""")
_WORD = re.compile(r"'[^']*'|(\w+)")
_ROWS = re.compile(r"(?is)(\bVALUES\b).{2000}")


class _Named(NamedTuple):
    offset: int
    table: Table
    name: str  # of the table
    column: str = ""
    fault: str = ""
    shape: str = ""
    is_everywhere: bool = True  # every database that has the table has the column


def note_query(builder: FactsBuilder, statement: str, at: Point) -> None:
    if rows := _ROWS.search(statement):
        statement = f"{statement[: rows.end(1)]} (0)"  # of a dump
    builder.refer(Mention.CONTRACT, builder.expr(Provided(QUERY, statement)), at)


def query_uses(evaluator: Evaluator, file: File, reference: Reference, use: Provided) -> Iterator[Crossing]:
    text = use.name
    if not databases(evaluator) or not any(
        tables_named(evaluator, file, each.lower()) for each in _TABLE.findall(text)
    ):
        return
    tree = parsed(text)
    for each in _in_tree(evaluator, file, tree, HOLE in text) if tree else _in_words(evaluator, file, text):
        made = each.table.columns.get(each.column, each.table)
        if symbol := symbol_of(evaluator, made):
            before = text[: each.offset]
            width = len(before.rpartition("\n")[2].encode(errors="replace"))
            at = (
                reference.line + before.count("\n"),
                width + (0 if "\n" in before else reference.byte),
                reference.source,
            )
            is_sure = tree is not None and each.table.is_sure
            yield Crossing(
                *at,
                symbol,
                evidence.written(Rule.QUERY, [] if is_sure else [Flag.UNPARSED]),
                need=each.fault if each.column and each.fault else f"{each.name}.{each.column}".rstrip("."),
                is_sure=is_sure,
                shape=each.shape if isinstance(made, Table) else made.step.type,
                fault=each.fault,
                precision=each.is_everywhere,
            )


def _in_words(evaluator: Evaluator, file: File, text: str) -> Iterator[_Named]:
    """Each word that a table of the query has as a column."""
    names = [(each.start(1), each[1].lower()) for each in _TABLE.finditer(text)]
    tables = [_Named(offset, table, name) for offset, name in names for table in tables_named(evaluator, file, name)]
    yield from tables
    for word in _WORD.finditer(text):
        column = (word[1] or "").lower()
        yield from (
            each._replace(offset=word.start(), column=column) for each in tables if column in each.table.columns
        )


def _in_tree(evaluator: Evaluator, file: File, tree: Any, has_holes: bool) -> Iterator[_Named]:
    from sqlglot import exp

    own_names = {each.alias.lower() for each in tree.find_all(exp.CTE, exp.Alias)}
    is_plain = not (has_holes or tree.find(exp.Subquery, exp.CTE, exp.Lateral, exp.Unnest))
    scopes: dict[int, list[tuple[str, _Named | None]]] = {}  # of each statement, its sources under their aliases
    statement = exp.Select, exp.Insert, exp.Update, exp.Delete, exp.Merge
    for node in tree.find_all(exp.Table):
        name = node.name.lower()
        is_derived = name in own_names and tree.find(exp.CTE)
        tables = () if is_derived else tables_named(evaluator, file, f"{node.db}.{name}".lstrip(".").lower())
        found = [_Named(offset_of(node), each, name) for each in tables]
        given = node.parent.expressions if isinstance(node.parent, exp.Schema) else []
        for each in found:
            yield (
                _inserted(each, [one.name.lower() for one in given], has_holes)
                if given or isinstance(node.parent, exp.Insert)
                else each
            )
        for each in given:
            yield from _columns(found, each, is_judged=not has_holes)
        sources = scopes.setdefault(id(node.find_ancestor(*statement)), [])
        sources += [(node.alias_or_name.lower(), each) for each in found or [None]]
    for node in tree.find_all(exp.Column):
        qualifier, scope = node.table.lower(), node
        while scope := scope.find_ancestor(*statement):
            sources = [each for alias, each in scopes.get(id(scope), ()) if qualifier in ("", "excluded", alias)]
            is_judged = (
                all(sources) and not node.is_star and (qualifier or (is_plain and node.name.lower() not in own_names))
            )
            yield from (having := _columns(list(filter(None, sources)), node, bool(is_judged)))
            if having or (qualifier and sources):
                break


def _inserted(table: _Named, given: list[str], has_holes: bool) -> _Named:
    """An insert must give the required columns. One that names none must give all, in their order."""
    columns = table.table.columns
    missing = [name for name, each in columns.items() if each.step.is_required and name not in given]
    if not given:
        return table._replace(shape=f"({', '.join(columns)})")
    return table._replace(fault=f"`{table.name}.{missing[0]}` needs a value" if missing and not has_holes else "")


def _columns(sources: list[_Named], node: Any, is_judged: bool) -> list[_Named]:
    """Where no table has it, the name is still a use of one: as a fault, or as a column that may have been missed."""
    name = node.name.lower()
    sources = [each._replace(offset=offset_of(node), column=name) for each in sources]
    if having := [each for each in sources if name in each.table.columns]:
        is_everywhere = all(each in having or each.name != having[0].name for each in sources)
        return [each._replace(is_everywhere=is_everywhere) for each in having]
    if unsure := [each for each in sources if not each.table.is_sure]:
        return unsure
    return [each._replace(fault=f"`{each.name}` has no column `{name}`") for each in sources[:1] if is_judged]
