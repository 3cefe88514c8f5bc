"""Web frameworks and API documents offer routes, and a client's request is matched with them."""

import re
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from ...graph import evidence
from ...graph.evidence import Flag, Rule
from ...graph.model import Kind
from ..facts import MODULE, Mention, Point, Trait
from ..facts.builder import Draft, FactsBuilder
from ..facts.expressions import HOLE, UNKNOWN, Expr, Provided
from ..resolver.evaluator import Evaluator
from ..resolver.memo import STEP, memoized
from ..resolver.values import Items, Perhaps
from ..resolver.view import Declaration, File
from . import addresses, clients, middleware, route_names
from .addresses import Fit
from .channel import Channel, Offer
from .clients import Request
from .mounts import chains

_MOST_MATCHES = 6
_BY_NAME = Fit(True, 1, True)


class Route(Offer, frozen=True):
    router: Expr
    methods: str  # such as `GET|POST`; empty if any will do
    address: str
    ignores_case: bool = False


class Match(NamedTuple):
    route: Declaration
    fit: Fit
    is_based: bool  # the start of the address is known

    @property
    def evidence(self) -> str:
        flags = [Flag.TAIL] if not self.fit.is_whole else [] if self.is_based else [Flag.UNBASED]
        is_short = flags == [Flag.UNBASED] and self.fit.fixed_segments < 2
        return evidence.written(Rule.ADDRESS, flags + [Flag.SHORT] * is_short)


class _Routes(Channel[Route], frozen=True):
    """A route is offered under the last fixed segment of its address, so a request reads one list for each segment."""

    set_up_files: tuple[str, ...] = ()  # how the paths of those test files end whose routes serve every test

    def resolve(self, evaluator: Evaluator, file: File, use: Provided) -> Items:
        """If a test's address may also be one that is not known, no route is sure."""
        matches = self.matches(evaluator, file, use)
        found = [each for some in matches for each in some]
        if not file.is_test:
            return tuple(dict.fromkeys(Perhaps(each.route, each.evidence) for each in found))
        routes = tuple(dict.fromkeys(each.route for each in found))
        return routes if all(matches) and all(each.is_based for each in found) else tuple(map(Perhaps, routes))

    def matches(self, evaluator: Evaluator, file: File, use: Provided) -> list[list[Match]]:
        """For each request that a use may make."""
        asker = getattr(file.nodes[clients.ask_of(file, use).asker], "qualified_name", "")
        requests = clients.requests_of(evaluator, file, use)
        if not file.is_test:
            # The default of a setting shows what its other values are like: ours, or another service's.
            requests = [each for each in requests if not each.address.startswith(HOLE)] or requests
            if (source := evaluator.view.declaration(file, asker)) and source.traits & Trait.RELAYS:
                requests = [each for each in requests if not re.search(f"[^/]{HOLE}$", each.address)]
        return [self.matching(evaluator, file, asker, each) for each in requests]

    def matching(self, evaluator: Evaluator, file: File, asker: str, request: Request) -> list[Match]:
        """The best among the handlers, and the best among the operations that documents declare."""
        path = addresses.path_of(request.address, file.is_test)
        if name := route_names.name_in(request.address.partition("?")[0].partition("#")[0].lstrip(HOLE)):
            return [Match(each, _BY_NAME, True) for each in route_names.routes_named(evaluator, file, name)]
        if path is None:
            return []
        ranked: dict[Declaration, tuple[int, bool, Fit]] = {}
        for route, fit in _fitting(evaluator, file, request.method, addresses.segments(path)):
            if (closeness := self._closeness(route, asker, file)) is not None:
                is_beside = file.is_test and evaluator.view.shares_ecosystem(file, route.file.path)
                rank = closeness, is_beside and fit.fixed_segments > 0, fit
                ranked[route] = max(rank, ranked.get(route, rank))
        found = []
        for is_declared in (False, True):
            rivals = {route: rank for route, rank in ranked.items() if (route.kind == Kind.OPERATION) == is_declared}
            best = [route for route, rank in rivals.items() if rank == max(rivals.values())]
            found += best if len(best) <= _MOST_MATCHES else []
        return [Match(each, ranked[each][2], not request.address.startswith(HOLE)) for each in found]

    def _closeness(self, route: Declaration, asker: str, file: File) -> int | None:
        """A route that a test sets up serves only that test, or the tests of that suite. For others this is None."""
        if not (route.file.is_test and route.traits & Trait.LOCAL):
            return 0
        if route.file is not file:
            return 0 if route.file.path.endswith(self.set_up_files) else None
        parent = route.qualified_name.partition("#")[0].removesuffix(route.name).rstrip(".")
        return len(parent) + 1 if asker == parent or asker.startswith((f"{parent} > ", f"{parent}.")) else None


