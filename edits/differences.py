"""Which lines differ between two versions of a file, in bounded time."""

from __future__ import annotations

import bisect
import difflib
import itertools
from collections import Counter
from collections.abc import Hashable, Iterator, Sequence
from typing import NamedTuple

_MOST_PAIRS = 40_000  # of lines, in a stretch for difflib, whose time can grow with the cube of its length


class Difference(NamedTuple):
    """`old[start:end]` becomes `new[new_start:new_end]`."""

    start: int
    end: int
    new_start: int
    new_end: int


def differences(old: Sequence[Hashable], new: Sequence[Hashable]) -> Iterator[Difference]:
    """As in a patience diff, lines that are unique in both versions cut them into short stretches."""
    cuts = [(-1, -1), *_anchors(old, new), (len(old), len(new))]
    for (start, new_start), (end, new_end) in itertools.pairwise(cuts):
        start, new_start = start + 1, new_start + 1
        while start < end and new_start < new_end and old[start] == new[new_start]:
            start, new_start = start + 1, new_start + 1
        while start < end and new_start < new_end and old[end - 1] == new[new_end - 1]:
            end, new_end = end - 1, new_end - 1
        if (end - start) * (new_end - new_start) > _MOST_PAIRS:
            yield Difference(start, end, new_start, new_end)
        elif start < end or new_start < new_end:
            matcher = difflib.SequenceMatcher(None, old[start:end], new[new_start:new_end], autojunk=False)
            for tag, first, last, new_first, new_last in matcher.get_opcodes():
                if tag != "equal":
                    yield Difference(start + first, start + last, new_start + new_first, new_start + new_last)


def _anchors(old: Sequence[Hashable], new: Sequence[Hashable]) -> list[tuple[int, int]]:
    """The longest run of unique lines that both versions have in the same order."""
    in_old, in_new = Counter(old), Counter(new)
    places = {line: at for at, line in enumerate(new) if in_new[line] == 1 == in_old[line]}
    ends: list[int] = []  # for each length of a run, the earliest line of `new` that one ends at
    previous: dict[int, tuple[int, int]] = {}
    for at, line in enumerate(old):
        if (place := places.get(line)) is not None:
            length = bisect.bisect(ends, place)
            previous[place] = at, ends[length - 1] if length else -1
            ends[length : length + 1] = [place]
    run, place = [], ends[-1] if ends else -1
    while place >= 0:
        at, earlier = previous[place]
        run.append((at, place))
        place = earlier
    return run[::-1]
