"""Takes each save into the index, before anybody asks."""

import gc
import math
import os
import sys
import time
from collections.abc import Iterator, Sequence
from pathlib import Path

import watchfiles

from ... import ImpactError, Index
from ...indexer.checkout.repository import Repository
from ...indexer.folders import folders_of
from ...indexer.pipeline import workers
from ...indexer.servers.warm import PAUSE
from ...indexer.sources.kinds import language_of
from ..handover import installation
from ..indexes import open_index
from ..terminal import note
from .marks import Mark

_QUIET, _LONGEST_BURST = 50, 1000  # milliseconds
_LOOK_ANYWAY = 30  # seconds; an event can be missed, as in a folder that was empty
_SETTINGS = ("impact.toml", ".gitignore")


def keep_fresh(index: Index, use_servers: bool | None, marks: Sequence[Mark]) -> None:
    """Until it is interrupted, or one of its marks is gone."""
    installed, complaint, failed_at = installation(), "", -math.inf
    for _ in _saves(Repository(index.root), marks):
        if installation() != installed:
            raise ImpactError("impact was upgraded, so `impact watch` must be started again")
        try:
            # A process of its own gives back all the memory that the update took.
            with workers.pool(1) as worker:
                states = worker.submit(_refresh, index.root, use_servers).result()
            if "waiting" in states or ("failed" in states and time.monotonic() - failed_at > PAUSE):
                index.update()
                failed_at = time.monotonic()
            index.warm_up()
            complaint = ""
        except ImpactError as error:  # such as settings that are half typed
            if complaint != (complaint := str(error)):
                note(complaint)
        gc.collect()


def _refresh(root: Path, use_servers: bool | None) -> set[str]:
    """Gives the states of the servers that have uses to check."""
    return {each.state for each in open_index(root, use_servers).status().servers if each.waiting}


def _saves(repository: Repository, marks: Sequence[Mark]) -> Iterator[None]:
    """At the start, and whenever a file may have changed."""
    while True:
        folders, last = _folders(repository), -math.inf  # the first look is after the watches are set
        for changes in _events(repository.root, folders):
            if lost := next((each for each in marks if not each.is_there()), None):
                raise ImpactError(f"{lost.path} was removed, so `impact watch` must be started again")
            if changes or time.monotonic() - last > _LOOK_ANYWAY:
                yield
                last = time.monotonic()
                # Only a file that comes or goes can change the folders.
                if {kind for kind, _ in changes} != {watchfiles.Change.modified} and _folders(repository) != folders:
                    break


def _events(root: Path, folders: set[str]) -> Iterator[set[tuple[watchfiles.Change, str]]]:
    # Linux spends a watch on each folder, and has too few for ignored ones such as `node_modules`.
    is_recursive = sys.platform != "linux"
    real = (each for folder in folders if os.path.realpath(each := root / folder) == str(each) and each.is_dir())
    try:
        yield from watchfiles.watch(
            *([root] if is_recursive else real),
            watch_filter=lambda _, path: _matters(Path(path).relative_to(root), os.path.isdir(path)),
            step=_QUIET,
            debounce=_LONGEST_BURST,
            rust_timeout=_LONGEST_BURST,
            yield_on_timeout=True,
            recursive=is_recursive,
            ignore_permission_denied=True,
        )
    except FileNotFoundError:  # a folder went while the watches were set
        if not root.is_dir():
            raise ImpactError(f"{root} is gone") from None
    except OSError as error:
        raise ImpactError(f"the files cannot be watched: {error}. WATCHFILES_FORCE_POLLING=1 does without") from None


def _matters(path: Path, is_folder: bool) -> bool:
    return ".git" not in path.parts and (is_folder or path.name in _SETTINGS or bool(language_of(path.as_posix())))


def _folders(repository: Repository) -> set[str]:
    with repository.worktree() as worktree:
        return folders_of(worktree.paths()) | {""}
