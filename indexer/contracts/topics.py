"""Topics and queues that a constant string names. Publishing to one runs the code that subscribes to it."""

import re
from collections import defaultdict
from collections.abc import Iterator

from ...graph.evidence import Rule
from ...graph.model import Kind, Use
from ..channels.channel import Listing, Offer
from ..channels.origins import access_in, written_name
from ..channels.texts import Texts
from ..facts import Mention, Point, Reference
from ..facts.builder import FactsBuilder
from ..facts.expressions import HOLE, UNKNOWN, Call, Declared, Expr, InstanceOf, Provided, Tuple, Union
from ..resolver.crossings import Crossing
from ..resolver.evaluator import Evaluator
from ..resolver.memo import STEP, memoized
from ..resolver.values import Function
from ..resolver.view import Declaration, File

TITLE = "topics"
PREFIX = "topic:"

_PUBLISHES = re.compile(
    r"(?i)publish(?:async)?|produce(?:async)?|basic_?publish|sendToQueue|convertAndSend|ProducerRecord|xadd"
)
_SENDS = re.compile(r"(?i)send(?:_and_wait|async|message)?|emit|enqueue")
_SENDER = re.compile(r"(?i)producer|publisher|kafka|rabbit|jms|broker|queue|bus$|proxy$")
_SUBSCRIBES = re.compile(r"(?i)(?:queue|chan|p)?subscribe(?:topics|async|sync)?|(?:basic_?)?consume|\w*KafkaConsumer")
_LISTENS = re.compile(r"(?:Kafka|Rabbit|Jms|Sqs)Listener|(?:Event|Message)Pattern|subscriber|Processor")
_OF_BULLMQ = {"Queue": True, "Worker": False}
_KEYS = (
    "topic",
    "topics",
    "queue",
    "queues",
    "routing_key",
    "routingKey",
    "subject",
    "channel",
    "destination",
    "value",
)


class _End(Offer, frozen=True):
    name: Expr
    publishes: bool
    callbacks: tuple[Expr, ...]
    declared: str  # the topic's own symbol, if this file spells its name


_ENDS = Listing(TITLE, _End)  # all under no name, since a constant of another file may give that


def note_call(builder: FactsBuilder, reference: Reference, name: str, call: Call) -> None:
    access = access_in(builder.nodes, call.callee)
    receiver = f"{reference.receiver} {written_name(builder.nodes, access.of) if access else ''}"
    if name in _OF_BULLMQ and builder.dotted(call.callee).startswith("bull"):
        publishes = _OF_BULLMQ[name]
    elif _PUBLISHES.fullmatch(name) or (_SENDS.fullmatch(name) and any(map(_SENDER.search, receiver.split()))):
        publishes = True
    elif _SUBSCRIBES.fullmatch(name):
        publishes = False
    else:
        return
    _note_end(builder, call, Point(reference.line - 1, reference.byte), publishes)


def note_listener(builder: FactsBuilder, decorator: str, call: Call) -> None:
    """For a decorator of the current symbol."""
    if _LISTENS.fullmatch(decorator):
        _note_end(builder, call, builder.source.at, publishes=False)


def _note_end(builder: FactsBuilder, call: Call, at: Point, publishes: bool) -> None:
    given = dict(call.keywords)
    for each in map(builder.nodes.get, call.arguments[:1]):
        if type(each) is InstanceOf and type(made := builder.nodes.get(each.type)) is Declared:
            given = builder.facts.members.get(made.qualified_name, {})
    # Go's clients take a context first, and AMQP's an exchange that is mostly empty.
    rest = [
        each
        for each in call.arguments[:3]
        if written_name(builder.nodes, each) not in ("Context", "ctx") and builder.text_of(each) != ""
    ]
    rest = [
        each
        for each in rest
        if builder.last_name(getattr(builder.nodes.get(each), "callee", 0)) not in ("Background", "TODO")
    ]
    for name in _listed(builder, next(filter(None, map(given.get, _KEYS)), rest[0] if rest else UNKNOWN)):
        text, declared = builder.text_of(name), ""
        if text and HOLE not in text and not publishes:
            declared = PREFIX + text
            if declared not in builder.drafts:
                builder.define(declared, Kind.TOPIC, at, (at.row, at.row), "").signature = text
        callbacks = () if publishes else (*call.arguments[1:], *given.values())
        _ENDS.offer(builder, "", _End(name, publishes, callbacks, declared, symbol=builder.source.qualified_name))
        builder.refer(Mention.CONTRACT, builder.expr(Provided(TITLE, "publish" if publishes else "", name)), at)


def _listed(builder: FactsBuilder, expr: Expr) -> list[Expr]:
    match builder.nodes.get(expr):
        case Union(parts) | Tuple(parts) | InstanceOf(_, (_, *_) as parts):
            return [each for part in parts for each in _listed(builder, part)]
        case Call(callee, parts) if written_name(builder.nodes, callee) in ("of", "asList", "singletonList"):
            return list(parts)
        case node:
            return [expr] if node else []


def topic_uses(evaluator: Evaluator, file: File, reference: Reference, use: Provided) -> Iterator[Crossing]:
    at, publishes = (reference.line, reference.byte, reference.source), bool(use.name)
    for name in Texts(evaluator, file).of(use.context):
        for symbol, role in _by_name(evaluator).get(name, ()):
            if evaluator.view.is_hidden_test(file, symbol.file.path):
                continue
            if role == "topic":
                yield Crossing(*at, symbol, Rule.STRING, Use.LINK, need=f"subscribes to `{name}`")
            elif publishes != (role == "publishes"):
                kind = Use.REQUEST if publishes else Use.LINK
                yield Crossing(*at, symbol, Rule.SIGNAL, kind, need=f"{role} to `{name}`")


@memoized(STEP, when_cut={})
def _by_name(evaluator: Evaluator) -> dict[str, list[tuple[Declaration, str]]]:
    view, found = evaluator.view, defaultdict(list)
    for path, end in _ENDS.offers(view, ""):
        file = view.file(path)
        callbacks = (
            each for expr in end.callbacks for each in evaluator.evaluate(file, expr) if type(each) is Function
        )
        symbols = [each.declaration for each in callbacks if each.declaration.is_symbol] or [
            view.declaration(file, end.symbol)
        ]
        ends = [(each, "publishes" if end.publishes else "subscribes") for each in symbols]
        ends += [(view.declaration(file, end.declared), "topic")] if end.declared else []
        for name in (each for each in Texts(evaluator, file).of(end.name) if each and HOLE not in each):
            found[name] += [(symbol, role) for symbol, role in ends if symbol]
    return dict(found)
