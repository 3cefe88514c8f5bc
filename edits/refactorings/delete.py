"""Removes a symbol that nothing uses, with its imports and the imports that only it needed."""

import functools
from collections import defaultdict

from tree_sitter import Node

from ...graph.model import EdgeRow, Kind, SymbolRow, Use
from ...indexer.languages.base.trees import ancestors, children
from ...indexer.sources.kinds import is_source
from ...indexer.text import as_quoted, line_of
from ...queries.answers import Mention
from ...queries.blind_spots import is_exported
from ...queries.lookup import resolve
from ...queries.snapshot import Snapshot
from ...queries.survey.unseen_uses import UnseenUse, UnseenUses
from ...queries.tree import Tree
from ...queries.wording import counted
from ..errors import EditRefused
from ..workspace import Workspace
from . import leftovers
from .declarations import declaring_names, names_its_file, statement_of
from .family import Family, family_of
from .imports import drop_items, import_item_at, unused_imports
from .migrations import note_stored
from .refactoring import Refactoring
from .removal import extent, remove_statements
from .source import SourceBuffer, position

_MOST_PLACES = 20


def delete(snapshot: Snapshot, workspace: Workspace, symbol: str) -> None:
    refactoring, row = Refactoring(snapshot, workspace), resolve(snapshot, symbol)
    inside = _inside(snapshot, row)
    imports = _check_unused(refactoring, row, inside)
    statements: dict[str, list[Node]] = defaultdict(list)
    items: dict[str, list[Node]] = defaultdict(list)
    own = [] if row.kind == Kind.MODULE else _statements(refactoring, row)
    statements[row.path] += own
    _check_unseen_uses(refactoring, row, inside)
    for edge in imports:
        source = refactoring.source(edge.path)
        item, statement = _import_at(source, source.token(edge.line, edge.byte))
        items[edge.path] += [item] if item else []
        statements[edge.path] += [statement] if statement else []
    if own:
        source = refactoring.source(row.path)
        items[row.path] += unused_imports(refactoring, source, [extent(source, each, True) for each in own])
    for path in {*statements, *items} - ({row.path} if row.kind == Kind.MODULE else set()):
        source = refactoring.source(path)
        remove_statements(source, {*statements[path], *drop_items(source, set(items[path]))}, own)
    if row.kind != Kind.MODULE:
        _note_what_is_left(refactoring, row, inside)
    refactoring.finish()
    if row.kind == Kind.MODULE or _is_all_of_its_file(snapshot, row, inside):
        workspace.write(row.path, None)


def _is_all_of_its_file(snapshot: Snapshot, symbol: SymbolRow, inside: list[SymbolRow]) -> bool:
    """Only where a file is named after its type. Another language may import an empty one."""
    if not names_its_file(symbol):
        return False
    others = set(snapshot.graph.symbols.in_files([symbol.path]).declared().rows()).difference(inside)
    return all(each.kind == Kind.NAMESPACE for each in others)


def _inside(snapshot: Snapshot, symbol: SymbolRow) -> list[SymbolRow]:
    """The symbol, and those that go with it."""
    rows = sorted(snapshot.graph.symbols.in_files([symbol.path]).rows(), key=lambda row: row.line)
    if symbol.kind == Kind.MODULE:
        return rows
    found = [symbol]
    for each in found:
        found += [row for row in rows if row.parent == each.key and symbol.first_line <= row.line <= symbol.last_line]
    return found


def _check_unused(refactoring: Refactoring, symbol: SymbolRow, inside: list[SymbolRow]) -> list[EdgeRow]:
    """Gives its imports."""
    graph, keys = refactoring.snapshot.graph, {each.key for each in inside}
    edges = [each for each in graph.edges.reaching(symbol.key, keys).rows() if each.source not in keys]
    own_lines = range(_first_line(refactoring, symbol), symbol.last_line + 1)
    edges = [each for each in edges if each.path != symbol.path or each.line not in own_lines]
    uses = {each[:2] for each in edges if each.kind != Use.IMPORT or not is_source(each.path)}
    if uses:
        raise refactoring.refusal(
            f"`{symbol.qualified_name or symbol.path}` is still used in {counted(len(uses), 'place')}", uses
        )
    bases = graph.edges.by([symbol.key]).of_kind(Use.OVERRIDE).claimed().targets()
    if required := [(row.path, row.line) for row in bases.members_of(graph.symbols.of_kind(Kind.INTERFACE)).rows()]:
        raise refactoring.refusal(f"an interface requires `{symbol.qualified_name}`", required, "definition")
    return edges


