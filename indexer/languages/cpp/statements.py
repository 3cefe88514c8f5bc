"""Declarations, namespaces and statements. A variable keeps its type, so branches need no attention."""

from collections.abc import Sequence

from tree_sitter import Node

from ....graph.model import Kind
from ...facts import Mention, Trait
from ...facts.expressions import ITERATE, UNKNOWN, Element, Expr
from ..base.trees import children, field, only_child
from .calls import construct, construct_from, hold, initialize, is_designated
from .classes import context_of, define_member
from .declarators import CDeclarator, bare, last_name, qualified_parts, taken_apart
from .functions import enter_stray_block, function, is_macro_call, macro_with_block, misread_arguments, prototype
from .linkage import namespace_blocks
from .lowering import CppLowering
from .names import has_word, in_context, meaning, publish, use
from .preprocessor import read_unparsed
from .types import SPECIFIERS_OF_TYPES, annotation, declare_local, declared_type, layered


def read_module(low: CppLowering, statements: Sequence[Node]) -> None:
    low.visit_all(statements)
    read_unparsed(low, len(low.code))


def on_namespace_definition(low: CppLowering, node: Node) -> None:
    """What an unnamed or an inline namespace holds belongs to the one around it."""
    written, context = field(node, "name"), low.context
    parts = qualified_parts(written) if written and not has_word(low, node, "inline") else []
    for name in map(low.text, parts):
        context = context._replace(namespace=f"{context.namespace}.{name}".lstrip("."))
        low.offer(namespace_blocks(context.namespace), "")
        low.namespaces.add(name)
    with in_context(low, context._replace(is_internal=context.is_internal or written is None)):
        low.visit_all(children(field(node, "body")))
        read_unparsed(low, node.end_byte)


def on_namespace_alias_definition(low: CppLowering, node: Node) -> None:
    _introduce(low, low.text(node.named_children[0]), meaning(low, node.named_children[-1]))


def on_using_declaration(low: CppLowering, node: Node) -> None:
    written = node.named_children[-1]
    if has_word(low, node, "namespace"):
        path = ".".join(map(low.text, qualified_parts(written)))
        opened = tuple(f"{outer}.{path}".lstrip(".") for outer in low.context.around())
        low.context = low.context._replace(opened=low.context.opened + opened)
        if low.scope is low.top:
            low.facts.unnamed_imports += opened
    else:
        value = use(low, written, Mention.IMPORT)
        if low.context.owner is None:  # a class has the overloads of its bases anyway
            _introduce(low, low.text(last_name(written)), value)


def _introduce(low: CppLowering, name: str, value: Expr) -> None:
    if low.scope.function is None:
        low.share(low.context.namespace, name, value)
    else:
        low.bind_name(name, value)


def on_compound_statement(low: CppLowering, node: Node) -> None:
    read_unparsed(low, node.start_byte)
    with in_context(low):
        if low.scope.function is None and node.type == "compound_statement":
            enter_stray_block(low, node)
        low.visit_all(node.named_children)
        read_unparsed(low, node.end_byte)


on_if_statement = on_for_statement = on_while_statement = on_switch_statement = on_compound_statement


def on_catch_clause(low: CppLowering, node: Node) -> None:
    with in_context(low):
        low.visit_all(children(field(node, "parameters")))
        low.visit(field(node, "body"))


def on_parameter_declaration(low: CppLowering, node: Node) -> None:
    written = field(node, "declarator")
    declared = declared_type(low, annotation(low, field(node, "type")), written)
    if low.scope.function is not None:
        declare_local(low, taken_apart(written), declared)


def on_for_range_loop(low: CppLowering, node: Node) -> None:
    with in_context(low):
        low.visit(field(node, "initializer"))
        item = low.expr(Element(low.visit(field(node, "right")), ITERATE))
        declarator = taken_apart(field(node, "declarator"))
        declared = layered(low, annotation(low, field(node, "type")), declarator.layers)
        _bind(low, declarator, declared or item)
        low.visit(field(node, "body"))


def _bind(low: CppLowering, declarator: CDeclarator, value: Expr) -> None:
    if declarator.name is None or declarator.name.type != "structured_binding_declarator":
        declare_local(low, declarator, value)
        return
    names = children(declarator.name)
    values = [low.attribute(value, each) for each in ("first", "second")] if len(names) == 2 else []
    for name, each in zip(names, values or [UNKNOWN] * len(names), strict=True):
        low.scope.declare(low.text(name)).value = each


