"""A file of SQL: a migration, a schema, or queries."""

import re

from ..contracts.sql.ddl import DEFINES, read_definition
from ..contracts.sql.queries import ASKS, note_query
from ..contracts.sql.schema import Steps
from ..contracts.sql.statements import statements
from ..facts import FileFacts
from ..facts.builder import FactsBuilder
from ..languages.base.page import Page

# Where goose, sql-migrate, dbmate, MyBatis and Play start the half that takes a migration back.
_DOWN = re.compile(r"(?im)^(?:--|#)\s*(?:\+goose down|\+migrate down|migrate:down|//\s*@undo|(?:---\s*)?!downs)")
_VIEWS_QUERY = re.compile(r"(?is)CREATE\b[^(]*?\bVIEW\b.*?\bAS\s+(?=SELECT|WITH)")


def read(name: str, text: str) -> FileFacts:
    page = Page(builder := FactsBuilder(), text)
    steps, down = Steps(builder), _DOWN.search(text)
    for offset, statement in statements(text[: down.start()] if down else text):
        if DEFINES.match(statement):
            if not read_definition(steps, statement, lambda at, offset=offset: page.point(offset + at)):
                page.fail(offset, "SQL in a dialect that is not known")
            if view := _VIEWS_QUERY.match(statement):
                note_query(builder, statement[view.end() :], page.point(offset + view.end()))
        elif ASKS.match(statement):
            note_query(builder, statement, page.point(offset))
    return builder.finish()
