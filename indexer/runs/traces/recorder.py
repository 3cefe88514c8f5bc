"""Runs inside the user's Python, as `sitecustomize`, and notes which functions of the repository call which.

That interpreter may be as old as 3.8 and lacks this package, so only the standard library is used here.
Each process writes one file of JSON when it ends.
"""

import atexit
import importlib
import json
import os
import sys
import threading
from types import CodeType, FrameType
from typing import Any

ROOT_VARIABLE, OUTPUT_VARIABLE = "IMPACT_TRACE_ROOT", "IMPACT_TRACE_OUTPUT"

_RESUMABLE = 0x20 | 0x80 | 0x200  # generators and coroutines start when someone else first asks them for a value
_TEST_RUNNERS = {"pytest_runtest_protocol": "runner.py", "run": "case.py"}


class Recorder:
    def __init__(self, root: str, output: str) -> None:
        self.root, self.output = os.path.join(root, ""), output
        self.paths: dict[str, str] = {}  # by file name; empty outside the repository
        # Equal code in two files compares equal, so code goes by its id, and is kept alive here.
        self.codes: dict[int, CodeType] = {}
        self.calls: set[tuple[int, int, int]] = set()  # the caller, its line, and the callee
        self.tests: dict[int, set[int]] = {}
        self.ran: set[int] = set()

    def is_ours(self, code: CodeType) -> bool:
        name = code.co_filename
        if name not in self.paths:
            real = os.path.realpath(name)
            is_inside = (
                real.startswith(self.root) and real.endswith(".py") and "-packages" not in real[len(self.root) :]
            )
            self.paths[name] = real[len(self.root) :].replace(os.sep, "/") if is_inside else ""
        if self.paths[name]:
            self.codes[id(code)] = code
        return bool(self.paths[name])

    def entered(self, frame: FrameType) -> bool:
        """Whether this code is worth hearing of again."""
        code = frame.f_code
        if id(code) not in self.codes and not self.is_ours(code):
            is_runner = code.co_name in _TEST_RUNNERS and code.co_filename.endswith(_TEST_RUNNERS[code.co_name])
            if is_runner:
                self.begin_test(frame.f_locals)
            return is_runner
        self.ran.add(id(code))
        caller = frame.f_back
        if caller is not None and id(caller.f_code) in self.codes and not code.co_flags & _RESUMABLE:
            self.calls.add((id(caller.f_code), caller.f_lineno, id(code)))
        return True

    def begin_test(self, variables: dict[str, Any]) -> None:
        case = variables.get("self")
        function = getattr(variables.get("item"), "function", None) or getattr(
            case, getattr(case, "_testMethodName", ""), None
        )
        for _ in range(20):
            function = getattr(function, "__wrapped__", function)
        code = getattr(function, "__code__", None)
        self.ran = self.tests.setdefault(id(code), set()) if code and self.is_ours(code) else set()

    def start(self) -> None:
        monitoring: Any = getattr(sys, "monitoring", None)
        tool = next((each for each in (3, 4, 5) if monitoring and monitoring.get_tool(each) is None), None)
        if tool is None:
            sys.setprofile(self.on_profile)
            threading.setprofile(self.on_profile)
        else:
            self.disable = monitoring.DISABLE
            monitoring.use_tool_id(tool, "impact")
            monitoring.register_callback(tool, monitoring.events.PY_START, self.on_start)
            monitoring.register_callback(tool, monitoring.events.CALL, self.on_call)
            monitoring.set_events(tool, monitoring.events.PY_START | monitoring.events.CALL)
        atexit.register(self.write)
        # A forked worker of multiprocessing ends without `atexit`.
        leave = os._exit
        os._exit = lambda status: (self.write(), leave(status))[1]

    def on_profile(self, frame: FrameType, event: str, _argument: object) -> None:
        if event == "call":
            self.entered(frame)

    def on_start(self, _code: CodeType, _offset: int) -> object:
        return None if self.entered(sys._getframe(1)) else self.disable

    def on_call(self, code: CodeType, _offset: int, callee: Any, _first: object) -> object:
        """Only for the calls of generators and coroutines, whose start does not show who called them."""
        if id(code) not in self.codes:
            return self.disable
        kind = type(callee).__name__
        function = callee.__func__ if kind == "method" else callee
        if type(function).__name__ != "function":
            return None
        called = function.__code__
        if called.co_flags & _RESUMABLE and self.is_ours(called):
            self.calls.add((id(code), sys._getframe(1).f_lineno, id(called)))
        return None

    def write(self) -> None:
        sys.setprofile(None)
        codes = {
            key: [self.paths[code.co_filename], code.co_firstlineno, code.co_name]
            for key, code in self.codes.copy().items()
        }
        tests = [[test, list(ran)] for test, ran in self.tests.copy().items()]
        draft = os.path.join(self.output, f"{os.getpid()}-{id(self)}.part")
        try:
            with open(draft, "w", encoding="utf-8") as file:
                json.dump({"codes": codes, "calls": list(self.calls), "tests": tests}, file)
            os.replace(draft, draft[: -len("part")] + "json")
        except OSError:
            pass  # the trace is over, and this process has outlived it


def _load_hidden_sitecustomize() -> None:
    """This module stands in front of the one that the user's Python may have."""
    here = os.path.dirname(__file__)
    sys.path[:] = [each for each in sys.path if os.path.abspath(each or ".") != here]
    ours = sys.modules.pop("sitecustomize")
    try:
        importlib.import_module("sitecustomize")
    except ImportError:
        sys.modules["sitecustomize"] = ours


if __name__ == "sitecustomize":
    _load_hidden_sitecustomize()
    if OUTPUT_VARIABLE in os.environ:
        Recorder(os.environ[ROOT_VARIABLE], os.environ[OUTPUT_VARIABLE]).start()
