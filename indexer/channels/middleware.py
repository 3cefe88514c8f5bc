"""Code that a framework runs around the handlers of routes. Each route uses that of the routers above it."""

import re
from typing import NamedTuple

from ..facts import Mention
from ..facts.builder import Draft, FactsBuilder
from ..facts.expressions import UNKNOWN, Expr, Provided
from ..resolver.evaluator import Evaluator
from ..resolver.memo import STEP, memoized
from ..resolver.values import Items
from ..resolver.view import CLASSES, FUNCTIONS, Declaration, File
from .channel import Listing
from .mounts import chains, is_mounted, routers

TITLE = "middleware"
_RUN_FOR_A_REQUEST = re.compile(r"__a?call__|process_\w+|dispatch|get_user|use|intercept|canActivate|catch")


class _Middleware(NamedTuple):
    code: Expr
    router: Expr  # unknown if it is for every route


_MIDDLEWARE = Listing(TITLE, _Middleware)


def offer_middleware(builder: FactsBuilder, code: Expr, router: Expr = UNKNOWN) -> None:
    _MIDDLEWARE.offer(builder, "", _Middleware(code, router))


def pass_through(builder: FactsBuilder, route: Draft, router: Expr) -> None:
    builder.refer_from(route, Mention.HOOK, builder.expr(Provided(TITLE, "", router)), route.at)


def resolve(evaluator: Evaluator, file: File, use: Provided) -> Items:
    """What a test sets up is tied to that test already."""
    if file.is_test or not (offered := _offered(evaluator)):
        return ()
    above = {router for chain in chains(evaluator, file, use.context) for router in chain.routers}
    return tuple(
        code
        for code, owners in offered
        if (not owners or not above.isdisjoint(owners)) and evaluator.view.may_see(file, code.file.path)
    )


@memoized(STEP)
def _offered(evaluator: Evaluator) -> list[tuple[Declaration, list[str]]]:
    """Each function with the routers that it is for. One that nothing mounts is taken for the whole application."""
    view, found = evaluator.view, []
    for path, (code, router) in _MIDDLEWARE.offers(view, ""):
        file = view.file(path)
        for each in () if file.is_test else evaluator.lookup(file, code):
            if type(each) is Declaration and each.is_symbol and each.kind in FUNCTIONS | CLASSES:
                owners = [one for one in routers(evaluator, file, router) if is_mounted(evaluator, one)]
                found += [(one, owners) for one in (each, *_methods(evaluator, each))]
    return found


def _methods(evaluator: Evaluator, middleware: Declaration) -> list[Declaration]:
    types = list(evaluator.hierarchy.mro(middleware).types) if middleware.kind in CLASSES else []
    names = {name: None for each in types for name in evaluator.view.member_names(each.file, each.qualified_name)}
    found = (evaluator.hierarchy.definers(types, name)[:1] for name in filter(_RUN_FOR_A_REQUEST.fullmatch, names))
    return [each for one in found for each in one if each.is_symbol and each.kind in FUNCTIONS]
