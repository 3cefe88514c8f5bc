"""Flask, and what copies its decorators (FastAPI, Quart, Sanic, aiohttp): routes, blueprints and settings."""

import functools
import re
from typing import NamedTuple

from .....graph.model import Kind
from ....channels.channel import Listing
from ....channels.clients import METHODS
from ....channels.middleware import offer_middleware
from ....channels.mounts import Mount, describe, mount
from ....channels.route_names import address_of, offer_name, use_name
from ....channels.routes import define_route, offer_route, route_name
from ....facts import Mention
from ....facts.builder import Draft, FactsBuilder, Literal
from ....facts.expressions import SCALAR, UNKNOWN, Call, Expr, Import, Provided
from ....resolver.evaluator import Evaluator
from ....resolver.values import OPEN, Items
from ....resolver.view import File
from ...base.framework import (
    BlockSymbol,
    CallSite,
    Framework,
    argument,
    decorators,
    literals_of,
    receiver_of,
    strings_in,
)

_ANY_METHOD = ("route", "api_route", "websocket")
_ROUTERS = ("Blueprint", "APIRouter", "Router", "Api")
_AROUND_REQUESTS = re.compile(
    r"(?:before|after|teardown)_(?:app_)?(?:request|appcontext)|(?:app_)?(?:errorhandler|url_value_preprocessor)"
    r"|middleware|exception_handler|user_loader|request_loader"
)
_CONFIG = "flask config"


class _Config(NamedTuple):
    source: Expr


_CONFIGS = Listing(_CONFIG, _Config)


# Routes


def _own_prefix(call: Call) -> Expr:
    return argument(call, None, "url_prefix") or argument(call, None, "prefix")


def _on_assignment(builder: FactsBuilder, draft: Draft, value: Expr) -> None:
    call = builder.nodes.get(value)
    if type(call) is Call and (kind := builder.last_name(call.callee)) in _ROUTERS:
        namespace = builder.text_of(argument(call, 0, "name")) if kind == "Blueprint" else ""
        describe(builder, draft.expr, _own_prefix(call), namespace or "")
        if kind == "Api" and call.arguments:
            mount(builder, Mount(call.arguments[0], draft.expr, UNKNOWN))


def _local_prefix(builder: FactsBuilder, callee: Expr) -> str:
    """The prefix of a router that a function makes. That of any other is found with its mounts."""
    made = builder.nodes.get(receiver_of(builder, callee))
    return (builder.text_of(_own_prefix(made)) or "").rstrip("/") if type(made) is Call else ""


def _methods(builder: FactsBuilder, decorator: str, call: Call) -> list[str]:
    if decorator == "websocket":
        return []
    return [decorator] if decorator in METHODS else strings_in(builder, argument(call, None, "methods")) or ["get"]


def _on_definition(builder: FactsBuilder, draft: Draft) -> None:
    for dotted, call in decorators(builder, draft):
        decorator, router = dotted.rpartition(".")[2], receiver_of(builder, call.callee)
        if decorator in METHODS or decorator in _ANY_METHOD:
            path = builder.text_of(argument(call, 0, "path") or argument(call, None, "rule"))
            if path is not None and (path.startswith("/") or not path):
                _serve(builder, draft, call, _methods(builder, decorator, call), path)
        elif router and _AROUND_REQUESTS.fullmatch(decorator):
            offer_middleware(builder, draft.expr, UNKNOWN if "app" in decorator else router)


def _serve(builder: FactsBuilder, view: Draft, call: Call, methods: list[str], path: str) -> None:
    address, router = _local_prefix(builder, call.callee) + path, receiver_of(builder, call.callee)
    is_first = not view.entry_point
    offer_route(builder, view, route_name(methods, address or "/"), address, router)
    name = builder.text_of(argument(call, None, "endpoint") or argument(call, None, "name"))
    if is_first or name:
        offer_name(builder, name or view.name, view, view, router)


def _added_route(builder: FactsBuilder, callee: Expr, path: str, has_callback: bool) -> BlockSymbol | None:
    if not path.startswith("/"):
        return None
    address = _local_prefix(builder, callee) + path
    return BlockSymbol(Kind.ROUTE, route_name([], address), address, receiver_of(builder, callee))


