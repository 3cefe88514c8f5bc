"""One run under a debugger, up to its first stop. It is bounded in time and output, and leaves no process."""

import contextlib
import os
import subprocess
import time
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from ....graph.errors import ImpactError
from ...guardian import MARK, Guardian
from ...languages.base.debugger import Adapter
from ...text import clipped
from .protocol import AdapterRefused, Connection, Message

MOST_FRAMES, MOST_VARIABLES, LONGEST_VALUE = 30, 40, 300


class Breakpoint(NamedTuple):
    file: Path
    line: int
    condition: str | None


class Value(NamedTuple):
    name: str
    text: str
    type: str | None  # None if it could not be evaluated; `text` then says why


class StackFrame(NamedTuple):
    name: str
    file: str
    line: int


class DebugRun:
    """What was seen."""

    def __init__(self, line: int) -> None:
        self.line = line  # where the debugger put the breakpoint
        self.frames: list[StackFrame] = []  # the innermost first; empty if it never stopped
        self.variables: list[Value] = []  # of the innermost frame
        self.values: list[Value] = []
        self.exception: str | None = None
        self.causes: list[str] = []  # earlier exceptions, during which it was raised
        self.bad_condition = ""
        self.exit_code: int | None = None
        self.timed_out = False
        self.output = ""


def run(
    adapter: Adapter,
    command: Sequence[str],
    folder: Path,
    stop: Breakpoint | None,
    expressions: Sequence[str],
    timeout: float,
) -> DebugRun:
    """Without `stop`, it stops at an uncaught exception."""
    seen, condition = DebugRun(stop.line if stop else 0), stop and stop.condition and adapter.guard(stop.condition)
    with Guardian(sweeps=True) as guardian:
        launch = adapter.launch(command, folder, guardian.folder if stop is None else None)
        process = subprocess.Popen(
            adapter.command,
            env=os.environ | {MARK: guardian.folder.name},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            start_new_session=os.name == "posix",
        )
        guardian.adopt(process.pid)
        assert process.stdin is not None and process.stdout is not None
        connection = Connection(process.stdout, process.stdin, time.monotonic() + timeout)
        try:
            _start(
                connection, adapter, {**launch, "cwd": str(folder)}, stop and stop._replace(condition=condition), seen
            )
            _until_stopped(connection, adapter, guardian, stop, expressions, seen)
        except TimeoutError:
            seen.timed_out = True
        except AdapterRefused as reason:
            raise ImpactError(f"the debugger refused: {reason}") from None
        finally:
            seen.output = connection.output
            guardian.close()
            with contextlib.suppress(OSError):
                process.stdin.close()
            process.wait()
    return seen


def _start(connection: Connection, adapter: Adapter, launch: Message, stop: Breakpoint | None, seen: DebugRun) -> None:
    connection.ask("initialize", adapterID="impact", linesStartAt1=True, pathFormat="path", supportsVariableType=True)
    # Its response comes only after the configuration, unless it is a refusal.
    connection.event("initialized", unless_refused=connection.send("launch", **launch))
    connection.ask("setExceptionBreakpoints", filters=[] if stop else list(adapter.exception_filters))
    if stop:
        wanted = {"line": stop.line, **({"condition": stop.condition} if stop.condition else {})}
        [placed] = connection.ask("setBreakpoints", source={"path": str(stop.file)}, breakpoints=[wanted])[
            "breakpoints"
        ]
        if not placed.get("verified"):
            raise AdapterRefused(placed.get("message", "it cannot stop in that file"))
        seen.line = placed.get("line", stop.line)
    connection.ask("configurationDone")


def _until_stopped(
    connection: Connection,
    adapter: Adapter,
    guardian: Guardian,
    stop: Breakpoint | None,
    expressions: Sequence[str],
    seen: DebugRun,
) -> None:
    while (event := connection.event("process", "stopped", "exited", "terminated"))["event"] != "terminated":
        body = event.get("body", {})
        if event["event"] == "process" and "systemProcessId" in body:
            guardian.adopt(body["systemProcessId"])
        elif event["event"] == "exited":
            seen.exit_code = body.get("exitCode")
        elif event["event"] == "stopped":
            is_failure = body["reason"] == "exception" and body.get("text") not in adapter.exits_by
            if body["reason"] == "breakpoint" if stop else is_failure:
                _look(connection, adapter, body, stop, expressions, seen)
                return
            connection.ask("continue", threadId=body["threadId"])


def _look(
    connection: Connection,
    adapter: Adapter,
    stopped: Message,
    stop: Breakpoint | None,
    asked: Sequence[str],
    seen: DebugRun,
) -> None:
    if stop is None:
        words = f"{stopped.get('text', '')}: {stopped.get('description', '')}".split()
        seen.exception = clipped(" ".join(words).removesuffix(":"), LONGEST_VALUE)
    listed = connection.ask("stackTrace", threadId=stopped["threadId"], levels=MOST_FRAMES)["stackFrames"]
    causes = (found[1] for each in listed if (found := adapter.chained.match(each["name"])))
    seen.causes = list(dict.fromkeys(clipped(each, LONGEST_VALUE) for each in causes))
    if not (frames := [each for each in listed if not adapter.chained.match(each["name"])]):
        return
    seen.frames = [StackFrame(each["name"], each.get("source", {}).get("path", ""), each["line"]) for each in frames]
    innermost = frames[0]["id"]
    scopes = connection.ask("scopes", frameId=innermost)["scopes"]
    rows = connection.ask("variables", variablesReference=scopes[0]["variablesReference"]) if scopes else {}
    seen.variables = [
        Value(each["name"], clipped(each["value"], LONGEST_VALUE), each.get("type", ""))
        for each in rows.get("variables", ())
        if not adapter.made_up_rows.fullmatch(each["name"])
    ]
    if stop and stop.condition:
        verdict = _evaluated(connection, stop.condition, innermost)
        seen.bad_condition = verdict.text if verdict.type is None else ""
    for expression in asked:
        seen.values.append(_evaluated(connection, expression, innermost))


def _evaluated(connection: Connection, expression: str, frame: int) -> Value:
    try:
        result = connection.ask("evaluate", expression=expression, frameId=frame, context="watch")
    except AdapterRefused as reason:
        return Value(expression, clipped(str(reason), LONGEST_VALUE), None)
    return Value(expression, clipped(result["result"], LONGEST_VALUE), result.get("type", ""))
