"""The row by which a search finds a file."""

from ...graph.model import Kind, SymbolRow, WordsRow
from ...graph.words import Field
from ..artifacts.artifact import Form
from ..folders import is_elsewhere
from ..sources.freshness import Source
from ..sources.kinds import form_of, is_source, may_hold_values
from ..text import source_text
from ..words import terms_in

_SCHEMAS = (".proto", ".graphql", ".graphqls", ".gql")


def words_of(source: Source, symbols: list[SymbolRow]) -> WordsRow | None:
    """Only for our own code, templates and schemas. Settings may hold secrets, and data would match anything."""
    path = source.row.path
    is_searched = is_source(path) or form_of(path) is Form.TEMPLATE or path.endswith(_SCHEMAS)
    if not (is_searched and symbols) or is_elsewhere(path) or may_hold_values(path):
        return None
    folders, _, file = path.rpartition("/")
    texts = {
        Field.TEXT: source_text(path, source.data),
        Field.NAMES: " ".join(f"{each.name} {each.entry_point}" for each in symbols if each.kind != Kind.MODULE),
        Field.FILE: file.rpartition(".")[0],
        Field.FOLDERS: folders,
    }
    keys, counts = list[int](), list[int]()
    for field, text in texts.items():
        keys += field.keys(terms := terms_in(text))
        counts += terms.values()
    return WordsRow(path, sum(counts), keys, counts)
