"""Everything that has members: classes, interfaces, object types and object literals."""

from tree_sitter import Node

from ....graph.model import Kind
from ...facts import MODULE, Mention, Parameter, ParameterKind, Trait, Visibility
from ...facts.builder import Draft
from ...facts.expressions import UNKNOWN, ClassOf, Expr, Import, InstanceOf, Self
from ..base.trees import children, field, only_child, point, rows
from .expressions import FUNCTIONS, typed, unwrapped
from .functions import decorate, has_keyword, read_function, read_signature
from .lowering import TypeScriptLowering
from .types import annotation, declare_type_parameters, supertype, type_arguments, type_name

STATIC = "static "
_METHODS = frozenset({"method_definition", "method_signature", "abstract_method_signature"})
_FIELDS = frozenset({"public_field_definition", "field_definition", "property_signature"})


def on_class(low: TypeScriptLowering, node: Node) -> Expr:
    name = field(node, "name")
    draft = low.define_at(name, Kind.CLASS, node) if name else low.define_anonymous(Kind.CLASS)
    read_class(low, draft, node)
    return draft.expr


def read_class(low: TypeScriptLowering, draft: Draft, node: Node) -> None:
    """A class or an interface."""
    with low.inside():
        low.scope.type = draft
        draft.traits |= Trait.ABSTRACT if node.type == "abstract_class_declaration" else 0
        is_named = not draft.traits & Trait.ANONYMOUS
        if is_named:
            low.source = draft
            if node.type == "class":
                low.bind_name(draft.name, draft.expr)
        body = field(node, "body")
        name = field(node, "name")
        if name is not None and body is not None:
            draft.signature = low.heading(name.start_byte, body.start_byte)
        draft.type_parameters = declare_type_parameters(low, node)
        for child in children(node):
            if child.type == "decorator":
                decorate(low, draft, child)
            elif child.type == "class_heritage":
                for clause in children(child):
                    _heritage(low, draft, clause)
            elif child.type == "extends_type_clause":
                _heritage(low, draft, child)
        low.announce(draft)
        read_members(low, draft, body, low.source.qualified_name)


def _heritage(low: TypeScriptLowering, draft: Draft, clause: Node) -> None:
    if clause.type in ("implements_clause", "extends_type_clause"):
        draft.bases += [supertype(low, base) for base in children(clause)]
    else:
        base = type_name(low, field(clause, "value") or clause, Mention.INHERIT)
        draft.bases.append(low.expr(InstanceOf(base, type_arguments(low, clause))))


def read_members(low: TypeScriptLowering, owner: Draft, body: Node | None, label: str | None) -> None:
    """Methods are symbols. Fields are too, if there is a label to name them under."""
    decorators: list[Node] = []
    for member in children(body):
        kind = member.type
        if kind == "decorator":
            decorators.append(member)
            continue
        if kind in _METHODS:
            _method(low, owner, member, label, decorators)
        elif kind in _FIELDS:
            _field(low, owner, member, label)
        elif kind in ("call_signature", "construct_signature"):
            draft = low.define_anonymous(Kind.FUNCTION)
            read_signature(low, draft, member, None)
            low.add_member(owner.qualified_name, "()", draft.expr)
        elif kind == "index_signature":
            draft = low.define_anonymous(Kind.METHOD)
            draft.parameters = [Parameter("key", ParameterKind.POSITIONAL_ONLY, True)]
            draft.declared = annotation(low, field(member, "type"))
            low.add_member(owner.qualified_name, "$index", draft.expr)
        elif kind == "class_static_block":
            _with_this(low, low.expr(ClassOf(low.expr(Self(owner.expr)))), only_child(member), UNKNOWN)
        decorators = []


def _with_this(
    low: TypeScriptLowering, this: Expr, node: Node | None, expected: Expr, label: str | None = None
) -> Expr:
    with low.inside():
        low.scope.this = this
        return typed(low, node, expected, label)


def _key(low: TypeScriptLowering, node: Node) -> tuple[Node, str]:
    key = field(node, "name") or field(node, "property") or node.named_children[0]
    if key.type == "computed_property_name":
        low.visit(key)
    return key, low.text(key).strip("'\"")


def define_member(
    low: TypeScriptLowering,
    owner: Draft,
    name: str,
    kind: str,
    key: Node,
    whole: Node,
    label: str | None,
    static: bool = False,
) -> Draft:
    draft = low.define(name, kind, point(key), rows(whole), label)
    draft.owner, draft.visibility = owner.qualified_name, _visibility(low, key)
    draft.traits |= owner.traits & Trait.LOCAL | (Trait.STATIC if static else 0)
    low.members(owner.qualified_name)[STATIC + name if static else name] = draft.expr
    return draft


def _visibility(low: TypeScriptLowering, key: Node) -> Visibility:
    if key.type == "private_property_identifier":
        return Visibility.FILE
    modifier = next((each for each in children(key.parent) if each.type == "accessibility_modifier"), None)
    return Visibility.PUBLIC if modifier is None else Visibility[low.text(modifier).upper()]


def receiver(low: TypeScriptLowering, owner: Draft, static: bool) -> Expr:
    this = low.expr(Self(owner.expr))
    return low.expr(ClassOf(this)) if static else this


