"""A JSON file is read to tell whether it parses, and whether it is an OpenAPI document."""

import json
import re

from ..facts import FileFacts
from ..facts.builder import FactsBuilder
from ..text import Unreadable

# Many tools allow comments and trailing commas, and some files hold a value on each line or are templates.
_ANOTHER_DIALECT = re.compile(r"(?m)^\s*/[/*]|\s//\s|,\s*[\]}]|^\}\n\{|\}\n\{\"|\{[{%]")
_OPENAPI = re.compile(r'"(?:openapi|swagger)"\s*:\s*"\d')


def read(name: str, text: str) -> FileFacts:
    builder = FactsBuilder()
    try:
        document = json.loads(text.strip() or "null", strict=False)
        if isinstance(document, dict) and document.keys() & {"openapi", "swagger", "components"}:
            _read_openapi(builder, text)
    except Unreadable as cause:
        builder.facts.problem = str(cause)
    except (ValueError, RecursionError) as error:
        builder.facts.problem = (
            "" if _ANOTHER_DIALECT.search(text) and not _OPENAPI.search(text) else f"not valid JSON: {error}"
        )
    return builder.finish()


def _read_openapi(builder: FactsBuilder, text: str) -> None:
    """Python's parser of JSON keeps no places, and that of YAML does."""
    from . import openapi
    from .yaml_tree import documents

    for root in filter(openapi.is_document, documents(text, is_json=True)):
        builder.module.last_row = text.count("\n", 0, -1)
        openapi.read_document(builder, root)
