"""Django: URL patterns, managers, signals, management commands, and dotted paths in settings."""

import re
from collections.abc import Mapping

from .....graph.model import Kind
from ....channels.channel import Channel, Offer
from ....channels.dotted_paths import DOTTED_PATHS, use_dotted_path
from ....channels.routes import METHODS, ROUTE_NAMES, mount, route_name
from ....facts import FileFacts, Mention, Point
from ....facts.builder import Draft, FactsBuilder
from ....facts.expressions import ITERATE, Element, Expr, Import, InstanceOf, Provided, Tuple
from ....resolver.evaluator import Evaluator
from ....resolver.generics import instance_of
from ....resolver.values import ANYTHING, Class, Instance, Items, Origin, applied
from ....resolver.view import Declaration, File
from ...base.framework import BlockSymbol, CallSite, Framework, argument, decorators, making_of, receiver_of

_COMMAND_FILE = re.compile(r"(?:.*/)?management/commands/([^_/][^/]*)\.py")
# A receiver that is connected in a test file hears only the signals that this file sends.
_SIGNALS = Channel("signals", Offer, Mention.SIGNAL, serves=lambda it, user: not it.file.is_test or it.file is user)
_SIGNALS_OF = {**dict.fromkeys(("save", "create", "get_or_create", "update_or_create"), "save"), "delete": "delete"}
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


# URLs


def _pattern(builder: FactsBuilder, callee: Expr, pattern: str, has_callback: bool) -> BlockSymbol | None:
    if not builder.dotted(callee).startswith("django."):
        return None
    address = "/" + pattern.strip("^$")
    return BlockSymbol(Kind.ROUTE, route_name([], address), address, builder.module.expr)


def _named_pattern(builder: FactsBuilder, site: CallSite) -> None:
    if builder.source.kind == Kind.ROUTE and (name := builder.text_of(argument(site.call, None, "name"))):
        ROUTE_NAMES.offer(builder, name, Offer(symbol=builder.source.qualified_name))


def _reverse(builder: FactsBuilder, site: CallSite) -> None:
    if name := builder.text_of(argument(site.call, 0, "viewname")):
        ROUTE_NAMES.use(builder, name.rpartition(":")[2], site.at)


def _as_view(builder: FactsBuilder, site: CallSite) -> None:
    view = builder.expr(InstanceOf(receiver_of(builder, site.call.callee)))
    for method in _VIEW_METHODS:
        builder.refer_implicitly(view, method, site.at)


def _include(builder: FactsBuilder, site: CallSite) -> None:
    if (module := builder.text_of(argument(site.call, 0))) and builder.dotted(site.call.callee).startswith("django."):
        builder.refer(Mention.IMPORT, included := builder.expr(Import(module)), site.at)
        mount(builder, builder.module.expr, builder.source.name if builder.source.kind == Kind.ROUTE else "", included)


def _viewset(builder: FactsBuilder, callee: Expr, prefix: str, has_callback: bool) -> BlockSymbol | None:
    """The routers of Django REST framework serve a list, and everything below it."""
    made = making_of(builder, receiver_of(builder, callee))
    if made is None or not builder.dotted(made.callee).endswith("Router"):
        return None
    return BlockSymbol(Kind.ROUTE, f"/{prefix}/*", f"/{prefix}/*")


def _register(builder: FactsBuilder, site: CallSite) -> None:
    if builder.source.kind == Kind.ROUTE:
        for method in _VIEW_METHODS:
            builder.refer_implicitly(builder.expr(InstanceOf(argument(site.call, 1))), method, site.at)


def _dotted_string(builder: FactsBuilder, text: str, at: Point) -> None:
    """A string with one dot is as likely to be the name of a file, or a label such as `auth.User`."""
    if text.count(".") > 1 or ":" in text:
        use_dotted_path(builder, text, at)


# Managers


def _manager_attribute(builder: FactsBuilder, model: Expr, attribute: Expr) -> Expr:
    return builder.expr(Provided("manager", "", builder.expr(Tuple((model, attribute)))))


def _manager(evaluator: Evaluator, file: File, node: Provided) -> Items:
    """A manager has the methods of a query set, which give instances of its model."""
    pair = file.nodes[node.context]
    assert type(pair) is Tuple
    models, declared = (evaluator.evaluate(file, each) for each in pair.items)
    ours = tuple(each for each in declared if type(each) is Instance)
    if ours and not any(type(each) is Class for each in models):
        return declared
    rows = tuple(instance_of(each, Origin.INFERRED) for each in models if type(each) is Class) or ANYTHING
    for found in (
        evaluator.modules.imported(file, "django.db.models", "QuerySet"),
        evaluator.modules.builtin(file.language, "_QuerySet"),
    ):
        if type(found[0]) is Declaration:
            return (*ours, applied(found[0], Origin.INFERRED, (rows,)))
    return declared


def _as_manager(builder: FactsBuilder, site: CallSite) -> Expr:
    return builder.expr(InstanceOf(receiver_of(builder, site.call.callee)))


def _from_queryset(builder: FactsBuilder, site: CallSite) -> Expr:
    return builder.union([receiver_of(builder, site.call.callee), argument(site.call, 0)])


def _object_or_404(builder: FactsBuilder, site: CallSite) -> Expr:
    source = argument(site.call, 0)
    return builder.fallback(builder.expr(InstanceOf(source)), builder.expr(Element(source, ITERATE)))


# Signals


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
        is_manager = type(value) is Instance and value.declaration.name == "_QuerySet" and value.arguments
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


# Management commands


def _commands(path: str, facts: FileFacts) -> Mapping[str, str]:
    match = _COMMAND_FILE.fullmatch(path)
    handlers = (name for name in facts.places if name.startswith("Command.handle") and name.count(".") == 1)
    return dict.fromkeys(list(handlers)[:1], f"manage.py {match[1]}") if match else {}


def _call_command(builder: FactsBuilder, site: CallSite) -> None:
    if name := builder.text_of(argument(site.call, 0)):
        builder.refer(Mention.REQUEST, builder.expr(Provided("management command", name)), site.at)


def _management_command(evaluator: Evaluator, file: File, node: Provided) -> Items:
    paths = filter(_COMMAND_FILE.fullmatch, evaluator.view.files_named(f"{node.name}.py"))
    classes = (item for path in paths for item in evaluator.modules.member(file.language, path, "Command"))
    members = (evaluator.hierarchy.member(each, "handle") for each in classes if type(each) is Declaration)
    return tuple(item for member in members if member for item in member.items)


FRAMEWORK = Framework(
    on_definition=_on_definition,
    on_dotted_string=_dotted_string,
    on_attribute=dict.fromkeys(("objects", "_default_manager", "_base_manager"), _manager_attribute),
    blocks={**dict.fromkeys(("path", "re_path"), _pattern), "register": _viewset},
    by_path=_commands,
    on_call={
        **dict.fromkeys(("path", "re_path"), _named_pattern),
        **dict.fromkeys(("reverse", "reverse_lazy"), _reverse),
        **dict.fromkeys(("send", "send_robust", "asend"), _send),
        **dict.fromkeys(_SIGNALS_OF, _write),
        "as_view": _as_view,
        "register": _register,
        "include": _include,
        "as_manager": _as_manager,
        "from_queryset": _from_queryset,
        "get_object_or_404": _object_or_404,
        "connect": _connect,
        "call_command": _call_command,
    },
    channels=[DOTTED_PATHS, ROUTE_NAMES, _SIGNALS],
    providers={"manager": _manager, "model signal": _model_signal, "management command": _management_command},
)
