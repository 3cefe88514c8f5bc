"""The models of ORMs: a class is stored in a table, and each of its fields in a column."""

import re
from collections.abc import Iterator

from ....graph.evidence import Rule
from ....graph.model import Kind
from ...channels.origins import Nodes, written_name
from ...facts import Mention, Reference, Trait
from ...facts.builder import Draft, FactsBuilder
from ...facts.expressions import Call, Declared, Expr, Provided, Text
from ...resolver.crossings import Crossing
from ...resolver.evaluator import Evaluator
from ...resolver.view import Declaration, File
from ..schemas import plain
from .schema import databases, symbol_of, tables_named

MODEL = "sql model"
_NAMES_ITS_TABLE = ("__tablename__", "Meta.db_table", "Meta.table_name", "TableName")
_TAG = re.compile(r'`.*\b(?:db:"|gorm:"(?:[^"]*\bcolumn:)?|bun:")(\w*)')
_COLUMNS = re.compile(r"\w*Column|mapped_column|\w*Field|ForeignKey")
_TYPES = ("text", "date", "time", "timestamp", "json", "uuid")  # TypeORM takes one where others take the name


def note_model(builder: FactsBuilder, draft: Draft) -> None:
    """For any class. Its table is the one that it names, or else one that is named like it."""
    name = draft.qualified_name
    values = (
        each for member in _NAMES_ITS_TABLE for each in getattr(builder.drafts.get(f"{name}.{member}"), "values", ())
    )
    calls = (each for each in map(builder.nodes.get, draft.decorators) if type(each) is Call)
    marks = [each for each in calls if written_name(builder.nodes, each.callee) in ("Table", "Entity")]
    given = (
        value
        for each in marks
        for value in _given(builder.facts.members, builder.nodes, each, ("name", "value", "tableName"))
    )
    table = next(filter(None, map(builder.text_of, (*values, *given))), "")
    fields = (builder.drafts.get(f"{name}.{each}") for each in builder.facts.members.get(name, ()))
    is_tagged = any(each and _TAG.search(each.signature) for each in fields)
    if table or marks or is_tagged or draft.traits & Trait.MAPPED or "table=True" in draft.signature:
        builder.refer_from(draft, Mention.CONTRACT, builder.expr(Provided(MODEL, table.strip('"`').lower())), draft.at)


def _given(members: dict[str, dict[str, Expr]], nodes: Nodes, call: Call, keys: tuple[str, ...]) -> list[Expr]:
    """What may be a name: a keyword, a key of an object of options, or the first argument."""
    made = (nodes.get(getattr(nodes.get(each), "type", 0)) for each in call.arguments)
    options = [dict(call.keywords), *(members.get(each.qualified_name, {}) for each in made if type(each) is Declared)]
    return [*(each[key] for each in options for key in keys if key in each), *call.arguments[:1]]


def table_names(model: str) -> set[str]:
    """In plain spelling, those that a class has by convention."""
    own = plain(model)
    return {own, f"{own}s", f"{own}es", f"{own[:-1]}ies"}


def model_uses(evaluator: Evaluator, file: File, reference: Reference, use: Provided) -> Iterator[Crossing]:
    model = evaluator.view.declaration(file, reference.source) if databases(evaluator) else None
    if model is None:
        return
    spellings = table_names(model.name)
    names = (
        [use.name]
        if use.name
        else sorted({each for one in databases(evaluator).values() for each in one if plain(each) in spellings})
    )
    for name, table in [(one, each) for one in names for each in tables_named(evaluator, file, one)]:
        at = reference.line, reference.byte, reference.source
        if symbol := symbol_of(evaluator, table):
            yield Crossing(*at, symbol, Rule.MAPPED, need=name, is_sure=table.is_sure)
        columns = {plain(each): each for each in table.columns}
        for field in _fields(evaluator, model):
            column = next(filter(None, map(columns.get, _column_names(evaluator, file, field))), None)
            if column and (symbol := symbol_of(evaluator, table.columns[column])):
                place = file.facts.places[field.qualified_name] if field.file is file else None
                here = (place.line, place.byte) if place else at[:2]
                details = {
                    "need": f"{name}.{column}",
                    "is_sure": table.is_sure,
                    "shape": table.columns[column].step.type,
                }
                # Every query of the model reads each of its columns.
                for source in {reference.source, field.qualified_name if place else reference.source}:
                    yield Crossing(*here, source, symbol, Rule.MAPPED)._replace(**details)


def _fields(evaluator: Evaluator, model: Declaration) -> list[Declaration]:
    view, found = evaluator.view, {}
    for owner in (each for each in evaluator.hierarchy.mro(model).types if each.is_symbol):
        for name in view.member_names(owner.file, owner.qualified_name):
            field = view.declaration(owner.file, f"{owner.qualified_name}.{name}")
            if field and field.kind in (Kind.FIELD, Kind.PROPERTY) and not field.traits & Trait.ASSIGNED:
                found.setdefault(name, field)
    return list(found.values())


def _column_names(evaluator: Evaluator, user: File, field: Declaration) -> list[str]:
    """Those that it may be stored under, the likeliest first. A string may also be a label or a type."""
    file, nodes = field.file, field.file.nodes
    names = _TAG.findall(file.facts.places[field.qualified_name].signature) if file is user else []
    for call in map(nodes.get, (*field.definition.decorators, evaluator.view.written_value(field))):
        if type(call) is Call and _COLUMNS.fullmatch(written_name(nodes, call.callee)):
            given = map(
                nodes.get, _given(file.facts.members, nodes, call, ("name", "db_column", "column_name", "value"))
            )
            names += [each.value for each in given if type(each) is Text and each.value not in _TYPES]
    return [plain(each) for each in (*names, field.name, f"{field.name}_id")]
