"""Which of the faults that are found after a change were not there before it."""

from collections import Counter
from collections.abc import Callable, Hashable, Sequence
from typing import TypeVar

_Fault = TypeVar("_Fault")


def only_in(
    now: list[_Fault], before: list[_Fault], likenesses: Sequence[Callable[[_Fault], Hashable]]
) -> list[_Fault]:
    """Each old fault excuses one that is like it. The closest likeness comes first."""
    for likeness in likenesses:
        now, before = _unmatched(now, before, likeness), _unmatched(before, now, likeness)
    return now


def _unmatched(own: list[_Fault], others: list[_Fault], likeness: Callable[[_Fault], Hashable]) -> list[_Fault]:
    spare, left = Counter(map(likeness, others)), []
    for each in own:
        spare[key := likeness(each)] -= 1
        if spare[key] < 0:
            left.append(each)
    return left
