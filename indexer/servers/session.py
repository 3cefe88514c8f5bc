"""One conversation with a language server. However the server behaves, it ends in time and leaves no process."""

from __future__ import annotations

import asyncio
import contextlib
import itertools
import logging
import os
import signal
import tempfile
from collections.abc import Awaitable, Callable, Coroutine, Iterable, Mapping
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any, TypeVar
from urllib.parse import urlsplit
from urllib.request import url2pathname

from cattrs import Converter
from pygls.client import JsonRPCClient
from pygls.protocol import JsonRPCProtocol

from ...graph.errors import SettingsError
from ..languages.server import Launch, Server
from ..resolver.view import View

PATIENCE = 30  # seconds that a server may go without an answer
IN_FLIGHT = 64
_REFUSED = "it refused every question"
_CAPABILITIES = {
    "general": {"positionEncodings": ["utf-16"]},
    "textDocument": {"diagnostic": {}},
    "workspace": {"configuration": True, "fileOperations": {"willRename": True}},
}
_Item = TypeVar("_Item")

logging.getLogger("pygls").addHandler(logging.NullHandler())


class _PlainProtocol(JsonRPCProtocol):
    """Keeps messages as dictionaries. The typed protocol hangs on any reply that it cannot structure."""

    configuration: Any = None

    def structure_message(self, data: dict[str, Any]) -> Any:
        return data

    def _serialize_message(self, data: Any) -> dict[str, Any]:
        return {
            "jsonrpc": self.VERSION,
            **{
                name: getattr(data, name)
                for name in ("id", "method", "params")
                if getattr(data, name, None) is not None
            },
        }

    def handle_message(self, message: Any) -> None:
        if "method" not in message:
            self._handle_response(message.get("id"), message)
        elif "id" in message:
            result = None
            if message["method"] == "workspace/configuration":
                result = [self.configuration.get(item.get("section")) for item in message["params"]["items"]]
            self._send_data({"jsonrpc": self.VERSION, "id": message["id"], "result": result})


