"""What importing a test file is sure to define, as far as its source shows. A runner fails on any other name."""

import ast
import functools
import posixpath
import re
import warnings
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from ...folders import folder_of, folders_above
from ..base.running import LONGEST_COMMAND, ProjectFiles, Selected, length

_Function = ast.FunctionDef | ast.AsyncFunctionDef
_Definition = _Function | ast.ClassDef

# Any other decorator may put tests of other names in its place, as `parameterized.expand` does.
_KEEPS_NAME = re.compile(
    r"(?i)mark\.|patch|mock|skip|settings|fail|given|example|freeze|travel|\btag$|activate|(?:static|class)method"
)
_SKIP = re.compile(r"(?<!mark\.)\b(?:importorskip|skip|SkipTest)$")
_DEEPEST_BASE = 20


class SuiteMro(NamedTuple):
    classes: list[ast.ClassDef]  # the class, then its bases in the repository
    external: list[str]  # the names of the other bases


class TestModule:
    def __init__(self, source: str) -> None:
        try:
            with warnings.catch_warnings(action="ignore"):
                self.tree: ast.Module | None = ast.parse(source)
        except (SyntaxError, ValueError, RecursionError, MemoryError):  # it may be written for a later Python
            self.tree = None
        self.body = self.tree.body if self.tree else []

    @functools.cached_property
    def may_skip_itself(self) -> bool:
        values = (getattr(node, "value", None) or getattr(node, "exc", None) for node in _run_at_once(self.body))
        return any(_SKIP.search(_callee(each)) for each in values)

    @functools.cached_property
    def imports(self) -> dict[str, tuple[str, str]]:
        """For each imported name, its module and its name there."""
        return {
            alias.asname or alias.name: ("." * node.level + (node.module or ""), alias.name)
            for node in _run_at_once(self.body)
            if isinstance(node, ast.ImportFrom)
            for alias in node.names
        }

    def origin_of(self, dotted: str) -> tuple[str, str]:
        """The module that a name comes from, and its name there."""
        prefix, _, name = dotted.rpartition(".")
        if not prefix:
            return self.imports.get(name, ("", name))
        package, module = self.imports.get(prefix, ("", prefix))
        return f"{package}.{module}" if package.strip(".") else package + module, name


