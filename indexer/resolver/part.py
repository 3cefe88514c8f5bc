"""What the parts of the evaluator, and of a language's own look-ups, have in common."""

from __future__ import annotations

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from .evaluator import Evaluator


class Part:
    """Its methods may be `memoized`."""

    def __init__(self, evaluator: Evaluator) -> None:
        self.evaluator = evaluator
        self.view = evaluator.view
        self.memo = evaluator.memo
