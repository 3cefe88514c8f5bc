"""Files that import each other in a ring."""

import functools
from collections.abc import Callable, Iterator
from itertools import pairwise
from typing import Any, NamedTuple

import networkx
from tree_sitter import Node

from ...indexer.facts import NAMESPACE, Mention, Reference
from ...indexer.facts.expressions import Import
from ...indexer.pipeline.versions.version import Version
from ...indexer.resolver import Declaration, File, Module
from ...indexer.sources.extraction import parsing_of
from ...indexer.sources.kinds import language_in
from ..answers import Cycle, Cycles, ImportStep
from ..snapshot import Snapshot


class _ImportEdge(NamedTuple):
    file: File
    reference: Reference
    target: str


def cycles(snapshot: Snapshot, deferred: bool, limit: int) -> Cycles:
    """Short rings, so that every import which is part of any ring is in at least one."""
    version = snapshot.version()
    imports = _within_rings([each for file in version.source_files() for each in _imports(version, file)])
    # Telling when an import runs takes its file's syntax tree, so that is left to the few which are in a ring.
    is_deferred = _deferral(version)
    graph = _graph(_within_rings([each for each in imports if deferred or not is_deferred(each)]), is_deferred)
    tangles = {node: len(each) for each in networkx.strongly_connected_components(graph) for node in each}
    rings = sorted(_covering_rings(graph), key=lambda ring: (len(ring), ring))
    found = [
        Cycle(steps=[_step(snapshot, graph.edges[pair]) for pair in pairwise(ring)], tangle=tangles[ring[0]])
        for ring in rings[:limit]
    ]
    return Cycles(cycles=found, omitted=len(rings) - len(found))


def _imports(version: Version, file: File) -> Iterator[_ImportEdge]:
    evaluator = version.linker.evaluator
    references = [each for each in file.facts.references if each.mention == Mention.IMPORT and not each.call]
    nodes = [(each, file.nodes.get(each.expr)) for each in references]
    with_names = {(each.source, node.module) for each, node in nodes if type(node) is Import and node.name}
    for reference, node in nodes if not (file.is_test and _unit(file) != file.path) else ():
        found = evaluator.lookup(file, reference.expr)
        places = [each.place for each in found if type(each) is Module]
        if type(node) is not Import:
            places += [each.file.path for each in found if type(each) is Declaration and each.is_symbol]
        elif not node.name:
            # `from package import module` needs nothing that the package's own file defines.
            places *= (reference.source, node.module) not in with_names
        else:
            named = evaluator.modules.places(file, node.module) or ()
            locator = evaluator.modules.locator(file.language)
            places = [each for each in places if any(each in locator.submodule(at, node.name) for at in named)] or named
        for place in places:
            if not place.startswith(("/", NAMESPACE)) and place != _unit(file):
                yield _ImportEdge(file, reference, place)


def _unit(file: File) -> str:
    package = file.rules.scopes.package_of(file.path)
    return file.path if package is None else package


def _within_rings(imports: list[_ImportEdge]) -> list[_ImportEdge]:
    graph = networkx.DiGraph((_unit(each.file), each.target) for each in imports)
    group = {node: at for at, each in enumerate(networkx.strongly_connected_components(graph)) for node in each}
    return [each for each in imports if group[_unit(each.file)] == group[each.target]]


def _deferral(version: Version) -> Callable[[_ImportEdge], bool]:
    @functools.cache
    def tree(path: str) -> Node:
        return parsing_of(path).parse(version.text(path).encode(errors="replace"))

    def is_deferred(each: _ImportEdge) -> bool:
        point, defers = (each.reference.line - 1, each.reference.byte), language_in(each.file).syntax.defers
        node = tree(each.file.path).descendant_for_point_range(point, point)
        while node is not None and not defers(node):
            node = node.parent
        return node is not None

    return is_deferred


def _graph(imports: list[_ImportEdge], is_deferred: Callable[[_ImportEdge], bool]) -> networkx.DiGraph:
    """Each edge keeps its first import that is not deferred, if it has one."""
    graph = networkx.DiGraph()
    for late, each in sorted(((is_deferred(each), each) for each in imports), key=lambda pair: _order(*pair)):
        if not graph.has_edge(_unit(each.file), each.target):
            graph.add_edge(_unit(each.file), each.target, first=each, is_deferred=late)
    return graph


def _order(is_deferred: bool, each: _ImportEdge) -> tuple[bool, str, int, str]:
    return is_deferred, each.file.path, each.reference.line, each.target


def _covering_rings(graph: networkx.DiGraph) -> Iterator[list[str]]:
    covered: set[tuple[str, str]] = set()
    for importer, target in sorted(graph.edges):
        if (importer, target) not in covered:
            ring = [importer, *networkx.bidirectional_shortest_path(graph, target, importer)]
            covered.update(pairwise(ring))
            yield ring


def _step(snapshot: Snapshot, edge: dict[str, Any]) -> ImportStep:
    file, reference, target = edge["first"]
    text = snapshot.line(file.path, reference.line)
    return ImportStep(path=file.path, line=reference.line, target=target, text=text, is_deferred=edge["is_deferred"])
