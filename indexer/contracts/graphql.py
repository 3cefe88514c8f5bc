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
_FRAGMENT, _VARIABLE = "... ", "$"  # before the type that one is for
ROOTS = Listing("graphql roots", str)  # the type that a schema names for a kind of operation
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
                for variable in each.variable_definitions or ():
                    name = self._written(variable.type).strip("[]!")
                    self._builder.refer(Mention.CONTRACT, self._start(_VARIABLE + name), self._at(variable.type))
            elif each.kind == "fragment_definition":
                self._select(each.selection_set, self._start(_ON + each.type_condition.name.value))
            elif each.kind.startswith("schema_"):
                for root in each.operation_types or ():
                    ROOTS.offer(self._builder, root.operation.value, root.type.name.value)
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
        related = [*(getattr(node, "interfaces", None) or ()), *(getattr(node, "types", None) or ())]
        required = [
            each for each in getattr(node, "fields", None) or () if keyword == "input" and self._is_required(each)
        ]
        written = ", ".join(sorted(each.name.value for each in (*related, *required)))
        draft = schema.declare(
            name,
            Kind.SCHEMA,
            self._at(node.name),
            last_row,
            "",
            f"{keyword} {name}",
            type=written,
            is_input=keyword == "input",
            global_names=[name],
        )
        for each in related:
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
            is_required=is_input and self._is_required(node),
            is_input=is_input,
        )
        if (named := written.strip("[]!")) not in _SCALARS:
            draft.declared = schema.use_type(draft, named, self._at(node.type))
        return draft

    def _is_required(self, node: Any) -> bool:
        return node.type.kind == "non_null_type" and node.default_value is None

    def _start(self, name: str) -> Expr:
        return self._builder.expr(Provided(SELECTED, name))

    def _select(self, selections: ast.SelectionSetNode | None, parent: Expr) -> None:
        builder = self._builder
        for each in selections.selections if selections else ():
            node: Any = each
            if node.kind == "inline_fragment":
                if on := node.type_condition:
                    builder.refer(
                        Mention.CONTRACT,
                        builder.expr(Provided(SELECTED, _FRAGMENT + on.name.value, parent)),
                        self._at(on),
                    )
                self._select(node.selection_set, self._start(_ON + on.name.value) if on else parent)
            elif node.kind == "field" and not node.name.value.startswith("__"):
                field = builder.expr(Provided(SELECTED, node.name.value, parent))
                given = node.arguments or ()
                call = builder.expr(Call(field, keywords=tuple((one.name.value, UNKNOWN) for one in given)))
                builder.refer(Mention.CONTRACT, field, self._at(node.name), call)
                for one in given:
                    argument = builder.expr(Provided(SELECTED, f"({one.name.value}", field))
                    builder.refer(Mention.CONTRACT, argument, self._at(one.name), self._keys(one.value, argument))
                    self._give(one.value, argument)
                self._select(node.selection_set, field)

    def _keys(self, value: Any, holder: Expr) -> Expr:
        """An object that is written out is like a call of its input type."""
        keys = tuple((each.name.value, UNKNOWN) for each in getattr(value, "fields", None) or ())
        return (
            self._builder.expr(Call(holder, keywords=keys, constructs=True))
            if value.kind == "object_value"
            else UNKNOWN
        )

    def _give(self, value: Any, holder: Expr) -> None:
        """The fields of an input object, and the values of an enum, that an argument spells out."""
        builder = self._builder
        if value.kind == "enum_value":
            builder.refer(Mention.CONTRACT, builder.expr(Provided(SELECTED, value.value, holder)), self._at(value))
        for each in getattr(value, "values", None) or ():
            self._give(each, holder)
        for each in getattr(value, "fields", None) or ():
            field = builder.expr(Provided(SELECTED, each.name.value, holder))
            builder.refer(Mention.CONTRACT, field, self._at(each.name), self._keys(each.value, field))
            self._give(each.value, field)


def selections(evaluator: Evaluator, file: File, reference: Reference, use: Provided) -> Iterator[Crossing]:
    call, at = file.nodes.get(reference.call), (reference.line, reference.byte, reference.source)
    if use.name.startswith((_FRAGMENT, _VARIABLE)):
        for each in _types(evaluator, file, use.name.removeprefix(_FRAGMENT).removeprefix(_VARIABLE)):
            if use.name.startswith(_VARIABLE):  # code builds its value, so what that must hold is its shape
                yield Crossing(
                    *at, each.symbol, Rule.QUERY, need=use.name, shape=each.term.type and f"needs {each.term.type}"
                )
            elif _may_be(evaluator, file, _owners(evaluator, file, use), each.term.name):
                yield Crossing(*at, each.symbol, Rule.QUERY, need=f"fragment {each.term.name}")
        return
    for each in (found := _selected(evaluator, file, use)):
        takers = (
            _types(evaluator, file, each.term.type.strip("[]!")) if type(call) is Call and call.constructs else [each]
        )
        required = {name for one in takers for name in _required(evaluator, one)} if type(call) is Call else set()
        missing = required.difference(name for name, _ in getattr(call, "keywords", ()))
        fault = f"`{each.term.name}` needs `{min(missing)}`" if missing else ""
        yield from uses_of(evaluator, reference, each.symbol, Rule.QUERY, fault)
    for owner in [] if found or use.name.startswith("(") else _owners(evaluator, file, use):
        fault = f"`{owner}` has no `{use.name}`"
        yield from (
            Crossing(*at, each.symbol, Rule.QUERY, need=fault, fault=fault)
            for each in _types(evaluator, file, owner)[:1]
        )


def _types(evaluator: Evaluator, file: File, name: str) -> list[Declared]:
    return named_in_full(evaluator, file, Format.GRAPHQL, name)


def _may_be(evaluator: Evaluator, file: File, owners: list[str], name: str) -> bool:
    """Whether a value of one of these types may be of that one: by a union, or by an interface."""

    def related(of: str) -> set[str]:
        return {of, *(each for one in _types(evaluator, file, of) for each in one.term.type.split(", ") if each)}

    return not owners or any(related(each) & related(name) for each in owners)


def _owners(evaluator: Evaluator, file: File, use: Provided) -> list[str]:
    """The types that a name is looked for in. For an argument, its fields."""
    parent = file.nodes[use.context]
    assert type(parent) is Provided
    if parent.name.startswith(_ROOT):
        operation = parent.name.removeprefix(_ROOT)
        return [name for _, name in ROOTS.offers(evaluator.view, operation)] or [operation.title()]
    if parent.name.startswith(_ON):
        return [parent.name.removeprefix(_ON)]
    outer = (each.term for each in _selected(evaluator, file, parent))
    return list(dict.fromkeys(each.name if use.name.startswith("(") else each.type.strip("[]!") for each in outer))


def _selected(evaluator: Evaluator, file: File, use: Provided) -> list[Declared]:
    return [
        each
        for owner in _owners(evaluator, file, use)
        for each in _types(evaluator, file, f"{owner}.{use.name.lstrip('(')}")
    ]


def _required(evaluator: Evaluator, field: Declared) -> set[str]:
    view, home = evaluator.view, field.symbol.file
    members = (
        view.member(home, field.symbol.qualified_name, name)
        for name in view.member_names(home, field.symbol.qualified_name)
    )
    arguments = (view.declaration(home, getattr(home.nodes.get(each or 0), "qualified_name", "")) for each in members)
    return {each.name for each in arguments if each and (term := term_of(evaluator, each)) and term.is_required}