def _method(
    low: TypeScriptLowering,
    owner: Draft,
    node: Node,
    label: str | None,
    decorators: list[Node],
    expected: Expr = UNKNOWN,
) -> Draft:
    key, name = _key(low, node)
    words = {child.type for child in node.children if not child.is_named}
    static, is_accessor = "static" in words or "static get" in words, bool(words & {"get", "set", "static get"})
    earlier = low.members(owner.qualified_name).get(STATIC + name if static else name)
    symbol = low.drafts.get(low.dotted(earlier)) if earlier else None
    if symbol is None or symbol.owner != owner.qualified_name:
        symbol = define_member(
            low, owner, name, Kind.PROPERTY if is_accessor else Kind.METHOD, key, node, label, static
        )
        symbol.first_row = rows(decorators[0])[0] if decorators else symbol.first_row
    symbol.traits |= Trait.OPTIONAL if "?" in words else 0
    symbol.traits |= Trait.ABSTRACT if "abstract" in words or owner.kind == Kind.INTERFACE else 0
    with low.within(symbol):
        for decorator in [*decorators, *node.children_by_field_name("decorator")]:
            decorate(low, symbol, decorator)
        symbol.last_row = max(symbol.last_row, rows(node)[1])
        # A setter shares the getter's symbol, but not its signature.
        draft = low.define_anonymous(Kind.METHOD) if "set" in words else symbol
        read_function(
            low, draft, node, receiver(low, owner, static), low.attribute(expected, name) if expected else UNKNOWN
        )
    return symbol


def _field(low: TypeScriptLowering, owner: Draft, node: Node, label: str | None) -> None:
    key, name = _key(low, node)
    hint, value = field(node, "type"), field(node, "value")
    if label is None:
        low.add_member(owner.qualified_name, name, annotation(low, hint))
        return
    static, function = has_keyword(node, "static"), unwrapped(value)
    holds_function = function is not None and function.type in FUNCTIONS
    draft = define_member(low, owner, name, Kind.METHOD if holds_function else Kind.FIELD, key, node, label, static)
    draft.traits |= Trait.OPTIONAL if has_keyword(node, "?") else 0
    draft.traits |= Trait.ABSTRACT if owner.kind == Kind.INTERFACE or has_keyword(node, "abstract") else 0
    with low.inside(source=draft):
        low.scope.this = receiver(low, owner, static)
        for decorator in node.children_by_field_name("decorator"):
            decorate(low, draft, decorator)
        declared = annotation(low, hint, draft.qualified_name)
        if function is not None and holds_function:
            read_function(low, draft, function, low.scope.this, declared)
        else:
            draft.declared, draft.signature = declared, low.first_line(key.start_byte, node.end_byte)
            if value is not None:
                draft.values.append(typed(low, value, declared, draft.qualified_name))


def parameter_property(low: TypeScriptLowering, parameter: Node, name: Node, declared: Expr) -> None:
    if (owner := low.scope.type) is not None:
        field = define_member(low, owner, low.text(name), Kind.FIELD, name, name, owner.qualified_name)
        field.traits &= ~Trait.LOCAL | owner.traits
        field.declared, field.signature = declared, low.heading(name.start_byte, parameter.end_byte)


def object_value(low: TypeScriptLowering, node: Node, expected: Expr, label: str | None) -> Expr:
    entries = children(node)
    if not entries:
        return low.fallback(expected, low.builtin("Record"))
    draft = low.define_anonymous(Kind.CLASS)
    label = low.source.qualified_name if label is None else label
    members = low.members(draft.qualified_name)
    for entry in entries:
        if entry.type == "method_definition":
            _hand_over(low, _method(low, draft, entry, label, [], expected))
        elif entry.type == "pair":
            _pair(low, draft, entry, label, expected)
        elif entry.type == "spread_element":
            draft.bases.insert(0, spread := low.visit(only_child(entry)))
            if label == MODULE and type(module := low.nodes.get(spread)) is Import:
                low.facts.stars += (module.module,)
        else:
            members[low.text(entry)] = low.visit(entry)
            if expected:
                low.refer(Mention.KEY, low.attribute(expected, low.text(entry)), point(entry))
    if expected:
        draft.bases.append(expected)
    return low.expr(InstanceOf(draft.expr))


def _pair(low: TypeScriptLowering, owner: Draft, node: Node, label: str, expected: Expr) -> None:
    key, name = _key(low, node)
    value = field(node, "value")
    function = unwrapped(value)
    wanted = low.attribute(expected, name) if expected else UNKNOWN
    if function is not None and function.type in FUNCTIONS:
        method = define_member(low, owner, name, Kind.METHOD, key, node, label)
        _hand_over(low, method)
        read_function(low, method, function, receiver(low, owner, False), wanted)
    else:
        if wanted:
            low.refer(Mention.KEY, wanted, point(key))
        held = low.members(owner.qualified_name)[name] = typed(low, value, wanted, f"{label}.{name}" if label else name)
        if not expected and _is_named_constant(low, node, label):
            constant = define_member(low, owner, name, Kind.CONSTANT, key, node, label)
            constant.signature = low.first_line(key.start_byte, node.end_byte)
            constant.values.append(held)
            low.refer(Mention.REGISTER, constant.expr, constant.at)  # whoever takes the whole object gets it too


def _is_named_constant(low: TypeScriptLowering, pair: Node, label: str) -> bool:
    """`HOME: "/"` in a constant object that serves as an enum."""
    holder, key, value = low.source, field(pair, "key"), field(pair, "value")
    if holder.kind != Kind.CONSTANT or label != holder.qualified_name or holder.traits & Trait.LOCAL:
        return False
    whole = pair.parent and pair.parent.parent
    is_frozen = whole is not None and whole.type == "as_expression" and whole.children[-1].type == "const"
    is_plain = key and value and key.type == "property_identifier" and value.type in ("string", "number")
    return bool(is_plain) and (is_frozen or holder.name.isupper())


def _hand_over(low: TypeScriptLowering, method: Draft) -> None:
    """An object made in a function goes to code that may call its methods."""
    if low.source.kind not in (Kind.VARIABLE, Kind.CONSTANT, Kind.FIELD, Kind.MODULE):
        low.refer(Mention.REGISTER, method.expr, method.at)
