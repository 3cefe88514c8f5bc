"""oh-my-pi's hashline: operations on numbered lines, under a tag of the file's content."""

import re

from msgspec import Struct

from ...indexer.text import plain
from .codex import BEGIN, END
from .edit import DeleteFile, Edit, MoveFile, Numbered, Operation, Step, lines_of, malformed

HEADER = r"\[([^#\n]++)#([0-9A-Fa-f]{4})\]"
_HEADER = re.compile(HEADER)
_NUMBER = r"[1-9]\d{0,8}"
_OPERATION = re.compile(
    rf"(?P<verb>PUT|CUT) (?:(?P<end>>\$)|(?P<side>[<>]?)(?P<first>{_NUMBER})(?:\.=(?P<last>{_NUMBER})|(?P<block>\*))?)"
    r"(?: @(?P<register>[\w-]+))?(?P<colon>:?)"
)


class _Section(Struct):
    tag: str
    operations: list[Operation] = []
    fate: DeleteFile | MoveFile | None = None


def parse(text: str, path: str | None) -> Edit:
    sections: dict[str, _Section] = {}
    section = body = None
    name = ""
    lines = lines_of(plain(text))
    for at, line in enumerate(lines):
        if line.startswith("+") and body is not None:
            body.append(line[1:])
        elif not (line := line.rstrip()):
            continue
        elif header := _HEADER.fullmatch(line):
            name, tag, body = header[1], header[2].upper(), None
            if (section := sections.setdefault(name, _Section(tag))).tag != tag:
                raise malformed(at, line, "the file has another tag above")
        elif line in (BEGIN, END) or line.startswith("```"):
            section = body = None
        elif section is None:
            if _OPERATION.fullmatch(line):
                raise malformed(at, line, "an operation needs a [PATH#TAG] line above it")
        elif line == "REM" or line.startswith("MV "):
            if section.fate:
                raise malformed(at, line, "the file is moved or removed already")
            section.fate, body = (
                DeleteFile(name) if line == "REM" else MoveFile(name, line[3:].strip().strip("\"'")),
                None,
            )
        else:
            body = [] if line.endswith(":") else None
            if body is not None and not (at + 1 < len(lines) and lines[at + 1].startswith("+")):
                raise malformed(at, line, "rows that start with + must follow; CUT deletes lines")
            section.operations.append(_operation(at, line, body))
        if section and section.operations and isinstance(section.fate, DeleteFile):
            raise malformed(at, line, "REM allows no other operation on its file")
    steps: list[Step] = [Numbered(name, each.tag, each.operations) for name, each in sections.items()]
    return Edit([*steps, *(each.fate for each in sections.values() if each.fate)])


def _operation(at: int, line: str, body: list[str] | None) -> Operation:
    if not (match := _OPERATION.fullmatch(line)):
        raise malformed(at, line, "expected PUT, CUT, REM, MV, or a row that starts with + after PUT ...:")
    where = "after" if match["end"] or match["side"] == ">" else "before" if match["side"] else "over"
    first, register, cuts = int(match["first"] or 0), match["register"] or "", match["verb"] == "CUT"
    last = None if match["block"] else int(match["last"] or first)
    if last is not None and last < first:
        raise malformed(at, line, "the range ends before it starts")
    if where != "over" and (cuts or match["last"]):
        raise malformed(at, line, "< and > are for PUT, and take one line")
    if match["colon"] and (cuts or register):
        raise malformed(at, line, "CUT and a paste take no colon and no rows")
    if where == "over" and not (cuts or register or match["colon"]):
        raise malformed(at, line, "it needs a colon and rows, or a register")
    return Operation(where, first, last, [] if cuts else body, register, cuts)
