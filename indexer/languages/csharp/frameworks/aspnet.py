"""ASP.NET Core: the actions of controllers, minimal APIs, and the requests of an `HttpClient`."""

import re

from .....graph.model import Kind
from ....channels.clients import (
    METHODS,
    follow_address_parameters,
    is_client,
    method_in,
    request,
    request_through_wrappers,
)
from ....channels.origins import access_in, written_name
from ....channels.routes import offer_route, route_name
from ....facts import Trait
from ....facts.builder import Draft, FactsBuilder
from ....facts.expressions import UNKNOWN, Attribute, Call, Expr, First
from ...base.framework import BlockSymbol, CallSite, Framework, argument, decorators, receiver_of, responded

_VERBS = {f"Http{each.title()}": each for each in METHODS}
_MAPS = {"Map": "", "MapMethods": "", **{f"Map{each.title()}": each for each in METHODS}}
_REQUESTS = {
    f"{each.title()}{how}Async": each
    for each in METHODS
    for how in ("", "AsJson", "FromJson", "String", "Stream", "ByteArray")
}
_STANDARD_BASES = ("Controller", "ControllerBase")
_CONSTRAINT = re.compile(r"(?<=\w)[:=?][^/]*(?=\})")


def _address(*parts: str) -> str:
    """Routing ignores case, and a parameter's constraints are no part of its name."""
    segments = (each for part in parts for each in _CONSTRAINT.sub("", part).split("/") if each not in ("", "~"))
    return "/" + "/".join(each if "{" in each else each.lower() for each in segments)


def _template(builder: FactsBuilder, call: Call) -> str | None:
    """A template that is a constant of another file is not known here, so it matches any address."""
    given = argument(call, 0, "template")
    return None if given == UNKNOWN else text if (text := builder.text_of(given)) is not None else "{*}"


def _on_definition(builder: FactsBuilder, draft: Draft) -> None:
    owner = builder.drafts.get(draft.owner or "")
    if draft.kind != Kind.METHOD or owner is None or owner.kind != Kind.CLASS or draft.traits & Trait.STATIC:
        return
    marks = decorators(builder, draft)
    routes = [([_VERBS[name]], _template(builder, call)) for name, call in marks if name in _VERBS]
    # A verb without a template goes with those of `Route`.
    if plain := [_template(builder, call) for name, call in marks if name == "Route"]:
        verbs = [verb for methods, template in routes if template is None for verb in methods]
        routes = [each for each in routes if each[1] is not None] + [(verbs, each) for each in plain]
    if not routes and _is_action(builder, draft, owner):
        routes = [([], None)]
    action = next((builder.text_of(argument(call, 0)) for name, call in marks if name == "ActionName"), None)
    tokens = {"controller": owner.name.removesuffix("Controller"), "action": action or draft.name.removesuffix("Async")}
    tokens["area"] = builder.text_of(argument(dict(decorators(builder, owner)).get("Area", Call(UNKNOWN)), 0)) or ""
    for methods, template in routes if "NonAction" not in dict(marks) else ():
        for prefix in [""] if (template or "").startswith(("/", "~")) else _prefixes(builder, owner, template):
            written = re.sub(r"\[(\w+)\]", lambda match: tokens.get(match[1], match[0]), f"{prefix}/{template or ''}")
            offer_route(builder, draft, route_name(methods, _address(written)), _address(written), UNKNOWN, True)


def _is_action(builder: FactsBuilder, draft: Draft, owner: Draft) -> bool:
    """Every public method of a controller is one, but for those that it overrides."""
    is_controller = any(written_name(builder.nodes, each) in _STANDARD_BASES for each in owner.bases)
    is_own = draft.traits & Trait.EXPORTED and draft.traits & Trait.SEALED and draft.name != owner.name
    return bool(is_controller and is_own and not owner.traits & Trait.ABSTRACT)


def _prefixes(builder: FactsBuilder, owner: Draft, template: str | None) -> list[str]:
    if own := [_template(builder, call) or "" for name, call in decorators(builder, owner) if name == "Route"]:
        return own
    has_own_base = any(written_name(builder.nodes, each) not in _STANDARD_BASES for each in owner.bases[:1])
    if has_own_base and owner.name.endswith("Controller"):
        return ["[controller]"]  # how the route of such a base usually ends
    return ["" if template is not None else "[area]/[controller]/[action]"]


def _group(builder: FactsBuilder, router: Expr) -> str:
    """The prefix of `app.MapGroup("/v1")`, through the calls that configure it."""
    made = builder.nodes.get(router)
    callee = builder.nodes.get(made.callee) if type(made) is Call else None
    access = builder.nodes.get(callee.options[-1]) if type(callee) is First else None
    if type(made) is not Call or type(access) is not Attribute:
        return ""
    own = builder.text_of(argument(made, 0)) if access.name == "MapGroup" else ""
    return f"{_group(builder, access.of)}/{own or ''}"


def _route(builder: FactsBuilder, callee: Expr, pattern: str, has_callback: bool) -> BlockSymbol | None:
    name = written_name(builder.nodes, callee)
    if name == "Map" and not pattern.startswith("/"):
        return None
    address = _address(_group(builder, receiver_of(builder, callee)), pattern)
    return BlockSymbol(Kind.ROUTE, route_name([_MAPS[name]], address), address, ignores_case=True)


def _ask(builder: FactsBuilder, method: str, url: Expr, site: CallSite, is_client: bool) -> Expr | None:
    """A client has a base address, so one of its own need not start with a slash."""
    text = builder.text_of(url) or ""
    if text[:1].isalpha() and not text.startswith("http") and (is_client or "/" in text):
        url = builder.joined(["/", url])
    return responded(builder, site, request(builder, method, url, site.at, site.expr, is_client=is_client))


def _request(builder: FactsBuilder, site: CallSite) -> Expr | None:
    url, access = argument(site.call, 0, "requestUri"), access_in(builder.nodes, site.call.callee)
    is_known = "Json" in site.name or bool(access and is_client(builder, access.of))
    return _ask(builder, _REQUESTS[site.name], url, site, is_known)


def _message(builder: FactsBuilder, site: CallSite) -> None:
    _ask(builder, method_in(builder.nodes, argument(site.call, 0), None), argument(site.call, 1), site, True)


FRAMEWORK = Framework(
    on_definition=_on_definition,
    blocks=dict.fromkeys(_MAPS, _route),
    on_call={**dict.fromkeys(_REQUESTS, _request), "HttpRequestMessage": _message},
    on_body=follow_address_parameters,
    on_module=request_through_wrappers,
)
