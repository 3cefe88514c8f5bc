"""Carries out an edit in a workspace."""

import itertools
import re
from collections.abc import Iterator

from ...indexer.alignment import gaps
from ...indexer.text import BOM, plain
from ..document import Splice
from ..effort import Effort, common_lines
from ..errors import EditRefused
from ..workspace import LARGEST_EDIT, Workspace
from . import hunks
from .edit import (
    DeleteFile,
    Edit,
    Hunk,
    MoveFile,
    Numbered,
    PatchFile,
    Placement,
    Replace,
    Sketch,
    Step,
    WriteFile,
    lines_of,
    shown,
)
from .matcher import MOST_PLACES, Matcher, folded, listed

_MOST_WARNINGS = 30
_LINE = re.compile(r"[^\n]*\n|[^\n]+")


def carry_out(workspace: Workspace, edit: Edit) -> None:
    run, room = _Applier(workspace, edit.from_root), len(workspace.warnings) + _MOST_WARNINGS
    workspace.warnings += edit.warnings
    for step in edit.steps:
        run.take(step)
    if (surplus := len(workspace.warnings) - room) > 1:
        workspace.warnings[room:] = [f"and {surplus} more warnings"]


class _Applier:
    def __init__(self, workspace: Workspace, from_root: bool) -> None:
        self._workspace, self._from_root = workspace, from_root
        self._effort = Effort()
        self._registers: dict[str, list[str]] = {}

    def take(self, step: Step) -> None:
        path = self._located(step.path)
        self._workspace.read(path)
        if path in self._workspace.hidden and not isinstance(step, MoveFile):
            self._take_unquoted(path, step)
        else:
            self._take(path, step, self._registers)

    def _take_unquoted(self, path: str, step: Step) -> None:
        """Refusals and warnings quote the file, and a register could carry its lines to another."""
        warnings, earlier = self._workspace.warnings, len(self._workspace.warnings)
        try:
            self._take(path, step, dict(self._registers))
        except EditRefused:
            raise EditRefused(
                f"the edit does not fit {shown(path)}, which is not quoted since git ignores it"
            ) from None
        if warnings[earlier:]:
            warnings[earlier:] = [f"{shown(path)} may not come out as meant, and is not quoted since git ignores it"]

    def _take(self, path: str, step: Step, registers: dict[str, list[str]]) -> None:
        match step:
            case PatchFile():
                self._change(path, step)
            case Replace():
                _replace(self._file(path), step)
            case WriteFile():
                self._write(path, step)
            case DeleteFile():
                self._delete(path, step)
            case MoveFile():
                self._move(path, step)
            case Numbered():
                from .numbered import operate

                operate(self._file(path), step, registers)
            case Sketch():
                from .merge import merge

                merge(self._file(path), step.lines)

    def _located(self, typed: str) -> str:
        self._effort.spend(lines=300 + typed.count("/") ** 2)
        return self._workspace.locate(str(self._workspace.root / typed) if self._from_root else typed)

    def _file(self, path: str) -> Matcher:
        return Matcher(self._workspace, path, self._effort)

    def _change(self, path: str, step: PatchFile) -> None:
        if (
            step.search != Placement.ONWARD
            and self._workspace.read(path) is None
            and not any(h.old for h in step.hunks)
        ):
            self._workspace.write(path, b"")
        hunks.change(self._file(path), step.hunks, step.search)
        if step.byte_order_mark is not None:
            data = (self._workspace.read(path) or b"").removeprefix(BOM.encode())
            self._workspace.write(path, BOM.encode() + data if step.byte_order_mark else data)

    def _write(self, path: str, step: WriteFile) -> None:
        if not self._workspace.read(path):
            try:
                return self._workspace.write(path, step.text.encode(errors="surrogateescape"))
            except UnicodeEncodeError:
                raise EditRefused(f"the text for {shown(path)} is not valid Unicode") from None
        if step.if_present == "refuse":
            raise EditRefused(f"the edit creates {shown(path)}, which is there already")
        if step.if_present == "warn":
            self._workspace.warnings.append(f"{shown(path)} was there already, and is overwritten")
        file = self._file(path)
        old, new = file.document.text, plain(step.text)
        if step.if_present == "append":
            return self._workspace.splice(path, [Splice(len(old), len(old), new)])
        return self._workspace.splice(path, _differences(old, new.removeprefix(BOM), self._effort))

    def _delete(self, path: str, step: DeleteFile) -> None:
        self._existing(path)
        if step.emptied and (file := self._file(path)).lines:
            raise file.refusal("the edit deletes the file, but does not know of these lines", range(3), "nearest")
        self._workspace.write(path, None)

    def _move(self, path: str, step: MoveFile) -> None:
        data = self._existing(path)
        self._workspace.check_quotable(path)
        if (target := self._located(step.target)) == path:
            return
        if self._workspace.read(target) is not None:
            if not step.overwrites:
                raise EditRefused(f"{shown(path)} cannot become {shown(target)}, which is there already")
            self._workspace.warnings.append(f"{shown(target)} was there already, and is overwritten")
        if step.copies:
            self._effort.spend(characters=20 * len(data))
            self._workspace.write(target, data)
        else:
            self._workspace.move(path, target)

    def _existing(self, path: str) -> bytes:
        if (data := self._workspace.read(path)) is None:
            raise EditRefused(f"there is no file {shown(path)}")
        return data


