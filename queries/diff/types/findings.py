"""What is known of a change so far."""

from typing import NamedTuple

from ...answers import Break
from ..doubts.doubt import Doubt


class Findings(NamedTuple):
    breaks: list[Break]
    doubts: list[Doubt]
    notes: list[str]
