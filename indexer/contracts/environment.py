"""Variables of the environment: where they are set, and where code reads them. No value is ever kept."""

import re
from collections.abc import Iterator

from ...graph.evidence import Rule
from ...graph.model import Kind
from ..channels.channel import Channel, Offer
from ..channels.origins import access_in, written_name
from ..channels.texts import Texts
from ..facts import Mention, Point, Reference
from ..facts.builder import FactsBuilder
from ..facts.expressions import Attribute, Call, Expr, Provided
from ..folders import checkout_of, suffix_of
from ..resolver.crossings import Crossing
from ..resolver.evaluator import Evaluator
from ..resolver.view import File

PREFIX = "env:"
VARIABLES = Channel("environment", Offer, Mention.CONTRACT)
NAME = re.compile(r"[A-Za-z_]\w*")

_REQUIRED, _OPTIONAL = "required", "optional"
_GETTER = re.compile(
    r"(?i:(?:\w*get|lookup|must|read|require)?_?env(?:ironment)?(?:_?(?:var(?:iable)?|bool|int|str(?:ing)?|or\w*|default))*)"
)
_HOLDER = re.compile(r"env|environ")


def set_variable(builder: FactsBuilder, name: str, at: Point) -> None:
    """Each place is a symbol, since two services of one file each need their own."""
    if NAME.fullmatch(name):
        draft = builder.define(PREFIX + name, Kind.ENVIRONMENT, at, (at.row, at.row), "")
        draft.signature = name
        VARIABLES.offer(builder, name, Offer(symbol=draft.qualified_name))


def read_variable(builder: FactsBuilder, name: Expr, at: Point, is_required: bool) -> None:
    VARIABLES.use(builder, _REQUIRED if is_required else _OPTIONAL, at, name)


def name_read(builder: FactsBuilder, reference: Reference) -> tuple[Expr, bool] | None:
    """If a reference reads a variable: its name, and whether the reader is given no default."""
    nodes = builder.nodes
    if type(call := nodes.get(reference.call)) is Call:
        access = access_in(nodes, call.callee)
        is_getter = _GETTER.fullmatch(name := written_name(nodes, call.callee)) or (
            _HOLDER.fullmatch(written_name(nodes, access.of) if access else reference.receiver)
            and name not in ("set", "setdefault", "pop", "delete", "update", "set_var", "remove_var", "get_template")
        )
        is_getter = is_getter and reference.mention == Mention.CALL and call.arguments
        return (call.arguments[0], len(call.arguments) == 1 and not call.keywords) if is_getter else None
    node = nodes.get(reference.expr)
    holder = nodes.get(node.of) if type(node) is Attribute else None
    if type(node) is Attribute and type(holder) is Attribute and holder.name == "env" and node.name.isupper():
        return builder.string(node.name), True
    return None


def variables_read(evaluator: Evaluator, file: File, reference: Reference, use: Provided) -> Iterator[Crossing]:
    for name in Texts(evaluator, file).of(use.context):
        found = VARIABLES.symbols(evaluator.view, file, name) if NAME.fullmatch(name) else ()
        own = [each for each in found if checkout_of(each.file.path) == checkout_of(file.path)]
        # Of another checkout, only a manifest that deploys this one can be meant.
        for each in own or [each for each in found if suffix_of(each.file.path) in (".yaml", ".yml")]:
            if each.file.path != file.path:
                at = reference.line, reference.byte, reference.source
                yield Crossing(*at, each, Rule.STRING, need=name, is_sure=use.name == _REQUIRED and bool(own))
