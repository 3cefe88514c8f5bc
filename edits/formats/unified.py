"""Unified diffs: git's, those of `diff -u`, and those that a model writes without counting."""

import re
from collections.abc import Iterator, Sequence

from msgspec import Struct, structs

from ...indexer.text import BOM
from ..errors import EditRefused
from .edit import (
    DeleteFile,
    Edit,
    Hunk,
    MoveFile,
    PatchFile,
    Placement,
    Step,
    WriteFile,
    file_named,
    lines_of,
    malformed,
    shown,
    sides,
)

_RANGES = re.compile(r"@@ -(\d{1,9})(?:,(\d{1,9}))? \+\d{1,9}(?:,(\d{1,9}))? @@")
_EXTENDED = re.compile(r"(rename from|rename to|copy from|copy to|new file mode|deleted file mode|new mode|index) (.+)")
_QUOTED = r'"(?:[^"\\]|\\.)*+"'
_ESCAPES = dict(zip(b"abtnvfr", b"\a\b\t\n\v\f\r", strict=True))
_NOWHERE = "/dev/null"


class _FileDiff(Struct):
    old: str = ""
    new: str = ""
    headers: dict[str, str] = {}
    hunks: list[list[str]] = []  # each with its @@ line
    is_named: bool = False  # by --- and +++


def parse(text: str, path: str | None) -> Edit:
    if re.search(r"(?m)^@@.*\r$", text) or not re.search("(?m)^@@", text):  # the diff itself was saved with CRLF
        text = text.replace("\r\n", "\n")
    lines = lines_of(text)
    files: list[_FileDiff] = []
    warnings: list[str] = []
    at, is_git = 0, False
    while at < len(lines):
        line, following = lines[at], at + 1
        if line.startswith("diff --git "):
            files.append(_FileDiff(*_git_names(line.removeprefix("diff --git "))))
            is_git = True
        elif _names_file(lines, at):
            if not files or files[-1].is_named or files[-1].hunks:
                files.append(_FileDiff())
            files[-1].old, files[-1].new = _unprefixed(_name(line[4:]), _name(lines[at + 1][4:]))
            files[-1].is_named, following = True, at + 2
        elif line.startswith("@@@"):
            raise malformed(at, line, "the combined diff of a merge cannot be applied")
        elif line.startswith("@@"):
            files = files or [_FileDiff()]
            if (following := _counted_end(lines, at)) is None:
                following = _apparent_end(lines, at)
                if following == len(lines) and _RANGES.match(line) and lines[-1].startswith(("-", "+")):
                    warnings.append("the last hunk does not have the lines that it counts; the diff may be cut short")
            files[-1].hunks.append(lines[at:following])
        elif line == "GIT binary patch" or (line.startswith("Binary files ") and line.endswith(" differ")):
            raise malformed(at, line, "a binary file cannot be edited")
        elif files and not files[-1].is_named and (header := _EXTENDED.fullmatch(line)):
            files[-1].headers[header[1]] = header[2]
        at = following
    steps = [step for file in files for step in _steps(file, path, warnings)]
    # A copy is of the file as it was, wherever the diff has it.
    return Edit(sorted(steps, key=lambda step: not (isinstance(step, MoveFile) and step.copies)), warnings, is_git)


def _names_file(lines: Sequence[str], at: int) -> bool:
    return lines[at].startswith("--- ") and at + 1 < len(lines) and lines[at + 1].startswith("+++ ")


def _counted_end(lines: Sequence[str], header: int) -> int | None:
    """Where a hunk ends, if its counts are right."""
    if not (ranges := _RANGES.match(lines[header])):
        return None
    old, new, at = int(ranges[2] or 1), int(ranges[3] or 1), header + 1
    while at < len(lines) and (old > 0 or new > 0 or lines[at].startswith("\\")):
        if (kind := lines[at][:1]) not in ("", " ", "-", "+", "\\"):
            return None
        old, new, at = old - (kind in ("", " ", "-")), new - (kind in ("", " ", "+")), at + 1
    rest = next((each for each in range(at, len(lines)) if lines[each][:1] not in ("", " ")), None)
    goes_on = rest is not None and lines[rest][0] in "-+" and lines[rest] != "-- " and not _names_file(lines, rest)
    return None if old or new or goes_on else at


def _apparent_end(lines: Sequence[str], header: int) -> int:
    """After its last change and the context that follows. What comes then is prose."""
    end = header + 1
    is_prose = False
    for at in range(end, len(lines)):
        if lines[at].startswith(("@@", "diff ", "```", "~~~")) or _names_file(lines, at):
            break
        if lines[at].startswith(("-", "+", "\\")) or (lines[at].startswith(" ") and not is_prose):
            end, is_prose = at + 1, False
        elif lines[at]:
            is_prose = True
    return end


