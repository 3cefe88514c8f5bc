"""Classes, enums and aliases."""

from tree_sitter import Node

from ....graph.model import Kind
from ...facts import Mention, Trait, Visibility
from ...facts.builder import Draft
from ...facts.expressions import UNKNOWN, Expr, InstanceOf, Self, TypeVariable
from ..base.trees import children, field, point
from .declarators import TEMPLATES, bare, qualified_parts, taken_apart
from .frameworks import qt
from .lowering import CppLowering, Surroundings
from .names import in_context, publish, scope_named, spelling, unqualified, within
from .preprocessor import read_unparsed
from .types import SPECIFIERS_OF_TYPES, annotation, declared_type, take_template_parameters, template_arguments


def context_of(low: CppLowering, qualifiers: list[Node], whole: Node) -> Surroundings:
    """For what is defined outside its class, as `Store::open` is. It becomes a member of a part of that class."""
    named = scope_named(low, qualifiers, whole) or UNKNOWN
    if (part := low.parts.get(named)) is None:
        path = ".".join(low.text(bare(each)) for each in qualifiers)
        part = low.parts[named] = low.define_as(path + "{}", low.text(bare(qualifiers[-1])), Kind.CLASS)
        part.traits |= Trait.ANONYMOUS | Trait.PART | (0 if low.context.is_internal else Trait.EXPORTED)
        written = children(field(qualifiers[-1], "arguments"))
        part.extends = low.expr(InstanceOf(named, tuple(low.expr(TypeVariable(low.text(each))) for each in written)))
    classes, scope = low.context.classes, None
    for qualifier in qualifiers:
        scope = within(low, scope, qualifier)
        classes = (low.expr(Self(scope)), *classes)
    # Any of the qualifiers may be a namespace.
    namespace = ".".join(filter(None, [low.context.namespace, *(low.text(bare(each)) for each in qualifiers)]))
    return low.context._replace(namespace=namespace, classes=classes, owner=part, access=Visibility.PUBLIC)


def define_member(low: CppLowering, name: Node, kind: str, whole: Node) -> Draft:
    """It is named within its class, wherever it is defined."""
    owner = low.context.owner
    within = owner.qualified_name.partition("{}")[0].partition("<>")[0] if owner else None
    draft = low.define(spelling(low, name), kind, point(name), (whole.start_point[0], whole.end_point[0]), within)
    if whole.parent is not None and whole.parent.type == "template_declaration":
        draft.first_row = whole.parent.start_point[0]
    return draft


def on_struct_specifier(low: CppLowering, node: Node, alias: Node | None = None) -> Expr:
    """`alias` is the name that a `typedef` gives it."""
    written, body = field(node, "name") or alias, field(node, "body")
    if body is None:
        return _tagged(low, written)
    read_unparsed(low, node.start_byte)
    *qualifiers, last = qualified_parts(written or node)
    is_enum, type_parameters = node.type == "enum_specifier", take_template_parameters(low)
    kind, context = Kind.ENUM if is_enum else Kind.CLASS, low.context
    if qualifiers:
        context = context_of(low, qualifiers, written or node)
    elif low.is_c and written is not None:
        context = context._replace(owner=None)  # a tag belongs to no struct
    outer, low.context = low.context, context
    if written is None:
        draft = low.define_anonymous(kind)
    else:
        draft = define_member(low, bare(last), kind, node.parent if alias and node.parent else node)
        draft.signature = draft.name if written == alias else low.heading(last.start_byte, body.start_byte)
        draft.type_parameters = type_parameters
        if last.type in TEMPLATES:  # a specialization, which is used by the name of its template
            template_arguments(low, last)
            low.refer(Mention.TYPE, unqualified(low, draft.name), point(last))
        else:
            publish(low, draft.name, draft)
    if is_enum:
        _enumerators(low, draft, node, body)
    else:
        _members(low, draft, node, body)
    low.context = outer
    return low.expr(InstanceOf(draft.expr))


on_class_specifier = on_union_specifier = on_enum_specifier = on_struct_specifier


