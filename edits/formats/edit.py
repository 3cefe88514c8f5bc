"""The one value that every format is parsed into."""

import re
from collections.abc import Iterable, Mapping, Sequence
from enum import Enum, auto
from typing import Literal

from msgspec import Struct

from ...indexer.text import clipped
from ...queries.pages.quoting import inert
from ..errors import EditRefused


class Hunk(Struct, frozen=True):
    """Whole lines to find, and those to put in their place. They have no line ends."""

    old: Sequence[str]
    new: Sequence[str]
    kept: Sequence[tuple[int, int]] | None = None  # context, as indexes into both; None if the format does not mark it
    start: int | None = None  # the index of the line at which the edit says that `old` starts
    heading: str = ""  # a line that comes before it
    at_end: bool = False
    final_newline: bool | None = None  # whether the file is to end in one, if the edit says
    line_ends: Mapping[int, str] = {}  # of new lines, if the edit spells them out


class Placement(Enum):
    """Where hunks are looked for."""

    NEAR = auto()  # as close to their line numbers as can be
    ONWARD = auto()  # each after the one before; new lines are never indented anew
    ANYWHERE = auto()  # for one hunk


class PatchFile(Struct, frozen=True):
    """Its hunks all quote the file as it was before any of them."""

    path: str
    hunks: Sequence[Hunk]
    search: Placement
    byte_order_mark: bool | None = None  # if the edit adds or removes one


class Replace(Struct, frozen=True):
    """Of any stretch of text."""

    path: str
    old: str
    new: str
    which: Literal["only", "first", "all"] = "only"


class WriteFile(Struct, frozen=True):
    path: str
    text: str
    if_present: Literal["refuse", "warn", "overwrite", "append"]


class DeleteFile(Struct, frozen=True):
    path: str
    emptied: bool = False  # the step before has removed all that the edit expects there


class MoveFile(Struct, frozen=True):
    path: str
    target: str
    copies: bool = False
    overwrites: bool = False


class Operation(Struct, frozen=True):
    """On numbered lines, counted from 1. Line 0 is the last."""

    where: Literal["over", "before", "after"]
    first: int
    last: int | None  # None for the end of the block that starts at `first`
    body: Sequence[str] | None  # None pastes the register
    register: str = ""
    cuts: bool = False


class Numbered(Struct, frozen=True):
    path: str
    tag: str
    operations: Sequence[Operation]


class Sketch(Struct, frozen=True):
    """New text, in which markers stand for what stays."""

    path: str
    lines: Sequence[str]


Step = PatchFile | Replace | WriteFile | DeleteFile | MoveFile | Numbered | Sketch


class Edit(Struct, frozen=True):
    """Each step sees the result of those before it."""

    steps: Sequence[Step]
    warnings: Sequence[str] = ()
    from_root: bool = False  # otherwise paths start where the user stands


def lines_of(text: str) -> list[str]:
    return text.removesuffix("\n").split("\n") if text else []


def joined(lines: Iterable[str]) -> str:
    return "".join(f"{line}\n" for line in lines)


def unfenced(text: str) -> str:
    """Without a Markdown fence around the whole of it."""
    first, _, rest = text.strip().partition("\n")
    body, _, last = rest.rpartition("\n")
    return f"{body}\n" if re.match("```|~~~", first) and last.strip() and first.startswith(last.strip()) else text


def sides(rows: Iterable[str]) -> tuple[list[str], list[str], list[tuple[int, int]]]:
    """The `old`, `new` and `kept` of rows that start with a space, `-` or `+`. An empty row is context."""
    old: list[str] = []
    new: list[str] = []
    kept = []
    for row in rows:
        if row[:1] not in ("-", "+"):
            kept.append((len(old), len(new)))
        if row[:1] != "+":
            old.append(row[1:])
        if row[:1] != "-":
            new.append(row[1:])
    return old, new, kept


def shown(text: str) -> str:
    """For a message."""
    return inert(clipped(text, 200))


def malformed(index: int, line: str, problem: str) -> EditRefused:
    return EditRefused(f"line {index + 1} of the edit: {problem}: {shown(line)}")


def file_named(*names: str | None) -> str:
    if name := next(filter(None, names), None):
        return name
    raise EditRefused("the edit does not name its file; name it there, or with --path")
