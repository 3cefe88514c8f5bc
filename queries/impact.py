"""The impact of changing a symbol: its stored summary, joined with today's lines."""

from ..graph.adjacency import Adjacency
from ..graph.links import LinkTable
from ..graph.model import SymbolRow
from ..graph.search import UNBOUNDED, dependents_in
from . import blind_spots
from .answers import Counts, Dependent, EntryPoint, Impact, Site
from .runners import as_tests
from .snapshot import Snapshot, as_symbol

_MENTIONS_LISTED = 10


def impact(snapshot: Snapshot, symbol: SymbolRow, depth: int | None, everything: bool) -> Impact:
    graph = snapshot.graph
    if walks := everything or depth is not None:
        limits = UNBOUNDED if depth is None else UNBOUNDED._replace(depth=depth)
        summary = dependents_in(graph, Adjacency(LinkTable(graph).load_all()), symbol, limits)
    else:
        summary = graph.summaries.of([symbol.key])[symbol.key]
    rows = snapshot.symbols({symbol.parent, *(key for step in summary.hops() for key in (step.key, step.target))})
    lines = graph.lines_of(symbol.key, summary, summary.dependents)
    dependents = [
        Dependent(
            id=(row := rows[step.key]).id,
            name=row.qualified_name or row.name,
            path=row.path,
            line=row.line,
            site=(site := Site(path=row.path, line=line or row.line)),
            kind=step.kind,
            depth=step.depth,
            confidence=round(step.confidence / 1000, 2),
            score=step.score / 1000,
            via=[rows[each.key].id for each in summary.leading_to(step)],
            through=rows[step.target].id if step.target else None,
            entry_point=row.entry_point or None,
            text=snapshot.line(site.path, site.line) if step.depth == 1 else "",
        )
        for step, line in zip(summary.dependents, lines, strict=True)
    ]
    entry_points = [
        EntryPoint(id=row.id, name=row.entry_point, path=row.path, line=row.line, score=score / 1000, via=via)
        for row, score, via in [
            *([(symbol, 1000, [])] if symbol.entry_point else []),
            *(
                (rows[step.key], step.score, [rows[each.key].id for each in summary.leading_to(step)])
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
