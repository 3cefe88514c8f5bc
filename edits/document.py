"""A file as text, in such a way that a change to the text keeps every other byte."""

import bisect
import re
from collections import Counter
from collections.abc import Iterable
from functools import cached_property
from typing import NamedTuple

from ..indexer.text import BOM, Unreadable, as_quoted, encoding_of, plain
from .errors import EditRefused

_UNDECODED = re.compile("[\udc80-\udcff]")
_BEYOND_ASCII = re.compile("[^\0-\x7f\udc80-\udcff]")
_LINE_END = re.compile(r"\r\n?|\n")


class Splice(NamedTuple):
    """Puts `text` in the place of `Document.text[start:end]`."""

    start: int
    end: int
    text: str


class Document:
    """`text` has plain line ends and no byte order mark. A byte that its encoding lacks is a lone surrogate there.

    `raw` is the same with the line ends of the file.
    """

    def __init__(self, path: str, data: bytes) -> None:
        self.path = path
        self.data = data
        try:
            self.encoding = encoding_of(data, path)
            whole = data.decode(self.encoding, "surrogateescape")
        except (Unreadable, LookupError, ValueError) as error:
            raise EditRefused(f"{path} cannot be edited as text: {error}") from None
        self.mark = BOM if whole.startswith(BOM) else ""
        self.raw = whole.removeprefix(BOM)
        self.text = plain(self.raw)

    @cached_property
    def starts(self) -> list[int]:
        """The offset of each line."""
        return [0, *(match.end() for match in re.finditer("\n", self.text))]

    def line_at(self, offset: int) -> int:
        return bisect.bisect_right(self.starts, offset)

    def line(self, number: int) -> str:
        start = self.starts[number - 1]
        return self.text[start : self.starts[number] - 1] if number < len(self.starts) else self.text[start:]

    def shown(self, number: int) -> str:
        return as_quoted(self.line(number))

    def spliced(self, splices: Iterable[Splice]) -> bytes:
        """The file's new bytes. Splices must not overlap; insertions at one place keep their order."""
        if self._encoded(self.raw) != self.data:
            raise EditRefused(f"{self.path} cannot be written back as {self.encoding} without changing other bytes")
        pieces, done = [], 0
        for start, end, text in sorted(splices, key=lambda each: each[:2]):
            start, end = self._in_raw(start), self._in_raw(end)
            if start < done:
                raise EditRefused(f"two parts of the edit change the same text of {self.path}")
            pieces += [self.raw[done:start], _LINE_END.sub(self._line_end_at(start), text)]
            done = end
        result = "".join([*pieces, self.raw[done:]])
        self._check_one_encoding(result)
        return self._encoded(result)

    def _check_one_encoding(self, result: str) -> None:
        """UTF-8 is what a file is taken for when it says nothing, so with other bytes its encoding is not known."""
        if self.encoding != "utf-8" or result.isascii() or self.data.isascii():
            return
        if not _UNDECODED.search(self.raw):
            if _UNDECODED.search(result):
                raise EditRefused(f"{self.path} is UTF-8, and the new text is not")
        elif not self.mark and (new := {*_BEYOND_ASCII.findall(result)} - {*self.raw}):
            raise EditRefused(
                f"{self.path} is not UTF-8 and does not name its encoding, so it cannot be known to hold "
                f"{min(new)!a}; write that as an escape, or convert the file"
            )

    def _encoded(self, raw: str) -> bytes:
        try:
            return (self.mark + raw).encode(self.encoding, "surrogateescape")
        except UnicodeEncodeError as error:
            raise EditRefused(f"{self.path} is {self.encoding}, which has no {error.object[error.start]!a}") from None

    @cached_property
    def _doubled(self) -> list[int]:
        """The offsets in `text` of the line ends that are two characters in the file."""
        return [match.start() - count for count, match in enumerate(re.finditer("\r\n", self.raw))]

    def _in_raw(self, offset: int) -> int:
        return offset + bisect.bisect_left(self._doubled, offset)

    def _line_end_at(self, offset: int) -> str:
        """New lines end like the line that they are put in, since a file may mix its line ends."""
        match = _LINE_END.search(self.raw, offset)
        return match[0] if match else self._usual_line_end

    @cached_property
    def _usual_line_end(self) -> str:
        return next((end for end, _ in Counter(_LINE_END.findall(self.raw)).most_common(1)), "\n")
