"""Decides where each hunk goes, and changes those lines and no others."""

import itertools
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from ...indexer.alignment import gaps
from ..document import Splice
from ..effort import common_lines
from ..errors import EditRefused
from .edit import Hunk, Placement, joined
from .indentation import indent_of, reindenter
from .matcher import EXACT, LOOSEST, MOST_PLACES, PASSES, Matcher, Pass, listed


class Lines(NamedTuple):
    """Puts `new` in the place of the lines from `start` up to `end`."""

    start: int
    end: int
    new: Sequence[str]
    line_ends: Sequence[str] = ()  # of the new lines, if they are not to be those of the place


def change(file: Matcher, hunks: Sequence[Hunk], search: Placement) -> None:
    changes: list[Lines] = []
    cursor = drift = 0
    final_newline = None
    for hunk in _unelided(file, hunks[0]) if search == Placement.ANYWHERE else hunks:
        if hunk.heading:
            cursor = _past_heading(file, hunk.heading, cursor)
        expected = None if hunk.start is None else hunk.start + drift
        hunk, at = _placed(file, hunk, search, cursor, expected)
        changes += changed_lines(file, hunk, at, reindents=search != Placement.ONWARD)
        if hunk.old:
            cursor, drift = at + len(hunk.old), drift if hunk.start is None else at - hunk.start
        if hunk.final_newline is not None and at + len(hunk.old) == len(file.lines):
            final_newline = hunk.final_newline
    write_lines(file, changes, final_newline)


def _unelided(file: Matcher, hunk: Hunk) -> list[Hunk]:
    """As in Aider, lines of `...` that pair up stand for what stays, unless the file has just that."""
    old, new = _between_dots(hunk.old), _between_dots(hunk.new)
    if len(old) < 2 or len(old) != len(new) or next(file.find(hunk.old, LOOSEST), None) is not None:
        return [hunk]
    pieces = [Hunk(before, after) for before, after in zip(old, new, strict=True) if before or after]
    for piece in pieces:
        if not piece.old:
            raise file.missing(hunk.old)
        if len(hits := list(itertools.islice(file.find(piece.old, EXACT), MOST_PLACES + 1))) > 1:
            raise file.ambiguous(hits)
    return pieces


def _between_dots(lines: Sequence[str]) -> list[list[str]]:
    dots = [at for at, line in enumerate(lines) if line.strip() == "..."]
    return [list(lines[start + 1 : end]) for start, end in itertools.pairwise([-1, *dots, len(lines)])]


def _past_heading(file: Matcher, heading: str, cursor: int) -> int:
    for how in PASSES:
        if (at := next(file.find([heading], how, cursor), None)) is not None:
            return at + 1
    raise _not_onward(file, [heading])


def _not_onward(file: Matcher, quoted: Sequence[str]) -> EditRefused:
    if (at := next(file.find(quoted, LOOSEST), None)) is None:
        return file.missing(quoted)
    problem = f"the text is at line {at + 1}, but chunks must come in order, after their @@ line and before End of File"
    return file.refusal(problem, range(at, at + len(quoted)), "nearest")


def _placed(file: Matcher, hunk: Hunk, search: Placement, cursor: int, expected: int | None) -> tuple[Hunk, int]:
    if not hunk.old:
        return hunk, _unanchored(file, hunk, search, expected)
    for variant in _variants(hunk, search):
        if (at := _found(file, variant, search, cursor, expected)) is not None:
            return variant, at
    raise _not_onward(file, hunk.old)


def _unanchored(file: Matcher, hunk: Hunk, search: Placement, expected: int | None) -> int:
    end = len(file.lines)
    if expected is not None and not 0 <= expected <= end:
        raise file.refusal(f"a hunk goes after line {expected}, but the last is line {end}", [end - 1], "nearest")
    if end and expected is not None:
        file.warn(expected, "the hunk quotes no line, so only its number puts it here")
    elif end and (hunk.heading or search != Placement.ONWARD):
        file.warn(end, "the edit quotes no line to replace or follow, so its lines are added at the end")
    return end if expected is None else expected


def _variants(hunk: Hunk, search: Placement) -> Iterator[Hunk]:
    """Codex forgives a blank last line, and Aider a blank first one."""
    yield hunk
    old, new = hunk.old, hunk.new
    if len(old) > 1 and not old[-1]:
        new = new[:-1] if new and not new[-1] else new
        kept = hunk.kept and [(a, b) for a, b in hunk.kept if a < len(old) - 1 and b < len(new)]
        yield Hunk(old[:-1], new, kept, at_end=hunk.at_end, start=hunk.start, line_ends=hunk.line_ends)
    if search == Placement.ANYWHERE and len(old) > 2 and not old[0].strip():
        yield Hunk(old[1:], new[1:] if new and not new[0].strip() else new)


