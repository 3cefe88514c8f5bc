"""A settings file that git does not keep may hold secrets, so what a hook says unasked quotes nothing from it."""

import re
from typing import TypeVar

from msgspec.structs import replace

from ..indexer.checkout.worktree import WorkTree
from ..indexer.sources.kinds import is_source
from .answers import Affected, Break, Change, Diff, Unverified

_Place = TypeVar("_Place", Affected, Break, Unverified)
_MARKUP = (".html", ".htm", ".vue", ".svelte", ".astro", ".mdx")
_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
_SETTINGS = re.compile(
    r"\w*(?:settings?|config(?:uration)?s?|secrets?|credentials?)|conf|cfg|creds|env|environments?|keys|local"
)


def is_local_settings(worktree: WorkTree, path: str) -> bool:
    """Code counts by its name or its folder, as `local_settings.py` and `config/dev.js` do. Other files all count."""
    if is_source(path) or path.endswith(_MARKUP):
        words = _WORD.findall("/".join(path.split("/")[-3:]))
        if not any(_SETTINGS.fullmatch(word.lower()) for word in words):
            return False
    return path in worktree.local


def without_local_values(worktree: WorkTree, diff: Diff) -> Diff:
    """The places stay, without their text."""

    def place(each: _Place) -> _Place:
        path = each.site.path if isinstance(each, Affected) else each.path
        return replace(each, text="") if is_local_settings(worktree, path) else each

    def change(each: Change) -> Change:
        is_local = is_local_settings(worktree, each.path)
        return replace(each, signature=each.name, previous_signature=None) if is_local else each

    return replace(
        diff,
        breaks=[place(each) for each in diff.breaks],
        uncertain=[place(each) for each in diff.uncertain],
        unverified=[place(each) for each in diff.unverified],
        dependents=[place(each) for each in diff.dependents],
        changes=[change(each) for each in diff.changes],
    )
