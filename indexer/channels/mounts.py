"""Routers that serve the routes of others under a prefix, and so give each route its full address."""

from collections import defaultdict
from typing import NamedTuple

from ..facts.builder import FactsBuilder
from ..facts.expressions import UNKNOWN, Call, Declared, Element, Expr
from ..resolver.evaluator import Evaluator
from ..resolver.memo import STEP, memoized
from ..resolver.values import Module
from ..resolver.view import Declaration, File
from .channel import Listing
from .texts import Texts

MOST_CHAINS = 8
_DEEPEST = 6


class Mount(NamedTuple):
    """`parent` serves the routes of `router` under a prefix."""

    parent: Expr
    router: Expr
    prefix: Expr
    namespace: str = ""  # of the routes' names
    is_own: bool = False  # it has no parent: this is what the router says of itself
    replaces_own: bool = False


class Chain(NamedTuple):
    """One way from a router that nothing mounts, down to some router."""

    prefix: str = ""
    namespaces: tuple[str, ...] = ()
    routers: tuple[str, ...] = ()
    is_mounted: bool = False


class _Link(NamedTuple):
    parent: str
    prefixes: list[str]
    mount: Mount


MOUNTS = Listing("mounts", Mount)


def mount(builder: FactsBuilder, mounted: Mount) -> None:
    router = builder.union(_looped_over(builder, mounted.router) or [mounted.router])
    if router in builder.nodes and type(builder.nodes[router]) is not Call:
        MOUNTS.offer(builder, "", mounted._replace(router=router))


def _looped_over(builder: FactsBuilder, router: Expr) -> tuple[Expr, ...]:
    """The routers that a loop's variable stands for, if they are written out."""
    node = builder.nodes.get(router)
    if type(node) is Declared:  # at the top of a module, the loop's variable is a symbol
        node = builder.nodes.get(next(iter(getattr(builder.drafts.get(node.qualified_name), "values", ())), UNKNOWN))
    listed = builder.nodes.get(node.of) if type(node) is Element and node.position < 0 else None
    return getattr(listed, "items", None) or getattr(listed, "arguments", ())


def describe(builder: FactsBuilder, router: Expr, prefix: Expr, namespace: str) -> None:
    mount(builder, Mount(UNKNOWN, router, prefix, namespace, is_own=True))


def routers(evaluator: Evaluator, file: File, expr: Expr) -> list[str]:
    """A router is known by the variable that holds it, or by its module."""
    found = evaluator.lookup(file, expr)
    return [
        each.id if type(each) is Declaration else each.place for each in found if isinstance(each, Declaration | Module)
    ]


def is_mounted(evaluator: Evaluator, router: str) -> bool:
    return router in _links(evaluator)


@memoized(STEP, when_cut=(Chain(),))
def chains(evaluator: Evaluator, file: File, router: Expr) -> tuple[Chain, ...]:
    """At least one."""
    links = _links(evaluator)
    found = [chain for each in routers(evaluator, file, router) for chain in _chains(links, each, _DEEPEST)]
    return tuple(dict.fromkeys(found))[:MOST_CHAINS] or (Chain(),)


@memoized(STEP, when_cut={})
def _links(evaluator: Evaluator) -> dict[str, list[_Link]]:
    """The mounts of each router. Those that tests make come last."""
    links, view = defaultdict(list), evaluator.view
    for path, each in sorted(MOUNTS.offers(view, ""), key=lambda offer: view.file(offer[0]).is_test):
        file = view.file(path)
        prefixes = Texts(evaluator, file).of(each.prefix) if each.prefix else [""]
        for router in routers(evaluator, file, each.router):
            links[router].append(_Link(next(iter(routers(evaluator, file, each.parent)), ""), prefixes or [""], each))
    return dict(links)


def _chains(links: dict[str, list[_Link]], router: str, depth: int) -> list[Chain]:
    own = next((each for each in links.get(router, ()) if each.mount.is_own), _Link("", [""], Mount(0, 0, 0)))
    above = [each for each in links.get(router, ()) if not each.mount.is_own and each.parent != router]
    found = [
        Chain(
            joined(outer.prefix, prefix, "" if link.mount.replaces_own and link.mount.prefix else own.prefixes[0]),
            (*outer.namespaces, *filter(None, [link.mount.namespace or own.mount.namespace])),
            (*outer.routers, router),
            is_mounted=True,
        )
        for link in (above[:MOST_CHAINS] if depth else ())
        for outer in (_chains(links, link.parent, depth - 1) if link.parent else [Chain()])
        for prefix in link.prefixes
    ]
    alone = Chain(joined(own.prefixes[0]), tuple(filter(None, [own.mount.namespace])), (router,))
    return found[:MOST_CHAINS] or [alone]


def joined(*parts: str) -> str:
    """Each after one slash, and with none at the end."""
    return "".join(f"/{part}" for each in parts if (part := each.strip("/^")))
