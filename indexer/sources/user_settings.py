"""A user's own settings. Only these may name a program to run, or a folder outside the repository."""

import os
from pathlib import Path
from typing import Any

from ...graph.errors import SettingsError
from ..checkout.repository import Repository
from ..text import decode

_KNOWN = ("checkouts", "servers")


def user_settings_file() -> Path:
    from platformdirs import user_config_path

    return user_config_path("impact", appauthor=False) / "config.toml"


def read_toml(data: bytes) -> dict[str, Any]:
    import tomllib

    return tomllib.loads(decode(data))


def user_settings() -> dict[str, Any]:
    file = user_settings_file()
    if not file.is_absolute() or not os.path.isfile(file):
        return {}
    try:
        table = read_toml(file.read_bytes())
    except (OSError, ValueError) as error:
        raise SettingsError(f"{file}: {error.strerror if isinstance(error, OSError) else error}") from None
    if unknown := sorted(table.keys() - set(_KNOWN)):
        raise SettingsError(f"{file}: unknown setting `{unknown[0]}`; those here are {', '.join(_KNOWN)}")
    return table


def checkouts_with(repository: Repository) -> list[Path]:
    """The other folders of each group that has this repository, or its main worktree."""
    groups = user_settings().get("checkouts", [])
    if isinstance(groups, list) and all(isinstance(each, str) for each in groups):
        groups = [groups]
    is_listed = isinstance(groups, list) and all(isinstance(each, list) for each in groups)
    if not is_listed or not all(
        isinstance(each, str) and os.path.isabs(os.path.expanduser(each)) for group in groups for each in group
    ):
        raise SettingsError(f"{user_settings_file()}: `checkouts` must be lists of folders that start with `/` or `~`")
    own = {repository.root, repository.common_folder and repository.common_folder.parent}
    resolved = ([Path(each).expanduser().resolve() for each in group] for group in groups)
    return [each for group in resolved if not own.isdisjoint(group) for each in group if each not in own]
