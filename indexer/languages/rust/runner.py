"""Arguments for `cargo test`."""

from __future__ import annotations

import functools
import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from ...folders import folder_of, folders_above
from .crates import MANIFEST, Package, parse_manifest, read_package
from .locator import stem_of, usual_parents

_MOST_CHARACTERS = 30_000  # a command's length is limited, so beyond this whole packages are run


def cargo_arguments(tests: Sequence[tuple[str, str]], root: Path) -> list[str]:
    """A filter is the end of a test's path. It may select more tests than are meant, but never fewer."""
    checkout = _Checkout(root)
    packages = {package.name: package for path, _ in tests if (package := checkout.package_of(path))}
    workspaces = {checkout.workspace_of(each) for each in packages.values()}
    filters = list(dict.fromkeys(checkout.module_of(path) + name.replace(".", "::") for path, name in tests))
    folders = {folder for path, _ in tests for folder in path.split("/")[:-1]}
    return [
        *(f"--manifest-path={each}{MANIFEST}" for each in workspaces if each and len(workspaces) == 1),
        *(f"--package={name}" for name in packages),
        "--tests",
        *(f"--{each}" for each in ("examples", "benches") if each in folders),
        *(["--", *filters] if sum(map(len, filters)) < _MOST_CHARACTERS else []),
    ]


class _Checkout:
    def __init__(self, root: Path) -> None:
        self._root = root
        self._manifest = functools.cache(self._read_manifest)
        self.package_of = functools.cache(self._package_of)
        self.module_of = functools.cache(self._module_of)

    def workspace_of(self, package: Package) -> str:
        around = (each for each in folders_above(package.folder) if "workspace" in self._manifest(each))
        return next(around, package.folder)

    def _package_of(self, path: str) -> Package | None:
        found = (read_package(each, self._manifest, self._is_file) for each in folders_above(folder_of(path)))
        return next(filter(None, found), None)

    def _module_of(self, path: str) -> str:
        """The last segment of a file's module path with its `::`, if the file is declared in the usual way."""
        package, name = self.package_of(path), stem_of(path)
        declaration = re.compile(rf"\bmod\s+{re.escape(name)}\s*;")
        is_root = package is not None and package.target_at(path) is not None
        return f"{name}::" * (not is_root and any(declaration.search(self._read(each)) for each in usual_parents(path)))

    def _read_manifest(self, folder: str) -> Mapping[str, Any]:
        return parse_manifest(self._read(folder + MANIFEST))

    def _is_file(self, path: str) -> bool:
        return (self._root / path).is_file()

    def _read(self, path: str) -> str:
        return (self._root / path).read_text("utf-8-sig", errors="replace") if self._is_file(path) else ""
