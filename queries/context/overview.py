"""A map of the repository: its most depended-on symbols, as signatures."""

from __future__ import annotations

from collections.abc import Collection

from ...graph.model import CLAIMED, Kind, Role, SymbolRow, Use
from ..pages.page import ALL, Block, Row, Section
from ..pages.quoting import named
from ..pages.rows import declared
from ..snapshot import Snapshot
from ..wording import counted

_LONGEST_SIGNATURE = 120

# Spread counts for more than volume: a helper that one file calls a hundred times is no landmark. Tests count for
# little, but they are all the users that the top of a library has.
_RANKED = f"""
    SELECT s.*, users, count(*) OVER () FROM symbols s JOIN (
      SELECT target, count(DISTINCT source) AS users,
             count(DISTINCT e.path) FILTER (u.roles & {Role.TEST_CODE} = 0) AS spread, count(DISTINCT e.path) AS files
      FROM edges e JOIN symbols u ON u.key = e.source
      WHERE confidence >= {CLAIMED} AND e.kind <> '{Use.IMPORT}' AND source <> target GROUP BY target) ON key = target
    WHERE roles & {Role.TEST_CODE} = 0 AND kind NOT IN ('{Kind.MODULE}', '{Kind.FIELD}')
      AND NOT (starts_with(name, '__') AND ends_with(name, '__'))
    ORDER BY 9 * spread + files DESC, users DESC, path, line, qualified_name LIMIT ?"""


def overview(snapshot: Snapshot, budget: int, exclude: Collection[str]) -> Block:
    ranked = snapshot.database.rows(_RANKED, min(budget // 6 + len(exclude), 1_000_000))
    [(files, symbols)] = snapshot.database.rows(
        "SELECT count(DISTINCT path), count(*) FILTER (kind <> ?) FROM symbols", Kind.MODULE
    )
    rows = (_row(row, users) for *fields, users, _ in ranked if (row := SymbolRow(*fields)).id not in exclude)
    heading, total = "Most depended on (line, name, users)", ranked[0][-1] if ranked else 0
    return Block(
        f"{counted(symbols, 'symbol')} in {counted(files, 'file')}",
        [Section(heading, rows, total, [(ALL, 1)], "used symbol", "a larger budget, or impact outline PATH")],
    )


def _row(symbol: SymbolRow, users: int) -> Row:
    signature = declared(symbol.name, symbol.signature, _LONGEST_SIGNATURE)
    return Row(f"{symbol.line} {named(symbol.qualified_name)} {users}{signature}", symbol.path, symbol.line)
