"""What a language tells the shared code about its language server."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from msgspec import Struct

if TYPE_CHECKING:
    from ...resolver.view import View


INSTALLED = "installed"  # the file that says that a server's folder is complete
_PROGRAMS = ("node_modules/.bin", *(("", "Library/bin", "Scripts") if os.name == "nt" else ()), "bin")
_TOOLCHAINS = "toolchains/*/bin"  # rustup's


class Unusable(Exception):
    """The server is there, but lacks what it needs. The message says how to get that."""


class Stage(Struct, frozen=True):
    """Where a server is to work."""

    root: Path  # of the repository
    folder: Path  # what the server takes for the root: the same, or a copy
    scratch: Path  # is deleted afterwards
    view: View
    copied: Sequence[str]  # the paths in the copy


class Launch(Struct, frozen=True):
    """How to start a language server so that it runs none of the repository's code."""

    command: Sequence[str]
    environment: Mapping[str, str] = {}
    options: Mapping[str, Any] = {}  # sent at `initialize`
    configuration: Mapping[str, Any] = {}  # by section
    capabilities: Mapping[str, Any] = {}  # ours, besides the usual ones
    # Before the notification that this accepts, the server's answers are empty or wrong. It may raise `Unusable`.
    is_ready: Callable[[str, Mapping[str, Any]], bool] | None = None
    awaits_progress: bool = False  # it is ready when the work that it has announced is over
    workspace: Path | None = None  # where it finds its projects, if not with the sources
    opens_files: bool = False  # it answers only about files that it was shown


class Server(Struct, frozen=True):
    name: str
    remedy: str  # how to get it
    find: Callable[[Path], str | None]  # given the repository's root. Every answer calls it, so it runs nothing
    launch: Callable[[str, Stage], Sequence[Launch]]  # a later one is tried if the server refuses to answer
    language_ids: Mapping[str, str] = {}  # by a file's suffix, where the protocol's name for its language is not ours
    imports_unsaved: bool = True  # an import can lead to a file that the server was told of, and that is not on disk
    # It works on a copy of the source files, where it finds no build file to obey and can write what it likes.
    sees_copy: bool = False
    fixes_imports: bool = True  # it is worth starting when a file moves
    patience: float = 30  # seconds that it may stay silent
    setup: object = None  # the user's settings that it was made from
    caveat: str = ""  # on its diagnostics. It follows the server's name
    from_conda: tuple[str, ...] = ()  # the packages of conda-forge that make it work
    from_npm: tuple[str, ...] = ()
    from_rustup: tuple[str, ...] = ()  # components
    not_installed: str = "(?!)"  # matches the code and message of an error that comes of a missing dependency
    misplaced: str = "(?!)"  # matches an error which shows that the file was checked apart from its package
    overlooks: str = ""  # what the compiler checks of a value's uses, and it does not
    absent: str = ""  # stands for a file that one version lacks, since the protocol cannot hide what is on disk

    @property
    def is_installable(self) -> bool:
        return bool(self.from_conda or self.from_npm or self.from_rustup)

    @property
    def failure_key(self) -> str:
        """Under this key, the index notes what went wrong when the server was last asked."""
        return f"failure of {self.name}"


def search_path(root: Path) -> list[str]:
    """What we installed, and PATH without what is in the repository, as `node_modules/.bin` is under `npm run`."""
    folders = [*_installed_programs(), *os.get_exec_path()]
    return [each for each in folders if os.path.isabs(each) and not is_inside(each, root)]


def installation_folder() -> Path:
    """Where `impact index --install-servers` gives each server a folder of its own."""
    if chosen := os.environ.get("IMPACT_SERVERS"):
        return Path(chosen).absolute()
    return Path(os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache"), "impact", "servers")


def _installed_programs() -> list[str]:
    """They come before PATH, whose `tsc` may be too old to have a server."""
    prefixes = sorted(mark.parent for mark in installation_folder().glob(f"*/{INSTALLED}"))
    folders = ([*(prefix / each for each in _PROGRAMS), *prefix.glob(_TOOLCHAINS)] for prefix in prefixes)
    return [str(folder) for group in folders for folder in group if folder.is_dir()]


def all_on_path(program: str, root: Path) -> Iterator[str]:
    import shutil

    # Given a bare name, `which` would look into the current folder on Windows.
    suffixes = os.environ.get("PATHEXT", ".EXE").split(os.pathsep) if os.name == "nt" else []
    files = (os.path.join(folder, program + suffix) for folder in search_path(root) for suffix in (*suffixes, ""))
    return (file for file in files if shutil.which(file) and not is_inside(file, root))


def on_path(program: str, root: Path) -> str | None:
    return next(all_on_path(program, root), None)


def is_inside(path: str, root: Path) -> bool:
    return Path(os.path.realpath(path)).is_relative_to(root)
