"""HTTP clients: `fetch`, axios and those like it, and the clients that generators make from OpenAPI documents."""

import re

from ....channels.clients import (
    METHODS,
    follow_address_parameters,
    is_client,
    method_in,
    request,
    request_through_wrappers,
)
from ....facts.builder import FactsBuilder
from ....facts.expressions import UNKNOWN, Call, Expr, InstanceOf
from ...base.framework import CallSite, Framework, argument, making_of, option, receiver_of, responded

_FUNCTIONS = ("fetch", "$fetch", "ofetch", "useFetch", "useSWR", "axios", "ky", "got", "EventSource", "WebSocket")
_ENDPOINTS = "bases of endpoints"
_TAKES_A_DESCRIPTION = r"(?i:\w*(?:request|ajax|api|http|client|instance|fetch\w*))"


def _method_of(builder: FactsBuilder, options: Expr) -> str:
    """Empty if the options are not all written out."""
    if given := option(builder, options, "method") or option(builder, options, "type"):
        return method_in(builder.nodes, given, builder.text_of(given))
    made = builder.nodes.get(options)
    draft = builder.drafts.get(builder.dotted(made.type)) if type(made) is InstanceOf else None
    is_whole = draft is not None and not draft.name and len(draft.bases) <= 1  # a spread is one more base
    return "get" if is_whole or not options else ""


def _address_in(builder: FactsBuilder, site: CallSite) -> tuple[Expr, Expr]:
    """The URL of a call that describes its request in one object, and that object."""
    for each in site.call.arguments[:2]:
        if url := option(builder, each, "url") or (option(builder, each, "method") and option(builder, each, "path")):
            return url, each
    return UNKNOWN, UNKNOWN


def _ask(builder: FactsBuilder, site: CallSite, method: str, url: Expr, is_known: bool) -> Expr | None:
    response = request(builder, method, url, site.at, site.expr, is_client=is_known, in_browser=True)
    return responded(builder, site, response)


def _by_verb(builder: FactsBuilder, site: CallSite) -> Expr | None:
    receiver, first = receiver_of(builder, site.call.callee), argument(site.call, 0)
    url = option(builder, first, "url")
    is_known = bool(url) or (is_client(builder, receiver) and not builder.dotted(receiver).startswith("msw"))
    return _ask(builder, site, site.name.removesuffix("JSON"), url or first, is_known)


def _by_function(builder: FactsBuilder, site: CallSite) -> Expr | None:
    """`fetch(url, options)`, `api({ url, method })`, and a test's `app.request(url, options)`."""
    url, options = _address_in(builder, site)
    is_known = bool(url) or site.name in _FUNCTIONS
    if not url:
        made = making_of(builder, argument(site.call, 0))
        call: Call = made if made and builder.last_name(made.callee) == "Request" else site.call
        url, options = argument(call, 0), argument(call, 1)
    if not is_known and site.name != "request":
        return None
    return _ask(builder, site, _method_of(builder, options), url, is_known)


def _by_xhr(builder: FactsBuilder, site: CallSite) -> None:
    given = argument(site.call, 0)
    if method := method_in(builder.nodes, given, builder.text_of(given)):
        _ask(builder, site, method, argument(site.call, 1), True)


def _note_base(builder: FactsBuilder, site: CallSite) -> None:
    builder.notes[_ENDPOINTS].append(option(builder, argument(site.call, 0), "baseUrl"))


def _when_read(builder: FactsBuilder) -> None:
    """An endpoint of RTK Query has a function `query`, which gives its address or describes its request."""
    request_through_wrappers(builder)
    bases = builder.notes.get(_ENDPOINTS, [])
    for draft in [each for each in builder.drafts.values() if bases and each.name == "query" and each.values]:
        given, builder.source = draft.values[0], draft
        url = option(builder, given, "url")
        address = builder.joined([max(bases), "/", url or given])
        request(
            builder, _method_of(builder, given) if url else "get", address, draft.at, is_client=True, in_browser=True
        )
    builder.source = builder.module


FRAMEWORK = Framework(
    on_call={
        **dict.fromkeys((*METHODS, *map(str.upper, METHODS), "getJSON"), _by_verb),
        "open": _by_xhr,
        **dict.fromkeys(("fetchBaseQuery", "injectEndpoints"), _note_base),
    },
    on_call_like={"|".join([*map(re.escape, _FUNCTIONS), _TAKES_A_DESCRIPTION]): _by_function},
    on_body=follow_address_parameters,
    on_module=_when_read,
)
