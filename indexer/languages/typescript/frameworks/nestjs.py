"""NestJS: the routes of controllers, the guards and interceptors around them, and other handlers."""

from ....channels.clients import METHODS
from ....channels.middleware import offer_middleware
from ....channels.mounts import Mount, mount
from ....channels.routes import offer_route, route_name
from ....facts import NAMESPACE
from ....facts.builder import Draft, FactsBuilder
from ....facts.expressions import HOLE, UNKNOWN, Call, Expr, Provided
from ....resolver.values import Module
from ...base.framework import CallSite, Framework, argument, decorators, option, strings_in

_VERBS = {**{each.title(): [each] for each in METHODS}, "All": [], "Sse": ["get"]}
_LISTENERS = ("Cron", "Interval", "MessagePattern", "EventPattern", "OnEvent", "SubscribeMessage", "Process")
_AROUND_HANDLERS = ("UseGuards", "UseInterceptors", "UsePipes", "UseFilters")
_APPLICATION = "nest application"


def _marks(builder: FactsBuilder, draft: Draft) -> list[tuple[str, Call]]:
    return [(name.rpartition(".")[2], call) for name, call in decorators(builder, draft) if name.startswith("@nestjs/")]


def _on_module(builder: FactsBuilder) -> None:
    """The decorators of an exported class are read after its body, so this waits for the whole file."""
    for draft in [each for each in builder.drafts.values() if each.decorators]:
        for name, call in _marks(builder, draft):
            given = argument(call, 0)
            if name == "Controller":
                mount(builder, Mount(_application(builder), draft.expr, option(builder, given, "path") or given))
            elif name in _VERBS and draft.owner:
                for path in strings_in(builder, given) or [HOLE if given else ""]:
                    address = f"/{path.strip('/')}".rstrip("/")
                    offer_route(
                        builder,
                        draft,
                        route_name(_VERBS[name], address or "/"),
                        address,
                        builder.drafts[draft.owner].expr,
                    )
            elif name in _LISTENERS:
                draft.entry_point = f"@{name} {draft.name}"
            elif name in _AROUND_HANDLERS:  # those of one handler are taken for all of its controller
                _run_around(builder, call, builder.drafts[draft.owner].expr if draft.owner else draft.expr)


def _application(builder: FactsBuilder) -> Expr:
    return builder.expr(Provided(_APPLICATION, ""))


def _run_around(builder: FactsBuilder, call: Call, controller: Expr) -> None:
    for each in call.arguments:
        offer_middleware(builder, getattr(builder.nodes.get(each), "callee", each), controller)


def _use_globally(builder: FactsBuilder, site: CallSite) -> None:
    _run_around(builder, site.call, UNKNOWN)


def _set_prefix(builder: FactsBuilder, site: CallSite) -> None:
    mount(builder, Mount(UNKNOWN, _application(builder), argument(site.call, 0)))


FRAMEWORK = Framework(
    on_module=_on_module,
    on_call={**{f"useGlobal{each[3:]}": _use_globally for each in _AROUND_HANDLERS}, "setGlobalPrefix": _set_prefix},
    providers={_APPLICATION: lambda evaluator, file, use: (Module(f"{NAMESPACE}{_APPLICATION}"),)},
)
