"""What a Codex patch replaced, once it has been applied."""

import contextlib
import re
from collections.abc import Iterator
from pathlib import Path

from ...edits.errors import EditRefused
from ...edits.formats.codex import BEGIN, END, FileSection, sections_of
from ...edits.formats.edit import joined
from .events import FileEdit, Replacement


def edits(patch: str, folder: Path) -> list[FileEdit]:
    """An added file may have overwritten another, so it is not taken to be new."""
    return [
        FileEdit(folder / each.path, tuple(_replacements(each)), moved_to=folder / each.target if each.target else None)
        for each in sections_of(f"{patch.partition(BEGIN)[2]}\n{END}")
    ]


def edits_in_command(command: str, folder: Path) -> list[FileEdit]:
    """For `cd shop && apply_patch <<'EOF'`."""
    start = command.partition(BEGIN)[0]
    moved = re.search(r"""\bcd +(['"]?)([^\n;&]{1,500}?)\1 *&&""", start[:2000])
    return edits(command, folder / moved[2] if moved else folder)


def _replacements(section: FileSection) -> Iterator[Replacement]:
    with contextlib.suppress(EditRefused):  # an agent may accept more than Codex does; the file is judged all the same
        for hunk in section.hunks() if section.verb == "Update" else ():
            # With a line break at both ends, only whole lines match.
            old, new = ("\n" + joined(lines) for lines in (hunk.old, hunk.new))
            if old.endswith("\n\n") and new.endswith("\n\n"):  # a blank line may only set the next chunk apart
                old, new = old[:-1], new[:-1]
            if old != new:
                yield Replacement(old, new, hunk.heading.strip() if old.strip() else "")
