"""The crates of a repository, read from its `Cargo.toml` files without running Cargo."""

import posixpath
import tomllib
from collections.abc import Callable, Iterator, Mapping
from typing import Any, NamedTuple

from ...folders import checkout_of, folder_of, folders_above
from ...resolver.memo import memoized
from ...resolver.view import View

MANIFEST = "Cargo.toml"
RUST_FILES = "rust files"
"""Every Rust file posts to this list, since Cargo finds most targets by looking into folders."""

_TARGET_FOLDERS = {"bin": "src/bin/", "test": "tests/", "example": "examples/", "bench": "benches/"}
_DEPENDENCY_TABLES = ("dependencies", "dev-dependencies", "build-dependencies")

_Table = Mapping[str, Any]


class CargoPackage(NamedTuple):
    name: str
    folder: str  # with its closing slash; empty at the root
    edition: str
    library: str  # the path of its root file, if it has a library
    library_name: str
    targets: Mapping[str, tuple[str, str]]  # the kind and name of each one that the manifest gives a path, by that path
    dependencies: Mapping[str, str | None]  # by their key: the folder of one in the repository, or else None
    renamed: frozenset[str]  # the keys that stand in place of a library's own name
    features: tuple[str, ...]  # those that are on by default

    def target_at(self, path: str) -> tuple[str, str] | None:
        """The kind and the name of the crate whose root file this is."""
        if path == self.library:
            return "lib", self.library_name
        if path in self.targets:
            return self.targets[path]
        inner = path.removeprefix(self.folder)
        if inner in ("src/main.rs", "build.rs"):
            return ("build", "build") if inner == "build.rs" else ("bin", self.name)
        for kind, folder in _TARGET_FOLDERS.items():
            name = inner.removeprefix(folder).removesuffix("/main.rs").removesuffix(".rs")
            if inner.startswith(folder) and "/" not in name:
                return kind, name
        return None


class Crate(NamedTuple):
    name: str
    kind: str  # lib, bin, test, example, bench or build
    root: str  # the path of its root file
    edition: str
    dependencies: Mapping[str, str]  # the root files of those in the repository, by the names that its code uses
    features: tuple[str, ...]


def crates(view: View) -> list[Crate]:
    """A library may depend on another that depends on it, since the dependencies of its tests are included."""
    found = []
    for path, _ in view.postings(RUST_FILES):
        if (package := package_of(view, path)) and (target := package.target_at(path)):
            libraries = {
                name: root for name, root in libraries_of(view, package.folder).items() if root and root != path
            }
            found.append(
                Crate(target[1].replace("-", "_"), target[0], path, package.edition, libraries, package.features)
            )
    return found


def package_of(view: View, path: str) -> CargoPackage | None:
    return next(filter(None, (_package(view, folder) for folder in folders_above(folder_of(path)))), None)


@memoized()
def libraries_of(view: View, folder: str) -> Mapping[str, str]:
    """The crates that the code of a package can name, with their root files. One from outside has none."""
    package = _package(view, folder)
    if package is None:
        return {}
    found = {package.library_name: package.library} if package.library else {}
    for key, home in package.dependencies.items():
        other = _published(view, folder, key) if home is None else _package(view, home)
        name = other.library_name if other and key not in package.renamed else key.replace("-", "_")
        found[name] = other.library if other else ""
    return found


def _published(view: View, user: str, name: str) -> CargoPackage | None:
    """By another checkout."""
    folders = (folder_of(path) for path in view.files_named(MANIFEST) if checkout_of(path) != checkout_of(user))
    return next((each for folder in folders if (each := _package(view, folder)) and each.name == name), None)


@memoized(when_cut=None)
def _package(view: View, folder: str) -> CargoPackage | None:
    return read_package(folder, lambda at: _manifest(view, at), view.is_file)


@memoized(when_cut={})
def _manifest(view: View, folder: str) -> _Table:
    return parse_manifest(view.manifest(folder + MANIFEST))


def parse_manifest(text: str) -> _Table:
    try:
        return tomllib.loads(text)
    except (tomllib.TOMLDecodeError, RecursionError):
        return {}


def read_package(
    folder: str, manifest_in: Callable[[str], _Table], is_file: Callable[[str], bool]
) -> CargoPackage | None:
    manifest = manifest_in(folder)
    if not (name := _text(_table(manifest, "package"), "name")):
        return None
    home = next((each for each in folders_above(folder) if "workspace" in manifest_in(each)), folder)
    workspace, lib = _table(manifest_in(home), "workspace"), _table(manifest, "lib")
    inherited = _text(_table(workspace, "package"), "edition") if _table(manifest["package"], "edition") else ""
    library = joined(folder, _text(lib, "path") or "src/lib.rs")
    patches = [_table(_table(manifest_in(home), "patch"), source) for source in _table(manifest_in(home), "patch")]
    dependencies: dict[str, str | None] = {}
    renamed = set()
    for key, entry in _dependencies(manifest):
        shared = _table(_table(workspace, "dependencies"), key) if entry.get("workspace") else {}
        places = [(folder, entry), (home, shared), *((home, _table(patch, key)) for patch in patches)]
        paths = (joined(base, _text(each, "path") + "/" + MANIFEST) for base, each in places if _text(each, "path"))
        dependencies[key] = next(map(folder_of, paths), dependencies.get(key))
        if "package" in entry or "package" in shared:
            renamed.add(key)
    return CargoPackage(
        name,
        folder,
        _text(manifest["package"], "edition") or inherited or "2015",
        library if is_file(library) else "",
        _text(lib, "name") or name.replace("-", "_"),
        dict(_targets(folder, manifest)),
        dependencies,
        frozenset(renamed),
        _default_features(_table(manifest, "features")),
    )


def joined(folder: str, path: str) -> str:
    return posixpath.normpath(posixpath.join(folder, path))


def _dependencies(manifest: _Table) -> Iterator[tuple[str, _Table]]:
    platforms = _table(manifest, "target")
    for holder in (manifest, *(_table(platforms, each) for each in platforms)):
        for listed in (_table(holder, name) for name in _DEPENDENCY_TABLES):
            yield from ((key, _table(listed, key)) for key in listed)


def _targets(folder: str, manifest: _Table) -> Iterator[tuple[str, tuple[str, str]]]:
    for kind in _TARGET_FOLDERS:
        for target in _list(manifest, kind):
            if isinstance(target, dict) and (path := _text(target, "path")):
                yield joined(folder, path), (kind, _text(target, "name"))


def _default_features(features: _Table) -> tuple[str, ...]:
    found = ["default"]
    for feature in found:
        found += [each for each in _list(features, feature) if isinstance(each, str) and each not in found]
    return tuple(each for each in found if each in features)


# A manifest that is being edited may hold anything under any key.


def _table(table: _Table, key: str) -> _Table:
    return value if isinstance(value := table.get(key), dict) else {}


def _list(table: _Table, key: str) -> list[Any]:
    return value if isinstance(value := table.get(key), list) else []


def _text(table: _Table, key: str) -> str:
    return value if isinstance(value := table.get(key), str) else ""
