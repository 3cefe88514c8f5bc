"""A repository's settings, from `impact.toml` or from `[tool.impact]` in `pyproject.toml`."""

from __future__ import annotations

import functools
import re
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any, Protocol

import msgspec

from ...graph.errors import SettingsError
from ..conventions import Conventions
from ..folders import joined_folder, with_usual_suffix
from ..globs import gitignore_spec
from ..languages import LANGUAGES
from ..languages.base.language import Language
from .kinds import language_of
from .user_settings import read_toml, user_settings_file

if TYPE_CHECKING:
    from ..facts import FileFacts

_WRITTEN = ("exclude", "source_roots", "test_patterns", "servers")


class TestMatcher(Protocol):
    def __call__(self, path: str, facts: FileFacts | None = None) -> bool:
        """Tells a test file by its path, and by its facts where the path leaves a doubt."""
        ...


class Settings(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    exclude: tuple[str, ...] = ()
    source_roots: tuple[str, ...] = ()
    test_patterns: tuple[str, ...] = ()
    servers: bool | dict[str, bool] = True
    conventions: Conventions = Conventions()  # an update reads them from the test runners' own settings

    def allows_server_of(self, language: Language) -> bool:
        if isinstance(self.servers, bool):
            return self.servers
        return all(self.servers.get(name, True) for name in _server_keys(language))

    @property
    def source_folders(self) -> list[str]:
        return [joined_folder("", root) for root in self.source_roots]

    def test_matcher(self) -> TestMatcher:
        return _test_matcher(self.test_patterns, self.conventions)


@functools.lru_cache(maxsize=1)
def _test_matcher(patterns: tuple[str, ...], conventions: Conventions) -> TestMatcher:
    from ..facts import Trait

    # The user's patterns come after a language's own, so that `!pattern` can undo one.
    spec_of = functools.cache(lambda language: gitignore_spec([*language.harness.test_files, *patterns]))

    def is_test(path: str, facts: FileFacts | None = None) -> bool:
        if (language := language_of(path)) is None:
            return False
        said = spec_of(language).check_file(path).include
        if said is None and (usual := with_usual_suffix(path)) != path:
            said = spec_of(language).check_file(usual).include
        if said is not None or facts is None:
            return bool(said)
        # A runner's pattern may take in production code, in which it finds nothing: `test*.py` has `testing.py`.
        if conventions.matches(path):
            return bool(facts.test_traits)
        is_possible = re.fullmatch(language.harness.possible_test_files, path)
        return bool(is_possible) and any(each & Trait.SURE_TEST for each in facts.test_traits)

    return is_test


def load_settings(root: Path) -> Settings:
    for name, keys in (("impact.toml", ()), ("pyproject.toml", ("tool", "impact"))):
        file = root / name
        if not file.is_file() or not file.resolve().is_relative_to(root):
            continue
        data = file.read_bytes()
        if keys and b"impact" not in data:
            continue  # spares the parser's start-up, and a fault elsewhere in the file is not ours to report
        try:
            return _parsed(data, keys, root)
        except (ValueError, msgspec.ValidationError) as error:
            if keys and b"tool.impact" not in data:
                continue
            raise SettingsError(f"{name}: {str(error).replace('`$.', '`')}") from None
    return Settings()


def _server_keys(language: Language) -> list[str]:
    """A repository cannot know which server a user has, so the name of the built-in one stands for any."""
    return [language.server.name, language.name] if language.server else [language.name]


def _check_servers(servers: Mapping[str, object]) -> None:
    if named := [name for name, value in servers.items() if isinstance(value, str | list | dict)]:
        raise ValueError(
            f"`servers.{named[0]}` must be true or false: a repository's settings cannot name a program to run."
            f" You can name one in your own, {user_settings_file()}"
        )
    known = dict.fromkeys(key for language in LANGUAGES.values() for key in _server_keys(language))
    if unknown := sorted(servers.keys() - known):
        raise ValueError(
            f"unknown server `{unknown[0]}` in `servers`; the servers and languages are {', '.join(known)}"
        )


def _parsed(data: bytes, keys: tuple[str, ...], root: Path) -> Settings:
    table: Any = read_toml(data)
    for key in keys or (("tool", "impact") if list(table) == ["tool"] else ()):
        table = table.get(key, {}) if isinstance(table, dict) else {}
    if isinstance(table, dict):
        table = {key.replace("-", "_"): value for key, value in table.items()}
        if "checkouts" in table:
            raise ValueError(
                f"a repository cannot name other checkouts: use --with, or your own {user_settings_file()}"
            )
        if unknown := sorted(table.keys() - set(_WRITTEN)):
            raise ValueError(f"unknown setting `{unknown[0]}`; the settings are {', '.join(_WRITTEN)}")
        if isinstance(table.get("servers"), dict):
            _check_servers(table["servers"])
    settings = msgspec.convert(table, Settings)
    if outside := [each for each in settings.source_folders if each.startswith(("/", "../"))]:
        raise ValueError(f"`source_roots` has {outside[0]}, which is outside the repository")
    if absent := [each for each in settings.source_folders if not (root / each).is_dir()]:
        raise ValueError(f"`source_roots` has {absent[0]}, which is not a folder")
    for patterns in filter(None, (settings.exclude, settings.test_patterns)):
        gitignore_spec(patterns)
    return settings
