"""Express and Hono, and routers like them: `app.get("/orders", handler)` is a route."""

import re

from .....graph.model import Kind
from ....channels.routes import METHODS, ROUTES, mount, request, route_name
from ....facts.builder import FactsBuilder
from ....facts.expressions import Call, Expr
from ...base.framework import BlockSymbol, CallSite, Framework, argument, making_of, receiver_of

_ROUTER = re.compile(r"express|Hono|Router|[Ff]astify|(?:\w*A|a)pp$|router$")


def _is_router(builder: FactsBuilder, expr: Expr) -> bool:
    made = making_of(builder, expr)
    if made is not None and builder.last_name(made.callee) in METHODS:
        return _is_router(builder, receiver_of(builder, made.callee))
    return bool(_ROUTER.search(builder.dotted(expr)) or (made and _ROUTER.search(builder.dotted(made.callee))))


def _chained_address(builder: FactsBuilder, callee: Expr) -> tuple[str, Expr] | None:
    """The address and the router in `router.route("/orders").get(...).put(...)`."""
    while type(made := builder.nodes.get(receiver_of(builder, callee))) is Call:
        callee = made.callee
        if (
            builder.last_name(callee) == "route"
            and len(made.arguments) == 1
            and (address := builder.text_of(made.arguments[0]))
        ):
            return address, receiver_of(builder, callee)
    return None


def _mount(builder: FactsBuilder, site: CallSite) -> None:
    if len(site.call.arguments) > 1 and (prefix := builder.text_of(site.call.arguments[0])):
        mount(builder, receiver_of(builder, site.call.callee), prefix, site.call.arguments[-1])


def _route(builder: FactsBuilder, callee: Expr, address: str, has_callback: bool) -> BlockSymbol | None:
    """An HTTP client is called with the same words, but with data where a route has its handler."""
    if chained := _chained_address(builder, callee):
        return BlockSymbol(Kind.ROUTE, route_name([builder.last_name(callee)], chained[0]), *chained)
    if not address.startswith("/") or not (has_callback or _is_router(builder, receiver_of(builder, callee))):
        return None
    method = builder.last_name(callee)
    return BlockSymbol(
        Kind.ROUTE, route_name([method] if method in METHODS else [], address), address, receiver_of(builder, callee)
    )


def _request(builder: FactsBuilder, site: CallSite) -> None:
    url = argument(site.call, 0)
    if (made := making_of(builder, url)) and builder.last_name(made.callee) == "Request":
        url, options = argument(made, 0), argument(made, 1)
    else:
        options = argument(site.call, 1)
    request(builder, site.name if site.name in METHODS else "" if options else "get", url, site.at)


FRAMEWORK = Framework(
    blocks=dict.fromkeys((*METHODS, "all"), _route),
    on_call={**dict.fromkeys((*METHODS, "request", "fetch"), _request), **dict.fromkeys(("use", "route"), _mount)},
    channels=[ROUTES],
)
