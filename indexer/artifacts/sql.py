"""A file of SQL: a migration, a schema, or queries."""

import re
from itertools import pairwise

from ..contracts.sql.ddl import DEFINES, read_definition
from ..contracts.sql.queries import ASKS, note_query
from ..contracts.sql.statements import statements
from ..contracts.sql.steps import Steps
from ..facts import FileFacts
from ..facts.builder import FactsBuilder
from ..languages.base.page import Page

# Where goose, sql-migrate, dbmate, MyBatis and Play start the half that takes a migration back.
_DOWN = re.compile(r"(?im)^(?:--|#)\s*(?:\+goose down|\+migrate down|migrate:down|//\s*@undo|(?:---\s*)?!downs)")
_KEEPS_IT_FOR_LATER = re.compile(r"(?i)(?:CREATE|COMMENT|GRANT|REVOKE)\b")
_END = re.compile(r"(?im);|^\s*END\b")
_VIEWS_QUERY = re.compile(r"(?is)CREATE\b[^(]*?\bVIEW\b.*?\bAS\s+(?=SELECT|WITH)")


def read(name: str, text: str) -> FileFacts:
    page = Page(builder := FactsBuilder(), text)
    steps, down = Steps(builder), _DOWN.search(text)
    for start, whole in statements(text[: down.start()] if down else text):
        if ASKS.match(whole):
            note_query(builder, whole, page.point(start))
            continue
        for offset, statement in [(0, whole)] if DEFINES.match(whole) else _inner(whole):
            offset += start
            if not read_definition(steps, statement, lambda at, offset=offset: page.point(offset + at)):
                page.fail(offset, "SQL in a dialect that is not known")
            if view := _VIEWS_QUERY.match(statement):
                note_query(builder, statement[view.end() :], page.point(offset + view.end()))
    return builder.finish()


def _inner(statement: str) -> list[tuple[int, str]]:
    """What a block such as `DO $$ ... $$` or `IF ... BEGIN` does to tables. It is taken to run; a routine is not."""
    found = [] if _KEEPS_IT_FOR_LATER.match(statement) else [each.start() for each in DEFINES.finditer(statement)]
    pieces = (statement[start:end] for start, end in pairwise([*found, len(statement)]))
    return [(start, _END.split(each)[0].rstrip("' \n")) for start, each in zip(found, pieces, strict=True)]
