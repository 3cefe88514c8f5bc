"""Web frameworks offer routes and mount routers, and their clients request addresses."""

import re
from collections import defaultdict
from typing import NamedTuple

from ...graph.model import Kind
from ..facts import Mention, Point, Trait
from ..facts.builder import Draft, FactsBuilder
from ..facts.expressions import HOLE, Attribute, Call, Expr, Provided, Self
from ..resolver.evaluator import Evaluator
from ..resolver.memo import STEP, memoized
from ..resolver.values import Items, Module
from ..resolver.view import Declaration, File
from .channel import Channel, Listing, Offer

METHODS = ("get", "post", "put", "patch", "delete", "head", "options")
MOST_MATCHES = 4

_HOST = re.compile(rf"^(?:https?://[^/]*|{HOLE}(?=/))")
_PARAMETER = re.compile(rf"[<{{:*(\[{HOLE}]")


class Route(Offer, frozen=True):
    router: Expr
    methods: str  # such as `GET|POST`; empty if any will do
    address: str


class Mount(NamedTuple):
    """`parent` serves the routes of `router` under a prefix."""

    parent: Expr
    router: Expr
    prefix: str


class _Routes(Channel[Route], frozen=True):
    """A route is offered under the last fixed segment of its address, so a request reads one list for each segment."""

    set_up_files: tuple[str, ...] = ()  # how the paths of those test files end whose routes serve every test

    def resolve(self, evaluator: Evaluator, file: File, use: Provided) -> Items:
        view = evaluator.view
        method, _, address = use.name.partition(" ")
        asked = _segments(address)
        asker = getattr(file.nodes[use.context], "qualified_name", "")
        ranked: dict[Declaration, tuple[int, int, bool]] = {}
        for word in dict.fromkeys(["", *asked]):
            for path, offer in self.offers_for(view, file, word):
                if (method and offer.methods and method not in offer.methods) or view.is_hidden_test(file, path):
                    continue
                fits = (_fit(_segments(each), asked) for each in _addresses(evaluator, path, offer))
                if (fit := max(filter(None, fits), default=None)) is None:
                    continue
                route = view.declaration(view.file(path), offer.symbol)
                if route is not None and (closeness := self._closeness(route, asker, file)) is not None:
                    ranked[route] = closeness, fit.fixed_segments, fit.is_whole
        best = tuple(route for route, rank in ranked.items() if rank == max(ranked.values()))
        return best if len(best) <= MOST_MATCHES else ()

    def _closeness(self, route: Declaration, asker: str, file: File) -> int | None:
        """A route that a test sets up serves only that test, or the tests of that suite. For others this is None."""
        if not (route.file.is_test and route.traits & Trait.LOCAL):
            return 0
        if route.file is not file:
            return 0 if route.file.path.endswith(self.set_up_files) else None
        parent = route.qualified_name.partition("#")[0].removesuffix(route.name).rstrip(".")
        return len(parent) + 1 if asker == parent or asker.startswith((f"{parent} > ", f"{parent}.")) else None


ROUTES = _Routes("routes", Route, Mention.REQUEST, crosses_languages=False)
MOUNTS = Listing("mounts", Mount)
# A test looks a URL up by its name in order to request it. Other code only makes a link.
ROUTE_NAMES = Channel("route names", Offer, Mention.REQUEST, serves=lambda route, user: user.is_test)


def route_name(methods: list[str], address: str) -> str:
    """`POST /orders`, or the address alone where any method will do."""
    return f"{'|'.join(methods).upper()} {address}".lstrip().replace(HOLE, "*")


def offer_route(builder: FactsBuilder, draft: Draft, name: str, address: str, router: Expr) -> None:
    draft.entry_point = draft.entry_point or name
    fixed = [each for each in _segments(address) if not _PARAMETER.search(each)]
    methods = name.partition(" ")[0] if name[:1].isalpha() else ""
    ROUTES.offer(builder, fixed[-1] if fixed else "", Route(router, methods, address, symbol=draft.qualified_name))


def mount(builder: FactsBuilder, parent: Expr, prefix: str, router: Expr) -> None:
    if router and type(builder.nodes.get(router)) is not Call:
        MOUNTS.offer(builder, "", Mount(parent, router, prefix))


def request(builder: FactsBuilder, method: str, url: Expr, at: Point) -> None:
    """Note that the current code asks for a URL, if it is known well enough."""
    address = _HOST.sub("", text := builder.text_of(_field_behind(builder, url)) or "").partition("?")[0]
    if (address.startswith("/") or (text.startswith("http") and not address)) and builder.source.kind != Kind.ROUTE:
        ROUTES.use(builder, f"{method.upper()} {address}", at, builder.source.expr)


def _field_behind(builder: FactsBuilder, expr: Expr) -> Expr:
    """The field that `self.url` reads, if the class declares it. Any other expression is given back."""
    node = builder.nodes.get(expr)
    if type(node) is Attribute and type(receiver := builder.nodes.get(node.of)) is Self:
        return builder.facts.members.get(builder.dotted(receiver.type), {}).get(node.name, expr)
    return expr


def _addresses(evaluator: Evaluator, path: str, route: Route) -> list[str]:
    """A route's address under each prefix that its router is mounted at."""
    mounts = _mounts(evaluator)
    routers = _routers(evaluator, path, route.router) if mounts else []
    return [f"{prefix}/{route.address.strip('^')}" for each in routers or [""] for prefix in _prefixes(mounts, each)]


def _routers(evaluator: Evaluator, path: str, expr: Expr) -> list[str]:
    """A router is known by the variable that holds it, or by its module."""
    found = evaluator.lookup(evaluator.view.file(path), expr)
    return [
        each.id if type(each) is Declaration else each.place for each in found if isinstance(each, Declaration | Module)
    ]


@memoized(STEP, when_cut={})
def _mounts(evaluator: Evaluator) -> dict[str, list[tuple[str, str]]]:
    """The parent and the prefix of each mount of a router."""
    mounts = defaultdict(list)
    for path, (parent, router, prefix) in MOUNTS.offers(evaluator.view, ""):
        for each in _routers(evaluator, path, router):
            mounts[each].append((next(iter(_routers(evaluator, path, parent)), ""), prefix))
    return dict(mounts)


def _prefixes(mounts: dict[str, list[tuple[str, str]]], router: str, depth: int = 4) -> list[str]:
    above = mounts.get(router, ())[:MOST_MATCHES] if depth else ()
    return [f"{outer}/{prefix}" for parent, prefix in above for outer in _prefixes(mounts, parent, depth - 1)] or [""]


def _segments(address: str) -> list[str]:
    return [each for each in address.strip("^$").split("/") if each]


class _Fit(NamedTuple):
    is_whole: bool
    fixed_segments: int


def _fit(route: list[str], asked: list[str]) -> _Fit | None:
    """A route may be mounted under a prefix that we do not know, so fitting the end of the address is enough."""
    if route and ("*" in route[-1] or "path:" in route[-1]):
        fits = (_fit(route[:-1], asked[:end]) for end in range(len(asked) + 1))
        return max(filter(None, fits), default=None)
    tail = asked[len(asked) - len(route) :]
    if len(route) > len(asked) or any(a != b and not _PARAMETER.search(a) for a, b in zip(route, tail, strict=True)):
        return None
    fixed = sum(a == b for a, b in zip(route, tail, strict=True))
    return _Fit(len(route) == len(asked), fixed) if fixed or len(route) == len(asked) else None
