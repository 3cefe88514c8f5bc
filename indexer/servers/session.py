"""One run of a language server. However the server behaves, it ends in time and leaves no process."""

from __future__ import annotations

import asyncio
import contextlib
import itertools
import math
import os
from collections.abc import Awaitable, Callable, Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple, TypeVar, cast
from urllib.parse import urlsplit
from urllib.request import url2pathname

from cattrs import Converter
from pygls.client import JsonRPCClient

from ..folders import suffix_of
from ..guardian import Guardian, end_with_children
from ..languages.base.server import Launch, Server, Unusable, search_path
from ..sources.kinds import language_of
from .mirror import write_source
from .notices import Notices
from .process import Log, PlainProtocol, exit_code, one_line

IN_FLIGHT = 64
OPEN_AT_ONCE = min(2 * (os.cpu_count() or 1), 16)  # a server may hold a compiler for each open file
LONGEST_START = 5  # times the patience, for a server that shows signs of life while it loads
REFUSED = "it refused every question"
OUT_OF_TIME = "there was no time left for it"
_CAPABILITIES = {
    "general": {"positionEncodings": ["utf-16"]},
    "textDocument": {"diagnostic": {}, "publishDiagnostics": {}},
    "workspace": {"configuration": True, "fileOperations": {"willRename": True}},
}
_CHANGED = 2
_SILENCE = 5  # seconds
_Item = TypeVar("_Item")


class _Running(NamedTuple):
    process: asyncio.subprocess.Process
    guardian: Guardian
    exited: asyncio.Task[int]
    draining: asyncio.Task[None]