def _first_line(refactoring: Refactoring, symbol: SymbolRow) -> int:
    """With the comment above it, which goes too, and may hold an example that uses it."""
    if symbol.kind == Kind.MODULE:
        return symbol.first_line
    source = refactoring.source(symbol.path)
    start, _ = extent(source, statement_of(source, declaring_names(source, symbol)[0]), with_comments=True)
    return min(symbol.first_line, source.code.count(b"\n", 0, start) + 1)


def _statements(refactoring: Refactoring, symbol: SymbolRow) -> list[Node]:
    source = refactoring.source(symbol.path)
    statements = [statement_of(source, name) for name in declaring_names(source, symbol)]
    statement = statements[0]
    if source.deleting.counts_by_position(statement):
        raise EditRefused(
            f"other code counts on the position of `{symbol.qualified_name}`, so it must be removed by hand"
        )
    others = [
        name
        for name, place in source.file.facts.places.items()
        if name != symbol.qualified_name
        and place.parent == source.file.facts.places[symbol.qualified_name].parent
        and statement.start_byte <= source.offset(place.line, place.byte) < statement.end_byte
        and name
    ]
    is_listed = statement.parent is not None and any(each.type == "," for each in statement.parent.children)
    starts_line = not source.code[source.line_start(statement.start_byte) : statement.start_byte].strip()
    covers = position(statement)[0] <= symbol.line and statement.end_point[0] + 1 >= symbol.line
    is_part = statement.type.endswith(("pattern", "_list", "attribute", "parameter"))
    if others or is_part or not covers or (is_listed and not starts_line):
        raise EditRefused(f"`{symbol.qualified_name}` has no statement of its own, so it must be removed by hand")
    return statements


def _import_at(source: SourceBuffer, token: Node) -> tuple[Node | None, Node | None]:
    """The item of a list that has to go, or else the statement."""
    if item := import_item_at(source, token):
        return item, None
    for node in (token, *ancestors(token)):
        parent = node.parent
        if parent is not None and parent.type in ("list", "tuple", "expression_list", "object", "object_pattern"):
            is_last = parent.type == "object_pattern" and len(children(parent)) == 1
            if not is_last:
                return node, None
        if node.type.endswith(("statement", "declaration")):
            return None, node
    return None, None


def _check_unseen_uses(refactoring: Refactoring, symbol: SymbolRow, inside: list[SymbolRow]) -> None:
    """Of a file, any name that it declares at its top may be used."""
    rows = [symbol, *(each for each in inside if symbol.kind == Kind.MODULE and each.parent == symbol.key)]
    doubts = UnseenUses(refactoring.snapshot, rows)
    found = [doubt for row in rows for doubt in doubts.about(row)]
    # The strings and comments that go with it use nothing afterwards.
    declared, going = {row.line for row in rows}, range(_first_line(refactoring, symbol), symbol.last_line + 1)
    found = [each for each in found if each.path != symbol.path or each.line not in going or each.line in declared]
    if likely := [each for each in found if not each.is_faint]:
        reasons = "; ".join(list(dict.fromkeys(each.reason for each in likely))[:3])
        raise EditRefused(
            f"`{symbol.qualified_name or symbol.path}` may still be used: {reasons}. If it is not, remove it by hand",
            _places(refactoring.snapshot, likely),
        )
    for each in found:
        refactoring.warn(each.reason, each.path, each.line)


def _places(snapshot: Snapshot, doubts: list[UnseenUse]) -> list[Mention]:
    """Their files may be too large for an edit to read."""
    lines = functools.cache(Tree(snapshot).lines)
    return [
        Mention(path=path, line=line, kind="reference", text=as_quoted(line_of(lines(path), line)))
        for path, line in list(dict.fromkeys((each.path, each.line) for each in doubts))[:_MOST_PLACES]
    ]


def _note_what_is_left(refactoring: Refactoring, symbol: SymbolRow, inside: list[SymbolRow]) -> None:
    guesses = family_of(refactoring.snapshot, symbol).guesses
    keys = {each.key for each in inside}
    alone = Family([symbol], [], [each for each in guesses if each.target == symbol.key and each.source not in keys])
    leftovers.note_guesses(refactoring, alone)
    for each in leftovers.spellings(refactoring, symbol):
        if each.kind == "reference":
            refactoring.warn("a macro may make the name mean it", *each)
        else:
            refactoring.review(*each)
    note_stored(refactoring, symbol)
    if is_exported(refactoring.snapshot, symbol):
        reason = "it is exported, so code outside the repository may use it"
        refactoring.workspace.warnings.append(f"{reason}: {symbol.path}:{symbol.line}")
