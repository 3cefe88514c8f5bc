"""GraphQL documents, in a file or in a string: the types that they declare, and the fields that they select."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, Any

from ...graph.evidence import Rule
from ...graph.model import Kind
from ..channels.channel import Listing
from ..facts import Mention, Point, Reference
from ..facts.builder import Draft, FactsBuilder
from ..facts.expressions import UNKNOWN, Call, Expr, Provided
from ..resolver.crossings import Crossing
from ..resolver.evaluator import Evaluator
from ..resolver.view import File
from .readers import uses_of
from .schemas import Declared, Format, SchemaBuilder, named_in_full, term_of

if TYPE_CHECKING:
    from graphql import language as ast

SELECTED = "graphql selection"
_ROOT, _ON = "root ", "on "  # before the kind of an operation, and before a type's name
_ROOTS = Listing("graphql roots", str)  # the type that a schema names for a kind of operation
_SCALARS = ("Int", "Float", "String", "Boolean", "ID")


def read_document(builder: FactsBuilder, text: str, point: Callable[[int], Point]) -> tuple[int, str] | None:
    """Gives the offset and the cause of a syntax error. `point` says where an offset of the text stands."""
    from graphql import GraphQLSyntaxError, parse

    if not any(line.strip()[:1] not in ("", "#") for line in text.split("\n")):
        return None
    try:
        document = parse(text)
    except GraphQLSyntaxError as error:
        return min(error.positions or [0]), error.description.rstrip(".")
    except RecursionError:
        return 0, "it is nested too deeply"
    _Document(builder, text, point).read(document.definitions)
    return None


class _Document:
    def __init__(self, builder: FactsBuilder, text: str, point: Callable[[int], Point]) -> None:
        self._builder, self._text, self._point = builder, text, point

    def read(self, definitions: Any) -> None:
        schema = None
        for each in definitions:
            if each.kind == "operation_definition":
                self._select(each.selection_set, self._start(_ROOT + each.operation.value))
            elif each.kind == "fragment_definition":
                self._select(each.selection_set, self._start(_ON + each.type_condition.name.value))
            elif each.kind.startswith("schema_"):
                for root in each.operation_types or ():
                    _ROOTS.offer(self._builder, root.operation.value, root.type.name.value)
            elif "_type_" in each.kind:
                schema = schema or SchemaBuilder(self._builder, Format.GRAPHQL)
                self._declare_type(schema, each)

    def _at(self, node: Any) -> Point:
        return self._point(node.loc.start)

    def _written(self, node: Any) -> str:
        return "".join(self._text[node.loc.start : node.loc.end].split())

    def _declare_type(self, schema: SchemaBuilder, node: Any) -> None:
        name, keyword = node.name.value, node.kind.partition("_")[0].replace("object", "type")
        last_row = self._point(node.loc.end).row
        draft = schema.declare(
            name, Kind.SCHEMA, self._at(node.name), last_row, "", f"{keyword} {name}", global_names=[name]
        )
        for each in (*(getattr(node, "interfaces", None) or ()), *(getattr(node, "types", None) or ())):
            schema.use_type(draft, each.name.value, self._at(each))
        for each in getattr(node, "values", None) or ():
            schema.declare(
                each.name.value, Kind.SCHEMA_FIELD, self._at(each.name), self._at(each.name).row, draft, each.name.value
            )
        for each in getattr(node, "fields", None) or ():
            field = self._declare_field(schema, each, draft, is_input=keyword == "input")
            for argument in getattr(each, "arguments", None) or ():
                self._declare_field(schema, argument, field, is_input=True)

    def _declare_field(self, schema: SchemaBuilder, node: Any, owner: Draft, is_input: bool) -> Draft:
        name, written = node.name.value, self._written(node.type)
        draft = schema.declare(
            name,
            Kind.SCHEMA_FIELD,
            self._at(node.name),
            self._point(node.loc.end).row,
            owner,
            f"{name}: {written}",
            type=written,
            is_required=is_input and written.endswith("!") and node.default_value is None,
            is_input=is_input,
        )
        if (named := written.strip("[]!")) not in _SCALARS:
            draft.declared = schema.use_type(draft, named, self._at(node.type))
        return draft

    def _start(self, name: str) -> Expr:
        return self._builder.expr(Provided(SELECTED, name))

    def _select(self, selections: ast.SelectionSetNode | None, parent: Expr) -> None:
        builder = self._builder
        for each in selections.selections if selections else ():
            node: Any = each
            if node.kind == "inline_fragment":
                on = node.type_condition
                self._select(node.selection_set, self._start(_ON + on.name.value) if on else parent)
            elif node.kind == "field" and not node.name.value.startswith("__"):
                field = builder.expr(Provided(SELECTED, node.name.value, parent))
                given = node.arguments or ()
                call = builder.expr(Call(field, keywords=tuple((one.name.value, UNKNOWN) for one in given)))
                builder.refer(Mention.CONTRACT, field, self._at(node.name), call)
                for one in given:
                    argument = builder.expr(Provided(SELECTED, f"({one.name.value}", field))
                    builder.refer(Mention.CONTRACT, argument, self._at(one.name))
                    self._give(one.value, argument)
                self._select(node.selection_set, field)

    def _give(self, value: Any, holder: Expr) -> None:
        """The fields of an input object, and the values of an enum, that an argument spells out."""
        builder = self._builder
        if value.kind == "enum_value":
            builder.refer(Mention.CONTRACT, builder.expr(Provided(SELECTED, value.value, holder)), self._at(value))
        for each in getattr(value, "values", None) or ():
            self._give(each, holder)
        for each in getattr(value, "fields", None) or ():
            field = builder.expr(Provided(SELECTED, each.name.value, holder))
            builder.refer(Mention.CONTRACT, field, self._at(each.name))
            self._give(each.value, field)


def selections(evaluator: Evaluator, file: File, reference: Reference, use: Provided) -> Iterator[Crossing]:
    call = file.nodes.get(reference.call)
    for each in _selected(evaluator, file, use):
        fault = ""
        if type(call) is Call and (missing := _required(evaluator, each) - dict(call.keywords).keys()):
            fault = f"`{each.term.name}` needs the argument `{min(missing)}`"
        yield from uses_of(evaluator, reference, each.symbol, Rule.QUERY, fault)


def _selected(evaluator: Evaluator, file: File, use: Provided) -> list[Declared]:
    parent = file.nodes[use.context]
    assert type(parent) is Provided
    if parent.name.startswith(_ROOT):
        operation = parent.name.removeprefix(_ROOT)
        owners = [name for _, name in _ROOTS.offers(evaluator.view, operation)] or [operation.title()]
    elif parent.name.startswith(_ON):
        owners = [parent.name.removeprefix(_ON)]
    else:
        outer = (each.term for each in _selected(evaluator, file, parent))
        owners = [each.name if use.name.startswith("(") else each.type.strip("[]!") for each in outer]
    names = (f"{owner}.{use.name.lstrip('(')}" for owner in dict.fromkeys(owners))
    return [each for name in names for each in named_in_full(evaluator, file, Format.GRAPHQL, name)]


def _required(evaluator: Evaluator, field: Declared) -> set[str]:
    view, home = evaluator.view, field.symbol.file
    members = (
        view.member(home, field.symbol.qualified_name, name)
        for name in view.member_names(home, field.symbol.qualified_name)
    )
    arguments = (view.declaration(home, getattr(home.nodes.get(each or 0), "qualified_name", "")) for each in members)
    return {each.name for each in arguments if each and (term := term_of(evaluator, each)) and term.is_required}
