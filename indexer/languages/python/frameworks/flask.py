"""Flask, and what copies its decorators (FastAPI, Quart, Sanic, aiohttp): routes, and test clients' requests."""

from msgspec.structs import replace

from .....graph.model import Kind
from ....channels.routes import METHODS, ROUTES, mount, offer_route, request, route_name
from ....facts.builder import Draft, FactsBuilder
from ....facts.expressions import Call, Expr
from ...base.framework import BlockSymbol, CallSite, Framework, argument, decorators, making_of, receiver_of, strings_in

_ANY_METHOD = ("route", "api_route", "websocket")


def _prefix(builder: FactsBuilder, callee: Expr) -> str:
    """The prefix of the callee's blueprint or router, if that is made in this file."""
    made = making_of(builder, receiver_of(builder, callee))
    prefix = made and (argument(made, None, "url_prefix") or argument(made, None, "prefix"))
    return (builder.text_of(prefix) or "").rstrip("/") if prefix else ""


def _methods(builder: FactsBuilder, decorator: str, call: Call) -> list[str]:
    if decorator == "websocket":
        return []
    return [decorator] if decorator in METHODS else strings_in(builder, argument(call, None, "methods")) or ["get"]


def _on_definition(builder: FactsBuilder, draft: Draft) -> None:
    for dotted, call in decorators(builder, draft):
        decorator = dotted.rpartition(".")[2]
        if decorator in METHODS or decorator in _ANY_METHOD:
            path = builder.text_of(argument(call, 0, "path") or argument(call, None, "rule"))
            if path is not None and (path.startswith("/") or not path):
                address = _prefix(builder, call.callee) + path or "/"
                name = route_name(_methods(builder, decorator, call), address)
                offer_route(builder, draft, name, address, receiver_of(builder, call.callee))


def _added_route(builder: FactsBuilder, callee: Expr, path: str, has_callback: bool) -> BlockSymbol | None:
    if not path.startswith("/"):
        return None
    address = _prefix(builder, callee) + path
    return BlockSymbol(Kind.ROUTE, route_name([], address), address, receiver_of(builder, callee))


def _include(builder: FactsBuilder, site: CallSite) -> None:
    prefix = builder.text_of(argument(site.call, None, "prefix") or argument(site.call, None, "url_prefix")) or ""
    parent = receiver_of(builder, site.call.callee)
    mount(builder, parent, _prefix(builder, site.call.callee) + prefix, argument(site.call, 0))


def _request(builder: FactsBuilder, site: CallSite) -> None:
    is_decorator = site.at[0] < builder.source.at[0]
    if not is_decorator:
        request(builder, site.name if site.name in METHODS else "", argument(site.call, 0, "path"), site.at)


FRAMEWORK = Framework(
    on_definition=_on_definition,
    on_call={**dict.fromkeys(METHODS, _request), **dict.fromkeys(("include_router", "register_blueprint"), _include)},
    blocks=dict.fromkeys(("add_url_rule", "add_api_route", "add_route"), _added_route),
    channels=[replace(ROUTES, set_up_files=("conftest.py",))],
)
