"""The members of a type."""

from tree_sitter import Node

from ....graph.model import Kind
from ...facts import Mention, Trait, Visibility
from ...facts.builder import Draft
from ...facts.expressions import UNKNOWN, Call, Expr, InstanceOf, Provided, Self
from ...facts.scopes import Scope
from ..base.trees import children, field, only_child, point, rows
from . import CONSTRUCTOR, INDEXER
from .calls import arguments_in, read_attributes, read_call
from .expressions import typed
from .functions import modifiers, read_body, read_signature
from .lowering import CSharpLowering
from .names import annotation, part, point_of, simple_type, word_of
from .parameters import entries_of, value_after
from .vocabulary import IMPLICIT_CONVERSION, TWIN

RECEIVER = "<receiver>"  # of the members in an `extension` block
_VISIBILITIES = {"public": Visibility.PUBLIC, "protected": Visibility.PROTECTED, "internal": Visibility.INTERNAL}
_OVERRIDABLE = {"virtual", "abstract", "override"}


def define_member(low: CSharpLowering, node: Node, name: Node, kind: str, spelled: str = "", key: str = "") -> Draft:
    """`spelled` is its name if that is no identifier, and `key` what it is looked up by if that is not its name."""
    owner, words = low.source, modifiers(low, node)
    draft = low.define(spelled or word_of(low, name), kind, point_of(low, name), rows(node))
    draft.owner = owner.qualified_name
    is_in_interface = owner.kind == Kind.INTERFACE
    draft.traits |= (
        (Trait.STATIC if words & {"static", "const"} else 0)
        | (Trait.ABSTRACT if "abstract" in words or (is_in_interface and not _has_code(node)) else 0)
        | (Trait.SEALED if "sealed" in words or not (is_in_interface or words & _OVERRIDABLE) else 0)
        | owner.traits & Trait.TEST_CODE
    )
    draft.set_visibility(visibility_of(low, words, owner), owner)
    if specifier := part(node, "explicit_interface_specifier"):
        draft.visibility = Visibility.PRIVATE  # other files reach it through the interface
        with low.inside(source=draft):
            draft.owner = _implementation(low, owner, annotation(low, only_child(specifier))).qualified_name
    low.add_member(draft.owner, key or draft.name, draft.expr)
    return draft


def visibility_of(low: CSharpLowering, words: set[str], owner: Draft) -> Visibility:
    if written := [visibility for word, visibility in _VISIBILITIES.items() if word in words]:
        return written[0]
    if owner is low.module:
        return Visibility.INTERNAL
    if low.is_prelude or (owner.kind != Kind.CLASS and "private" not in words):
        return owner.visibility
    return Visibility.PRIVATE if owner.traits & Trait.PART else Visibility.FILE


def _implementation(low: CSharpLowering, owner: Draft, interface: Expr) -> Draft:
    """An explicit implementation belongs to one interface, and the type's own members hide it."""
    draft = low.define_anonymous(Kind.CLASS)
    draft.name, draft.bases, draft.type_parameters = owner.name, [interface], owner.type_parameters
    draft.extends = own_instance(low, owner)
    return draft


def own_instance(low: CSharpLowering, owner: Draft) -> Expr:
    """An instance of the type whose declaration we are in, with its own type variables."""
    this = low.nodes.get(low.scope.this)
    variables = tuple(simple_type(low, each) for each in owner.type_parameters)
    return low.expr(InstanceOf(this.type if type(this) is Self else low.scope.this, variables))


def on_method_declaration(low: CSharpLowering, node: Node) -> None:
    if name := field(node, "name"):
        read_function(low, define_member(low, node, name, Kind.METHOD), node, name)


def on_constructor_declaration(low: CSharpLowering, node: Node) -> None:
    if name := field(node, "name"):
        key = "<static init>" if "static" in modifiers(low, node) else CONSTRUCTOR
        read_function(low, define_member(low, node, name, Kind.METHOD, key=key), node, name)


def on_destructor_declaration(low: CSharpLowering, node: Node) -> None:
    if name := field(node, "name"):
        read_function(low, define_member(low, node, name, Kind.METHOD, key="<finalizer>"), node, name)


def on_operator_declaration(low: CSharpLowering, node: Node) -> None:
    if word := next((each for each in node.children if each.type == "operator"), None):
        sign = low.text(field(node, "operator") or field(node, "type"))
        draft = define_member(low, node, word, Kind.METHOD, f"operator {sign.rpartition('.')[2]}")
        if any(each.type == "implicit" for each in node.children):
            low.add_member(draft.owner or "", IMPLICIT_CONVERSION, draft.expr)
        read_function(low, draft, node, word)


on_conversion_operator_declaration = on_operator_declaration


def on_indexer_declaration(low: CSharpLowering, node: Node) -> None:
    if word := next((each for each in node.children if each.type == "this"), None):
        read_function(low, define_member(low, node, word, Kind.METHOD, INDEXER), node, word)


def on_property_declaration(low: CSharpLowering, node: Node) -> None:
    if name := field(node, "name"):
        read_function(low, draft := define_member(low, node, name, Kind.PROPERTY), node, name)
        note_namesake(low, draft.name, field(node, "type"))


