"""A file as the editor has it, beside the saved one that the index describes."""

from __future__ import annotations

import difflib
import re
from functools import cached_property
from pathlib import Path

from lsprotocol import types

from ...indexer.text import Unreadable, encoding_of, source_text

_UNITS = {"utf-8": ("utf-8", 1), "utf-16": ("utf-16-le", 2), "utf-32": ("utf-32-le", 4)}
_WORD = re.compile(r"[#$\w]+")


class Buffer:
    """Lines and columns start at 1 and count characters, as in answers. Positions are the protocol's."""

    def __init__(self, file: Path, unsaved: str | None, encoding: str) -> None:
        self.file = file
        self._codec, self._unit = _UNITS[encoding]
        try:
            self.saved_bytes: bytes | None = file.read_bytes() if file.is_file() else None
            saved = source_text(file.name, self.saved_bytes or b"")
        except (OSError, Unreadable):
            self.saved_bytes, saved = None, ""
        self._mark = "\ufeff" * bool(unsaved and unsaved.startswith("\ufeff"))  # most editors leave it out
        self._saved = saved.split("\n")
        self._lines = self._saved if unsaved is None else re.split(r"\r\n|\r|\n", unsaved.removeprefix("\ufeff"))

    def as_bytes(self) -> bytes:
        """As it would be saved."""
        if self._lines == self._saved and self.saved_bytes is not None:
            return self.saved_bytes
        text = "\n".join(self._lines)
        try:
            return text.encode(encoding_of(text.encode(errors="replace"), self.file.name), "replace")
        except Unreadable:
            return text.encode(errors="replace")

    @cached_property
    def _moved(self) -> dict[int, int]:
        """From each saved line that is still there, if changed, to its number now."""
        if self._lines == self._saved:
            return {number: number for number in range(1, len(self._lines) + 1)}
        blocks = difflib.SequenceMatcher(None, self._saved, self._lines).get_opcodes()
        return {a + 1: b + 1 for _, *ends in blocks for a, b in zip(range(*ends[:2]), range(*ends[2:]), strict=False)}

    def line_now(self, saved: int) -> int | None:
        return self._moved.get(saved)

    def saved_place(self, position: types.Position) -> tuple[int, int] | None:
        """Where the word at a position starts in the saved file, unless it is new."""
        text, column = self._text(position.line + 1), self._column(position)
        word = next((each for each in _WORD.finditer(text) if each.start() < column <= each.end() + 1), None)
        line = next((saved for saved, now in self._moved.items() if now == position.line + 1), None)
        if word is None or line is None:
            return None
        starts = _starts(self._saved[line - 1], word[0])
        return (line, min(starts, key=lambda start: abs(start - word.start())) + 1) if starts else None

    def range_of(self, line: int, name: str, column: int = 1) -> types.Range:
        """Of the name, as near to the column as it stands. Where it is spelled otherwise, of the line's code."""
        text = self._text(line)
        if starts := _starts(text, name):
            start = min(starts, key=lambda each: abs(each + 1 - column))
            return types.Range(self._position(line, start), self._position(line, start + len(name)))
        indent = len(text) - len(text.lstrip())
        return types.Range(self._position(line, indent), self._position(line, max(indent, len(text.rstrip()))))

    def _text(self, line: int) -> str:
        return "".join(self._lines[line - 1 : line])

    def _units(self, text: str) -> int:
        return len(text.encode(self._codec, "surrogatepass")) // self._unit

    def _position(self, line: int, offset: int) -> types.Position:
        return types.Position(line - 1, self._units(self._mark * (line == 1) + self._text(line)[:offset]))

    def _column(self, position: types.Position) -> int:
        mark = self._mark * (position.line == 0)
        encoded = (mark + self._text(position.line + 1)).encode(self._codec, "surrogatepass")
        return len(encoded[: position.character * self._unit].decode(self._codec, "ignore")) - len(mark) + 1


def _starts(text: str, name: str) -> list[int]:
    return [each.start() for each in re.finditer(rf"(?<![\w$]){re.escape(name)}(?![\w$])", text)] if name else []
