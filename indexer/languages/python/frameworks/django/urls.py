"""Django's URL patterns: their prefixes, their names, and the arguments that they give to views."""

import re
from typing import NamedTuple

from ......graph.model import Kind
from .....channels.addresses import captures
from .....channels.clients import METHODS
from .....channels.mounts import Mount, describe, mount
from .....channels.route_names import address_of, declare_name, offer_name, use_name
from .....channels.routes import offer_route, route_name
from .....facts import MODULE, Mention, Point
from .....facts.builder import Draft, FactsBuilder
from .....facts.expressions import HOLE, UNKNOWN, Attribute, Call, Expr, Import, InstanceOf
from ....base.framework import BlockSymbol, CallSite, Framework, argument, literals_of, making_of, receiver_of

_VIEW_METHODS = (
    "dispatch",
    *METHODS,
    "get_queryset",
    "get_context_data",
    "get_object",
    "form_valid",
    "list",
    "create",
    "retrieve",
    "update",
    "partial_update",
    "destroy",
)
_PATTERNS = ("path", "re_path", "url")
_ROUTES, _MOUNTED, _INCLUDE = "django routes", "django mounts", "include"
_DEEPEST_INCLUDE = 6


class _Served(NamedTuple):
    """A pattern with a view, or with the patterns that it includes."""

    route: Draft
    router: Expr
    target: Expr
    keywords: list[str]


def _pattern(builder: FactsBuilder, callee: Expr, pattern: str, has_callback: bool) -> BlockSymbol | None:
    if not builder.dotted(callee).startswith("django."):
        return None
    return BlockSymbol(Kind.ROUTE, route_name([], "/" + pattern.strip("^$")), is_offered=False)


def _serve(builder: FactsBuilder, site: CallSite) -> None:
    route, view = builder.source, argument(site.call, 1, "view")
    if route.kind != Kind.ROUTE or not builder.dotted(site.call.callee).startswith("django."):
        return
    pattern, router = argument(site.call, 0, "route"), _router_around(builder, route)
    written = builder.text_of(pattern)
    address = "/" + (HOLE if written is None else written).strip("^$")
    options = literals_of(builder, site, 2, "kwargs", are_keys=True)
    keywords = [*captures(address), *(each.text for each in options)]
    if included := _included(builder, view):
        for each in (included[0], route.expr):  # patterns may be written within the call
            mount(builder, Mount(router, each, pattern, included[1]))
            builder.notes[_MOUNTED].append(_Served(route, router, each, keywords))
        return
    offer_route(builder, route, route.name, address, router)
    if "(" not in re.sub(r"\(\?P<", "", address):  # a group without a name is passed by its position
        builder.notes[_ROUTES].append(_Served(route, router, view, keywords))
    for name in literals_of(builder, site, 3, "name")[:1]:
        if HOLE not in name.text and name.text:
            declare_name(builder, name, route, router)


def _router_around(builder: FactsBuilder, route: Draft) -> Expr:
    """The variable that lists it, or the pattern that it is written in. A module stands for its `urlpatterns`."""
    parent = builder.drafts[route.parent]
    return builder.module.expr if parent.name == "urlpatterns" else parent.expr


def _included(builder: FactsBuilder, view: Expr) -> tuple[Expr, str] | None:
    """The router and the namespace, if this is no view."""
    call = builder.nodes.get(view)
    if type(call) is Attribute and call.name == "urls":
        return call.of, ""
    if type(call) is not Call or builder.last_name(call.callee) != _INCLUDE:
        return None
    patterns, application = (*getattr(builder.nodes.get(argument(call, 0)), "items", call.arguments[:1]), 0, 0)[:2]
    namespace = builder.text_of(application) or builder.text_of(argument(call, 1, "namespace")) or ""
    if module := builder.text_of(patterns):
        return builder.expr(Import(module)), namespace
    held = builder.nodes.get(patterns)
    return held.of if type(held) is Attribute and held.name in ("urls", "urlpatterns") else patterns, namespace


def _include(builder: FactsBuilder, site: CallSite) -> None:
    included = _included(builder, site.expr) if builder.dotted(site.call.callee).startswith("django.") else None
    if included and type(module := builder.nodes.get(included[0])) is Import and not module.name:
        builder.refer(Mention.IMPORT, included[0], site.at)


