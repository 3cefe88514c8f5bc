"""Walks from each part of a change to the tests, and widens the run for a part that leads to none.

The walk only asks what can be reached. Scores rank the tests afterwards, and never leave one out.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable
from functools import cache
from itertools import islice
from typing import NamedTuple

from ...graph.model import Key
from ..answers import Breaks, Widening
from ..comparison.compared import Compared
from ..snapshot import Snapshot
from .graph import BothGraphs
from .layout import Layout, Package
from .nodes import Guessed, Node, Widened
from .parts import Parts
from .steps import Steps


class Needed(NamedTuple):
    scope: str
    tests: set[Key]  # with "all", those that the walk names
    widened: list[Widening]


def needed_tests(snapshot: Snapshot, compared: Compared, found: Breaks, graph: BothGraphs) -> Needed:
    layout = Layout(compared.new_tree, snapshot.settings)
    steps = Steps(snapshot, compared, graph, layout)
    walk = _Walk(steps, graph)
    parts = list(Parts(compared, graph, layout, steps).of(found))
    needs_tests = any(part.fallbacks for part in parts)
    # A file that cannot be read at all, as in a partial clone, may be a test or lead to one.
    unknown = [
        Widening(path=path, reason=f"it cannot be searched ({reason}), so all tests run")
        for path, reason in islice(compared.new_tree.unknown.items(), 1 if needs_tests else 0)
    ]
    if not graph.tests:
        return Needed("all" if needs_tests else "none", set(), unknown)
    starts: dict[str, list[Node]] = defaultdict(list)
    for part in parts:
        starts[part.path] += part.starts
        is_accounted_for = walk.leads_to_test(part.starts)
        for fallback in part.fallbacks:
            if not is_accounted_for and (is_accounted_for := walk.leads_to_test([fallback])):
                starts[part.path].append(fallback)
    named = walk.reached((node for each in starts.values() for node in each), past_widenings=False)
    widenings = [each for each in named if isinstance(each, Widened) and walk.leads_to_test([each])]
    widened = unknown + _explained(walk, starts, widenings)
    tests = graph.tests.intersection(named)
    if unknown or any(map(walk.is_everything, widenings)):
        return Needed("all", tests, widened)
    with_packages = tests | graph.tests.intersection(walk.reached(widenings, past_widenings=True))
    if widenings and with_packages == graph.tests:
        return Needed("all", tests, widened)
    return Needed("some" if with_packages else "none", with_packages, widened)


def _explained(walk: _Walk, starts: dict[str, list[Node]], widenings: list[Widened]) -> list[Widening]:
    """One reason for each changed file and package: the nearest."""
    found: dict[tuple[str, Package], str] = {}
    distances = walk.distances_to(widenings)
    for path, nodes in starts.items():
        for _, widening in sorted((distances[each] for each in nodes if each in distances), key=lambda each: each[0]):
            found.setdefault((path, widening.package), widening.reason)
    return [
        Widening(path=path, reason=f"{reason}, so {_tests_of(package)} run")
        for (path, package), reason in sorted(found.items(), key=lambda each: each[0][0])
    ]


def _tests_of(package: Package) -> str:
    kind = f"{package.language.harness.title} tests" if package.language else "tests"
    return f"the {kind} of {package.folder}" if package.folder else f"all {kind}"


class _Walk:
    """Each node's steps are taken once, however many parts lead to it."""

    def __init__(self, steps: Steps, graph: BothGraphs) -> None:
        self._steps, self._tests = steps, graph.tests
        test_files = {graph.symbols[key].path for key in graph.tests}
        self._holds_every_test = cache(lambda package: all(map(package.holds, test_files)))
        self._next: dict[Node, list[Node]] = {}
        self._previous: dict[Node, list[Node]] = defaultdict(list)
        self._tested: set[Node] = set()

    def is_everything(self, node: Node) -> bool:
        return isinstance(node, Widened) and self._holds_every_test(node.package)

    def _explore(self, starts: Iterable[Node]) -> None:
        todo, tested = list(starts), []
        while todo:
            node = todo.pop()
            if node in self._next:
                continue
            following = self._next[node] = self._following(node)
            for each in following:
                self._previous[each].append(node)
            if node in self._tests or self.is_everything(node) or not self._tested.isdisjoint(following):
                tested.append(node)
            todo += following
        while tested:
            # A guess adds tests, but does not show that a change is tested.
            if (node := tested.pop()) not in self._tested and not isinstance(node, Guessed):
                self._tested.add(node)
                tested += self._previous[node]

    def _following(self, node: Node) -> list[Node]:
        if isinstance(node, Widened) and node.reason:
            return [] if self.is_everything(node) else [Widened(node.package, "")]  # all reasons share one walk
        return self._steps.after(node)

    def leads_to_test(self, starts: list[Node]) -> bool:
        self._explore(starts)
        return not self._tested.isdisjoint(starts)

    def reached(self, starts: Iterable[Node], past_widenings: bool) -> dict[Node, None]:
        found = dict.fromkeys(starts)
        todo = list(found)
        for node in todo:
            if past_widenings or not isinstance(node, Widened):
                new = [each for each in dict.fromkeys(self._next[node]) if each not in found]
                found.update(dict.fromkeys(new))
                todo += new
        return found

    def distances_to(self, widenings: list[Widened]) -> dict[Node, tuple[int, Widened]]:
        """For each node that leads to one of them, the nearest."""
        found: dict[Node, tuple[int, Widened]] = {each: (0, each) for each in sorted(widenings, key=lambda w: w.reason)}
        todo = list(found)
        for node in todo:
            distance, widening = found[node]
            for each in self._previous[node]:
                if each not in found and not isinstance(each, Widened):
                    found[each] = distance + 1, widening
                    todo.append(each)
        return found
