"""Lays observed calls over a file's edges.

An observation names its caller, the text of the calling line, and its target by id. So it survives edits to the
target and shifts of lines, and it lapses when that line is no longer in the caller.
"""

import re
from collections.abc import Sequence

from ....graph.confidence import confidence_of
from ....graph.evidence import Rule
from ....graph.model import EdgeRow, Key, Kind, Use, key_of, symbol_id
from ...resolver.links import Links
from ...resolver.view import Declaration, View
from .file import Observation, fingerprint


def observe(links: Links, observations: Sequence[Observation], lines: Sequence[str], view: View) -> None:
    frame, places = view.memo.start(), view.file(links.path).facts.places
    prints = [fingerprint(line) for line in lines]
    seen: dict[tuple[int, Key], tuple[Key, Declaration]] = {}
    for source, site, identifier in observations:
        place, target = places.get(source), view.symbol(identifier)
        for number in range(place.first_line, min(place.last_line, len(lines)) + 1) if place and target else ():
            if target and prints[number - 1] == site:
                seen[number, target.key] = key_of(symbol_id(links.path, source)), target
    confidence = confidence_of(Rule.OBSERVED)
    known = {(edge.line, edge.target) for edge in links.edges if edge.kind not in (Use.OVERRIDE, Use.REFERENCE)}
    links.edges = [
        edge._replace(confidence=confidence, evidence=Rule.OBSERVED)
        if (edge.line, edge.target) in seen and edge.kind != Use.OVERRIDE
        else edge
        for edge in links.edges
    ]
    for (number, key), (source, target) in seen.items():
        if (number, key) not in known:
            kind, byte = _use(lines[number - 1], target)
            links.edges.append(EdgeRow(links.path, number, byte, kind, source, key, 0, confidence, Rule.OBSERVED))
    settled = {(number, target.name) for (number, _), (_, target) in seen.items()}
    links.questions = [each for each in links.questions if (each.row.line, each.row.name) not in settled]
    links.keep_strongest()
    links.note_reads(frame.reads())


def _use(line: str, target: Declaration) -> tuple[str, int]:
    """The kind of edge, and where on the line its name stands."""
    written = re.search(rf"\b{re.escape(target.name)}\b", line)
    byte = len(line[: written.start()].encode()) if written else 0
    if target.kind == Kind.PROPERTY:
        return Use.REFERENCE, byte
    if target.name in target.file.rules.constructors and not written:
        return Use.INSTANTIATE, byte
    return Use.CALL if written else Use.IMPLICIT, byte
