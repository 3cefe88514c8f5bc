"""Where we may keep what we store. A sandbox may leave only the temporary folder to write in."""

from __future__ import annotations

import errno
import os
import stat
import sys
from collections.abc import Iterable
from pathlib import Path

from ...graph.errors import ImpactError


def first_writable(folders: Iterable[Path]) -> Path | None:
    return next(filter(is_writable, folders), None)


def is_writable(folder: Path) -> bool:
    """Whether files can be made in it, once it is made itself. The test leaves nothing behind."""
    existing = next((each for each in (folder, *folder.parents) if os.path.exists(each)), folder)
    if not (os.path.isdir(existing) and os.access(existing, os.W_OK)):
        return False
    if sys.platform == "linux":  # `access` does not know what Landlock forbids
        try:
            os.close(os.open(existing, os.O_TMPFILE | os.O_WRONLY, 0o600))
        except OSError as error:
            return error.errno not in (errno.EACCES, errno.EPERM, errno.EROFS)
    return True


def temporary_folder(root: Path) -> Path | None:
    """One that outlasts the command, and that no other user can read or fill. None if it cannot be made.

    It is never in the working tree at `root`, which is where `tempfile` turns when all else is read-only.
    """
    import tempfile

    user = os.getuid() if sys.platform != "win32" else 0  # there each user has a temporary folder
    try:
        folder = Path(tempfile.gettempdir(), f"impact.{user}")
        if folder.parent.resolve().is_relative_to(root):
            return None
        folder.mkdir(0o700, exist_ok=True)
    except OSError:
        return None
    status = folder.lstat()
    if sys.platform != "win32" and (status.st_uid != user or not stat.S_ISDIR(status.st_mode) or status.st_mode & 0o77):
        raise ImpactError(f"{folder} is not yours alone: remove it, or name another temporary folder in TMPDIR")
    return folder