class TestModules:
    def __init__(self, checkout: ProjectFiles) -> None:
        self._checkout = checkout
        self.at = functools.cache(lambda path: TestModule(checkout.read(path)))
        self.may_skip = functools.cache(self._may_skip)
        self._bindings = functools.cache(_bindings)
        self._mro = functools.cache(self._find_mro)

    def is_sure(self, test: Selected) -> bool:
        """Whether the test is there under its name, whatever the platform and the installed packages are."""
        module = self.at(test.path)
        if module.tree is None or self.may_skip(test.path):
            return False
        holders: Sequence[ast.Module | ast.ClassDef] = [module.tree]
        for name in test.name.split("::"):
            bound = next(filter(None, (self._bindings(each).get(name) for each in holders)), [])
            if len(bound) != 1 or not isinstance(node := bound[0], _Definition) or self._is_switched_off(holders):
                return False
            if not all(self._keeps_name(each, module.tree) for each in node.decorator_list):
                return False
            holders = self._mro(test.path, node).classes if isinstance(node, ast.ClassDef) else []
        return True

    def _may_skip(self, path: str) -> bool:
        """A helper that it imports may do so for it."""
        module = self.at(path)
        helpers = {found for name, _ in module.imports.values() if (found := self.locate(path, name))}
        suspects = [
            each for each in helpers if re.search("importorskip|allow_module|SkipTest", self._checkout.read(each))
        ]
        return module.may_skip_itself or any(self.at(each).may_skip_itself for each in suspects)

    def functions(self, path: str) -> Iterator[Selected]:
        """Those of the module, and the methods of its classes."""
        for node in self.at(path).body:
            prefix, members = (f"{node.name}::", node.body) if isinstance(node, ast.ClassDef) else ("", [node])
            yield from (Selected(path, prefix + each.name) for each in members if isinstance(each, _Function))

    def classes_of(self, test: Selected) -> list[SuiteMro]:
        """Those around a test, the outermost first, as far as they are found."""
        found, holder = [], self.at(test.path).tree
        for name in test.name.split("::")[:-1]:
            bound = self._bindings(holder).get(name, []) if holder else []
            if holder := next((each for each in bound if isinstance(each, ast.ClassDef)), None):
                found.append(self._mro(test.path, holder))
        return found

    def _find_mro(self, path: str, node: ast.ClassDef) -> SuiteMro:
        classes, external, pending = [], [], [(path, node)]
        while pending and len(classes) < _DEEPEST_BASE:
            path, node = pending.pop(0)
            classes.append(node)
            bases = {name: self._class_named(path, name) for name in map(_callee, node.bases)}
            external += [name for name, base in bases.items() if base is None or base[1] is node]
            pending[:0] = [base for base in bases.values() if base and base[1] not in classes]
        return SuiteMro(classes, external)

    def defines(self, mro: SuiteMro, name: str) -> bool:
        return any(name in self._bindings(each) for each in mro.classes)

    def importers(self, tests: Iterable[Selected], candidates: Iterable[str]) -> list[str]:
        """The files that take one of the tests over by importing it."""
        names: dict[str, set[str]] = defaultdict(lambda: {"*"})
        for test in tests:
            names[test.path].add(test.name.partition("::")[0])
        stems = {posixpath.basename(path.removesuffix("/__init__.py").removesuffix(".py")) for path in names}
        suspects = (path for path in candidates if any(stem in self._checkout.read(path) for stem in stems))
        return [
            path
            for path in suspects
            for node in _run_at_once(self.at(path).body)
            if isinstance(node, ast.ImportFrom)
            and (found := self.locate(path, "." * node.level + (node.module or ""))) in names
            and any(alias.name in names[found] for alias in node.names)
        ]

    def locate(self, importer: str, module: str) -> str:
        """Empty if it is not beside the importer or a folder above."""
        name, above = module.lstrip("."), folders_above(folder_of(importer))
        levels = len(module) - len(name)
        folders = above[levels - 1 : levels] if levels else [*above, "src/"]
        stems = (folder + name.replace(".", "/") for folder in folders)
        paths = (each for stem in stems for each in (f"{stem}.py", posixpath.join(stem, "__init__.py")))
        return next(filter(self._checkout.is_file, paths), "")

    def _class_named(self, path: str, name: str) -> tuple[str, ast.ClassDef] | None:
        for _ in range(_DEEPEST_BASE):  # a package may hand on what it imports
            module = self.at(path)
            bound = self._bindings(module.tree).get(name, []) if module.tree else []
            if node := next((each for each in bound if isinstance(each, ast.ClassDef)), None):
                return path, node
            source, name = module.origin_of(name)
            if not source or not (path := self.locate(path, source)):
                return None
        return None

    def _keeps_name(self, decorator: ast.expr, module: ast.Module) -> bool:
        """It may have a name of its own, as with `posix_only = pytest.mark.skipif(...)`."""
        bound = self._bindings(module).get(_callee(decorator), [])
        values = [each.value for each in bound if isinstance(each, ast.Assign)] or [decorator]
        return all(_KEEPS_NAME.search(_callee(each)) for each in values)

    def _is_switched_off(self, holders: Sequence[ast.Module | ast.ClassDef]) -> bool:
        bound = next(filter(None, (self._bindings(each).get("__test__") for each in holders)), [])
        return not all(isinstance(each, ast.Assign) and ast.unparse(each.value) == "True" for each in bound)


def _bindings(holder: ast.Module | ast.ClassDef) -> dict[str, list[ast.stmt]]:
    """For each name, the statements of a body that bind it, delete it or set one of its attributes."""
    found: dict[str, list[ast.stmt]] = defaultdict(list)
    for statement in holder.body:
        for node in _run_at_once([statement]):
            if isinstance(node, _Definition):
                # One under a condition counts twice, and so is never sure.
                found[node.name] += [node] if node is statement else [node, statement]
            targets = node.targets if isinstance(node, ast.Assign | ast.Delete) else []
            for target in [node.target] if isinstance(node, ast.AnnAssign) else targets:
                found[_callee(target).partition(".")[0]].append(statement)
    return dict(found)


def _run_at_once(statements: Iterable[ast.AST]) -> Iterator[ast.AST]:
    """The statements, and those under their conditions and loops, but none in a function or a class."""
    for node in statements:
        yield node
        if not isinstance(node, _Definition):
            inner = ast.iter_child_nodes(node)
            yield from _run_at_once(each for each in inner if isinstance(each, ast.stmt | ast.excepthandler))


def _callee(node: ast.AST | None) -> str:
    """The dotted name that an expression starts with."""
    while isinstance(node, ast.Call | ast.Subscript):
        node = node.func if isinstance(node, ast.Call) else node.value
    if isinstance(node, ast.Attribute):
        return f"{_callee(node.value)}.{node.attr}"
    return node.id if isinstance(node, ast.Name) else ""


def shortened(chosen: Mapping[str, list[str]], whole: Callable[[str], str], checkout: ProjectFiles) -> list[str]:
    """The arguments for each file. While they are too long, the file that is closest to complete is run whole."""
    arguments, excess = dict(chosen), sum(map(length, chosen.values())) - LONGEST_COMMAND

    def added_for_each_saved(path: str) -> float:
        return max(checkout.read(path).count("def test") - len(chosen[path]), 0) / length(chosen[path])

    for path in sorted(chosen, key=added_for_each_saved) if excess > 0 else ():
        arguments[path] = [whole(path)]
        if (excess := excess - length(chosen[path]) + length(arguments[path])) <= 0:
            break
    return [each for own in arguments.values() for each in own]
