"""Which server each language has, and whether it is on. Only the user's own settings can name a program."""

import os
import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import msgspec

from ...graph.errors import SettingsError
from ..languages import LANGUAGES
from ..languages.base.language import Language
from ..languages.base.server import Launch, Server, Stage, on_path
from ..sources.settings import Settings
from ..sources.user_settings import user_settings, user_settings_file


class _Named(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    command: list[str]
    environment: dict[str, str] = {}
    options: dict[str, Any] = {}
    configuration: dict[str, Any] = {}


class Servers:
    """Iterating gives the names of those that are on."""

    def __init__(self, settings: Settings, use_servers: bool) -> None:
        self._own = _users_choices()
        self._on = {
            name: server
            for name, language in LANGUAGES.items()
            if use_servers and self._own.get(name) is not False and settings.allows_server_of(language)
            if (server := self.of(language))
        }

    def of(self, language: Language) -> Server | None:
        own = self._own.get(language.name)
        return own if isinstance(own, Server) else language.server

    def on(self, language: Language) -> Server | None:
        return self._on.get(language.name)

    def __iter__(self) -> Iterator[str]:
        return (server.name for server in self._on.values())


def how_to_name_one(language: Language) -> str:
    return f"set `servers.{language.name}.command` in {user_settings_file()}"


def _users_choices() -> Mapping[str, Server | bool]:
    file, table = user_settings_file(), user_settings()
    try:
        if not isinstance(choices := table.get("servers", {}), dict):
            raise ValueError("`servers` must be a table of languages")
        return {name: _choice(name, value, file) for name, value in choices.items()}
    except ValueError as error:
        raise SettingsError(f"{file}: {error}") from None


def _choice(name: str, value: object, file: Path) -> Server | bool:
    if name not in LANGUAGES:
        raise ValueError(f"unknown language `{name}` in `servers`; the languages are {', '.join(LANGUAGES)}")
    try:
        named = msgspec.convert(value, _Named | bool)
    except msgspec.ValidationError as error:
        raise ValueError(f"`servers.{name}`: {str(error).replace('`$.', '`')}") from None
    if isinstance(named, bool):
        return named
    program = os.path.expanduser(named.command[0]) if named.command else ""
    # A relative path would lead into whichever repository is being read.
    if not program or (os.path.dirname(program) and not os.path.isabs(program)):
        raise ValueError(f"`servers.{name}.command` must start with a program on PATH, or with an absolute path")

    def launch(found: str, stage: Stage) -> list[Launch]:
        return [
            Launch(
                [found, *named.command[1:]],
                named.environment,
                named.options,
                named.configuration,
                capabilities={"window": {"workDoneProgress": True}},
                awaits_progress=True,
                opens_files=True,
            )
        ]

    return Server(
        re.sub(r"\s", "-", os.path.basename(program)),
        f"install it, or mend `servers.{name}.command` in {file}",
        lambda root: (
            (program if os.path.isfile(program) else None) if os.path.isabs(program) else on_path(program, root)
        ),
        launch,
        built_in.language_ids if (built_in := LANGUAGES[name].server) else {},
        setup=named,
    )
