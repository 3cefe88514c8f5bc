"""One file of settings: what it holds, what it should hold, and the step between them."""

import contextlib
import os
import shutil
from collections.abc import Sequence
from pathlib import Path

from ...edits.unified import unified_hunks
from ...indexer.alignment import differences
from ...indexer.text import BOM
from .entries import LeftAlone, SettingsEntry
from .receipts import Receipt


class SettingsFile:
    """A text of None is a file that is not there. `root` is the repository's, for a file that must be inside it."""

    def __init__(self, path: Path, entries: Sequence[SettingsEntry], receipts: Path, root: Path | None) -> None:
        self._path = Path(os.path.realpath(path))  # a link stays a link
        if root and not self._path.is_relative_to(root):
            raise LeftAlone("a link leads out of the repository")
        if root and ".git" in (part.lower() for part in self._path.relative_to(root).parts):
            raise LeftAlone("a link leads into git's own folder")
        self._entries = entries
        self._root = root
        self._is_linked = self._path != path
        self._receipt = Receipt(receipts, self._path)
        self.text = self._read()

    def with_entries(self) -> str:
        mark, text = _split(self.text or "")
        for entry in self._entries:
            text = entry.add(text)
        return mark + text

    def without_entries(self) -> str | None:
        if self.text is None or (stripped := self._stripped(self.text)) == self.text:
            return self.text
        original = self._receipt.original(stripped)
        return stripped or None if original is None else original

    def diff(self, text: str | None, name: str) -> str:
        old, new = ([f"{line}\n" for line in (each or "").splitlines()] for each in (self.text, text))
        # Without context: such files hold keys, which should not end up in a log.
        hunks = "".join(unified_hunks(old, new, differences(old, new), context=0))
        return f"--- {name}\n+++ {name}\n{hunks[:-1]}" if hunks else ""

    def install(self, text: str) -> None:
        stripped, original = self._stripped(text), self.without_entries()  # an earlier run may have added some
        self._write(text)
        if original is None or (stripped and stripped == original):
            self._receipt.discard()
        else:
            self._receipt.keep(stripped, original)

    def uninstall(self, text: str | None) -> None:
        if text is not None:
            self._write(text)
        else:
            self._path.unlink()
            self._remove_empty_folders()
        self._receipt.discard()

    def _stripped(self, text: str) -> str:
        mark, text = _split(text)
        for entry in reversed(self._entries):
            text = entry.remove(text)
        return mark + text

    def _read(self) -> str | None:
        if not os.path.lexists(self._path):
            return None
        if not self._path.is_file():
            raise LeftAlone("it is not a regular file")
        try:
            return self._path.read_bytes().decode()
        except UnicodeDecodeError:
            raise LeftAlone("it is not in UTF-8") from None

    def _write(self, text: str) -> None:
        """In one step, since the agent may be reading it."""
        exists = self.text is not None
        if exists and not os.access(self._path, os.W_OK):
            raise LeftAlone("it is read-only")
        self._path.parent.mkdir(parents=True, exist_ok=True)
        draft = self._path.with_name(f"{self._path.name}.{os.urandom(4).hex()}.tmp")
        mode = 0o666 if self._root and not exists else 0o600
        try:
            with open(draft, "xb", opener=lambda path, flags: os.open(path, flags, mode)) as stream:
                stream.write(text.encode())
            if exists:
                shutil.copymode(self._path, draft)
            draft.replace(self._path)
        finally:
            draft.unlink(missing_ok=True)

    def _remove_empty_folders(self) -> None:
        if self._root and not self._is_linked:
            with contextlib.suppress(OSError):
                for folder in self._path.relative_to(self._root).parents[:-1]:
                    (self._root / folder).rmdir()


def _split(text: str) -> tuple[str, str]:
    return BOM if text.startswith(BOM) else "", text.removeprefix(BOM)
