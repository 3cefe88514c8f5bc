"""Where the index and the data of a repository are kept. A sandbox may leave only the temporary folder to write in."""

import errno
import os
import stat
import sys
from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import takewhile
from pathlib import Path

from ...graph.errors import ImpactError
from ...graph.model import key_of
from .repository import Repository


class Storage:
    def __init__(self, repository: Repository) -> None:
        self._repository = repository

    @cached_property
    def index_folder(self) -> Path:
        if chosen := os.environ.get("IMPACT_DIR"):
            return Path(chosen).absolute()
        return next(filter(is_writable, self._index_folders()), None) or next(self._index_folders())

    def read_only_index_folders(self) -> list[Path]:
        """Where the index is kept outside a sandbox that we are in."""
        return [] if os.environ.get("IMPACT_DIR") else _before(self.index_folder, self._index_folders())

    def neighbours_index_folders(self) -> list[Path]:
        """Where the other worktrees of this repository keep their indexes."""
        common = self._repository.common_folder
        folders = [common / "impact", *common.glob("worktrees/*/impact")] if common else []
        return [] if os.environ.get("IMPACT_DIR") else [each for each in folders if each != self.index_folder]

    @cached_property
    def data_folder(self) -> Path:
        """For what cannot be rebuilt. It outlasts the index, and a linked worktree too."""
        return next(filter(is_writable, self._data_folders()), None) or next(self._data_folders())

    def read_only_data_folders(self) -> list[Path]:
        return _before(self.data_folder, self._data_folders())

    def _index_folders(self) -> Iterator[Path]:
        if self._repository.git_folder is not None:
            yield self._repository.git_folder / "impact"
        from platformdirs import user_cache_path

        yield user_cache_path("impact") / self._unique_name
        if temporary := temporary_folder(self._repository.root):
            yield temporary / "index" / self._unique_name

    def _data_folders(self) -> Iterator[Path]:
        if self._repository.common_folder is not None:
            yield self._repository.common_folder / "impact-data"
        from platformdirs import user_data_path

        yield user_data_path("impact") / self._unique_name
        if temporary := temporary_folder(self._repository.root):
            yield temporary / "data" / self._unique_name

    @property
    def _unique_name(self) -> str:
        root = self._repository.root
        return f"{root.name}-{key_of(ascii(str(root))):016x}"


def _before(chosen: Path, folders: Iterable[Path]) -> list[Path]:
    return list(takewhile(lambda folder: folder != chosen, folders))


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
