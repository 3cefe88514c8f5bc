"""Prints what an edit does."""

import re
import sys

from .. import Preview
from ..queries.verdicts import other_review, other_syntax_errors
from ..queries.wording import counted
from .diff import render_diff, section
from .terminal import Cell, Terminal, bold, dim, note, place

_ROOM = 30
_STYLES = {"+": {"fg": "green"}, "-": {"fg": "red"}, "@": {"fg": "cyan"}, " ": None}
# What a terminal or a CI runner would act on. Tabs, form feeds and line ends are part of many a file.
_ACTIVE = re.compile(
    r"[\x00-\x08\x0b\x0e-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]|\r(?!\n)|(?<=##)\[|(?P<indent>^[^\S\n]*:):(?=[\w-].*::)",
    re.MULTILINE,
)


def render_preview(out: Terminal, answer: Preview, next_step: str) -> None:
    """On a terminal the verdict comes last, where it is seen. In a pipe it comes first, where `patch` skips it."""
    if answer.diff and sys.stdout.isatty():
        for line in answer.diff.removesuffix("\n").split("\n"):
            out.line(Cell(line.removesuffix("\r").expandtabs(4), _STYLES.get(line[:1], {"bold": True})))
        out.line()
    _report(out, answer, next_step)
    if answer.diff and not sys.stdout.isatty():
        text, replaced = _ACTIVE.subn(r"\g<indent>?", answer.diff)
        if replaced:
            note("control characters are shown as ?, so this diff will not apply; the plan from --json is exact")
        sys.stdout.flush()
        sys.stdout.buffer.write(b"\n" + text.encode())


def _report(out: Terminal, answer: Preview, next_step: str) -> None:
    if answer.files:
        render_diff(out, answer)
    section(out, "Syntax errors", [[place(each.path), each.reason] for each in other_syntax_errors(answer)], _ROOM)
    rows = [[place(each.path, each.line), f"{each.severity}: {each.message}"] for each in answer.diagnostics]
    section(out, "New diagnostics", rows, _ROOM)
    rows = [[place(each.path, each.line), each.kind, dim(each.text)] for each in other_review(answer)]
    section(out, "Not edited, to review", rows, _ROOM)
    for each in answer.warnings:
        out.line(Cell("Warning: ", {"fg": "yellow"}), each)
    if not answer.files:
        out.line("The edit changes no file.")
        return
    size = f"{counted(len(answer.files), 'file')}"
    size += f" (+{sum(each.added for each in answer.files)} -{sum(each.removed for each in answer.files)})"
    out.line(bold(f"Changed {size}." if answer.applied else f"Would change {size}."), dim(f" {next_step}"))
