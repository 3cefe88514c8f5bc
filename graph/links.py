"""Links, which are edges without their places, and the table in which a walk looks them up."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import Any, NamedTuple, Self

from .graph import Graph
from .model import CLAIMED, EdgeRow, Key, SlotRow, SymbolRow


class Link(NamedTuple):
    """An edge as a walk needs it. Uses that differ only in their place are one link."""

    target: Key
    slot: Key
    source: Key
    kind: str
    confidence: float
    roles: int  # of the source
    evidence: str  # empty unless it is asked for
    path: str  # of the source


PlainLink = tuple[Any, ...]  # with the fields of `Link`. A plain tuple is quicker to make


def with_other_users(
    graph: Graph, replaced: Collection[str], links: Iterable[PlainLink], slots: Iterable[SlotRow]
) -> set[Key]:
    """The symbols whose users change if these links and slots take the place of those in some files."""
    differing = set(links).symmetric_difference(graph.edges.in_files(replaced).links())
    refilled = set(slots).symmetric_difference(graph.slots.in_files(replaced).rows())
    dispatched = graph.slots.of({link[1] for link in differing if link[1]}).rows()
    return {link[0] for link in differing} | {slot.symbol for slot in (*refilled, *dispatched)}


class LinkTable:
    """The links and slots of a graph, but for the files in `replaced`, and those that are added.

    It reads what it is asked for. `load` and `load_all` save statements by reading ahead, and change no answer.
    """

    def __init__(
        self, graph: Graph | None, replaced: Collection[str] = (), weakest: float = CLAIMED, evidence: bool = False
    ) -> None:
        self._graph = graph  # None once there is nothing left to read
        self._replaced = frozenset(replaced)
        self._weakest, self._evidence = weakest, evidence
        self._loaded: set[Key] = set()
        self._loaded_slots: set[Key] = set()
        self._to: dict[Key, list[PlainLink]] = defaultdict(list)
        self._through: dict[Key, list[PlainLink]] = defaultdict(list)
        self._filled: dict[Key, list[tuple[Key, float]]] = defaultdict(list)

    def to(self, key: Key) -> Sequence[PlainLink]:
        if self._graph is not None and key not in self._loaded:
            self.load([key])
        return self._to.get(key, ())

    def through(self, slot: Key) -> Sequence[PlainLink]:
        if self._graph is not None and slot not in self._loaded_slots:
            self.load((), [slot])
        return self._through.get(slot, ())

    def filled_by(self, key: Key) -> Sequence[tuple[Key, float]]:
        """The slots that a symbol fills, each with how surely."""
        if self._graph is not None and key not in self._loaded:
            self.load([key])
        return self._filled.get(key, ())

    def add(self, links: Iterable[PlainLink], slots: Iterable[SlotRow]) -> Self:
        for link in links:
            self._to[link[0]].append(link)
            if link[1]:
                self._through[link[1]].append(link)
        for _, slot, symbol, confidence in slots:
            if confidence >= self._weakest:
                self._filled[symbol].append((slot, confidence))
        return self

    def add_file(
        self, path: str, edges: Iterable[EdgeRow], slots: Iterable[SlotRow], symbols: Mapping[Key, SymbolRow]
    ) -> set[PlainLink]:
        """One that was resolved anew. Gives its links."""
        weakest, evidence = self._weakest, self._evidence
        links = {
            (target, slot, source, kind, confidence, symbols[source].roles, why if evidence else "", path)
            for _, _, _, kind, source, target, slot, confidence, why in edges
            if confidence >= weakest and source != target and source in symbols
        }
        self.add(links, slots)
        return links

    def load(self, keys: Iterable[Key], slots: Iterable[Key] = ()) -> None:
        if (graph := self._graph) is None:
            return
        self._loaded |= (keys := set(keys) - self._loaded)
        self.add((), (each for each in graph.slots.filled_by(keys).rows() if each.path not in self._replaced))
        slots = {*slots, *(slot for key in keys for slot, _ in self._filled.get(key, ()))} - self._loaded_slots
        self._loaded_slots |= slots
        for link in graph.edges.to_or_through(keys, slots).links(self._weakest, self._evidence):
            if link[-1] not in self._replaced:
                if link[0] in keys:
                    self._to[link[0]].append(link)
                if link[1] in slots:
                    self._through[link[1]].append(link)

    def load_all(self) -> Self:
        """For a walk that may go anywhere. It comes before any look-up."""
        if (graph := self._graph) is not None:
            self._graph, replaced = None, self._replaced
            links = graph.edges.everywhere().links(self._weakest, self._evidence)
            slots = graph.slots.everywhere().rows()
            self.add((each for each in links if each[-1] not in replaced), (s for s in slots if s.path not in replaced))
        return self
