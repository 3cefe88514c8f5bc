"""Every direct user of a symbol, best first. A summary keeps only the best few, and an edit needs them all."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from ...graph.model import CLAIMED, Key, Kind, Role, SymbolRow, Use
from ...graph.store import among
from ..pages.page import Row
from ..pages.quoting import named, quoted
from ..pages.rows import continued, doubt
from ..snapshot import Snapshot

_FURTHER_LINES = 12
_USERS_IN_A_ROW = 10
_PLAIN = (Use.CALL, Use.INSTANTIATE, Use.REFERENCE, Use.IMPORT, Use.OVERRIDE)  # the line or the heading says it
_SITES = """SELECT s.qualified_name, s.roles & {test} <> 0, e.path, e.line, e.kind, e.confidence, e.source, e.target
            FROM ({edges}) e JOIN symbols s ON s.key = e.source WHERE e.confidence >= {claimed}"""


class User(NamedTuple):
    name: str
    in_test: bool
    path: str
    line: int  # of its surest use
    kind: str
    confidence: float
    key: Key
    target: Key
    lines: list[int]  # of its other uses


class Users(NamedTuple):
    direct: list[User]
    overrides: list[User]
    imports: list[User]  # in files that do nothing else with it
    bases: list[SymbolRow]  # what it overrides


def users_of(snapshot: Snapshot, symbol: SymbolRow) -> Users:
    if symbol.kind == Kind.MODULE:
        inside = "SELECT * FROM edges WHERE path <> $1 AND target IN (SELECT key FROM symbols WHERE path = $1)"
        sites = _sites(snapshot, inside, symbol.path)
        return _sorted_out([each for each in sites if each.kind != Use.OVERRIDE], [], [], symbol)
    sites = _sites(snapshot, f"SELECT * FROM edges WHERE target = {symbol.key:d}")
    if symbol.kind not in (Kind.METHOD, Kind.PROPERTY, Kind.FIELD, Kind.FUNCTION):
        return _sorted_out(sites, [], [], symbol)
    if slots := {slot for (slot,) in snapshot.database.rows("SELECT slot FROM slots WHERE symbol = ?", symbol.key)}:
        dispatched = f"""SELECT e.* REPLACE (round(e.confidence * s.confidence, 2) AS confidence)
                         FROM edges e JOIN slots s USING (slot)
                         WHERE e.slot IN {among(slots)} AND s.symbol = $1 AND e.target <> $1 AND e.source <> $1"""
        sites += _sites(snapshot, dispatched, symbol.key)
    own = [each for each in sites if each.kind == Use.OVERRIDE and each.target == symbol.key]
    uses = [each for each in sites if each.kind != Use.OVERRIDE]
    return _sorted_out(uses, _with_theirs(snapshot, own, symbol), _bases(snapshot, symbol) if slots else [], symbol)


def _sites(snapshot: Snapshot, edges: str, *parameters: object) -> list[User]:
    query = _SITES.format(test=Role.TEST_CODE, edges=edges, claimed=CLAIMED)
    return [User._make((*row, [])) for row in snapshot.database.rows(query, *parameters)]


def _with_theirs(snapshot: Snapshot, overrides: list[User], symbol: SymbolRow) -> list[User]:
    """An override of an override must follow a change of signature too."""
    found, seen = list(overrides), {symbol.key}
    while keys := {each.key for each in found} - seen:
        seen |= keys
        further = _sites(snapshot, f"SELECT * FROM edges WHERE target IN {among(keys)} AND kind = $1", Use.OVERRIDE)
        found += [each for each in further if each.key not in seen]
    return found


def _bases(snapshot: Snapshot, symbol: SymbolRow) -> list[SymbolRow]:
    query = "SELECT target FROM edges WHERE source = ? AND kind = ? AND confidence >= ?"
    keys = {key for (key,) in snapshot.database.rows(query, symbol.key, Use.OVERRIDE, CLAIMED)}
    return sorted(snapshot.symbols(keys).values(), key=lambda row: row.id)


def _sorted_out(sites: list[User], overrides: list[User], bases: list[SymbolRow], symbol: SymbolRow) -> Users:
    direct = _merged((each for each in sites if each.kind != Use.IMPORT), symbol)
    used_in = {each.path for each in (*direct, *overrides)}
    imports = _merged((each for each in sites if each.path not in used_in), symbol)
    return Users(direct, _merged(overrides, symbol), imports, bases)


def _merged(sites: Iterable[User], symbol: SymbolRow) -> list[User]:
    def rank(each: User) -> tuple[object, ...]:
        is_indirect = each.target != symbol.key and symbol.kind != Kind.MODULE
        return each.in_test, is_indirect, bool(doubt(each.confidence)), each.kind == Use.REFERENCE, each[2:8]

    users: dict[Key, User] = {}
    for site in sorted(sites, key=rank):
        users.setdefault(site.key, site).lines.append(site.line)
    return list(users.values())


def user_rows(snapshot: Snapshot, users: Iterable[User], symbol: SymbolRow) -> Iterator[Row]:
    for user in users:
        others = sorted(set(user.lines) - {user.line})
        lines = ",".join(map(str, [user.line, *others[:_FURTHER_LINES]])) + ",..." * (len(others) > _FURTHER_LINES)
        is_indirect = user.target != symbol.key and symbol.kind != Kind.MODULE and user.kind != Use.OVERRIDE
        how = f" ({user.kind})" * (user.kind not in _PLAIN) + " (via base)" * is_indirect + doubt(user.confidence)
        name = f" {named(user.name)}" if user.name else ""
        source = quoted(continued(snapshot, user.path, user.line))
        yield Row(f"{lines}{name}{how}{source}", user.path, user.line)


def line_rows(users: Sequence[User]) -> Iterator[Row]:
    """Only where they are, at a tenth of the cost."""
    by_path: dict[str, list[User]] = {}
    for user in users:
        by_path.setdefault(user.path, []).append(user)
    for path, inside in by_path.items():
        inside.sort(key=lambda user: user.line)
        for start in range(0, len(inside), _USERS_IN_A_ROW):
            group = inside[start : start + _USERS_IN_A_ROW]
            lines = sorted({line for user in group for line in user.lines})
            yield Row(",".join(map(str, lines)), path, lines[0], weight=len(group))
