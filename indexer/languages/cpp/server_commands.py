"""The compile commands that clangd gets.

A repository's own may name a compiler, a plugin or a file of more options. Only its macros, its standard and its
search path are taken over.
"""

import json
import posixpath
import re
import shlex
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from ...folders import suffix_of
from ..base.server import Stage
from .locator import IncludeLocator

_DATABASES = ("compile_commands.json", "*/compile_commands.json")  # git ignores most, so they are not in the index
_LARGEST_DATABASE = 200_000_000
_SEARCH_OPTIONS = ("-I", "-isystem", "-iquote", "-idirafter")
_OPTION = re.compile(r"(-D|-U|-std=|-include(?!-)|-I|-isystem|-iquote|-idirafter)(.*)", re.DOTALL)
_INCLUDE = re.compile(r"""^[ \t]*#[ \t]*include[ \t]*(["<][^">\n]+)""", re.MULTILINE)
_CPP_SUFFIXES = (".cpp", ".cc", ".cxx", ".hpp", ".hh", ".hxx")
_LENIENT = ("-ferror-limit=0", "-fno-spell-checking")  # a corrected name would be a wrong answer


def compile_commands(stage: Stage) -> list[dict[str, Any]]:
    configured = dict(_configured(stage))
    inferred = _inferred_search_path(stage)
    has_cpp = any(suffix_of(path) in _CPP_SUFFIXES for path in stage.copied)
    by_folder = {(posixpath.dirname(path), path.endswith(".c")): options for path, options in configured.items()}
    by_language = {is_c: options for (_, is_c), options in by_folder.items()}

    def arguments(path: str) -> list[str]:
        folder, is_c = posixpath.dirname(path), path.endswith(".c") or not has_cpp
        own = configured.get(path) or by_folder.get((folder, is_c)) or by_language.get(is_c, [])
        language = ["-xc"] if is_c else ["-xc++", "-std=gnu++20"]
        # What is included and not indexed, such as a generated header, is only in the repository.
        beside = f"-iquote{stage.root / folder}"
        return ["clang", *language, *_LENIENT, *own, *inferred, beside, str(stage.folder / path)]

    return [
        {"directory": str(stage.folder), "file": str(stage.folder / path), "arguments": arguments(path)}
        for path in stage.copied
    ]


def _inferred_search_path(stage: Stage) -> list[str]:
    """The folders from which the includes lead where the resolver takes them to lead."""
    locator, options = IncludeLocator(stage.view), set[str]()
    for path in stage.copied:
        for module in _INCLUDE.findall((stage.folder / path).read_text(encoding="utf-8")):
            for found in locator.locate(path, module) or ():
                is_beside = module[0] == '"' and found == posixpath.join(posixpath.dirname(path), module[1:])
                if f"/{found}".endswith(f"/{module[1:]}") and not is_beside:
                    option = "-iquote" if module[0] == '"' else "-I"
                    options.add(f"{option}{stage.folder / found.removesuffix(module[1:])}")
    return sorted(options)


def _configured(stage: Stage) -> Iterator[tuple[str, list[str]]]:
    copied = set(stage.copied)
    indexed = (stage.root / path for path in stage.view.files_named(_DATABASES[0]))
    for database in dict.fromkeys([*indexed, *(file for each in _DATABASES for file in sorted(stage.root.glob(each)))]):
        for directory, file, arguments in _entries(database):
            # The paths are those of the machine that configured the build, so its root is told from the file's.
            parts = file.split("/")
            if path := next((each for at in range(len(parts)) if (each := "/".join(parts[at:])) in copied), ""):
                yield path, list(_kept(arguments, directory, file.removesuffix(path), stage))


def _entries(database: Path) -> Iterator[tuple[str, str, Sequence[str]]]:
    try:
        is_fit = database.is_file() and database.stat().st_size < _LARGEST_DATABASE
        entries = json.loads(database.read_bytes()) if is_fit else []
    except (OSError, ValueError, RecursionError):
        return
    for entry in entries if isinstance(entries, list) else ():
        match entry:
            case {"directory": str(directory), "file": str(file), "arguments": list(arguments)}:
                yield directory, _absolute(directory, file), list(map(str, arguments))
            case {"directory": str(directory), "file": str(file), "command": str(command)}:
                yield directory, _absolute(directory, file), _words(command)
            case _:
                pass


def _words(command: str) -> list[str]:
    try:
        return shlex.split(command) if re.search(r"""["'\\]""", command) else command.split()
    except ValueError:
        return []


def _kept(arguments: Sequence[str], directory: str, their_root: str, stage: Stage) -> Iterator[str]:
    """Each is one word with its value, so that no value can be read as an option or as `@file`."""
    rest = iter(arguments)
    for match in filter(None, map(_OPTION.fullmatch, rest)):
        option, value = match[1], match[2] or next(rest, "")
        if option in ("-D", "-U", "-std="):
            if re.match(r"\w", value):
                yield option + value
            continue
        path = _absolute(directory, value)
        inner = f"{path}/".removeprefix(their_root) if f"{path}/".startswith(their_root) else None
        places = [Path(path)] if inner is None else [stage.folder / inner, stage.root / inner]
        if option in _SEARCH_OPTIONS:
            yield from (f"{option}{place}" for place in places)
        else:
            yield from [f"{option}{place}" for place in places if place.is_file()][:1]


def _absolute(directory: str, path: str) -> str:
    directory, path = directory.replace("\\", "/"), path.replace("\\", "/")
    return posixpath.normpath(path if re.match(r"[A-Za-z]:/", path) else posixpath.join("/", directory, path))
