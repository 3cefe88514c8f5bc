"""What a project's test runners are told to collect, beyond what they do by default.

Every query reads this, so it looks only near the root, and parses only a file that has such a setting.
"""

from __future__ import annotations

import fnmatch
import functools
import os
import posixpath
import re
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from msgspec import Struct, structs

from .languages import LANGUAGES
from .text import Unreadable, source_text

_DEEPEST_SETTINGS = 2  # folders below the root, as in `packages/web/`
_FOREIGN_FOLDERS = ("node_modules", "venv", "vendor", "target", "build", "dist", "__pycache__")
_LARGEST_FILE = 5_000_000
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


def find_conventions(root: Path) -> Conventions:
    found = Conventions()
    for path, language in _settings_files(root, "", _DEEPEST_SETTINGS):
        if read := LANGUAGES[language].conventions:
            found |= read(path, read_within(root, path))
    return found


def is_named(name: str, patterns: Sequence[str]) -> bool:
    return any(name.startswith(each) or fnmatch.fnmatchcase(name, each) for each in patterns)


def joined_folder(folder: str, relative: str) -> str:
    """A folder that a settings file in `folder` names."""
    path = posixpath.normpath(posixpath.join(folder, relative.replace("\\", "/")))
    return "" if path == "." else f"{path}/"


def read_within(root: Path, path: str) -> str:
    """Empty for a file that is not there, cannot be read, or leads out of the repository."""
    try:
        file = Path(os.path.realpath(root / path))
        if not file.is_relative_to(root) or not file.is_file() or file.stat().st_size > _LARGEST_FILE:
            return ""
        return source_text(path, file.read_bytes())
    except (OSError, Unreadable):
        return ""


_SETTINGS_FILE = re.compile("|".join(f"(?P<{name}>{each.test_settings})" for name, each in LANGUAGES.items()))


def _settings_files(root: Path, folder: str, depth: int) -> Iterator[tuple[str, str]]:
    try:
        with os.scandir(root / folder) as listing:
            entries = list(listing)
    except OSError:
        return
    for entry in entries:
        if not entry.is_dir(follow_symlinks=False):
            if (match := _SETTINGS_FILE.fullmatch(entry.name)) and match.lastgroup:
                yield folder + entry.name, match.lastgroup
        elif depth and entry.name.isprintable() and entry.name[0] != "." and entry.name not in _FOREIGN_FOLDERS:
            yield from _settings_files(root, f"{folder}{entry.name}/", depth - 1)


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
