"""Turns a server's new errors into breaks, and settles the doubts about the places that it found no fault with."""

import re
from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from ....graph.confidence import confidence_of
from ....graph.evidence import Rule
from ....graph.model import symbol_id
from ....indexer.servers.checking import ERROR, Check
from ....indexer.sources.kinds import language_in
from ....indexer.text import as_quoted, line_of
from ...answers import Break
from ...comparison.compared import Compared
from ...comparison.interfaces import Aspect
from ...wording import counted
from ..doubts.doubt import LIKELY, POSSIBLE, Doubt, in_code, of_file
from .aim import MOST_FILES, Cause, Hit
from .blind import Blindness, lines_of, statement_at
from .consulting import Consultant
from .findings import Findings
from .messages import quotable
from .novelty import Located, compared_files, new_diagnostics

_LONGEST_STATEMENT = 12  # in lines. A longer one, such as a table, may well have several faults
_ABOUT_A_VALUE = (Aspect.RESULT, Aspect.INFERRED_RESULT, Aspect.TYPE)


def check_types(
    consultant: Consultant, compared: Compared, causes: Sequence[Cause], hits: dict[str, list[Hit]], known: Findings
) -> Findings:
    """`known` is what our own rules have found, and the result takes its place."""
    after, name = compared.after, consultant.server.name

    def is_readable(path: str) -> bool:
        return consultant.can_read(path) and (row := after.file(path)) is not None and not row.skipped

    changed = list(filter(is_readable, (each.row.path for each in compared.edits)))
    flagged = [*(each.place.path for each in known.doubts if each.change), *(each.path for each in known.breaks)]
    others = [path for path in dict.fromkeys([*flagged, *hits]) if is_readable(path) and path not in changed]
    origins = {path: compared.origin_of(path) for path in (*changed, *others[:MOST_FILES])}
    if not origins:
        return known
    check, failure = consultant.check(compared.before, after, origins, (ERROR,))
    found = _Reading(consultant, compared, check, causes, hits).of(known)
    doubted = {each.place.path for each in found.doubts}
    if unanswered := sorted(origins.keys() - set(compared_files(check))):
        reason = f"{name} did not check this file: {failure or 'it refused'}"
        found.doubts.extend(of_file(path, reason, POSSIBLE) for path in unanswered if path not in doubted)
        found.notes.append(f"{name} left {counted(len(unanswered), 'file')} unchecked: {failure or 'it refused'}")
    if len(others) > MOST_FILES:
        found.notes.append(f"{name} checked the nearest {MOST_FILES} of the {len(others)} files that could be hit")
    return found


