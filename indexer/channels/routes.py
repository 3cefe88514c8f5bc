"""Web frameworks offer routes, and their clients request addresses."""

import re
from collections.abc import Iterable, Mapping

from ...graph.model import Kind
from ..facts import MODULE, Mention, Point, Trait
from ..facts.builder import Draft, FactsBuilder
from ..facts.expressions import HOLE, Argument, Call, Expr, Provided, Text, Tuple
from ..resolver.evaluator import Evaluator
from ..resolver.memo import STEP, memoized
from ..resolver.values import Function, Items, Perhaps
from ..resolver.view import Declaration, File
from . import addresses, middleware, route_names
from .channel import Channel, Offer
from .mounts import chains
from .texts import Texts

METHODS = ("get", "post", "put", "patch", "delete", "head", "options")
RELAYED = "<requests>"
"""As a member of a function: the requests that it makes for the address which it is given."""

_MOST_MATCHES = 6
_HOST = re.compile(rf"^(?:https?://[^/]*|{HOLE}+(?=/))")
_NAMES_AN_ADDRESS = re.compile(r"(?i)url|uri\b|path|endpoint|route|href")
_THROUGH_A_HELPER = "?"


class Route(Offer, frozen=True):
    router: Expr
    methods: str  # such as `GET|POST`; empty if any will do
    address: str


class _Routes(Channel[Route], frozen=True):
    """A route is offered under the last fixed segment of its address, so a request reads one list for each segment."""

    set_up_files: tuple[str, ...] = ()  # how the paths of those test files end whose routes serve every test

    def resolve(self, evaluator: Evaluator, file: File, use: Provided) -> Items:
        """If the address may also be one that is not known, no route is sure."""
        asked, asker = _pair(file, use)
        source = getattr(file.nodes[asker], "qualified_name", "")
        if use.name == _THROUGH_A_HELPER:
            requests = _relayed(evaluator, file, asked) if file.is_test else []
        else:
            is_followed = file.is_test or type(file.nodes.get(asked)) is Text
            requests = [(use.name, text) for text in Texts(evaluator, file).of(asked)] if is_followed else []
        matches = [self._matching(evaluator, file, source, method, text) for method, text in requests]
        found = tuple(dict.fromkeys(route for each in matches for route in each))
        is_sure = all(matches) and not any(text.startswith(HOLE) for _, text in requests)
        return found if is_sure else tuple(map(Perhaps, found))

    def _matching(self, evaluator: Evaluator, file: File, asker: str, method: str, text: str) -> list[Declaration]:
        view, address = evaluator.view, _HOST.sub("", text.partition("?")[0].partition("#")[0])
        if name := route_names.name_in(address):
            return route_names.routes_named(evaluator, file, name)
        if not (address.startswith("/") or (text.startswith("http") and not address)):
            return []
        asked = addresses.segments(address)
        ranked: dict[Declaration, tuple[int, addresses.Fit]] = {}
        for word in dict.fromkeys(["", *asked]):
            for path, offer, full in _offered(evaluator, word):
                if method and offer.methods and method not in offer.methods and method not in ("HEAD", "OPTIONS"):
                    continue
                fit = max(filter(None, (addresses.fit(each, asked) for each in full)), default=None)
                route = view.declaration(view.file(path), offer.symbol) if fit and view.may_see(file, path) else None
                if route and fit and (closeness := self._closeness(route, asker, file)) is not None:
                    ranked[route] = max((closeness, fit), ranked.get(route, (closeness, fit)))
        best = [route for route, rank in ranked.items() if rank == max(ranked.values())]
        return best if len(best) <= _MOST_MATCHES else []

    def _closeness(self, route: Declaration, asker: str, file: File) -> int | None:
        """A route that a test sets up serves only that test, or the tests of that suite. For others this is None."""
        if not (route.file.is_test and route.traits & Trait.LOCAL):
            return 0
        if route.file is not file:
            return 0 if route.file.path.endswith(self.set_up_files) else None
        parent = route.qualified_name.partition("#")[0].removesuffix(route.name).rstrip(".")
        return len(parent) + 1 if asker == parent or asker.startswith((f"{parent} > ", f"{parent}.")) else None


ROUTES = _Routes("routes", Route, Mention.REQUEST)


def route_name(methods: list[str], address: str) -> str:
    """`POST /orders`, or the address alone where any method will do."""
    return re.sub(f"{HOLE}+", "*", f"{'|'.join(methods).upper()} {address}".lstrip())


def offer_route(builder: FactsBuilder, draft: Draft, name: str, address: str, router: Expr) -> None:
    draft.entry_point = draft.entry_point or name
    methods = name.partition(" ")[0] if name[:1].isalpha() else ""
    ROUTES.offer(builder, addresses.last_fixed(address), Route(router, methods, address, symbol=draft.qualified_name))
    middleware.pass_through(builder, draft, router)


def define_route(builder: FactsBuilder, address: str, router: Expr, at: Point) -> Draft:
    """For a call that adds a route, and does not start with its address."""
    draft = builder.define(name := route_name([], address), Kind.ROUTE, at, (at[0], at[0]), MODULE)
    draft.parent = builder.source.qualified_name
    offer_route(builder, draft, name, address, router)
    builder.refer(Mention.REGISTER, draft.expr, at)
    return draft


