"""Questions that edges answer as they are: callers, callees, the chain between two symbols, and all of them."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence

from ..graph import evidence
from ..graph.adjacency import Adjacency
from ..graph.links import LinkTable
from ..graph.model import EdgeRow, Key, Kind, Role, SymbolRow
from ..graph.model import Use as UseKind
from ..graph.search import dependents_in
from . import blind_spots
from .answers import Chain, Edge, Site, Use, Uses
from .snapshot import Snapshot, as_symbol


def callers(snapshot: Snapshot, symbol: SymbolRow) -> Uses:
    """Every use of a symbol, also through a base that it overrides. Those that only import it come last."""
    if symbol.kind == Kind.MODULE:
        edges = snapshot.graph.edges.into_file(symbol.path).claimed().rows()
    else:
        edges = snapshot.graph.edges.reaching(symbol.key).claimed().rows()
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
    edges = sorted(snapshot.graph.edges.by([symbol.key]).claimed().rows())
    unresolved = blind_spots.unresolved_within(snapshot, symbol)
    return Uses(
        symbol=as_symbol(symbol),
        uses=_uses(snapshot, edges),
        unresolved=unresolved,
        notes=blind_spots.notes(snapshot, symbol),
    )


def why(snapshot: Snapshot, source: SymbolRow, target: SymbolRow) -> Chain:
    """The best chain of uses from one symbol to another, or else the other way round. Guesses are the last resort."""
    links = LinkTable(snapshot.graph, weakest=0).load_all()
    for adjacency in (Adjacency(links), Adjacency(links, weakest=0)):
        for user, used in ((source, target), (target, source)):
            if steps := _chain(snapshot, adjacency, user, used):
                confidence = round(math.prod(step.confidence for step in steps), 2)
                return Chain(source=as_symbol(user), target=as_symbol(used), steps=steps, confidence=confidence)
    return Chain(source=as_symbol(source), target=as_symbol(target), steps=[], confidence=0)


def _chain(snapshot: Snapshot, adjacency: Adjacency, user: SymbolRow, used: SymbolRow) -> list[Use]:
    summary = dependents_in(snapshot.graph, adjacency, used)
    last = next((step for step in [*summary.dependents, *summary.tests] if step.key == user.key), None)
    if last is None:
        return []
    steps = [last, *reversed(summary.leading_to(last))]
    leaving: dict[tuple[Key, str], list[EdgeRow]] = defaultdict(list)
    found = snapshot.graph.edges.by([used.key, *(step.key for step in steps)]).rows()
    for edge in sorted(found, key=lambda each: (-each.confidence, each.line)):
        leaving[edge.source, edge.kind].append(edge)
    edges: list[EdgeRow] = []
    for step in steps:
        edges += [each for each in leaving[step.key, step.kind] if each.target == summary.named_by(step, used.key)][:1]
        # The use names a base's member, and reaches the next symbol because that overrides it.
        if step.target and step.kind != UseKind.OVERRIDE:
            overriding = leaving[summary.reached_by(step, used.key), UseKind.OVERRIDE]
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
    symbols = {row.key: as_symbol(row) for row in snapshot.graph.symbols.everywhere().rows()}
    rows = snapshot.graph.edges.everywhere().one_for_each_line()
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
