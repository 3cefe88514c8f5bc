"""The code that serves what a schema declares: a gRPC method, a GraphQL resolver, the handler of an operation."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from ...graph.model import Kind
from ..channels.channel import Listing, Offer
from ..channels.clients import Request
from ..channels.origins import access_in, written_name
from ..channels.routes import ROUTES
from ..facts import Trait
from ..facts.builder import Draft, FactsBuilder
from ..facts.expressions import Call, Expr
from ..resolver.evaluator import Evaluator
from ..resolver.listings import globals_named, members_named
from ..resolver.memo import STEP, memoized
from ..resolver.values import Class, Function, Instance
from ..resolver.view import FUNCTIONS, Declaration
from .generated import source_of
from .schemas import Format, Term, declared_as, plain, term_of

ADDRESS, BARE_ADDRESS = "<address>", "<bare address>"
"""As members of an operation: its method and its address, with the base of the document and without."""

_IN_A_SERVER = re.compile(r"(?i)server|controller|handler|delegate|impl")
_REGISTERS = re.compile(
    r"Register(\w+?)(?:Handler)?Server|New(\w+)Handler|add_(\w+)Servicer_to_server|(?:addS|s)ervice"
)
_AROUND_A_BASE = r"(?:unimplemented)?{}(?:server|servicer|(?:coroutine)?implbase|base|handler|service)?"
_FOR_A_ROOT = re.compile(r"(?:Dgs)?(Query|Mutation|Subscription)(?:Mapping)?")
_FOR_A_FIELD = ("SchemaMapping", "BatchMapping", "DgsData", "ResolveField", "FieldResolver", "field")


class _Registered(NamedTuple):
    implementation: Expr


_SERVICES = Listing("service implementations", _Registered)  # by the plain name of the service
_RESOLVERS = Listing("graphql resolvers", Offer)  # by the plain names of the type and the field; the type may be empty


def note_registration(builder: FactsBuilder, name: str, call: Call) -> None:
    """`RegisterStockServer(server, stock)`, `router.service(Stock, { hold })` and their like."""
    if not (match := _REGISTERS.fullmatch(name)) or not call.arguments:
        return
    service = next(filter(None, match.groups()), None) or written_name(builder.nodes, call.arguments[0])
    if service == "service" and (access := access_in(builder.nodes, call.arguments[0])):  # as grpc-js has it
        service = written_name(builder.nodes, access.of)
    given = call.arguments[-1] if name.startswith(("Register", "service", "addService")) else call.arguments[0]
    for each in {service, service.removesuffix("Service")}:
        _SERVICES.offer(builder, plain(each), _Registered(given))


def note_resolver(builder: FactsBuilder, draft: Draft, decorator: str, call: Call, receiver: str) -> None:
    """`@QueryMapping`, `@SchemaMapping(typeName = "Author")`, Ariadne's `@author.field("name")` and their like."""
    texts = {
        key: builder.text_of(value) or ""
        for key, value in (*call.keywords, *(("", each) for each in call.arguments[:1]))
    }
    field = next(filter(None, map(texts.get, ("field", "name", "value", ""))), draft.name)
    if root := _FOR_A_ROOT.fullmatch(decorator):
        owner = root[1]
    elif decorator in _FOR_A_FIELD:
        owner = texts.get("typeName") or texts.get("parentType") or receiver.removesuffix("_type")
    else:
        return
    _RESOLVERS.offer(builder, plain(f"{owner}.{field}"), Offer(symbol=draft.qualified_name))


@memoized(STEP)
def handlers_of(evaluator: Evaluator, symbol: Declaration) -> tuple[Declaration, ...]:
    """In production code that is written by hand."""
    if (term := term_of(evaluator, symbol)) is None or term.is_input:
        return ()
    find = {Format.PROTOBUF: _of_rpc, Format.GRAPHQL: _of_field, Format.OPENAPI: _of_operation}[term.format]
    is_served = symbol.kind == (Kind.SCHEMA_FIELD if term.format == Format.GRAPHQL else Kind.OPERATION)
    found = dict.fromkeys(find(evaluator, symbol, term) if is_served else ())
    own = (each for each in found if each.is_symbol and not each.file.is_test and not each.traits & Trait.ABSTRACT)
    return tuple(each for each in own if source_of(evaluator.view, each.file) is None)


