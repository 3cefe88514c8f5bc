"""Go's `net/http`, and routers like it: handlers, and the requests of clients and of `httptest`."""

import re

from .....graph.model import WITH_CODE, Kind
from ....channels.clients import METHODS, follow_address_parameters, method_in, request, request_through_wrappers
from ....channels.middleware import offer_middleware
from ....channels.mounts import Mount, mount
from ....channels.origins import written_name
from ....channels.routes import route_name
from ....facts.builder import FactsBuilder
from ....facts.expressions import HOLE, UNKNOWN, Call, Expr
from ...base.framework import BlockSymbol, CallSite, Framework, argument, making_of, receiver_of

_HAS_GROUPS = "groups of routes"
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
    if not (address.startswith("/") or (prefix and not address)) or _is_only_asked(builder, callee):
        return None
    address = prefix.rstrip("/") + address
    name = builder.last_name(callee)
    return BlockSymbol(
        Kind.ROUTE, route_name([name if name in _BY_METHOD else method], address), address, _function(builder)
    )


def _function(builder: FactsBuilder) -> Expr:
    """A function that adds routes stands for the router that it is given, or that it returns."""
    draft = builder.source
    while draft.kind == Kind.ROUTE:
        draft = builder.drafts[draft.parent]
    return draft.expr if draft.kind in WITH_CODE else UNKNOWN


def _mount(builder: FactsBuilder, site: CallSite) -> None:
    """`router.Mount("/orders", routes())`, and `router.Route("/orders", routes)`."""
    prefix, given = builder.text_of(argument(site.call, 0)), argument(site.call, 1)
    if prefix and given:
        outer = _group(builder, receiver_of(builder, site.call.callee)) if site.name == "Mount" else ""
        prefix = builder.source.name if builder.source.kind == Kind.ROUTE and site.name == "Route" else outer + prefix
        mount(
            builder,
            Mount(_function(builder), getattr(builder.nodes.get(given), "callee", given), builder.string(prefix)),
        )


def _when_read(builder: FactsBuilder) -> None:
    """A call that is given a group mounts the routes of its callee there."""
    request_through_wrappers(builder)
    for each in builder.facts.references if builder.notes.get(_HAS_GROUPS) else ():
        call, builder.source = builder.nodes.get(each.call), builder.drafts[each.source]
        groups = (one for one in (call.arguments if type(call) is Call else ()) if making_of(builder, one))
        for prefix in filter(None, (_group(builder, one) for one in groups if builder.source.kind != Kind.ROUTE)):
            mount(builder, Mount(_function(builder), each.expr, builder.string(prefix)))
    builder.source = builder.module


def _is_only_asked(builder: FactsBuilder, callee: Expr) -> bool:
    """`client.Post(url, kind, body)` has the form of a route."""
    return builder.last_name(callee) in _BY_METHOD and _is_a_client(builder, callee)


def _handler(builder: FactsBuilder, site: CallSite) -> None:
    if builder.source.kind == Kind.ROUTE and len(site.call.arguments) == 2:
        builder.refer_implicitly(site.call.arguments[1], "ServeHTTP", site.at)


def _use(builder: FactsBuilder, site: CallSite) -> None:
    """Which routes a router has is not followed through Go's functions, so its middleware is taken for all."""
    for each in site.call.arguments:
        offer_middleware(builder, getattr(builder.nodes.get(each), "callee", each))


def _new_request(builder: FactsBuilder, site: CallSite) -> None:
    first = site.name.endswith("WithContext")
    given = argument(site.call, first)
    method = method_in(builder.nodes, given, builder.text_of(given))
    request(builder, method, argument(site.call, first + 1), site.at, site.expr, is_client=True)


def _request(builder: FactsBuilder, site: CallSite) -> None:
    is_known = _is_a_client(builder, site.call.callee)
    request(builder, site.name.removesuffix("Form"), argument(site.call, 0), site.at, site.expr, is_client=is_known)


def _is_a_client(builder: FactsBuilder, callee: Expr) -> bool:
    """Or one of resty's requests, which `R()` starts."""
    receiver = receiver_of(builder, callee)
    if made := making_of(builder, receiver):
        return builder.last_name(made.callee) == "R" or _is_a_client(builder, made.callee)
    return bool(re.search(r"(?i)client$|^net/http$", written_name(builder.nodes, receiver)))


FRAMEWORK = Framework(
    blocks=dict.fromkeys(("Handle", "HandleFunc", "Route", *_BY_METHOD), _route),
    on_call={
        "Handle": _handler,
        "Use": _use,
        **dict.fromkeys(("Mount", "Route"), _mount),
        **dict.fromkeys(("Group", "PathPrefix"), lambda builder, site: builder.notes[_HAS_GROUPS].append(site)),
        **dict.fromkeys(("NewRequest", "NewRequestWithContext"), _new_request),
        **dict.fromkeys((*map(str.title, METHODS), "PostForm"), _request),
    },
    on_body=follow_address_parameters,
    on_module=_when_read,
)
