"""Merges an abbreviated edit. Each stretch between markers replaces the span from its first line to its last.

An end of a stretch is placed by the longest run of the file's lines that it repeats: its anchor. The header of a
declaration stands for the one of the same name. An end without an anchor closes a declaration, or is an insertion.
"""

import bisect
import itertools
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ...indexer.alignment import gaps
from ...indexer.sources.kinds import is_source
from ..effort import common_lines
from .abbreviated import is_marker
from .blocks import Blocks
from .edit import shown
from .headers import declared, opening_header, past_declaration
from .hunks import Lines, write_lines
from .indentation import indent_of, reindenter
from .matcher import LOOSEST, Matcher, folded, likeness

_WORD = re.compile(r"\w")
_FAR = 40  # lines; a second anchor further off than this is no rival
_CONTEXT = 3  # unchanged lines that a model usually gives
_MORE = "put a few unchanged lines before and after each change"


class _Stretch(NamedTuple):
    lines: list[str]
    follows_marker: bool
    next_marker: str | None


class _Anchor(NamedTuple):
    """The lines at which an end of a stretch may stand, and how many lines match there."""

    places: list[int]
    run: int
    is_given: bool = False  # by the edge of the file, or the end of a declaration


def merge(file: Matcher, lines: Sequence[str]) -> None:
    stretches = list(_stretches(lines))
    merger = _Merger(file, has_one_stretch=len(stretches) == 1)
    changes = [] if any(map(is_marker, lines)) else merger.as_whole_file(lines)
    changes = changes or [change for stretch in stretches for change in merger.changes(merger.reindented(stretch))]
    if not changes:
        raise file.refusal("the edit changes nothing; to delete lines, quote those on both sides of them", (), "match")
    write_lines(file, changes)


def _stretches(lines: Sequence[str]) -> Iterator[_Stretch]:
    start = 0
    for end in (*(at for at, line in enumerate(lines) if is_marker(line)), len(lines)):
        if any(map(str.strip, own := list(lines[start:end]))):
            yield _Stretch(own, start > 0, lines[end] if end < len(lines) else None)
        start = end + 1


def _key(line: str) -> str:
    return folded(line).rstrip()


