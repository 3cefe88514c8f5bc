"""A server's process, and the messages to and from it."""

import asyncio
import logging
from collections.abc import Callable, Mapping
from typing import Any

from pygls.protocol import JsonRPCProtocol

_KEPT_BYTES = 2000
_LONGEST_REASON = 200

logging.getLogger("pygls").addHandler(logging.NullHandler())


class PlainProtocol(JsonRPCProtocol):
    """Keeps messages as dictionaries. The typed protocol hangs on any reply that it cannot structure."""

    configuration: Mapping[str, Any]
    hear: Callable[[str, Mapping[str, Any]], None]  # gets each notification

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
        else:
            self.hear(message["method"], message.get("params") or {})


class Log:
    """A server whose log is not read stops when the pipe is full. Its end may say why the server died."""

    def __init__(self) -> None:
        self._end = b""

    async def drain(self, stream: asyncio.StreamReader) -> None:
        while data := await stream.read(65536):
            self._end = (self._end + data)[-_KEPT_BYTES:]
            await asyncio.sleep(0)

    @property
    def last_line(self) -> str:
        return one_line(self._end.decode(errors="replace").strip().rpartition("\n")[2])


def one_line(text: object) -> str:
    """What a server says, fit for a message of ours."""
    return " ".join("".join(each if each.isprintable() else " " for each in str(text)[:_LONGEST_REASON]).split())


async def exit_code(process: asyncio.subprocess.Process) -> int:
    """`process.wait()` also waits for the pipes to close, which a child of the server may hold."""
    while process.returncode is None:
        await asyncio.sleep(0.05)
    return process.returncode
