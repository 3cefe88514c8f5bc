"""Go's `net/http`, and routers like it: handlers, and the requests of `httptest`."""

from .....graph.model import Kind
from ....channels.middleware import offer_middleware
from ....channels.routes import METHODS, request, route_name
from ....facts.builder import FactsBuilder
from ....facts.expressions import HOLE, Expr
from ...base.framework import BlockSymbol, CallSite, Framework, argument, making_of, receiver_of

_BY_METHOD = [spelled for method in METHODS for spelled in (method.upper(), method.title())]


def _group(builder: FactsBuilder, router: Expr) -> str:
    """The prefix of `router.Group("/v1")`, or of the `Route("/v1", ...)` around this code."""
    if (made := making_of(builder, router)) is None:
        return builder.source.name if builder.source.kind == Kind.ROUTE and builder.source.name.startswith("/") else ""
    is_group = builder.last_name(made.callee) in ("Group", "PathPrefix")
    own = builder.text_of(argument(made, 0)) if is_group else ""
    own = HOLE if own is None else own
    return _group(builder, receiver_of(builder, made.callee)).rstrip("/") + ("/" if own.startswith(HOLE) else "") + own


def _route(builder: FactsBuilder, callee: Expr, pattern: str, has_callback: bool) -> BlockSymbol | None:
    method, _, address = pattern.rpartition(" ")
    address = f"/{address}" if address.startswith(f"{HOLE}/") else address
    prefix = _group(builder, receiver_of(builder, callee))
    if not (address.startswith("/") or (prefix and not address)) or builder.dotted(callee) == "net/http.Post":
        return None
    address = prefix.rstrip("/") + address
    name = builder.last_name(callee)
    return BlockSymbol(Kind.ROUTE, route_name([name if name in _BY_METHOD else method], address), address)


def _handler(builder: FactsBuilder, site: CallSite) -> None:
    if builder.source.kind == Kind.ROUTE and len(site.call.arguments) == 2:
        builder.refer_implicitly(site.call.arguments[1], "ServeHTTP", site.at)


def _use(builder: FactsBuilder, site: CallSite) -> None:
    """Which routes a router has is not followed through Go's functions, so its middleware is taken for all."""
    for each in site.call.arguments:
        offer_middleware(builder, getattr(builder.nodes.get(each), "callee", each))


def _new_request(builder: FactsBuilder, site: CallSite) -> None:
    first = site.name.endswith("WithContext")
    written = argument(site.call, first)
    method = builder.text_of(written) or builder.last_name(written).removeprefix("Method")
    request(builder, method if method.lower() in METHODS else "", argument(site.call, first + 1), site.at)


def _request(builder: FactsBuilder, site: CallSite) -> None:
    request(builder, site.name, argument(site.call, 0), site.at)


FRAMEWORK = Framework(
    blocks=dict.fromkeys(("Handle", "HandleFunc", "Route", *_BY_METHOD), _route),
    on_call={
        "Handle": _handler,
        "Use": _use,
        **dict.fromkeys(("NewRequest", "NewRequestWithContext"), _new_request),
        **dict.fromkeys(("Get", "Post", "Head"), _request),
    },
)
