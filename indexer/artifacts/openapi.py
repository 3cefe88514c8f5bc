"""An OpenAPI or Swagger document. Its operations are routes, and its schemas and their properties are symbols."""

import re
from collections.abc import Iterator
from urllib.parse import unquote

from yaml import Node

from ...graph.model import Kind
from ..channels.clients import METHODS
from ..channels.routes import route_name, route_posting
from ..contracts.handlers import ADDRESS, BARE_ADDRESS
from ..contracts.schemas import Format, SchemaBuilder
from ..facts import Parameter, ParameterKind
from ..facts.builder import Draft, FactsBuilder
from ..facts.expressions import UNKNOWN, Expr
from .yaml_tree import at, entries, items, last_row_of, point_of, text_of

_DEEPEST = 8  # of objects within objects


def is_document(root: Node) -> bool:
    """Or a part of one that holds its schemas."""
    is_whole = (text_of(at(root, "openapi")) or text_of(at(root, "swagger")))[:1].isdigit()
    return is_whole or bool(entries(at(root, "components", "schemas")))


def read_document(builder: FactsBuilder, root: Node) -> None:
    _Document(builder, root).read()


class _Document:
    def __init__(self, builder: FactsBuilder, root: Node) -> None:
        self._builder, self._root = builder, root
        self._schema = SchemaBuilder(builder, Format.OPENAPI, [text_of(at(root, "info", "title"))])
        self._read: set[int] = set()  # an alias may put one schema in many places

    def read(self) -> None:
        for key, node in (*entries(at(self._root, "components", "schemas")), *entries(at(self._root, "definitions"))):
            name = key.value
            draft = self._schema.declare(
                name, Kind.SCHEMA, point_of(key), last_row_of(node), "", f"schema {name}", global_names=[name]
            )
            draft.bases += filter(None, self._describe(draft, node, _DEEPEST))
        servers = (text_of(at(each, "url")) for each in items(at(self._root, "servers")))
        base = re.sub(
            r"^(?:\w+:)?//[^/]*|^\{\w+\}", "", text_of(at(self._root, "basePath")) or next(servers, "")
        ).rstrip("/")
        for path, item in entries(at(self._root, "paths")):
            if reference := at(item, "$ref"):
                self._schema.use_type(self._builder.module, text_of(reference), point_of(reference))
            for method, operation in entries(item):
                if method.value in METHODS:
                    self._operation(method, base, path.value, operation, items(at(item, "parameters")))

    def _operation(self, method: Node, base: str, path: str, node: Node, shared: list[Node]) -> None:
        builder, route = self._builder, route_name([method.value], path)
        name = text_of(at(node, "operationId"))
        parameters = [self._followed(each) for each in (*shared, *items(at(node, "parameters")))]
        body = self._followed(at(node, "requestBody"))
        required = [
            text_of(at(each, "name")) for each in parameters if is_required(each) and text_of(at(each, "in")) != "path"
        ]
        needs = ", ".join(sorted(required) + ["a body"] * is_required(body))
        draft = self._schema.declare(
            name or route,
            Kind.OPERATION,
            point_of(method),
            last_row_of(node),
            "",
            route + (f" with {needs}" if needs else ""),
            type=needs and f"needs {needs}",
            global_names=[name or route],
        )
        draft.entry_point = route
        for member, address in ((ADDRESS, base + path), (BARE_ADDRESS, path)):
            builder.add_member(draft.qualified_name, member, builder.string(route_name([method.value], address)))
            builder.offer(*route_posting(draft.qualified_name, route, address))
        responses = (
            self._followed(each) for code, each in entries(at(node, "responses")) if str(code.value).startswith("2")
        )
        given = builder.union(
            each
            for response in responses
            for schema in schemas_in(response)
            for each in self._describe(draft, schema, _DEEPEST)
        )
        draft.declared = builder.union(
            [given, draft.expr]
        )  # an object that is written in place has its properties here
        bodies = [body, *(each for each in parameters if text_of(at(each, "in")) == "body")]
        taken = (
            each
            for one in bodies
            for schema in schemas_in(one)
            for each in self._describe(draft, schema, _DEEPEST, True)
        )
        draft.parameters = [Parameter("body", ParameterKind.POSITIONAL_ONLY, True, builder.union(taken))]

    def _followed(self, node: Node | None) -> Node | None:
        """A parameter, a body or a response that this document declares elsewhere."""
        reference = text_of(at(node, "$ref"))
        return pointed_at(self._root, reference[1:]) if reference.startswith("#/") else node

    def _describe(self, owner: Draft, node: Node | None, depth: int, is_input: bool = False) -> Iterator[Expr]:
        """Declares the properties that a schema spells out, and gives the schemas that it refers to."""
        if node is None or not depth or id(node) in self._read:
            return
        self._read.add(id(node))
        if reference := at(node, "$ref"):
            yield self._schema.use_type(owner, text_of(reference), point_of(reference))
        required = {text_of(each) for each in items(at(node, "required"))}
        for key, value in entries(at(node, "properties")):
            name, written = key.value, _type_of(value, _DEEPEST)
            heading = f"{name}{'' if name in required else '?'}: {written}"
            field = self._schema.declare(
                name,
                Kind.SCHEMA_FIELD,
                point_of(key),
                last_row_of(value),
                owner,
                heading,
                type=written,
                is_required=name in required,
                is_input=is_input,
            )
            referred = list(self._describe(field, value, depth - 1, is_input))
            has_own = field.qualified_name in self._builder.facts.members
            field.declared = (
                self._builder.union([*referred, field.expr] if has_own else referred)
                if referred or has_own
                else UNKNOWN
            )
        for part in (
            at(node, "items"),
            *(each for key in ("allOf", "oneOf", "anyOf") for each in items(at(node, key))),
        ):
            yield from self._describe(owner, part, depth - 1, is_input)


def pointed_at(root: Node | None, pointer: str) -> Node | None:
    return at(root, *(unquote(each).replace("~1", "/").replace("~0", "~") for each in pointer.split("/")[1:]))


def is_required(node: Node | None) -> bool:
    return text_of(at(node, "required")).lower() == "true"


def schemas_in(node: Node | None) -> list[Node | None]:
    return [at(node, "schema"), *(at(each, "schema") for _, each in entries(at(node, "content"))[:1])]


def _type_of(node: Node | None, depth: int) -> str:
    if reference := text_of(at(node, "$ref")):
        return reference.rpartition("/")[2]
    if not depth:
        return "any"
    if item := at(node, "items"):
        return f"{_type_of(item, depth - 1)}[]"
    options = [_type_of(each, depth - 1) for key in ("allOf", "oneOf", "anyOf") for each in items(at(node, key))]
    options += [text_of(each) for each in items(at(node, "type")) or [at(node, "type")] if text_of(each)]
    return " | ".join(sorted({*options, *["null"] * (text_of(at(node, "nullable")) == "true")})) or "any"
