"""Which strings an expression may be, followed through constants, attributes, helpers and format strings."""

import itertools
import re
from collections.abc import Iterable, Mapping

from ..facts import expressions as e
from ..facts.expressions import HOLE, Expr
from ..resolver.evaluator import Evaluator
from ..resolver.signatures import explicit_receivers, match
from ..resolver.values import Function
from ..resolver.view import Declaration, File
from .origins import VALUES, access_in, entries_of, written_name

MOST_TEXTS = 16
PLACEHOLDER = re.compile(r"%(?:\(\w+\))?[-+#0-9.]*[sdvri]|\{[\w.:!]*\}")
_DEEPEST = 12
_ANY = [HOLE]
_JOINING = ("__add__", "concat")
_FORMATTING = ("__mod__", "format", "formatted", "Format", "Sprintf")
_TRIMMING = ("rstrip", "lstrip", "strip", "trim", "Trim", "TrimEnd", "toString", "ToString", "String")
_ADDRESSES = ("URL", "Uri", "URI", "urljoin", "JoinPath", "fromHttpUrl", "fromUriString")  # made of their arguments
_SETTING = re.compile(r"(?i)getenv|env|environ")

Bound = Mapping[str, list[str]]
"""The strings that a call gives to the parameters of the function that is being read."""


