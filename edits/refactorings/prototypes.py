"""The declarations of a function that stand apart from its definition."""

from tree_sitter import Node

from ...graph.model import SymbolRow, Use, key_of
from ...indexer.resolver import Declaration
from .declarations import parameters_of
from .family import Family
from .refactoring import Refactoring
from .source import SourceBuffer


def prototypes_of(
    refactoring: Refactoring, family: Family, member: SymbolRow
) -> list[tuple[SourceBuffer, Node, Declaration]]:
    """Each with its list of parameters. The first is the one to state defaults: it has some, or most files see it."""
    if not refactoring.declaration(member).file.rules.prototypes:
        return []
    found = []
    for edge in (each for each in family.uses if each.target == member.key and each.kind == Use.IMPORT):
        source = refactoring.source(edge.path)
        for reference in source.references_on(edge.line, edge.byte):
            prototype = refactoring.evaluator.prototypes.at(source.file, reference)
            if prototype and (listed := parameters_of(source, source.token(edge.line, edge.byte))):
                found.append((source, listed, prototype))

    def rank(entry: tuple[SourceBuffer, Node, Declaration]) -> tuple[bool, int]:
        importers = refactoring.snapshot.graph.edges.to([key_of(entry[0].path)]).of_kind(Use.IMPORT).count()
        return any(each.optional for each in entry[2].definition.parameters), importers

    return sorted(found, key=rank, reverse=True)