def _on_assignment(builder: FactsBuilder, draft: Draft, value: Expr) -> None:
    if draft.qualified_name == "app_name" and (name := builder.text_of(value)):
        describe(builder, builder.module.expr, UNKNOWN, name)


def _on_module(builder: FactsBuilder) -> None:
    if "urlpatterns" in builder.drafts:
        _mount_what_is_added(builder)
    if routes := builder.notes[_ROUTES]:
        _call_views(builder, routes, builder.notes[_MOUNTED])


def _mount_what_is_added(builder: FactsBuilder) -> None:
    """As by `urlpatterns += router.urls` and `urlpatterns = [*pages, ...]`."""
    for each in builder.facts.references:
        node = builder.nodes.get(each.expr)
        if each.source in (MODULE, "urlpatterns") and each.mention == Mention.READ:
            if type(node) is Attribute and node.name == "urls":
                mount(builder, Mount(builder.module.expr, node.of, UNKNOWN))
            elif any(served.router == each.expr for served in builder.notes[_ROUTES]):
                mount(builder, Mount(builder.module.expr, each.expr, UNKNOWN))


def _call_views(builder: FactsBuilder, routes: list[_Served], mounts: list[_Served]) -> None:
    """A view is called with the request, and with a keyword for each capture of its pattern and of those above."""
    above = {each.target: each for each in mounts}
    places = {(each.source, each.expr): Point(each.line - 1, each.byte) for each in builder.facts.references}
    for route, router, view, keywords in routes:
        while type(wrapped := builder.nodes.get(view)) is Call and len(wrapped.arguments) == 1:
            view = wrapped.arguments[0]  # `login_required(view)`
        for _ in range(_DEEPEST_INCLUDE):
            if outer := above.get(router):
                router, keywords = outer.router, [*outer.keywords, *keywords]
        if at := places.get((route.qualified_name, view)) if builder.dotted(view) else None:
            call = Call(view, (UNKNOWN,), tuple((name, UNKNOWN) for name in dict.fromkeys(keywords)))
            builder.refer_from(route, Mention.IMPLICIT, view, at, builder.expr(call))


def _reverse(builder: FactsBuilder, site: CallSite) -> Expr | None:
    """For Django's own functions, and for those of the repository that are named after them."""
    names = [each for each in literals_of(builder, site, 0, "viewname") if use_name(builder, each.text, each.at)]
    if site.name.startswith("reverse") and (names or builder.dotted(site.call.callee).startswith("django.")):
        return address_of(builder, argument(site.call, 0, "viewname"), site.at)
    return None


def _as_view(builder: FactsBuilder, site: CallSite) -> None:
    view = builder.expr(InstanceOf(receiver_of(builder, site.call.callee)))
    for method in _VIEW_METHODS:
        builder.refer_implicitly(view, method, site.at)
    for name in literals_of(builder, site, None, "pattern_name"):
        use_name(builder, name.text, name.at)


def _viewset(builder: FactsBuilder, callee: Expr, prefix: str, has_callback: bool) -> BlockSymbol | None:
    """The routers of Django REST framework serve a list, and everything below it."""
    made = making_of(builder, router := receiver_of(builder, callee))
    if made is None or not builder.dotted(made.callee).endswith("Router"):
        return None
    address = f"/{prefix}/*".replace("//", "/")
    return BlockSymbol(Kind.ROUTE, route_name([], address), address, router)


def _register(builder: FactsBuilder, site: CallSite) -> None:
    if (route := builder.source).kind != Kind.ROUTE:
        return
    viewset = argument(site.call, 1, "viewset")
    for method in _VIEW_METHODS:
        builder.refer_implicitly(builder.expr(InstanceOf(viewset)), method, site.at)
    # Without one, the names come from the model, which the class is mostly named after.
    base = (
        builder.text_of(argument(site.call, 2, "basename"))
        or builder.last_name(viewset).removesuffix("ViewSet").lower()
    )
    offer_name(builder, f"{base}-{HOLE}", route, route, receiver_of(builder, site.call.callee))


FRAMEWORK = Framework(
    blocks={**dict.fromkeys(_PATTERNS, _pattern), "register": _viewset},
    on_call={**dict.fromkeys(_PATTERNS, _serve), "as_view": _as_view, "register": _register, _INCLUDE: _include},
    on_call_like={r"(?:\w+_)?reverse(?:_lazy)?|redirect|resolve_url": _reverse},
    on_assignment=_on_assignment,
    on_module=_on_module,
)
