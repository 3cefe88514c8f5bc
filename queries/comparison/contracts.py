"""What a change does to the contracts themselves."""

from collections.abc import Collection, Iterator

from ...graph.model import OF_SCHEMAS, Kind, symbol_id
from ...indexer.contracts.sql.schema import STEPS, Action, databases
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


def dropped(before: Version, after: Version, paths: Collection[str]) -> Iterator[SymbolEdit]:
    """The tables and columns that a migration takes away. Their symbols stay, in the one that made them."""
    if not alters_tables(before, after, paths):
        return
    now, gone = databases(after.linker.evaluator), set[tuple[str, str]]()
    for lineage, tables in databases(before.linker.evaluator).items():
        for name, table in tables.items():
            if (kept := now.get(lineage, {}).get(name)) is None:
                gone.add((table.path, table.symbol))
            else:
                gone.update(
                    (each.path, each.step.symbol) for key, each in table.columns.items() if key not in kept.columns
                )
    identifiers = {symbol_id(*each) for each in gone}
    rows = before.symbols({path for path, _ in gone if path not in paths})
    yield from (SymbolEdit("removed", row, None) for row in rows if row.id in identifiers and row.kind != Kind.MODULE)


def alters_unknown_table(before: Version, after: Version, path: str) -> bool:
    """Whether a file drops or renames something in a table that no file is seen to make."""
    known = {
        name
        for version in (before, after)
        for tables in databases(version.linker.evaluator).values()
        for name in tables
    }
    steps = [step for _, step in STEPS.offers_in(after.view.file(path).facts)] if path in after.digests else []
    known |= {each.table for each in steps if each.action in (Action.CREATE, Action.RENAME) and not each.column}
    altered = (
        each.former if each.action is Action.RENAME and not each.column else each.table
        for each in steps
        if each.action in (Action.DROP, Action.RENAME)
    )
    return not known.issuperset(altered)
