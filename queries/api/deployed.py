"""What a change would break in a client that is deployed already, and so is built from the old contracts."""

import re
from collections.abc import Iterator

from ...graph.model import Kind, Role, SymbolRow, key_of, symbol_id
from ...indexer.channels.addresses import shape_of
from ...indexer.channels.mounts import MOUNTS
from ...indexer.channels.routes import full_routes, route_name
from ...indexer.contracts.schemas import TERMS, Format, Term
from ...indexer.contracts.sql.schema import STEPS
from ...indexer.folders import is_elsewhere, suffix_of
from ...indexer.pipeline.versions.version import Version
from ..answers import ApiBreak
from ..comparison.compared import Compared
from ..comparison.contracts import is_schema
from ..migrations import is_migration
from .protobuf import wire_breaks

_Terms = dict[tuple[Format, str], tuple[Term, str]]


def deployed_breaks(compared: Compared) -> Iterator[ApiBreak]:
    before, after = compared.before, compared.after
    unread = [path for path in compared.unread if is_schema(before, after, path)]
    for path in unread:
        reason = f"{path} could not be compared: {compared.unread[path].reason}"
        yield ApiBreak(name=path, kind="unreadable", reason=reason, symbol=path, path=path, line=1)
    paths = [path for path in compared.changed if path not in unread and not _is_for_tests(compared, path)]
    yield from wire_breaks(before, after, [path for path in paths if suffix_of(path) == ".proto"])
    yield from _of_terms(compared, _terms(before, paths), _terms(after, paths))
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


def _terms(version: Version, paths: list[str]) -> _Terms:
    offers = (
        (term, path)
        for path in paths
        if path in version.digests
        for _, term in TERMS.offers_in(version.view.file(path).facts)
    )
    return {(term.format, term.name): (term, path) for term, path in offers if term.format != Format.PROTOBUF}


def _of_terms(compared: Compared, old: _Terms, new: _Terms) -> Iterator[ApiBreak]:
    """Of GraphQL and OpenAPI. An operation is known by its address, and a schema of OpenAPI by what uses it."""
    for key, (was, path) in old.items():
        kind = compared.before.view.file(path).facts.definitions[was.symbol].kind
        owner = was.format, was.name.rpartition(".")[0]
        if key in new:
            if fault := _changed(kind, was, new[key][0]):
                yield _break(compared.after, *new[key], *fault)
        elif owner in new or (was.format == Format.GRAPHQL and not owner[1]):
            yield _break(compared.before, was, path, "removed", "was removed")
    for key, (now, path) in new.items():
        is_given = now.is_input or (now.format == Format.OPENAPI and _is_sent(compared.after, now, path))
        was_required = key in old and old[key][0].is_required
        if now.is_required and is_given and not was_required and (now.format, now.name.rpartition(".")[0]) in old:
            yield _break(compared.after, now, path, "requirement", "must now be given")


def _changed(kind: str, was: Term, now: Term) -> tuple[str, str] | None:
    if kind == Kind.OPERATION:
        needs = [set(filter(None, each.type.removeprefix("needs ").split(", "))) for each in (was, now)]
        return ("parameter-required", f"now needs `{min(needs[1] - needs[0])}`") if needs[1] - needs[0] else None
    # A client can give to what is looser than it expects, and take from what is stricter.
    loose, strict = (now.type, was.type) if now.is_input else (was.type, now.type)
    if was.format == Format.GRAPHQL:
        fits = re.fullmatch(re.sub(r"(?<=[\w\]])(?=\\\]|$)", "!?", re.escape(loose)), strict)
    else:
        fits = loose == "any" or set(strict.split(" | ")) <= set(loose.split(" | "))
    return None if fits or was.type == now.type else ("declaration", f"is now `{now.type}`, and was `{was.type}`")


def _is_sent(version: Version, term: Term, path: str) -> bool:
    """Whether it is a property of a schema that some operation takes as its body."""
    file = version.view.file(path)
    bodies = (
        each.type for one in file.facts.definitions.values() for each in one.parameters if each.type in file.nodes
    )
    taken = (each for body in bodies for each in version.linker.evaluator.lookup(file, body))
    return any(getattr(each, "qualified_name", None) == term.symbol.rpartition(".")[0] for each in taken)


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
    for (method, shape), (name, row) in old.items():
        if (
            (method, shape) not in new
            and ("", shape) not in new
            and not (not method and any(each[1] == shape for each in new))
        ):
            yield ApiBreak(
                name=name, kind="removed", reason=f"`{name}` is gone", symbol=row.id, path=row.path, line=row.line
            )


def _routes(version: Version, paths: list[str]) -> dict[tuple[str, str], tuple[str, SymbolRow]]:
    """By their methods and the shapes of their addresses."""
    found = {}
    present = [path for path in paths if path in version.digests]
    rows = {row.id: row for row in version.symbols(present) if not row.roles & Role.TEST_CODE}
    for path in present:
        for symbol, methods, address in full_routes(version.linker.evaluator, version.view.file(path)):
            row = rows.get(symbol_id(path, symbol))
            if row and not (row.entry_point.startswith("rpc ") and address.endswith(f"/{row.name}")):  # told as an RPC
                found.update(
                    {(each, shape_of(address)): (route_name([each], address), row) for each in methods.split("|")}
                )
    return found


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
    for edge in {edge.target: edge for each in users for edge in each.edges if edge.target in gone}.values():
        row = gone[edge.target]
        name = row.qualified_name.partition("#")[0]
        reason = f"the {row.kind} `{name}` is gone, and the version before uses it at {edge.path}:{edge.line}"
        yield ApiBreak(name=name, kind="removed", reason=reason, symbol=row.id, path=row.path, line=row.line)
