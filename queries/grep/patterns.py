"""From a pattern to a search that ends in time. The standard library's engine cannot be stopped; `regex` can."""

import math
import re

import regex

from ...graph.errors import ImpactError
from .search import MatchSpan

_LONGEST = 10_000
_MOST_REPEATS = 100_000  # the engine writes out what must be repeated, before any clock runs


class BadPattern(ImpactError, ValueError):
    """A pattern is not a regular expression that can be searched for."""


class Pattern:
    def __init__(self, text: str, ignore_case: bool, fixed: bool) -> None:
        if not text or "\n" in text or len(text) > _LONGEST:
            raise BadPattern(f"a pattern is one line, of 1 to {_LONGEST} characters")
        if not fixed and _repeats(text) > _MOST_REPEATS:
            raise BadPattern("the pattern repeats too much")
        self.text = text
        self.needle = text if not ignore_case and (fixed or text.isidentifier()) else ""  # is in every match
        try:
            self._compiled = regex.compile(regex.escape(text) if fixed else text, regex.M | (regex.I * ignore_case))
        except (regex.error, ValueError, RecursionError, OverflowError) as error:
            raise BadPattern(f"the pattern is no regular expression ({error}); search for it as fixed text") from None

    def find(self, text: str, at: int, seconds: float) -> MatchSpan | None:
        return self._compiled.search(text, at, timeout=seconds)


def _repeats(pattern: str) -> int:
    """An upper bound. Only a repeated group multiplies what is repeated inside it."""
    counts = [(bool(group), max(int(least[:12]), 1)) for group, least in re.findall(r"(\)?)\s*\{(\d+)", pattern)]
    return math.prod(n for is_group, n in counts if is_group) * max(sum(n for is_group, n in counts if not is_group), 1)
