"""Finds the root of a repository, and the folders that we keep its index and its data in."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import takewhile
from pathlib import Path

from ...graph.errors import ImpactError
from ...graph.model import key_of
from .git import git, is_checkout, refusal
from .places import first_writable, temporary_folder
from .worktree import WorkTree

_PROJECT_FILES = ("impact.toml", "pyproject.toml", "go.mod", "package.json", "setup.py", "Cargo.toml", "pom.xml")


class Repository:
    def __init__(self, folder: Path) -> None:
        folder = folder.resolve()
        if not folder.is_dir():
            raise ImpactError(f"{folder} is not a folder")
        found = git(folder, "rev-parse", "--show-toplevel", "--absolute-git-dir", "--git-common-dir")
        lines = os.fsdecode(found or b"").splitlines()
        self.root = Path(lines[0]).resolve() if found else _project_root(folder)
        self._git_folder = Path(lines[1]) if found else None
        self._common_folder = (folder / lines[2]).resolve() if found else None

    @property
    def has_git(self) -> bool:
        return self._git_folder is not None

    def require_git(self, consequence: str) -> None:
        if not self.has_git:
            top = next(filter(is_checkout, (self.root, *self.root.parents)), None)
            raise ImpactError((top and refusal(top)) or f"{self.root} is not a git repository, so {consequence}")

    def git(self, *arguments: str, given: bytes = b"") -> bytes | None:
        """In a hook of `git commit -a`, what is staged is in a file of its own, which the environment names."""
        staging = Path(os.environ.get("GIT_INDEX_FILE", "")).resolve()
        is_ours = self._git_folder is not None and staging.parent == self._git_folder.resolve() and staging.is_file()
        return git(self.root, *arguments, given=given, variables={"GIT_INDEX_FILE": str(staging)} if is_ours else {})

    def commit(self, revision: str) -> str | None:
        """Its full name, if it is here."""
        found = self.git("rev-parse", "--verify", "--quiet", "--end-of-options", f"{revision}^{{commit}}")
        return (found or b"").decode().strip() or None

    def ignored(self, paths: Iterable[str]) -> set[str]:
        """Those that git ignores, or would if they were there. It needs no help from git."""
        from .ignores import ignored

        return ignored(self.root, paths)

    def worktree(self) -> WorkTree:
        """The files as they are now."""
        return WorkTree(self.root, self.has_git)

    @cached_property
    def index_folder(self) -> Path:
        if chosen := os.environ.get("IMPACT_DIR"):
            return Path(chosen).absolute()
        return first_writable(self._index_folders()) or next(self._index_folders())

    def read_only_index_folders(self) -> list[Path]:
        """Where the index is kept outside a sandbox that we are in."""
        return [] if os.environ.get("IMPACT_DIR") else _before(self.index_folder, self._index_folders())

    def neighbours_index_folders(self) -> list[Path]:
        """Where the other worktrees of this repository keep their indexes."""
        common = self._common_folder
        folders = [common / "impact", *common.glob("worktrees/*/impact")] if common else []
        return [] if os.environ.get("IMPACT_DIR") else [each for each in folders if each != self.index_folder]

    @cached_property
    def data_folder(self) -> Path:
        """For what cannot be rebuilt. It outlasts the index, and a linked worktree too."""
        return first_writable(self._data_folders()) or next(self._data_folders())

    def read_only_data_folders(self) -> list[Path]:
        return _before(self.data_folder, self._data_folders())

    def _index_folders(self) -> Iterator[Path]:
        if self._git_folder is not None:
            yield self._git_folder / "impact"
        from platformdirs import user_cache_path

        yield user_cache_path("impact") / self._unique_name
        if temporary := temporary_folder(self.root):
            yield temporary / "index" / self._unique_name

    def _data_folders(self) -> Iterator[Path]:
        if self._common_folder is not None:
            yield self._common_folder / "impact-data"
        from platformdirs import user_data_path

        yield user_data_path("impact") / self._unique_name
        if temporary := temporary_folder(self.root):
            yield temporary / "data" / self._unique_name

    @property
    def _unique_name(self) -> str:
        return f"{self.root.name}-{key_of(ascii(str(self.root))):016x}"


def _before(chosen: Path, folders: Iterable[Path]) -> list[Path]:
    return list(takewhile(lambda folder: folder != chosen, folders))


def _project_root(folder: Path) -> Path:
    above = [each for each in (folder, *folder.parents) if each == folder or not Path.home().is_relative_to(each)]
    for names in (_PROJECT_FILES[:1], (".git",), _PROJECT_FILES):
        for each in above:
            if any((each / name).exists() for name in names):
                return each
    return next((each for each in above if not (each / "__init__.py").exists()), folder)
