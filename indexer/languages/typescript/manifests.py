"""What package.json, tsconfig.json and their kin say: the packages of a workspace, dependencies and aliases."""

import json
import posixpath
import re
from typing import Any, NamedTuple

from ...folders import folder_of, folders_above
from ...globs import gitignore_spec
from ...resolver.memo import memoized
from ...resolver.view import View
from .aliases import ALIASES, CONFIGURATION, Alias, aliases_in_json

_DEPENDENCIES = ("peerDependencies", "optionalDependencies", "devDependencies", "dependencies")
_BY_PATH = re.compile(r"(?:file|link|portal):(.*)|(?:workspace:)?(\.\.?/.*)")
_BY_OTHER_NAME = re.compile(r"workspace:(@?[^@]+)@.*")
_PNPM_PACKAGES = re.compile(r"^packages:.*(?:\n(?:[ \t#-].*)?)*", re.MULTILINE)
_PNPM_GLOB = re.compile(r"""(?:^[ \t]*-|[\[,])[ \t]*["']?([^\s"'#,\]]+)""", re.MULTILINE)
_CONFIG_DIR = "${configDir}"


class PathMapping(NamedTuple):
    """A tsconfig's aliases. Each folder is from the root, or starts with `${configDir}`."""

    base: str | None = None  # `baseUrl`
    declared_in: str = ""  # the folder of the file that gives `paths`
    paths: dict[str, Any] | None = None
    used_in: str = ""  # the folder of the last file in the chain of `extends`

    def place(self, target: str) -> str:
        """Where an entry of `paths` leads, or a specifier by `baseUrl`."""
        path = _from(self.declared_in if self.base is None else self.base, target)
        return joined(self.used_in, "." + path.removeprefix(_CONFIG_DIR)) if path.startswith(_CONFIG_DIR) else path