def _name(text: str) -> str:
    """Git quotes a name as C does, and `diff` puts a tab and a time after it."""
    if not (quoted := re.match(_QUOTED, text)):
        return text.partition("\t")[0].strip()

    def unescaped(match: re.Match[bytes]) -> bytes:
        return bytes([int(match[1], 8) if match[1] else _ESCAPES.get(match[2][0], match[2][0])])

    data = quoted[0][1:-1].encode(errors="replace")
    return re.sub(rb"\\(?:([0-3][0-7]{2})|(.))", unescaped, data).decode(errors="surrogateescape")


def _git_names(both: str) -> tuple[str, str]:
    """They are needed only where no other header has them, and are then the same but for their prefixes."""
    return _unprefixed(_name(both[: len(both) // 2]), _name(both[len(both) // 2 + 1 :]))


def _unprefixed(old: str, new: str) -> tuple[str, str]:
    (old_top, _, old_rest), (new_top, _, new_rest) = old.partition("/"), new.partition("/")
    if old_top != new_top and old_top and new_top and old_rest and old_rest == new_rest:
        return old_rest, new_rest
    if old_top in ("a", "") and new_top in ("b", ""):
        return old.removeprefix("a/"), new.removeprefix("b/")
    return old, new


def _steps(file: _FileDiff, path: str | None, warnings: list[str]) -> Iterator[Step]:
    headers = file.headers
    is_new, is_gone = "new file mode" in headers, "deleted file mode" in headers
    is_new, is_gone = is_new or file.old == _NOWHERE, is_gone or file.new == _NOWHERE
    name = file.old if is_gone else file.new
    for verb in ("rename", "copy"):
        if f"{verb} from" in headers and f"{verb} to" in headers:
            name = _name(headers[f"{verb} to"])
            yield MoveFile(_name(headers[f"{verb} from"]), name, copies=verb == "copy")
    name = file_named(name, path)
    modes = [value[-6:] for key, value in headers.items() if key.endswith("mode") or (" " in value and key == "index")]
    if {"120000", "160000"} & set(modes):
        raise EditRefused(f"{shown(name)} is a link or a submodule, which an edit cannot change")
    if "new mode" in headers or headers.get("new file mode", "100644") != "100644":
        warnings.append(f"{shown(name)}: the diff sets the file's mode, which is not carried out")
    if is_new:
        yield WriteFile(name, "".join(_added(rows) for _, *rows in file.hunks), "refuse")
    elif file.hunks:
        yield _change(name, file.hunks)
    if is_gone:
        yield DeleteFile(name, emptied=bool(file.hunks))


def _added(rows: Sequence[str]) -> str:
    text = "".join(f"{row.removeprefix('+')}\n" for row in rows if not row.startswith("\\"))
    return text[:-1] if rows and rows[-1].startswith("\\") else text


def _change(path: str, texts: Sequence[Sequence[str]]) -> PatchFile:
    spells_line_ends = any("\r" in row for rows in texts for row in rows)
    first, *others = (_hunk(header, rows, spells_line_ends) for header, *rows in texts)
    if all(hunk.old == hunk.new and len(hunk.kept or ()) == len(hunk.old) for hunk in (first, *others)):
        raise EditRefused(f"the diff of {shown(path)} has no line that starts with - or +")
    had, has = (bool(side) and side[0].startswith(BOM) for side in (first.old, first.new))
    old, new = ([line.removeprefix(BOM) for line in side[:1]] + [*side[1:]] for side in (first.old, first.new))
    hunks = [structs.replace(first, old=old, new=new), *others]
    return PatchFile(path, hunks, Placement.NEAR, byte_order_mark=None if had == has else has)


def _hunk(header: str, given: Sequence[str], spells_line_ends: bool) -> Hunk:
    rows: list[str] = []
    line_ends: list[str] = []
    unended = set()  # the kinds of row that have no newline
    for row in given:
        if row.startswith("\\"):
            unended.add(rows[-1][0] if rows else " ")
            continue
        kind, text = (row[0], row[1:]) if row[:1] in (" ", "-", "+") else (" ", row)
        parts = text.removesuffix("\r").split("\r")  # to us, a lone CR ends a line too
        rows += [kind + part for part in parts]
        if kind != "-":
            line_ends += [*["\r"] * (len(parts) - 1), "\r\n" if text.endswith("\r") else "\n"]
    old, new, kept = sides(rows)
    ranges = _RANGES.match(header)
    return Hunk(
        old,
        new,
        kept,
        start=max(int(ranges[1]) - bool(old), 0) if ranges else None,
        at_end=bool(unended),
        final_newline=False if "+" in unended else True if "-" in unended else None,
        line_ends=dict(enumerate(line_ends)) if spells_line_ends else {},
    )
