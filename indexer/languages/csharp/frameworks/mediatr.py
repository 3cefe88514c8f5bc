"""MediatR: sending a request or publishing a notification runs its handlers."""

import re

from ....channels.channel import Channel, Offer
from ....channels.origins import written_name
from ....facts import Mention
from ....facts.builder import Draft, FactsBuilder
from ....facts.expressions import Provided
from ....resolver.evaluator import Evaluator
from ....resolver.values import Instance, Items
from ....resolver.view import File
from ...base.framework import CallSite, Framework

_HANDLER = re.compile(r"\w*Handler|IPipelineBehavior")
_HANDLERS = Channel("mediatr handlers", Offer)  # by the name of the type that they take; behaviours under none


def _on_definition(builder: FactsBuilder, draft: Draft) -> None:
    if draft.name != "Handle" or not draft.parameters or not draft.owner:
        return
    bases = [written_name(builder.nodes, each) for each in builder.drafts[draft.owner].bases]
    if any(map(_HANDLER.fullmatch, bases)):
        name = "" if "IPipelineBehavior" in bases else written_name(builder.nodes, draft.parameters[0].type)
        _HANDLERS.offer(builder, name, Offer(symbol=draft.qualified_name))


def _send(builder: FactsBuilder, site: CallSite) -> None:
    if site.call.arguments:
        builder.refer(Mention.SIGNAL, builder.expr(Provided(_HANDLERS.title, "", site.call.arguments[0])), site.at)


def _handlers(evaluator: Evaluator, file: File, use: Provided) -> Items:
    """Two requests may have one name, so a handler must take the very type."""
    sent = (each.declaration for each in evaluator.receivers(file, use.context) if type(each) is Instance)
    types = [each for one in sent for each in evaluator.hierarchy.mro(one).types if each.is_symbol]
    found = [
        handler
        for each in types
        for handler in _HANDLERS.symbols(evaluator.view, file, each.name)
        if any(getattr(taken, "declaration", None) is each for taken in evaluator.calls.parameter_type(handler, 0))
    ]
    return (*found, *(_HANDLERS.symbols(evaluator.view, file, "") if found else ()))


FRAMEWORK = Framework(
    on_definition=_on_definition,
    on_call=dict.fromkeys(("Send", "Publish", "CreateStream"), _send),
    providers={_HANDLERS.title: _handlers},
)
