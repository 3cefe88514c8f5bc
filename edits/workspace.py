"""The working tree with an edit made to it in memory. Nothing here writes."""

from __future__ import annotations

import os
import stat
from collections.abc import Iterable
from pathlib import Path

from ..queries.answers import Mention
from .document import Document, Splice
from .errors import EditRefused

LARGEST_EDIT = 20_000_000  # bytes; of an edit, and of a file that one changes
_LONGEST_LINE = 200


class Workspace:
    def __init__(self, root: Path, folder: Path) -> None:
        self.root = root
        self._folder = folder  # where the user stands
        self.before: dict[str, bytes | None] = {}  # every file that was read; None if it is not there
        self.after: dict[str, bytes | None] = {}
        self.origins: dict[str, str] = {}  # where each moved file was
        self.warnings: list[str] = []  # reasons why the result may not be what was meant, or may not work
        self.review: list[Mention] = []  # places that were left as they are, and may have to follow
        self._documents: dict[str, Document] = {}

    def locate(self, typed: str) -> str:
        """A path as an edit or a user gives it, from the root. It is refused if it leads where we must not write."""
        given = Path(typed.replace("\\", "/"))
        file = Path(os.path.realpath(self._folder / given))
        if not file.is_relative_to(self.root) or ".git" in file.relative_to(self.root).parts:
            raise EditRefused(f"{typed} is outside the repository, or in .git")
        return file.relative_to(self.root).as_posix()

    def read(self, path: str) -> bytes | None:
        """With the changes made so far."""
        if path not in self.before:
            self.before[path] = self._from_disk(path)
        return self.after.get(path, self.before[path])

    def document(self, path: str) -> Document:
        if (data := self.read(path)) is None:
            raise EditRefused(f"there is no file {path}")
        if path not in self._documents or self._documents[path].data is not data:
            self._documents[path] = Document(path, data)
        return self._documents[path]

    def write(self, path: str, data: bytes | None) -> None:
        """None deletes the file."""
        self.read(path)
        self.after[path] = data

    def splice(self, path: str, splices: Iterable[Splice]) -> None:
        self.write(path, self.document(path).spliced(splices))

    def move(self, source: str, target: str) -> None:
        if (data := self.read(source)) is None:
            raise EditRefused(f"there is no file {source}")
        self.write(source, None)
        self.write(target, data)
        self.origins[target] = self.origins.pop(source, source)

    def changed(self) -> list[str]:
        return sorted(path for path, data in self.after.items() if data != self.before[path])

    def place(self, path: str, line: int, kind: str) -> Mention:
        """A line as it reads now, for `review` or a refusal."""
        text = self.document(path).line(line).strip()[:_LONGEST_LINE].encode(errors="replace").decode()
        return Mention(path=path, line=line, kind=kind, text=text)

    def _from_disk(self, path: str) -> bytes | None:
        try:
            status = (self.root / path).lstat()
        except FileNotFoundError:
            return None
        if not stat.S_ISREG(status.st_mode):
            raise EditRefused(f"{path} is not a regular file")
        if status.st_size > LARGEST_EDIT:
            raise EditRefused(f"{path} is larger than {LARGEST_EDIT // 1_000_000} MB")
        return (self.root / path).read_bytes()
