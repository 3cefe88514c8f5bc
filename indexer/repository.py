"""Finds the root of a repository, the folder of its index, and its files."""

from __future__ import annotations

import contextlib
import functools
import os
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

from ..graph.errors import ImpactError
from ..graph.model import key_of
from .checkout.git import git, is_checkout, output_of, refusal, start_git

_PROJECT_FILES = ("impact.toml", "pyproject.toml", "go.mod", "package.json", "setup.py", "Cargo.toml", "pom.xml")
_LIST = ("ls-files", "-z", "--cached", "--others", "--exclude-standard")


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

    def git(self, *arguments: str, given: bytes = b"") -> bytes | None:
        """In a hook of `git commit -a`, what is staged is in a file of its own, which the environment names."""
        staging = Path(os.environ.get("GIT_INDEX_FILE", "")).resolve()
        is_ours = self._git_folder is not None and staging.parent == self._git_folder.resolve() and staging.is_file()
        return git(self.root, *arguments, given=given, variables={"GIT_INDEX_FILE": str(staging)} if is_ours else {})

    def require_git(self, consequence: str) -> None:
        if not self.has_git:
            cause = refusal(self.root) if is_checkout(self.root) else ""
            raise ImpactError(cause or f"{self.root} is not a git repository, so {consequence}")

    def ignored(self, paths: Iterable[str]) -> set[str]:
        """Those that git ignores, or would if they were there. It needs no help from git."""
        from .checkout.ignores import ignored

        return ignored(self.root, paths)

    @property
    def index_folder(self) -> Path:
        if chosen := os.environ.get("IMPACT_DIR"):
            return Path(chosen).absolute()
        if self._git_folder is not None and _is_writable(self._git_folder / "impact"):
            return self._git_folder / "impact"
        from platformdirs import user_cache_path

        return user_cache_path("impact") / self._unique_name

    def neighbours_index_folders(self) -> list[Path]:
        """Where the other worktrees of this repository keep their indexes."""
        common = self._common_folder
        folders = [common / "impact", *common.glob("worktrees/*/impact")] if common else []
        return [] if os.environ.get("IMPACT_DIR") else [each for each in folders if each != self.index_folder]

    @property
    def data_folder(self) -> Path:
        """For what cannot be rebuilt. It outlasts the index, and a linked worktree too."""
        if self._common_folder is not None and _is_writable(self._common_folder / "impact-data"):
            return self._common_folder / "impact-data"
        from platformdirs import user_data_path

        return user_data_path("impact") / self._unique_name

    @property
    def _unique_name(self) -> str:
        return f"{self.root.name}-{key_of(ascii(str(self.root))):016x}"

    @contextlib.contextmanager
    def listing(self) -> Iterator[Callable[[], list[str]]]:
        """Starts to list every file that is not ignored, and gives a function that waits for their paths.

        Tracked files that were deleted are among them.
        """
        process = None
        if self._git_folder:  # with room for its whole list, git is done before we ask; the system may refuse that
            process = start_git(self.root, *_LIST, pipe=1 << 20) or start_git(self.root, *_LIST)

        @functools.cache
        def paths() -> list[str]:
            from .checkout.ignores import Rules

            listed = output_of(process)
            return list(Rules(self.root).walk()) if listed is None else _with_submodules(self.root, listed)

        with process or contextlib.nullcontext():
            yield paths


def _is_writable(folder: Path) -> bool:
    return os.access(folder if folder.exists() else folder.parent, os.W_OK)


def _project_root(folder: Path) -> Path:
    above = [each for each in (folder, *folder.parents) if each == folder or not Path.home().is_relative_to(each)]
    for names in (_PROJECT_FILES[:1], (".git",), _PROJECT_FILES):
        for each in above:
            if any((each / name).exists() for name in names):
                return each
    return next((each for each in above if not (each / "__init__.py").exists()), folder)


def _with_submodules(root: Path, listed: bytes) -> list[str]:
    paths = os.fsdecode(listed).split("\0")[:-1]
    if ".gitmodules" in paths:
        entries = os.fsdecode(git(root, "ls-files", "-z", "--stage") or b"").split("\0")
        for submodule in [entry.partition("\t")[2] for entry in entries if entry.startswith("160000")]:
            if (root / submodule / ".git").exists() and not (root / submodule).is_symlink():
                inside = _with_submodules(root / submodule, git(root / submodule, *_LIST) or b"")
                paths += [f"{submodule}/{path}" for path in inside]
    return paths
