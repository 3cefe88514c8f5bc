"""Every direct user of a symbol, best first. A summary keeps only the best few, and an edit needs them all."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from ...graph.edges import EdgeSet
from ...graph.model import Key, Kind, SymbolRow, Use
from ..pages.page import Row
from ..pages.quoting import named, quoted
from ..pages.rows import continued, doubt
from ..snapshot import Snapshot

_FURTHER_LINES = 12
_USERS_IN_A_ROW = 10
_PLAIN = (Use.CALL, Use.INSTANTIATE, Use.REFERENCE, Use.IMPORT, Use.OVERRIDE)  # the line or the heading says it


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
    edges = snapshot.graph.edges
    if symbol.kind == Kind.MODULE:
        sites = _sites(edges.into_file(symbol.path))
        return _sorted_out([each for each in sites if each.kind != Use.OVERRIDE], [], [], symbol)
    if symbol.kind not in (Kind.METHOD, Kind.PROPERTY, Kind.FIELD, Kind.FUNCTION):
        return _sorted_out(_sites(edges.to([symbol.key])), [], [], symbol)
    # An override that calls its base's member is not its own user.
    sites = [each for each in _sites(edges.reaching(symbol.key)) if each.target == symbol.key or each.key != symbol.key]
    own = [each for each in sites if each.kind == Use.OVERRIDE and each.target == symbol.key]
    uses = [each for each in sites if each.kind != Use.OVERRIDE]
    bases = edges.by([symbol.key]).of_kind(Use.OVERRIDE).claimed().by_virtual_members().targets().rows()
    return _sorted_out(uses, _with_theirs(edges, own, symbol), sorted(bases, key=lambda row: row.id), symbol)


def _sites(edges: EdgeSet) -> list[User]:
    return [User(*usage, []) for usage in edges.claimed().usages()]


def _with_theirs(edges: EdgeSet, overrides: list[User], symbol: SymbolRow) -> list[User]:
    """An override of an override must follow a change of signature too."""
    found, seen = list(overrides), {symbol.key}
    while keys := {each.key for each in found} - seen:
        seen |= keys
        found += [each for each in _sites(edges.to(keys).of_kind(Use.OVERRIDE)) if each.key not in seen]
    return found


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
        lines = ",".join(map(str, [user.line, *others[:_FURTHER_LINES]]))
        if len(others) > _FURTHER_LINES:
            lines += ",..."
        is_indirect = user.target != symbol.key and symbol.kind != Kind.MODULE and user.kind != Use.OVERRIDE
        kind = "" if user.kind in _PLAIN else f" ({user.kind})"
        how = kind + (" (via base)" if is_indirect else "") + doubt(user.confidence)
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
