"""What a change would break in a client that is deployed already, and so is built from the old contracts."""

import re
from collections.abc import Iterator

from ...graph.model import Kind, Role, SymbolRow, key_of, symbol_id
from ...indexer.channels.addresses import shape_of
from ...indexer.channels.mounts import MOUNTS
from ...indexer.channels.routes import full_routes, route_name, routers_left_out
from ...indexer.contracts.schemas import SCHEMAS, TERMS, Format, Term
from ...indexer.contracts.sql.steps import STEPS
from ...indexer.folders import is_elsewhere, suffix_of
from ...indexer.pipeline.versions.version import Version
from ..answers import ApiBreak
from ..comparison.compared import Compared
from ..comparison.contracts import is_schema
from ..comparison.prefixes import lost_in_text
from ..migrations import is_migration
from .openapi import document_breaks
from .protobuf import wire_breaks

_Terms = dict[str, tuple[Term, str]]


def deployed_breaks(compared: Compared) -> Iterator[ApiBreak]:
    before, after = compared.before, compared.after
    unread = [path for path in compared.unread if is_schema(before, after, path)]
    for path in unread:
        reason = f"{path} could not be compared: {compared.unread[path].reason}"
        yield ApiBreak(name=path, kind="unreadable", reason=reason, symbol=path, path=path, line=1)
    paths = [path for path in compared.changed if path not in unread and not _is_for_tests(compared, path)]
    yield from wire_breaks(before, after, [path for path in paths if suffix_of(path) == ".proto"])
    yield from _of_graphql(compared, _terms(before, paths), _terms(after, paths))
    for path in _documents(compared, paths):
        yield from document_breaks(before, after, path)
    yield from _of_routes(compared, paths)
    yield from _of_tables(compared)


def has_grown(compared: Compared) -> bool:
    added = (each.row for each in compared.edits if each.change == "added" and not each.row.roles & Role.TEST_CODE)
    return any(row.kind in (Kind.SCHEMA, Kind.SCHEMA_FIELD, Kind.OPERATION) or "/" in row.entry_point for row in added)


def _is_for_tests(compared: Compared, path: str) -> bool:
    version = compared.before if path in compared.before.digests else compared.after
    return (
        path not in version.digests
        or version.view.file(path).is_test
        or bool(re.search(r"(?:^|/)(?:testdata|fixtures)/", path))
    )


def _documents(compared: Compared, paths: list[str]) -> list[str]:
    """Those of OpenAPI that may differ. Any YAML or JSON that changed may be a part of one."""
    after, suffixes = compared.after, (".yaml", ".yml", ".json")
    homes = {path for path, _ in SCHEMAS.offers(after.view, "") if path.endswith(suffixes) and not is_elsewhere(path)}
    is_touched = any(path.endswith(suffixes) for path in paths)
    return sorted(
        path
        for path in homes
        if is_touched and not _is_for_tests(compared, path) and (path in paths or "$ref" in after.text(path))
    )


def _terms(version: Version, paths: list[str]) -> _Terms:
    files = (version.view.file(path) for path in paths if path in version.digests)
    return {
        term.name: (term, file.path)
        for file in files
        for _, term in TERMS.offers_in(file.facts)
        if term.format == Format.GRAPHQL
    }


def _of_graphql(compared: Compared, old: _Terms, new: _Terms) -> Iterator[ApiBreak]:
    for name, (was, path) in old.items():
        owner = name.rpartition(".")[0]
        if name in new:
            if what := _changed(was, new[name][0], is_a_type=not owner):
                yield _break(compared.after, *new[name], "declaration", what)
        elif owner in new or not owner:
            yield _break(compared.before, was, path, "removed", "was removed")
    for name, (now, path) in new.items():
        if now.is_required and not (name in old and old[name][0].is_required) and name.rpartition(".")[0] in old:
            yield _break(compared.after, now, path, "requirement", "must now be given")


def _changed(was: Term, now: Term, is_a_type: bool) -> str:
    if is_a_type:  # it lists the members of a union, or its interfaces
        lost = set() if now.is_input else set(was.type.split(", ")) - {"", *now.type.split(", ")}
        return f"has lost `{min(lost)}`" if lost else ""
    # A client can give to what is looser than it expects, and take from what is stricter.
    loose, strict = (now.type, was.type) if now.is_input else (was.type, now.type)
    fits = re.fullmatch(re.sub(r"(?<=[\w\]])(?=\\\]|$)", "!?", re.escape(loose)), strict)
    return "" if fits else f"is now `{now.type}`, and was `{was.type}`"


