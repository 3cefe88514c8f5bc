"""pyproject.toml. Each line of `[project.scripts]` is a command, and a use of the function that it names."""

import tomllib

from ...graph.model import Kind
from ..channels.dotted_paths import use_dotted_path
from ..facts import FileFacts, Point
from ..facts.builder import FactsBuilder

_TABLES = (("project", "scripts"), ("project", "gui-scripts"), ("tool", "poetry", "scripts"))


def read(name: str, text: str) -> FileFacts:
    builder = FactsBuilder()
    builder.facts.manifest = text
    try:
        document = tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        builder.facts.problem = f"not valid TOML: {error}"
        return builder.finish()
    for keys in _TABLES:
        table = document
        for key in keys:
            table = table.get(key) if isinstance(table, dict) else None
        for script, target in table.items() if isinstance(table, dict) else ():
            if isinstance(target, str):
                row = text.count("\n", 0, max(text.find(target), 0))
                builder.source = builder.module
                command = builder.source = builder.define(script, Kind.COMMAND, Point(row, 0), (row, row))
                command.entry_point, command.signature = f"command {script}", f"{script} = {target}"
                use_dotted_path(builder, target.partition("[")[0].replace(" ", ""), command.at)
    return builder.finish()
