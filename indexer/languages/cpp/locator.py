"""Where an `#include` leads: beside the file, along the build's search path, or to the nearest file of that name."""

import json
import posixpath
import re
from collections.abc import Iterator

from ...folders import folder_of, folders_above
from ...resolver.locator import Locator
from ...resolver.memo import memoized

_SEARCH_OPTION = re.compile(r"""(?:^|\s)"?(?:-I|/I|-iquote|-isystem)"?\s*(?:"([^"]+)"|'([^']+)'|([^\s"]+))""")
_INCLUDE_FOLDER = re.compile(r"(?:.*/)?(?:include|inc|src)/|")

SearchPaths = dict[str, tuple[str, ...]]


class IncludeLocator(Locator):
    """A module is spelled as in the source, with its opening quote or bracket."""

    def locate(self, importer: str, module: str) -> tuple[str, ...] | None:
        is_quoted, name = module[0] == '"', module[1:].replace("\\", "/")
        configured = self._search_paths()
        folders = configured.get(importer) or configured.get("", ())
        for folder in (folder_of(importer), *folders) if is_quoted else folders:
            if self.view.is_file(path := posixpath.normpath(posixpath.join(folder, name))):
                return (path,)
        namesakes = self.view.files_named(posixpath.basename(name))
        found = [path for path in namesakes if f"/{path}".endswith(f"/{name}")]
        if not is_quoted and "/" not in name:  # `<time.h>` is not the `time.h` of some folder
            found = [path for path in found if _INCLUDE_FOLDER.fullmatch(folder_of(path))]
        found = [path for path in found if path != importer]
        return (max(found, key=lambda path: (nearness(importer, path), -path.count("/"))),) if found else ()

    def is_own(self, importer: str, module: str) -> bool:
        """`"gtest/gtest.h"` is quoted too, so the folder that it starts with must be one of ours."""
        first, slash, _ = module[1:].partition("/")
        if module[0] != '"' or not slash:
            return False
        roots = (above + name for above in folders_above(folder_of(importer)) for name in ("", "include/", "src/"))
        return first in (".", "..") or any(self.view.is_folder(f"{root}{first}/") for root in roots)

    @memoized()
    def _search_paths(self) -> SearchPaths:
        """The folders for each compiled file. A header gets those of all files, which are under the empty path."""
        found: SearchPaths = {}
        for manifest in self.view.files_named("compile_commands.json"):
            for file, folders in _commands(self.view.manifest(manifest)):
                # The paths are those of the machine that configured the build, so the root is told from the file's.
                known = [each for each in self.view.files_named(posixpath.basename(file)) if file.endswith(f"/{each}")]
                if known:
                    path = max(known, key=len)
                    root = file.removesuffix(path)
                    inside = (f"{each}/".removeprefix(root) for each in folders if f"{each}/".startswith(root))
                    found.setdefault(path, tuple(inside))
        found[""] = tuple(dict.fromkeys(folder for folders in found.values() for folder in folders))
        return found


def nearness(one: str, other: str) -> int:
    return len(set(folders_above(one)) & set(folders_above(other)))


def _commands(text: str) -> Iterator[tuple[str, list[str]]]:
    """Each compiled file with the folders that are searched for it, as absolute paths."""
    try:
        entries = json.loads(text)
    except (ValueError, RecursionError):
        return
    for entry in entries if isinstance(entries, list) else ():
        match entry:
            case {"directory": str(directory), "file": str(file), "arguments": list(arguments)}:
                command = " ".join(f'"{each}"' for each in arguments)
            case {"directory": str(directory), "file": str(file), "command": str(command)}:
                pass
            case _:
                continue
        folders = ["".join(option) for option in _SEARCH_OPTION.findall(command)]
        yield _absolute(directory, file), [_absolute(directory, each) for each in folders]


def _absolute(directory: str, path: str) -> str:
    directory, path = (re.sub(r"^[A-Za-z]:", "", each.replace("\\", "/")) for each in (directory, path))
    return posixpath.normpath(posixpath.join("/", directory, path))
