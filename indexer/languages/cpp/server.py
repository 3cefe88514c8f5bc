"""clangd. It gets compile commands of our making, and no configuration."""

import os
import re
from pathlib import Path

from ..base.server import Launch, Server, Stage, on_path, search_path

_VERSIONED = re.compile(r"clangd-(\d+)")
_OPTIONS = (
    "--enable-config=false",
    "--clang-tidy=false",
    # Only the files that we ask about are compiled. Where it points at a prototype, we know the definition.
    "--background-index=false",
    "--pch-storage=memory",
    "--log=error",
)


def _find(root: Path) -> str | None:
    """Debian installs it as `clangd-19`."""
    if program := on_path("clangd", root):
        return program
    names = (name for folder in search_path(root) for name in _names_in(folder))
    versions = sorted({int(match[1]) for name in names if (match := _VERSIONED.fullmatch(name))}, reverse=True)
    return next(filter(None, (on_path(f"clangd-{each}", root) for each in versions)), None)


def _names_in(folder: str) -> list[str]:
    try:
        return os.listdir(folder)
    except OSError:
        return []


def _launch(program: str, stage: Stage) -> list[Launch]:
    import json

    from .server_commands import compile_commands

    (stage.scratch / "compile_commands.json").write_text(json.dumps(compile_commands(stage)), encoding="utf-8")
    command = [program, *_OPTIONS, f"--compile-commands-dir={stage.scratch}"]
    return [Launch(command, {"CLANGD_FLAGS": ""}, opens_files=True)]


CLANGD = Server(
    "clangd",
    "apt install clangd, or brew install llvm",
    _find,
    _launch,
    {".c": "c"},
    sees_copy=True,
    fixes_imports=False,
    patience=60,
    caveat="does not link, so it misses a definition that is gone",
    from_conda=("clang-tools",),
    not_installed="pp_file_not_found|.*file not found",
)
