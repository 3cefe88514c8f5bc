"""Runs git, and finds its folders where it will not say."""

import contextlib
import os
import shlex
import subprocess
from collections.abc import Iterator, Mapping
from pathlib import Path
from subprocess import DEVNULL, PIPE

# A hook of git's sets these for its own repository, which need not be the one that we are asked about.
_LOCATION_VARIABLES = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_PREFIX")


def start_git(
    folder: Path, *arguments: str, variables: Mapping[str, str] | None = None, pipe: int = -1, errors: int = DEVNULL
) -> subprocess.Popen[bytes] | None:
    """None if there is no git."""
    environment = {
        name: value for name, value in os.environ.items() if name not in (*_LOCATION_VARIABLES, "GIT_DIFF_OPTS")
    }
    environment.update(variables or {}, GIT_NO_LAZY_FETCH="1")  # a partial clone must not go to the network
    # A folder that looks like a bare repository can be committed, with a `config` of its own.
    inert = ("-c", "core.fsmonitor=false", "-c", "safe.bareRepository=explicit")
    command = ["git", "--no-optional-locks", *inert, *arguments]
    try:
        return subprocess.Popen(
            command, cwd=folder, env=environment, stdin=PIPE, stdout=PIPE, stderr=errors, pipesize=pipe
        )
    except OSError:
        return None


def output_of(process: subprocess.Popen[bytes] | None, given: bytes = b"") -> bytes | None:
    output = process.communicate(given)[0] if process else None
    return output if process and process.returncode == 0 else None


def git(folder: Path, *arguments: str, given: bytes = b"", variables: Mapping[str, str] | None = None) -> bytes | None:
    """The command's output, or None if it failed or there is no git."""
    return output_of(start_git(folder, *arguments, variables=variables), given)


def fields_of(output: bytes | None) -> list[str]:
    """Of a command that was given `-z`."""
    return os.fsdecode(output or b"").split("\0")[:-1]


def refusal(top: Path) -> str:
    """Why git does not work in the checkout that starts at this folder, with the remedy. Empty if it does."""
    process = start_git(top, "rev-parse", "--show-toplevel", variables={"LC_ALL": "C"}, errors=PIPE)
    if process is None:
        return "git is not installed, or is not on PATH"
    said = process.communicate()[1].decode(errors="replace")
    if process.returncode == 0:
        return ""
    if "safe.directory" in said:
        allow = f"git config --global --add safe.directory {shlex.quote(top.as_posix())}"
        return f"git refuses {top}, which belongs to another user. If you trust it, run `{allow}`"
    return f"git cannot read {top}: {said.strip().splitlines()[0].removeprefix('fatal: ') if said.strip() else ''}"


def is_checkout(folder: Path) -> bool:
    """Whether one starts at this folder."""
    return os.path.exists(folder / ".git") and not os.path.islink(folder)


def git_folder(top: Path) -> Path:
    """In a submodule or a linked worktree, `.git` is a file that names it."""
    return _followed(top / ".git", "gitdir: ") or top / ".git"


def common_folder(top: Path) -> Path:
    """The one that linked worktrees share, with the objects and the settings."""
    return _followed(git_folder(top) / "commondir", "") or git_folder(top)


def stored_submodules(folder: Path) -> Iterator[Path]:
    """The git folders that a git folder keeps for its submodules, and for theirs. A name may have slashes."""
    for each, folders, files in os.walk(folder / "modules"):
        if "HEAD" in files and "objects" in folders:
            folders.clear()
            yield Path(each)
            yield from stored_submodules(Path(each))


def _followed(file: Path, prefix: str) -> Path | None:
    with contextlib.suppress(OSError):
        if file.is_file():
            return file.parent / os.fsdecode(file.read_bytes()).removeprefix(prefix).rstrip("\r\n\0")
    return None
