"""The module tree: which file a `mod` item loads, and which module a file is in."""

import posixpath

from ...facts import MODULE
from ...folders import folder_of
from ...resolver.locator import Locator
from ...resolver.memo import memoized
from .crates import joined, package_of
from .vocabulary import declarers_of

_NAMED_BY_FOLDER = ("mod.rs", "lib.rs", "main.rs")


class RustLocator(Locator):
    def locate(self, importer: str, module: str, strictly: bool = False) -> tuple[str, ...] | None:
        """`module` is the address of a `mod` item: its name or its `#[path]`, after the inline modules around it.

        That of a `#[path]` outside any inline module starts with `./`.
        `strictly` is for an importer that no `#[path]` loads.
        """
        beside, below = folder_of(importer), importer.removesuffix(".rs") + "/"
        if module.startswith("./") or self._is_root(importer) or importer.endswith("/mod.rs"):
            folders = (beside,)
        else:
            folders = (
                (below,) if strictly else (below, beside)
            )  # a file that a `#[path]` loads keeps its modules beside it
        names = (module,) if module.endswith(".rs") else (f"{module}.rs", f"{module}/mod.rs")
        paths = (joined(folder, name) for folder in folders for name in names)
        return next(((path,) for path in paths if self.view.is_file(path)), None)

    def is_own(self, importer: str, module: str) -> bool:
        return True  # a `mod` item never names another crate

    @memoized(when_cut=None)
    def parent(self, path: str) -> tuple[str, str] | None:
        """The file and the qualified name of the module that holds a file's. A crate's root has none."""
        if self._is_root(path):
            return None
        for declarer, value in self.view.postings(declarers_of(stem_of(path))):
            module, _, address = value.partition("\t")
            if declarer != path and self.locate(declarer, address) == (path,):
                return declarer, module
        # A macro may declare it, and then it is most likely where modules usually are.
        return next(((each, MODULE) for each in usual_parents(path) if self.view.is_file(each)), None)

    def _is_root(self, path: str) -> bool:
        if package := package_of(self.view, path):
            return package.target_at(path) is not None and not self._is_declared_beside(path)
        return posixpath.basename(path) in ("lib.rs", "main.rs")

    def _is_declared_beside(self, path: str) -> bool:
        """The files of `tests/` are crates, unless one of them has the others for its modules."""
        declarers = self.view.postings(declarers_of(stem := stem_of(path)))
        return any(
            each != path and folder_of(each) == folder_of(path) and value == f"{MODULE}\t{stem}"
            for each, value in declarers
        )


def usual_parents(path: str) -> list[str]:
    folder = folder_of(posixpath.dirname(path) if path.endswith("/mod.rs") else path)
    files = (folder.removesuffix("/") + ".rs", *(folder + name for name in _NAMED_BY_FOLDER))
    return [each for each in files if each != path]


def stem_of(path: str) -> str:
    """`net` for both `net.rs` and `net/mod.rs`."""
    return posixpath.basename(path.removesuffix("/mod.rs").removesuffix(".rs"))
