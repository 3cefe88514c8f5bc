"""The code that the words of a prompt lead to, beside the code that it names."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

from ...graph.model import Kind, SymbolRow
from ...indexer.words import terms_in
from ..pages.page import Block
from ..pages.quoting import named
from ..search.ranking import search
from ..search.task import is_talk, terms_of
from ..snapshot import Snapshot, kind_of

Guess = Literal["likely", "sure", "never"]
_MOST_FILES = 5


class Matches(NamedTuple):
    in_full: list[SymbolRow]
    in_brief: list[SymbolRow]


def matches(snapshot: Snapshot, prompt: str, names: Sequence[SymbolRow], guess: Guess) -> Matches:
    """The best symbol of each file. Beside a name they only get a line each, and only if the prompt says more."""
    if guess == "never" or (names and (guess == "sure" or not _says_more(prompt, names))):
        return Matches([], [])
    hits = [each for each in search(snapshot, prompt) if all(each.path != one.path for one in names)][:_MOST_FILES]
    found = [each.passages[0].symbol for each in hits if each.is_sure or guess != "sure"]
    in_full = 0 if names else max(sum(each.is_sure for each in hits), 1)
    return Matches(found[:in_full], found[in_full:])


def _says_more(prompt: str, names: Sequence[SymbolRow]) -> bool:
    explained = terms_in(" ".join(each.id for each in names))
    return any(each not in explained and not is_talk(each) for each in terms_of(prompt))


def brief_block(symbol: SymbolRow) -> Block:
    what = "" if symbol.kind == Kind.MODULE else f"{named(symbol.qualified_name)} "
    return Block(f"Also matches: {kind_of(symbol)} {what}{named(symbol.path)}:{symbol.line}", covers=[symbol.id])
