"""What a project's test runners are told to collect, beyond what they do by default."""

from __future__ import annotations

import fnmatch
from collections.abc import Sequence

from msgspec import Struct, structs

from .globs import path_matcher


class Conventions(Struct, frozen=True):
    globs: tuple[str, ...] = ()  # for files, from the root, with braces and with groups such as `?(c|m)`
    regexes: tuple[str, ...] = ()  # to search for in the path of a file, after a slash that stands for the root
    classes: tuple[str, ...] = ()  # prefixes or wildcard patterns, for the names of suites
    functions: tuple[str, ...] = ()  # and for those of tests

    def __or__(self, other: Conventions) -> Conventions:
        pairs = zip(structs.astuple(self), structs.astuple(other), strict=True)
        return Conventions(*(tuple(sorted({*ours, *theirs})) for ours, theirs in pairs))

    def matches(self, path: str) -> bool:
        return bool(self.globs or self.regexes) and path_matcher(self.globs, self.regexes)(path)


def is_named(name: str, patterns: Sequence[str]) -> bool:
    return any(name.startswith(each) or fnmatch.fnmatchcase(name, each) for each in patterns)
