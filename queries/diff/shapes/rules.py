"""Applies the rules of shape to a change, and drops the doubts that they answer."""

from collections import defaultdict

from ....indexer.facts import Trait
from ....indexer.resolver import FUNCTIONS
from ....indexer.sources.kinds import is_source
from ...answers import Break
from ...comparison.compared import Compared
from ...comparison.failures import Failures
from ...comparison.interfaces import Aspect, InterfaceChange
from ..aim import Aim, Cause
from ..doubts.edges import Edges
from ..findings import Findings, explained_lines
from .checking import Checkers
from .declarations import hidden_uses, miscounted_types
from .members import lacking_members

_OF_VALUES = (Aspect.ARGUMENTS, Aspect.RESULT, Aspect.INFERRED_RESULT, Aspect.TYPE)


def with_shapes(compared: Compared, edges: Edges, aim: Aim, known: Findings, failures: Failures) -> Findings:
    found: list[Break] = []
    judged: set[tuple[InterfaceChange | None, str, int | None]] = set()
    for change in filter(None, (each.change for each in aim.causes)):
        with failures.contained(change.now.file.path):
            if change.aspect is Aspect.VISIBILITY:
                for edge, fault in hidden_uses(compared, edges, change):
                    judged.add((change, edge.path, edge.line))
                    found += [fault] if fault else []
            elif change.aspect is Aspect.TYPE:
                found += miscounted_types(compared, edges, change)
    checkers = Checkers(compared, aim)
    for path, lines in _lines_to_check(compared, aim).items():
        with failures.contained(path):
            found += (*checkers.breaks_in(path, lines), *lacking_members(compared, aim, path))
    told = explained_lines(compared.after, known.breaks) if found else set()
    new = {(each.path, each.line, each.reason): each for each in found if (each.path, each.line) not in told}
    explained = explained_lines(compared.after, list(new.values()))
    doubts = [
        each
        for each in known.doubts
        if not (each.change and (each.place.path, each.place.line) in explained)
        if (each.change, each.place.path, each.place.line) not in judged and not checkers.has_judged(each)
    ]
    return Findings([*known.breaks, *(new[key] for key in sorted(new))], doubts, known.notes)


def _lines_to_check(compared: Compared, aim: Aim) -> dict[str, list[int]]:
    lines = defaultdict(list)
    for cause in (each for each in aim.causes if not each.is_body):
        symbol = compared.after.view.symbol(cause.symbol.id)
        if symbol and symbol.is_symbol:
            lines[symbol.file.path].append(symbol.file.facts.places[symbol.qualified_name].line)
    for path, hits in aim.hits.items():
        lines[path] += [each.line for each in hits if _is_about_values(each.cause)]
    return {path: own for path, own in lines.items() if own and is_source(path)}


def _is_about_values(cause: Cause) -> bool:
    """The number and the names of a function's parameters are judged call by call, by other rules."""
    is_retyped = cause.change is not None and cause.change.aspect in _OF_VALUES
    return is_retyped or cause.symbol.kind not in FUNCTIONS or bool(cause.symbol.traits & Trait.ABSTRACT)
