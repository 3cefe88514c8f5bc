"""A small picture of how a change reaches other code."""

import re
from collections.abc import Iterator
from itertools import pairwise

from ... import Diff
from ...queries.wording import name_of
from .findings import ranked
from .text import one_line

_MOST_NODES = 10
_MOST_PER_KIND = 4  # paths, so that breaks leave room for entry points
_LONGEST_LABEL = 40
# Even in a quoted label, Mermaid reads Markdown's underscores and `direction TB`.
_ACTIVE = re.compile(r"[^A-Za-z0-9 ./_]|(?<![A-Za-z0-9])_|_(?![A-Za-z0-9])|(?<=direction) |(?<=www)\.")


def picture(diff: Diff) -> str:
    """Empty if there is less than two arrows' worth to show."""
    nodes: dict[str, int] = {}
    arrows: dict[tuple[str, str], None] = {}
    for path in _paths(diff):
        if len(nodes.keys() | path) <= _MOST_NODES:
            for identifier in path:
                nodes.setdefault(identifier, len(nodes))
            arrows.update(dict.fromkeys(pair for pair in pairwise(path) if pair[0] != pair[1]))
    if len(arrows) < 2:
        return ""
    entry_points = {each.id: each.name for each in diff.entry_points}
    broken = {(each.symbol, each.source) for each in diff.breaks}
    changed = {each.id for each in diff.changes} | {symbol for symbol, _ in broken}
    lines = ["```mermaid", "flowchart LR"]
    for identifier, number in nodes.items():
        text = label(entry_points.get(identifier) or name_of(identifier))
        lines.append(f'  n{number}(["{text}"])' if identifier in entry_points else f'  n{number}["{text}"]')
    lines += [f"  n{nodes[a]} {'-- breaks -->' if (a, b) in broken else '-->'} n{nodes[b]}" for a, b in arrows]
    lines += [f"  style n{number} stroke-width:3px" for identifier, number in nodes.items() if identifier in changed]
    return "\n".join([*lines, "```"])


def _paths(diff: Diff) -> Iterator[list[str]]:
    """From a changed symbol outwards, the most telling first."""
    tests = {each.symbol for each in diff.tests}
    broken = dict.fromkeys((each.symbol, each.source) for each in ranked(diff.breaks) if each.source not in tests)
    yield from map(list, list(broken)[:_MOST_PER_KIND])
    yield from ([*each.via, each.id] for each in diff.entry_points[:_MOST_PER_KIND] if each.via)
    yield from ([each.cause, *each.via, each.id] for each in diff.dependents[:_MOST_PER_KIND])


def label(text: str, longest: int = _LONGEST_LABEL) -> str:
    return _ACTIVE.sub(lambda match: f"#{ord(match[0])};", one_line(text, longest).strip() or "?")
