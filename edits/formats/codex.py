"""Codex's `apply_patch`."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ...indexer.text import plain
from ..errors import EditRefused
from .edit import (
    DeleteFile,
    Edit,
    Hunk,
    MoveFile,
    PatchFile,
    Placement,
    Step,
    WriteFile,
    joined,
    lines_of,
    malformed,
    sides,
)

BEGIN, END = "*** Begin Patch", "*** End Patch"
_SECTION = re.compile(r"\*\*\* (Add|Delete|Update) File: (.+)")
_MOVE, _END_OF_FILE = "*** Move to: ", "*** End of File"


class FileSection(NamedTuple):
    """A header such as `*** Update File: a.py`, with the lines below it."""

    header: int  # the index of its line
    verb: str
    path: str
    body: list[str]

    @property
    def target(self) -> str:
        """Where an updated file moves to. Empty if it stays."""
        return self.body[0].removeprefix(_MOVE).strip() if self.body and self.body[0].startswith(_MOVE) else ""

    def hunks(self) -> list[Hunk]:
        start = 1 if self.target else 0
        return list(_chunks(self.body[start:], self.header + 1 + start))


def parse(text: str, path: str | None) -> Edit:
    return Edit([step for section in sections_of(text) for step in _steps(section)])


def sections_of(text: str) -> list[FileSection]:
    sections: list[FileSection] = []
    is_open = False
    for at, line in enumerate(lines_of(plain(text))):
        # In an update, a marker after a space is context.
        marker = line.rstrip() if is_open and sections[-1].verb == "Update" else line.strip()
        if header := _SECTION.fullmatch(marker):
            sections.append(FileSection(at, header[1], header[2].strip(), []))
            is_open = True
        elif marker.startswith(END):
            is_open = False
        elif is_open:
            sections[-1].body.append(line)
    if is_open:
        raise EditRefused(f"the patch has no `{END}`, so it may have been cut short")
    return sections


def _steps(section: FileSection) -> Iterator[Step]:
    header, verb, path, body = section
    if verb == "Update":
        if not (hunks := section.hunks()):
            raise malformed(header, path, "an update needs a chunk, even to move a file")
        yield PatchFile(path, hunks, Placement.ONWARD)
        if section.target:
            yield MoveFile(path, section.target, overwrites=True)
        return
    while body and not body[-1].strip():
        body.pop()
    for at, line in enumerate(body, header + 1):
        if verb == "Delete" or not line.startswith("+"):
            raise malformed(at, line, "an added file has only lines that start with +, and a deleted one has none")
    yield DeleteFile(path) if verb == "Delete" else WriteFile(path, joined(line[1:] for line in body), "warn")


def _chunks(body: Sequence[str], first: int) -> Iterator[Hunk]:
    heading: str | None = None
    rows: list[str] = []
    for at, line in enumerate(body, first):
        opens, ends_file = line.rstrip() == "@@" or line.startswith("@@ "), line.rstrip() == _END_OF_FILE
        if opens or ends_file:
            if rows:
                yield Hunk(*sides(rows), heading=heading or "", at_end=ends_file)
            elif heading is not None:
                raise malformed(at, line, "the chunk before it has no lines")
            heading, rows = line[3:] if opens and line[3:].strip() else "" if opens else None, []
        elif line[:1] not in ("", " ", "-", "+"):
            raise malformed(at, line, "a line of a chunk starts with a space, - or +")
        elif line or rows or heading is not None:
            rows.append(line)
    if rows:
        yield Hunk(*sides(rows), heading=heading or "")
    elif heading is not None:
        raise malformed(first + len(body) - 1, body[-1], "the chunk has no lines")
