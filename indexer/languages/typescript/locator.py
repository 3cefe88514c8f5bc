"""Where a specifier leads: a relative path, a tsconfig alias, or a package of the workspace."""

from __future__ import annotations

import json
import posixpath
import re
from typing import Any, NamedTuple

from ...folders import folder_of, folders_above
from ...resolver.memo import memoized
from ...resolver.view import View

_SUFFIXES = (".ts", ".tsx", ".d.ts", ".js", ".jsx", ".mts", ".cts", ".mjs", ".cjs")
_SOURCES_OF = {".js": (".ts", ".tsx"), ".jsx": (".tsx",), ".mjs": (".mts",), ".cjs": (".cts",)}
_BUILD_FOLDERS = ("dist", "build", "lib", "out", "esm", "cjs", "types")
_DEPENDENCIES = ("dependencies", "devDependencies", "peerDependencies", "optionalDependencies")
# What a runtime or a framework supplies: `node:fs`, `virtual:pwa`, SvelteKit's and Nuxt's modules, and Node's own.
_PROVIDED = re.compile(
    r"""(?x) [\w+-]+: | (?:.*/)?node_modules/ | \./\$types
    | (?: \$app | \$env | \$service-worker | \#app | \#imports | \#components
        | assert | async_hooks | buffer | child_process | cluster | console | constants | crypto | dgram | dns | domain
        | diagnostics_channel | events | fs | http | http2 | https | inspector | module | net | os | path | perf_hooks
        | process | punycode | querystring | readline | repl | stream | string_decoder | timers | tls | tty | url | util
        | v8 | vm | wasi | worker_threads | zlib | bun ) (?:/|$)"""
)


class _Aliases(NamedTuple):
    base: str | None = None  # `baseUrl`
    declared_in: str = ""  # the folder of the file that gives `paths`
    paths: dict[str, Any] | None = None


