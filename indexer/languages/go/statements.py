"""Go's declarations and statements. A variable keeps its type, so branches need no attention."""

import re
from collections.abc import Sequence

from msgspec.structs import replace
from tree_sitter import Node

from ....graph.model import Kind
from ...channels import files
from ...facts import MODULE, Mention, Point, Receiver, Trait
from ...facts.builder import Draft
from ...facts.expressions import ITERATE, UNKNOWN, Element, Expr, Free, Import, Self, TypeVariable
from ...facts.scopes import Scope
from ..base.lowering import Lowering
from ..base.parts import nested_scope
from ..base.trees import children, field, only_child, point
from .types import annotation, declare_type_parameters, read_members, read_signature, visibility_of

USUAL_NAME = re.compile(r"(?:.*/)??(?:go-)?([^/.]+)(?:\.v\d+|/v\d+|\.go)?")
_EMBED = re.compile(rb"^[ \t]*//go:embed (.+)", re.MULTILINE)
_RECEIVER = re.compile(r"[(*\s]*(\w+)(?:\[(.*)\])?\)*")


def read_module(low: Lowering, statements: Sequence[Node]) -> None:
    low.visit_all(statements)
    for directive in _EMBED.finditer(low.code):
        row = low.code.count(b"\n", 0, directive.start())
        below = (each for each in low.drafts.values() if each.kind == Kind.VARIABLE and each.at.row > row)
        with low.within(min(below, key=lambda each: each.at, default=None)):
            for pattern in re.finditer(rb'(?:all:)?([^\s"`]+)', directive[1]):
                column = directive.start(1) - directive.start() + pattern.start(1)
                files.embed(low, pattern[1].decode(errors="replace"), Point(row, column))


def on_package_clause(low: Lowering, node: Node) -> None:
    low.facts.package = low.text(only_child(node))


def on_import_spec(low: Lowering, node: Node) -> None:
    path, alias = field(node, "path") or node, low.text(field(node, "name"))
    module = low.text(path)[1:-1]
    low.refer(Mention.IMPORT, imported := low.expr(Import(module)), point(path))
    if alias == ".":
        low.facts.stars += (module,)
    elif alias:
        low.bind_name(alias, imported)
    else:
        low.facts.unnamed_imports += (module,)
        if usual := USUAL_NAME.fullmatch(module):
            low.bind_name(usual[1], imported)


def _declare(low: Lowering, name: Node, kind: str, whole: Node) -> Draft:
    draft = low.define_at(name, kind, whole)
    draft.signature = low.first_line(name.start_byte, whole.end_byte).removesuffix(" ...")
    draft.visibility = visibility_of(draft.name)
    if low.scope is low.top:
        draft.traits |= Trait.EXPORTED if draft.name[:1].isupper() and low.facts.package != "main" else 0
        if draft.name not in ("_", "init"):
            low.members(MODULE)[draft.name] = draft.expr
    if draft.name not in ("_", "init"):
        low.bind_name(draft.name, draft.expr)
    return draft


def on_function_declaration(low: Lowering, node: Node) -> None:
    draft = _declare(low, field(node, "name") or node, Kind.FUNCTION, node)
    if draft.name == "main" and low.facts.package == "main":
        draft.entry_point = "main"
    _function(low, draft, node, low.function_scope(draft, low.scope))


def on_method_declaration(low: Lowering, node: Node) -> None:
    name, receiver = field(node, "name"), only_child(field(node, "receiver"))
    written = field(receiver, "type") if receiver else None
    match = _RECEIVER.fullmatch(low.text(written))
    if name is None or receiver is None or written is None or match is None:
        return
    owner = match[1]
    draft = low.define_at(name, Kind.METHOD, node, owner)
    draft.owner, draft.visibility = owner, visibility_of(draft.name)
    draft.receiver = Receiver.REFERENCE if "*" in low.text(written) else Receiver.VALUE
    low.members(owner)[draft.name] = draft.expr
    scope = low.function_scope(draft, low.scope)
    for parameter in filter(None, (each.strip() for each in (match[2] or "").split(","))):
        scope.declare(parameter).value = low.expr(TypeVariable(parameter))
    scope.declare(low.text(field(receiver, "name"))).value = low.expr(Self(low.expr(Free(owner))))
    column = written.start_point[1] + len(low.text(written)[: match.start(1)].encode())
    low.refer_from(draft, Mention.TYPE, low.expr(Free(owner)), Point(written.start_point[0], column))
    _function(low, draft, node, scope)


