"""The Debug Adapter Protocol over a process's standard streams, with one deadline for the whole conversation."""

import contextlib
import itertools
import json
import queue
import threading
import time
from collections import deque
from typing import IO, Any

from ....graph.errors import ImpactError

_KEPT_OUTPUT = 2000  # characters
Message = dict[str, Any]


class AdapterRefused(Exception):
    """The adapter could not do it, for the reason given."""


class Connection:
    """Raises `TimeoutError` once the deadline has passed."""

    def __init__(self, incoming: IO[bytes], outgoing: IO[bytes], deadline: float) -> None:
        self.deadline = deadline
        self.output = ""  # the end of what the program wrote
        self._outgoing, self._numbers = outgoing, itertools.count(1)
        self._arrived: queue.Queue[Message | None] = queue.Queue()
        self._events: deque[Message] = deque()
        self._responses: dict[int, Message] = {}
        threading.Thread(target=self._read, args=(incoming,), daemon=True).start()

    def send(self, command: str, **arguments: Any) -> int:
        number = next(self._numbers)
        body = json.dumps({"seq": number, "type": "request", "command": command, "arguments": arguments}).encode()
        with contextlib.suppress(OSError):  # then the reader is at its end too
            self._outgoing.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
            self._outgoing.flush()
        return number

    def ask(self, command: str, **arguments: Any) -> Message:
        number = self.send(command, **arguments)
        while number not in self._responses:
            self._receive()
        return _body(self._responses.pop(number))

    def event(self, *names: str, unless_refused: int = 0) -> Message:
        """The next one of these. Others before it are dropped."""
        while True:
            while self._events:
                if (event := self._events.popleft())["event"] in names:
                    return event
            if unless_refused in self._responses:
                _body(self._responses.pop(unless_refused))
            self._receive()

    def _receive(self) -> None:
        try:
            if (left := self.deadline - time.monotonic()) <= 0:
                raise TimeoutError
            message = self._arrived.get(timeout=left)
        except queue.Empty:
            raise TimeoutError from None
        if message is None:
            raise ImpactError(f"the debugger ended too early: {self.output.strip()[-300:]}".removesuffix(": "))
        if message["type"] == "response":
            self._responses[message["request_seq"]] = message
        elif message["type"] == "event":
            self._events.append(message)

    def _read(self, incoming: IO[bytes]) -> None:
        with incoming, contextlib.suppress(OSError, ValueError, KeyError):
            while True:
                headers = dict(line.lower().split(b":", 1) for line in iter(lambda: incoming.readline().strip(), b""))
                message = json.loads(incoming.read(int(headers[b"content-length"])))
                if message.get("event") != "output":
                    self._arrived.put(message)
                elif message["body"].get("category") != "telemetry":
                    self.output = (self.output + message["body"]["output"])[-_KEPT_OUTPUT:]
        self._arrived.put(None)


def _body(response: Message) -> Message:
    if not response["success"]:
        raise AdapterRefused(response.get("message", ""))
    return response.get("body") or {}
