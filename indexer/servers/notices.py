"""What a server says unasked: that it is ready, that it is at work, and what it objects to."""

import asyncio
from collections import defaultdict
from collections.abc import Callable, Mapping
from typing import Any

from ..languages.base.server import Launch, Unusable

QUIET = 1  # seconds without work in progress, after which a server that tells nothing better counts as ready


class Notices:
    def __init__(self, launch: Launch, path_of: Callable[[str], str]) -> None:
        self._launch, self._path_of = launch, path_of
        self.count = 0
        self._ready = asyncio.Event()
        self._unusable: Unusable | None = None
        self._working: set[object] = set()  # the tokens of the work in progress
        self._begun = 0
        self._diagnostics: dict[str, list[Any]] = {}
        self._published: dict[str, asyncio.Event] = defaultdict(asyncio.Event)

    def hear(self, method: str, parameters: Mapping[str, Any]) -> None:
        self.count += 1
        if method == "textDocument/publishDiagnostics":
            self._diagnostics[path := self._path_of(parameters["uri"])] = parameters["diagnostics"]
            self._published[path].set()
        elif method == "$/progress" and parameters["value"]["kind"] == "begin":
            self._working.add(parameters["token"])
            self._begun += 1
        elif method == "$/progress" and parameters["value"]["kind"] == "end":
            self._working.discard(parameters["token"])
        try:
            if self._launch.is_ready and self._launch.is_ready(method, parameters):
                self._ready.set()
        except Unusable as reason:
            self._unusable = reason
            self._ready.set()

    async def readiness(self) -> None:
        if self._launch.is_ready:
            await self._ready.wait()
        if self._unusable:
            raise self._unusable
        while self._launch.awaits_progress:
            begun, was_working = self._begun, bool(self._working)
            await asyncio.sleep(QUIET / 10 if was_working else QUIET)
            if not was_working and begun == self._begun:
                break

    def forget(self, path: str) -> None:
        self._published[path].clear()

    async def diagnostics(self, path: str) -> list[Any]:
        """The next ones that are published, or the last that have not been taken."""
        await self._published[path].wait()
        self.forget(path)
        return self._diagnostics[path]