def _break(version: Version, term: Term, path: str, kind: str, what: str) -> ApiBreak:
    line, symbol = version.view.file(path).facts.places[term.symbol].line, symbol_id(path, term.symbol)
    return ApiBreak(name=term.name, kind=kind, reason=f"`{term.name}` {what}", symbol=symbol, path=path, line=line)


def _of_routes(compared: Compared, paths: list[str]) -> Iterator[ApiBreak]:
    """A change to a prefix, or to a constant that is one, moves the routes of files that are as they were."""
    before, after = compared.before, compared.after
    mounted = {path for version in (before, after) for path, _ in MOUNTS.offers(version.view, "")}
    others = (
        {path for path in before.unlike_index() | after.unlike_index() if not is_elsewhere(path)} if mounted else set()
    )
    files = sorted({*paths, *others} - compared.unread.keys())
    old, new = _routes(before, files), _routes(after, files)
    shapes = {shape for _, shape in new}
    for (method, shape), (name, row) in old.items():
        kept = new.get((method, shape)) or new.get(("", shape))
        is_served = (
            not _is_left_out(after, kept[1]) or _is_left_out(before, row) if kept else not method and shape in shapes
        )
        if not is_served:
            yield ApiBreak(
                name=name, kind="removed", reason=f"`{name}` is gone", symbol=row.id, path=row.path, line=row.line
            )
    for path, written, is_prefix in lost_in_text(compared):
        if path in paths:
            reason = f"`{written}{'/*' * is_prefix}` is gone"
            yield ApiBreak(name=written, kind="removed", reason=reason, symbol=path, path=path, line=1)


def _is_left_out(version: Version, row: SymbolRow) -> bool:
    route = version.view.symbol(row.id)
    return bool(route and routers_left_out(version.linker.evaluator, route))


def _routes(version: Version, paths: list[str]) -> dict[tuple[str, str], tuple[str, SymbolRow]]:
    """By their methods and the shapes of their addresses. The address that an RPC has by its name is told with that."""
    present, evaluator = [path for path in paths if path in version.digests], version.linker.evaluator
    rows = {row.id: row for row in version.symbols(present) if not row.roles & Role.TEST_CODE}
    offered = [
        (rows.get(symbol_id(path, symbol)), *rest)
        for path in present
        for symbol, *rest in full_routes(evaluator, version.view.file(path))
    ]
    by_path = set(rows.values()).difference(row for row, *_ in offered)  # as Next.js has them
    offered += [
        (row, *row.entry_point.rpartition(" ")[::2])
        for row in sorted(by_path)
        if re.match(r"(?:[A-Z|]+ )?/", row.entry_point)
    ]
    return {
        (method, shape_of(address)): (route_name([method], address), row)
        for row, methods, address in offered
        if row and not (row.entry_point.startswith("rpc ") and address.endswith(f"/{row.name}"))
        for method in methods.split("|")
    }


def _of_tables(compared: Compared) -> Iterator[ApiBreak]:
    """The old code runs on while a migration is applied."""
    before = compared.before
    gone = {
        each.row.key: each.row
        for each in compared.edits
        if each.change == "removed" and each.row.kind in (Kind.TABLE, Kind.COLUMN)
    }
    gone = {key: row for key, row in gone.items() if row.parent not in gone}
    paths = before.readers([key_of(STEPS.key(""))]) | before.replaced if gone else set()
    users = before.resolve(
        [
            path
            for path in paths
            if not is_migration(path) and path in before.digests and not before.view.file(path).is_test
        ]
    )
    edges = (edge for each in users for edge in each.edges if edge.target in gone)
    for name, edge in {gone[edge.target].qualified_name.partition("#")[0]: edge for edge in edges}.items():
        row = gone[edge.target]
        reason = f"the {row.kind} `{name}` is gone, and the version before uses it at {edge.path}:{edge.line}"
        yield ApiBreak(name=name, kind="removed", reason=reason, symbol=row.id, path=row.path, line=row.line)