def _tagged(low: CppLowering, written: Node | None) -> Expr:
    if written is None or written.type != "type_identifier":
        return annotation(low, written)
    low.refer(Mention.TYPE, named := unqualified(low, low.text(written), is_type=True), point(written))
    return low.expr(InstanceOf(named))


def _members(low: CppLowering, draft: Draft, node: Node, body: Node) -> None:
    is_named = not draft.traits & Trait.ANONYMOUS
    if not is_named and low.context.owner and node.parent and not field(node.parent, "declarator"):
        low.visit_all(body.named_children)  # the members of an anonymous union are those of its class
        return
    with in_context(low, source=draft if is_named else None):
        for part in children(node):
            if part.type == "virtual_specifier":
                draft.traits |= Trait.SEALED
            elif part.type == "base_class_clause":
                bases = (each for each in children(part) if each.type != "access_specifier")
                draft.bases = [annotation(low, each, Mention.INHERIT) for each in bases]
        classes = () if low.is_c else (low.expr(Self(draft.expr)), *low.context.classes)
        access = Visibility.PRIVATE if node.type == "class_specifier" else Visibility.PUBLIC
        low.context = low.context._replace(classes=classes, owner=draft, access=access, are_signals=False)
        low.visit_all(body.named_children)
        read_unparsed(low, body.end_byte)


def on_access_specifier(low: CppLowering, node: Node) -> None:
    are_signals = qt.declares_signals(low.written or b"", node.start_byte)
    low.context = low.context._replace(access=Visibility[node.children[0].type.upper()], are_signals=are_signals)


def _enumerators(low: CppLowering, draft: Draft, node: Node, body: Node) -> None:
    is_scoped = any(each.type in ("class", "struct") for each in node.children)
    is_named = not draft.traits & Trait.ANONYMOUS
    draft.bases = [] if is_scoped else [low.builtin("c_int")]
    with low.within(draft if is_named else None):
        entries = children(body)
        for entry in entries:
            name = field(entry, "name")
            if entry.type != "enumerator" or name is None:
                entries += children(entry) if entry.type.startswith("preproc_") else []
                continue
            constant = low.define_at(name, Kind.CONSTANT, entry)
            constant.declared = low.expr(InstanceOf(draft.expr))
            constant.signature = low.first_line(entry.start_byte, entry.end_byte)
            low.add_member(draft.qualified_name, constant.name, constant.expr)
            if not is_scoped:
                publish(low, constant.name, constant, is_static=True)
            with in_context(low, low.context._replace(classes=(low.expr(Self(draft.expr)), *low.context.classes))):
                low.visit(field(entry, "value"))


def on_type_definition(low: CppLowering, node: Node) -> None:
    written, declarators = field(node, "type"), node.children_by_field_name("declarator")
    if written is not None and written.type in SPECIFIERS_OF_TYPES:
        # `typedef struct node {...} node` and `typedef struct {...} node` each declare one type.
        tag = field(written, "name")
        plain = (each for each in declarators if each.type == "type_identifier")
        same = next((each for each in plain if tag is None or low.text(each) == low.text(tag)), None)
        base, declarators = on_struct_specifier(low, written, same), [each for each in declarators if each != same]
        if tag is not None:
            _tagged(low, same)
        written = None
    else:
        base = UNKNOWN
    for declarator in declarators:
        if (name := taken_apart(declarator).name) is not None:
            draft = _alias(low, name, node)
            with in_context(low, source=draft):
                draft.declared = declared_type(low, annotation(low, written) or base, declarator)


def on_alias_declaration(low: CppLowering, node: Node) -> None:
    draft = _alias(low, node.named_children[0], node)
    with in_context(low, source=draft):
        draft.declared = annotation(low, field(node, "type"))


def _alias(low: CppLowering, name: Node, whole: Node) -> Draft:
    draft = define_member(low, name, Kind.TYPE, whole)
    draft.signature = low.first_line(whole.start_byte, whole.end_byte)
    draft.type_parameters, draft.values = take_template_parameters(low), [UNKNOWN]
    publish(low, draft.name, draft, is_static=True)
    return draft
