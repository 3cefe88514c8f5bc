"""Asks a server what it objects to in two versions of some files. It is only told of them, and nothing is saved.

A server that says nothing may have checked nothing: the file is outside its project, a comment switches checks off, or
it gave up. So each file is shown with a *canary*, one more line that is wrong in its types. Silence about the other
lines counts only if the server objects to that one.
"""

import asyncio
import contextlib
import re
from collections.abc import Collection
from typing import Any

from msgspec import Struct, field

from .session import OPEN_AT_ONCE, Session

ERROR, WARNING = "error", "warning"
_SEVERITIES = {1: ERROR, 2: WARNING}
_SECONDS_FOR_A_FILE = 2
_TRIES = 3  # a server drops a question when a change overtakes it
_SECOND_THOUGHTS = 2  # seconds; a server may publish the errors of syntax before those of types
_PADDINGS = 8


class ServerDiagnostic(Struct, frozen=True, array_like=True):
    line: int
    character: int  # in UTF-16 units, from 0
    severity: str
    code: str
    message: str
    is_not_installed: bool  # it comes of a missing dependency


class FileReport(Struct, frozen=True, array_like=True):
    diagnostics: list[ServerDiagnostic]
    is_checked: bool  # the server objected to the canary


class Side(Struct, frozen=True):
    """One version, as a server is told of it."""

    asked: dict[str, str]  # the text of each file to check
    replaced: dict[str, str]  # and of each that may not be as the server has it
    fingerprint: int  # of all the language's files


class Check(Struct):
    """Holds the dialogues. A file that the server gave no answer for has no report."""

    old: Side
    new: Side
    origins: dict[str, str]  # the old path of each new file to check
    canary: str
    not_installed: str
    misplaced: str
    severities: tuple[str, ...]
    before: dict[str, FileReport] = field(default_factory=dict)
    after: dict[str, FileReport] = field(default_factory=dict)

    @property
    def allowance(self) -> float:
        return 2 * _SECONDS_FOR_A_FILE * len(self.new.asked.keys() | self.new.replaced.keys())

    def to_compare(self) -> list[str]:
        """The old files to ask about. Where the new one is faultless, nothing can be new."""
        faulty = [path for path, report in self.after.items() if any(map(self._may_be_new, report.diagnostics))]
        gone = self.old.asked.keys() - self.origins.values()  # what they held may have moved
        paths = [origin for path in faulty if (origin := self.origins[path]) in self.old.asked]
        edited = [path for path, text in self.old.asked.items() if self.new.asked.get(path, text) != text]
        return list(dict.fromkeys([*paths, *sorted(gone), *edited])) if faulty else []

    def _may_be_new(self, diagnostic: ServerDiagnostic) -> bool:
        """A missing dependency is no break, so it is compared only for those who want warnings too."""
        return not diagnostic.is_not_installed or WARNING in self.severities

    async def ask_after(self, session: Session) -> None:
        await self._examine(session, self.new, self.new.asked, self.after)

    async def ask_before(self, session: Session) -> None:
        """One edit after another is compared with the same commit, so a warm server is asked about that only once."""
        known = session.reports.get(self.old.fingerprint, {})
        session.reports = {self.old.fingerprint: known}
        self.before = {path: known[path] for path in self.to_compare() if path in known}
        if paths := [path for path in self.to_compare() if path not in known]:
            await self._examine(session, self.old, paths, self.before)
            for path, origin in self.origins.items():  # else all that it objects to now would seem new
                if _is_checked(self.after.get(path)) and not _is_checked(self.before.get(origin)):
                    self.before.pop(origin, None)
            known.update(self.before)

    async def ask_both(self, session: Session) -> None:
        await self.ask_after(session)
        await self.ask_before(session)

    async def _examine(self, session: Session, side: Side, paths: Collection[str], into: dict[str, FileReport]) -> None:
        # The canary stands on another line each time, which tells an answer from a late one to the last question.
        padding = "\n" * (2 + next(session.rounds) % _PADDINGS)
        texts = {path: side.asked[path] + padding + self.canary for path in paths}
        misplaced: list[str] = []

        async def collect(path: str) -> None:
            canary_line = texts[path].count("\n") + 1
            found = await _diagnostics(session, path, texts[path], canary_line)
            if any(re.search(self.misplaced, str(each["message"])) for each in found or ()):
                misplaced.append(path)
            elif found is not None:
                real = (self._read(each) for each in found if _line_of(each) < canary_line)
                kept = [each for each in real if each.severity in self.severities]
                into[path] = FileReport(kept, _has_error_at(found, canary_line))

        async def open_and_collect(path: str) -> None:
            session.show(path, texts[path])
            await collect(path)
            session.close(path)

        if not session.pulls_diagnostics:
            await session.drain()  # what it publishes of a file that was closed is no answer
        if session.sees_copy and session.launch.opens_files:  # it holds a compiler for each open file
            with session.rewritten(side.replaced):
                await session.for_each(paths, open_and_collect, OPEN_AT_ONCE)
        else:
            with session.showing(side.replaced | texts):
                await session.for_each(paths, collect)
                for path in misplaced:  # a file that has been empty is placed anew
                    session.show(path, "")
                    session.show(path, texts[path])
                await session.for_each(tuple(misplaced), collect)

    def _read(self, diagnostic: Any) -> ServerDiagnostic:
        # What follows a blank line in a message is advice, and may name folders of this machine.
        code, message = str(diagnostic.get("code", "")), str(diagnostic["message"]).partition("\n\n")[0]
        return ServerDiagnostic(
            _line_of(diagnostic),
            int(diagnostic["range"]["start"].get("character", 0)),
            _SEVERITIES.get(diagnostic.get("severity", 1), ""),
            code,
            message,
            bool(re.match(self.not_installed, f"{code} {message}")),
        )


async def _diagnostics(session: Session, path: str, text: str, canary_line: int) -> list[Any] | None:
    if session.pulls_diagnostics:
        for _ in range(_TRIES):
            report = await session.ask("textDocument/diagnostic", {"textDocument": {"uri": session.uri(path)}})
            if report is not None:
                return report.get("items") or []
        return None
    found = await session.published(path, text)
    with contextlib.suppress(TimeoutError):
        async with asyncio.timeout(_SECOND_THOUGHTS) as limit:
            while not _has_error_at(found, canary_line):
                if not found:  # a server clears a file that is closed, so this may be no answer yet
                    limit.reschedule(asyncio.get_running_loop().time() + session.patience / 2)
                found = await session.notices.diagnostics(path)
    return found


def _is_checked(report: FileReport | None) -> bool:
    return report is not None and report.is_checked


def _line_of(diagnostic: Any) -> int:
    return int(diagnostic["range"]["start"]["line"]) + 1


def _has_error_at(diagnostics: list[Any], line: int) -> bool:
    return any(_line_of(each) == line and each.get("severity", 1) == 1 for each in diagnostics)
