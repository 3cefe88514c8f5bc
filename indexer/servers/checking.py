"""Asks a server for its diagnostics before and after an edit that it is only told of."""

from __future__ import annotations

from collections.abc import Collection, Mapping
from typing import NamedTuple

from .session import Session

_SEVERITIES = {1: "error", 2: "warning"}


class Finding(NamedTuple):
    line: int
    severity: str
    message: str


class Check:
    """Holds dialogues. A file that the server gave no verdict on is missing from `before` or `after`."""

    def __init__(self, old: Mapping[str, str], new: Mapping[str, str]) -> None:
        """The text of each file to check. One that is only in `old` is deleted."""
        self.old, self.new = old, new
        self.before: dict[str, list[Finding]] = {}
        self.after: dict[str, list[Finding]] = {}

    async def ask_before(self, session: Session) -> None:
        for path, text in self.old.items():
            session.show(path, text)
        await _pull(session, self.old, self.before)

    async def ask_after(self, session: Session) -> None:
        for path, text in self.new.items():
            session.show(path, text)
        await _pull(session, self.new, self.after)

    async def ask_both(self, session: Session) -> None:
        await self.ask_before(session)
        # The protocol cannot hide a file that is on disk, so a deleted one is emptied.
        for path, text in {**dict.fromkeys(self.old, ""), **self.new}.items():
            if text != self.old.get(path):
                session.show(path, text)
        await _pull(session, self.new, self.after)


async def _pull(session: Session, paths: Collection[str], into: dict[str, list[Finding]]) -> None:
    async def pull(path: str) -> None:
        report = await session.ask("textDocument/diagnostic", {"textDocument": {"uri": session.uri(path)}})
        if report is not None:
            # What follows a blank line in a message is advice, and may name folders of this machine.
            into[path] = [
                Finding(int(each["range"]["start"]["line"]) + 1, severity, str(each["message"]).partition("\n\n")[0])
                for each in report.get("items") or ()
                if (severity := _SEVERITIES.get(each.get("severity", 1)))
            ]

    await session.for_each(paths, pull)