def _found(file: Matcher, hunk: Hunk, search: Placement, cursor: int, expected: int | None) -> int | None:
    start = cursor if search == Placement.ONWARD else 0
    stated = len(file.lines) - len(hunk.old) if hunk.at_end else expected
    for how in PASSES:
        if stated is not None and stated >= start and file.fits(hunk.old, stated, how):
            return _noted(file, stated, how)
    if hunk.at_end and search == Placement.ONWARD:
        return None
    for how in PASSES:
        found = file.find(hunk.old, how, start)
        if not (hits := list(found if search == Placement.NEAR else itertools.islice(found, MOST_PLACES + 1))):
            continue
        if len(hits) == 1:
            if how is not LOOSEST:
                note_twin(file, hunk.old, hits[0], start)
            return _noted(file, hits[0], how)
        if how is not EXACT:
            raise file.ambiguous(hits, f"it matches only when ignoring {how.ignores}, so quote it exactly")
        if expected is None:
            at, which = next((hit for hit in hits if hit >= cursor), hits[0]), "first"
        else:
            at, which = min(hits, key=lambda hit: abs(hit - expected)), "nearest"
        file.warn(at, f"the edit has several matches, at {listed(hits)}; the {which} was taken")
        return at
    return None


def _noted(file: Matcher, at: int, how: Pass) -> int:
    if how is not EXACT:
        file.warn(at, f"the edit matches here only when ignoring {how.ignores}")
    return at


def note_twin(file: Matcher, quoted: Sequence[str], at: int, start: int) -> None:
    """A slip in indentation can make an exact match of the wrong place."""
    twin = next((hit for hit in file.find(quoted, LOOSEST, start) if hit != at), None)
    if twin is not None:
        file.warn(at, f"the edit was made here; but for blanks or quotes, it also fits line {twin + 1}")


def changed_lines(file: Matcher, hunk: Hunk, at: int, *, reindents: bool) -> Iterator[Lines]:
    """Context is left out, so it keeps its bytes however it was quoted."""
    kept = common_lines(hunk.old, hunk.new, file.effort) if hunk.kept is None else hunk.kept
    quoted = list(zip(hunk.old, file.lines[at : at + len(hunk.old)], strict=True))
    is_shifted = any(indent_of(given) != indent_of(actual) for given, actual in quoted if actual.strip())
    shift = reindenter(quoted) if is_shifted and reindents else None
    if is_shifted and not reindents and len(kept) < len(hunk.new):
        file.warn(
            at, "the added lines are indented as in the patch, as Codex leaves them, though its other lines are off"
        )
    for old, old_end, new, new_end in gaps(kept, (0, 0), (len(hunk.old), len(hunk.new))):
        lines = list(hunk.new[new:new_end])
        if is_shifted and reindents and any(map(str.strip, lines)):
            lines = [line for line in map(shift, lines) if line is not None] if shift else []
            if len(lines) < new_end - new:
                problem = f"the edit is indented unevenly against the text at line {at + 1}; quote it as it is"
                raise file.refusal(problem, range(at, at + len(hunk.old)), "nearest")
        line_ends = [hunk.line_ends[each] for each in range(new, new_end)] if hunk.line_ends else ()
        yield Lines(at + old, at + old_end, lines, line_ends)


def write_lines(file: Matcher, changes: Iterable[Lines], final_newline: bool | None = None) -> None:
    """The file ends in a newline if it did, unless `final_newline` says otherwise."""
    text, count = file.document.text, len(file.lines)
    ordered = sorted(changes, key=lambda each: each[:2])
    for one, following in itertools.pairwise(ordered):
        if following.start < one.end:
            raise file.refusal(f"two parts of the edit change line {following.start + 1}", [following.start], "match")
    is_open = bool(text) and not text.endswith("\n")
    offsets = [*file.document.starts[:count], len(text)]
    inner, last, start = list(ordered), [], count
    while inner and inner[-1].end == start:
        last.append(inner.pop())
        start = last[-1].start
    splices = [Splice(offsets[each.start], offsets[each.end], joined(each.new)) for each in inner]
    if last:
        offset, ending = offsets[start], "".join(joined(each.new) for each in reversed(last))
        if is_open and start == count and ending:
            ending = f"\n{ending}"
        if is_open if final_newline is None else not final_newline:
            offset, ending = offset - (not ending and 0 < start < count), ending.removesuffix("\n")
        splices.append(Splice(offset, len(text), ending))
    file.effort.spend(lines=3 * len(splices))
    file.workspace.splice(file.path, splices)
    if any(each.line_ends for each in ordered):
        _end_lines(file, ordered)


def _end_lines(file: Matcher, changes: Sequence[Lines]) -> None:
    data = file.workspace.read(file.path) or b""
    if b"\0" in data:  # UTF-16, whose line ends are not bytes
        return
    lines, growth = data.splitlines(keepends=True), 0
    for each in changes:
        for at, end in zip(range(each.start + growth, len(lines)), each.line_ends, strict=False):
            if lines[at].endswith((b"\n", b"\r")):
                lines[at] = lines[at].rstrip(b"\r\n") + end.encode()
        growth += len(each.new) - (each.end - each.start)
    file.workspace.write(file.path, b"".join(lines))
