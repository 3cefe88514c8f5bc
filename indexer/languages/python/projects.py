"""What a project's files say of where its packages are, and of what it depends on. None of them is run."""

import ast
import configparser
import posixpath
import re
import tomllib
from collections.abc import Iterator
from typing import Any

from ...resolver.memo import memoized
from ...resolver.view import View
from .runner_settings import SETTINGS_FILES, read_settings

PACKAGE_DIRS = "python package_dir"
"""The list to which a call of `setup` posts each package and its folder, with a tab between them."""

_PACKAGE_DIR = re.compile(rb"""\bpackage_dir["']?\s*[=:]\s*(\{[^{}]{0,2000}\})""")
# Below `[tool]`: the settings that name import roots, and those that name the folders of packages.
_ROOTS = (
    "setuptools.packages.find.where",
    "maturin.python-source",
    "pdm.build.package-dir",
    "uv.build-backend.module-root",
    "hatch.build.sources",
    "hatch.build.targets.wheel.sources",
    "py-build-cmake.module.directory",
)
_PACKAGES = ("hatch.build.packages", "hatch.build.targets.wheel.packages", "scikit-build.wheel.packages")


def package_dirs_in(code: bytes) -> Iterator[str]:
    """The entries of a `package_dir` that is written out, as `PACKAGE_DIRS` has them."""
    for match in _PACKAGE_DIR.finditer(code) if b"package_dir" in code else ():
        try:
            entries = ast.literal_eval(match[1].decode())
        except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
            continue
        yield from (f"{package}\t{folder}" for package, folder in _folders(entries).items())


class Projects:
    """A project is named by its folder."""

    def __init__(self, view: View) -> None:
        self.view = view
        self.memo = view.memo

    def declared_roots(self, project: str) -> list[str]:
        """As they are written: from the project's folder."""
        tool = _table(self._toml(project + "pyproject.toml"), "tool")
        for_pytest = (read_settings(name, self.view.manifest(project + name)) for name in SETTINGS_FILES)
        roots = [root for settings in for_pytest if settings for root in settings.pythonpath]
        roots += [root for setting in _ROOTS for root in _strings(_value(tool, setting))]
        roots += _strings(self.package_dirs(project).get(""))
        roots += [posixpath.dirname(each.rstrip("/")) for key in _PACKAGES for each in _strings(_value(tool, key))]
        included = _value(tool, "poetry.packages")
        for each in included if isinstance(included, list) else ():
            roots += _strings(_value(each, "from"))
        return roots + self._ini(project + "setup.cfg").get("options.packages.find", "where", fallback="").split()

    @memoized()
    def package_dirs(self, project: str) -> dict[str, str]:
        """The folder that each package is installed from. That of the empty name holds all the others."""
        tool = _table(self._toml(project + "pyproject.toml"), "tool")
        posted = (
            value.partition("\t") for path, value in self.view.postings(PACKAGE_DIRS) if path == project + "setup.py"
        )
        lines = self._ini(project + "setup.cfg").get("options", "package_dir", fallback="")
        configured = (line.partition("=") for line in re.split(r"[\n,]", lines) if "=" in line)
        renamed = _folders(_value(tool, "scikit-build.wheel.packages"))
        return {
            **{package.strip(): folder.strip() for package, _, folder in (*configured, *posted)},
            **{package.replace("/", "."): folder for package, folder in renamed.items()},
            **_folders(_value(tool, "setuptools.package-dir")),
        }

    @memoized()
    def required(self) -> frozenset[str]:
        """The distributions that any project depends on, spelled as modules."""
        found: list[str] = []
        for pyproject in map(self._toml, self.view.files_named("pyproject.toml")):
            found += _strings(_value(pyproject, "project.dependencies"))
            found += _table(pyproject, "tool.poetry.dependencies")
            for groups in (_table(pyproject, "project.optional-dependencies"), _table(pyproject, "dependency-groups")):
                found += [requirement for group in groups.values() for requirement in _strings(group)]
        return frozenset(re.split(r"[^\w-]", each)[0].lower().replace("-", "_") for each in found)

    @memoized()
    def _toml(self, path: str) -> dict[str, Any]:
        try:
            return tomllib.loads(self.view.manifest(path))
        except tomllib.TOMLDecodeError:
            return {}

    def _ini(self, path: str) -> configparser.RawConfigParser:
        parser = configparser.RawConfigParser(strict=False)
        try:
            parser.read_string(self.view.manifest(path))
        except configparser.Error:
            return configparser.RawConfigParser()
        return parser


def _value(table: Any, dotted: str) -> Any:
    for key in dotted.split("."):
        table = table.get(key) if isinstance(table, dict) else None
    return table


def _table(table: Any, dotted: str) -> dict[str, Any]:
    return found if isinstance(found := _value(table, dotted), dict) else {}


def _folders(table: Any) -> dict[str, str]:
    entries = table.items() if isinstance(table, dict) else ()
    return {package: folder for package, folder in entries if isinstance(package, str) and isinstance(folder, str)}


def _strings(value: Any) -> list[str]:
    return [each for each in (value if isinstance(value, list) else [value]) if isinstance(each, str)]
