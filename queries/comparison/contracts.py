"""What a change does to the contracts themselves."""

from collections.abc import Collection

from ...graph.model import OF_SCHEMAS, Kind, SymbolRow, symbol_id
from ...indexer.contracts.sql.schema import databases, replay
from ...indexer.contracts.sql.steps import STEPS
from ...indexer.pipeline.versions.version import Version
from ...indexer.sources.kinds import artifact_of, is_openapi
from .changes import SymbolEdit

_READERS = ("protobuf", "graphql", "sql")


def is_schema(before: Version, after: Version, path: str) -> bool:
    """Whether a file that is no program is read for what it declares. YAML and JSON are, if they are OpenAPI."""
    artifact, versions = artifact_of(path), [each for each in (before, after) if path in each.digests]
    if artifact is None or not versions or artifact.reader not in (*_READERS, "yaml_data", "json_data"):
        return False
    declared = (each for version in versions for each in version.view.file(path).facts.definitions.values())
    declares = any(each.kind in OF_SCHEMAS for each in declared)
    return artifact.reader in _READERS or declares or any(is_openapi(each.text(path)) for each in versions)


def alters_tables(before: Version, after: Version, paths: Collection[str]) -> bool:
    facts = (each.view.file(path).facts for each in (before, after) for path in paths if path in each.digests)
    return any(any(STEPS.offers_in(each)) for each in facts)


def lost_by_databases(before: Version, after: Version, paths: Collection[str]) -> list[SymbolRow]:
    """The tables and columns that are gone in the end, whichever files make them."""
    if not alters_tables(before, after, paths):
        return []
    now, gone = databases(after.linker.evaluator), set[tuple[str, str]]()
    for lineage, tables in databases(before.linker.evaluator).items():
        for name, table in tables.items():
            own = now.get(lineage, {}).get(name)
            kept = [own] if own else [each[name] for each in now.values() if name in each]
            lost = (
                each
                for key, each in table.columns.items()
                if not any(key in one.columns or not one.is_sure for one in kept)
            )
            gone.update([(each.path, each.step.symbol) for each in lost] if kept else [(table.path, table.symbol)])
    identifiers = {symbol_id(*each) for each in gone}
    return [row for row in before.symbols({path for path, _ in gone}) if row.id in identifiers]


def with_dropped(before: Version, after: Version, paths: Collection[str], edits: list[SymbolEdit]) -> list[SymbolEdit]:
    """What a migration takes away keeps its symbol, in the one that made it. What only moves is not removed."""
    kept = [each for each in edits if each.after or each.row.kind not in (Kind.TABLE, Kind.COLUMN)]
    return kept + [SymbolEdit("removed", row, None) for row in lost_by_databases(before, after, paths)]


def alters_unknown_table(after: Version, path: str) -> bool:
    """Whether a file drops or renames something in a table that no file is seen to make."""
    return path in replay(after.linker.evaluator).in_vain
