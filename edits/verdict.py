"""Adds the places that only a refactoring knows it left in doubt to those that the comparison found."""

from __future__ import annotations

import functools
from collections import defaultdict
from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from ..queries.answers import Preview, Unverified
from .differences import Difference
from .patch import changed_lines
from .workspace import Workspace


def with_doubts(preview: Preview, workspace: Workspace) -> Preview:
    """The plan keeps them, since judging it anew cannot find them again."""
    listed = {(each.path, each.line) for each in (*preview.breaks, *preview.unverified)}
    by_place: dict[tuple[str, int | None], list[Unverified]] = defaultdict(list)
    for each in (*_after_the_edit(workspace), *workspace.unverified):
        by_place[each.path, each.line].append(each)
    added = [
        replace(own[0], reason="; ".join(dict.fromkeys(each.reason for each in own)))
        for place, own in by_place.items()
        if place not in listed
    ]
    return replace(preview, unverified=[*preview.unverified, *added], plan=replace(preview.plan, unverified=added))


def _after_the_edit(workspace: Workspace) -> Iterator[Unverified]:
    targets = {origin: path for path, origin in workspace.origins.items()}
    differences = functools.cache(functools.partial(changed_lines, workspace))
    for each in workspace.doubts:
        path = targets.get(each.path, each.path)
        if path not in workspace.after or each.line is None:
            yield replace(each, path=path)
        elif workspace.after[path] is None:
            yield replace(each, line=None, text="")
        else:
            line = min(_shifted(each.line, differences(path)), len(workspace.document(path).starts))
            yield replace(each, path=path, line=line, text=workspace.document(path).shown(line))


def _shifted(line: int, differences: Sequence[Difference]) -> int:
    """A line that was changed stays among those that took its place."""
    above = [each for each in differences if each.start < line]
    if not above:
        return line
    last = above[-1]
    if line > last.end:
        return line - last.end + last.new_end
    return max(min(line - last.start + last.new_start, last.new_end), last.new_start + 1)
