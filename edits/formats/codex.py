"""Codex's `apply_patch`."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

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


def parse(text: str, path: str | None) -> Edit:
    lines = lines_of(plain(text))
    sections: list[tuple[int, str, str, list[str]]] = []
    is_open = False
    for at, line in enumerate(lines):
        # In an update, a marker after a space is context.
        marker = line.rstrip() if sections and sections[-1][1] == "Update" and is_open else line.strip()
        if header := _SECTION.fullmatch(marker):
            sections.append((at, header[1], header[2].strip(), []))
            is_open = True
        elif marker.startswith(END):
            is_open = False
        elif is_open:
            sections[-1][3].append(line)
    if is_open:
        raise EditRefused(f"the patch has no `{END}`, so it may have been cut short")
    return Edit([step for section in sections for step in _steps(*section)])


def _steps(header: int, verb: str, path: str, body: list[str]) -> Iterator[Step]:
    if verb == "Update":
        target = body[0].removeprefix(_MOVE).strip() if body and body[0].startswith(_MOVE) else ""
        if not (hunks := list(_chunks(body[bool(target) :], header + 1 + bool(target)))):
            raise malformed(header, path, "an update needs a chunk, even to move a file")
        yield PatchFile(path, hunks, Placement.ONWARD)
        if target:
            yield MoveFile(path, target, overwrites=True)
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
