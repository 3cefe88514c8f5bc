"""A YAML file is parsed only if it looks like an OpenAPI document, or sets variables of the environment."""

import re

from ..contracts.environment import read_variable, set_variable
from ..facts import FileFacts
from ..facts.builder import FactsBuilder
from ..languages.base.page import Page
from ..text import Unreadable

_OPENAPI = re.compile(r"""(?m)^["']?(?:openapi|swagger|components)["']?[ \t]*:""")
_ENVIRONMENT = re.compile(r"(?m)^[ \t-]*(?:(?:env|environment|variables|envVars):|kind: (?:ConfigMap|Secret)\b)")
_TABLES = ("env", "environment", "variables", "envVars")
_TEMPLATED = re.compile(r"(?<!\$)\{\{|\{%")
_IS_COMPOSE = re.compile(r"(?m)^services:")
_SUBSTITUTED = re.compile(r"(?m)^[ \t]*#.*|(?<!\$)\$\{(\w+)(:?[-+])?")


def read(name: str, text: str) -> FileFacts:
    builder = FactsBuilder()
    builder.module.last_row = text.count("\n", 0, -1)
    is_openapi = _OPENAPI.search(text)
    if is_openapi or _ENVIRONMENT.search(text):
        try:
            _parse(builder, text)
        except Unreadable as cause:
            builder.facts.problem = "" if _TEMPLATED.search(text) and not is_openapi else str(cause)
    if _IS_COMPOSE.search(text) or name.startswith(("application.", "application-")):  # Spring's settings
        _note_substitutions(builder, text)
    return builder.finish()


def _parse(builder: FactsBuilder, text: str) -> None:
    from . import openapi
    from .yaml_tree import at, documents, entries, items, point_of, text_of, walk

    for root in documents(text):
        if openapi.is_document(root):
            openapi.read_document(builder, root)
            continue
        tables = ("data", "stringData") if text_of(at(root, "kind")) in ("ConfigMap", "Secret") else _TABLES
        for key, table in (each for node in walk(root) for each in entries(node)):
            if key.value in tables:
                # Compose lists `NAME=value`, Kubernetes `name: NAME`. A workflow may name a stage here.
                listed = [at(each, "name") or at(each, "key") or each for each in items(table)]
                for each in (*listed, *(name for name, _ in entries(table))):
                    if not (variable := text_of(each).partition("=")[0]).islower():
                        set_variable(builder, variable, point_of(each))


def _note_substitutions(builder: FactsBuilder, text: str) -> None:
    """`${NAME}` reads a variable."""
    page = Page(builder, text)
    for each in _SUBSTITUTED.finditer(text):
        if each[1] and each[1].isupper():
            has_default = each[2] or re.match(r":(?!\?)", text[each.end() : each.end() + 2])
            read_variable(builder, builder.string(each[1]), page.point(each.start(1)), not has_default)
