"""A place that could not be judged, and how likely it is to be broken."""

import re
from collections.abc import Collection, Iterable
from typing import NamedTuple

from ....indexer.pipeline.versions.version import Version
from ....indexer.sources.kinds import may_hold_values
from ....indexer.text import column_of, encodable, line_of
from ...answers import Break, Unverified
from ...comparison.interfaces import InterfaceChange
from ...grep.search import Found, excerpt

# These only rank the list. They are no measured confidences, and are never shown.
LIKELY, POSSIBLE, REMOTE = 3, 2, 1
_ORDINAL = re.compile(r"(?<=\w)#\d+\b")  # of an overload


class Doubt(NamedTuple):
    place: Unverified
    likelihood: int
    change: InterfaceChange | None = None  # if checking the types at the place would settle it
    rule: Break | None = None  # what one of our rules suspects there


def in_code(version: Version, at: tuple[str, int, int], reason: str, symbol: str | None, likelihood: int) -> Doubt:
    """`at` is a path, a line and a byte within it."""
    path, line, byte = at
    text = line_of(version.lines(path), line)
    column = column_of(text, byte)
    return in_text(Found(path, line, column - 1, column, text), reason, symbol, likelihood)


def in_text(found: Found, reason: str, symbol: str | None, likelihood: int) -> Doubt:
    place = Unverified(
        path=found.path,
        line=found.line,
        reason=_ORDINAL.sub("", reason),
        symbol=symbol,
        text=found.text[found.start : found.end] if may_hold_values(found.path) else excerpt(found),
        column=found.start + 1,
    )
    return Doubt(place, likelihood)


def of_file(path: str, reason: str, likelihood: int = LIKELY) -> Doubt:
    return Doubt(Unverified(path=encodable(path), line=None, reason=reason), likelihood)


def of_rule(use: Break) -> Doubt:
    place = Unverified(
        path=use.path, line=use.line, reason=use.reason, symbol=use.symbol, text=use.text, column=use.column
    )
    return Doubt(place, LIKELY, rule=use)


def ranked(doubts: Iterable[Doubt], breaks: Collection[Break], test_files: Collection[str]) -> list[Doubt]:
    """One for each line that has no break. Tests come last, since running them settles the doubt."""
    broken = {(each.path, each.line) for each in breaks}
    best: dict[tuple[str, int | None], Doubt] = {}
    for doubt in doubts:
        at = doubt.place.path, doubt.place.line
        if at not in broken and (at not in best or doubt.likelihood > best[at].likelihood):
            best[at] = doubt
    return sorted(
        best.values(),
        key=lambda each: (each.place.path in test_files, -each.likelihood, each.place.path, each.place.line or 0),
    )
