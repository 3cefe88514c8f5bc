"""Express and Hono, and routers like them: `app.get("/orders", handler)` is a route."""

import re

from .....graph.model import Kind
from ....channels.clients import METHODS
from ....channels.middleware import offer_middleware
from ....channels.mounts import Mount, mount
from ....channels.routes import route_name
from ....facts.builder import FactsBuilder
from ....facts.expressions import UNKNOWN, Call, Expr
from ...base.framework import BlockSymbol, CallSite, Framework, argument, making_of, option, receiver_of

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
    """`app.use("/orders", router)`, or `app.use(middleware)`."""
    parent, (first, *others) = receiver_of(builder, site.call.callee), site.call.arguments or [UNKNOWN]
    if others and builder.text_of(first):
        mount(builder, Mount(parent, others[-1], first))
    elif site.name == "use" and not others and _is_router(builder, parent):
        mount(builder, Mount(parent, first, UNKNOWN))
    if site.name == "use" and _is_router(builder, parent):
        for each in others if builder.text_of(first) else site.call.arguments:
            offer_middleware(builder, getattr(builder.nodes.get(each), "callee", each), parent)


def _register(builder: FactsBuilder, site: CallSite) -> None:
    """Fastify gives a plug-in a router with the prefix, so the plug-in's function stands for that router."""
    if prefix := option(builder, argument(site.call, 1), "prefix"):
        mount(builder, Mount(_router_of(builder, site.call.callee), argument(site.call, 0), prefix))


def _router_of(builder: FactsBuilder, callee: Expr) -> Expr:
    router, function = receiver_of(builder, callee), builder.scope.function
    given = (
        builder.scope.find(function.parameters[0].name) if function and function.name and function.parameters else None
    )
    return function.expr if function and given and given.value == router else router


def _route(builder: FactsBuilder, callee: Expr, address: str, has_callback: bool) -> BlockSymbol | None:
    """An HTTP client is called with the same words, but with data where a route has its handler."""
    if chained := _chained_address(builder, callee):
        return BlockSymbol(Kind.ROUTE, route_name([builder.last_name(callee)], chained[0]), *chained)
    if not address.startswith("/") or not (has_callback or _is_router(builder, receiver_of(builder, callee))):
        return None
    if builder.dotted(callee).startswith("msw"):
        return None  # it stands in for the server
    method = builder.last_name(callee)
    return BlockSymbol(
        Kind.ROUTE, route_name([method] if method in METHODS else [], address), address, _router_of(builder, callee)
    )


FRAMEWORK = Framework(
    blocks=dict.fromkeys((*METHODS, "all"), _route),
    on_call={**dict.fromkeys(("use", "route"), _mount), "register": _register},
)