class _Merger:
    def __init__(self, file: Matcher, *, has_one_stretch: bool) -> None:
        self._has_one_stretch = has_one_stretch
        file.effort.spend(lines=5 * len(file.lines))
        self._file, self._blocks = file, Blocks(file)
        self._keys = list(map(_key, file.lines))
        self._names = list(map(declared, self._keys))
        self._lines: dict[str, list[int]] = {}
        self._headers: dict[tuple[str, str], list[int]] = {}
        for at, key in enumerate(self._keys):
            self._lines.setdefault(key, []).append(at)
            if self._names[at]:
                self._headers.setdefault((indent_of(key), self._names[at]), []).append(at)
        self._cursor = 0  # stretches come in the order of the file

    def reindented(self, stretch: _Stretch) -> _Stretch:
        """If the lines that the file has once are all there at another depth."""
        filled = [line for line in stretch.lines if line.strip()]
        self._file.effort.spend(lines=10 * len(stretch.lines))
        counts, positions = Counter(map(LOOSEST.key, filled)), self._file.positions
        hits = [(line, positions.get(key, [])) for line in filled if counts[key := LOOSEST.key(line)] == 1]
        pins = [(line, places[0]) for line, places in hits if len(places) == 1]
        pairs = [(line, self._file.lines[at]) for line, at in pins]
        if not pairs or any(indent_of(given) == indent_of(actual) for given, actual in pairs):
            return stretch
        if _key(filled[0]) in self._lines and _key(filled[-1]) in self._lines:
            return stretch  # it is the edit that indents them
        shift = reindenter(pairs)
        lines = [line for line in map(shift, stretch.lines) if line is not None] if shift else []
        if not shift or len(lines) < len(stretch.lines):
            return stretch
        self._file.warn(pins[0][1], "the edit was indented anew, to match the file")
        marker = stretch.next_marker and (shift(stretch.next_marker) or stretch.next_marker)
        return _Stretch(lines, stretch.follows_marker, marker)

    def changes(self, stretch: _Stretch) -> list[Lines]:
        filled = [at for at, line in enumerate(stretch.lines) if line.strip()]
        first, last = filled[0], filled[-1] + 1
        keys = self._aligned([_key(line) for line in stretch.lines[first:last]])
        start, end, open_head, open_tail = self._span(keys, stretch)
        # If the edit only repeats lines that are there, its one purpose can be to drop those beyond them.
        only_repeats = self._keys[start:end] == list(map(_key, stretch.lines[first:last]))
        cuts = only_repeats and self._has_one_stretch and stretch.follows_marker == (stretch.next_marker is None)
        if not stretch.follows_marker and self._reaches(keys, range(start), open_head, cuts, "start"):
            start, first = 0, 0
        elif open_head:
            self._check_insertion(keys[0], keys, start - 1)
            first = 0 if start and self._keys[start - 1] else first
        if stretch.next_marker is None and self._reaches(keys, range(end, len(self._keys)), open_tail, cuts, "end"):
            end, last = len(self._keys), len(stretch.lines)
        elif open_tail:
            self._check_insertion(keys[-1], keys, end)
            last = len(stretch.lines) if end < len(self._keys) and self._keys[end] else last
        self._cursor = end
        new = stretch.lines[first:last]
        found = self._differences(start, end, new)
        if not found and (start if not stretch.follows_marker else stretch.next_marker is None and self._keys[end:]):
            raise self._file.refusal("it is unclear if the edit cuts the file here; use a marker", [start], "match")
        staying = set(map(declared, new))
        for at in (at for each in found for at in range(each.start, each.end)):
            if self._names[at] and self._names[at] not in staying:
                self._file.warn(at, f"{self._names[at]} goes, since neither the edit nor a marker stands for it")
        return found

    def _differences(self, start: int, end: int, new: Sequence[str]) -> list[Lines]:
        """Curly quotes are slips, as are blanks if an anchor has them too, unless nothing else differs."""
        old = self._file.lines[start:end]
        kept = common_lines(self._keys[start:end], list(map(_key, new)), self._file.effort)
        odd = {(a, b) for a, b in kept if old[a] != new[b]}
        is_careless = bool(odd & {*kept[:1], *kept[-1:]})
        slips = {(a, b) for a, b in odd if is_careless or (old[a].isascii() and not new[b].isascii())}
        if self._has_one_stretch and len(kept) == len(old) == len(new):
            slips = set()
        for lines, fate in ((slips, "left as it is"), (odd - slips, "changed")):
            if lines:
                self._file.warn(start + min(lines)[0], f"the edit has other blanks or quotes here; the line is {fate}")
        changed = gaps([pair for pair in kept if pair not in odd or pair in slips], (0, 0), (len(old), len(new)))
        return [Lines(start + a, start + a_end, new[b:b_end]) for a, a_end, b, b_end in changed]

    def as_whole_file(self, lines: Sequence[str]) -> list[Lines]:
        """With no marker, an edit of about the file's size that has all its declarations is the new file."""
        is_large = 2 * sum(map(len, lines)) > len(self._file.document.text)
        if not is_large or opening_header(lines) or {*self._names} - {"", *map(declared, map(_key, lines))}:
            return []
        self._file.warn(0, "the edit has no marker, so it was taken to be the whole file")
        return self._differences(0, len(self._keys), lines)

    def _aligned(self, keys: list[str]) -> list[str]:
        """With each changed header as the file has it."""
        own = set(keys)
        for at, key in enumerate(keys):
            headers = [] if key in self._lines else self._later(self._headers.get((indent_of(key), declared(key))))
            if len(headers) == 1 and self._keys[headers[0]] not in own:
                keys[at] = self._keys[headers[0]]
            elif at == 0 and len(headers) > 1 and not any(len(self._lines.get(each, ())) == 1 for each in keys):
                raise self._file.ambiguous(headers, "quote the line that opens its class too")
        return keys

    def _later(self, places: list[int] | None) -> list[int]:
        self._file.effort.spend(lines=len(places or ()) // 20)
        return places[bisect.bisect_left(places, self._cursor) :] if places else []

    def _anchor(self, keys: Sequence[str], step: int, floor: int = 0) -> _Anchor:
        """Of the first of `keys`, with the others following it in the direction of `step`."""
        runs = {}
        for at in self._later(self._lines.get(keys[0])):
            there = range(at, len(self._keys)) if step > 0 else range(at, self._cursor - 1, -1)
            matches = (self._keys[line] == key for line, key in zip(there, keys, strict=False))
            run = sum(itertools.takewhile(bool, matches))
            self._file.effort.spend(lines=run + 3)
            if at >= floor:
                runs[at] = run
        longest = max(runs.values(), default=0)
        return _Anchor([at for at, run in runs.items() if run == longest], longest)

    def _span(self, keys: list[str], stretch: _Stretch) -> tuple[int, int, bool, bool]:
        """Its start and end, and for each whether the lines there are new."""
        head = self._anchor(keys, 1)
        tail = self._anchor(keys[::-1], -1, head.places[0] if len(head.places) == 1 and head.run > 1 else 0)
        if not stretch.follows_marker and 0 in head.places:
            head = _Anchor([0], head.run, True)
        if stretch.next_marker is None and len(self._keys) - 1 in tail.places:
            tail = _Anchor([len(self._keys) - 1], tail.run, True)
        if not _is_sure(tail, keys[::-1]) and (closed := self._closed(keys, stretch.next_marker, tail)) is not None:
            tail = _Anchor([closed - 1], 0, True)
        if span := self._between(keys, head, tail):
            self._note_repeated(head, keys[: min(head.run, _CONTEXT)], span[0])
            self._note_repeated(tail, keys[len(keys) - min(tail.run, _CONTEXT) :], span[1] - 1)
            return (*span, False, False)
        # The lines that the file has once say where the stretch is; what lies beyond them is new.
        counts = Counter(keys)
        pins = [(at, places[0]) for at, key in enumerate(keys) if counts[key] == 1 and _WORD.search(key)
                if len(places := self._later(self._lines.get(key))) == 1]  # fmt: skip
        options = []
        if len(head.places) == 1 and _WORD.search("".join(keys[: head.run])):
            reach = min(head.run, len(self._keys) - head.places[0])
            options.append((head.places[0], head.places[0] + reach, False, True))
            pins = [pin for pin in pins if pin[0] >= reach and 0 <= pin[1] - head.places[0] < pin[0] + _FAR]
            if pins and stretch.next_marker is not None:
                raise self._file.refusal(f"it is unclear where this change ends; {_MORE}", head.places, "match")
        if len(tail.places) == 1 and 0 < tail.run < len(keys) and _WORD.search("".join(keys[-tail.run :])):
            if options:
                raise self._file.ambiguous(sorted(head.places + tail.places), _MORE)
            end = tail.places[0] + 1
            # A new declaration does not take its last lines from the one above, though they are the same.
            fresh = past_declaration(keys)
            if not (run := min(tail.run, len(keys) - fresh)):
                raise self._file.refusal(f"it is unclear where this change starts; {_MORE}", tail.places, "match")
            if stretch.follows_marker and any(
                fresh <= at < len(keys) - run and 0 < end - line < _FAR for at, line in pins
            ):
                raise self._file.refusal(f"it is unclear where this change starts; {_MORE}", tail.places, "match")
            options.append((end - run, end, True, False))
        if options:
            return options[0]
        if not pins and stretch.follows_marker and stretch.next_marker is None and self._is_new_declaration(keys):
            return len(self._keys), len(self._keys), True, True
        if len(rivals := max(head.places, tail.places, key=len)) > 1:
            raise self._file.ambiguous(rivals, _MORE)
        raise self._file.missing(keys)

    def _note_repeated(self, anchor: _Anchor, outermost: Sequence[str], at: int) -> None:
        """The longest run may owe its length to new lines, while the unchanged ones were copied from elsewhere."""
        hits = [] if anchor.is_given else list(itertools.islice(self._file.find(outermost, LOOSEST, self._cursor), 2))
        if len(hits) > 1:
            self._file.warn(at, "the lines at this end of the change stand more than once; the best fit was taken")

    def _is_new_declaration(self, keys: Sequence[str]) -> bool:
        name = next(filter(None, map(declared, keys)), "")
        return bool(name) and not indent_of(keys[0]) and ("", name) not in self._headers

    def _closed(self, keys: Sequence[str], marker: str | None, tail: _Anchor) -> int | None:
        """The end in the file of the declaration that the stretch ends with, if it gives the whole of that."""
        depth = None  # the least of the lines below
        for key in filter(None, reversed(keys)):
            indent = len(indent_of(key))
            if declared(key) and (depth is None or indent < depth):
                places = self._later(self._lines.get(key))
                if depth is None or len(places) != 1 or len(indent_of(marker or "")) > indent:
                    return None
                end = self._blocks.end(places[0])
                if end is None or (tail.run > 1 and any(places[0] < at < end - 1 for at in tail.places)):
                    return None
                if tail.run < 2 and keys[-1] != self._keys[end - 1]:
                    self._file.warn(places[0], f"the edit is taken to give the whole of {declared(key)}")
                return end
            indent += key.lstrip()[0] in ")]}"  # a closing bracket is inside what it closes
            depth = indent if depth is None else min(depth, indent)
        return None

    def _between(self, keys: Sequence[str], head: _Anchor, tail: _Anchor) -> tuple[int, int] | None:
        """The one span from a head to a tail that has no other between them, and that its anchors can vouch for."""
        nearest = {}
        for start in head.places:
            if (index := bisect.bisect_left(tail.places, start + (len(keys) > 1))) < len(tail.places):
                nearest[tail.places[index] + 1] = start
        spans = [(start, end) for end, start in nearest.items() if self._is_plausible(keys, start, end, head, tail)]
        if len(spans) > 1:
            raise self._file.ambiguous([start for start, _ in spans], _MORE)
        for start, end in spans:
            wider = [(at, end) for at in head.places if at < start][-1:]
            wider += [(start, at + 1) for at in tail.places if at >= end][:1]
            for other in wider:
                lines = sorted({start, end - 1} ^ {other[0], other[1] - 1})
                is_near = lines[-1] - lines[0] <= _FAR and (head if other[0] < start else tail).run > 1
                if is_near or self._is_plausible(keys, *other, head, tail):
                    raise self._file.ambiguous(lines, _MORE)
                self._file.warn(start, f"an end of this change fits lines {lines[0] + 1} and {lines[-1] + 1} alike")
        return spans[0] if spans else None

    def _is_plausible(self, keys: Sequence[str], start: int, end: int, head: _Anchor, tail: _Anchor) -> bool:
        """A weak anchor may be a new line that happens to be in the file, so it cannot be a reason to delete much."""
        if _is_sure(head, keys) and _is_sure(tail, keys[::-1]):
            return True
        kept = common_lines(self._keys[start:end], keys, self._file.effort)
        gone = [range(start + a, start + a_end) for a, a_end, _, _ in gaps(kept, (0, 0), (end - start, len(keys)))]
        return sum(map(len, gone)) <= _FAR and not any(self._names[at] for each in gone for at in each)

    def _reaches(self, keys: Sequence[str], beyond: range, is_open: bool, cuts: bool, side: str) -> bool:
        """With no marker at this side, whether the stretch stands for the rest of the file too."""
        if not (rest := [at for at in beyond if self._keys[at]]):
            return True
        # Models often leave out the outer markers around a whole declaration.
        is_whole = bool(opening_header(keys)) if side == "start" else any(map(declared, keys))
        own = set(keys)
        lost = [at for at in rest if self._keys[at] not in own]
        is_rewritten = is_open and len(lost) <= len(keys) and not any(self._names[at] for at in lost)
        if is_rewritten and all(any(likeness(self._keys[at], key) > 0.5 for key in keys[:50]) for at in lost[:50]):
            return True
        if not is_whole and (is_rewritten or (cuts and len(keys) > 1)):
            self._file.warn(rest[0], f"lines {rest[0] + 1} to {rest[-1] + 1} go, since no marker stands for them")
            return True
        if not is_whole or is_rewritten or not is_source(self._file.path):
            problem = f"no marker stands for the {side} of the file; add one, or delete these lines in another format"
            raise self._file.refusal(problem, rest[:3], "match")
        self._file.warn(rest[0], f"no marker stands for the {side} of the file, which was kept")
        return False

    def _check_insertion(self, key: str, keys: Sequence[str], beside: int) -> None:
        """New lines next to a marker may be meant to replace the line that it hides."""
        if not 0 <= beside < len(self._keys):
            return
        new = [each for each in keys if each not in self._lines][:50] or [key]
        if not self._names[beside] and any(likeness(each.strip(), self._keys[beside].strip()) > 0.6 for each in new):
            raise self._file.refusal(f"it is unclear if this line is replaced or stays; {_MORE}", [beside], "match")
        self._file.warn(beside, f"`{shown(key.strip())}` is next to a marker, and was taken to replace nothing")


def _is_sure(anchor: _Anchor, keys: Sequence[str]) -> bool:
    is_telling = anchor.run > 1 and _WORD.search("".join(keys[: anchor.run]))
    return len(anchor.places) == 1 and bool(anchor.is_given or is_telling or declared(keys[0]))