def _name_added_route(builder: FactsBuilder, site: CallSite) -> None:
    view = argument(site.call, 2, "view_func")
    made = builder.nodes.get(view)
    name = builder.text_of(argument(site.call, 1, "endpoint")) or (
        builder.text_of(argument(made, 0, "name")) if type(made) is Call else builder.last_name(view)
    )
    if name and builder.source.kind == Kind.ROUTE:
        offer_name(builder, name, builder.source, builder.source, receiver_of(builder, site.call.callee))


def _add_resource(builder: FactsBuilder, site: CallSite) -> None:
    """Flask-RESTful serves a class, whose methods are named after those of HTTP."""
    for position in range(1, len(site.call.arguments)):
        for address in literals_of(builder, site, position):
            route = define_route(builder, address.text, receiver_of(builder, site.call.callee), address.at)
            builder.refer_from(route, Mention.HOOK, site.call.arguments[0], address.at)


def _include(builder: FactsBuilder, site: CallSite) -> None:
    parent, prefix = receiver_of(builder, site.call.callee), _own_prefix(site.call)
    if local := _local_prefix(builder, site.call.callee):
        prefix = builder.joined([local, prefix or ""])
    is_flask = site.name == "register_blueprint"
    namespace = builder.text_of(argument(site.call, None, "name")) or ""
    mount(builder, Mount(parent, argument(site.call, 0), prefix, namespace, replaces_own=is_flask and not local))


def _mount(builder: FactsBuilder, site: CallSite) -> None:
    if (builder.text_of(prefix := argument(site.call, 0, "path")) or "").startswith("/"):
        mount(builder, Mount(receiver_of(builder, site.call.callee), argument(site.call, 1, "app"), prefix))


def _add_middleware(builder: FactsBuilder, site: CallSite) -> None:
    if site.call.arguments and site.at[0] >= builder.source.at[0]:
        offer_middleware(builder, site.call.arguments[-1], receiver_of(builder, site.call.callee))


def _url_for(builder: FactsBuilder, site: CallSite) -> Expr | None:
    names = [each for each in literals_of(builder, site, 0) if use_name(builder, each.text, each.at, Mention.LINK)]
    return address_of(builder, argument(site.call, 0), site.at) if names else None


# Settings


def _from_object(builder: FactsBuilder, site: CallSite) -> None:
    source = argument(site.call, 0)
    if dotted := builder.text_of(source):
        module, *names = re.split(r"[.:]", dotted)
        source = functools.reduce(builder.attribute, names, builder.expr(Import(module)))
    _CONFIGS.offer(builder, "", _Config(source))


def _use_setting(builder: FactsBuilder, config: Expr, key: Literal, stored: Expr = UNKNOWN) -> None:
    if key.text.isupper() and key.text.isidentifier():
        setting = builder.attribute(builder.expr(Provided(_CONFIG, key.text)), key.text)
        builder.refer(Mention.LOOKUP, setting, key.at, aliased=bool(stored))


def _get_setting(builder: FactsBuilder, site: CallSite) -> None:
    if builder.last_name(config := receiver_of(builder, site.call.callee)) == "config":
        for key in literals_of(builder, site, 0):
            _use_setting(builder, config, key, SCALAR)


def _config(evaluator: Evaluator, file: File, use: Provided) -> Items:
    """The objects that settings are loaded from. The environment or an extension may give any other."""
    view = evaluator.view
    sources = (
        each for path, one in _CONFIGS.offers(view, "") for each in evaluator.evaluate(view.file(path), one.source)
    )
    having = [each for each in sources if evaluator.attributes.members_of(file.language, each, use.name)]
    return (*dict.fromkeys(having), OPEN)


FRAMEWORK = Framework(
    on_definition=_on_definition,
    on_assignment=_on_assignment,
    on_call={
        **dict.fromkeys(("include_router", "register_blueprint"), _include),
        **dict.fromkeys(
            ("add_middleware", "register_error_handler", "before_request", "after_request"), _add_middleware
        ),
        **dict.fromkeys(("url_for", "url_path_for"), _url_for),
        "add_url_rule": _name_added_route,
        "add_resource": _add_resource,
        "mount": _mount,
        "from_object": _from_object,
        "get": _get_setting,
    },
    on_key={"config": _use_setting},
    blocks=dict.fromkeys(("add_url_rule", "add_api_route", "add_route"), _added_route),
    providers={_CONFIG: _config},
)