def on_declaration(low: CppLowering, node: Node) -> None:
    written, declarators = field(node, "type"), node.children_by_field_name("declarator")
    is_local = low.scope.function is not None and low.context.owner is None
    read_unparsed(low, node.start_byte)
    base = annotation(low, written) if written and written.type in SPECIFIERS_OF_TYPES else None
    for each in declarators:
        declarator = taken_apart(each)
        if declarator.name is None:
            low.visit(each)
        elif declarator.function is not None and is_macro_call(low, node, declarator):
            macro_with_block(low, node, declarator.name, declarator.function)
        elif declarator.function is not None and not (is_local and _is_object(low, declarator.function)):
            function(low, node, declarator)
        elif is_local and not has_word(low, node, "extern"):
            _bind(low, declarator, _variable(low, node, each, declarator, base))
            if declarator.value is not None and declarator.value.type == "identifier":
                hold(low, low.text(declarator.name), declarator.value)
        else:
            _lasting_variable(low, node, each, declarator, base)


on_field_declaration = on_declaration


def _is_object(low: CppLowering, function: Node) -> bool:
    """Within a function, `Lock lock(mutex);` is far more likely than a prototype."""
    entries = children(field(function, "parameters"))
    types = [field(each, "type") for each in entries]
    return bool(entries) and not low.is_c and not any(each and each.type == "primitive_type" for each in types)


def _variable(low: CppLowering, node: Node, whole: Node, declarator: CDeclarator, base: Expr | None) -> Expr:
    """Reads its type and what it is initialized with, and gives its value."""
    written, value = field(node, "type"), declarator.value
    following = whole.next_named_sibling
    if value is None and following in (
        *node.children_by_field_name("default_value"),
        field(node, "value"),
    ):
        value = following
    if declarator.function is not None:
        arguments = misread_arguments(low, children(field(declarator.function, "parameters")))
        return construct(low, written, arguments) if base is None else base
    is_listed = value is None or (value.type in ("argument_list", "initializer_list") and not is_designated(value))
    is_object = base is None and not (low.is_c or declarator.layers or _is_reference(whole))
    if is_object and is_listed and (value is not None or not _only_declares(low, node)):
        return construct_from(low, written, value)
    declared = declared_type(low, annotation(low, written) if base is None else base, whole)
    given = initialize(low, declared, value)
    if "(" in declarator.layers:  # a call of it runs the function that it is given
        return low.fallback(given, declared)
    return declared or (given if value is None or value.type != "argument_list" else UNKNOWN)


def _only_declares(low: CppLowering, node: Node) -> bool:
    return node.type == "field_declaration" or has_word(low, node, "extern")


def _lasting_variable(low: CppLowering, node: Node, whole: Node, declarator: CDeclarator, base: Expr | None) -> None:
    """A field, or a variable of a namespace."""
    assert declarator.name is not None
    *qualifiers, last = qualified_parts(declarator.name)
    if qualifiers:  # the storage of a static field, which is declared in its class
        use(low, declarator.name, Mention.READ)
        with in_context(low, context_of(low, qualifiers, declarator.name)):
            _variable(low, node, whole, declarator, base)
        return
    is_constant = not declarator.layers and (has_word(low, node, "const") or has_word(low, node, "constexpr"))
    kind = Kind.FIELD if low.context.owner else Kind.CONSTANT if is_constant else Kind.VARIABLE
    if has_word(low, node, "extern") and declarator.value is None:
        draft = prototype(low, last, kind)
    else:
        draft = define_member(low, bare(last), kind, node)
        draft.signature = low.first_line(node.start_byte, node.end_byte)
    if kind == Kind.FIELD:
        draft.traits |= Trait.SEALED | (Trait.INDIRECT if declarator.layers or _is_reference(whole) else 0)
        owner = low.context.owner
        draft.field_index = low.fields[owner] = low.fields.get(owner, -1) + 1
    publish(low, draft.name, draft, has_word(low, node, "static"))
    with in_context(low, source=None if draft.traits & Trait.ANONYMOUS else draft):
        draft.values = [_variable(low, node, whole, declarator, base)]
        read_unparsed(low, node.end_byte)


def _is_reference(declarator: Node) -> bool:
    inner = only_child(declarator) if declarator.type == "init_declarator" else declarator
    return inner is not None and inner.type == "reference_declarator"
