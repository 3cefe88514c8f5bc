"""What code in any language has to do with contracts. It is found once the file is lowered.

Most files have nothing of the kind, so each search starts with a look for some word in the file's bytes.
"""

import re
from collections.abc import Iterator, Sequence

from tree_sitter import Node

from ....graph.model import Kind
from ...channels.origins import access_in, written_name
from ...contracts import environment, generated, graphql, handlers, topics
from ...contracts.sql import alembic, ddl, models, queries
from ...contracts.sql.statements import statements as sql_statements
from ...contracts.sql.steps import Steps
from ...facts import Mention, Point, Reference, Trait
from ...facts.builder import Draft, FactsBuilder
from ...facts.expressions import HOLE, Call
from .embedded import Embedded, strings_at
from .page import Page

_OF_THE_ENVIRONMENT = (b"env", b"Env")
_OF_SERVICES = (b"Server(", b"Handler(", b"_to_server(", b"ervice(")
_OF_TOPICS = (b"ublish", b"ubscribe", b"roduce", b"onsume", b"Send", b"afka", b"Queue", b"bull", b"xadd", b"emit(")
_OF_DECORATORS = (
    b"Listener",
    b"Pattern(",
    b"subscriber(",
    b"@Processor",
    b"Query",
    b"Mutation",
    b"Mapping",
    b"Field",
    b".field(",
    b"@Dgs",
)
_OF_MODELS = (
    b"__tablename__",
    b"table=True",
    b"db_table",
    b"table_name",
    b"Entity",
    b"Table",
    b'db:"',
    b'gorm:"',
    b'bun:"',
    b"Column(",
)
_SQL = re.compile(
    rb"""(?x) ["'`] (?: \s | \\[\nn] | --[^\n]*\n | \( )*+
    (?i: select | insert | update | delete | with | replace | merge | create | alter | drop ) (?=[\s"'`\\])"""
)
_GRAPHQL = re.compile(
    rb"""(?x) (?: (?: gql | graphql | parse | buildSchema | GraphQL\ \*/ | type_?[dD]efs\s*= ) \s*\(?\s* ["'`]+
                | ["'`] \s* \#graphql \s ) \s* [\w{$\#"]"""
)
_OF_GRAPHQL = (b"gql", b"graphql", b"GraphQL", b"ariadne")


def read_boundaries(builder: FactsBuilder, code: bytes, statements: Sequence[Node]) -> None:
    def has(words: tuple[bytes, ...]) -> bool:
        return any(word in code for word in words)

    generated.note_source(builder, code)
    references = list(builder.facts.references)
    if has(_OF_THE_ENVIRONMENT):
        _read_environment(builder, code, references)
    if b"BaseSettings" in code:
        _read_settings(builder)
    for note in [*[_note_registration] * has(_OF_SERVICES), *[topics.note_call] * has(_OF_TOPICS)]:
        for reference, call in _calls(builder, references):
            note(builder, reference, written_name(builder.nodes, call.callee), call)
    if has(_OF_DECORATORS):
        _read_decorators(builder)
    if has(_OF_MODELS):
        for each in [each for each in builder.drafts.values() if each.kind == Kind.CLASS and each.name]:
            models.note_model(builder, each)
    if b"down_revision" in code:
        alembic.read_migration(builder)
    for each in strings_at(code, statements, _SQL):
        _read_sql(builder, each)
    for each in strings_at(code, statements, _GRAPHQL) if has(_OF_GRAPHQL) else ():
        builder.source = _symbol_at(builder, each.start.row)
        graphql.read_document(builder, each.text.replace(HOLE, " "), Page(builder, each.text, each.start).point)
    builder.source = builder.module


def _calls(builder: FactsBuilder, references: list[Reference]) -> Iterator[tuple[Reference, Call]]:
    """While one is given, its symbol is the builder's source."""
    for each in references:
        if each.mention == Mention.CALL and type(call := builder.nodes.get(each.call)) is Call:
            builder.source = builder.drafts[each.source]
            yield each, call


