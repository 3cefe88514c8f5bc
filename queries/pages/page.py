"""Fits an answer into a budget: rank the rows, cut, and say what was left out and how to get it."""

import heapq
import sys
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from ..wording import counted
from .quoting import LEGEND, named
from .tokens import estimate_tokens

ALL = sys.maxsize
LARGER_BUDGET = "a larger budget"
_NO_ROOM = "Nothing fits in this budget."


class Row(NamedTuple):
    text: str
    path: str = ""  # the rows of a file are put together, under its path
    line: int = 0  # orders them there
    under: str = ""  # a further heading within the file
    weight: int = 1  # how many of its section's total it stands for


class Section(NamedTuple):
    heading: str
    rows: Iterable[Row]  # best first. They are taken one by one, so the files of the rest are never read
    total: int
    ranks: Sequence[tuple[int, int]]  # up to so many rows have this rank; lower ranks are the last to be cut
    noun: str = ""  # for what is left out; without one, nothing is said
    how: str = LARGER_BUDGET  # to get that
    exact: bool = True  # otherwise the total is a lower bound


class Block(NamedTuple):
    title: str
    sections: Sequence[Section] = ()
    covers: Sequence[str] = ()  # ids


class Page(NamedTuple):
    text: str
    covers: list[str]


class _Pick(NamedTuple):
    rank: int
    position: int  # in its section, so that sections of one rank take turns
    block: int
    section: int  # -1 for the block's title
    row: Row


def remarks(lines: Sequence[str], rank: int, noun: str = "note") -> Section:
    return Section("", [Row(each) for each in lines], len(lines), [(ALL, rank)], noun)


def fit(blocks: Sequence[Block], budget: int | None, unanswered: Sequence[str] = ()) -> Page:
    """`unanswered` names what was asked for and has no block, since there could be no room for it."""
    picks: list[_Pick] = []
    spent = 0
    for pick in _ranked(blocks):
        if budget is not None and (spent := spent + estimate_tokens(pick.row.text)) > budget:
            break
        picks.append(pick)
    text, kept = _written(blocks, picks, unanswered), len(picks)
    if budget is not None and (estimate_tokens(text) > budget or (blocks and not picks)):
        text, kept, too_many = _NO_ROOM if estimate_tokens(_NO_ROOM) <= budget else "", 0, len(picks)
        while too_many - kept > 1:
            middle = (kept + too_many) // 2
            if estimate_tokens(attempt := _written(blocks, picks[:middle], unanswered)) <= budget:
                text, kept = attempt, middle
            else:
                too_many = middle
    return Page(text, [each for pick in picks[:kept] if pick.section < 0 for each in blocks[pick.block].covers])


def _ranked(blocks: Sequence[Block]) -> Iterator[_Pick]:
    def picks(block: int, at: int, section: Section) -> Iterator[_Pick]:
        rows, start = iter(section.rows), 0
        for end, rank in section.ranks:
            for position, row in zip(range(start, end), rows, strict=False):
                yield _Pick(rank, position, block, at, row)
            start = end

    yield from (_Pick(0, 0, at, -1, Row(block.title)) for at, block in enumerate(blocks))
    yield from heapq.merge(
        *(picks(number, at, each) for number, block in enumerate(blocks) for at, each in enumerate(block.sections))
    )


def _written(blocks: Sequence[Block], picks: Sequence[_Pick], unanswered: Sequence[str]) -> str:
    chosen: dict[tuple[int, int], list[Row]] = {}
    for pick in picks:
        chosen.setdefault((pick.block, pick.section), []).append(pick.row)
    parts = [
        "\n".join(_block(block, [chosen.get((number, at), []) for at in range(len(block.sections))]))
        for number, block in enumerate(blocks)
        if (number, -1) in chosen
    ]
    if missing := len(blocks) - len(parts) + len(unanswered):
        names = ", ".join(map(named, unanswered[:3])) + (", ..." if missing > len(unanswered[:3]) else "")
        parts.append(f"No room for {missing} more{f' ({names})' if unanswered else ''}: ask again, or raise the budget")
    text = "\n\n".join(parts)
    return f"{LEGEND}\n{text}" if "|" in text or '"' in text else text


def _block(block: Block, chosen: Sequence[Sequence[Row]]) -> Iterator[str]:
    yield block.title
    left_out: dict[str, Counter[tuple[str, bool]]] = {}
    for section, rows in zip(block.sections, chosen, strict=True):
        if rows and section.heading:
            yield f"{section.heading}:"
        yield from _grouped(rows)
        if section.noun and (missing := section.total - sum(row.weight for row in rows)) > 0:
            left_out.setdefault(section.how, Counter())[section.noun, section.exact] += missing
    if left_out:
        yield "Left out: " + "; ".join(
            f"{', '.join(counted(count, *what) for what, count in counts.items())} ({how})"
            for how, counts in left_out.items()
        )


def _grouped(rows: Sequence[Row]) -> Iterator[str]:
    by_path: dict[str, list[Row]] = {}
    for row in rows:
        by_path.setdefault(row.path, []).append(row)
    for path, group in by_path.items():
        if path:
            yield named(path)
        under = ""
        for row in sorted(group, key=lambda each: each.line):
            if row.under and row.under != under:
                yield f" {row.under}"
            under = row.under
            yield " " * (bool(path) + bool(under)) + row.text
