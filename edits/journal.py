"""The record of one write, with both versions of each file. docs/edits.md has its format."""

from __future__ import annotations

import os
import sys
from pathlib import Path
from typing import Annotated

import msgspec

from .errors import EditRefused
from .stored import converted

FORMAT = 1

_Mode = Annotated[int, msgspec.Meta(ge=0, le=0o7777)]


class JournalStep(msgspec.Struct, frozen=True):
    path: str
    old: bytes | None  # None if the file is not there
    new: bytes | None
    old_mode: _Mode | None = None
    new_mode: _Mode | None = None  # None keeps the mode that the file has

    def reverse(self) -> JournalStep:
        is_mode_lost = self.new is None or self.new_mode is not None
        return JournalStep(self.path, self.new, self.old, self.new_mode, self.old_mode if is_mode_lost else None)


class Journal(msgspec.Struct, frozen=True):
    format: int
    token: Annotated[str, msgspec.Meta(pattern=r"\A[0-9a-f]{1,32}\Z")]  # in the names of its temporary files
    steps: list[JournalStep]
    made: list[str]  # the folders that the write makes, outermost first
    emptied: list[str]  # those that it removes
    is_undo: bool


def load(file: Path) -> Journal | None:
    try:
        value = msgspec.json.decode(file.read_bytes())
    except FileNotFoundError:
        return None
    except (OSError, ValueError) as error:
        raise EditRefused(f"the journal {file} cannot be read: {error}") from None
    return converted(value, Journal, FORMAT, f"the journal {file}")


def save(journal: Journal, file: Path) -> None:
    """Whole or not at all. It holds the text of files that others may not be allowed to read."""
    draft = file.with_suffix(".tmp")
    try:
        write_new(draft, msgspec.json.encode(journal), 0o600)
        os.replace(draft, file)
    finally:
        draft.unlink(missing_ok=True)
    sync_folder(file.parent)


def write_new(file: Path, data: bytes, mode: int) -> None:
    """Never through a link, and on the disk when this returns. The umask applies to the mode."""
    file.unlink(missing_ok=True)
    with open(file, "xb", opener=lambda name, flags: os.open(name, flags, mode)) as stream:
        stream.write(data)
        stream.flush()
        os.fsync(stream.fileno())


def sync_folder(folder: Path) -> None:
    """A new name lasts through a loss of power only once its folder is on the disk."""
    if sys.platform != "win32":
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
