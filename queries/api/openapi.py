"""Changes to an OpenAPI document that break a client of the old one. What is sent counts, not a schema's name."""

import posixpath
from collections.abc import Iterator
from typing import NamedTuple

from yaml import Node

from ...indexer.artifacts.openapi import is_required, pointed_at, schemas_in
from ...indexer.artifacts.yaml_tree import at, documents, entries, items, text_of
from ...indexer.channels.addresses import shape_of
from ...indexer.channels.clients import METHODS
from ...indexer.folders import folder_of, suffix_of
from ...indexer.pipeline.versions.version import Version
from ...indexer.text import Unreadable
from ..answers import ApiBreak

_LONGEST_CHAIN = 20
Fault = tuple[str, str]


class _Part(NamedTuple):
    path: str
    node: Node | None


class _Documents:
    """Those of one version. A `$ref` leads only to a file of the index."""

    def __init__(self, version: Version) -> None:
        self._version, self._roots = version, dict[str, Node | None]()

    def root(self, path: str) -> Node | None:
        if path not in self._roots:
            try:
                self._roots[path] = next(iter(documents(self._version.text(path), suffix_of(path) == ".json")), None)
            except Unreadable:
                self._roots[path] = None
        return self._roots[path]

    def followed(self, path: str, node: Node | None) -> _Part:
        for _ in range(_LONGEST_CHAIN):
            if not (reference := text_of(at(node, "$ref"))):
                break
            written, _, pointer = reference.partition("#")
            path = posixpath.normpath(folder_of(path) + written) if written else path
            node = pointed_at(self.root(path), pointer)
        return _Part(path, node)

    def operations(self, path: str) -> dict[tuple[str, str], tuple[str, _Part, list[_Part]]]:
        """By method and shape of address: its name, itself and its parameters."""
        found = {}
        for address, written in entries(at(self.root(path), "paths")):
            home, item = self.followed(path, written)
            for method, node in (each for each in entries(item) if each[0].value in METHODS):
                parameters = [
                    self.followed(home, each) for one in (item, node) for each in items(at(one, "parameters"))
                ]
                name = f"{method.value.upper()} {address.value}"
                found[method.value, shape_of(address.value)] = name, _Part(home, node), parameters
        return found

    def merged(self, part: _Part) -> list[_Part]:
        """A schema, with those that it is made of."""
        found = [self.followed(*part)]
        for path, node in found:
            inner = (self.followed(path, each) for key in ("allOf", "oneOf", "anyOf") for each in items(at(node, key)))
            found += [each for each in dict.fromkeys(inner) if each not in found]
        return found


def document_breaks(before: Version, after: Version, path: str) -> Iterator[ApiBreak]:
    """Of the operations that both have. One that is gone is told as a route."""
    old, new = _Documents(before), _Documents(after)
    were = old.operations(path)
    for key, (name, operation, parameters) in new.operations(path).items():
        faults = _Comparison(old, new).operations(were[key][1:], (operation, parameters)) if key in were else ()
        line = operation.node.start_mark.line + 1 if operation.node and operation.path == path else 1
        for kind, what in dict.fromkeys(faults):
            yield ApiBreak(name=name, kind=kind, reason=f"`{name}` {what}", symbol=path, path=path, line=line)


class _Comparison:
    def __init__(self, old: _Documents, new: _Documents) -> None:
        self._old, self._new = old, new
        self._seen: set[tuple[Node | None, Node | None, bool]] = set()

    def operations(self, was: tuple[_Part, list[_Part]], now: tuple[_Part, list[_Part]]) -> Iterator[Fault]:
        old, new = (_inputs(documents, *each) for documents, each in ((self._old, was), (self._new, now)))
        for key, (name, part) in new.items():
            if is_required(part.node) and key[0] != "path" and not (key in old and is_required(old[key][1].node)):
                yield "parameter-required", f"now needs `{name}`"
            if key in old:
                yield from self._schemas(_schema(old[key][1]), _schema(part), name, is_sent=True)
        for code, response in entries(at(was[0].node, "responses")):
            if str(code.value).startswith("2") and (kept := at(now[0].node, "responses", code.value)):
                pair = self._old.followed(was[0].path, response), self._new.followed(now[0].path, kept)
                yield from self._schemas(_schema(pair[0]), _schema(pair[1]), "response", is_sent=False)

    def _schemas(self, was: _Part, now: _Part, name: str, is_sent: bool) -> Iterator[Fault]:
        old, new = self._old.merged(was), self._new.merged(now)
        if (key := (old[0].node, new[0].node, is_sent)) in self._seen:
            return
        self._seen.add(key)
        types = _types(old), _types(new)
        # A client can give to what is looser than it expects, and take from what is stricter.
        loose, strict = types[::-1] if is_sent else types
        if loose and not strict <= loose | ({"integer"} if "number" in loose else set()):
            written = [" | ".join(sorted(each)) for each in types]
            yield (
                "parameter-type" if is_sent else "result-type",
                f"has `{name}` as `{written[1]}`, and had `{written[0]}`",
            )
            return
        required = [{text_of(each) for _, node in one for each in items(at(node, "required"))} for one in (old, new)]
        yield from (
            ("requirement", f"now needs `{name}.{each}`") for each in sorted(required[1] - required[0]) if is_sent
        )
        parts = _parts(new)
        for inner, part in _parts(old).items():
            if inner in parts:
                yield from self._schemas(part, parts[inner], name + inner, is_sent)
            else:
                yield "removed", f"no longer has `{name}{inner}`"


def _inputs(
    documents: _Documents, operation: _Part, parameters: list[_Part]
) -> dict[tuple[str, object], tuple[str, _Part]]:
    """Each with its name. One in the path is known by its place."""
    found, in_path = {}, 0
    for each in parameters:
        where, name = (text_of(at(each.node, key)) for key in ("in", "name"))
        found[where, (in_path := in_path + 1) if where == "path" else "" if where == "body" else name] = name, each
    if body := at(operation.node, "requestBody"):
        found["body", ""] = "body", documents.followed(operation.path, body)
    return found


def _schema(holder: _Part) -> _Part:
    """In Swagger a parameter is its own schema."""
    return _Part(holder.path, next(filter(None, schemas_in(holder.node)), holder.node))


def _types(merged: list[_Part]) -> set[str]:
    written = (each for _, node in merged for each in items(at(node, "type")) or [at(node, "type")])
    is_nullable = any(text_of(at(node, "nullable")) == "true" for _, node in merged)
    is_an_object = any(at(node, "properties") for _, node in merged)
    return {*filter(None, map(text_of, written)), *["null"] * is_nullable, *["object"] * is_an_object}


def _parts(merged: list[_Part]) -> dict[str, _Part]:
    """The properties and the items, each under what it adds to a name."""
    found = {
        f".{key.value}": _Part(path, each) for path, node in merged for key, each in entries(at(node, "properties"))
    }
    listed = next((_Part(path, each) for path, node in merged if (each := at(node, "items"))), None)
    return found | ({"[]": listed} if listed else {})
