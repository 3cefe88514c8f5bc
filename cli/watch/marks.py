"""The files by which others know of a watcher: its lock and its socket."""

import os
from pathlib import Path


class Mark:
    def __init__(self, path: Path) -> None:
        self.path = path
        self._status = path.stat()

    def is_there(self) -> bool:
        """Whether it is still the same file, and not one that was made anew in its place."""
        try:
            return os.path.samestat(self._status, self.path.stat())
        except OSError:
            return False
