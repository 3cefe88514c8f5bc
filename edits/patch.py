"""Writes an edit as git would print it."""

import io
import os
from collections.abc import Iterator

from ..indexer.alignment import Difference, differences
from ..queries.answers import FileChange
from .document import Document
from .errors import EditRefused
from .unified import unified_hunks
from .workspace import Workspace

_CONTEXT = 3  # lines


def patch_of(workspace: Workspace) -> tuple[str, list[FileChange]]:
    changed = workspace.changed()
    gone = {path for path in changed if workspace.after[path] is None}
    moves = {
        path: origin
        for path, origin in workspace.origins.items()
        if origin in gone and workspace.before[path] is None and workspace.after[path] is not None
    }
    moved = set(moves.values())
    text, files = [], []
    for path in (each for each in changed if each not in moved):
        source = moves.get(path, path)
        before, after = workspace.before[source], workspace.after[path]
        change = "moved" if path in moves else "added" if before is None else "removed" if after is None else "modified"
        old, new = _lines(source, before), _lines(path, after)
        names = _name("a", source, before), _name("b", path, after)
        found = [] if old is None or new is None else differences(old, new)
        text += _header(workspace, change, source, path)
        if path in workspace.hidden:
            text.append(f"Files {names[0].rstrip()} and {names[1].rstrip()} differ, and git ignores them\n")
        elif old is not None and new is not None and found:
            text += [f"--- {names[0]}\n+++ {names[1]}\n", *unified_hunks(old, new, found, _CONTEXT)]
        elif (before or b"") != (after or b""):
            text.append(f"Binary files {names[0].rstrip()} and {names[1].rstrip()} differ\n")
        files.append(
            FileChange(
                path=path,
                change=change,
                previous_path=moves.get(path),
                added=sum(each.new_end - each.new_start for each in found),
                removed=sum(each.end - each.start for each in found),
            )
        )
    return "".join(text), files


def changed_lines(workspace: Workspace, path: str) -> list[Difference]:
    """Between a changed text file and what it, or its origin, was."""
    sides = workspace.before[workspace.origins.get(path, path)], workspace.after[path]
    return differences(*(Document(path, data or b"").text.split("\n") for data in sides))


def _lines(path: str, data: bytes | None) -> list[str] | None:
    """With their ends, and with the byte order mark of UTF-8, as git sees them. None for a binary file."""
    try:
        document = Document(path, data or b"")
    except EditRefused:
        return None
    mark = document.mark if document.encoding == "utf-8" else ""
    text = document.raw.encode(errors="surrogateescape").decode(errors="replace")
    return None if "\0" in text else io.StringIO(mark + text, newline="\n").readlines()


def _name(side: str, path: str, data: bytes | None) -> str:
    """A tab shows where a name with a blank ends."""
    return "/dev/null" if data is None else f"{side}/{path}\t" if " " in path else f"{side}/{path}"


def _header(workspace: Workspace, change: str, source: str, path: str) -> Iterator[str]:
    yield f"diff --git a/{source} b/{path}\n"
    if change == "moved":
        yield f"rename from {source}\nrename to {path}\n"
    elif change == "added":
        yield "new file mode 100644\n"
    elif change == "removed":
        is_program = os.name == "posix" and os.access(workspace.root / path, os.X_OK)
        yield f"deleted file mode {100755 if is_program else 100644}\n"
