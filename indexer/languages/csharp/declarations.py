"""A file: its usings, namespaces, types and top-level statements."""

from collections.abc import Sequence

from tree_sitter import Node

from ....graph.model import Kind
from ...facts import MODULE, NAMESPACE, Mention, Trait
from ...facts.builder import Draft
from ...facts.expressions import UNKNOWN, Expr, InstanceOf, Provided, Self, Shared, Super, Tuple
from ...facts.scopes import Scope
from ..base.parts import skip
from ..base.trees import children, field, only_child, rows
from . import CONSTRUCTOR
from .calls import read_attributes
from .functions import declare, modifiers, read_signature
from .lowering import CSharpLowering
from .members import RECEIVER, call_constructor, define_member, note_namesake, own_instance, visibility_of
from .names import (
    annotation,
    arguments_of,
    arity_of,
    declare_type_parameters,
    looked_up,
    name_of,
    or_external,
    part,
    point_of,
    word_of,
)
from .parameters import entries_of
from .projects import offer_global
from .statements import read_statements
from .vocabulary import INNER_TYPE, PARTS, POSITIONAL, nested_types

_KINDS = {"interface_declaration": Kind.INTERFACE, "enum_declaration": Kind.ENUM}
_PRELUDE = "@__Prelude"  # the namespace of its types


def read_module(low: CSharpLowering, statements: Sequence[Node]) -> None:
    low.places = (low.expr(Shared("")),)
    _read_namespace(low, statements)


def _read_namespace(low: CSharpLowering, parts: Sequence[Node]) -> None:
    usings = [each for each in parts if each.type == "using_directive"]
    # The usings of one namespace do not see each other.
    named = [_using(low, each) for each in usings]
    for each, (expr, declared) in zip(usings, named, strict=True):
        alias = word_of(low, field(each, "name"))
        if each.children[0].type == "global":
            offer_global(low, alias, expr)
        elif alias:
            variable = low.scope.declare(f"type {alias}")
            variable.value, variable.declared = expr, declared
    if imported := tuple(e for each, (e, _) in zip(usings, named, strict=True) if not field(each, "name")):
        low.places = (low.places[0], low.expr(Tuple(imported)), *low.places[1:])
    if program := [inner for each in parts if each.type == "global_statement" for inner in children(each)]:
        low.module.entry_point = "Main"
        low.defer(lambda: read_statements(low, program), Scope(low.scope), low.module)
    low.visit_all([each for each in parts if each.type not in ("using_directive", "global_statement")])


def _using(low: CSharpLowering, node: Node) -> tuple[Expr, Expr]:
    """What it names, and an instance of that. It is looked up without usings, so that none depends on itself."""
    written = (children(node) or [node])[-1]
    if not written.type.endswith(("identifier", "name")):
        declared = annotation(low, written)
        return getattr(low.nodes.get(declared), "type", UNKNOWN), declared
    *outer, name = low.text(written).partition("<")[0].removeprefix("global::").replace("@", "").split(".")
    namespaces = [each.namespace for each in map(low.nodes.get, low.places) if type(each) is Shared]
    options = [_spelled_out(low, each, outer, name, written) for each in namespaces]
    expr = or_external(low, options, low.text(written), name)
    low.refer(Mention.TYPE, expr, point_of(low, name_of(written)))
    return expr, low.expr(InstanceOf(expr, arguments_of(low, written)))


def _spelled_out(low: CSharpLowering, namespace: str, outer: list[str], name: str, written: Node) -> Expr:
    expr = low.expr(Shared(namespace))
    for each in outer:
        expr = looked_up(low, INNER_TYPE, each.strip(), expr, 0)
    return looked_up(low, INNER_TYPE, name.strip(), expr, arity_of(written))


def on_namespace_declaration(low: CSharpLowering, node: Node) -> None:
    with low.inside():
        _enter(low, node, children(field(node, "body")))


def on_file_scoped_namespace_declaration(low: CSharpLowering, node: Node) -> None:
    """It holds to the end of the file, also where an error has cut that into pieces."""
    low.scope = Scope(low.scope)
    _enter(low, node, children(node)[1:])


def _enter(low: CSharpLowering, node: Node, parts: Sequence[Node]) -> None:
    for name in low.text(field(node, "name")).split("."):
        low.places = (low.expr(Shared(f"{low.namespace}.{name.strip()}".lstrip("."))), *low.places)
    low.is_prelude = low.namespace == _PRELUDE
    _read_namespace(low, parts)


on_extern_alias_directive = skip


def _define_type(low: CSharpLowering, node: Node, name: Node) -> tuple[Draft, Expr]:
    """Gives it with the whole that it may be a part of."""
    outer, words = low.source, modifiers(low, node)
    draft = low.define(word_of(low, name), _KINDS.get(node.type, Kind.CLASS), point_of(low, name), rows(node))
    is_value = any(each.type in ("struct", "enum") for each in node.children)
    draft.set_visibility(visibility_of(low, words, outer), None if outer is low.module else outer)
    draft.traits |= (
        (Trait.ABSTRACT if words & {"abstract", "static"} else 0)
        | (Trait.SEALED if is_value or "sealed" in words else 0)
        | (Trait.VALUE if is_value else 0)
        | (Trait.PART if "partial" in words else 0)
    )
    if outer is not low.module:
        draft.owner, draft.traits = outer.qualified_name, draft.traits | Trait.STATIC
        low.add_member(outer.qualified_name, draft.name, draft.expr)
        low.offer(nested_types(draft.name), "")
        home = this.type if type(this := low.nodes.get(low.scope.this)) is Self else low.scope.this
    elif low.is_prelude:
        low.add_member(MODULE, draft.name, home := draft.expr)
    else:
        low.share(low.namespace, draft.name, draft.expr)
        home = low.members(draft.qualified_name)[NAMESPACE] = low.expr(Shared(low.namespace))
    arity = len(children(part(node, "type_parameter_list")))
    return draft, looked_up(low, INNER_TYPE, draft.name, home, arity) if "partial" in words else draft.expr


