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
        made = each.table.columns[each.column] if each.column else each.table
        if symbol := symbol_of(evaluator, made):
            before = text[: each.offset]
            width = len(before.rpartition("\n")[2].encode(errors="replace"))
            line, byte = reference.line + before.count("\n"), width + (0 if "\n" in before else reference.byte)
            is_sure = tree is not None and each.table.is_sure
            why = evidence.written(Rule.QUERY, [] if is_sure else [Flag.UNPARSED])
            need, shape = f"{each.name}.{each.column}".rstrip("."), "" if isinstance(made, Table) else made.step.type
            yield Crossing(
                line, byte, reference.source, symbol, why, need=need, is_sure=is_sure, shape=shape, fault=each.fault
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

    derived = {each.alias.lower() for each in tree.find_all(exp.CTE)}
    scopes: dict[int, list[tuple[str, _Named | None]]] = {}  # of each statement, its sources under their aliases
    statement = exp.Select, exp.Insert, exp.Update, exp.Delete, exp.Merge
    for node in tree.find_all(exp.Table):
        name = node.name.lower()
        tables = () if name in derived else tables_named(evaluator, file, name)
        found = [_Named(offset_of(node), each, name) for each in tables]
        given = node.parent.expressions if isinstance(node.parent, exp.Schema) else []
        for each in found:
            names = {one.name.lower() for one in given}
            missing = [name for name, one in each.table.columns.items() if one.step.is_required and name not in names]
            is_short = given and missing and not has_holes
            yield each._replace(fault=f"`{name}.{missing[0]}` needs a value" if is_short else "")
            yield from (
                each._replace(offset=offset_of(one), column=one.name.lower())
                for one in given
                if one.name.lower() in each.table.columns
            )
        scopes.setdefault(id(node.find_ancestor(*statement)), []).extend(
            (node.alias_or_name.lower(), each) for each in found or [None]
        )
    for node in tree.find_all(exp.Column):
        column, qualifier, scope = node.name.lower(), node.table.lower(), node
        while scope := scope.find_ancestor(*statement):
            sources = [each for alias, each in scopes.get(id(scope), ()) if qualifier in ("", "excluded", alias)]
            having = [each for each in sources if each and column in each.table.columns]
            yield from (each._replace(offset=offset_of(node), column=column) for each in having)
            if having or (qualifier and sources):
                break