ROUTES = _Routes(clients.TITLE, Route, Mention.REQUEST)


def _fitting(evaluator: Evaluator, file: File, method: str, asked: list[str]) -> Iterator[tuple[Declaration, Fit]]:
    """A route that takes any address serves a test of its own application. Other clients may ask for anything."""
    view, lowered = evaluator.view, [each.lower() for each in asked]
    for word in dict.fromkeys(["", *asked, *lowered]):
        for path, offer, full in _offered(evaluator, word):
            if method and offer.methods and method not in offer.methods and method not in ("HEAD", "OPTIONS"):
                continue
            given = lowered if offer.ignores_case else asked
            fits = (
                addresses.fit(each, given) or (None if file.is_test else addresses.fit_below(each, given))
                for each in full
            )
            fit = max(filter(None, fits), default=None)
            is_meant = fit and (fit.fixed_segments or (file.is_test and view.shares_ecosystem(file, path)))
            route = view.declaration(view.file(path), offer.symbol) if is_meant else None
            if fit and route and not view.is_hidden_test(file, path):
                yield route, fit


def route_name(methods: list[str], address: str) -> str:
    """`POST /orders`, or the address alone where any method will do."""
    return re.sub(f"{HOLE}+", "*", f"{'|'.join(methods).upper()} {address}".lstrip())


def offer_route(
    builder: FactsBuilder, draft: Draft, name: str, address: str, router: Expr, ignores_case: bool = False
) -> None:
    draft.entry_point = draft.entry_point or name
    builder.offer(*route_posting(draft.qualified_name, name, address, router, ignores_case))
    middleware.pass_through(builder, draft, router)


def route_posting(
    symbol: str, name: str, address: str, router: Expr = UNKNOWN, ignores_case: bool = False
) -> tuple[str, str]:
    methods = name.partition(" ")[0] if name[:1].isalpha() else ""
    return ROUTES.posting(addresses.last_fixed(address), Route(router, methods, address, ignores_case, symbol=symbol))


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


def routers_left_out(evaluator: Evaluator, route: Declaration) -> list[str]:
    """The routers of a route, if nothing mounts any of them. An application is such a router too."""
    own = (each for _, each in ROUTES.offers_in(route.file.facts) if each.symbol == route.qualified_name)
    found = [chain for each in own for chain in chains(evaluator, route.file, each.router)]
    return [] if any(each.is_mounted for each in found) else [router for each in found for router in each.routers]


def full_routes(evaluator: Evaluator, file: File) -> Iterator[tuple[str, str, str]]:
    """The symbol, the methods and the address of each route of a file, under every prefix that it has."""
    for _, route in ROUTES.offers_in(file.facts):
        for chain in chains(evaluator, file, route.router):
            yield route.symbol, route.methods, chain.prefix + route.address


@memoized(STEP)
def _offered(evaluator: Evaluator, word: str) -> list[tuple[str, Route, list[list[str]]]]:
    """Each route with the segments of its full addresses. Of a prefix that is computed, only what follows is known."""
    found = []
    for path, route in ROUTES.offers(evaluator.view, word):
        full = (f"{each.prefix}/{route.address}" for each in chains(evaluator, evaluator.view.file(path), route.router))
        parts = (addresses.segments(addresses.plain(each)) for each in full)
        found.append((path, route, [each[1:] if each[:1] == [HOLE] else each for each in parts]))
    return found
