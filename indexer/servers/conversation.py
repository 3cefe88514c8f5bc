"""A server with all that it needs: a folder to work in, and an event loop that runs only while we talk to it."""

import asyncio
import math
import os
from collections.abc import Coroutine, Mapping
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

from ...graph.errors import SettingsError
from ..guardian import Guardian
from ..languages.base.server import Server, Stage, Unusable
from ..resolver.view import View
from .mirror import Sources, write_copy, write_source
from .session import REFUSED, Dialogue, Session


class Conversation:
    """Raises `Unusable` if the server cannot be set up. `sources` is read only for a server that sees a copy."""

    def __init__(
        self, server: Server, program: str, root: Path, view: View, sources: Sources, deadline: float = math.inf
    ) -> None:
        self._server, self._patience, self._deadline = server, _patience(server), deadline
        self._session: Session | None = None
        self._guardian: Guardian | None = None
        self._loop = asyncio.new_event_loop()
        try:
            self._guardian = Guardian()
            scratch = self._guardian.folder
            folder = scratch / "sources" if server.sees_copy else root
            stage = Stage(root, folder, scratch, view, write_copy(folder, sources) if server.sees_copy else ())
            self._launches, self._folder, self._root = list(server.launch(program, stage)), folder, root
        except BaseException as error:
            self.close()
            if isinstance(error, OSError):
                raise Unusable(f"its files could not be written: {error.strerror}") from None
            raise

    def hold(self, dialogue: Dialogue, allowance: float, edited: Mapping[str, str] = {}) -> str:
        """Gives what went wrong, if anything did. `edited` has the files that changed since the last dialogue.

        If the server refuses every question, the dialogue is held again with its next launch.
        """

        async def catch_up_and_talk(session: Session) -> None:
            for path, text in edited.items():
                if self._server.sees_copy:
                    write_source(self._folder / path, text)
                session.saved(path, text)
            await dialogue(session)

        while True:
            failure = self._run(self._talk(catch_up_and_talk, allowance))
            if not failure.startswith(REFUSED) or not self._launches:
                return failure
            self._run(self._stop())

    def close(self) -> None:
        try:
            self._run(self._stop())
            self._loop.close()
        finally:
            if self._guardian:
                self._guardian.close()

    async def _talk(self, dialogue: Dialogue, allowance: float) -> str:
        if self._session is None:
            assert self._guardian is not None
            self._session = Session(self._server, self._launches.pop(0), self._root, self._folder, self._patience)
            self._session.deadline = self._deadline
            if failure := await self._session.start(self._guardian):
                return failure
        return await self._session.hold(dialogue, allowance)

    async def _stop(self) -> str:
        if session := self._session:
            self._session = None
            await session.stop()
        return ""

    def _run(self, step: Coroutine[Any, Any, str]) -> str:
        try:
            asyncio.get_running_loop()
        except RuntimeError:
            pass
        else:
            with ThreadPoolExecutor(1) as thread:  # the caller's own loop is running in this one
                return thread.submit(self._loop.run_until_complete, step).result()
        return self._loop.run_until_complete(step)


def _patience(server: Server) -> float:
    try:
        if 0 < (seconds := float(os.environ.get("IMPACT_LSP_TIMEOUT") or server.patience)) < float("inf"):
            return seconds
    except ValueError:
        pass
    raise SettingsError("IMPACT_LSP_TIMEOUT must be a number of seconds")
