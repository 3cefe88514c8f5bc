"""pyproject.toml. Its dependencies are symbols. So is each of its scripts, which uses the function that it names."""

import tomllib
from collections.abc import Iterator
from typing import Any

from ...graph.model import Kind
from ..channels.dotted_paths import use_dotted_path
from ..facts import FileFacts, Point
from ..facts.builder import FactsBuilder
from .packages import declare_requirement, row_of

_SCRIPTS = (("project", "scripts"), ("project", "gui-scripts"), ("tool", "poetry", "scripts"))


def read(name: str, text: str) -> FileFacts:
    builder = FactsBuilder()
    builder.facts.manifest, builder.module.last_row = text, text.count("\n", 0, -1)
    try:
        document = tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        builder.facts.problem = f"not valid TOML: {error}"
        return builder.finish()
    for script, target in (each for keys in _SCRIPTS for each in _table(document, keys).items()):
        if isinstance(target, str):
            row = row_of(text, target)
            command = builder.source = builder.define(script, Kind.COMMAND, Point(row, 0), (row, row))
            command.entry_point, command.signature = f"command {script}", f"{script} = {target}"
            use_dotted_path(builder, target.partition("[")[0].replace(" ", ""), command.at)
            builder.source = builder.module
    for written, requirement in _requirements(document):
        declare_requirement(builder, requirement, row_of(text, written))
    return builder.finish()


def without_packages(text: str) -> object:
    document = tomllib.loads(text)
    for table, key in list(_dependency_tables(document)):
        table[key] = table[key].get("python") if isinstance(table[key], dict) else None
    return document


def _dependency_tables(document: dict[str, Any]) -> Iterator[tuple[dict[str, Any], str]]:
    """Each list or table of dependencies, as the table that it is in and its key there."""
    poetry, groups = ("tool", "poetry"), _table(document, ("tool", "poetry", "group"))
    for keys in (("project",), poetry, *((*poetry, "group", each) for each in groups)):
        yield from (
            (_table(document, keys), key)
            for key in ("dependencies", "dev-dependencies")
            if key in _table(document, keys)
        )
    for keys in (("project", "optional-dependencies"), ("dependency-groups",)):
        yield from ((_table(document, keys), key) for key in list(_table(document, keys)))


def _requirements(document: dict[str, Any]) -> Iterator[tuple[str, str]]:
    """Each with some text of its line."""
    for table, key in _dependency_tables(document):
        if isinstance(listed := table[key], dict):  # as Poetry writes them
            yield from ((f"{name} =", f"{name} ({version})") for name, version in listed.items())
        elif isinstance(listed, list):
            yield from ((each, each) for each in listed if isinstance(each, str))


def _table(document: dict[str, Any], keys: tuple[str, ...]) -> dict[str, Any]:
    for key in keys:
        document = inner if isinstance(inner := document.get(key), dict) else {}
    return document