class NodeLocator:
    def __init__(self, view: View) -> None:
        self.view = view
        self.memo = view.memo

    def locate(self, importer: str, module: str) -> tuple[str, ...] | None:
        return self._locate_from(folder_of(importer), module.partition("?")[0])

    def submodule(self, place: str, name: str) -> tuple[str, ...]:
        return ()

    def is_own(self, importer: str, module: str) -> bool:
        return self._is_own(folder_of(importer), module.partition("?")[0])

    @memoized()
    def _is_own(self, folder: str, module: str) -> bool:
        if _PROVIDED.match(module):
            return False
        if module.startswith((".", "/", "#", "~/", "~~/", "@/", "$")) or self.is_package(module):
            return True
        name = _package_name(module)
        declared = self._declared(folder)
        if name in declared or "@types/" + name.removeprefix("@").replace("/", "__") in declared:
            return False
        for aliases in self._aliases_for(folder):
            paths = {pattern: targets for pattern, targets in (aliases.paths or {}).items() if pattern != "*"}
            if targets := _mapped(paths, module):
                return not all("node_modules/" in each for each in targets)
        if name.startswith("@") and declared:
            # `@jest/globals` comes with `jest`, and `@babel/types` with `@babel/core`.
            scope = name[1:].partition("/")[0]
            return not any(each.removeprefix("@").partition("/")[0] == scope for each in declared)
        tails = {module.lstrip("@~"), module.partition("/")[2]} - {""}
        return any(self._has_module(tail) for tail in tails)

    @memoized()
    def _declared(self, folder: str) -> frozenset[str]:
        """The packages that the manifests at and above a folder depend on."""
        manifests = (self._json(above + "package.json") for above in folders_above(folder))
        tables = (manifest.get(key) for manifest in manifests for key in _DEPENDENCIES)
        return frozenset(name for table in tables if isinstance(table, dict) for name in table)

    @memoized()
    def _has_module(self, tail: str) -> bool:
        """Whether some file could be imported by a path that ends so."""
        stem = posixpath.splitext(tail)[0] if tail.endswith(_SUFFIXES) else tail
        endings = [f"/{stem}{index}{suffix}" for index in ("", "/index") for suffix in _SUFFIXES]
        return any(
            f"/{path}".endswith(ending)
            for ending in endings
            for path in self.view.files_named(posixpath.basename(ending))
        )

    @memoized()
    def _locate_from(self, folder: str, module: str) -> tuple[str, ...] | None:
        if module.startswith("."):
            return self._entry(_join(folder, module)) or None
        for aliases in self._aliases_for(folder):
            base = aliases.declared_in if aliases.base is None else aliases.base
            for target in _mapped(aliases.paths or {}, module):
                if found := self._entry(_join(base, target)):
                    return found
            if aliases.base is not None and (found := self._entry(_join(aliases.base, module))):
                return found
        if module.startswith(("#", "$lib")):
            package = next((each for each in folders_above(folder) if self.view.is_file(each + "package.json")), "")
            if module.startswith("$lib"):  # SvelteKit declares it in a file that it generates
                return self._entry(_join(package, f"src/{module[1:]}")) or None
            return self._first_built(package, _mapped(self._json(package + "package.json").get("imports"), module))
        package, subpath = self._package_of(module)
        if package is None:
            return None if module.startswith(("@/", "~/")) else ()
        manifest = self._json(package + "package.json")
        exports = manifest.get("exports")
        if not (isinstance(exports, dict) and any(key.startswith(".") for key in exports)):
            exports = {".": exports}
        mains = [] if subpath else _targets([manifest.get(key) for key in ("source", "module", "main", "types")])
        targets = [*_mapped(exports, f"./{subpath}" if subpath else "."), *mains, subpath or "index"]
        return self._first_built(package, [*targets, f"src/{subpath or 'index'}"]) or None

    def is_package(self, module: str) -> bool:
        """Whether a specifier starts with the name of a package of the workspace."""
        return self._package_of(module)[0] is not None

    def base_of(self, manifest: str) -> str:
        """The folder that a tsconfig's aliases start from."""
        aliases = self._aliases(manifest)
        return aliases.base if aliases and aliases.base is not None else folder_of(manifest)

    def _package_of(self, module: str) -> tuple[str | None, str]:
        name = _package_name(module)
        return self._packages().get(name), module[len(name) + 1 :]

    @memoized()
    def _packages(self) -> dict[str, str]:
        paths = sorted(self.view.files_named("package.json"), key=lambda path: (-path.count("/"), path))
        return {name: folder_of(path) for path in paths if isinstance(name := self._json(path).get("name"), str)}

    def _first_built(self, package: str, targets: list[str]) -> tuple[str, ...]:
        """A manifest names build output, which is rarely in the repository. Its source is, under `src`."""
        for target in targets:
            parts = posixpath.normpath(target).removesuffix(".d.ts").split("/")
            built = len(parts)
            while len(parts) > 1 and parts[0] in _BUILD_FOLDERS:
                parts.pop(0)
            sources = ["/".join(["src", *parts]), "/".join(parts)] if len(parts) < built else []
            for candidate in [*sources[:1], target, *sources[1:]]:
                if found := self._entry(_join(package, candidate)):
                    return found
        return ()

    @memoized()
    def _entry(self, path: str) -> tuple[str, ...]:
        stem, suffix = posixpath.splitext(path)
        candidates = [stem + each for each in _SOURCES_OF.get(suffix, ())]
        candidates += [path] if suffix in (*_SUFFIXES, ".vue", ".svelte") else []
        candidates += [path + each for each in _SUFFIXES] + [stem + ".d.ts"] * (suffix == ".js") + [path + ".vue"]
        folder = path + "/" if path else ""
        found = next((each for each in candidates if self.view.is_file(each)), None)
        if found is None and (not folder or self.view.is_folder(folder)):
            main = self._json(folder + "package.json").get("main")
            if isinstance(main, str) and _join(folder, main) != path and (entry := self._entry(_join(folder, main))):
                return entry
            found = next(
                (each for each in (f"{folder}index{end}" for end in _SUFFIXES) if self.view.is_file(each)), None
            )
        return (found,) if found else ()

    @memoized()
    def _aliases_for(self, folder: str) -> tuple[_Aliases, ...]:
        """Those of the nearest tsconfig, then of the projects that it refers to."""
        for above in folders_above(folder):
            for path in (above + "tsconfig.json", above + "jsconfig.json"):
                if self.view.is_file(path):
                    references = self._json(path).get("references")
                    others = _targets(
                        [each.get("path") for each in references if isinstance(each, dict)]
                        if isinstance(references, list)
                        else []
                    )
                    paths = [path, *filter(None, (self._config(above, other) for other in others))]
                    return tuple(filter(None, map(self._aliases, paths)))
        return ()

    def _config(self, folder: str, named: str) -> str | None:
        package, subpath = (None, named) if named.startswith(".") else self._package_of(named)
        path = _join(folder, named) if package is None else _join(package, subpath)
        return next(
            (each for each in (path, path + ".json", _join(path, "tsconfig.json")) if self.view.is_file(each)), None
        )

    @memoized()
    def _aliases(self, path: str) -> _Aliases | None:
        config, folder, aliases = self._json(path), folder_of(path), _Aliases()
        for parent in _targets(config.get("extends")):
            inherited = self._aliases(found) if (found := self._config(folder, parent)) else None
            if inherited and inherited.base is not None:
                aliases = aliases._replace(base=inherited.base)
            if inherited and inherited.paths is not None:
                aliases = aliases._replace(paths=inherited.paths, declared_in=inherited.declared_in)
        options = config.get("compilerOptions")
        if isinstance(options, dict) and isinstance(base := options.get("baseUrl"), str):
            aliases = aliases._replace(base=_join(folder, base))
        if isinstance(options, dict) and isinstance(paths := options.get("paths"), dict):
            aliases = aliases._replace(paths=paths, declared_in=folder)
        return aliases

    @memoized()
    def _json(self, path: str) -> dict[str, Any]:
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


def _package_name(module: str) -> str:
    return "/".join(module.split("/")[: 2 if module.startswith("@") else 1])


def _join(folder: str, relative: str) -> str:
    path = posixpath.normpath(posixpath.join(folder, relative))
    return "" if path == "." else path


def _targets(value: Any) -> list[str]:
    """The strings in a value, through lists and conditions."""
    if isinstance(value, dict | list):
        return [each for inner in (value.values() if isinstance(value, dict) else value) for each in _targets(inner)]
    return [value] if isinstance(value, str) else []


def _mapped(patterns: Any, module: str) -> list[str]:
    """What a map with `*` patterns makes of a module. An exact key wins, then the longest prefix."""
    if not isinstance(patterns, dict):
        return []
    if module in patterns:
        return _targets(patterns[module])
    for pattern in sorted(patterns, key=lambda each: -each.find("*")):
        before, star, after = pattern.partition("*")
        if star and module.startswith(before) and module[len(before) :].endswith(after):
            middle = module[len(before) : len(module) - len(after)]
            return [target.replace("*", middle) for target in _targets(patterns[pattern])]
    return []
