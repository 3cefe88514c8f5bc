"""The symbols of a file in which the words of a task meet."""

import re
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from ...graph.model import WITH_CODE, Kind, SymbolRow
from ...indexer.words import terms_in
from ..snapshot import Snapshot

_MOST_LINES = 2_000  # that match, in one file
_USUAL_LINES = 25


class Passage(NamedTuple):
    symbol: SymbolRow
    score: float
    terms: frozenset[str]


def passages(snapshot: Snapshot, symbols: Sequence[SymbolRow], rarity: Mapping[str, float]) -> list[Passage]:
    """For the symbols of one file. The best comes first, and the file itself last."""
    file = next(each for each in symbols if each.kind == Kind.MODULE)
    owners, counts = _owners(symbols), defaultdict(Counter[str])
    # A stem may end in a letter that its word lacks, as `copi` does.
    starts = re.compile("|".join(re.escape(each[: max(len(each) - 1, 2)]) for each in rarity))
    lines = enumerate(snapshot.lines(file.path, 1, file.last_line), 1)
    for number, line in [each for each in lines if starts.search(each[1].lower())][:_MOST_LINES]:
        counts[owners.get(number, file)].update(rarity.keys() & terms_in(line).keys())
    found = [_passage(symbol, count, rarity) for symbol, count in counts.items() if count and symbol is not file]
    found.sort(key=lambda each: (-each.score, each.symbol.line))
    return [*found, _passage(file, counts[file], rarity)]


def _owners(symbols: Sequence[SymbolRow]) -> dict[int, SymbolRow]:
    """By line, the innermost symbol that is no part of a function."""
    functions = {each.key for each in symbols if each.kind in WITH_CODE}
    owners, inner = {}, set(functions)
    for each in sorted(symbols, key=lambda each: (each.first_line, -each.last_line, len(each.qualified_name))):
        if each.parent in inner:
            inner.add(each.key)
        elif each.kind != Kind.MODULE:
            owners |= dict.fromkeys(range(each.first_line, each.last_line + 1), each)
    return owners


def _passage(symbol: SymbolRow, counts: Counter[str], rarity: Mapping[str, float]) -> Passage:
    named = rarity.keys() & terms_in(f"{symbol.qualified_name} {symbol.entry_point}").keys()
    damping = 0.3 + 0.3 * ((symbol.last_line - symbol.first_line + 1) / _USUAL_LINES) ** 0.5
    score = sum(rarity[term] * count / (count + damping) for term, count in sorted(counts.items()))
    return Passage(symbol, score + 0.5 * sum(rarity[term] for term in sorted(named)), frozenset({*named, *counts}))