class Session:
    """What a dialogue speaks through. It starts once the server is ready."""

    def __init__(self, server: Server, launch: Launch, root: Path, folder: Path, patience: float) -> None:
        """`folder` is what the server takes for the root."""
        self._server, self.launch, self._root, self._folder, self.patience = server, launch, root, folder, patience
        self.allowance = 0.0  # a dialogue may add to it, once it knows the server
        self.deadline = math.inf  # by `time.monotonic`
        self.reports: dict[int, dict[str, Any]] = {}  # what it has said of each file, by the version
        self.rounds = itertools.count()
        self._running: _Running | None = None
        self._talking: list[asyncio.Future[None]] = []  # the last step, whose failure may come after it was given up
        self.sees_copy = server.sees_copy
        self._client = JsonRPCClient(PlainProtocol, Converter)
        self.notices = Notices(launch, self.path)
        protocol = cast(PlainProtocol, self._client.protocol)
        protocol.configuration, protocol.hear = launch.configuration, self.notices.hear
        self._ids = itertools.count(1)
        self._versions: dict[str, int] = {}  # of the open files
        self._answers = 0
        self._refusal = ""
        self._log = Log()
        self.capabilities: Mapping[str, Any] = {}  # the server's

    @property
    def pulls_diagnostics(self) -> bool:
        """Whether they can be asked for. Otherwise the server publishes them when it likes."""
        return "diagnosticProvider" in self.capabilities

    def uri(self, path: str) -> str:
        return (self._folder / path).as_uri()

    def path(self, uri: str) -> str:
        """Empty for one outside the repository."""
        file = Path(os.path.normpath(url2pathname(urlsplit(uri).path)))
        roots = (self._folder, self._root)
        return next((file.relative_to(root).as_posix() for root in roots if file.is_relative_to(root)), "")

    def show(self, path: str, text: str) -> None:
        """From now on the server takes this for the file's content, whatever is on disk."""
        version = self._versions[path] = self._versions.get(path, 0) + 1
        document = {"uri": self.uri(path), "version": version}
        self.notices.forget(path)
        if version > 1:
            self.notify("textDocument/didChange", {"textDocument": document, "contentChanges": [{"text": text}]})
        else:
            language = language_of(path)
            name = self._server.language_ids.get(suffix_of(path), language.name if language else "")
            self.notify("textDocument/didOpen", {"textDocument": {**document, "languageId": name, "text": text}})

    def saved(self, path: str, text: str) -> None:
        """A server reads the disk when it likes, but takes in a shown text before the next question."""
        self._tell_of_saves([path])
        if not self.launch.opens_files:
            self.show(path, text)

    @contextlib.contextmanager
    def showing(self, texts: Mapping[str, str]) -> Iterator[None]:
        """Afterwards the server reads these files from the disk again."""
        for path, text in texts.items():
            self.show(path, text)
        yield
        for path in texts:
            self.close(path)

    @contextlib.contextmanager
    def rewritten(self, texts: Mapping[str, str]) -> Iterator[None]:
        """For a server that sees a copy: these files of it have other texts for a while."""
        assert self.sees_copy
        files = {path: self._folder / path for path in texts}
        earlier = {path: file.read_bytes() for path, file in files.items()}
        for path, text in texts.items():
            write_source(files[path], text)
        self._tell_of_saves(texts)
        yield
        for path, data in earlier.items():
            files[path].write_bytes(data)
        self._tell_of_saves(texts)

    def _tell_of_saves(self, paths: Iterable[str]) -> None:
        changes = [{"uri": self.uri(path), "type": _CHANGED} for path in paths]
        self.notify("workspace/didChangeWatchedFiles", {"changes": changes})

    def close(self, path: str) -> None:
        del self._versions[path]
        self.notify("textDocument/didClose", {"textDocument": {"uri": self.uri(path)}})

    def notify(self, method: str, parameters: Mapping[str, Any]) -> None:
        self._client.protocol.notify(method, parameters)

    async def ask(self, method: str, parameters: Mapping[str, Any]) -> Any:
        """The result: empty where the server gives null, and None if it refuses."""
        reply = await self._client.protocol.send_request_async(method, parameters, next(self._ids))
        if "error" in reply:
            self._refusal = one_line(reply["error"]["message"])
            return None
        self._answers += 1
        return reply.get("result") or {}

    async def drain(self) -> None:
        """Waits until the server has read all that it was told. It must refuse a request of this form."""
        await self._client.protocol.send_request_async("$/drain", {}, next(self._ids))

    async def published(self, path: str, text: str) -> list[Any]:
        """The diagnostics that the server sends of its own accord, for a file that it was shown.

        jdtls drops the files that it is about to check when one more is opened, so a silent server is reminded.
        """
        coming, pause = asyncio.ensure_future(self.notices.diagnostics(path)), _SILENCE
        while not coming.done():
            heard = self.notices.count
            await asyncio.wait([coming], timeout=pause)
            if not coming.done() and heard == self.notices.count:
                self.show(path, text)
                pause *= 2
        self._answers += 1
        return coming.result()

    async def for_each(
        self, items: Iterable[_Item], ask: Callable[[_Item], Awaitable[None]], at_once: int = IN_FLIGHT
    ) -> None:
        queue = iter(items)

        async def work() -> None:
            for item in queue:
                await ask(item)

        await asyncio.gather(*(work() for _ in range(at_once)))

    async def start(self, guardian: Guardian) -> str:
        """This and `hold` give what went wrong, if anything did."""
        # What the server starts in its turn must not come from the repository either.
        environment = {**os.environ, "PATH": os.pathsep.join(search_path(self._root)), **self.launch.environment}
        environment.update(dict.fromkeys(("TMPDIR", "TEMP", "TMP"), str(guardian.folder)))
        try:
            await self._client.start_io(
                *self.launch.command, cwd=self._folder, env=environment, start_new_session=os.name == "posix"
            )
        except (OSError, ValueError) as error:
            return f"it could not be started: {getattr(error, 'strerror', error)}"
        process = self._client._server
        assert process is not None and process.stderr is not None
        guardian.adopt(process.pid)
        tasks = asyncio.create_task(exit_code(process)), asyncio.create_task(self._log.drain(process.stderr))
        self._running = _Running(process, guardian, *tasks)
        longest = LONGEST_START * self.patience
        late = f"it was not ready after {longest:g} s"
        return await self._watch(self._prepare(), lambda: self._answers + self.notices.count, lambda: longest, late)

    async def hold(self, dialogue: Dialogue, allowance: float) -> str:
        self.allowance, self._answers, self._refusal = allowance, 0, ""
        return await self._watch(
            dialogue(self), lambda: self._answers, lambda: 2 * self.patience + self.allowance, "it was too slow"
        )

    async def stop(self) -> None:
        if self._running:
            process, guardian, exited, _ = self._running
            end_with_children(process.pid)
            await asyncio.wait([exited], timeout=2)
            guardian.dismiss(process.pid)
            process._transport.close()  # pyright: ignore[reportAttributeAccessIssue]
        others = [each for each in asyncio.all_tasks() if each is not asyncio.current_task()]
        for task in (tasks := {*self._talking, *self._client._async_tasks, *others}):
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)

    async def _watch(
        self, work: Awaitable[None], signs_of_life: Callable[[], int], limit: Callable[[], float], late: str
    ) -> str:
        assert self._running is not None
        talking, exited, patience = asyncio.ensure_future(work), self._running.exited, self.patience
        self._talking = [talking]
        clock = asyncio.get_running_loop().time
        start = last_sign = clock()
        while True:
            signs = signs_of_life()
            pause = min(patience / 20, max(self.deadline - clock(), 0))
            await asyncio.wait([talking, exited], timeout=pause, return_when=asyncio.FIRST_COMPLETED)
            if talking.done() and talking.exception() is None:
                return f"{REFUSED}: {self._refusal}" if self._refusal and not self._answers else ""
            if talking.done() and isinstance(talking.exception(), Unusable):
                return one_line(talking.exception())
            if talking.done() or exited.done():
                await asyncio.sleep(0.3)  # for it to exit, and for its last words
                if not exited.done():
                    return "its answer made no sense"
                return f"it exited with code {exited.result()}: {self._log.last_line}".removesuffix(": ")
            if clock() >= self.deadline:
                return OUT_OF_TIME
            if signs_of_life() != signs:
                last_sign = clock()
            elif clock() - last_sign >= patience:
                return f"it gave no answer for {patience:g} s"
            if clock() - start > limit():
                return late

    async def _prepare(self) -> None:
        """All that a server needs before its answers can be trusted. How servers differ in that is data in `Launch`."""
        folder = self.launch.workspace or self._folder
        greeting = await self.ask(
            "initialize",
            {
                "processId": os.getpid(),
                "rootUri": folder.as_uri(),
                "workspaceFolders": [{"uri": folder.as_uri(), "name": folder.name}],
                "initializationOptions": self.launch.options,
                "capabilities": {**_CAPABILITIES, **self.launch.capabilities},
            },
        )
        if greeting is not None:
            self.capabilities = greeting.get("capabilities") or {}
            self.notify("initialized", {})
            await self.notices.readiness()


Dialogue = Callable[[Session], Awaitable[None]]
