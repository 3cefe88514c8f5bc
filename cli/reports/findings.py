"""Breaks and unverified places as the formats for machines list them."""

import hashlib
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from msgspec.structs import replace

from ... import Break, Diff, Unverified
from ...queries.verdicts import checkout_phrase, spread
from .text import one_line

UNVERIFIED = "unverified"  # the rule of a place that no other rule doubts
_LONGEST_MESSAGE = 1000


class Finding(NamedTuple):
    place: Break | Unverified
    rule: str
    confidence: float | None
    certain: bool
    message: str
    fingerprint: str  # holds no line number, so that a host knows the finding again after lines have shifted


def ranked(breaks: list[Break]) -> list[Break]:
    """One use for each reason, so that a much-used function hides no other, and then the rest. The surest first."""
    # Small differences in confidence do not count, so that the lines of a file stay together.
    ordered = sorted(breaks, key=lambda each: (-round(each.confidence, 1), each.path, each.line))
    first = {each.reason: each for each in reversed(ordered)}
    return sorted(ordered, key=lambda each: first[each.reason] is not each)


def findings(diff: Diff) -> Iterator[Finding]:
    seen: Counter[str] = Counter()

    def finding(place: Break | Unverified, use: Break | None) -> Finding:
        rule, source, confidence = (use.rule, use.source, use.confidence) if use else (UNVERIFIED, "", None)
        identity = ascii((rule, place.path, source, place.symbol, place.text.strip()))
        seen[identity] += 1
        fingerprint = hashlib.sha256(f"{identity}{seen[identity]}".encode()).hexdigest()
        certain = isinstance(place, Break)
        place = _in_this_repository(diff, place)
        message = one_line(place.reason if certain else f"Unverified: {place.reason}", _LONGEST_MESSAGE)
        return Finding(place, rule, confidence, certain, message, fingerprint)

    doubted = {(each.path, each.line, each.symbol): each for each in diff.uncertain}
    for use in ranked(diff.breaks):
        yield finding(use, use)
    for each in diff.api.breaks if diff.api else ():
        if each.path and each.symbol:
            outside = Break(
                path=each.path,
                line=each.line or 1,
                symbol=each.symbol,
                source=each.symbol,
                rule=f"api/{each.kind}",
                reason=each.reason,
                confidence=1.0,
                text=each.name,
            )
            yield finding(outside, outside)
    for place in spread(diff.unverified):
        yield finding(place, doubted.get((place.path, place.line or 0, place.symbol or "")))


def _in_this_repository(diff: Diff, place: Break | Unverified) -> Break | Unverified:
    """A host can mark only its own files, so what is found in another checkout is put on the change."""
    other = next((each for each in diff.others if place.path.startswith(each.path)), None)
    causes = sorted(diff.changes, key=lambda each: place.symbol not in (each.id, each.previous_id)) if other else []
    if other is None or not causes:
        return place
    where = place.path.removeprefix(other.path) + (f":{place.line}" if place.line else "")
    reason = f"{place.reason} ({where} in {checkout_phrase(other)})"
    return replace(place, path=causes[0].path, line=causes[0].line, column=1, text="", reason=reason)
