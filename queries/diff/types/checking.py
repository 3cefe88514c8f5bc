"""Turns a server's new errors into breaks, and settles the doubts about the places that it found no fault with."""

from collections.abc import Iterator

from lsprotocol.types import Position
from msgspec.structs import replace
from pygls.workspace import PositionCodec

from ....graph.evidence import Rule
from ....indexer.languages.base.calling import Fault
from ....indexer.servers.checking import ERROR, Check
from ....indexer.sources.kinds import language_in
from ....indexer.text import line_of
from ...answers import Break
from ...comparison.compared import Compared
from ...comparison.interfaces import Aspect
from ...wording import counted
from ..aim import MOST_FILES, Aim, Cause, is_of_new_code
from ..doubts.doubt import LIKELY, POSSIBLE, Doubt, in_code, of_file
from ..findings import Findings, break_at, explained_lines
from .blind import Blindness
from .consulting import Consultant
from .diagnostics import Located, compared_files, new_diagnostics
from .messages import quotable

_ABOUT_A_VALUE = (Aspect.RESULT, Aspect.INFERRED_RESULT, Aspect.TYPE)


def check_types(consultant: Consultant, compared: Compared, aim: Aim, known: Findings) -> Findings:
    """`known` is what our own rules have found, and the result takes its place."""
    after, name = compared.after, consultant.server.name

    def is_readable(path: str) -> bool:
        return consultant.can_read(path) and (row := after.file(path)) is not None and not row.skipped

    changed = list(filter(is_readable, (each.row.path for each in compared.edits)))
    flagged = [*(each.place.path for each in known.doubts if each.change), *(each.path for each in known.breaks)]
    others = [path for path in dict.fromkeys([*flagged, *aim.hits]) if is_readable(path) and path not in changed]
    origins = {path: compared.origin_of(path) for path in (*changed, *others[:MOST_FILES])}
    if not origins:
        return known
    check, failure = consultant.check(compared.before, after, origins, (ERROR,))
    found = _Reading(consultant, compared, check, aim).of(known)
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
        aim: Aim,
    ) -> None:
        self._server, self._compared, self._after = consultant.server, compared, compared.after
        self._check, self._aim = check, aim
        self._suspected: set[tuple[str, int | None]] = set()
        self._blindness = Blindness(compared.after, check)
        self._checked = {path for path in compared_files(check) if check.after[path].is_checked}

    def of(self, known: Findings) -> Findings:
        breaks, doubts = list(known.breaks), []
        broken = explained_lines(self._after, breaks)
        self._suspected = {
            (each.place.path, each.place.line) for each in known.doubts if is_of_new_code(self._compared, each)
        }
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
        explained = explained_lines(self._after, breaks)
        for doubt in known.doubts:
            if not (doubt.change and (doubt.place.path, doubt.place.line) in explained):
                doubts += self._what_is_left(doubt)
        return Findings(breaks, doubts, list(known.notes))

    def _judge(self, error: Located) -> Iterator[Break | Doubt]:
        path, line = error.path, error.diagnostic.line
        cause, is_used_there = self._aim.cause_at(path, line, error.diagnostic.character, error.diagnostic.message)
        message = quotable(error.diagnostic.message, self._texts(path))
        reason = f"{cause.reason}, and {self._server.name} says: {message}"
        hidden = self._blindness.in_declaration(cause.change) or self._blindness.in_text(path, error.diagnostic.message)
        if error.is_on_a_changed_line:
            # New code is the compiler's to judge, if there is one and it has all that it needs.
            file = self._after.view.file(path)
            is_sure = (path, line) in self._suspected or not self._blindness.lacks_dependencies
            if hidden or not (is_used_there or (is_sure and language_in(file).calling.is_typed(path))):
                return
            reason = reason if is_used_there else f"{self._server.name} says: {message}"
        else:
            is_sure = not hidden and not self._may_be_generated(cause)
        if is_sure:
            text = line_of(self._after.lines(path), line)
            start = PositionCodec().position_from_client_units([text], Position(0, error.diagnostic.character))
            at = path, line, len(text[: start.character].encode(errors="replace"))
            yield from break_at(self._after, at, cause.symbol, Fault("type", reason), Rule.SERVER)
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

    def _texts(self, path: str) -> list[str]:
        return [self._check.new.asked[path], *self._check.new.replaced.values(), *self._check.old.replaced.values()]

    def _what_is_left(self, doubt: Doubt) -> Iterator[Doubt]:
        """Nothing if the server has settled it. Otherwise the doubt, with why it has not."""
        place, change, name = doubt.place, doubt.change, self._server.name
        report = self._check.after.get(place.path)
        if report and place.path in self._checked and (place.path, place.line) in self._suspected:
            yield from [doubt] if any(each.line == place.line for each in report.diagnostics) else []
            return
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
