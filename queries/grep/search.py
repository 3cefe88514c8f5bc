"""Finds the lines that match."""

import time
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple, Protocol

from ...indexer.checkout.objects import NOT_FETCHED
from ...indexer.checkout.worktree import LARGEST_FILE, TOO_LARGE, WorkTree
from ...indexer.text import encodable
from ..answers import Problem
from .files import text_in

LONGEST_SEARCH = 10  # seconds
_EXCERPT, _LEAD = 150, 50  # characters


class MatchSpan(Protocol):
    def span(self) -> tuple[int, int]: ...


Finder = Callable[[str, int, float], MatchSpan | None]
"""The first match in a text from a position on. After so many seconds it may raise `TimeoutError`."""


class Found(NamedTuple):
    path: str
    line: int
    start: int  # within the line
    end: int
    text: str


class SearchResult(NamedTuple):
    found: list[Found]
    total: int
    files: int
    complete: bool
    skipped: list[Problem]


def search(
    worktree: WorkTree,
    paths: Sequence[str],
    find: Finder,
    limit: int,
    needle: str = "",
    is_prized: Callable[[Found], bool] = lambda found: False,
) -> SearchResult:
    """Files without `needle` are passed over. Prized lines come first, and the others in the order of `paths`."""
    deadline = time.monotonic() + LONGEST_SEARCH
    kept: dict[bool, list[Found]] = {True: [], False: []}
    total, files, complete, skipped = 0, set[str](), True, []
    try:
        for path, size, _, _ in worktree.regular_files(paths):
            text = None if size > LARGEST_FILE else text_in(worktree, path)
            failure = NOT_FETCHED if path in worktree.left_out else "it cannot be read"
            path = encodable(path)
            if text is None:
                skipped.append(Problem(path=path, reason=TOO_LARGE if size > LARGEST_FILE else failure))
            for found in _lines(path, text, find, deadline) if text and needle in text else ():
                total += 1
                files.add(path)
                if len(group := kept[is_prized(found)]) < limit:
                    group.append(found)
    except TimeoutError:
        complete = False
    return SearchResult([*kept[True], *kept[False]][:limit], total, len(files), complete, skipped)


def _lines(path: str, text: str, find: Finder, deadline: float) -> Iterator[Found]:
    """The whole text is searched at once, which is far quicker than a search of each line."""
    at, number = 0, 1
    while at < len(text):
        if (seconds := deadline - time.monotonic()) <= 0:
            raise TimeoutError
        if (match := find(text, at, seconds)) is None:
            return
        start, end = match.span()
        first = max(text.rfind("\n", at, start) + 1, at)
        if first == len(text):
            return
        last = text.find("\n", start) % (len(text) + 1)
        number += text.count("\n", at, first)
        line = text[first:last]
        # A match that runs over the line's end counts only if the line has one of its own.
        if end <= last:
            yield Found(path, number, start - first, end - first, line)
        elif match := find(line, 0, seconds):
            yield Found(path, number, *match.span(), line)
        at, number = last + 1, number + 1


def excerpt(found: Found) -> str:
    """The line, or of a long one the part around the match."""
    if len(line := found.text.strip()) <= _EXCERPT:
        return line
    start = max(found.start - _LEAD, 0)
    part = found.text[start : start + _EXCERPT].strip()
    return ("..." if found.text[:start].strip() else "") + part + ("..." if start + _EXCERPT < len(found.text) else "")
