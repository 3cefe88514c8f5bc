"""Patterns for paths, in the two syntaxes that settings use: that of `.gitignore`, and the globs of JavaScript."""

from __future__ import annotations

import functools
from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from pathspec import GitIgnoreSpec

_SLOWEST_MATCH = 1  # seconds


def gitignore_spec(patterns: Iterable[str]) -> GitIgnoreSpec:
    """Raises `ValueError` for a pattern that is not valid."""
    from pathspec import GitIgnoreSpec

    return GitIgnoreSpec.from_lines([pattern.removeprefix("./") for pattern in patterns])


@functools.lru_cache(maxsize=64)
def path_matcher(globs: tuple[str, ...], regexes: tuple[str, ...]) -> Callable[[str], bool]:
    """A pattern that cannot be compiled, or takes too long, matches nothing."""
    import regex

    patterns = []
    for each in (*(written for glob in globs for written in _translated(glob)), *regexes):
        try:
            patterns.append(regex.compile(each))
        except (regex.error, RecursionError, OverflowError):
            continue

    def matches(path: str) -> bool:
        for pattern in list(patterns):
            try:
                if pattern.search(f"/{path}", timeout=_SLOWEST_MATCH):
                    return True
            except TimeoutError:
                patterns.remove(pattern)
        return False

    return matches


def _translated(pattern: str) -> list[str]:
    from wcmatch import glob

    flags = glob.GLOBSTAR | glob.BRACE | glob.EXTGLOB | glob.DOTGLOB | glob.FORCEUNIX
    try:
        return list(glob.translate(f"/{pattern}", flags=flags)[0])
    except Exception:  # it has no public error for braces that expand without end
        return []
