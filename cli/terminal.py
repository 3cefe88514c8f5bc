"""Writing to a terminal or a pipe. Text from a repository passes through here, and stays text."""

import os
import re
import shutil
import sys
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import click

from .. import Progress

_CONTROLS = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069]")
_RUNNER_COMMAND = re.compile(r"^\s*::|##\[")
_WIDEST_COLUMN = 60
_WORTH_A_BAR = 50  # steps


def plain(text: str) -> str:
    """Without the characters that a terminal would act on, and the commands that a CI runner would."""
    text = _CONTROLS.sub(lambda match: " " if match[0] == "\t" else "?", text)
    return _RUNNER_COMMAND.sub(lambda match: f"{match[0][:-1]} {match[0][-1]}", text)


class Cell(NamedTuple):
    text: str
    style: dict[str, Any] | None = None
    file: str = ""  # what a click opens


def dim(text: str) -> Cell:
    return Cell(text, {"dim": True})


def bold(text: str) -> Cell:
    return Cell(text, {"bold": True})


def place(path: str, line: int | None = None) -> Cell:
    return Cell(f"{path}:{line}" if line else path, {"fg": "cyan"}, path)


def confidence(value: float) -> Cell:
    return Cell(f"{value:.2f}", {"fg": "green" if value >= 0.9 else "yellow" if value >= 0.5 else "red"})


class Terminal:
    def __init__(self, root: Path | None = None, *, errors: bool = False) -> None:
        self._root = root
        self._stream = sys.stderr if errors else sys.stdout
        is_terminal = self._stream.isatty()
        self._styled = is_terminal and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"
        self._width = shutil.get_terminal_size().columns if is_terminal else None

    def line(self, *cells: Cell | str) -> None:
        self._stream.write("".join(self._render(each) for each in cells).rstrip() + "\n")

    def heading(self, text: str, remark: str = "") -> None:
        self.line(bold(text), dim(f"  {remark}" if remark else ""))

    def table(self, rows: Iterable[Sequence[Cell | str]], indent: str = "  ") -> None:
        """Columns are aligned. On a terminal, the last is cut to fit."""
        table = [
            [Cell(plain(each)) if isinstance(each, str) else each._replace(text=plain(each.text)) for each in row]
            for row in rows
        ]
        widths = [min(max(len(cell.text) for cell in column), _WIDEST_COLUMN) for column in zip(*table, strict=True)]
        for *cells, last in table:
            parts: list[Cell | str] = [indent]
            used = len(indent)
            for cell, width in zip(cells, widths, strict=False):
                gap = max(width - len(cell.text), 0) + 2 * bool(width)
                parts += [cell, " " * gap]
                used += len(cell.text) + gap
            if self._width and len(cells) > 1 and len(last.text) > (room := self._width - used):
                last = last._replace(text=last.text[: room - 1] + "…" if room > 12 else "")
            self.line(*parts, last)

    def _render(self, cell: Cell | str) -> str:
        if isinstance(cell, str):
            return plain(cell)
        text = plain(cell.text)
        if not (self._styled and text):
            return text
        if cell.file and self._root:
            text = f"\x1b]8;;{(self._root / cell.file).as_uri()}\x1b\\{text}\x1b]8;;\x1b\\"
        return click.style(text, **(cell.style or {}))


def note(message: str) -> None:
    Terminal(errors=True).line(f"impact: {message}")


class Bars(Progress):
    """Progress on standard error, if that is a terminal and the work is long."""

    def __init__(self) -> None:
        self._bar: Any = None

    def start(self, stage: str, total: int) -> None:
        self.finish()
        if total >= _WORTH_A_BAR and sys.stderr.isatty():
            self._bar = click.progressbar(
                length=total, label=f"{stage:<12}", file=sys.stderr, update_min_steps=total // 200 + 1
            )
            self._bar.render_progress()

    def advance(self, steps: int) -> None:
        if self._bar is not None:
            self._bar.update(steps)

    def finish(self) -> None:
        if self._bar is not None:
            self._bar = None
            click.echo("\r\x1b[K\x1b[?25h", err=True, nl=False)  # wipe the bar, and show the cursor again

    def note(self, message: str) -> None:
        self.finish()
        note(message)
