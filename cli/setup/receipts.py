"""Remembers what taking our entries out cannot tell: that an empty table was there before, or no last line break.

A receipt holds those scraps, and no copy of the file, which may have keys in it. Few files need one.
"""

import contextlib
import hashlib
import re
from pathlib import Path

import msgspec

from ...indexer.alignment import differences


class _Scraps(msgspec.Struct):
    digest: str  # of the text that they fit
    splices: list[tuple[int, int, str]]  # start, end and replacement, in pieces


class Receipt:
    """It is a nicety, so failing to read or write it is no error."""

    def __init__(self, folder: Path, file: Path) -> None:
        self._path = folder / f"setup-{_digest(ascii(str(file)))}.json"

    def keep(self, stripped: str, original: str) -> None:
        old, new = _pieces(stripped), _pieces(original)
        splices = [(start, end, "".join(new[first:last])) for start, end, first, last in differences(old, new)]
        with contextlib.suppress(OSError):
            self._path.parent.mkdir(parents=True, exist_ok=True)
            self._path.write_bytes(msgspec.json.encode(_Scraps(_digest(stripped), splices)))

    def original(self, stripped: str) -> str | None:
        """None if there is no receipt, or the file has been edited since."""
        try:
            scraps = msgspec.json.decode(self._path.read_bytes(), type=_Scraps)
        except (OSError, msgspec.DecodeError):
            return None
        if scraps.digest != _digest(stripped):
            return None
        pieces = _pieces(stripped)
        for start, end, replacement in reversed(scraps.splices):
            pieces[start:end] = [replacement]
        return "".join(pieces)

    def discard(self) -> None:
        with contextlib.suppress(OSError):
            self._path.unlink()


def _pieces(text: str) -> list[str]:
    return re.findall(r"\w+|\s+|.", text)


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:16]
