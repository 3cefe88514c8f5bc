"""Questions that edges answer as they are: callers, callees, the chain between two symbols, and all of them."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence

from ..graph import evidence
from ..graph.adjacency import Adjacency
from ..graph.model import CLAIMED, EdgeRow, Key, Kind, Role, SymbolRow
from ..graph.model import Use as UseKind
from . import blind_spots
from .answers import Chain, Edge, Site, Use, Uses
from .impact import Paths, walk
from .snapshot import Snapshot, as_symbol


def callers(snapshot: Snapshot, symbol: SymbolRow) -> Uses:
    """Every use of a symbol, also through a base that it overrides. Those that only import it come last."""
    if symbol.kind == Kind.MODULE:
        query = """SELECT * FROM edges WHERE path <> $1 AND confidence >= $2
                   AND target IN (SELECT key FROM symbols WHERE path = $1)"""
        edges = snapshot.database.select(EdgeRow, query, symbol.path, CLAIMED)
    else:
        query = """SELECT * FROM (
                     SELECT * FROM edges WHERE target = $1 UNION
                     SELECT e.* REPLACE (round(e.confidence * s.confidence, 2) AS confidence)
                     FROM edges e JOIN slots s USING (slot) WHERE s.symbol = $1 AND e.target <> $1)
                   WHERE confidence >= $2"""
        edges = snapshot.database.select(EdgeRow, query, symbol.key, CLAIMED)
    rows = snapshot.symbols({key for edge in edges for key in (edge.source, edge.target)})
    edges.sort(
        key=lambda edge: (
            edge.kind == UseKind.IMPORT,
            rows[edge.source].roles & Role.TEST_CODE,
            edge.target != symbol.key,
            -edge.confidence,
            edge,
        )
    )
    unresolved, _ = blind_spots.unresolved(snapshot, symbol, None)
    return Uses(
        symbol=as_symbol(symbol),
        uses=_uses(snapshot, edges),
        unresolved=unresolved,
        notes=blind_spots.notes(snapshot, symbol),
    )


def callees(snapshot: Snapshot, symbol: SymbolRow) -> Uses:
    """Everything that a symbol's own code uses, in the order of its lines."""
    edges = snapshot.database.select(
        EdgeRow, "SELECT * FROM edges WHERE source = ? AND confidence >= ? ORDER BY ALL", symbol.key, CLAIMED
    )
    unresolved = blind_spots.unresolved_within(snapshot, symbol)
    return Uses(
        symbol=as_symbol(symbol),
        uses=_uses(snapshot, edges),
        unresolved=unresolved,
        notes=blind_spots.notes(snapshot, symbol),
    )


def why(snapshot: Snapshot, source: SymbolRow, target: SymbolRow) -> Chain:
    """The best chain of uses from one symbol to another, or else the other way round. Guesses are the last resort."""
    whole = Adjacency(snapshot.database, weakest=0).load_all()
    for adjacency in (whole.at_least(CLAIMED), whole):
        for user, used in ((source, target), (target, source)):
            if steps := _chain(snapshot, adjacency, user, used):
                confidence = round(math.prod(step.confidence for step in steps), 2)
                return Chain(source=as_symbol(user), target=as_symbol(used), steps=steps, confidence=confidence)
    return Chain(source=as_symbol(source), target=as_symbol(target), steps=[], confidence=0)


def _chain(snapshot: Snapshot, adjacency: Adjacency, user: SymbolRow, used: SymbolRow) -> list[Use]:
    summary = walk(snapshot, used, adjacency=adjacency)
    last = next((step for step in [*summary.dependents, *summary.tests] if step.key == user.key), None)
    if last is None:
        return []
    paths = Paths(used.key, summary)
    steps = [last, *reversed(paths.leading_to(last))]
    leaving: dict[tuple[Key, str], list[EdgeRow]] = defaultdict(list)
    query = "SELECT * FROM edges WHERE source IN (SELECT unnest(?)) ORDER BY confidence DESC, line"
    for edge in snapshot.database.select(EdgeRow, query, [used.key, *(step.key for step in steps)]):
        leaving[edge.source, edge.kind].append(edge)
    edges: list[EdgeRow] = []
    for step in steps:
        edges += [each for each in leaving[step.key, step.kind] if each.target == paths.named_by(step)][:1]
        # The use names a base's member, and reaches the next symbol because that overrides it.
        reached = summary.dependents[step.via].key if step.via >= 0 else used.key
        if step.target and step.kind != UseKind.OVERRIDE:
            overriding = leaving[reached, UseKind.OVERRIDE]
            edges += ([each for each in overriding if each.target == step.target] or overriding)[:1]
    return _uses(snapshot, edges)


def _uses(snapshot: Snapshot, edges: Sequence[EdgeRow]) -> list[Use]:
    rows = snapshot.symbols({key for edge in edges for key in (edge.source, edge.target)})
    by_line: dict[tuple[object, ...], list[EdgeRow]] = defaultdict(list)
    for edge in edges:
        by_line[edge.path, edge.line, edge.kind, edge.source, edge.target].append(edge)
    return [
        Use(
            kind=edge.kind,
            source=as_symbol(rows[edge.source]),
            site=Site(path=edge.path, line=edge.line),
            target=as_symbol(rows[edge.target]),
            confidence=edge.confidence,
            evidence=edge.evidence,
            reason=evidence.in_words(edge.evidence),
            text=snapshot.line(edge.path, edge.line),
            columns=sorted({snapshot.column(edge.path, edge.line, each.byte) for each in (edge, *others)}),
        )
        for edge, *others in by_line.values()
    ]


def all_edges(snapshot: Snapshot) -> Iterator[Edge]:
    """One for each line and target, in a fixed order. The index may be closed before they are taken."""
    symbols = {key: as_symbol(row) for key, row in snapshot.all_symbols().items()}
    rows = snapshot.database.rows(
        """SELECT path, line, source, target, kind, confidence, evidence FROM edges
           QUALIFY row_number() OVER (
             PARTITION BY path, line, source, target, kind ORDER BY confidence DESC, evidence) = 1
           ORDER BY path, line, target, source, kind"""
    )
    return (
        Edge(
            kind=kind,
            source=symbols[source].id,
            site=Site(path=path, line=line),
            target=symbols[target],
            confidence=confidence,
            evidence=why,
        )
        for path, line, source, target, kind, confidence, why in rows
    )
