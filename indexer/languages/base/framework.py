"""How knowledge of a library is plugged in: as hooks on one file's facts, and as look-ups across files."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

from msgspec import Struct

from ...channels.channel import Channel
from ...facts import FileFacts, Point
from ...facts.builder import Draft, FactsBuilder
from ...facts.expressions import UNKNOWN, Attribute, Call, Declared, Expr, Fallback, InstanceOf, Tuple, Union
from ...resolver.evaluator import Provider


class CallSite(NamedTuple):
    expr: Expr
    call: Call
    name: str
    at: Point
    points: Sequence[Point]  # of the positional arguments


class BlockSymbol(NamedTuple):
    """A call whose arguments make a symbol of their own: `it("adds", ...)`, `app.get("/orders", ...)`."""

    kind: str
    name: str
    address: str = ""  # of a route
    router: Expr = UNKNOWN
    is_test_code: bool = False  # even outside a test file


class Framework(Struct, frozen=True):
    # Sees each function and class, once its decorators and parameters are known and before its body is read.
    on_definition: Callable[[FactsBuilder, Draft], None] | None = None
    # By the callee's last name. May give a value for the call.
    on_call: Mapping[str, Callable[[FactsBuilder, CallSite], Expr | None]] = {}
    # By the callee's last name. Gets the callee, the first argument's text, and whether a callback follows.
    blocks: Mapping[str, Callable[[FactsBuilder, Expr, str, bool], BlockSymbol | None]] = {}
    # By the attribute's name. Gets the receiver and the attribute, and gives the attribute's value.
    on_attribute: Mapping[str, Callable[[FactsBuilder, Expr, Expr], Expr]] = {}
    # Sees each string literal that has the form of a dotted path.
    on_dotted_string: Callable[[FactsBuilder, str, Point], None] | None = None
    # Gives entry points by qualified name, where the path of a file makes them so.
    by_path: Callable[[str, FileFacts], Mapping[str, str]] | None = None
    # The channels whose names the hooks above use.
    channels: Sequence[Channel[Any]] = ()
    # Evaluate the other `Provided` expressions that they make, for look-ups that follow scopes or types.
    providers: Mapping[str, Provider] = {}


class Hooks:
    """The frameworks of one language, gathered so that most calls cost one failed look-up."""

    def __init__(self, *frameworks: Framework) -> None:
        self.on_definition = [each.on_definition for each in frameworks if each.on_definition]
        self.on_dotted_string = [each.on_dotted_string for each in frameworks if each.on_dotted_string]
        self.by_path = [each.by_path for each in frameworks if each.by_path]
        self.on_attribute = {name: hook for each in frameworks for name, hook in each.on_attribute.items()}
        self.on_call: dict[str, list[Callable[[FactsBuilder, CallSite], Expr | None]]] = {}
        self.blocks: dict[str, list[Callable[[FactsBuilder, Expr, str, bool], BlockSymbol | None]]] = {}
        self.providers: dict[str, Provider] = {}
        for each in frameworks:
            self.providers |= {**each.providers, **{channel.title: channel.resolve for channel in each.channels}}
            for name, call_hook in each.on_call.items():
                self.on_call.setdefault(name, []).append(call_hook)
            for name, block_hook in each.blocks.items():
                self.blocks.setdefault(name, []).append(block_hook)


def decorators(builder: FactsBuilder, draft: Draft) -> list[tuple[str, Call]]:
    """Each decorator as its dotted name and a call, which has no arguments if none are written."""
    calls = (node if type(node := builder.nodes.get(each)) is Call else Call(each) for each in draft.decorators)
    return [(builder.dotted(call.callee), call) for call in calls]


def argument(call: Call, position: int | None, keyword: str = "") -> Expr:
    if position is not None and position < len(call.arguments):
        return call.arguments[position]
    return dict(call.keywords).get(keyword, UNKNOWN)


def receiver_of(builder: FactsBuilder, callee: Expr) -> Expr:
    node = builder.nodes.get(callee)
    return node.of if type(node) is Attribute else UNKNOWN


def making_of(builder: FactsBuilder, expr: Expr) -> Call | None:
    """The call that made a value, also where a variable of this file holds it."""
    node = builder.nodes.get(expr)
    if type(node) is Declared and (values := builder.drafts[node.qualified_name].values):
        node = builder.nodes.get(values[0])
    return node if type(node) is Call else None


def strings_in(builder: FactsBuilder, expr: Expr) -> list[str]:
    """The strings that an expression is or lists, in order."""
    if (text := builder.text_of(expr)) is not None:
        return [text]
    match builder.nodes.get(expr):
        case Union(parts) | Tuple(parts) | InstanceOf(_, parts):
            return [text for part in parts for text in strings_in(builder, part)]
        case Fallback(preferred, otherwise):
            return strings_in(builder, preferred) or strings_in(builder, otherwise)
        case _:
            return []
