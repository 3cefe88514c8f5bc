"""One conversation with a language server. However the server behaves, it ends in time and leaves no process."""

from __future__ import annotations

import asyncio
import itertools
import os
import tempfile
from collections.abc import Awaitable, Callable, Coroutine, Iterable, Mapping
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any, TypeVar, cast
from urllib.parse import urlsplit
from urllib.request import url2pathname

from cattrs import Converter
from pygls.client import JsonRPCClient

from ...graph.errors import SettingsError
from ..languages import language_of
from ..languages.server import Launch, Server, Stage, Unusable, search_path
from ..resolver.view import View
from .mirror import Sources, write_copy
from .notices import Notices
from .process import Log, PlainProtocol, end_with_children, exit_code, one_line

IN_FLIGHT = 64
OPEN_AT_ONCE = min(2 * (os.cpu_count() or 1), 16)  # a server may hold a compiler for each open file
LONGEST_START = 5  # times the patience, for a server that shows signs of life while it loads
_REFUSED = "it refused every question"
_CAPABILITIES = {
    "general": {"positionEncodings": ["utf-16"]},
    "textDocument": {"diagnostic": {}, "publishDiagnostics": {}},
    "workspace": {"configuration": True, "fileOperations": {"willRename": True}},
}
_Item = TypeVar("_Item")


class Session:
    """What a dialogue speaks through. It starts once the server is ready."""

    def __init__(self, server: Server, launch: Launch, stage: Stage, allowance: float) -> None:
        self._server, self.launch, self._stage = server, launch, stage
        self.allowance = allowance  # a dialogue may add to it, once it knows the server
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

    def uri(self, path: str) -> str:
        return (self._stage.folder / path).as_uri()

    def path(self, uri: str) -> str:
        """Empty for one outside the repository."""
        file = Path(os.path.normpath(url2pathname(urlsplit(uri).path)))
        roots = (self._stage.folder, self._stage.root)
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
            name = self._server.language_ids.get(Path(path).suffix, language.name if language else "")
            self.notify("textDocument/didOpen", {"textDocument": {**document, "languageId": name, "text": text}})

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

    async def published(self, path: str) -> list[Any]:
        """The diagnostics that the server sends of its own accord, for a file that it was shown."""
        diagnostics = await self.notices.diagnostics(path)
        self._answers += 1
        return diagnostics

    async def for_each(
        self, items: Iterable[_Item], ask: Callable[[_Item], Awaitable[None]], at_once: int = IN_FLIGHT
    ) -> None:
        queue = iter(items)

        async def work() -> None:
            for item in queue:
                await ask(item)

        await asyncio.gather(*(work() for _ in range(at_once)))

    async def run(self, dialogue: Dialogue, patience: float) -> str:
        """Gives what went wrong, if anything did."""
        # What the server starts in its turn must not come from the repository either.
        environment = {**os.environ, "PATH": os.pathsep.join(search_path(self._stage.root)), **self.launch.environment}
        try:
            await self._client.start_io(
                *self.launch.command, cwd=self._stage.folder, env=environment, start_new_session=os.name == "posix"
            )
        except (OSError, ValueError) as error:
            return f"it could not be started: {getattr(error, 'strerror', error)}"
        process = self._client._server
        assert process is not None and process.stderr is not None
        exited = asyncio.create_task(exit_code(process))
        tasks: list[asyncio.Future[Any]] = [exited, asyncio.create_task(self._log.drain(process.stderr))]

        def watch(
            work: Awaitable[None], count: Callable[[], int], limit: Callable[[], float], late: str
        ) -> Awaitable[str]:
            tasks.append(task := asyncio.ensure_future(work))
            return self._watch(task, exited, count, patience, limit, late)

        try:
            start = LONGEST_START * patience
            late = f"it was not ready after {start:g} s"
            if failure := await watch(self._prepare(), lambda: self._answers + self.notices.count, lambda: start, late):
                return failure
            self._answers = 0  # the handshake is no answer to a question
            return await watch(
                dialogue(self), lambda: self._answers, lambda: 2 * patience + self.allowance, "it was too slow"
            )
        finally:
            end_with_children(process)
            await asyncio.wait([exited], timeout=2)
            process._transport.close()  # pyright: ignore[reportAttributeAccessIssue]
            for task in (tasks := [*tasks, *self._client._async_tasks]):
                task.cancel()
            await asyncio.gather(*tasks, return_exceptions=True)

    async def _watch(
        self,
        talking: asyncio.Future[Any],
        exited: asyncio.Future[Any],
        signs_of_life: Callable[[], int],
        patience: float,
        limit: Callable[[], float],
        late: str,
    ) -> str:
        clock = asyncio.get_running_loop().time
        start = last_sign = clock()
        while True:
            signs = signs_of_life()
            await asyncio.wait([talking, exited], timeout=patience / 20, return_when=asyncio.FIRST_COMPLETED)
            if talking.done() and talking.exception() is None:
                return f"{_REFUSED}: {self._refusal}" if self._refusal and not self._answers else ""
            if talking.done() and isinstance(talking.exception(), Unusable):
                return one_line(talking.exception())
            if talking.done() or exited.done():
                await asyncio.sleep(0.3)  # for it to exit, and for its last words
                if not exited.done():
                    return "its answer made no sense"
                return f"it exited with code {exited.result()}: {self._log.last_line}".removesuffix(": ")
            if signs_of_life() != signs:
                last_sign = clock()
            elif clock() - last_sign >= patience:
                return f"it gave no answer for {patience:g} s"
            if clock() - start > limit():
                return late

    async def _prepare(self) -> None:
        """All that a server needs before its answers can be trusted. How servers differ in that is data in `Launch`."""
        folder = self.launch.workspace or self._stage.folder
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


def converse(
    server: Server,
    program: str,
    root: Path,
    view: View,
    dialogue: Dialogue,
    allowance: float = 0,
    sources: Sources = (),
    release: Callable[[], None] | None = None,
) -> str:
    """Holds a dialogue, and gives what went wrong if anything did.

    `allowance` is the seconds that its work may take, beyond the time to start. `sources` is read only for a server
    that sees a copy. `release` is called once the view has been read, so that others may use the index meanwhile.
    If the server refuses every question, the dialogue is held again with its next launch.
    """
    failure, patience = "", _patience(server)
    with tempfile.TemporaryDirectory(prefix="impact-", ignore_cleanup_errors=True) as name:
        scratch = Path(name).resolve()
        try:
            folder = scratch / "sources" if server.sees_copy else root
            stage = Stage(root, folder, scratch, view, write_copy(folder, sources) if server.sees_copy else ())
            launches = server.launch(program, stage)
        except Unusable as reason:
            return str(reason)
        except OSError as error:
            return f"its files could not be written: {error.strerror}"
        if release:
            release()
        for launch in launches:
            failure = _finish(Session(server, launch, stage, allowance).run(dialogue, patience))
            if not failure.startswith(_REFUSED):
                break
    return failure


def _finish(conversation: Coroutine[Any, Any, str]) -> str:
    try:
        asyncio.get_running_loop()
    except RuntimeError:
        return asyncio.run(conversation)
    with ThreadPoolExecutor(1) as thread:  # the caller's own loop is running in this one
        return thread.submit(asyncio.run, conversation).result()


def _patience(server: Server) -> float:
    try:
        if 0 < (seconds := float(os.environ.get("IMPACT_LSP_TIMEOUT") or server.patience)) < float("inf"):
            return seconds
    except ValueError:
        pass
    raise SettingsError("IMPACT_LSP_TIMEOUT must be a number of seconds")
