"""What a language is told about a file that moves, and what it answers."""

import functools
import posixpath
from abc import ABC, abstractmethod
from collections.abc import Collection, Iterable
from typing import NamedTuple, Protocol

from tree_sitter import Node

from ....graph.model import FileRow
from ...resolver.linker import Linker
from ...resolver.links import Resolved
from ...resolver.view import View


class Sources(Protocol):
    """One version of the repository."""

    view: View
    digests: dict[str, int]  # by path

    @functools.cached_property
    def linker(self) -> Linker: ...

    def file(self, path: str) -> FileRow | None: ...

    def unlike_index(self) -> set[str]: ...

    def text(self, path: str) -> str: ...

    def resolve(self, paths: Collection[str]) -> list[Resolved]: ...


class CannotMove(Exception):
    """No change to imports makes this move right, for the reason given."""


class Move(NamedTuple):
    source: str
    target: str
    before: Sources
    after: Sources  # the file is at its target, and no import is mended yet
    users: Collection[str]  # the other files that use it
    warnings: list[str]

    def moved(self, path: str) -> str:
        return self.target if path == self.source else path


class TextEdit(NamedTuple):
    """Puts `text` in the place of these bytes of a file's code."""

    start: int
    end: int
    text: str


class ImportFixer(ABC):
    """Making one, or asking it, may raise `CannotMove`. Paths are those before the move."""

    @abstractmethod
    def __init__(self, move: Move) -> None: ...

    def further_files(self) -> Collection[str]:
        """Those that need an edit though they do not name the file that moves."""
        return ()

    def manifest(self, path: str, code: bytes) -> Iterable[TextEdit]:
        """Manifests are mended first, since they decide where imports lead."""
        return ()

    @abstractmethod
    def code(self, path: str, root: Node) -> Iterable[TextEdit]: ...


def replacing(node: Node, text: str) -> TextEdit:
    return TextEdit(node.start_byte, node.end_byte, text)


def relative_path(folder: str, path: str) -> str:
    return posixpath.relpath(path or ".", folder or ".")
