"""Which lines two texts share, and how the indentation of one maps to that of the other."""

from __future__ import annotations

import bisect
import difflib
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence

from .effort import Effort

Pair = tuple[int, int]
_SMALL = 1000  # old lines times new ones

# One level as an edit may write it, and as the file may.
_UNITS = [("", ""), *(pair for width in (4, 2, 8) for pair in ((" " * width, "\t"), ("\t", " " * width)))]
_UNITS += [("  ", "    "), ("    ", "  ")]


def common_lines(old: Sequence[str], new: Sequence[str], effort: Effort) -> list[Pair]:
    """Patience alignment. `difflib` takes cubic time on lines that repeat, so it gets only small gaps."""
    pairs: list[Pair] = []
    pending = [(0, len(old), 0, len(new))]
    while pending:
        a, a_end, b, b_end = pending.pop()
        effort.spend(lines=a_end - a + b_end - b + 5)
        while a < a_end and b < b_end and old[a] == new[b]:
            pairs.append((a, b))
            a, b = a + 1, b + 1
        while a < a_end and b < b_end and old[a_end - 1] == new[b_end - 1]:
            a_end, b_end = a_end - 1, b_end - 1
            pairs.append((a_end, b_end))
        if a < a_end and b < b_end:
            ours, theirs = _unique(old, a, a_end), _unique(new, b, b_end)
            if pins := _ascending([(at, theirs[line]) for line, at in ours.items() if line in theirs]):
                pairs += pins
                pending += gaps(pins, (a, b), (a_end, b_end))
            elif (size := (a_end - a) * (b_end - b)) < _SMALL:
                effort.spend(lines=size)
                blocks = difflib.SequenceMatcher(None, old[a:a_end], new[b:b_end], False).get_matching_blocks()
                pairs += [(a + each.a + at, b + each.b + at) for each in blocks for at in range(each.size)]
    return sorted(pairs)


def gaps(pairs: Iterable[Pair], start: Pair, end: Pair) -> Iterator[tuple[int, int, int, int]]:
    """What lies between the pairs: a range of the old lines, and one of the new."""
    a, b = start
    for a_end, b_end in (*pairs, end):
        if a < a_end or b < b_end:
            yield a, a_end, b, b_end
        a, b = a_end + 1, b_end + 1


def _unique(lines: Sequence[str], start: int, end: int) -> dict[str, int]:
    counts = Counter(lines[start:end])
    return {lines[at]: at for at in range(start, end) if counts[lines[at]] == 1}


def _ascending(pairs: Sequence[Pair]) -> list[Pair]:
    """The longest subsequence whose second numbers rise."""
    tops: list[Pair] = []
    before: dict[Pair, Pair | None] = {}
    for pair in pairs:
        pile = bisect.bisect_left(tops, pair[1], key=lambda top: top[1])
        before[pair] = tops[pile - 1] if pile else None
        tops[pile : pile + 1] = [pair]
    found, last = [], tops[-1] if tops else None
    while last:
        found.append(last)
        last = before[last]
    return found[::-1]


def indent_of(line: str) -> str:
    return line[: len(line) - len(line.lstrip(" \t"))]


def reindenter(quoted: Iterable[tuple[str, str]]) -> Callable[[str], str | None] | None:
    """From lines as an edit quotes them and as the file has them: the one shift or change of unit that explains all.

    The function gives None for a line that would have to start left of the margin.
    """
    indents = sorted({(indent_of(given), indent_of(actual)) for given, actual in quoted if actual.strip()})
    for unit in _UNITS:
        given, actual = (indents[0][0].replace(*unit), indents[0][1]) if indents else ("", "")
        surplus, lacking = given[: max(len(given) - len(actual), 0)], actual[: max(len(actual) - len(given), 0)]

        def shifted(
            line: str, unit: tuple[str, str] = unit, surplus: str = surplus, lacking: str = lacking
        ) -> str | None:
            indent = indent_of(line).replace(*unit)
            return lacking + indent[len(surplus) :] + line.lstrip(" \t") if indent.startswith(surplus) else None

        if all(shifted(given) == actual for given, actual in indents):
            return lambda line: shifted(line) if line.strip() else line
    return None
