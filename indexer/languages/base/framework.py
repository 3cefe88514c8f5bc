"""How knowledge of a library is plugged in: as hooks on one file's facts, and as look-ups across files."""

import functools
import re
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

from msgspec import Struct

from ...channels.channel import Channel
from ...facts import FileFacts, Point
from ...facts.builder import WIDEST_UNION, Draft, FactsBuilder, Literal
from ...facts.expressions import UNKNOWN, Attribute, Call, Declared, Expr, Fallback, InstanceOf, Keyed, Tuple, Union
from ...facts.scopes import Scope
from ...resolver.evaluator import Provider


class CallSite(NamedTuple):
    expr: Expr
    call: Call
    name: str
    at: Point
    points: Sequence[Point]  # of the arguments as they are written
    keywords: Mapping[str, Point]


CallHook = Callable[[FactsBuilder, CallSite], Expr | None]


class BlockSymbol(NamedTuple):
    """A call whose arguments make a symbol of their own: `it("adds", ...)`, `app.get("/orders", ...)`."""

    kind: str
    name: str
    address: str = ""  # of a route
    router: Expr = UNKNOWN
    is_test_code: bool = False  # even outside a test file
    is_offered: bool = True  # if not, the framework's hook for the call decides whether this is a route
    ignores_case: bool = False


class Framework(Struct, frozen=True):
    # Sees each function and class, once its decorators and parameters are known and before its body is read.
    on_definition: Callable[[FactsBuilder, Draft], None] | None = None
    # By the callee's last name. May give a value for the call.
    on_call: Mapping[str, CallHook] = {}
    # The same, by a regular expression for that name.
    on_call_like: Mapping[str, CallHook] = {}
    # By the callee's last name. Gets the callee, the first argument's text, and whether a callback follows.
    blocks: Mapping[str, Callable[[FactsBuilder, Expr, str, bool], BlockSymbol | None]] = {}
    # By the attribute's name. Gets the receiver and the attribute, and gives the attribute's value.
    on_attribute: Mapping[str, Callable[[FactsBuilder, Expr, Expr], Expr]] = {}
    # Sees each variable of a module or field of a class with its value, just read. May give a value in its place.
    on_assignment: Callable[[FactsBuilder, Draft, Expr], Expr | None] | None = None
    # By the container's last name. Sees `container["key"]`, with the value that is stored there or `UNKNOWN`.
    on_key: Mapping[str, Callable[[FactsBuilder, Expr, Literal, Expr], None]] = {}
    # By the dotted name of what is imported. Gets the import, and gives what the name then stands for.
    on_import: Mapping[str, Callable[[FactsBuilder, Expr], Expr]] = {}
    # Sees each class that has a base once its body is read, but for the bodies of its methods.
    on_class: Callable[[FactsBuilder, Draft], None] | None = None
    # Sees the scope of each function with its parameters, before its body is read.
    on_body: Callable[[FactsBuilder, Scope], None] | None = None
    # Sees each value that a function returns, and where it stands.
    on_return: Callable[[FactsBuilder, Expr, Point], None] | None = None
    # Runs when the whole file is read.
    on_module: Callable[[FactsBuilder], None] | None = None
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
        self.on_assignment = [each.on_assignment for each in frameworks if each.on_assignment]
        self._on_call_like = [
            (re.compile(name), hook) for each in frameworks for name, hook in each.on_call_like.items()
        ]
        self.for_call = functools.lru_cache(maxsize=20_000)(self._for_call)
        self.on_body = [each.on_body for each in frameworks if each.on_body]
        self.on_return = [each.on_return for each in frameworks if each.on_return]
        self.on_class = [each.on_class for each in frameworks if each.on_class]
        self.on_module = [each.on_module for each in frameworks if each.on_module]
        self.on_key = {name: hook for each in frameworks for name, hook in each.on_key.items()}
        self.on_import = {name: hook for each in frameworks for name, hook in each.on_import.items()}
        self.by_path = [each.by_path for each in frameworks if each.by_path]
        self.on_attribute = {name: hook for each in frameworks for name, hook in each.on_attribute.items()}
        self.on_call: dict[str, list[CallHook]] = {}
        self.blocks: dict[str, list[Callable[[FactsBuilder, Expr, str, bool], BlockSymbol | None]]] = {}
        self.providers: dict[str, Provider] = {}
        for each in frameworks:
            self.providers |= {**each.providers, **{channel.title: channel.resolve for channel in each.channels}}
            for name, call_hook in each.on_call.items():
                self.on_call.setdefault(name, []).append(call_hook)
            for name, block_hook in each.blocks.items():
                self.blocks.setdefault(name, []).append(block_hook)

    def _for_call(self, name: str) -> list[CallHook]:
        return [*self.on_call.get(name, ()), *(hook for pattern, hook in self._on_call_like if pattern.fullmatch(name))]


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
        case Keyed(value):
            return strings_in(builder, value)
        case Fallback(preferred, otherwise):
            return strings_in(builder, preferred) or strings_in(builder, otherwise)
        case _:
            return []


def literals_of(
    builder: FactsBuilder, site: CallSite, position: int | None, keyword: str = "", are_keys: bool = False
) -> list[Literal]:
    """The strings that an argument is or lists, if they are written there. Or else the keys that it has."""
    is_positional = position is not None and position < len(site.call.arguments)
    start = site.points[position] if position is not None and is_positional else site.keywords.get(keyword)
    if start is None:
        return []
    found = builder.literals_in(start, min((each for each in site.points if each > start), default=None))
    if are_keys or not found:
        return [each for each in found if each.is_key]
    texts = strings_in(builder, argument(site.call, position, keyword))
    is_long = len(texts) >= WIDEST_UNION  # its expression has lost the rest
    return [each for each in found if not each.is_key and (is_long or each.text in texts)]


def option(builder: FactsBuilder, options: Expr, name: str) -> Expr:
    """What an object that is written out has under a key."""
    made = builder.nodes.get(options)
    made = builder.nodes.get(made.preferred) if type(made) is Fallback else made
    owner = builder.dotted(made.type) if type(made) is InstanceOf else None
    return builder.facts.members.get(owner, {}).get(name, UNKNOWN) if owner else UNKNOWN


def responded(builder: FactsBuilder, site: CallSite, response: Expr | None) -> Expr | None:
    """The value of a call that may be a request."""
    return builder.fallback(site.expr, response) if response else None


def base_names(builder: FactsBuilder, draft: Draft) -> list[str]:
    """Dotted, with imports spelled out."""
    return [builder.dotted(node.type) for node in map(builder.nodes.get, draft.bases) if type(node) is InstanceOf]