def full_names(evaluator: Evaluator, file: File) -> Mapping[str, str]:
    """Of the file's routes that are mounted under a prefix. Where there are several, the first counts."""
    names: dict[str, str] = {}
    for _, route in ROUTES.offers_in(file.facts):
        prefix = chains(evaluator, file, route.router)[0].prefix
        names.setdefault(route.symbol, route_name([route.methods], prefix + route.address) if prefix else "")
    return {symbol: name for symbol, name in names.items() if name}


@memoized(STEP)
def _offered(evaluator: Evaluator, word: str) -> list[tuple[str, Route, list[list[str]]]]:
    """Each route with the segments of its full addresses. Of a prefix that is computed, only what follows is known."""
    found = []
    for path, route in ROUTES.offers(evaluator.view, word):
        full = (f"{each.prefix}/{route.address}" for each in chains(evaluator, evaluator.view.file(path), route.router))
        parts = (addresses.segments(addresses.plain(each)) for each in full)
        found.append((path, route, [each[1:] if each[:1] == [HOLE] else each for each in parts]))
    return found


# Requests


def request(builder: FactsBuilder, method: str, url: Expr, at: Point, is_client: bool = False) -> bool:
    """Note that the current code may ask for a URL. One that is not written out counts only for a client."""
    text = builder.text_of(url) or ""
    address = _HOST.sub("", text)
    is_written = address.startswith("/") or (text.startswith("http") and not address) or bool(route_names.name_in(text))
    if builder.source.kind == Kind.ROUTE or not (is_written or is_client or _is_named_like_one(builder, url)):
        return False
    use = _use(builder, method.upper(), url, builder.source)
    builder.refer(Mention.REQUEST, use, at, aliased=not is_written)
    if (function := builder.scope.function) and _parameter_at_start(builder, url) == function.qualified_name:
        function.traits |= Trait.RELAYS
        builder.add_member(function.qualified_name, RELAYED, use)
    return True


def request_through_helpers(builder: FactsBuilder) -> None:
    """Any call that is given an address may be of a function that requests it. For when the file is read."""
    if not any(each.traits & (Trait.TEST | Trait.RELAYS) for each in builder.drafts.values()):
        return
    requests = {(each.line, each.byte) for each in builder.facts.references if each.mention == Mention.REQUEST}
    for each in list(builder.facts.references):
        call = builder.nodes.get(each.call)
        if each.mention == Mention.CALL and type(call) is Call and (each.line, each.byte) not in requests:
            given = (*call.arguments, *(value for _, value in call.keywords))
            if any(_may_be_an_address(builder, value) for value in given):
                builder.source = builder.drafts[each.source]
                use = _use(builder, _THROUGH_A_HELPER, each.call, builder.source)
                builder.refer(Mention.REQUEST, use, Point(each.line - 1, each.byte), aliased=True)
    builder.source = builder.module


def _use(builder: FactsBuilder, method: str, asked: Expr, source: Draft) -> Expr:
    return builder.expr(Provided(ROUTES.title, method, builder.expr(Tuple((asked, source.expr)))))


def _pair(file: File, use: Provided) -> tuple[Expr, ...]:
    pair = file.nodes[use.context]
    assert type(pair) is Tuple
    return pair.items


def _relayed(evaluator: Evaluator, file: File, expr: Expr) -> list[tuple[str, str]]:
    call, found = file.nodes[expr], []
    assert type(call) is Call
    for helper in evaluator.evaluate(file, call.callee):
        if type(helper) is Function and helper.declaration.traits & Trait.RELAYS:
            home, texts = helper.declaration.file, Texts(evaluator, file).within(helper, call)
            relayed = evaluator.view.member(home, helper.declaration.qualified_name, RELAYED) or 0
            for use in map(home.nodes.get, getattr(home.nodes.get(relayed), "options", [relayed])):
                if type(use) is Provided:
                    found += [(use.name, text) for text in texts.of(_pair(home, use)[0])]
    return found


def _may_be_an_address(builder: FactsBuilder, expr: Expr) -> bool:
    text = builder.text_of(expr)
    return _is_named_like_one(builder, expr) or bool(text and (text.startswith("/") or route_names.name_in(text)))


def _is_named_like_one(builder: FactsBuilder, expr: Expr) -> bool:
    return any(map(_NAMES_AN_ADDRESS.search, names_of(builder, expr)))


def names_of(builder: FactsBuilder, expr: Expr) -> list[str]:
    """Of the parameters, variables and functions that a value comes from."""
    return [getattr(node, "parameter", "") or builder.last_name(each) for each, node in _starts(builder, expr)]


def _parameter_at_start(builder: FactsBuilder, url: Expr) -> str | None:
    """The function of that parameter."""
    return next((node.function for _, node in _starts(builder, url) if type(node) is Argument), None)


def _starts(builder: FactsBuilder, expr: Expr, depth: int = 6) -> Iterable[tuple[Expr, object]]:
    """What a string may start with: `url` in `url + "?page=2"`, and the function that makes it."""
    yield expr, (node := builder.nodes.get(expr))
    if type(node) is Text:
        inner = node.holes[:1] if node.value.startswith(HOLE) else ()
    else:
        inner = getattr(node, "options", None) or [getattr(node, name, 0) for name in ("otherwise", "callee")]
    for each in filter(None, inner) if depth else ():
        yield from _starts(builder, each, depth - 1)
