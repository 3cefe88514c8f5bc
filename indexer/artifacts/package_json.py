"""package.json. Its locator asks for the text, and its dependencies are symbols."""

import json

from ..facts import FileFacts
from ..facts.builder import FactsBuilder
from .packages import declare, row_of

_TABLES = ("dependencies", "devDependencies", "peerDependencies", "optionalDependencies")


def read(name: str, text: str) -> FileFacts:
    builder = FactsBuilder()
    builder.facts.manifest, builder.module.last_row = text, text.count("\n", 0, -1)
    try:
        document = json.loads(text)
    except (ValueError, RecursionError) as error:
        builder.facts.problem = f"not valid JSON: {error}"
        return builder.finish()
    for title in _TABLES:
        table = document.get(title) if isinstance(document, dict) else None
        start = max(text.find(f'"{title}"'), 0)
        for package, version in table.items() if isinstance(table, dict) else ():
            row = text.count("\n", 0, start) + row_of(text[start:], f'"{package}"')
            declare(builder, "javascript", package, f"{package}@{version}", row, [package])
    return builder.finish()


def without_packages(text: str) -> object:
    return {key: value for key, value in json.loads(text).items() if key not in _TABLES}
