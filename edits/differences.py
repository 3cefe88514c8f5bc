"""Which lines differ between two versions of a file, in bounded time."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from .errors import EditRefused
from .formats.alignment import common_lines, gaps
from .formats.effort import Effort


class Difference(NamedTuple):
    """`old[start:end]` becomes `new[new_start:new_end]`."""

    start: int
    end: int
    new_start: int
    new_end: int


def differences(old: Sequence[str], new: Sequence[str]) -> list[Difference]:
    try:
        kept = common_lines(old, new, Effort())
    except EditRefused:  # the edit is made already, and only looks larger this way
        kept = []
    return [Difference(*gap) for gap in gaps(kept, (0, 0), (len(old), len(new)))]
