"""A `.proto` file. Its messages, fields, services and RPCs are symbols, and an RPC with an HTTP rule is a route too."""

import re

from ...graph.model import Kind
from ..channels.clients import METHODS
from ..channels.routes import route_name, route_posting
from ..contracts.schemas import Format, SchemaBuilder, plain
from ..facts import FileFacts, Parameter, ParameterKind
from ..facts.builder import Draft, FactsBuilder
from ..facts.expressions import UNKNOWN, Expr
from ..languages.base.page import Page
from .protobuf_syntax import Block, Field, Malformed, Rpc, Word, parse

SCALARS = re.compile(r"double|float|(?:[us]?int|s?fixed)(?:32|64)|bool|string|bytes")
_PACKAGES = ("go_package", "java_package", "java_outer_classname", "csharp_namespace")
_HTTP_RULE = re.compile(rf"google\.api\.http\.(?:additional_bindings\.)?({'|'.join(METHODS)})")
_CAPTURE = re.compile(r"\{[\w.]+=([^}]*)\}")  # `{name=shelves/*}` stands for `shelves/*`


def read(name: str, text: str) -> FileFacts:
    page = Page(FactsBuilder(), text)
    try:
        whole = parse(text)
    except Malformed as error:
        page.fail(error.offset, f"not valid protobuf: {error}")
    else:
        _Reader(page, whole).read(whole, whole.name.text, whole.name.text, "")
    return page.builder.finish()


class _Reader:
    def __init__(self, page: Page, whole: Block) -> None:
        homes = [whole.name.text, *(value for name, value in whole.options if name in _PACKAGES)]
        self._page, self._schema = page, SchemaBuilder(page.builder, Format.PROTOBUF, homes)

    def read(self, outer: Block, owner: Draft | str, scope: str, prefix: str) -> None:
        """`prefix` has the names of the messages around, with which Go and TypeScript name a nested one."""
        for block in outer.blocks:
            name, point = block.name.text, self._page.point
            kind = Kind.SERVICE if block.keyword == "service" else Kind.SCHEMA
            heading, names = f"{block.keyword} {name}", {prefix + name, name}
            draft = self._schema.declare(
                name, kind, point(block.name.offset), point(block.end).row, owner, heading, global_names=sorted(names)
            )
            inner = f"{scope}.{name}".lstrip(".")
            self.read(block, draft, inner, prefix + name)
            for field in block.fields:
                self._field(field, block, draft, inner, prefix)
            for rpc in block.rpcs:
                self._rpc(rpc, draft, inner)

    def _field(self, field: Field, block: Block, owner: Draft, scope: str, prefix: str) -> None:
        name, at, written = field.name.text, self._page.point(field.name.offset), type_of(field)
        if field.type is None:
            # Go puts the message's or the enum's name before a value. TypeScript and C# take that of the enum off.
            names, others = (
                [name, (prefix or block.name.text) + name],
                [plain(name).removeprefix(plain(block.name.text)) or name],
            )
        else:
            names, others = [prefix + block.name.text + name] if field.oneof else [], []
        heading = f"{written} {name} = {field.number}"
        draft = self._schema.declare(
            name, Kind.SCHEMA_FIELD, at, at.row, owner, heading, type=written, global_names=names, other_names=others
        )
        if field.type:
            draft.declared = self._type(draft, field.type, scope)

    def _rpc(self, rpc: Rpc, service: Draft, scope: str) -> None:
        name, point, builder = rpc.name.text, self._page.point, self._page.builder
        request, response = (
            f"({'stream ' * is_stream}{each.text})"
            for is_stream, each in zip(rpc.streams, (rpc.request, rpc.response), strict=True)
        )
        written = f"{request} returns {response}"
        draft = self._schema.declare(
            name,
            Kind.OPERATION,
            point(rpc.name.offset),
            point(rpc.end).row,
            service,
            f"rpc {name}{written}",
            type=written,
        )
        draft.parameters = [
            Parameter("request", ParameterKind.POSITIONAL_ONLY, False, self._type(draft, rpc.request, scope))
        ]
        draft.declared, draft.entry_point = self._type(draft, rpc.response, scope), f"rpc {service.name}.{name}"
        rules = [
            (rule[1], _CAPTURE.sub(r"\1", value))
            for option, value in rpc.options
            if (rule := _HTTP_RULE.fullmatch(option))
        ]
        for method, address in (("post", f"/{scope}/{name}"), *rules):
            address = re.sub(r"(?<!\*)\*(?!\*)", "{}", address)  # one star is one segment
            builder.offer(*route_posting(draft.qualified_name, route_name([method], address), address))

    def _type(self, user: Draft, written: Word, scope: str) -> Expr:
        if SCALARS.fullmatch(written.text):
            return UNKNOWN
        return self._schema.use_type(user, written.text, self._page.point(written.offset), scope)


def type_of(field: Field) -> str:
    written = field.type.text if field.type else ""
    return f"map<{field.key}, {written}>" if field.key else f"{field.label} {written}".strip()