class _Reading:
    def __init__(
        self,
        consultant: Consultant,
        compared: Compared,
        check: Check,
        causes: Sequence[Cause],
        hits: dict[str, list[Hit]],
    ) -> None:
        self._server, self._compared, self._after = consultant.server, compared, compared.after
        self._check, self._causes, self._hits = check, causes, hits
        self._blindness = Blindness(compared.after, check)
        self._checked = {path for path in compared_files(check) if check.after[path].is_checked}

    def of(self, known: Findings) -> Findings:
        breaks, doubts = list(known.breaks), []
        broken = {line for each in breaks for line in self._lines(each.path, each.line, each.column - 1)}
        unparsed = {each.path for each in breaks if each.rule == "syntax"}
        for error in sorted(new_diagnostics(self._check), key=lambda each: (each.path, each.diagnostic.line)):
            at = error.path, error.diagnostic.line
            if at not in broken and error.path not in unparsed and not error.diagnostic.is_not_installed:
                for finding in self._judge(error):
                    broken.add(at)
                    if isinstance(finding, Break):
                        breaks.append(finding)
                    else:
                        doubts.append(finding)
        # One fault is told once, though the server points at an argument and our doubt at the called name.
        explained = {line for each in breaks for line in self._lines(each.path, each.line, each.column - 1)}
        for doubt in known.doubts:
            if not (doubt.change and (doubt.place.path, doubt.place.line) in explained):
                doubts += self._what_is_left(doubt)
        return Findings(breaks, doubts, list(known.notes))

    def _lines(self, path: str, line: int, column: int) -> list[tuple[str, int]]:
        """Those of the call or the statement at a place."""
        if path not in self._check.new.asked:
            return []
        first, last = lines_of(statement := statement_at(self._after, path, line, column), line)
        is_short = statement is not None and last - first < _LONGEST_STATEMENT
        return [(path, each) for each in (range(first, last + 1) if is_short else [line])]

    def _judge(self, error: Located) -> Iterator[Break | Doubt]:
        path, line = error.path, error.diagnostic.line
        cause, is_used_there = self._cause_of(error)
        message = quotable(error.diagnostic.message, self._texts(path))
        reason = f"{cause.reason}, and {self._server.name} says: {message}"
        hidden = self._blindness.in_declaration(cause.change) or self._blindness.in_text(path, error.diagnostic.message)
        if error.is_on_a_changed_line:
            # New code is the compiler's to judge, if there is one and it has all that it needs.
            file = self._after.view.file(path)
            is_sure = not self._blindness.lacks_dependencies
            if not is_used_there and not (is_sure and language_in(file).calling.is_typed(path)):
                return
            reason = reason if is_used_there else f"{self._server.name} says: {message}"
        else:
            is_sure = not hidden and not self._may_be_generated(cause)
        if is_sure:
            yield self._break(error, cause, reason)
        else:
            reason += " (that may come of a dependency that is not installed)"
            yield in_code(self._after, (path, line, 0), reason, cause.symbol.id, LIKELY)

    def _may_be_generated(self, cause: Cause) -> bool:
        """A decorator or a base from a missing dependency may give a type what it no longer spells out."""
        if cause.symbol.file.path not in self._after.digests:
            return False
        facts = self._after.view.file(path := cause.symbol.file.path).facts
        is_gone = cause.symbol.qualified_name not in facts.places
        owner = (
            facts.places.get(cause.symbol.definition.owner or "") if is_gone and cause.symbol.definition.owner else None
        )
        heading = self._after.lines(path)[owner.first_line - 1 : owner.line] if owner else []
        return bool(self._blindness.in_text(path, "\n".join(heading)))

    def _cause_of(self, error: Located) -> tuple[Cause, bool]:
        """With whether the error's own statement uses it."""
        line = error.diagnostic.line
        first, last = lines_of(statement_at(self._after, error.path, line, error.diagnostic.character), line)
        words = set(re.findall(r"[\w$]+", f"{error.diagnostic.message} {error.text}"))

        def remoteness(hit: Hit) -> tuple[bool, bool, int, bool, int]:
            is_named = hit.cause.symbol.name in words
            return not first <= hit.line <= last, not is_named, hit.steps, hit.line > last, abs(line - hit.line)

        named = [each for each in self._causes if each.symbol.name in words]
        hit = min(self._hits.get(error.path, ()), key=remoteness, default=None)
        if hit and (first <= hit.line <= last or hit.cause in named or not named):
            return hit.cause, first <= hit.line <= last
        return (named or self._causes)[0], False

    def _texts(self, path: str) -> list[str]:
        return [self._check.new.asked[path], *self._check.new.replaced.values(), *self._check.old.replaced.values()]

    def _break(self, error: Located, cause: Cause, reason: str) -> Break:
        path, line = error.path, error.diagnostic.line
        places = self._after.view.file(path).facts.places.items()
        around = [
            (each.last_line - each.first_line, name)
            for name, each in places
            if each.first_line <= line <= each.last_line
        ]
        text = line_of(self._after.lines(path), line)
        before = text.encode("utf-16-le", "surrogatepass")[: 2 * error.diagnostic.character]
        return Break(
            path=path,
            line=line,
            symbol=cause.symbol.id,
            source=symbol_id(path, min(around)[1] if around else ""),
            rule="type",
            reason=reason,
            confidence=confidence_of(Rule.SERVER),
            text=as_quoted(text),
            column=len(before.decode("utf-16-le", "replace")) + 1,
        )

    def _what_is_left(self, doubt: Doubt) -> Iterator[Doubt]:
        """Nothing if the server has settled it. Otherwise the doubt, with why it has not."""
        place, change, name = doubt.place, doubt.change, self._server.name
        if change is None or place.path not in self._check.after or not place.line:
            yield doubt
            return
        if place.path not in self._checked:
            why = f"{name} does not check this file"
        elif self._server.overlooks and change.aspect in _ABOUT_A_VALUE:
            why = f"{name} found no error, but does not check {self._server.overlooks}"
        else:
            why = self._blindness.why(place, change)
        if why:
            yield Doubt(replace(place, reason=f"{change.reason}, and {why}"), doubt.likelihood)
