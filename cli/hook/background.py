"""Builds the index in a process of its own, which the agent does not wait for."""

import contextlib
import subprocess
import sys
import threading
import time
from pathlib import Path

from ... import Index
from ..handover import SOCKET

_PULSE = 2  # seconds between a build's signs of life
_SILENCE = 20  # after which it is taken to be dead
_PAUSE = 600  # after one that failed
_SIGNS_OF_A_PROJECT = (
    ".git",
    "impact.toml",
    "pyproject.toml",
    "setup.py",
    "package.json",
    "go.mod",
    "Cargo.toml",
    "pom.xml",
)


class Build:
    def __init__(self, index: Index) -> None:
        self._index = index
        self._running = index.folder / "hooks" / "building"
        self._failed = index.folder / "hooks" / "failed"

    @property
    def is_running(self) -> bool:
        return _is_younger(self._running, _SILENCE)

    @property
    def has_failed(self) -> bool:
        return _is_younger(self._failed, _PAUSE)

    def start(self) -> None:
        root = self._index.root
        # A hook in the user's own settings runs wherever the agent does, in the home folder too.
        is_project = not Path.home().is_relative_to(root) and any((root / n).exists() for n in _SIGNS_OF_A_PROJECT)
        if self.is_running or self.has_failed or not (is_project or self._index.is_ready):
            return
        self._running.parent.mkdir(parents=True, exist_ok=True)
        self._running.touch()
        self._detach("build")

    def refresh(self) -> None:
        """An edit is judged in memory. This stores it, so that the next one starts from a warm index too."""
        if not (self._index.folder / SOCKET).exists():  # a watcher does the same
            self._detach("refresh")

    def _detach(self, job: str) -> None:
        flags = 0
        if sys.platform == "win32":
            flags = subprocess.CREATE_NO_WINDOW | subprocess.CREATE_NEW_PROCESS_GROUP
        # An agent waits until a hook's pipes are closed, and may then end its whole process group.
        subprocess.Popen(
            [sys.executable, "-P", "-m", __name__, job, self._index.root],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            start_new_session=True,
            creationflags=flags,
        )

    def run(self) -> None:
        done = threading.Event()
        pulse = threading.Thread(target=self._show_life, args=(done,))
        pulse.start()
        try:
            self._index.update()
        except Exception as error:
            self._failed.write_text(f"{error!r}\n", encoding="utf-8")
        finally:
            done.set()
            pulse.join()
            self._running.unlink(missing_ok=True)

    def _show_life(self, done: threading.Event) -> None:
        while not done.wait(_PULSE):
            with contextlib.suppress(OSError):
                self._running.touch()


def _is_younger(file: Path, seconds: float) -> bool:
    try:
        return abs(time.time() - file.stat().st_mtime) < seconds
    except OSError:
        return False


if __name__ == "__main__":
    index = Index(sys.argv[2])
    Build(index).run() if sys.argv[1] == "build" else index.status()