def on_class_declaration(low: CSharpLowering, node: Node) -> None:
    name, body = field(node, "name"), field(node, "body")
    if name is None:
        return
    draft, whole = _define_type(low, node, name)
    draft.signature = low.heading(name.start_byte, body.start_byte if body else node.end_byte)
    with low.inside(source=draft):
        draft.type_parameters = declare_type_parameters(low, node)
        draft.bases = _bases(low, draft, node, whole)
        low.scope.owner = low.scope.type = draft
        low.scope.this = whole if "static" in modifiers(low, node) else low.expr(Self(whole))
        low.places = (low.expr(Self(whole)), *low.places)
        draft.extends = own_instance(low, draft) if draft.traits & Trait.PART else UNKNOWN
        if draft.extends:
            low.refer(Mention.TYPE, low.expr(Provided(PARTS, draft.name, draft.expr)), draft.at)
        draft.decorators = read_attributes(low, node)
        low.announce(draft)
        _primary_constructor(low, draft, node, name, whole)
        low.visit_all(children(body))
        _default_constructor(low, draft)


on_struct_declaration = on_record_declaration = on_class_declaration
on_interface_declaration = on_enum_declaration = on_class_declaration


def _bases(low: CSharpLowering, draft: Draft, node: Node, whole: Expr) -> list[Expr]:
    if draft.kind == Kind.ENUM:
        return [low.builtin("Enum")]
    written = [each for each in children(part(node, "base_list")) if each.type != "argument_list"]
    written = [each.named_children[0] if each.type.startswith("primary") else each for each in written]
    bases = [annotation(low, each, Mention.INHERIT) for each in written]
    return bases + ([low.builtin("Struct", low.expr(InstanceOf(whole)))] if draft.traits & Trait.VALUE else [])


def _primary_constructor(low: CSharpLowering, owner: Draft, node: Node, name: Node, whole: Expr) -> None:
    """Its parameters are in scope in the whole type, and those of a record are properties too."""
    if (listed := part(node, "parameter_list")) is None:
        return
    draft = low.define(owner.name, Kind.METHOD, point_of(low, name), rows(listed))
    draft.owner, draft.traits = owner.qualified_name, Trait.SEALED
    draft.set_visibility(owner.visibility, owner)
    draft.signature = owner.name + low.heading(*listed.byte_range)
    low.add_member(owner.qualified_name, CONSTRUCTOR, draft.expr)
    with low.inside(scope := low.function_scope(draft, low.scope), draft):
        read_signature(low, draft, listed, listed, None)
        base = only_child(bases := part(node, "base_list"))
        if bases and base and (holder := next((each for each in (bases, base) if part(each, "argument_list")), None)):
            call_constructor(low, low.expr(Super(whole)), name_of(base), holder)
    declared = {word_of(low, field(each, "name")) for each in children(field(node, "body"))}
    for position, entry in enumerate(entries_of(listed), 1):
        value = scope.declare(word := word_of(low, entry.name)).value
        if node.type == "record_declaration":
            low.members(owner.qualified_name)[f"Item{position}"] = value
        if word in declared or entry.name is None:
            continue  # a member of that name hides it
        if node.type != "record_declaration":
            declare(low, entry.name, value)
            continue
        member = define_member(low, entry.node, entry.name, Kind.PROPERTY)
        member.declared, member.signature = value, f"{word}: {low.text(entry.type)}"
        member.set_visibility(owner.visibility, owner)
        low.members(owner.qualified_name)[POSITIONAL + word] = member.expr
        note_namesake(low, word, entry.type)


def _default_constructor(low: CSharpLowering, owner: Draft) -> None:
    """Without it, a base's constructors would be taken for the type's own."""
    own = [each for each in low.drafts.values() if each.owner == owner.qualified_name and each.name == owner.name]
    is_given = own and not (owner.traits & Trait.VALUE and all(each.parameters for each in own))
    if owner.kind == Kind.CLASS and owner.bases and not is_given and not owner.traits & Trait.PART:
        draft = low.define_anonymous(Kind.METHOD)
        draft.owner, draft.is_erased = owner.qualified_name, True
        low.add_member(owner.qualified_name, CONSTRUCTOR, draft.expr)


def on_delegate_declaration(low: CSharpLowering, node: Node) -> None:
    if (name := field(node, "name")) is None:
        return
    draft, _ = _define_type(low, node, name)
    draft.signature, draft.traits = low.heading(name.start_byte, node.end_byte), draft.traits | Trait.SEALED
    draft.bases = [low.builtin("Delegate")]
    with low.inside(source=draft):
        read_attributes(low, node)
        invoke = low.define_anonymous(Kind.METHOD)
        read_signature(low, invoke, node, field(node, "parameters"), field(node, "type"))
        draft.type_parameters, invoke.type_parameters = invoke.type_parameters, []
        low.add_member(draft.qualified_name, "Invoke", invoke.expr)


def on_extension_declaration(low: CSharpLowering, node: Node) -> None:
    receiver = part(node, "receiver_parameter") or node
    with low.inside():
        declare_type_parameters(low, node)
        declared = low.scope.declare(RECEIVER).value = annotation(low, field(receiver, "type"))
        declare(low, field(receiver, "name"), declared)
        low.visit_all(children(part(node, "extension_body")))
