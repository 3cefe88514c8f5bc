"""Uses that the change itself writes, and that name what no contract has: a slip, or half of a rename."""

from collections import Counter
from collections.abc import Iterator

from ....indexer.channels.clients import is_direct
from ....indexer.contracts.sql.queries import QUERY
from ....indexer.facts import Mention, Reference
from ....indexer.pipeline.versions.version import Version
from ....indexer.resolver import Crossing, File
from ..doubts.doubt import LIKELY, Doubt, in_code


def strays(after: Version, old: File, were: list[Crossing], now: list[Crossing]) -> Iterator[Doubt]:
    """What we read of a contract may lack something, so none of these is a sure break."""
    known = {each.fault for each in were}
    for each in (each for each in now if each.fault and each.fault not in known):
        yield in_code(after, (old.path, each.line, each.byte), each.fault, each.target.id, LIKELY)
    new = after.view.file(old.path)
    (answered, unanswered), (kept, open_now) = _uses(old, were), _uses(new, now)
    fewer = Counter(answered.values()) - Counter(kept.values())
    more = Counter(open_now.values()) - Counter(unanswered.values())
    written = {each.expr for each in unanswered}
    for each, key in open_now.items():
        if key in fewer and key in more and each.expr not in written:
            reason = "what this named was found before the change, and what it names now is not"
            yield in_code(after, (old.path, each.line, each.byte), reason, None, LIKELY)


def _uses(
    file: File, found: list[Crossing]
) -> tuple[dict[Reference, tuple[str, str]], dict[Reference, tuple[str, str]]]:
    """Those that lead somewhere and those that do not, each with its symbol and its kind of contract."""
    places, sides = {(each.line, each.byte) for each in found}, ({}, {})
    for each in file.facts.references:
        node = file.nodes.get(each.expr)
        is_answered, provider = (each.line, each.byte) in places, getattr(node, "provider", "")
        if (each.mention == Mention.CONTRACT and provider != QUERY) or (
            each.mention == Mention.REQUEST and (is_answered or is_direct(node))
        ):
            sides[not is_answered][each] = each.source, provider
    return sides
