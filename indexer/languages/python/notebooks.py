"""Jupyter notebooks. Their code is read where it stands in the JSON, so lines and columns are those of the file."""

import json
import re
from collections.abc import Iterator

from ...text import Unreadable
from ..base.parsing import blanked

_JSON_TOKEN = re.compile(rb'"(?:[^"\\]+|\\.)*+"(\s*:)?|[\[\]{}]')
_CELL_DEPTH = 3  # the notebook, its list of cells, and a cell
_CHARACTER = re.compile(rb"\\u[dD][89abAB]\w\w\\u\w{4}|\\u\w{4}|\\.|[\xc0-\xff][\x80-\xbf]*|.")
_STRING_OR_COMMENT = re.compile(
    r"""(?P<opening>(?:\b[rbfuRBFU]{1,2})?(?P<quote>\"\"\"|'''|"|'))(?:\\[\s\S]|(?!(?P=quote))[\s\S])*+(?P=quote)|\#.*"""
)
_MAGIC = re.compile(r"^(\s*)(?:[%!?](?![= ])|[\w, ]+=\s*[%!]).*|^[\w.]+\?{1,2}$")
_RUNS_PYTHON = re.compile(r"%%(?:time|timeit|capture|prun)\b|(?!%%)")


def code_in_notebook(code: bytes) -> bytes:
    carved = bytearray(blanked(code))
    for spans in _code_cells(code):
        lines = [_CHARACTER.findall(code, start, end) for start, end in spans]
        for (start, end), line in zip(spans, _unescaped(lines), strict=True):
            # A form feed resets the indentation, which the JSON has added to.
            carved[start - 1 : end] = b"\f" + line
            if line.rstrip().endswith(b"\\"):
                carved[start + len(line.rstrip()) - 1] = ord(" ")
                carved[carved.index(b"\n", end) - 1] = ord("\\")
    return bytes(carved)


def _code_cells(code: bytes) -> Iterator[list[tuple[int, int]]]:
    """For each cell of Python, where its lines are, without their quotes."""
    try:
        notebook = json.loads(code)
        kernel = notebook.get("metadata", {}).get("kernelspec", {}).get("language", "python")
        cells = [(each["cell_type"], "".join(each["source"])) for each in notebook["cells"]]
    except (ValueError, LookupError, TypeError, AttributeError):
        raise Unreadable("it is no notebook of format 4") from None
    if not str(kernel).lower().startswith("python"):
        raise Unreadable("its kernel is not Python")
    for (kind, source), spans in zip(cells, _sources(code), strict=False):
        if kind == "code" and _RUNS_PYTHON.match(source):
            rows = {code.rfind(b"\n", 0, start) for start, _ in spans}
            if (source.strip() and len(rows) <= source.rstrip("\n").count("\n")) or b"\n" not in code.strip():
                raise Unreadable("it does not have a line of JSON for each line of code; Jupyter saves it so")
            yield spans


def _sources(code: bytes) -> Iterator[list[tuple[int, int]]]:
    keys: list[bytes] = []
    spans: list[tuple[int, int]] = []
    for token in _JSON_TOKEN.finditer(code):
        text = token[0]
        if text in b"[{":
            keys.append(b"")
        elif text in b"]}":
            if len(keys) == _CELL_DEPTH and keys[0].startswith(b'"cells"'):
                yield spans
                spans = []
            keys.pop()
        elif token[1]:
            keys[-1] = text
        elif len(keys) >= _CELL_DEPTH and keys[0].startswith(b'"cells"') and keys[2].startswith(b'"source"'):
            spans.append((token.start() + 1, token.end() - 1))


def _unescaped(lines: list[list[bytes]]) -> Iterator[bytes]:
    """Each as long as it was. What an escape leaves over is made up by blanks where they mean nothing."""
    decoded = [[json.loads(b'"%s"' % each) for each in line] for line in lines]
    text = "".join(character for line in decoded for character in line)
    strings = [match for match in _STRING_OR_COMMENT.finditer(text) if match["quote"]]
    openings = {match.start(): match["opening"].count('"') for match in strings}
    inside = {at for match in strings for at in range(match.start() + 1, match.end())}
    at = 0
    for raw, characters in zip(lines, decoded, strict=True):
        line, length = bytearray(), 0
        for written, character in zip(raw, characters, strict=True):
            # Blanks at the start of a line would indent it.
            if at not in inside and line.strip():
                line += b" " * (length + openings.get(at, 0) - len(line))
            elif character == "\t" and not line.strip():
                line += b" "
            line += character.encode(errors="replace") if character not in "\r\n" else b""
            length, at = length + len(written), at + 1
        is_code = at - len(characters) not in inside
        if is_code and (magic := _MAGIC.match("".join(characters).rstrip())):
            line = bytearray(f"{magic[1] or ''}0".encode())
        yield bytes(line.ljust(length))
