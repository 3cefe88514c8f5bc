"""Worker processes, which may die without taking the run with them, and which end when their parent does."""

import contextlib
import gc
import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import BrokenExecutor, Future, ProcessPoolExecutor
from typing import Any

from ...graph.errors import ImpactError

_MOST_WORKERS = 16
_CONTEXT = multiprocessing.get_context("fork" if sys.platform == "linux" else "spawn")
_resident: Any = None


def core_count() -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return min(cores or 1, _MOST_WORKERS)


@contextlib.contextmanager
def pool(size: int, resident: object = None) -> Iterator[ProcessPoolExecutor]:
    """Each worker keeps `resident`, whose methods `call` runs. Under `fork` it is inherited and not copied."""
    executor = ProcessPoolExecutor(size, _CONTEXT, _start, (resident,))
    try:
        yield executor
    except BrokenExecutor as error:
        raise ImpactError("a worker process was killed, perhaps for lack of memory") from error
    finally:
        executor.shutdown(wait=True, cancel_futures=True)


def call(executor: ProcessPoolExecutor, method: Callable[..., Any], *arguments: object) -> Future[Any]:
    return executor.submit(_call, method, *arguments)


@contextlib.contextmanager
def collector_paused() -> Iterator[None]:
    """An update makes millions of objects and hardly a cycle, so looking for cycles would only cost."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


def _call(method: Callable[..., Any], *arguments: object) -> Any:
    return method(_resident, *arguments)


def _start(resident: object) -> None:
    global _resident
    _resident = resident
    gc.disable()
    gc.freeze()
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_end_with_parent, daemon=True).start()


def _end_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)
