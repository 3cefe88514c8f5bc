"""The version of everything that makes an index."""

import functools
from importlib import metadata

from ...graph.confidence import TABLE
from ...graph.model import key_of
from ...graph.store import FORMAT_VERSION
from ..languages import LANGUAGES


@functools.cache
def toolchain() -> str:
    """Changes with the version of this package, of its format, of a grammar, or of the table of confidences."""
    packages = [
        "impact-analyzer",
        "graphql-core",
        "jinja2",
        "pystemmer",
        "sqlglot",
        "tree-sitter-html",
        *(grammar for language in LANGUAGES.values() for grammar in language.grammars),
    ]
    versions = " ".join(map(metadata.version, packages))
    return f"{key_of(f'{versions} {FORMAT_VERSION} ' + TABLE.read_text(encoding='utf-8')):x}"