on_event_declaration = on_property_declaration


def note_namesake(low: CSharpLowering, name: str, written: Node | None) -> None:
    if low.text(written).rstrip("?") == name:
        low.scope.declare(f"typed {name}")


def read_function(low: CSharpLowering, draft: Draft, node: Node, name: Node) -> None:
    listed, written = field(node, "parameters"), field(node, "returns")
    written = written or field(node, "type")
    draft.signature = low.heading(name.start_byte, (listed or name).end_byte)
    draft.signature += f": {low.heading(*written.byte_range)}" if written else ""
    with low.inside(scope := low.function_scope(draft, low.scope), draft):
        draft.decorators = read_attributes(low, node)
        read_signature(low, draft, node, listed, written)
        if (receiver := low.scope.find(RECEIVER)) and not draft.traits & Trait.STATIC:
            draft.extends = receiver.value
        draft.traits &= ~Trait.STATIC if draft.extends else -1
        _give_way(low, draft, node)
        draft.entry_point = "Main" if draft.name == "Main" and draft.traits & Trait.STATIC else ""
        low.announce(draft)
    low.defer(lambda: _read_code(low, draft, node), scope, draft)


def _give_way(low: CSharpLowering, draft: Draft, node: Node) -> None:
    """The declaration of a partial method gives way to its body, and a later branch of an `#if` to the first."""
    written = [low.text(each.type) for each in entries_of(field(node, "parameters"))]
    erasure = draft.definition().signature.erasure
    twin = f"twin {draft.owner} {draft.name} {erasure} {written} {draft.traits & Trait.STATIC}"
    outer = low.scope.parent or low.scope
    is_repeated = twin in outer.variables and node.type != "destructor_declaration"
    if not (is_repeated or ("partial" in modifiers(low, node) and not _has_code(node))):
        outer.declare(twin).symbol = draft
        return
    draft.traits |= Trait.PROTOTYPE
    low.refer(Mention.IMPORT, low.expr(Provided(TWIN, draft.name, draft.expr)), draft.at, draft.expr)
    if is_repeated and (first := outer.variables[twin].symbol):
        low.refer_from(first, Mention.IMPLICIT, draft.expr, first.at)  # so that it has the same dependents


def _read_code(low: CSharpLowering, draft: Draft, node: Node) -> None:
    if initializer := part(node, "constructor_initializer"):
        word = next((each for each in initializer.children if each.type in ("this", "base")), initializer)
        call_constructor(low, low.visit(word) if word != initializer else UNKNOWN, word, initializer)
    for accessor in children(field(node, "accessors")):
        with low.inside():
            read_attributes(low, accessor)
            for name in ("value", "field"):
                low.scope.declare(name).value = draft.declared
            if _declares(low, draft, "field"):
                del low.scope.variables["field"]
            read_body(low, field(accessor, "body"))
    read_body(low, field(node, "body") or field(node, "value"))


def _declares(low: CSharpLowering, member: Draft, name: str) -> bool:
    return name in low.members(member.owner or "")


def call_constructor(low: CSharpLowering, receiver: Expr, word: Node, holder: Node) -> None:
    callee = low.attribute(receiver, CONSTRUCTOR)
    _, call = read_call(low, Call(callee), arguments_in(part(holder, "argument_list") or holder))
    low.refer(Mention.CALL, callee, point(word), call, aliased=True)


def on_field_declaration(low: CSharpLowering, node: Node) -> None:
    declaration = part(node, "variable_declaration") or node
    declared = UNKNOWN
    for each in (one for one in declaration.named_children if one.type == "variable_declarator"):
        draft = define_member(low, node, each.named_children[0], Kind.FIELD)
        written = field(declaration, "type")
        draft.signature = f"{draft.name}: {low.heading(*(written or each).byte_range)}"
        with low.inside(source=draft):
            if not declared:
                draft.decorators, declared = read_attributes(low, node), annotation(low, written)
        draft.declared = declared
        note_namesake(low, draft.name, written)
        _defer_value(low, draft, value_after(each))


on_event_field_declaration = on_field_declaration


def on_enum_member_declaration(low: CSharpLowering, node: Node) -> None:
    if name := field(node, "name"):
        owner, draft = low.source, define_member(low, node, name, Kind.FIELD)
        draft.traits |= Trait.STATIC
        draft.signature, draft.declared = low.first_line(name.start_byte, node.end_byte), own_instance(low, owner)
        with low.inside(source=draft):
            read_attributes(low, node)
        _defer_value(low, draft, field(node, "value"))


def _defer_value(low: CSharpLowering, draft: Draft, value: Node | None) -> None:
    if value is not None and value.type.endswith("string_literal"):
        draft.values.append(low.visit(value))
    elif value is not None:
        low.defer(lambda: draft.values.append(typed(low, value, draft.declared)), Scope(low.scope), draft)


def _has_code(node: Node) -> bool:
    bodies = (field(each, "body") for each in (node, *children(field(node, "accessors"))))
    return any(bodies) or part(node, "arrow_expression_clause") is not None
