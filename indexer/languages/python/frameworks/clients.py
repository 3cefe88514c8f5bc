"""Test clients, which request the application's own addresses."""

import re

from msgspec.structs import replace

from ....channels.routes import METHODS, ROUTES, names_of, request, request_through_helpers
from ....facts.builder import FactsBuilder
from ....facts.expressions import SCALAR, Expr
from ...base.framework import CallSite, Framework, argument, receiver_of

_CLIENT = re.compile(r"(?i)client|^(?:test)?app$|^api$")


def _request(builder: FactsBuilder, site: CallSite) -> Expr | None:
    is_decorator = site.at[0] < builder.source.at[0]
    if is_decorator or not site.points:
        return None
    client = receiver_of(builder, site.call.callee)
    is_client = any(map(_CLIENT.search, names_of(builder, client)))
    url = argument(site.call, 0, "path") or argument(site.call, None, "url")
    is_request = request(builder, site.name, url, site.at, is_client)
    # The response of a framework's client is none of ours.
    return builder.fallback(site.expr, SCALAR) if is_request and builder.last_name(client) == "client" else None


def _assert_redirects(builder: FactsBuilder, site: CallSite) -> None:
    """It fetches the page, unless it is told not to."""
    if "fetch_redirect_response" not in site.keywords:
        request(builder, "get", argument(site.call, 1, "expected_url"), site.at, is_client=True)


FRAMEWORK = Framework(
    on_call={**dict.fromkeys(METHODS, _request), "assertRedirects": _assert_redirects},
    on_module=request_through_helpers,
    channels=[replace(ROUTES, set_up_files=("conftest.py",))],
)
