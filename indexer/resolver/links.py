"""What resolving one file gives."""

from array import array
from collections.abc import Iterable

from msgspec import Struct, field

from ...graph.confidence import confidence_of
from ...graph.model import BlindSpotRow, EdgeRow, Key, SlotRow, UnresolvedRow, Use
from .targets import Target


class Question(Struct, array_like=True, gc=False):
    """An unresolved reference, with what it takes to put a language server's answer in its place."""

    row: UnresolvedRow
    site: Key  # stays the same when lines shift
    mention: int
    disturbed: bool  # something that its receiver read has changed
    tied: str = ""  # the name of the overloads, if all that is open is which of them is meant


class Links(Struct, array_like=True):
    path: str
    edges: list[EdgeRow] = field(default_factory=list)
    slots: list[SlotRow] = field(default_factory=list)
    questions: list[Question] = field(default_factory=list)
    blind_spots: list[BlindSpotRow] = field(default_factory=list)
    packed_reads: bytes = b""  # a large build has millions, which as objects would take five times the room
    problem: str = ""
    entry_points: dict[Key, str] = field(default_factory=dict)  # the names that other files have a part in

    def reads(self) -> list[Key]:
        return array("q", self.packed_reads).tolist()

    def note_reads(self, keys: set[Key]) -> None:
        self.packed_reads = array("q", list(keys.union(self.reads()))).tobytes()

    def add(self, line: int, byte: int, source: Key, targets: Iterable[Target]) -> None:
        for each in targets:
            why, target = each.evidence, each.declaration.key
            self.edges.append(
                EdgeRow(self.path, line, byte, each.kind, source, target, each.slot, confidence_of(why), why)
            )

    def keep_strongest(self) -> None:
        """Leave one edge for each site and target. A call says more than a reference."""
        best: dict[tuple[int, int, Key, Key], EdgeRow] = {}
        for edge in self.edges:
            key = edge.line, edge.byte, edge.source, edge.target
            known = best.get(key)
            if known is None or edge.confidence > known.confidence or known.kind == Use.REFERENCE != edge.kind:
                best[key] = edge
        self.edges = list(best.values())


class Resolved(Links, array_like=True):
    """Links that also keep their targets as the resolver had them."""

    targets: list[tuple[int, int, Target]] = field(default_factory=list)

    def add(self, line: int, byte: int, source: Key, targets: Iterable[Target]) -> None:
        super().add(line, byte, source, targets := list(targets))
        self.targets += [(line, byte, target) for target in targets]
