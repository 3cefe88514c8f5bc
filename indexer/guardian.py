"""Removes a temporary folder and ends the programs that worked in it, even if we are killed.

That takes a second process, which runs this file and waits for its input to end.
"""

from __future__ import annotations

import contextlib
import os
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from pathlib import Path

MARK = "IMPACT_GUARDIAN"  # a variable of the environment
_SPARE = "spare"
_END = "end"  # a process that was forked from ours holds the pipe too, so closing it may not be enough


class Guardian:
    def __init__(self, sweeps: bool = False) -> None:
        """If it `sweeps`, it also ends every process whose `MARK` is the folder's name, in whichever session.

        That takes in their descendants, and those of an adopted process, since a program may clear its environment.
        """
        self.folder = Path(tempfile.gettempdir()).resolve() / f"impact-{os.urandom(8).hex()}"
        options, mode = (["-P"], ["sweep"]) if sweeps else (["-I", "-S"], [])
        command = [sys.executable, *options, __file__, self.folder, *mode]
        self._process = subprocess.Popen(
            command,
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            bufsize=0,
            start_new_session=os.name == "posix",  # out of the reach of Ctrl-C
        )
        try:
            self.folder.mkdir(0o700)
        except OSError:
            self.close()
            raise

    def __enter__(self) -> Guardian:
        return self

    def __exit__(self, *details: object) -> None:
        self.close()

    def adopt(self, pid: int) -> None:
        """A process that leads its own session, or any process if the guardian sweeps."""
        self._say(pid)

    def dismiss(self, pid: int) -> None:
        """Once a process has ended, its number may become another's."""
        self._say(pid)

    def spare(self) -> None:
        """From now on it ends no process."""
        self._say(_SPARE)

    def close(self) -> None:
        if self._process.returncode is None:
            self._say(_END)
            self._process.communicate()

    def _say(self, word: object) -> None:
        assert self._process.stdin is not None
        with contextlib.suppress(OSError):
            self._process.stdin.write(f"{word}\n".encode())


def end_with_children(pid: int) -> None:
    """Many programs are a script that starts the real one."""
    with contextlib.suppress(OSError, subprocess.TimeoutExpired):
        if sys.platform == "win32":
            taskkill = os.path.join(os.environ.get("SYSTEMROOT", r"C:\Windows"), "System32", "taskkill.exe")
            subprocess.run([taskkill, "/F", "/T", "/PID", str(pid)], capture_output=True, timeout=5, check=False)
        else:
            os.killpg(pid, signal.SIGKILL)


def _sweep(mark: str, adopted: set[int]) -> None:
    import psutil

    for _ in range(20):  # one may start another while the rest are ended
        found = {
            each
            for each in psutil.process_iter(["environ"])
            if each.pid in adopted or (each.info["environ"] or {}).get(MARK) == mark
        }
        if not found:
            return
        adopted = set()
        for each in list(found):
            with contextlib.suppress(psutil.Error):
                found.update(each.children(recursive=True))
        for each in found:
            with contextlib.suppress(psutil.Error):
                each.kill()
        time.sleep(0.02)


def _guard(folder: str, sweeps: bool) -> None:
    adopted: set[int] = set()
    while (word := sys.stdin.readline().strip()) not in ("", _END):
        if word == _SPARE:
            adopted, sweeps = set(), False
        else:
            adopted ^= {int(word)}
    if sweeps:
        _sweep(os.path.basename(folder), adopted)
    for pid in adopted:
        end_with_children(pid)
    for _ in range(20):  # a dying process may still write there
        shutil.rmtree(folder, ignore_errors=True)
        if not os.path.exists(folder):
            return
        time.sleep(0.1)


if __name__ == "__main__":
    _guard(sys.argv[1], sweeps=len(sys.argv) > 2)