def rpcs_served_by(evaluator: Evaluator, method: Declaration) -> list[Declaration]:
    rpcs = (each.symbol for each in declared_as(evaluator, plain(method.name)) if each.symbol.kind == Kind.OPERATION)
    return [each for each in rpcs if method in handlers_of(evaluator, each)]


def _snake_case(name: str) -> str:
    return re.sub(r"(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])", "_", name).lower()


def _spellings(name: str) -> list[str]:
    return list(dict.fromkeys([name, name[:1].lower() + name[1:], name[:1].upper() + name[1:], _snake_case(name)]))


def _methods_named(evaluator: Evaluator, names: list[str]) -> Iterator[Declaration]:
    view = evaluator.view
    for listing in dict.fromkeys(members_named(language, name) for language in view.languages() for name in names):
        for path, value in view.postings(listing):
            method = view.declaration(view.file(path), value.partition("\t")[2])
            if method and method.kind in FUNCTIONS:
                yield method


def _of_rpc(evaluator: Evaluator, rpc: Declaration, term: Term) -> Iterator[Declaration]:
    """A method of a class that has the service's generated base, or of an object that is registered for it."""
    view, service, names = evaluator.view, plain(term.name.split(".")[-2]), _spellings(rpc.name)
    for method in _methods_named(evaluator, names):
        owners = [
            each
            for each in (
                evaluator.hierarchy.owner_of(method),
                view.declaration(method.file, method.definition.owner or ""),
            )
            if each
        ]
        bases = (written_name(each.file.nodes, base) for each in owners for base in each.definition.bases)
        if any(re.fullmatch(_AROUND_A_BASE.format(service), plain(each)) for each in bases):
            yield method
    for path, registered in _SERVICES.offers(view, service):
        for value in evaluator.evaluate(view.file(path), registered.implementation):
            held = (
                each
                for name in names
                if isinstance(value, Instance | Class)
                for each in evaluator.attributes.values(value, name)
            )
            yield from (each.declaration for each in held if type(each) is Function)


def _of_field(evaluator: Evaluator, field: Declaration, term: Term) -> Iterator[Declaration]:
    """A function that a decorator names for it, or a method in something that is named after its type."""
    view, owner = evaluator.view, term.name.split(".")[0]
    for key in (term.name, f".{field.name}"):
        for path, offer in _RESOLVERS.offers(view, plain(key)):
            resolver = view.declaration(view.file(path), offer.symbol)
            if resolver and (key == term.name or plain(owner) in plain(resolver.qualified_name)):
                yield resolver
    names = _spellings(field.name)
    for method in _methods_named(
        evaluator, [*names, f"resolve_{_snake_case(field.name)}", f"Get{names[0][:1].upper()}{names[0][1:]}"]
    ):
        *outer, holder, _ = ["", *method.qualified_name.split(".")]
        is_a_map = owner in ("Query", "Mutation", "Subscription") or "resolve" in f"{outer} {method.id}".lower()
        if re.fullmatch(rf"{plain(owner)}(?:type)?(?:resolvers?){'?' * is_a_map}", plain(holder)):
            yield method


def _of_operation(evaluator: Evaluator, operation: Declaration, term: Term) -> Iterator[Declaration]:
    """The route of its address. Where the routes are generated from the document, the function of its id."""
    view, file = evaluator.view, operation.file
    for address in (
        each for name in (ADDRESS, BARE_ADDRESS) if (each := view.member(file, operation.qualified_name, name))
    ):
        method, _, path = getattr(file.nodes[address], "value", "").partition(" ")
        matches = ROUTES.matching(evaluator, file, "", Request(method, path))
        routes = [
            each.route
            for each in matches
            if each.route.kind != Kind.OPERATION and source_of(view, each.route.file) is None
        ]
        if routes:
            return iter(routes)
    names = _spellings(operation.name) if operation.name.isidentifier() else []
    functions = (
        each for language in view.languages() for name in names for each in view.posted(globals_named(language, name))
    )
    named = (*_methods_named(evaluator, names), *functions)
    return (each for each in named if each.kind in FUNCTIONS and _IN_A_SERVER.search(each.id))
