"""What a template is given: its variables, by the code that renders it, and the filters and tags that it may apply."""

import posixpath
import re
from collections.abc import Iterator
from typing import NamedTuple

from ..facts import Mention, Point
from ..facts import expressions as e
from ..facts.builder import FactsBuilder
from ..facts.expressions import HOLE, UNKNOWN, Expr, Provided
from ..resolver.evaluator import Evaluator, Provider
from ..resolver.memo import INFERENCE, memoized
from ..resolver.values import ANYTHING, Function, Items, Value, Values, distinct
from ..resolver.view import Declaration, File
from .channel import Listing
from .files import file_name, paths_named

_VARIABLE, _CONTEXT, _SHOWN, HELPER = "template variable", "template context", "shown", "template helper"
_PROCESSORS = "context processors"
_DEEPEST = 8
_CODE = re.compile(r"\{[{%][^{}]{0,300}")
_FILTER, _TAG = re.compile(r"\|\s*(\w+)"), re.compile(r"^\{%[-+]?\s*(\w+)")


class _Rendering(NamedTuple):
    name: str
    context: Expr


class _Helper(NamedTuple):
    function: Expr


_RENDERINGS = Listing("renderings", _Rendering)  # by the last part of the name; a computed one under none
_HELPERS = Listing("template helpers", _Helper)  # by `filter money`, `tag greet` or `function today`


def give(builder: FactsBuilder, template: str, context: Expr) -> None:
    """Note that the code renders a template with a mapping of variables."""
    if name := file_name(template):
        _RENDERINGS.offer(builder, "" if HOLE in name else posixpath.basename(name), _Rendering(name, context))


def offer_helper(builder: FactsBuilder, kind: str, name: str, function: Expr) -> None:
    _HELPERS.offer(builder, f"{kind} {name}", _Helper(function))


def offer_processor(builder: FactsBuilder, function: Expr) -> None:
    """A function that runs for every template, and gives it the variables that it returns."""
    _HELPERS.offer(builder, _PROCESSORS, _Helper(function))


def variable(builder: FactsBuilder, name: str) -> Expr:
    return builder.expr(Provided(_VARIABLE, name))


def own_context(builder: FactsBuilder) -> Expr:
    """All the variables of the template that is being read."""
    return builder.expr(Provided(_CONTEXT, ""))


def shown(builder: FactsBuilder, member: Expr) -> Expr:
    """What a template gets for a member: if that is a method, its result."""
    return builder.expr(Provided(_SHOWN, "", member))


def use_helper(builder: FactsBuilder, kind: str, name: str, at: Point, libraries: Expr = UNKNOWN) -> Expr:
    """`libraries` is a tuple with the names of the modules that the template has loaded."""
    helper = builder.expr(Provided(HELPER, f"{kind} {name}", libraries))
    builder.refer(Mention.STRING, helper, at)
    return helper


def use_inline(builder: FactsBuilder, text: str, at: Point) -> None:
    """A string may be a template, or a piece of one. It applies the tags and the filters that it spells."""
    for code in _CODE.findall(text):
        used = [("filter", each) for each in _FILTER.findall(code)] + [("tag", each) for each in _TAG.findall(code)]
        for kind, name in used:
            builder.refer(Mention.HOOK, builder.expr(Provided(HELPER, f"{kind} {name}")), at)


def use_processors(builder: FactsBuilder) -> None:
    builder.refer(Mention.HOOK, builder.expr(Provided(HELPER, _PROCESSORS)), Point(0, 0))


def _helper(evaluator: Evaluator, file: File, use: Provided) -> Items:
    view, loaded = evaluator.view, file.nodes.get(use.context)
    offers = [each for each in _HELPERS.offers(view, use.name) if not view.is_hidden_test(file, each[0])]
    libraries = [f"/{getattr(file.nodes[each], 'value', '')}." for each in getattr(loaded, "items", ())]
    offers = [each for each in offers if any(name in each[0] for name in libraries)] or offers
    found = (item for path, offer in offers for item in evaluator.lookup(view.file(path), offer.function))
    return tuple(dict.fromkeys(each for each in found if type(each) is Declaration))


def _shown(evaluator: Evaluator, file: File, use: Provided) -> Items:
    values = evaluator.evaluate(file, use.context)
    functions = tuple(each for each in values if type(each) is Function)
    return (*(each for each in values if each not in functions), *evaluator.calls.result(functions, file))


def _variable(evaluator: Evaluator, file: File, use: Provided) -> Items:
    return _given(evaluator, file, use.name) or _processed(evaluator, file, use.name) or ANYTHING


@memoized(INFERENCE)
def _given(evaluator: Evaluator, template: File, name: str) -> Values:
    """By all that render, extend or include it. Empty if none is seen to give the variable."""
    contexts = _contexts(evaluator, template)
    return distinct([value for file, context in contexts for value in _entry(evaluator, file, context, name, _DEEPEST)])


@memoized()
def _contexts(evaluator: Evaluator, template: File) -> list[tuple[File, Expr]]:
    view = evaluator.view
    offers = (each for key in (posixpath.basename(template.path), "") for each in _RENDERINGS.offers(view, key))
    return [
        (view.file(path), each.context)
        for path, each in offers
        if path != template.path and template.path in paths_named(view, path, each.name)
    ]


def _processed(evaluator: Evaluator, file: File, name: str) -> Values:
    functions = (each for each in _helper(evaluator, file, Provided(HELPER, _PROCESSORS)) if type(each) is Declaration)
    returned = ((each.file, evaluator.view.written_value(each)) for each in functions)
    return distinct([value for home, expr in returned for value in _entry(evaluator, home, expr, name, _DEEPEST)])


def _entry(evaluator: Evaluator, file: File, mapping: Expr, key: str, depth: int) -> Iterator[Value]:
    """What a mapping is seen to hold under a key."""
    inner: list[tuple[File, Expr]] = []
    match file.nodes.get(mapping) if depth else None:
        case e.Keyed(_, entries) | e.Call(keywords=entries) if key in dict(entries):
            yield from evaluator.evaluate(file, dict(entries)[key]) or ANYTHING
        case e.Keyed(rest=parts) | e.Union(parts):
            inner = [(file, each) for each in parts]
        case e.Fallback(preferred, otherwise):
            inner = [(file, preferred), (file, otherwise)]
        case e.Call(callee, arguments, unpacked=unpacked):  # `dict(context, page=1)`, or a function that makes one
            functions = (each.declaration for each in evaluator.evaluate(file, callee) if type(each) is Function)
            inner = [(each.file, evaluator.view.written_value(each)) for each in functions if each.is_symbol]
            inner += [(file, each) for each in (*arguments, *unpacked)]
        case e.Provided(provider) if provider == _CONTEXT:
            yield from _given(evaluator, file, key)
        case _:
            pass
    for home, each in inner:
        yield from _entry(evaluator, home, each, key, depth - 1)


PROVIDERS: dict[str, Provider] = {
    _VARIABLE: _variable,
    _CONTEXT: lambda evaluator, file, use: ANYTHING,
    _SHOWN: _shown,
    HELPER: _helper,
}
