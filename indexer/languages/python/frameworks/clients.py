"""HTTP clients: those of requests, httpx, aiohttp and urllib, and the test clients of web frameworks."""

import re

from msgspec.structs import replace

from ....channels.clients import METHODS, is_client, method_in, names_of, request, request_through_wrappers
from ....channels.routes import ROUTES
from ....facts.builder import FactsBuilder
from ....facts.expressions import SCALAR, Expr
from ...base.framework import CallSite, Framework, argument, receiver_of, responded

_TEST_CLIENT = re.compile(r"(?i)^(?:test)?app$")
_STORE = re.compile(r"(?i)(?:^|[._])(?:session|redis|cache|requests?)$")  # `request.session.get("user")`


def _by_verb(builder: FactsBuilder, site: CallSite) -> Expr | None:
    return _ask(builder, site, site.name, argument(site.call, 0, "path") or argument(site.call, None, "url"))


def _by_method(builder: FactsBuilder, site: CallSite) -> Expr | None:
    """`request("POST", url)`."""
    given, url = argument(site.call, 0, "method"), argument(site.call, 1, "url")
    return _ask(builder, site, method_in(builder.nodes, given, builder.text_of(given)), url) if url else None


def _ask(builder: FactsBuilder, site: CallSite, method: str, url: Expr) -> Expr | None:
    is_decorator = site.at[0] < builder.source.at[0]
    if is_decorator or not site.points:
        return None
    client = receiver_of(builder, site.call.callee)
    name, text = builder.dotted(client), builder.text_of(url)
    is_known = is_client(builder, client) or any(map(_TEST_CLIENT.search, names_of(builder, client)))
    is_a_key = text is not None and "/" not in text and _STORE.search(name)
    response = request(builder, method, url, site.at, site.expr, is_client=is_known and not is_a_key)
    if response and builder.last_name(client) == "client":
        response = builder.fallback(response, SCALAR)  # that of a framework's client is none of ours
    return responded(builder, site, response)


def _by_urllib(builder: FactsBuilder, site: CallSite) -> None:
    if builder.dotted(site.call.callee).startswith("urllib"):
        given = builder.text_of(argument(site.call, None, "method"))
        method = given or ("post" if argument(site.call, 1, "data") else "get")
        request(builder, method, argument(site.call, 0, "url"), site.at, is_client=True)


def _assert_redirects(builder: FactsBuilder, site: CallSite) -> None:
    """It fetches the page, unless it is told not to."""
    if "fetch_redirect_response" not in site.keywords:
        request(builder, "get", argument(site.call, 1, "expected_url"), site.at, is_client=True)


FRAMEWORK = Framework(
    on_call={
        **dict.fromkeys(METHODS, _by_verb),
        **dict.fromkeys(("request", "stream"), _by_method),
        **dict.fromkeys(("urlopen", "Request"), _by_urllib),
        "assertRedirects": _assert_redirects,
    },
    on_module=request_through_wrappers,
    channels=[replace(ROUTES, set_up_files=("conftest.py",))],
)
