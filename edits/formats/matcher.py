"""Finds the lines that an edit quotes, and says what is nearest when they are not there."""

import bisect
import difflib
import heapq
import itertools
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

from ..effort import Effort
from ..errors import EditRefused
from ..workspace import Workspace
from .edit import joined, lines_of, shown

# Codex's table, and then bytes that were not UTF-8, as the Latin-1 that they most often are.
FOLDED = {
    **dict.fromkeys((*range(0x2010, 0x2016), 0x2212), "-"),
    **dict.fromkeys(range(0x2018, 0x201C), "'"),
    **dict.fromkeys(range(0x201C, 0x2020), '"'),
    **{0xDC00 + byte: chr(byte) for byte in range(0x80, 0x100)},
    **dict.fromkeys((0xA0, 0xDCA0, *range(0x2002, 0x200B), 0x202F, 0x205F, 0x3000), " "),
}
MOST_PLACES = 5
_MOST_ROWS = 12
_WORD = re.compile(r"\w+")


def folded(text: str) -> str:
    """Of the same length."""
    return text if text.isascii() else text.translate(FOLDED)


class Pass(NamedTuple):
    ignores: str
    key: Callable[[str], str]


EXACT = Pass("", str)
LOOSEST = Pass("blanks and the style of quotes and dashes", lambda line: folded(line).strip())
PASSES = (EXACT, Pass("trailing blanks", str.rstrip), Pass("indentation", str.strip), LOOSEST)


class Matcher:
    """Of one file as it is now. Lines are counted from 0, except in messages."""

    def __init__(self, workspace: Workspace, path: str, effort: Effort) -> None:
        self.workspace, self.path, self.effort = workspace, path, effort
        self.document = workspace.document(path)
        effort.spend(lines=self.document.text.count("\n") // 2 + 100, characters=4 * len(self.document.text))
        self.lines = lines_of(self.document.text)
        self._views: dict[Pass, tuple[str, list[int]]] = {}

    def fits(self, quoted: Sequence[str], at: int, how: Pass) -> bool:
        there = self.lines[at : at + len(quoted)] if 0 <= at <= len(self.lines) - len(quoted) else None
        self.effort.spend(lines=len(quoted), characters=sum(map(len, there or ())))
        return there is not None and list(map(how.key, there)) == list(map(how.key, quoted))

    def find(self, quoted: Sequence[str], how: Pass, start: int = 0) -> Iterator[int]:
        """Every line from `start` on at which they stand."""
        if how not in self._views:
            self.effort.spend(lines=len(self.lines) // 2, characters=4 * len(self.document.text))
            keys = list(map(how.key, self.lines))
            self._views[how] = "\n" + joined(keys), [0, *itertools.accumulate(len(key) + 1 for key in keys)]
        text, offsets = self._views[how]
        wanted, offset = "\n" + joined(map(how.key, quoted)), offsets[start]
        while (hit := text.find(wanted, offset)) >= 0:
            self.effort.spend(lines=2, characters=hit - offset + 4 * len(wanted))
            yield bisect.bisect_left(offsets, hit)
            offset = hit + 1
        self.effort.spend(characters=len(text) - offset)

    def warn(self, at: int, problem: str) -> None:
        self.workspace.warnings.append(f"{shown(self.path)}:{at + 1}: {problem}")

    def refusal(self, problem: str, lines: Iterable[int], kind: str) -> EditRefused:
        """The message has the lines as they are, indentation included, so that they can be quoted from it."""
        numbers = [at + 1 for at in itertools.islice(lines, _MOST_ROWS) if 0 <= at < len(self.lines)]
        rows = "".join(f"\n{number}|{shown(self.lines[number - 1])}" for number in numbers)
        places = [self.workspace.place(self.path, number, kind) for number in numbers]
        return EditRefused(f"{shown(self.path)}: {problem}{':' if rows else ''}{rows}", places)

    def ambiguous(self, hits: Sequence[int], remedy: str = "quote more lines around it") -> EditRefused:
        return self.refusal(f"the edit fits more than one place, {listed(hits)}; {remedy}", hits[:MOST_PLACES], "match")

    def missing(self, quoted: Sequence[str]) -> EditRefused:
        if (start := self._nearest(quoted)) is None:
            first = next(filter(str.strip, quoted), "")
            return self.refusal(f"nothing there is like the edit's `{shown(first.strip())}`", (), "nearest")
        differing = (at for at, line in enumerate(quoted) if not self.fits([line], start + at, LOOSEST))
        odd = next(differing, 0)
        line = min(max(start + odd, 0), len(self.lines) - 1)
        first = max(start, line - _MOST_ROWS // 3, 0)
        problem = f"the edit's `{shown(quoted[odd].strip())}` does not match; the nearest text is at line {line + 1}"
        if (part := LOOSEST.key(quoted[odd])) and part != (whole := LOOSEST.key(self.lines[line])) and part in whole:
            problem = f"the edit's `{shown(part)}` is only a part of line {line + 1}; quote whole lines"
        return self.refusal(problem, range(first, max(start + len(quoted), line + 1)), "nearest")

    @cached_property
    def positions(self) -> dict[str, list[int]]:
        """Where each line stands, by its loosest key."""
        self.effort.spend(lines=len(self.lines))
        found: dict[str, list[int]] = {}
        for at, key in enumerate(map(LOOSEST.key, self.lines)):
            found.setdefault(key, []).append(at)
        return found

    def _nearest(self, quoted: Sequence[str]) -> int | None:
        """Each quoted line votes for the starts that would put it on its like. A rare line counts for more."""
        votes: dict[int, float] = {}
        keys = [(at, key) for at, key in enumerate(map(LOOSEST.key, quoted[:200])) if key]
        for at, key in keys:
            for hit in (hits := self.positions.get(key, []))[:200]:
                votes[hit - at] = votes.get(hit - at, 0) + 1 / len(hits)
        absent = [(at, key) for at, key in keys if key not in self.positions]
        for at, key in heapq.nlargest(3, absent, key=lambda each: len(each[1])):
            for likeness, hit in self._like(key):
                votes[hit - at] = votes.get(hit - at, 0) + likeness
        return max(votes, key=votes.__getitem__, default=None)

    def _like(self, key: str) -> Iterator[tuple[float, int]]:
        words = set(_WORD.findall(key[:200]))
        candidates = itertools.islice(self.positions, 100_000)
        shared = Counter({each: len(words.intersection(_WORD.findall(each[:200]))) for each in candidates})
        for each, _ in shared.most_common(50):
            if (score := 1 if key in each else likeness(key, each)) > 0.4:
                yield score, self.positions[each][0]


def likeness(one: str, other: str) -> float:
    return difflib.SequenceMatcher(None, one[:150], other[:150]).ratio()


def listed(hits: Sequence[int]) -> str:
    numbers = ", ".join(str(at + 1) for at in hits[:MOST_PLACES])
    return f"line{'s' if len(hits) > 1 else ''} {numbers}{' and more' if len(hits) > MOST_PLACES else ''}"
