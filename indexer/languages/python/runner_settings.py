"""The rules by which a project has pytest collect its tests."""

import fnmatch
import re
import shlex
from collections.abc import Mapping
from typing import Any, NamedTuple

from ...conventions import Conventions
from ...folders import folder_of, joined_folder

# In the order in which pytest looks for them, each with its section.
SETTINGS_FILES = {
    "pytest.toml": "pytest",
    ".pytest.toml": "pytest",
    "pytest.ini": "pytest",
    ".pytest.ini": "pytest",
    "pyproject.toml": "tool.pytest",
    "tox.ini": "pytest",
    "setup.cfg": "tool:pytest",
}


class PytestSettings(NamedTuple):
    folder: str = ""
    python_files: tuple[str, ...] = ("test_*.py", "*_test.py")
    python_classes: tuple[str, ...] = ("Test",)
    python_functions: tuple[str, ...] = ("test",)
    testpaths: tuple[str, ...] = ()
    norecursedirs: tuple[str, ...] = ("*.egg", ".*", "_darcs", "build", "CVS", "dist", "node_modules", "venv", "{arch}")
    addopts: tuple[str, ...] = ()
    pythonpath: tuple[str, ...] = ()

    def collects(self, path: str) -> bool:
        """Whether a run without arguments would. pytest collects any file that it is given by name."""
        start = self.start_of(path)
        if start is None or any(_is_within(path, each) for each in self._ignored()):
            return False
        if start == f"{path}/":
            return True
        parts = path.removeprefix(start).split("/")
        folders = (start + "/".join(parts[:end]) for end in range(1, len(parts)))
        is_skipped = any(_matches(folder, each) for folder in folders for each in self.norecursedirs)
        return not is_skipped and any(_matches(path, each) for each in self.python_files)

    def start_of(self, path: str) -> str | None:
        """The entry of `testpaths` that holds a file or a folder."""
        parts = path.removesuffix("/").split("/")
        above = ["", *("/".join(parts[:end]) + "/" for end in range(1, len(parts) + 1))]
        starts = self.starts()
        return next((each for each in above[::-1] if any(_is_start(each, start) for start in starts)), None)

    def starts(self) -> list[str]:
        return [joined_folder(self.folder, each) for each in self.testpaths] or [self.folder]

    def _ignored(self) -> list[str]:
        options = re.findall(r"(?:^|\0)--ignore(?:-glob)?[=\0]([^\0]+)", "\0".join(self.addopts))
        return [joined_folder(self.folder, each) for each in options]


def read_settings(path: str, text: str) -> PytestSettings | None:
    """None if the file has nothing for pytest, which then looks further."""
    name = path.rpartition("/")[2]
    section = _section(name, text)
    if section is None:
        return PytestSettings(folder_of(path)) if "pytest" in name else None
    given: dict[str, Any] = {key: _words(section[key]) for key in PytestSettings._fields[1:] if key in section}
    return PytestSettings(folder_of(path), **given)


def conventions(path: str, text: str) -> Conventions:
    """What the index must know beyond pytest's defaults."""
    settings = read_settings(path, text) if "python_" in text else None
    if settings is None:
        return Conventions()
    usual = PytestSettings()
    starts = "|".join(re.escape(re.sub(r"[^/]*[*?[].*", "", each)) for each in settings.starts())
    files = (each for each in settings.python_files if each not in usual.python_files)
    return Conventions(
        regexes=tuple(f"^/(?={starts})(?:.*/)?{_whole(each)}" for each in files),
        classes=tuple(each for each in settings.python_classes if not each.startswith("Test")),
        functions=tuple(each for each in settings.python_functions if not each.startswith("test")),
    )


def _whole(pattern: str) -> str:
    """A pattern without a slash is for the file's name alone."""
    return fnmatch.translate(pattern) if "/" in pattern else f"(?=[^/]*$){fnmatch.translate(pattern)}"


def _section(name: str, text: str) -> Mapping[str, Any] | None:
    import configparser
    import tomllib

    try:
        if not name.endswith(".toml"):
            parser = configparser.ConfigParser(interpolation=None, strict=False, allow_no_value=True)
            parser.read_string(text)
            return parser[SETTINGS_FILES[name]]
        table: Any = tomllib.loads(text)
        for key in SETTINGS_FILES[name].split("."):
            table = table[key]
        return dict(table.get("ini_options", table))
    except (configparser.Error, ValueError, LookupError, TypeError, AttributeError, RecursionError):
        return None  # pytest says what is wrong with it


def _words(value: object) -> tuple[str, ...]:
    if isinstance(value, list):
        return tuple(map(str, value))
    try:
        return tuple(shlex.split(str(value or "")))
    except ValueError:
        return tuple(str(value).split())


def _matches(path: str, pattern: str) -> bool:
    if "/" in pattern:
        return fnmatch.fnmatchcase(f"/{path}", f"*/{pattern}")
    return fnmatch.fnmatchcase(path.rpartition("/")[2], pattern)


def _is_start(folder: str, pattern: str) -> bool:
    if "**" in pattern:
        return fnmatch.fnmatchcase(folder, pattern.replace("**/", "*"))
    return folder.count("/") == pattern.count("/") and fnmatch.fnmatchcase(folder, pattern)


def _is_within(path: str, pattern: str) -> bool:
    return fnmatch.fnmatchcase(f"{path}/", f"{pattern}*")
