"""Where an import path leads, by the `go.mod` and `go.work` files of the repository."""

import re

from ...folders import folder_of, folders_above, joined_folder
from ...resolver.locator import Locator
from ...resolver.memo import memoized

_MODULE_LINE = re.compile(r'^\s*module\s+"?([^\s"]+)', re.MULTILINE)
_REQUIREMENT = re.compile(r'^[ \t]*(?:require[ \t]+)?"?([^\s"]+)"?[ \t]+v\d\S*[ \t]*(?://.*)?$', re.MULTILINE)
_BY_FOLDER = re.compile(
    r'^[ \t]*(?:replace[ \t]+)?"?([^\s"]+)"?(?:[ \t]+v\S+)?[ \t]+=>[ \t]+(?:"(\.[^"]*)"|(\.\S*))', re.MULTILINE
)

Modules = tuple[tuple[str, str], ...]
"""The path and the folder of each."""


class GoLocator(Locator):
    def locate(self, importer: str, module: str) -> tuple[str, ...] | None:
        modules = [(name, at) for name, at in self._seen_from(folder_of(importer)) if _is_within(module, name)]
        for name, at in sorted(modules, key=lambda each: -len(each[0])):
            folder = at + f"{module}/"[len(name) + 1 :]
            if not folder or self.view.is_folder(folder):
                return (folder or "./",)
        return ()

    def is_own(self, importer: str, module: str) -> bool:
        # A module below one of ours may be kept elsewhere, and is then required like any other.
        own = self.module_of(folder_of(importer))
        ours = {name for name, _ in self._seen_from(folder_of(importer))}
        around = [name for name in (*ours, *(self._required(own[1]) if own else ())) if _is_within(module, name)]
        return max(around, key=len, default="") in ours

    def package_names(self, module: str) -> tuple[str, ...]:
        return tuple(each.rstrip("/") for each in folders_above(f"{module}/")[:-1])

    def module_of(self, folder: str) -> tuple[str, str] | None:
        """The path and the folder of the module that a folder is in."""
        around = [(name, at) for name, at in self._modules() if folder.startswith(at)]
        return max(around, key=lambda each: len(each[1]), default=None)

    @memoized()
    def _seen_from(self, folder: str) -> Modules:
        """Of two with one path the first is meant: a replacement, the module around the folder, then any other."""
        own = self.module_of(folder)
        manifests = [*(above + "go.work" for above in folders_above(folder)), *([own[1] + "go.mod"] if own else [])]
        declared = sorted(self._modules(), key=lambda each: (not folder.startswith(each[1]), -len(each[1])))
        return (*(each for path in manifests for each in self._replaced(path)), *declared)

    @memoized()
    def _replaced(self, manifest: str) -> Modules:
        """The modules that a `replace` takes from a folder of the repository."""
        found = []
        for name, quoted, plain in _BY_FOLDER.findall(self.view.manifest(manifest)):
            folder = joined_folder(folder_of(manifest), quoted or plain)
            if not folder or self.view.is_folder(folder):
                found.append((name, folder))
        return tuple(found)

    @memoized()
    def _required(self, folder: str) -> tuple[str, ...]:
        return tuple(_REQUIREMENT.findall(self.view.manifest(folder + "go.mod")))

    @memoized()
    def _modules(self) -> Modules:
        lines = ((_MODULE_LINE.search(self.view.manifest(path)), path) for path in self.view.files_named("go.mod"))
        return tuple((line[1], folder_of(path)) for line, path in lines if line)


def _is_within(package: str, module: str) -> bool:
    return f"{package}/".startswith(f"{module}/")
