"""Where an import path leads, by the `go.mod` files of the repository."""

from __future__ import annotations

import re

from ...folders import folder_of
from ...resolver.memo import memoized
from ...resolver.view import View

_MODULE_LINE = re.compile(r'^\s*module\s+"?([^\s"]+)', re.MULTILINE)
_REQUIREMENT = re.compile(r'^[ \t]*(?:require[ \t]+)?"?([^\s"]+)"?[ \t]+v\d\S*[ \t]*(?://.*)?$', re.MULTILINE)


class GoLocator:
    def __init__(self, view: View) -> None:
        self.view = view
        self.memo = view.memo

    def locate(self, importer: str, module: str) -> tuple[str, ...] | None:
        modules = [(name, at) for name, at in self._modules() if f"{module}/".startswith(f"{name}/")]
        # The longest module path wins. Of two modules with one path, the importer's own does.
        for name, at in sorted(
            modules, key=lambda each: (-len(each[0]), not importer.startswith(each[1]), -len(each[1]))
        ):
            folder = at + f"{module}/"[len(name) + 1 :]
            if not folder or self.view.is_folder(folder):
                return (folder or "./",)
        return ()

    def submodule(self, place: str, name: str) -> tuple[str, ...]:
        return ()

    def is_own(self, importer: str, module: str) -> bool:
        # A module below one of ours may be kept elsewhere, and is then required like any other.
        own = self.module_of(folder_of(importer))
        outside = self._required(own[1]) if own else ()
        ours = {name for name, _ in self._modules()}
        around = [name for name in (*ours, *outside) if f"{module}/".startswith(f"{name}/")]
        return max(around, key=len, default="") in ours

    def module_of(self, folder: str) -> tuple[str, str] | None:
        """The path and the folder of the module that a folder is in."""
        around = [(name, at) for name, at in self._modules() if folder.startswith(at)]
        return max(around, key=lambda each: len(each[1]), default=None)

    @memoized()
    def _required(self, folder: str) -> tuple[str, ...]:
        return tuple(_REQUIREMENT.findall(self.view.manifest(folder + "go.mod")))

    @memoized()
    def _modules(self) -> tuple[tuple[str, str], ...]:
        lines = ((_MODULE_LINE.search(self.view.manifest(path)), path) for path in self.view.files_named("go.mod"))
        return tuple((line[1], folder_of(path)) for line, path in lines if line)
