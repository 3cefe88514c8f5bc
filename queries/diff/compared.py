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

    def origin_of(self, path: str) -> str:
        """The path that a file had before the change."""
        if self.old_tree.has(path):
            return path
        moves = (each.before for each in self.edits if each.change == "moved" and each.row.id == path)
        if moved := next(moves, None):
            return moved.path
        gone = (each for each in self.changed if not self.new_tree.has(each))
        return next((each for each in gone if self.old_tree.text(each) == self.new_tree.text(path)), path)