class Manifests:
    def __init__(self, view: View) -> None:
        self.view = view
        self.memo = view.memo

    @memoized()
    def json(self, path: str) -> dict[str, Any]:
        text = self.view.manifest(path) or "{}"
        try:
            # A tsconfig may hold comments. A package.json may not, and the strict parser is far quicker.
            if path.endswith("package.json"):
                parsed = json.loads(text)
            else:
                import json5

                parsed = json5.loads(text)
        except (ValueError, RecursionError):
            return {}
        return parsed if isinstance(parsed, dict) else {}

    # Packages

    def package_around(self, folder: str) -> str:
        return next((each for each in folders_above(folder) if self.view.is_file(each + "package.json")), "")

    @memoized()
    def dependencies(self, folder: str) -> dict[str, tuple[str, str]]:
        """By name: the folder of the nearest manifest that asks for a package, and the version that it asks for."""
        found: dict[str, tuple[str, str]] = {}
        for above in reversed(folders_above(folder)):
            manifest = self.json(above + "package.json")
            for table in (*map(manifest.get, _DEPENDENCIES), self._deno(above).get("imports")):
                found.update({name.rstrip("/"): (above, str(wanted)) for name, wanted in _table(table).items()})
        return found

    @memoized()
    def package_named(self, folder: str, name: str) -> str | None:
        """The folder of the package that code in `folder` means by a name, if the repository has it."""
        asker, version = self.dependencies(folder).get(name, ("", ""))
        if by_path := _BY_PATH.fullmatch(version):
            package = as_folder(joined(asker, by_path[1] or by_path[2] or "."))
            if not package or self.view.is_folder(package):
                return package
        elif by_name := _BY_OTHER_NAME.fullmatch(version):
            name = by_name[1]
        namesakes = self._packages().get(name, [])
        if len(namesakes) > 1:
            members = (each for above in folders_above(folder) for each in namesakes if self._is_member(above, each))
            return next(members, namesakes[0])
        return next(iter(namesakes), None)

    @memoized()
    def _packages(self) -> dict[str, list[str]]:
        """The folders for each name, the shallowest first."""
        found: dict[str, list[str]] = {}
        for path in sorted(self.view.files_named("package.json"), key=lambda path: (path.count("/"), path)):
            if isinstance(name := self.json(path).get("name"), str):
                found.setdefault(name, []).append(folder_of(path))
        return found

    @memoized()
    def _is_member(self, workspace: str, package: str) -> bool:
        listed = self.json(workspace + "package.json").get("workspaces")
        globs = strings_in(listed.get("packages") if isinstance(listed, dict) else listed)
        if pnpm := _PNPM_PACKAGES.search(self.view.manifest(workspace + "pnpm-workspace.yaml")):
            globs += _PNPM_GLOB.findall(pnpm[0])
        if not globs or not package.startswith(workspace):
            return False
        patterns = [re.sub(r"^(!?)(?:\./)?", r"\1/", each.rstrip("/")) + "/package.json" for each in globs]
        try:
            return gitignore_spec(patterns).match_file(package.removeprefix(workspace) + "package.json")
        except ValueError:
            return False

    # Aliases

    @memoized()
    def paths_for(self, folder: str) -> tuple[PathMapping, ...]:
        """Those of the nearest tsconfig, then of the projects that it refers to. Deno's import map is read as one."""
        for above in folders_above(folder):
            if imports := _table(self._deno(above).get("imports")):
                starred = {re.sub("/$", "/*", key): re.sub("/$", "/*", str(target)) for key, target in imports.items()}
                own = {key: target for key, target in starred.items() if target.startswith(".")}
                return (PathMapping(None, above, own), *self._tsconfig_paths(folder))
        return self._tsconfig_paths(folder)

    def _tsconfig_paths(self, folder: str) -> tuple[PathMapping, ...]:
        for above in folders_above(folder):
            for path in (above + "tsconfig.json", above + "jsconfig.json"):
                if self.view.is_file(path):
                    references = self.json(path).get("references")
                    listed = references if isinstance(references, list) else []
                    others = strings_in([_table(each).get("path") for each in listed])
                    paths = [path, *filter(None, (self._config(above, other) for other in others))]
                    return tuple(filter(None, map(self.paths_of, paths)))
        return ()

    @memoized()
    def paths_of(self, path: str) -> PathMapping | None:
        config, folder = self.json(path), folder_of(path)
        found = PathMapping(used_in=folder)
        for parent in strings_in(config.get("extends")):
            inherited = self.paths_of(extended) if (extended := self._config(folder, parent)) else None
            if inherited and inherited.base is not None:
                found = found._replace(base=inherited.base)
            if inherited and inherited.paths is not None:
                found = found._replace(paths=inherited.paths, declared_in=inherited.declared_in)
        options = _table(config.get("compilerOptions"))
        if isinstance(base := options.get("baseUrl"), str):
            found = found._replace(base=_from(folder, base))
        if isinstance(paths := options.get("paths"), dict):
            found = found._replace(paths=paths, declared_in=folder)
        return found

    def compiler_option(self, folder: str, name: str) -> object:
        """By the nearest tsconfig. None if that does not set it."""
        paths = (above + "tsconfig.json" for above in folders_above(folder))
        todo, seen = [path for path in paths if self.view.is_file(path)][:1], set()
        while todo:
            if (path := todo.pop()) not in seen:
                seen.add(path)
                if name in (options := _table(self.json(path).get("compilerOptions"))):
                    return options[name]
                todo += filter(
                    None, (self._config(folder_of(path), each) for each in strings_in(self.json(path).get("extends")))
                )
        return None

    def _config(self, folder: str, named: str) -> str | None:
        name, subpath = split_package(named)
        package = None if named.startswith(".") else self.package_named(folder, name)
        path = joined(folder, named) if package is None else joined(package, subpath)
        candidates = (path, path + ".json", joined(path, "tsconfig.json"))
        return next((each for each in candidates if self.view.is_file(each)), None)

    @memoized()
    def aliases_for(self, folder: str) -> tuple[tuple[str, Alias], ...]:
        """Those of the packages around a folder, each with a folder that its target may start from.

        The nearest come first, and a bundler's before Jest's, which may put a mock in a module's place.
        """
        found = []
        for above in folders_above(folder):
            manifests = (self.json(above + name) for name in ("package.json", "jest.config.json"))
            found += self._configured().get(above, [])
            found += [(above, alias) for manifest in manifests for alias in aliases_in_json(manifest)]
        return tuple(sorted(dict.fromkeys(found), key=lambda each: each[1].is_mapper))

    @memoized()
    def _configured(self) -> dict[str, list[tuple[str, Alias]]]:
        """By package. A `build/webpack.conf.js` often has a function of its own that starts from the package."""
        found: dict[str, list[tuple[str, Alias]]] = {}
        for path, posted in self.view.postings(ALIASES):
            if CONFIGURATION.fullmatch(path):
                package = self.package_around(folder_of(path))
                aliases = [Alias(*each) for each in json.loads(posted)]
                found.setdefault(package, []).extend(
                    (start, alias) for alias in aliases for start in (folder_of(path), package)
                )
        return found

    def _deno(self, folder: str) -> dict[str, Any]:
        return self.json(folder + "deno.json") or self.json(folder + "deno.jsonc")


def split_package(module: str) -> tuple[str, str]:
    """The name of the package that a specifier starts with, and the rest."""
    name = "/".join(module.split("/")[: 2 if module.startswith("@") else 1])
    return name, module[len(name) + 1 :]


def joined(folder: str, relative: str) -> str:
    path = posixpath.normpath(posixpath.join(folder, relative))
    return "" if path == "." else path


def as_folder(path: str) -> str:
    return path + "/" if path else ""


def strings_in(value: Any) -> list[str]:
    """Through lists and conditions."""
    if isinstance(value, dict | list):
        return [each for inner in (value.values() if isinstance(value, dict) else value) for each in strings_in(inner)]
    return [value] if isinstance(value, str) else []


def _from(folder: str, path: str) -> str:
    if path.startswith(_CONFIG_DIR):
        return path
    return posixpath.join(folder, path) if folder.startswith(_CONFIG_DIR) else joined(folder, path)


def _table(value: Any) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}
