"""Runs a language's checker where a change could hit, in both versions. What it finds only now is a break."""

from collections.abc import Callable, Hashable, Iterator, Sequence
from typing import NamedTuple

from ....graph.model import Kind
from ....indexer.languages.base.checker import Checker, Misfit
from ....indexer.languages.base.program import Program
from ....indexer.pipeline.versions.version import Version
from ....indexer.resolver import CLASSES, File
from ....indexer.sources.kinds import is_embedded, language_in
from ...answers import Break
from ...comparison.compared import Compared
from ...comparison.interfaces import Aspect
from ...comparison.novelty import only_in
from ..aim import Aim
from ..doubts.doubt import Doubt
from ..findings import break_at, symbol_around

_LISTING = (Aspect.MEMBERS, Aspect.REQUIREMENT)


class _Found(NamedTuple):
    misfit: Misfit
    source: str


# One that was moved, or that a rename has worded anew, is still the old one.
_LIKENESSES: tuple[Callable[[_Found], Hashable], ...] = (
    lambda each: (each.source, each.misfit.fault),
    lambda each: each.misfit.fault,
    lambda each: (each.source, each.misfit.fault.rule),
)


class Checkers:
    def __init__(self, compared: Compared, aim: Aim) -> None:
        self._compared, self._aim = compared, aim
        self._programs = {each: Program(each.linker.evaluator, each.root) for each in (compared.before, compared.after)}
        self._judged: dict[str, list[tuple[range, str]]] = {}

    def breaks_in(self, path: str, lines: Sequence[int]) -> Iterator[Break]:
        """In the functions and statements that have these lines."""
        before, after, origin = self._compared.before, self._compared.after, self._compared.origin_of(path)
        file = after.view.file(path)
        if (checker := self._checker(after, file)) is None:
            return
        rows = _rows_around(file, lines)
        now = _found(checker, rows)
        self._judged[path] = [
            (range(node.start_point[0] + 1, node.end_point[0] + 2), owner.id) for node, owner in checker.judged
        ]
        if now and origin in before.digests and (old := self._checker(before, before.view.file(origin))):
            rows = set(range(len(before.lines(origin)))) if path in self._compared.changed else rows
            now = only_in(now, _found(old, rows), _LIKENESSES)
        for (node, fault), _ in now:
            row, byte = node.start_point
            cause, _ = self._aim.cause_at(path, row + 1, byte, fault.reason)
            yield from break_at(after, (path, row + 1, byte), cause.symbol, fault)

    def has_judged(self, doubt: Doubt) -> bool:
        """Whether a doubt about what a place lists is answered by the checker."""
        place, change = doubt.place, doubt.change
        if change is None or change.aspect not in _LISTING:
            return False
        return any(place.line in lines and owner == change.now.id for lines, owner in self._judged.get(place.path, ()))

    def _checker(self, version: Version, file: File) -> Checker | None:
        language = language_in(file)
        if language.checker is None or not language.calling.shows_names(file.path) or is_embedded(file.path):
            return None
        return language.checker(self._programs[version], language.syntax, file)


def _found(checker: Checker, rows: set[int]) -> list[_Found]:
    return [_Found(each, symbol_around(checker.file, each.node.start_point[0] + 1)) for each in checker.misfits(rows)]


def _rows_around(file: File, lines: Sequence[int]) -> set[int]:
    """A variable's type and the literal that fills it may be anywhere in one function."""
    found = set[int]()
    for line in (each for each in lines if each - 1 not in found):
        name = symbol_around(file, line)
        place, is_wide = file.facts.places[name], file.facts.definitions[name].kind in (Kind.MODULE, *CLASSES)
        found.update(range(line - 1, line) if is_wide else range(place.first_line - 1, place.last_line))
    return found
