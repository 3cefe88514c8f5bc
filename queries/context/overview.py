"""A map of the repository: its most depended-on symbols, as signatures."""

from collections.abc import Collection

from ...graph.model import SymbolRow
from ..pages.page import ALL, Block, Row, Section
from ..pages.quoting import named
from ..pages.rows import declared
from ..snapshot import Snapshot
from ..wording import counted

_LONGEST_SIGNATURE = 120


def overview(snapshot: Snapshot, budget: int, exclude: Collection[str]) -> Block:
    ranked, total = snapshot.graph.symbols.most_used_anywhere(min(budget // 6 + len(exclude), 1_000_000))
    totals = snapshot.graph.totals()
    rows = (_row(row, users) for row, users in ranked if row.id not in exclude)
    heading = "Most depended on (line, name, users)"
    return Block(
        f"{counted(totals.symbols - totals.files, 'symbol')} in {counted(totals.files, 'file')}",
        [Section(heading, rows, total, [(ALL, 1)], "used symbol", "a larger budget, or impact outline PATH")],
    )


def _row(symbol: SymbolRow, users: int) -> Row:
    signature = declared(symbol.name, symbol.signature, _LONGEST_SIGNATURE)
    return Row(f"{symbol.line} {named(symbol.qualified_name)} {users}{signature}", symbol.path, symbol.line)
