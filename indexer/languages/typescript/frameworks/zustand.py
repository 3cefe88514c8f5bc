"""Zustand: a store has the members of what its initializer returns."""

from ....facts.builder import FactsBuilder
from ....facts.expressions import NOTHING, Call, Expr
from ...base.framework import CallSite, Framework, argument


def _is_zustand(builder: FactsBuilder, site: CallSite) -> bool:
    return builder.dotted(site.call.callee).startswith("zustand")


def _create(builder: FactsBuilder, site: CallSite) -> Expr | None:
    """`create(initializer)`, or `create<State>()`, which takes the initializer next."""
    if not _is_zustand(builder, site):
        return None
    creator = builder.builtin("$Creator", next(iter(site.call.type_arguments), NOTHING))
    return builder.expr(Call(creator, site.call.arguments)) if site.call.arguments else creator


def _middleware(builder: FactsBuilder, site: CallSite) -> Expr | None:
    return argument(site.call, 0) if _is_zustand(builder, site) else None


FRAMEWORK = Framework(
    on_call={
        **dict.fromkeys(("create", "createStore", "createWithEqualityFn"), _create),
        **dict.fromkeys(("persist", "devtools", "immer", "subscribeWithSelector"), _middleware),
    }
)
