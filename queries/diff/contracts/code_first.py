"""Contracts that only code declares: an ORM's model with no SQL for its table, and GraphQL with no schema file."""

import re
from collections.abc import Iterator

from ....graph.model import Kind, SymbolRow, key_of
from ....indexer.contracts.graphql import ROOTS, SELECTED
from ....indexer.contracts.schemas import plain
from ....indexer.facts import Trait
from ...comparison.compared import Compared
from ...migrations import is_migration
from ...tree import may_use_code
from ..doubts.doubt import POSSIBLE, Doubt, in_code, in_text
from .leftovers import is_in_a_string
from .uses import ContractUses

_SERVES_GRAPHQL = re.compile(r"(?i)graphql|graphene|strawberry|hotchocolate")
_RESOLVES = re.compile(r"^(?:resolve|get)")
_OPERATIONS = ("query", "mutation", "subscription")


def code_first_doubts(compared: Compared, uses: ContractUses) -> Iterator[Doubt]:
    gone = [
        each.before
        for each in compared.edits
        if each.before and each.before.kind in (Kind.FIELD, Kind.PROPERTY, Kind.METHOD)
        if not (each.after and each.after.name == each.before.name)
    ]
    for row in gone:
        if (field := compared.before.view.symbol(row.id)) and field.traits & Trait.MAPPED:
            yield from _in_raw_sql(compared, row)
    served = {path for path in {row.path for row in gone} if _SERVES_GRAPHQL.search(compared.old_tree.text(path))}
    if fields := [row for row in gone if row.path in served]:
        yield from _in_selections(compared, uses, fields)


def _in_raw_sql(compared: Compared, field: SymbolRow) -> Iterator[Doubt]:
    """Django puts the application's name before a model's, and other ORMs add a plural."""
    tree, model = compared.new_tree, field.qualified_name.rpartition(".")[0].rpartition(".")[2]
    table = re.compile(
        rf"""(?i)\b(?:from|join|update|into)\s+["`]?(?:\w+_)?{"_?".join(map(re.escape, model))}(?:e?s)?\b"""
    )
    column = re.compile(rf"\b{re.escape(field.name)}(?:_id)?\b")
    paths = (path for path in tree.paths if may_use_code(path) and not is_migration(path))
    for found in tree.search(column, [field.name], paths):
        path, byte = found.path, len(found.text[: found.start].encode(errors="replace"))
        is_near = path in compared.after.digests and table.search(tree.text(path))
        if is_near and (path.endswith(".sql") or is_in_a_string(compared, path, found.line, byte)):
            yield in_text(found, f"`{field.qualified_name}` is gone, and this may use its column", field.id, POSSIBLE)


def _in_selections(compared: Compared, uses: ContractUses, fields: list[SymbolRow]) -> Iterator[Doubt]:
    after = compared.after
    by_name = {name: row for row in fields for name in (plain(row.name), _RESOLVES.sub("", plain(row.name)))}
    readers = after.readers([key_of(ROOTS.key(each)) for each in _OPERATIONS]) | after.replaced
    for file in map(after.view.file, sorted(readers & after.digests.keys())):
        for each in file.facts.references:
            node = file.nodes.get(each.expr)
            row = getattr(node, "provider", "") == SELECTED and by_name.get(plain(getattr(node, "name", "")))
            if row and not any((one.line, one.byte) == (each.line, each.byte) for one in uses.now(file.path)):
                reason = f"`{row.qualified_name}` is gone, and this may select it"
                yield in_code(after, (file.path, each.line, each.byte), reason, row.id, POSSIBLE)
