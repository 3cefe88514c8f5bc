"""Reads files from git's objects."""

import contextlib
import json
import os
import subprocess
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from .git import common_folder, fields_of, git, start_git

FETCH_ALL = "run `git fetch --refetch --no-filter`"
NOT_FETCHED = f"this partial clone lacks it: {FETCH_ALL}"


class TreeEntry(NamedTuple):
    mode: str
    object: str

    @property
    def is_regular(self) -> bool:
        return self.mode.startswith("100")

    @property
    def is_submodule(self) -> bool:
        return self.mode == "160000"


class Objects:
    """Those of a checkout, and those in the git folders of its `submodules`."""

    def __init__(self, root: Path, submodules: Sequence[Path] = ()) -> None:
        self._root = root
        self._folders = [each / "objects" for each in (common_folder(root), *submodules)]
        quoted = [json.dumps(str(each), ensure_ascii=False) for each in self._folders[1:]]  # a path may hold a colon
        self._variables = {"GIT_ALTERNATE_OBJECT_DIRECTORIES": os.pathsep.join(quoted)} if quoted else {}
        self._sizes: dict[str, int | None] = {}
        self._reader: subprocess.Popen[bytes] | None = None

    def close(self) -> None:
        if reader := self._reader:
            self._reader = None
            reader.kill()  # a forked worker may hold its input open
            with contextlib.suppress(OSError), reader:
                pass

    def last_fetch(self) -> int:
        """It changes when a partial clone gains objects, which always come in a pack."""
        packs = (folder / "pack" for folder in self._folders)
        return max((each.stat().st_mtime_ns for each in packs if each.exists()), default=0)

    def files(self, commit: str) -> dict[str, TreeEntry] | None:
        """None if the commit is not here."""
        if (listed := self._git("ls-tree", "-r", "-z", "--full-tree", commit)) is None:
            return None
        lines = (each.partition("\t") for each in fields_of(listed))
        return {path: TreeEntry(*header.split()[::2]) for header, _, path in lines}

    def sizes(self, entries: Iterable[TreeEntry]) -> dict[TreeEntry, int | None]:
        """None for one that is not here."""
        entries = list(entries)
        if asked := {each.object for each in entries if each.object not in self._sizes}:
            check = ("cat-file", "--batch-check=%(objectname) %(objectsize)")
            if (listed := self._git(*check, names=asked)) is None:  # it gives up at one that it may not fetch
                present = ("rev-list", "--objects", "--no-walk", "--ignore-missing", "--missing=allow-any", "--stdin")
                listed = self._git(*check, names=(self._git(*present, names=asked) or b"").decode().split())
            answers = (line.split() for line in (listed or b"").decode().splitlines())
            self._sizes.update(dict.fromkeys(asked) | {name: int(size) for name, size in answers if size.isdigit()})
        return {each: self._sizes[each.object] for each in entries}

    def read(self, entry: TreeEntry) -> bytes | None:
        """None if it is not here. One git answers for all files, since starting it takes longer than a read."""
        if self._sizes.get(entry.object, 0) is None:
            return None
        self._reader = self._reader or start_git(self._root, "cat-file", "--batch", variables=self._variables)
        if (reader := self._reader) and reader.stdin and reader.stdout:
            with contextlib.suppress(OSError, ValueError):
                reader.stdin.write(f"{entry.object}\n".encode())
                reader.stdin.flush()
                size = int(reader.stdout.readline().rpartition(b" ")[2])
                if len(data := reader.stdout.read(size + 1)) > size:
                    return data[:size]
        self.close()
        return None

    def _git(self, *arguments: str, names: Iterable[str] = ()) -> bytes | None:
        given = "".join(f"{name}\n" for name in names).encode()
        return git(self._root, *arguments, given=given, variables=self._variables)
