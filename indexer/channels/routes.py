"""Routes, and the requests that reach them. The modules of the web frameworks feed both ends."""

from __future__ import annotations

import re
from collections import defaultdict
from typing import TYPE_CHECKING

from ...graph.model import Kind
from ..facts import Mention, Point, Trait
from ..facts.builder import Draft, FactsBuilder
from ..facts.expressions import HOLE, Attribute, Call, Expr, Provided, Self
from ..resolver.memo import STEP, memoized
from ..resolver.values import Module
from ..resolver.view import Declaration

if TYPE_CHECKING:
    from ..resolver.evaluator import Evaluator, Provider
    from ..resolver.rules import SourceLanguage
    from ..resolver.values import Items
    from ..resolver.view import File

METHODS = ("get", "post", "put", "patch", "delete", "head", "options")
MOST_MATCHES = 4

_HOST = re.compile(rf"^(?:https?://[^/]*|{HOLE}(?=/))")
_PARAMETER = re.compile(rf"[<{{:*(\[{HOLE}]")


def route_name(methods: list[str], address: str) -> str:
    """`POST /orders`, or the address alone where any method will do."""
    return f"{'|'.join(methods).upper()} {address}".lstrip().replace(HOLE, "*")


def offer_route(builder: FactsBuilder, draft: Draft, name: str, address: str, router: Expr) -> None:
    draft.entry_point = draft.entry_point or name
    fixed = [each for each in _segments(address) if not _PARAMETER.search(each)]
    methods = name.partition(" ")[0] if name[:1].isalpha() else ""
    builder.offer(
        f"routes with {fixed[-1] if fixed else ''}", f"{router}\t{methods}\t{address}\t{draft.qualified_name}"
    )


def mount(builder: FactsBuilder, parent: Expr, prefix: str, router: Expr) -> None:
    """Note that the routes of one router are served by another, under a prefix."""
    if router and type(builder.nodes.get(router)) is not Call:
        builder.offer("mounts", f"{parent}\t{router}\t{prefix}")


def _routers(evaluator: Evaluator, file: File, expr: Expr) -> list[str]:
    """A router is known by the variable that holds it, or by its module."""
    found = evaluator.lookup(file, expr)
    return [
        each.id if type(each) is Declaration else each.place for each in found if isinstance(each, Declaration | Module)
    ]


@memoized(STEP, when_cut={})
def _mounts(evaluator: Evaluator, language: SourceLanguage) -> dict[str, list[tuple[str, str]]]:
    """The parent and the prefix of each mount of a router."""
    mounts = defaultdict(list)
    for path, offered in evaluator.view.postings("mounts"):
        parent, router, prefix = offered.split("\t", 2)
        file = evaluator.view.file(path)
        for each in _routers(evaluator, file, int(router)) if file.language is language else ():
            mounts[each].append((next(iter(_routers(evaluator, file, int(parent))), ""), prefix))
    return dict(mounts)


def _prefixes(mounts: dict[str, list[tuple[str, str]]], router: str, depth: int = 4) -> list[str]:
    above = mounts.get(router, ())[:MOST_MATCHES] if depth else ()
    return [f"{outer}/{prefix}" for parent, prefix in above for outer in _prefixes(mounts, parent, depth - 1)] or [""]


def request(builder: FactsBuilder, method: str, url: Expr, at: Point) -> None:
    """Note that the current code asks for a URL, if it is known well enough."""
    address = _HOST.sub("", text := builder.text_of(_field_behind(builder, url)) or "").partition("?")[0]
    if (address.startswith("/") or (text.startswith("http") and not address)) and builder.source.kind != Kind.ROUTE:
        wanted = Provided("route", f"{method.upper()} {address}", builder.source.expr)
        builder.refer(Mention.REQUEST, builder.expr(wanted), at)


def _field_behind(builder: FactsBuilder, expr: Expr) -> Expr:
    """The field that `self.url` reads, if the class declares it. Any other expression is given back."""
    node = builder.nodes.get(expr)
    if type(node) is Attribute and type(receiver := builder.nodes.get(node.of)) is Self:
        return builder.facts.members.get(builder.dotted(receiver.type), {}).get(node.name, expr)
    return expr


def _segments(address: str) -> list[str]:
    return [each for each in address.strip("^$").split("/") if each]


def _fit(route: list[str], asked: list[str]) -> tuple[bool, int] | None:
    """How well a route fits. It may be mounted under a prefix, so fitting the end of the address is enough."""
    if route and ("*" in route[-1] or "path:" in route[-1]):
        fits = (_fit(route[:-1], asked[:end]) for end in range(len(asked) + 1))
        return max(filter(None, fits), default=None)
    tail = asked[len(asked) - len(route) :]
    if len(route) > len(asked) or any(a != b and not _PARAMETER.search(a) for a, b in zip(route, tail, strict=True)):
        return None
    fixed = sum(a == b for a, b in zip(route, tail, strict=True))
    return (len(route) == len(asked), fixed) if fixed or len(route) == len(asked) else None


def _closeness(route: Declaration, asker: str, file: File) -> int | None:
    """A route that a test sets up serves that test, or the tests of that suite."""
    if not (route.file.is_test and route.traits & Trait.LOCAL):
        return 0
    if route.file is not file:
        return 0 if route.file.path.endswith("conftest.py") else None
    parent = route.qualified_name.partition("#")[0].removesuffix(route.name).rstrip(".")
    return len(parent) + 1 if asker == parent or asker.startswith((f"{parent} > ", f"{parent}.")) else None


def _provide(evaluator: Evaluator, file: File, node: Provided) -> Items:
    view = evaluator.view
    method, _, address = node.name.partition(" ")
    asked = _segments(address)
    asker = getattr(file.nodes[node.context], "qualified_name", "")
    mounts = _mounts(evaluator, file.language)
    ranked: dict[Declaration, tuple[int, int, bool]] = {}
    for word in dict.fromkeys(["", *asked]):
        for path, offered in view.postings(f"routes with {word}"):
            router, methods, pattern, qualified_name = offered.split("\t", 3)
            if (method and methods and method not in methods) or not view.may_see(file, path):
                continue
            routers = _routers(evaluator, view.file(path), int(router)) if mounts else []
            addresses = [
                f"{prefix}/{pattern.strip('^')}" for each in routers or [""] for prefix in _prefixes(mounts, each)
            ]
            fit = max(filter(None, (_fit(_segments(each), asked) for each in addresses)), default=None)
            if fit is None:
                continue
            route = view.declaration(view.file(path), qualified_name)
            if route is not None and (closeness := _closeness(route, asker, file)) is not None:
                ranked[route] = closeness, fit[1], fit[0]
    best = tuple(route for route, rank in ranked.items() if rank == max(ranked.values()))
    return best if len(best) <= MOST_MATCHES else ()


PROVIDERS: dict[str, Provider] = {"route": _provide}
