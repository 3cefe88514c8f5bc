"""Who owns a file, by CODEOWNERS as GitHub and GitLab read it."""

import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator
from pathlib import Path
from typing import NamedTuple

from ..indexer.checkout.git import git
from ..indexer.text import decode
from .answers import Owner

# The first one found counts. This order agrees with both GitHub's and GitLab's.
_LOCATIONS = (".github/CODEOWNERS", "CODEOWNERS", "docs/CODEOWNERS", ".gitlab/CODEOWNERS")
_LARGEST = 3_000_000  # bytes; GitHub ignores a larger file
_MOST_STARS = 8  # in a pattern; matching backtracks at each
_SECTION = re.compile(r"\^?\[([^\]]+)\](?:\[\d+\])?(?:\s+(.*))?")
_RULE = re.compile(r"((?:\\.|[^\s\\])+)(?:\s+(.*))?")
_OWNER = re.compile(r"@@?[\w./-]+|[^@\s]+@[^@\s]+")


class _Rule(NamedTuple):
    matches: Callable[[str], bool]
    owners: list[str]
    excludes: bool


def owners(root: Path, revision: str | None, paths: Collection[str]) -> list[Owner]:
    """By the file at `revision`, so that a change cannot choose its own owners. The owner of most paths is first."""
    text = _read(root, revision) if revision and paths else ""
    owned: dict[str, set[str]] = defaultdict(set)
    for rules in _sections(text):
        for path in paths:
            matching = [rule for rule in rules if rule.matches(path)]
            if matching and not any(rule.excludes for rule in matching):
                for name in matching[-1].owners:
                    owned[name].add(path)
    ranked = sorted(owned, key=lambda name: (-len(owned[name]), name))
    return [Owner(name=name, paths=sorted(owned[name])) for name in ranked]


def _read(root: Path, revision: str) -> str:
    listed = git(root, "ls-tree", "-z", "--long", "--full-tree", "--end-of-options", revision, *_LOCATIONS) or b""
    entries = (entry.partition("\t") for entry in listed.decode(errors="replace").split("\0"))
    files = {path: fields.split() for fields, _, path in entries if fields.startswith("100")}  # no folder, no link
    for location in _LOCATIONS:
        if location in files:
            _, _, blob, size = files[location]
            content = git(root, "cat-file", "blob", blob) if int(size) < _LARGEST else None
            return decode(content or b"")
    return ""


def _sections(text: str) -> Iterator[list[_Rule]]:
    """Each of GitLab's sections names owners of its own. A file for GitHub is one section."""
    sections: dict[str, list[_Rule]] = defaultdict(list)
    section, defaults = "", []
    for line in map(str.strip, text.split("\n")):
        if line.startswith("#"):
            continue
        if heading := _SECTION.fullmatch(line):
            section, defaults = heading[1].casefold(), _names(heading[2])
        elif (rule := _RULE.fullmatch(line)) and (matches := _matcher(rule[1].removeprefix("!"))):
            sections[section].append(_Rule(matches, _names(rule[2]) or defaults, rule[1].startswith("!")))
    yield from sections.values()


def _names(text: str | None) -> list[str]:
    return [word for word in (text or "").partition("#")[0].split() if _OWNER.fullmatch(word)]


def _matcher(pattern: str) -> Callable[[str], bool] | None:
    from pathspec import GitIgnoreSpec

    if pattern.count("*") > _MOST_STARS:
        return None
    try:
        # Brackets stand for themselves, as in `app/[id]/`.
        spec = GitIgnoreSpec.from_lines([re.sub(r"(?<!\\)([\[\]])", r"\\\1", pattern)])
    except (ValueError, re.error):
        return None
    if pattern.endswith("/*") and "**" not in pattern:
        depth = pattern.lstrip("/").count("/")  # unlike in .gitignore, `docs/*` leaves out the folders in `docs`
        return lambda path: path.count("/") == depth and spec.match_file(path)
    return spec.match_file
