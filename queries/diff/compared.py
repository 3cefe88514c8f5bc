"""Two versions of the repository, and how they differ."""

from __future__ import annotations

from typing import NamedTuple

from ...indexer.versions.version import Version
from ..tree import Tree
from .changes import Edit


class Compared(NamedTuple):
    before: Version
    after: Version
    old_tree: Tree
    new_tree: Tree
    changed: list[str]  # every path that differs, of whatever kind
    edits: list[Edit]
    unread: dict[str, str]  # the changed files whose symbols were not compared, and why
