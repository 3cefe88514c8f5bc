"""The one place where bytes become text, and where a place in that text is counted."""

import codecs
import io
import json
import tokenize
from collections.abc import Sequence

from .folders import suffix_of

BOM = "\ufeff"
LONGEST_QUOTE = 200  # characters

# An edit keeps each byte that cannot be decoded as one character, so offsets agree only if we count them alike.
_REPLACE_EACH_BYTE = "impact-replace-each-byte"


def _replace_each_byte(error: UnicodeError) -> tuple[str, int]:
    assert isinstance(error, UnicodeDecodeError)
    return "\N{REPLACEMENT CHARACTER}" * (error.end - error.start), error.end


codecs.register_error(_REPLACE_EACH_BYTE, _replace_each_byte)


class Unreadable(Exception):
    """The file is skipped, for the reason given."""


def encoding_of(data: bytes, path: str = "") -> str:
    """A codec that reads a byte order mark as `BOM`, so that the text encodes to the same bytes again."""
    may_name_one = suffix_of(path) == ".py" and not _is_wide(data)  # as in `# coding: latin-1`
    try:
        name = tokenize.detect_encoding(io.BytesIO(data).readline)[0] if may_name_one else json.detect_encoding(data)
    except SyntaxError as error:
        raise Unreadable(f"its encoding is not known: {error}") from None
    if name in ("utf-16", "utf-32"):
        return name + ("-le" if data.startswith(codecs.BOM_LE) else "-be")
    return name.removesuffix("-sig")


def decode(data: bytes, path: str = "", errors: str = _REPLACE_EACH_BYTE) -> str:
    """Without a byte order mark. Only bytes with a `path`, or with `errors` given, can be `Unreadable`."""
    try:
        return data.decode(encoding_of(data, path), errors).removeprefix(BOM)
    except (LookupError, ValueError) as error:
        raise Unreadable(f"its encoding is not known: {error}") from None


def source_text(path: str, data: bytes) -> str:
    """The text that is parsed, and whose lines and columns the answers count."""
    return plain(decode(data, path))


def searchable_text(path: str, data: bytes) -> str:
    """Empty for a binary file. A file that names an encoding which does not exist is read as if it named none."""
    if b"\0" in data[:8000] and not _is_wide(data):
        return ""
    try:
        return source_text("" if data.isascii() else path, data)
    except Unreadable:
        return source_text("", data)


def _is_wide(data: bytes) -> bool:
    return data.startswith((codecs.BOM_LE, codecs.BOM_BE))


def plain(text: str) -> str:
    """With `\\n` for every line end."""
    return text.replace("\r\n", "\n").replace("\r", "\n")


def encodable(text: str) -> str:
    """With `?` for each lone surrogate, which is how Python keeps a stray byte of a file name or an argument."""
    return text.encode(errors="replace").decode()


def clipped(text: str, longest: int) -> str:
    return text if len(text) <= longest else text[: longest - 3] + "..."


def as_quoted(line: str) -> str:
    """A line of source as an answer has it."""
    return encodable(line.strip()[:LONGEST_QUOTE])


def line_of(lines: Sequence[str], number: int) -> str:
    """Counted from 1. A line past the end is empty."""
    return "".join(lines[number - 1 : number])


def before_byte(line: str, byte: int) -> str:
    """The text up to an offset in UTF-8, which is how the parser counts."""
    return line.encode(errors="replace")[:byte].decode(errors="ignore")


def from_byte(line: str, byte: int) -> str:
    return line[len(before_byte(line, byte)) :]


def column_of(line: str, byte: int) -> int:
    """In characters from 1, as the answers count."""
    return len(before_byte(line, byte)) + 1
