"""Which lines differ between two versions of a file, in bounded time."""

import bisect
import contextlib
import difflib
from collections import Counter
from collections.abc import Hashable, Iterable, Iterator, Sequence
from typing import NamedTuple

from .effort import Effort
from .errors import EditRefused

Pair = tuple[int, int]
"""The index of a line in the old version, and in the new."""

_SMALL = 1000  # old lines times new ones


class Difference(NamedTuple):
    """`old[start:end]` becomes `new[new_start:new_end]`."""

    start: int
    end: int
    new_start: int
    new_end: int


def differences(old: Sequence[Hashable], new: Sequence[Hashable]) -> list[Difference]:
    return list(gaps(kept_lines(old, new), (0, 0), (len(old), len(new))))


def kept_lines(old: Sequence[Hashable], new: Sequence[Hashable]) -> list[Pair]:
    """Where that takes too much effort, those found so far: the change then only looks larger."""
    pairs: list[Pair] = []
    with contextlib.suppress(EditRefused):
        pairs.extend(_aligned(old, new, Effort()))
    return sorted(pairs)


def common_lines(old: Sequence[str], new: Sequence[str], effort: Effort) -> list[Pair]:
    """As `kept_lines`, but refuses the edit that `effort` is counted for once it is spent."""
    return sorted(_aligned(old, new, effort))


def _aligned(old: Sequence[Hashable], new: Sequence[Hashable], effort: Effort) -> Iterator[Pair]:
    """Patience alignment. `difflib` takes cubic time on lines that repeat, so it gets only small gaps."""
    pending = [Difference(0, len(old), 0, len(new))]
    while pending:
        a, a_end, b, b_end = pending.pop()
        cost = a_end - a + b_end - b + 5
        while a < a_end and b < b_end and old[a] == new[b]:
            yield a, b
            a, b = a + 1, b + 1
        while a < a_end and b < b_end and old[a_end - 1] == new[b_end - 1]:
            a_end, b_end = a_end - 1, b_end - 1
            yield a_end, b_end
        effort.spend(lines=cost)
        if a < a_end and b < b_end:
            ours, theirs = _unique(old, a, a_end), _unique(new, b, b_end)
            if pins := _ascending([(at, theirs[line]) for line, at in ours.items() if line in theirs]):
                yield from pins
                pending += gaps(pins, (a, b), (a_end, b_end))
            elif (size := (a_end - a) * (b_end - b)) < _SMALL:
                effort.spend(lines=size)
                blocks = difflib.SequenceMatcher(None, old[a:a_end], new[b:b_end], False).get_matching_blocks()
                yield from ((a + each.a + at, b + each.b + at) for each in blocks for at in range(each.size))


def gaps(pairs: Iterable[Pair], start: Pair, end: Pair) -> Iterator[Difference]:
    """What lies between the pairs."""
    a, b = start
    for a_end, b_end in (*pairs, end):
        if a < a_end or b < b_end:
            yield Difference(a, a_end, b, b_end)
        a, b = a_end + 1, b_end + 1


def _unique(lines: Sequence[Hashable], start: int, end: int) -> dict[Hashable, int]:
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


def unified_hunks(old: Sequence[str], new: Sequence[str], found: Sequence[Difference], context: int) -> Iterator[str]:
    """The body of a unified diff. The lines have their ends."""
    groups: list[list[Difference]] = []
    for each in found:
        if not groups or each.start - groups[-1][-1].end > 2 * context:
            groups.append([])
        groups[-1].append(each)
    for group in groups:
        first, last = group[0], group[-1]
        above, below = min(context, first.start), min(context, len(old) - last.end)
        done = first.start - above
        yield f"@@ -{_range(done, last.end + below)} +{_range(first.new_start - above, last.new_end + below)} @@\n"
        for each in group:
            yield from _marked(" ", old[done : each.start])
            yield from _marked("-", old[each.start : each.end])
            yield from _marked("+", new[each.new_start : each.new_end])
            done = each.end
        yield from _marked(" ", old[done : done + below])


def _range(start: int, end: int) -> str:
    return f"{end}" if end - start == 1 else f"{start + (end > start)},{end - start}"


def _marked(mark: str, lines: Sequence[str]) -> Iterator[str]:
    for line in lines:
        yield mark + line if line.endswith("\n") else f"{mark}{line}\n\\ No newline at end of file\n"
