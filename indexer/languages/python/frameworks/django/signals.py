"""Django's signals: sending one runs its receivers, and so does writing a model."""

from ......graph.model import Kind
from .....channels.channel import Channel, Offer
from .....facts import Mention
from .....facts.builder import Draft, FactsBuilder
from .....facts.expressions import Provided
from .....resolver.evaluator import Evaluator
from .....resolver.values import Instance, Items
from .....resolver.view import File
from ....base.framework import CallSite, Framework, argument, decorators, receiver_of
from ... import mapped

# A receiver that is connected in a test file hears only the signals that this file sends.
_SIGNALS = Channel("signals", Offer, Mention.SIGNAL, serves=lambda it, user: not it.file.is_test or it.file is user)
_SIGNALS_OF = {**dict.fromkeys(("save", "create", "get_or_create", "update_or_create"), "save"), "delete": "delete"}


def _on_definition(builder: FactsBuilder, draft: Draft) -> None:
    for dotted, call in decorators(builder, draft):
        if dotted.endswith("dispatch.receiver") and (signal := builder.last_name(argument(call, 0, "signal"))):
            draft.entry_point = f"signal {signal}"
            _SIGNALS.offer(builder, signal, offer := Offer(symbol=draft.qualified_name))
            if sender := builder.last_name(argument(call, None, "sender")):
                _SIGNALS.offer(builder, f"{signal.rpartition('_')[2]} from {sender}", offer)


def _write(builder: FactsBuilder, site: CallSite) -> None:
    if receiver := receiver_of(builder, site.call.callee):
        builder.refer(Mention.SIGNAL, builder.expr(Provided("model signal", site.name, receiver)), site.at)


def _model_signal(evaluator: Evaluator, file: File, node: Provided) -> Items:
    """Django sends a model's signals itself, and its manager's `create` calls the model's `save`."""
    found: Items = ()
    for value in evaluator.evaluate(file, node.context):
        is_manager = type(value) is Instance and value.declaration.name == mapped.QUERY_SET and value.arguments
        for model in value.arguments[0] if type(value) is Instance and is_manager else (value,):
            if type(model) is Instance and evaluator.hierarchy.mro(model.declaration).is_open:
                signal = _SIGNALS_OF[node.name]
                found += _SIGNALS.symbols(evaluator.view, file, f"{signal} from {model.declaration.name}")
                if is_manager and signal == "save":
                    found += evaluator.attributes.members_of(file.language, model, "save") or ()
    return found


def _connect(builder: FactsBuilder, site: CallSite) -> None:
    signal = builder.last_name(receiver_of(builder, site.call.callee))
    receiver = builder.drafts.get(builder.dotted(argument(site.call, 0, "receiver")))
    if signal and receiver is not None and receiver.kind == Kind.FUNCTION:
        _SIGNALS.offer(builder, signal, Offer(symbol=receiver.qualified_name))


def _send(builder: FactsBuilder, site: CallSite) -> None:
    if signal := builder.last_name(receiver_of(builder, site.call.callee)):
        _SIGNALS.use(builder, signal, site.at)


FRAMEWORK = Framework(
    on_definition=_on_definition,
    on_call={
        **dict.fromkeys(("send", "send_robust", "asend"), _send),
        **dict.fromkeys(_SIGNALS_OF, _write),
        "connect": _connect,
    },
    channels=[_SIGNALS],
    providers={"model signal": _model_signal},
)
