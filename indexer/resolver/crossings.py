"""A use that crosses the edge of a language, by a contract that both sides keep to."""

from typing import NamedTuple

from ...graph.model import Use
from .view import Declaration


class Crossing(NamedTuple):
    """The first fields make an edge. By the others, a diff tells whether the use still fits."""

    line: int
    byte: int
    source: str  # the qualified name of the symbol that it stands in
    target: Declaration
    evidence: str
    kind: str = Use.REFERENCE
    need: str = ""  # what the place asks for. Where several targets give that, one is enough
    is_sure: bool = True
    shape: str = ""  # what the use relies on besides the name, such as a type
    fault: str = ""  # why it does not fit its target
    precision: int = 0  # of the match. A route that takes any address is no stand-in for a particular one

    @property
    def is_stray(self) -> bool:
        """Whether it names what is not there. Its target is then what lacks that."""
        return bool(self.fault) and self.need == self.fault
