"""From a file's bytes to its text, as its language reads it."""

import codecs
import json

from .kinds import is_source, language_of

# An edit keeps each byte that cannot be decoded as one character, so offsets agree only if we count them alike.
_EACH_BYTE = "impact-replace-each-byte"


def _replace_each_byte(error: UnicodeError) -> tuple[str, int]:
    assert isinstance(error, UnicodeDecodeError)
    return "\N{REPLACEMENT CHARACTER}" * (error.end - error.start), error.end


codecs.register_error(_EACH_BYTE, _replace_each_byte)


class Unreadable(Exception):
    """The file is skipped, for the reason given."""


def encoding_of(path: str, data: bytes) -> str:
    language = language_of(path)
    declared = language.declared_encoding if language and is_source(path) else None
    try:
        is_wide = data.startswith((codecs.BOM_LE, codecs.BOM_BE))
        return declared(data) if declared and not is_wide else json.detect_encoding(data)
    except SyntaxError as error:
        raise Unreadable(f"its encoding is not known: {error}") from None


def source_text(path: str, data: bytes) -> str:
    """With plain line ends, and without a byte order mark."""
    try:
        text = data.decode(encoding_of(path, data), _EACH_BYTE)
    except (LookupError, ValueError) as error:
        raise Unreadable(f"its encoding is not known: {error}") from None
    return text.replace("\r\n", "\n").replace("\r", "\n")


def column_of(line: str, byte: int) -> int:
    """From an offset in UTF-8, as the parser counts, to characters from 1."""
    return len(line.encode(errors="replace")[:byte].decode(errors="ignore")) + 1
