"""HTTP clients: Spring's, MockMvc, the JDK's and OkHttp."""

import re

from ....channels.clients import METHODS, follow_address_parameters, method_in, request, request_through_wrappers
from ....channels.origins import written_name
from ....facts.builder import FactsBuilder
from ....facts.expressions import Call, Expr, InstanceOf
from ...base.framework import CallSite, Framework, argument, receiver_of

_CLIENT = re.compile(r"(?i)template$|client$")


def _method_in(builder: FactsBuilder, expr: Expr) -> str:
    return method_in(builder.nodes, expr, builder.text_of(expr))


def _ask(builder: FactsBuilder, site: CallSite, method: str, is_client: bool = True) -> None:
    request(builder, method, argument(site.call, 0), site.at, site.expr, is_client=is_client)


def _by_verb(builder: FactsBuilder, site: CallSite) -> None:
    """MockMvc's `get("/owners")` and a template's `delete(url)`, but not a map's."""
    receiver = receiver_of(builder, site.call.callee)
    is_client = bool(_CLIENT.search(written_name(builder.nodes, receiver)))
    if site.call.arguments and (is_client or type(builder.nodes.get(receiver)) is not InstanceOf):
        _ask(builder, site, site.name, is_client)


def _by_template(builder: FactsBuilder, site: CallSite) -> None:
    is_exchange = site.name == "exchange"
    _ask(builder, site, _method_in(builder, argument(site.call, 1)) if is_exchange else site.name.partition("For")[0])


def _by_builder(builder: FactsBuilder, site: CallSite) -> None:
    """`client.get().uri("/owners")`. The builders of the JDK and of OkHttp may be given their method afterwards."""
    before = builder.nodes.get(receiver_of(builder, site.call.callee))
    if type(before) is not Call:
        return
    name = written_name(builder.nodes, before.callee)
    if name.lower() in METHODS or name == "method":
        _ask(builder, site, _method_in(builder, argument(before, 0)) if name == "method" else name)
    elif name in ("newBuilder", "Builder"):
        _ask(builder, site, "")


FRAMEWORK = Framework(
    on_call={
        **dict.fromkeys(METHODS, _by_verb),
        **{f"{verb}For{what}": _by_template for verb in ("get", "post", "patch") for what in ("Object", "Entity")},
        "postForLocation": _by_template,
        "exchange": _by_template,
        **dict.fromkeys(("uri", "url"), _by_builder),
    },
    on_body=follow_address_parameters,
    on_module=request_through_wrappers,
)