class Session:
    """What a dialogue speaks through. It starts once the server is ready."""

    def __init__(self, launch: Launch, root: Path) -> None:
        self._launch, self._root = launch, root
        self._client = JsonRPCClient(_PlainProtocol, Converter)
        self._client.protocol.configuration = launch.configuration  # pyright: ignore[reportAttributeAccessIssue]
        self._ids = itertools.count(1)
        self._versions: dict[str, int] = {}  # of the open files
        self._answers = 0
        self._refusal = ""
        self.capabilities: Mapping[str, Any] = {}  # the server's

    def uri(self, path: str) -> str:
        return (self._root / path).as_uri()

    def path(self, uri: str) -> str:
        """Empty for one outside the repository."""
        file = Path(os.path.normpath(url2pathname(urlsplit(uri).path)))
        return file.relative_to(self._root).as_posix() if file.is_relative_to(self._root) else ""

    def show(self, path: str, text: str) -> None:
        """From now on the server takes this for the file's content, whatever is on disk."""
        version = self._versions[path] = self._versions.get(path, 0) + 1
        document = {"uri": self.uri(path), "version": version}
        if version > 1:
            self.notify("textDocument/didChange", {"textDocument": document, "contentChanges": [{"text": text}]})
        else:
            language = self._launch.language_ids.get(Path(path).suffix, "")
            self.notify("textDocument/didOpen", {"textDocument": {**document, "languageId": language, "text": text}})

    def notify(self, method: str, parameters: Mapping[str, Any]) -> None:
        self._client.protocol.notify(method, parameters)

    async def ask(self, method: str, parameters: Mapping[str, Any]) -> Any:
        """The result: empty where the server gives null, and None if it refuses."""
        reply = await self._client.protocol.send_request_async(method, parameters, next(self._ids))
        if "error" in reply:
            self._refusal = str(reply["error"]["message"])[:200]
            return None
        self._answers += 1
        return reply.get("result") or {}

    async def for_each(self, items: Iterable[_Item], ask: Callable[[_Item], Awaitable[None]]) -> None:
        queue = iter(items)

        async def work() -> None:
            for item in queue:
                await ask(item)

        await asyncio.gather(*(work() for _ in range(IN_FLIGHT)))

    async def run(self, dialogue: Dialogue, patience: float, allowance: float) -> str:
        """Gives what went wrong, if anything did."""
        try:
            environment = {**os.environ, **self._launch.environment}
            await self._client.start_io(*self._launch.command, cwd=self._root, env=environment, start_new_session=True)
        except OSError as error:
            return f"it could not be started: {error.strerror}"
        process = self._client._server
        assert process is not None and process.stderr is not None
        tasks = [asyncio.create_task(each) for each in (self._hold(dialogue), process.wait(), _drain(process.stderr))]
        try:
            return await self._watch(tasks[0], tasks[1], patience, allowance)
        finally:
            with contextlib.suppress(OSError):
                os.killpg(process.pid, signal.SIGKILL) if hasattr(os, "killpg") else process.kill()
            await asyncio.wait([tasks[1]], timeout=2)
            for task in (tasks := [*tasks, *self._client._async_tasks]):
                task.cancel()
            await asyncio.gather(*tasks, return_exceptions=True)

    async def _watch(
        self, talking: asyncio.Task[Any], exited: asyncio.Task[Any], patience: float, allowance: float
    ) -> str:
        clock = asyncio.get_running_loop().time
        deadline = clock() + 2 * patience + allowance
        while True:
            answers = self._answers
            await asyncio.wait([talking, exited], timeout=patience, return_when=asyncio.FIRST_COMPLETED)
            if talking.done() and talking.exception() is None:
                return f"{_REFUSED}: {self._refusal}" if self._refusal and not self._answers else ""
            if talking.done() or exited.done():
                await asyncio.wait([exited], timeout=0.5)
                return f"it exited with code {exited.result()}" if exited.done() else "its answer made no sense"
            if self._answers == answers:
                return f"it gave no answer for {patience:g} s"
            if clock() > deadline:
                return "it was too slow"

    async def _hold(self, dialogue: Dialogue) -> None:
        if await self._prepare():
            self._answers = 0  # the handshake is no answer to a question
            await dialogue(self)

    async def _prepare(self) -> bool:
        """All that a server needs before its answers can be trusted. How servers differ in that is data in `Launch`."""
        greeting = await self.ask(
            "initialize",
            {
                "processId": os.getpid(),
                "rootUri": self._root.as_uri(),
                "workspaceFolders": [{"uri": self._root.as_uri(), "name": self._root.name}],
                "initializationOptions": self._launch.options,
                "capabilities": _CAPABILITIES,
            },
        )
        if greeting is not None:
            self.capabilities = greeting.get("capabilities") or {}
            self.notify("initialized", {})
        return greeting is not None


Dialogue = Callable[[Session], Awaitable[None]]


async def _drain(stream: asyncio.StreamReader) -> None:
    """A server whose log is not read stops when the pipe is full."""
    while await stream.read(65536):
        await asyncio.sleep(0)


def converse(server: Server, program: str, root: Path, view: View, dialogue: Dialogue, allowance: float = 0) -> str:
    """Holds a dialogue, and gives what went wrong if anything did.

    `allowance` is the seconds that its work may take, beyond the time to start. If the server refuses every question,
    the dialogue is held again with its next launch.
    """
    failure, patience = "", _patience()
    with tempfile.TemporaryDirectory(prefix="impact-") as scratch:
        for launch in server.launch(program, root, Path(scratch), view):
            failure = _finish(Session(launch, root).run(dialogue, patience, allowance))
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


def _patience() -> float:
    try:
        return float(os.environ.get("IMPACT_LSP_TIMEOUT") or PATIENCE)
    except ValueError:
        raise SettingsError("IMPACT_LSP_TIMEOUT must be a number of seconds") from None
