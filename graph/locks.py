"""Locks between processes and threads. The system frees one when its holder dies."""

from __future__ import annotations

import sys
from pathlib import Path
from typing import BinaryIO

if sys.platform == "win32":
    from filelock import FileLock as Lock
else:
    import fcntl

    class Lock:
        """Where there is `flock` it is called directly: importing filelock would add a tenth to every query."""

        def __init__(self, path: Path) -> None:
            self._path = path
            self._file = None

        def acquire(self, *, blocking: bool = True) -> Lock:
            """As filelock's: it raises `TimeoutError`, and its result releases the lock at the end of a `with`."""
            file = self._file or self._opened()
            try:
                fcntl.flock(file, fcntl.LOCK_EX if blocking else fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                file.close()
                raise TimeoutError(f"{self._path} is locked") from None
            self._file = file
            return self

        def _opened(self) -> BinaryIO:
            try:
                return self._path.open("ab")
            except OSError:
                if not self._path.exists():
                    raise
                return self._path.open("rb")  # a file in a read-only folder can still be locked

        def release(self) -> None:
            if self._file is not None:
                # Closing is not enough while a forked worker has the file open too.
                fcntl.flock(self._file, fcntl.LOCK_UN)
                self._file = self._file.close()

        def __enter__(self) -> None:
            self.acquire()

        def __exit__(self, *details: object) -> None:
            self.release()
