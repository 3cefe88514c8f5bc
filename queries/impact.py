"""The impact of changing a symbol: its stored summary, joined with today's lines."""

from __future__ import annotations

from ..graph.adjacency import Adjacency
from ..graph.model import Key, Kind, SymbolRow
from ..graph.store import among
from ..graph.summary import UNBOUNDED, Limits, Search, Step, Summary, decode_summary
from . import blind_spots
from .answers import Counts, Dependent, EntryPoint, Impact, Site
from .runners import as_tests
from .snapshot import Snapshot, as_symbol

_MENTIONS_LISTED = 10


def impact(snapshot: Snapshot, symbol: SymbolRow, depth: int | None, everything: bool) -> Impact:
    if walks := everything or depth is not None:
        summary = walk(snapshot, symbol, UNBOUNDED if depth is None else UNBOUNDED._replace(depth=depth))
    else:
        [(data,)] = snapshot.database.rows("SELECT data FROM summaries WHERE key = ?", symbol.key)
        summary = decode_summary(data)
    steps = [*summary.dependents, *summary.tests, *summary.entry_points]
    rows = snapshot.symbols({symbol.parent, *(key for step in steps for key in (step.key, step.target))})
    paths = Paths(symbol.key, summary)
    sites = sites_of(snapshot, paths, summary.dependents)
    dependents = [
        Dependent(
            id=(row := rows[step.key]).id,
            name=row.qualified_name or row.name,
            path=row.path,
            line=row.line,
            site=(site := Site(path=row.path, line=sites.get((step.key, paths.named_by(step), step.kind), row.line))),
            kind=step.kind,
            depth=step.depth,
            confidence=round(step.confidence / 1000, 2),
            score=step.score / 1000,
            via=[rows[each.key].id for each in paths.leading_to(step)],
            through=rows[step.target].id if step.target else None,
            entry_point=row.entry_point or None,
            text=snapshot.line(site.path, site.line) if step.depth == 1 else "",
        )
        for step in summary.dependents
    ]
    entry_points = [
        EntryPoint(id=row.id, name=row.entry_point, path=row.path, line=row.line, score=score / 1000, via=via)
        for row, score, via in [
            *([(symbol, 1000, [])] if symbol.entry_point else []),
            *(
                (rows[step.key], step.score, [rows[each.key].id for each in paths.leading_to(step)])
                for step in summary.entry_points
            ),
        ]
    ]
    tests = as_tests(snapshot, [(rows[step.key], step.score / 1000) for step in summary.tests])
    unresolved, unresolved_count = blind_spots.unresolved(snapshot, symbol, None if walks else _MENTIONS_LISTED)
    dynamic, dynamic_count = blind_spots.dynamic(snapshot, symbol, None if walks else _MENTIONS_LISTED)
    return Impact(
        symbol=as_symbol(symbol),
        counts=Counts(
            direct=summary.direct,
            overrides=summary.overrides,
            symbols=summary.symbols,
            files=summary.files,
            tests=max(summary.test_count, len(tests)),
            entry_points=summary.entry_point_count + bool(symbol.entry_point),
            unresolved=unresolved_count,
            dynamic=dynamic_count,
            exact=summary.complete,
        ),
        dependents=sorted(dependents, key=lambda each: (-each.score, each.path, each.line)),
        tests=tests,
        entry_points=entry_points,
        unresolved=unresolved,
        dynamic=dynamic,
        exported=blind_spots.is_exported(snapshot, symbol),
        omitted=summary.symbols - len({each.id for each in dependents}),
        notes=blind_spots.notes(snapshot, symbol),
    )


def walk(
    snapshot: Snapshot, symbol: SymbolRow, limits: Limits = UNBOUNDED, adjacency: Adjacency | None = None
) -> Summary:
    """The search that made the stored summary, with other bounds."""
    adjacency = adjacency or Adjacency(snapshot.database).load_all()
    if symbol.kind == Kind.MODULE:
        inside = snapshot.database.rows("SELECT key FROM symbols WHERE path = ?", symbol.path)
        first = adjacency.users_of_file(symbol.path, [key for (key,) in inside])
    else:
        first = adjacency.users(symbol.key)
    return Search(adjacency, symbol.key, limits).run(first)


class Paths:
    """Reads the paths out of a summary's steps."""

    def __init__(self, start: Key, summary: Summary) -> None:
        self._start = start
        self._steps = summary.dependents

    def leading_to(self, step: Step) -> list[Step]:
        before = []
        while step.via >= 0:
            before.append(step := self._steps[step.via])
        return before[::-1]

    def named_by(self, step: Step) -> Key:
        """The target of the edge that a step takes."""
        return step.target or (self._steps[step.via].key if step.via >= 0 else self._start)


def sites_of(snapshot: Snapshot, paths: Paths, steps: list[Step]) -> dict[tuple[Key, Key, str], int]:
    """The line of the surest use, and of those the first."""
    targets, sources = among({paths.named_by(step) for step in steps}), among({step.key for step in steps})
    query = (
        f"SELECT source, target, kind, line, confidence FROM edges WHERE target IN {targets} AND source IN {sources}"
    )
    rows = sorted(snapshot.database.rows(query), key=lambda row: (row[4], -row[3])) if steps else []
    return {(source, target, kind): line for source, target, kind, line, _ in rows}
