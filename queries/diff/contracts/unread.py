"""Changes to contracts that no reader takes in: routines, migrations in a tool's own words, parts of documents."""

import re
from collections.abc import Iterator

from ....graph.model import key_of
from ....indexer.folders import suffix_of
from ....indexer.sources.kinds import is_asset
from ...comparison.compared import Compared
from ...comparison.contracts import alters_tables, alters_unknown_table, is_schema
from ...migrations import is_migration
from ...snapshot import Snapshot
from ...tree import is_prose
from ..doubts.doubt import POSSIBLE, Doubt, of_file
from ..doubts.files import plain_lines

_MAKES_A_ROUTINE = re.compile(r"(?i)create (?:or replace )?(?:function|procedure|type|sequence)\b")
_DROPS_A_ROUTINE = re.compile(r"(?i)\bdrop (?:function|procedure|type|sequence|schema)\b")
_DROPS_BY_A_TOOL = re.compile(
    r"(?i)\b(?:drop|rename|remove)_?(?:columns?|table)\b"
)  # Knex, Liquibase, Rails and their like
_TAKES_IT_BACK = re.compile(r"(?i)\b(?:down|downgrade|rollback)\b")


def unread_parts(snapshot: Snapshot, compared: Compared) -> Iterator[Doubt]:
    for path in compared.changed:
        if reason := _in_a_database(compared, path) or _in_a_document(snapshot, compared, path):
            yield of_file(path, reason, POSSIBLE)


def _in_a_database(compared: Compared, path: str) -> str:
    before, after, is_sql = compared.before, compared.after, suffix_of(path) == ".sql"
    has_steps = alters_tables(before, after, [path])
    if not (is_sql or has_steps or is_migration(path) or "changelog" in path) or (is_sql and path in compared.unread):
        return ""
    if has_steps and alters_unknown_table(after, path):
        return "this takes something from a table that no file is seen to make, so its users are not known"
    old, new = (plain_lines(each.text(path)) for each in (compared.old_tree, compared.new_tree))
    if is_sql:
        lines = [line for line in new if line not in old and _DROPS_A_ROUTINE.search(line) and ".down." not in path]
        lines += [line for line in old if line not in new and _MAKES_A_ROUTINE.match(line) and not is_migration(path)]
    else:
        forwards = (
            plain_lines(_TAKES_IT_BACK.split(compared.new_tree.text(path))[0])
            if not (has_steps or is_prose(path))
            else {}
        )
        lines = [line for line in forwards if line not in old and _DROPS_BY_A_TOOL.search(line)]
    return f"the users of `{lines[0][:60].replace('`', '')}` are not known" if lines else ""


def _in_a_document(snapshot: Snapshot, compared: Compared, path: str) -> str:
    if path not in compared.unread or not is_asset(path):
        return ""
    users = {each.path for each in snapshot.edges_to(key_of(path))} - {path}
    is_a_part = any(is_schema(compared.before, compared.after, each) for each in users)
    old, new = (plain_lines(each.text(path) if is_a_part else "") for each in (compared.old_tree, compared.new_tree))
    return "an OpenAPI document refers to this file, which lost lines and is not read" if old.keys() - new else ""