def _replace(file: Matcher, step: Replace) -> None:
    text, old, new = file.document.text, plain(step.old), plain(step.new)
    searched, wanted = (text, old) if old in text else (folded(text), folded(old))
    if not (count := searched.count(wanted)):
        return _replace_lines(file, old, new)
    hits = list(itertools.islice(_occurrences(searched, wanted), MOST_PLACES + 1))
    lines = [file.document.line_at(hit) - 1 for hit in hits]
    if count > 1 and (step.which == "only" or (step.which == "first" and old not in text)):
        raise file.ambiguous(lines, f"it has {count} matches, so quote more around it or set replace_all")
    if old not in text:
        file.warn(lines[0], "the edit matches here only when ignoring the style of quotes and dashes")
    if count == 1 and "\n" in old.strip():
        hunks.note_twin(file, lines_of(old), lines[0], 0)
    if count > 1 and step.which == "first":
        file.warn(lines[0], f"the edit has several matches, at {listed(lines)}; the first was taken")
        count = 1
    if len(text) + count * (len(new) - len(old)) > LARGEST_EDIT:
        raise EditRefused(f"{shown(file.path)} would be larger than {LARGEST_EDIT // 1_000_000} MB")
    if old in text and b"\r" not in file.document.data:  # there are no line ends to tell apart
        return file.workspace.splice(file.path, [Splice(0, len(text), text.replace(old, new, count))])
    parts = _differences(old, new, file.effort)
    file.effort.spend(lines=5 * count * len(parts), characters=count * len(parts) * max(map(len, file.lines)))
    places = itertools.islice(_occurrences(searched, wanted), count)
    splices = [Splice(at + part.start, at + part.end, part.text) for at in places for part in parts]
    return file.workspace.splice(file.path, splices)


def _replace_lines(file: Matcher, old: str, new: str) -> None:
    """Text that is not there as it is given may be there as whole lines, with other blanks."""
    if old.endswith("\n") and new and not new.endswith("\n"):  # it would join two lines
        raise file.missing(lines_of(old))
    hunk = Hunk(lines_of(old), lines_of(new)) if old.endswith("\n") else Hunk(old.split("\n"), new.split("\n"))
    if not old.strip():
        raise file.missing(hunk.old)
    hunks.change(file, [hunk], Placement.ANYWHERE)


def _occurrences(text: str, wanted: str) -> Iterator[int]:
    at = text.find(wanted)
    while at >= 0:
        yield at
        at = text.find(wanted, at + len(wanted))


def _differences(old: str, new: str, effort: Effort) -> list[Splice]:
    """Lines that both have are left alone, and so keep their line ends."""
    before, after = _LINE.findall(old), _LINE.findall(new)
    kept = common_lines(before, after, effort)
    offsets = [0, *itertools.accumulate(map(len, before))]
    changed = gaps(kept, (0, 0), (len(before), len(after)))
    return [Splice(offsets[a], offsets[a_end], "".join(after[b:b_end])) for a, a_end, b, b_end in changed]
