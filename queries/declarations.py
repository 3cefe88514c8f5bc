"""A name of a contract may be declared in several places. This picks the one that a question is about."""

from ..graph.model import OF_CONTRACTS, Kind, SymbolRow, symbol_id
from .snapshot import Snapshot

_OF_TABLES = (Kind.TABLE, Kind.COLUMN)


def one_of_a_contract(snapshot: Snapshot, text: str, found: list[SymbolRow]) -> list[SymbolRow]:
    """Where one has every use that the others have, it answers for all. A route's handler comes before its document."""
    if "::" in text or (len(found) == 1 and found[0].kind not in _OF_TABLES):
        return found
    if any(each.kind not in OF_CONTRACTS for each in found):
        return [each for each in found if each.kind != Kind.OPERATION or each.entry_point != text]
    if all(each.kind in _OF_TABLES for each in found):
        found = _as_migrated(snapshot, text) or found
    if len({row.qualified_name.partition("#")[0] for row in found}) > 1:
        return found
    by_uses = {
        frozenset(edge[:3] for edge in snapshot.edges_to(row.key)): row for row in sorted(found, key=lambda row: row.id)
    }
    return [row for uses, row in by_uses.items() if not any(uses < others for others in by_uses)]


def _as_migrated(snapshot: Snapshot, text: str) -> list[SymbolRow]:
    """The migration that made a column may have known its table by another name, and a later one may make it anew."""
    name, _, column = text.lower().partition(".")
    if not snapshot.graph.symbols.named([name, text.partition(".")[0]]).of_kind(Kind.TABLE).exists():
        return []
    from ..indexer.contracts.sql.schema import databases

    tables = [each[name] for each in databases(snapshot.version().linker.evaluator).values() if name in each]
    columns = [each.columns[column] for each in tables if column in each.columns]
    made = (
        [(each.path, each.step.symbol) for each in columns] if column else [(each.path, each.symbol) for each in tables]
    )
    identifiers = {symbol_id(*each) for each in made}
    return [row for row in snapshot.graph.symbols.in_files([path for path, _ in made]).rows() if row.id in identifiers]
