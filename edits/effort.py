"""A bound on the work that one edit may cause, since its parts times the size of their files has none."""

from collections.abc import Sequence

from ..indexer.alignment import Pair, aligned
from .errors import EditRefused

_MOST = 12_000_000  # in steps of about a microsecond; counted, so that the answer is the same on every machine
_CHARACTERS_IN_A_STEP = 200


class Effort:
    def __init__(self) -> None:
        self._spent = 0

    def spend(self, *, lines: int = 0, characters: int = 0) -> None:
        """For handling so many lines one by one, and searching or copying so many characters."""
        self._spent += lines + characters // _CHARACTERS_IN_A_STEP
        if self._spent > _MOST:
            raise EditRefused("the edit takes too much searching; split it, or send a diff with exact line numbers")


def common_lines(old: Sequence[str], new: Sequence[str], effort: Effort) -> list[Pair]:
    """As `kept_lines`, but refuses the edit that `effort` is counted for once it is spent."""

    def may_spend(steps: int) -> bool:
        effort.spend(lines=steps)
        return True

    return sorted(aligned(old, new, may_spend))
