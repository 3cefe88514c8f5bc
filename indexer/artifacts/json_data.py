"""A JSON file declares nothing. It is read only to tell whether it parses."""

import json
import re

from ..facts import FileFacts
from ..facts.builder import FactsBuilder

# Many tools allow comments and trailing commas, and some files hold a value on each line or are templates.
_ANOTHER_DIALECT = re.compile(r"(?m)^\s*/[/*]|\s//\s|,\s*[\]}]|^\}\n\{|\}\n\{\"|\{[{%]")


def read(name: str, text: str) -> FileFacts:
    builder = FactsBuilder()
    try:
        json.loads(text.strip() or "null", strict=False)
    except (ValueError, RecursionError) as error:
        builder.facts.problem = "" if _ANOTHER_DIALECT.search(text) else f"not valid JSON: {error}"
    return builder.finish()