class Texts:
    """A `HOLE` stands for each part that is not known."""

    def __init__(self, evaluator: Evaluator, file: File, bound: Bound | None = None, depth: int = 0) -> None:
        self._evaluator, self._file, self._bound, self._depth = evaluator, file, bound, depth
        self._known: dict[Expr, list[str]] = {}

    def of(self, expr: Expr) -> list[str]:
        if expr not in self._known:
            self._known[expr] = list(dict.fromkeys(self._of(expr))) if self._depth < _DEEPEST else _ANY
            if len(self._known[expr]) > MOST_TEXTS:
                self._known[expr] = [*self._known[expr][:MOST_TEXTS], HOLE]
        return self._known[expr]

    def within(self, function: Function, call: e.Call) -> "Texts":
        """For the expressions of a function, as this call runs it."""
        declaration = function.declaration
        given = match(declaration, call, explicit_receivers(function))
        bound = {parameter.name: self.of(argument) for _, parameter, argument in given}
        if not call.spread:
            bound = {each.name: [] for each in declaration.definition.parameters} | bound
        return Texts(self._evaluator, declaration.file, bound, self._depth + 3)

    def _of(self, expr: Expr) -> Iterable[str]:
        match node := self._file.nodes.get(expr):
            case e.Text(value, holes):
                return _filled(value.split(HOLE), map(self.of, holes)) if holes else [value]
            case e.Union(options):
                return [text for option in options for text in self.of(option)]
            case e.Fallback(preferred, otherwise):
                return self.of(otherwise if self.of(preferred) == _ANY else preferred)
            case e.Argument(_, parameter):
                return _ANY if self._bound is None else self._bound.get(parameter, _ANY)
            case e.Element(protocol=e.ITERATE):
                return [text for item in self._items(expr) for text in self.of(item)] or _ANY
            case e.Call():
                return self._of_call(node)
            case e.Declared() | e.Import() | e.Free() | e.Attribute() | e.First() | e.Shared():
                return self._of_name(expr)
            case _:
                return [] if expr == e.NOTHING else _ANY

    def _of_name(self, expr: Expr) -> list[str]:
        named = [each for each in self._evaluator.lookup(self._file, expr) if type(each) is Declaration]
        named += [each for one in named for each in self._overrides(one)]
        if not named and (access := access_in(self._file.nodes, expr)):
            entries = entries_of(self._evaluator, self._file, access.of, access.name)
            return [text for home, value in entries for text in self.of_another(home, value)] or _ANY
        return [text for each in named for text in self._of_symbol(each)] or _ANY

    def of_another(self, file: File, expr: Expr) -> list[str]:
        """For an expression that stands elsewhere, so that the parameters here are not its own."""
        return Texts(self._evaluator, file, None, self._depth + 3).of(expr)

    def _overrides(self, member: Declaration) -> list[Declaration]:
        """Those in this file: a test that its class inherits runs with their values too."""
        hierarchy, file = self._evaluator.hierarchy, self._file
        if member.definition.owner is None or (owner := hierarchy.owner_of(member)) is None:
            return []
        others = (name for name, members in file.facts.members.items() if member.name in members)
        types = filter(None, (self._evaluator.view.declaration(file, name) for name in others))
        below = [each for each in types if each is not owner and owner in hierarchy.mro(each).types]
        return list(hierarchy.definers(below, member.name)) if member.file is file else []

    def _of_symbol(self, symbol: Declaration) -> list[str]:
        if symbol.kind not in VALUES or symbol.file.is_prelude:
            return _ANY
        return self.of_another(symbol.file, self._evaluator.view.written_value(symbol))

    def _of_call(self, call: e.Call) -> Iterable[str]:
        nodes, arguments = self._file.nodes, call.arguments
        method = access_in(nodes, call.callee)
        name, on = (method.name, method.of) if method else (written_name(nodes, call.callee), e.UNKNOWN)
        if on and name in _JOINING and len(arguments) == 1:
            return _filled(["", "", ""], map(self.of, (on, *arguments)))
        if on and name in _FORMATTING:
            if written_name(nodes, on) in ("fmt", "String", "string") and arguments and self.of(on) == _ANY:
                on, call = arguments[0], e.Call(call.callee, arguments[1:])
            return [text for form in self.of(on) for text in self._formatted(form, call)]
        if on and name in _TRIMMING:
            return self.of(on)
        if arguments and (name in _ADDRESSES or (name == "create" and written_name(nodes, on) == "URI")):
            parts = arguments[::-1] if name == "URL" else arguments  # JavaScript gives the base last
            return _filled(["", *["/"] * (len(parts) - 1), ""], map(self.of, parts))
        if len(arguments) == 2 and _SETTING.fullmatch(written_name(nodes, on) if name == "get" else name):
            return [HOLE, *self.of(arguments[1])]  # a variable of the environment, or its default
        functions = [each for each in self._evaluator.evaluate(self._file, call.callee) if type(each) is Function]
        written_value = self._evaluator.view.written_value
        return [
            text
            for each in functions
            if each.declaration.is_symbol
            for text in self.within(each, call).of(written_value(each.declaration))
        ] or _ANY

    def _formatted(self, form: str, call: e.Call) -> Iterable[str]:
        first = self._file.nodes.get(call.arguments[0]) if len(call.arguments) == 1 else None
        values, keywords = iter(first.items if type(first) is e.Tuple else call.arguments), dict(call.keywords)
        given = [keywords.get(each.strip("{}")) or next(values, e.UNKNOWN) for each in PLACEHOLDER.findall(form)]
        return _filled(PLACEHOLDER.split(form), map(self.of, given))

    def _items(self, expr: Expr) -> list[Expr]:
        """What an expression may be, where that is an item of a list or a tuple which this file writes out."""
        match self._file.nodes.get(expr):
            case e.Element(of, e.ITERATE, position):
                found: list[Expr] = []
                for container in map(self._file.nodes.get, self._items(of)):
                    if type(container) is e.Tuple:
                        found += container.items[position : position + 1] if position >= 0 else container.items
                    else:
                        found += container.arguments[:1] if type(container) is e.InstanceOf else [e.UNKNOWN]
                return [item for each in found for item in self._items(each)]
            case e.Union(options):
                return [item for option in options for item in self._items(option)]
            case _:
                return [expr]


def _filled(fixed: list[str], holes: Iterable[list[str]]) -> Iterable[str]:
    """`fixed` has one part more than there are holes."""
    for chosen in itertools.islice(itertools.product(*(each or _ANY for each in holes)), MOST_TEXTS + 1):
        yield fixed[0] + "".join(hole + part for hole, part in zip(chosen, fixed[1:], strict=False))


def pattern_of(text: str) -> re.Pattern[str]:
    """Matches every string that a text with holes may be."""
    return re.compile(".*".join(map(re.escape, re.split(f"{HOLE}+", text))))
