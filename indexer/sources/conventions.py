"""What a project's test runners are told to collect, beyond what they do by default."""

from __future__ import annotations

import contextlib
import fnmatch
import functools
import re
from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING

from msgspec import Struct, structs

from ..languages import LANGUAGES
from .text import Unreadable, source_text

if TYPE_CHECKING:
    from ..checkout.worktree import WorkTree

_SLOWEST_MATCH = 1  # seconds


class Conventions(Struct, frozen=True):
    globs: tuple[str, ...] = ()  # for files, from the root, with braces and with groups such as `?(c|m)`
    regexes: tuple[str, ...] = ()  # to search for in the path of a file, after a slash that stands for the root
    classes: tuple[str, ...] = ()  # prefixes or wildcard patterns, for the names of suites
    functions: tuple[str, ...] = ()  # and for those of tests

    def __or__(self, other: Conventions) -> Conventions:
        pairs = zip(structs.astuple(self), structs.astuple(other), strict=True)
        return Conventions(*(tuple(sorted({*ours, *theirs})) for ours, theirs in pairs))

    def matches(self, path: str) -> bool:
        return bool(self.globs or self.regexes) and _path_matcher(self.globs, self.regexes)(path)


def find_conventions(worktree: WorkTree, indexed: Mapping[str, str]) -> Conventions:
    """`indexed` has the language of each file. Only those count, so that the result holds while the index is fresh."""
    from .freshness import LARGEST_FILE

    patterns = {name: re.compile(language.test_settings) for name, language in LANGUAGES.items()}
    paths = [path for path, name in indexed.items() if patterns[name].fullmatch(path.rpartition("/")[2])]
    found = Conventions()
    for path, size, *_ in worktree.regular_files(paths):
        if size <= LARGEST_FILE and (read := LANGUAGES[indexed[path]].conventions):
            with contextlib.suppress(Unreadable):
                found |= read(path, source_text(path, worktree.read(path) or b""))
    return found


def is_named(name: str, patterns: Sequence[str]) -> bool:
    return any(name.startswith(each) or fnmatch.fnmatchcase(name, each) for each in patterns)


@functools.lru_cache(maxsize=64)
def _path_matcher(globs: tuple[str, ...], regexes: tuple[str, ...]) -> Callable[[str], bool]:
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
