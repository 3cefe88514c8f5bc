"""What protobuf, GraphQL and OpenAPI declare, in one form: types and services, with their fields and operations."""

import posixpath
import re
from collections.abc import Iterable
from enum import StrEnum
from typing import NamedTuple

from ...graph.model import Kind
from ..channels.channel import Listing, Offer
from ..facts import MODULE, Mention, Point
from ..facts.builder import Draft, FactsBuilder
from ..facts.expressions import Expr, Provided
from ..folders import folder_of
from ..resolver.evaluator import Evaluator
from ..resolver.memo import memoized
from ..resolver.values import Items
from ..resolver.view import Declaration, File

TYPE = "schema type"


class Format(StrEnum):
    PROTOBUF = "protobuf"
    GRAPHQL = "graphql"
    OPENAPI = "openapi"


class Term(Offer, frozen=True):
    """One declaration of a schema."""

    format: Format
    name: str  # dotted, from its package on
    type: str = ""  # as it is written; of an operation, what it takes and gives
    is_required: bool = False  # a client must give it
    is_input: bool = False
    is_global: bool = False  # code names it by itself, and not as the member of a value


class Declared(NamedTuple):
    symbol: Declaration
    term: Term


TERMS = Listing("schema terms", Term)  # by each plain name that code may know one by
SCHEMAS = Listing("schemas", str)  # all under no name, each with the packages that its generated code may be in


def plain(name: str) -> str:
    """The same for `gift_note`, `giftNote` and `GiftNote`."""
    return name.replace("_", "").replace("-", "").lower()


def words_of(text: str) -> set[str]:
    return set(re.findall(r"[a-z]+\d*", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", text).lower()))


class SchemaBuilder:
    def __init__(self, builder: FactsBuilder, format: Format, homes: Iterable[str] = ()) -> None:
        self.builder, self._format = builder, format
        self._names: dict[Draft, str] = {}
        SCHEMAS.offer(builder, "", " ".join(homes))

    def declare(
        self,
        name: str,
        kind: str,
        at: Point,
        last_row: int,
        owner: Draft | str,
        signature: str,
        *,
        type: str = "",
        is_required: bool = False,
        is_input: bool = False,
        global_names: Iterable[str] = (),
        other_names: Iterable[str] = (),
    ) -> Draft:
        """`owner` is the declaration around it, or else its package. `other_names` are those as a member of that."""
        builder = self.builder
        within, dotted = (owner, owner) if isinstance(owner, str) else (owner.qualified_name, self._names[owner])
        draft = builder.define(name, kind, at, (at.row, last_row), dotted)
        draft.parent = "" if isinstance(owner, str) else within
        draft.signature, self._names[draft] = " ".join(signature.split()), f"{dotted}.{name}".lstrip(".")
        as_member = [] if isinstance(owner, str) else [name, *other_names]
        for each, is_global in [(each, True) for each in global_names] + [(each, False) for each in as_member]:
            term = Term(
                self._format, self._names[draft], type, is_required, is_input, is_global, symbol=draft.qualified_name
            )
            TERMS.offer(builder, plain(each), term)
        if not isinstance(owner, str):
            builder.add_member(within, plain(name), draft.expr)
        return draft

    def use_type(self, user: Draft, written: str, at: Point, scope: str = "") -> Expr:
        """`written` is a name in that scope, or the `$ref` of an OpenAPI document."""
        expr = self.builder.expr(Provided(TYPE, f"{self._format} {written}", self.builder.string(scope)))
        self.builder.refer_from(user, Mention.CONTRACT, expr, at)
        return expr


@memoized()
def declared_as(evaluator: Evaluator, plain_name: str) -> tuple[Declared, ...]:
    view = evaluator.view
    found = ((view.declaration(view.file(path), term.symbol), term) for path, term in TERMS.offers(view, plain_name))
    return tuple(Declared(symbol, term) for symbol, term in found if symbol)


def term_of(evaluator: Evaluator, symbol: Declaration) -> Term | None:
    return next((each.term for each in declared_as(evaluator, plain(symbol.name)) if each.symbol is symbol), None)


def named_in_full(evaluator: Evaluator, file: File, format: str, name: str) -> list[Declared]:
    """Where several schemas have it, those that are nearest."""
    found = declared_as(evaluator, plain(name.rpartition(".")[2]))
    found = {each.symbol: each for each in found if each.term.format == format and each.term.name == name}
    visible = [each for each in found.values() if not evaluator.view.is_hidden_test(file, each.symbol.file.path)]
    return [each for each in visible if each.symbol.file.path == file.path] or visible


def types_named(evaluator: Evaluator, file: File, use: Provided) -> Items:
    format, _, written = use.name.partition(" ")
    if format == Format.OPENAPI:
        return _referred_to(evaluator, file, written)
    scope = getattr(file.nodes[use.context], "value", "")
    return tuple(each.symbol for each in type_in_scope(evaluator, file, format, written, scope))


def type_in_scope(evaluator: Evaluator, file: File, format: str, written: str, inner: str) -> list[Declared]:
    """Searched from the `inner` scope outwards."""
    scope = [] if written.startswith(".") else inner.split(".")
    for end in range(len(scope), -1, -1):
        found = named_in_full(evaluator, file, format, ".".join([*scope[:end], written]).strip("."))
        if types := [each for each in found if each.symbol.kind == Kind.SCHEMA]:
            return types
    return []


def _referred_to(evaluator: Evaluator, file: File, reference: str) -> Items:
    """Only a file of the index can be meant, so nothing is fetched and nothing outside the checkouts is read."""
    written, _, pointer = reference.partition("#")
    path = posixpath.normpath(folder_of(file.path) + written) if written else file.path
    if written and not evaluator.view.is_file(path):
        return ()
    home = evaluator.view.file(path) if written else file
    name = pointer.rpartition("/")[2] if re.fullmatch(r"/(?:components/schemas|definitions)/[^/]*", pointer) else ""
    found = evaluator.view.declaration(home, name) if name else None
    whole = evaluator.view.declaration(home, MODULE) if written and not name else None  # a part that is not read
    return tuple(filter(None, [found or whole]))
