"""A change that only bumps packages needs the tests of the code that imports them, or imports what depends on them."""

import posixpath
import re
from collections import defaultdict
from functools import cache

from ...graph.model import Kind, Use
from ...graph.walk import walk
from ...indexer.artifacts.locks import Lock, is_lock, read_lock
from ...indexer.artifacts.packages import PREFIX
from ...indexer.sources.kinds import artifact_of, is_source
from ..comparison.compared import Compared
from .graph import BothGraphs
from .layout import Layout, Package
from .nodes import Loaded, Node


class Bumps:
    def __init__(self, compared: Compared, graph: BothGraphs, layout: Layout) -> None:
        self._compared, self._graph, self._layout = compared, graph, layout
        self._dependents = cache(self._dependents_in)

    def of(self, path: str, package: Package) -> dict[str, list[Node]] | None:
        """For each package that must be accounted for, the files that import it. None if more than packages changed."""
        bumped = self._bumped(path)
        if not bumped or package.language is None:
            return None
        dependents, found = self._dependents(package), {}
        for name in walk(sorted(bumped), lambda each: sorted(dependents.get(each, ()))):
            is_declared = bool(self._graph.symbols.named(PREFIX + name))
            if re.fullmatch(package.language.harness.tools, name) or (
                is_declared and self._is_set_up_with(name, package)
            ):
                return None
            importers = self._importers(name) if is_declared else self._naming(name, package)
            # One that only other packages need is accounted for by those.
            if importers or not dependents.get(name):
                unknown = self._importers_of_others(path, package) if importers and not dependents else ()
                found[name] = [Loaded(each) for each in sorted({*importers, *unknown})]
        return found

    def _importers_of_others(self, manifest: str, package: Package) -> set[str]:
        """Where no lock file says what depends on a package, any other may."""
        paths = (path for path in self._compared.after.digests if path == manifest or package.holds(path))
        rows = (row for path in paths if not is_source(path) for row in self._graph.symbols.in_file(path))
        names = {row.name.removeprefix(PREFIX) for row in rows if row.kind == Kind.PACKAGE}
        tools = package.language.harness.tools if package.language else ""
        return {path for name in names if not re.fullmatch(tools, name) for path in self._importers(name)}

    def _bumped(self, path: str) -> set[str] | None:
        old, new = self._compared.old_tree.text(path), self._compared.new_tree.text(path)
        name = posixpath.basename(path)
        if not (old and new):
            return None
        if is_lock(name):
            was, now = read_lock(name, old), read_lock(name, new)
            return (
                was
                and now
                and {each for each in {*was.versions, *now.versions} if was.versions[each] != now.versions[each]}
            )
        if name == "go.sum":  # it only has the checksums of what `go.mod` asks for
            return (
                self._bumped(path.removesuffix("sum") + "mod")
                if path.removesuffix("sum") + "mod" in self._compared.changed
                else None
            )
        if (artifact := artifact_of(path)) is None or artifact.without_packages(old) != artifact.without_packages(new):
            return None
        rows = (each.row for each in self._compared.edits if each.row.path == path and each.row.kind == Kind.PACKAGE)
        return {row.name.removeprefix(PREFIX) for row in rows}

    def _dependents_in(self, package: Package) -> dict[str, set[str]]:
        """As its lock files have them, before and after. Those above its folder may be for a whole workspace."""
        dependents = defaultdict(set)
        for tree in (self._compared.old_tree, self._compared.new_tree):
            for path in tree.paths:
                name = posixpath.basename(path)
                is_near = path.startswith(package.folder) or package.folder.startswith(path.removesuffix(name))
                is_pinned = is_lock(name) or getattr(artifact_of(path), "reader", "") == "requirements"
                lock: Lock | None = read_lock(name, tree.text(path)) if is_near and is_pinned else None
                for user, needs in lock.needs.items() if lock else ():
                    for each in needs:
                        dependents[each].add(user)
        return dependents

    def _importers(self, name: str) -> set[str]:
        declared = self._graph.symbols.named(PREFIX + name)
        return {row.path for each in declared for row in self._graph.sources(each.key, Use.IMPORT, Use.REFERENCE)}

    def _naming(self, name: str, package: Package) -> set[str]:
        """Code may import a package that no manifest lists."""
        tree, words = self._compared.new_tree, {name, name.replace("-", "_")}
        pattern = re.compile(rf"""(?:import|from|require)[ (]["']?(?:{"|".join(map(re.escape, words))})(?![\w-])""")
        paths = (path for path in tree.paths if is_source(path) and package.holds(path))
        return {found.path for found in tree.search(pattern, words, paths)}

    def _is_set_up_with(self, name: str, package: Package) -> bool:
        """Whether the settings of a framework or of a runner name it, as they name a plug-in."""
        tree, word = self._compared.new_tree, re.sub(r"^(?:django|python)-", "", name).replace("-", "[-_]")
        paths = (path for path in tree.paths if is_source(path) and self._layout.set_up_by(path) == package)
        return any(re.search(rf"""["']{word}(?![\w-])""", tree.text(path)) for path in paths)
