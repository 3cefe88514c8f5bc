"""Starts and ends the process. A query takes little longer than Python's own start, so both ends count."""

from __future__ import annotations

import gc
import io
import os
import sys

from .handover import hand_over

TYPE_CHECKING = False  # importing `typing` takes a tenth of a command that is handed over
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import NoReturn


def run() -> None:
    gc.disable()  # imports make many objects and no garbage, and the process is short
    # A watcher would not see the variables by which pre-commit says what to compare.
    if "PRE_COMMIT" not in os.environ and (code := hand_over(sys.argv[1:])) is not None:
        os._exit(code)
    run_here(_end)


def run_here(end: Callable[[int], NoReturn]) -> NoReturn:
    if "hook" in sys.argv:
        _hook(sys.argv[1:], end)
    from .main import main

    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="replace")  # a name that the locale cannot spell must not end the answer
    code = 0
    try:
        main()
    except SystemExit as done:
        code = int(done.code or 0)
    sys.stdout.flush()
    sys.stderr.flush()
    end(code)


def _end(code: int) -> NoReturn:
    if code or sys.gettrace() or sys.getprofile():
        sys.exit(code)
    # The index is closed and the workers are gone. Taking the interpreter apart would add a tenth to a query.
    os._exit(0)


def _hook(given: list[str], end: Callable[[int], NoReturn]) -> None:
    """A hook must end with 0 whatever its arguments, so click does not see them. Returns for any other command."""
    from .hook import process

    arguments = process.Arguments.parse(given)
    if arguments.words[:1] == ["hook"]:
        if not {"-h", "--help"} & set(given):
            process.run(arguments, os._exit if end is _end else end)
        sys.argv[1:] = ["hook", "--help"]