def _note_registration(builder: FactsBuilder, reference: Reference, name: str, call: Call) -> None:
    handlers.note_registration(builder, name, call)


def _read_environment(builder: FactsBuilder, code: bytes, references: list[Reference]) -> None:
    lines = code.split(b"\n")
    for each in references:
        line = lines[each.line - 1]
        if (b"nv" in line or b"NV" in line) and (found := environment.name_read(builder, each)):
            name, is_required = found
            # Some lowerings keep no text of a string, and only the line shows `process.env.PORT ?? 80`.
            rest = line[each.byte :].decode(errors="replace")
            if builder.text_of(name) == "" and (written := re.match(r'\w+!?\("(\w+)"', rest)):
                name = builder.string(written[1])
            is_required = is_required and not re.search(r"\?\?|\|\||\bor\b|unwrap_or|[=!]=|\?\s|\.ok\(|is_ok", rest)
            is_required = is_required and not re.match(rb"\s*(?:\}\s*else\s+)?(?:el)?if\b|.*LookupEnv", line)
            if not re.match(r"\w+\s*=(?!=)", rest) or b"{" in line:  # else it is set here
                builder.source = builder.drafts[each.source]
                environment.read_variable(builder, name, Point(each.line - 1, each.byte), is_required)


def _read_settings(builder: FactsBuilder) -> None:
    """Each field of pydantic's `BaseSettings` reads the variable of its name."""
    for owner in list(builder.drafts.values()):
        if any(written_name(builder.nodes, each) == "BaseSettings" for each in owner.bases):
            config = builder.drafts.get(f"{owner.qualified_name}.model_config")
            keywords = (
                each
                for value in (config.values if config else ())
                for each in getattr(builder.nodes.get(value), "keywords", ())
            )
            prefix = builder.text_of(dict(keywords).get("env_prefix", 0)) or ""
            for field in [
                each for each in builder.drafts.values() if each.owner == owner.qualified_name and each.declared
            ]:
                if field.kind == Kind.FIELD:
                    builder.source = field
                    name = builder.string(f"{prefix}{field.name}".upper())
                    environment.read_variable(builder, name, field.at, is_required="=" not in field.signature)


def _read_decorators(builder: FactsBuilder) -> None:
    for draft in [each for each in builder.drafts.values() if each.decorators and each.name]:
        builder.source = draft
        for node, expr in ((builder.nodes.get(each), each) for each in draft.decorators):
            call = node if type(node) is Call else Call(expr)
            name, access = written_name(builder.nodes, call.callee), access_in(builder.nodes, call.callee)
            topics.note_listener(builder, name, call)
            handlers.note_resolver(builder, draft, name, call, written_name(builder.nodes, access.of) if access else "")


def _read_sql(builder: FactsBuilder, string: Embedded) -> None:
    """Code may make tables too. What it drops, it mostly makes again, and a test's tables are its own."""
    page = Page(builder, string.text, string.start)
    for offset, statement in sql_statements(string.text):
        builder.source = _symbol_at(builder, string.start.row)
        if queries.ASKS.match(statement):
            queries.note_query(builder, statement, page.point(offset))
        elif (
            ddl.DEFINES.match(statement)
            and not re.search(rf"{HOLE}|%[s(]|\{{", statement)
            and builder.source.name.lower() not in ("down", "downgrade")
        ):
            is_made = statement[:4].upper() != "DROP" and "(" in statement + "(" * (statement[:5].upper() == "ALTER")
            if is_made and not any(each.traits & Trait.TEST for each in builder.drafts.values()):
                ddl.read_definition(Steps(builder), statement, lambda at, offset=offset: page.point(offset + at))


def _symbol_at(builder: FactsBuilder, row: int) -> Draft:
    if not (symbols := builder.notes[__name__]):
        symbols += [each for each in builder.drafts.values() if not each.traits & (Trait.ANONYMOUS | Trait.ASSIGNED)]
    around = (each for each in symbols if each.first_row <= row <= each.last_row and each.kind != Kind.ROUTE_NAME)
    return min(around, key=lambda each: (each.last_row - each.first_row, not each.name), default=builder.module)
