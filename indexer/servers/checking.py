"""Asks a server for its diagnostics before and after an edit that it is only told of."""

from collections.abc import Collection, Mapping
from typing import Any, NamedTuple

from .session import OPEN_AT_ONCE, Session

_SEVERITIES = {1: "error", 2: "warning"}


class ServerDiagnostic(NamedTuple):
    line: int
    severity: str
    message: str


class Check:
    """Holds dialogues. A file that the server gave no verdict on is missing from `before` or `after`."""

    def __init__(self, old: Mapping[str, str], new: Mapping[str, str]) -> None:
        """The text of each file to check. One that is only in `old` is deleted."""
        self.old, self.new = old, new
        self.before: dict[str, list[ServerDiagnostic]] = {}
        self.after: dict[str, list[ServerDiagnostic]] = {}

    async def ask_before(self, session: Session) -> None:
        await _ask_about(session, self.old, self.before)

    async def ask_after(self, session: Session) -> None:
        await _ask_about(session, self.new, self.after)

    async def ask_both(self, session: Session) -> None:
        await self.ask_before(session)
        # The protocol cannot hide a file that is on disk, so a deleted one is emptied.
        texts = {**dict.fromkeys(self.old, ""), **self.new}
        changed = [path for path, text in texts.items() if text != self.old.get(path)]
        # A server that cannot be asked speaks only when it is shown a file.
        for path in dict.fromkeys([*changed, *(() if _can_be_asked(session) else self.new)]):
            session.show(path, texts[path])
        await _collect(session, self.new, self.after)


def _can_be_asked(session: Session) -> bool:
    return "diagnosticProvider" in session.capabilities


async def _ask_about(session: Session, texts: Mapping[str, str], into: dict[str, list[ServerDiagnostic]]) -> None:
    async def one(path: str) -> None:
        session.show(path, texts[path])
        await _collect(session, [path], into)
        session.close(path)

    if session.sees_copy:  # which has these texts, so the files need not be open together
        await session.for_each(texts, one, OPEN_AT_ONCE)
    else:
        for path, text in texts.items():
            session.show(path, text)
        await _collect(session, texts, into)


async def _collect(session: Session, paths: Collection[str], into: dict[str, list[ServerDiagnostic]]) -> None:
    async def one(path: str) -> None:
        if not _can_be_asked(session):
            into[path] = _findings(await session.published(path))
            return
        report = await session.ask("textDocument/diagnostic", {"textDocument": {"uri": session.uri(path)}})
        if report is not None:
            into[path] = _findings(report.get("items") or [])

    await session.for_each(paths, one)


def _findings(diagnostics: list[Any]) -> list[ServerDiagnostic]:
    # What follows a blank line in a message is advice, and may name folders of this machine.
    return [
        ServerDiagnostic(int(each["range"]["start"]["line"]) + 1, severity, str(each["message"]).partition("\n\n")[0])
        for each in diagnostics
        if (severity := _SEVERITIES.get(each.get("severity", 1)))
    ]
