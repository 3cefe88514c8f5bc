"""Differences written as a unified diff."""

from collections.abc import Iterator, Sequence

from ..indexer.alignment import Difference


def unified_hunks(old: Sequence[str], new: Sequence[str], found: Sequence[Difference], context: int) -> Iterator[str]:
    """The body of a unified diff. The lines have their ends."""
    groups: list[list[Difference]] = []
    for each in found:
        if not groups or each.start - groups[-1][-1].end > 2 * context:
            groups.append([])
        groups[-1].append(each)
    for group in groups:
        first, last = group[0], group[-1]
        above, below = min(context, first.start), min(context, len(old) - last.end)
        done = first.start - above
        yield f"@@ -{_range(done, last.end + below)} +{_range(first.new_start - above, last.new_end + below)} @@\n"
        for each in group:
            yield from _marked(" ", old[done : each.start])
            yield from _marked("-", old[each.start : each.end])
            yield from _marked("+", new[each.new_start : each.new_end])
            done = each.end
        yield from _marked(" ", old[done : done + below])


def _range(start: int, end: int) -> str:
    return f"{end}" if end - start == 1 else f"{start + (end > start)},{end - start}"


def _marked(mark: str, lines: Sequence[str]) -> Iterator[str]:
    for line in lines:
        yield mark + line if line.endswith("\n") else f"{mark}{line}\n\\ No newline at end of file\n"
