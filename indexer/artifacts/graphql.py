"""A GraphQL file: a schema, queries, or both."""

from ..contracts.graphql import read_document
from ..facts import FileFacts
from ..facts.builder import FactsBuilder
from ..languages.base.page import Page


def read(name: str, text: str) -> FileFacts:
    page = Page(FactsBuilder(), text)
    if error := read_document(page.builder, text, page.point):
        page.fail(error[0], f"not valid GraphQL: {error[1]}")
    return page.builder.finish()