def _function(low: Lowering, draft: Draft, node: Node, scope: Scope) -> None:
    name, body = field(node, "name") or node, field(node, "body")
    draft.signature = low.heading(name.start_byte, body.start_byte if body else node.end_byte)
    with low.within(draft):
        read_signature(low, draft, node, scope)
        low.announce(draft)
    low.defer(lambda: low.visit(body), scope, draft)


def on_type_spec(low: Lowering, node: Node) -> None:
    written = field(node, "type")
    if written is None:
        return
    is_alias = node.type == "type_alias"
    kind = Kind.TYPE if is_alias else Kind.INTERFACE if written.type == "interface_type" else Kind.CLASS
    draft = _declare(low, node.named_children[0], kind, node)
    with low.inside(source=draft):
        draft.type_parameters = declare_type_parameters(low, node)
        if is_alias:
            draft.declared = annotation(low, written)
        elif written.type in ("struct_type", "interface_type"):
            read_members(low, draft, written)
        elif written.type == "function_type":
            low.members(draft.qualified_name)["()"] = annotation(low, written)
        else:
            draft.bases.append(annotation(low, written))


on_type_alias = on_type_spec


def on_const_declaration(low: Lowering, node: Node) -> None:
    declared = UNKNOWN
    for spec in children(node):
        # A constant without a value repeats the one before it.
        declared = on_var_spec(low, spec, UNKNOWN if field(spec, "value") else declared)


def on_var_spec(low: Lowering, node: Node, repeated: Expr = UNKNOWN) -> Expr:
    names = [name for name in node.children_by_field_name("name") if name.is_named]
    kind = Kind.CONSTANT if node.type == "const_spec" else Kind.VARIABLE
    drafts = [_declare(low, name, kind, node) for name in names] if low.scope is low.top else []
    with low.within(drafts[0] if drafts else None):
        declared = annotation(low, field(node, "type")) or repeated
        values = _spread(low, field(node, "value"), len(names))
    for draft, value in zip(drafts, values, strict=False):
        draft.declared, draft.values = declared, [value]
    for name, value in zip(names if not drafts else (), values, strict=False):
        low.scope.declare(low.text(name)).value = declared or value
    return declared


def _spread(low: Lowering, listed: Node | None, count: int) -> list[Expr]:
    """The values for `count` variables."""
    nodes = children(listed) if listed is not None and listed.type == "expression_list" else [listed]
    values = [low.visit(node) for node in nodes]
    references = low.facts.references
    if len(values) == 1 and references and values[0] and references[-1].call == values[0]:
        references[-1] = replace(references[-1], results=count)
    if count > 1 and len(nodes) == 1 and nodes[0] is not None and nodes[0].type == "call_expression":
        return [low.expr(Element(values[0], ITERATE, position)) for position in range(count)]
    return values + [UNKNOWN] * (count - len(values))


def _bind(low: Lowering, targets: list[Node], values: Sequence[Expr]) -> None:
    for target, value in zip(targets, values, strict=False):
        if low.text(target) not in low.scope.variables:
            low.scope.declare(low.text(target)).value = value


def on_short_var_declaration(low: Lowering, node: Node) -> None:
    targets = children(field(node, "left"))
    _bind(low, targets, _spread(low, field(node, "right"), len(targets)))


def on_assignment_statement(low: Lowering, node: Node) -> None:
    targets = low.visit_all(children(field(node, "left")))
    _spread(low, field(node, "right"), len(targets))


on_receive_statement = on_short_var_declaration


def on_range_clause(low: Lowering, node: Node) -> None:
    ranged = low.visit(field(node, "right"))
    values = [low.expr(Element(ranged, protocol)) for protocol in ("first of range", ITERATE)]
    _bind(low, children(field(node, "left")), values)


on_block = on_if_statement = on_for_statement = on_expression_switch_statement = nested_scope
on_expression_case = on_default_case = on_communication_case = nested_scope


def on_type_switch_statement(low: Lowering, node: Node) -> None:
    with low.inside() as shared:
        low.visit(field(node, "initializer"))
        subject, alias = low.visit(field(node, "value")), low.text(field(node, "alias"))
        for case in children(node):
            if case.type in ("type_case", "default_case"):
                types = [annotation(low, each) for each in case.children_by_field_name("type") if each.is_named]
                low.scope = Scope(shared)
                low.scope.declare(alias).value = types[0] if len(types) == 1 else subject
                low.visit_all([part for part in children(case) if part.type == "statement_list"])
