"""Two versions of the repository, and how they differ."""

from dataclasses import dataclass
from enum import Enum, auto
from functools import cached_property
from typing import NamedTuple

from ...indexer.pipeline.versions.version import Version
from ..tree import Tree
from .changes import SymbolEdit


class Obstacle(Enum):
    EXCLUDED = auto()
    MINIFIED = auto()
    SUBMODULE = auto()
    OTHER = auto()


class Unread(NamedTuple):
    """Why the symbols of a changed file were not compared."""

    reason: str
    obstacle: Obstacle = Obstacle.OTHER


@dataclass(frozen=True)
class Compared:
    before: Version
    after: Version
    old_tree: Tree
    new_tree: Tree
    changed: list[str]  # every path that differs, of whatever kind
    edits: list[SymbolEdit]
    unread: dict[str, Unread]

    def origin_of(self, path: str) -> str:
        """The path that a file had before the change."""
        if self.old_tree.has(path):
            return path
        return self._moved.get(path) or self._gone_by_text.get(self.new_tree.text(path), path)

    @cached_property
    def _moved(self) -> dict[str, str]:
        return {each.row.id: each.before.path for each in self.edits if each.before and each.change == "moved"}

    @cached_property
    def _gone_by_text(self) -> dict[str, str]:
        return {self.old_tree.text(path): path for path in reversed(self.changed) if not self.new_tree.has(path)}
