"""Rust's patterns: each binds its variables to the parts of a value."""

from collections.abc import Sequence

from tree_sitter import Node

from ...facts import Mention
from ...facts.expressions import INDEX, UNKNOWN, Call, Element, Expr, InstanceOf
from ..base.trees import children, field, point
from .lowering import RustLowering
from .names import SCOPED, SELF_TYPE, name_of, read_path
from .types import annotation
from .vocabulary import Space, field_key, payload_key

_TRANSPARENT = ("ref_pattern", "mut_pattern", "reference_pattern", "captured_pattern", "or_pattern", "range_pattern")


def bind(low: RustLowering, pattern: Node | None, value: Expr) -> None:
    if pattern is None:
        return
    match pattern.type:
        case "identifier" | "self" if not low.text(pattern)[:1].isupper():
            low.scope.declare(name_of(low, pattern)).value = value
        case kind if kind in _TRANSPARENT:
            for each in reversed(children(pattern)):
                bind(low, each, value)
        case "tuple_pattern":
            parts = _positions(pattern.children)
            for position, each in parts:
                is_grouping = len(parts) == 1 and pattern.child_count == 3
                bind(low, each, value if is_grouping else item_at(low, value, position))
        case "slice_pattern":
            for each in children(pattern):
                bind(low, each, value if low.text(each).endswith("..") else low.expr(Element(value, INDEX)))
        case "tuple_struct_pattern":
            made, name = constructed(low, pattern.named_children[0], Mention.READ)
            for position, each in _positions(pattern.children[1:]):
                bind(low, each, payload(low, value, made, name, str(position)))
        case "struct_pattern":
            _bind_fields(low, pattern, value)
        case _:
            low.visit(pattern)


def _bind_fields(low: RustLowering, pattern: Node, value: Expr) -> None:
    made, variant = constructed(low, pattern.named_children[0], Mention.READ)
    for each in children(pattern):
        if each.type == "field_pattern" and (name := field(each, "name")):
            low.refer(Mention.KEY, field_of(low, made, name_of(low, name)), point(name))
            part = payload(low, value, made, variant, name_of(low, name))
            if inner := field(each, "pattern"):
                bind(low, inner, part)
            else:
                low.scope.declare(name_of(low, name)).value = part


def payload(low: RustLowering, value: Expr, made: Expr, variant: str, field: str) -> Expr:
    """The value knows the type arguments. If it is not known, the pattern still tells the type."""
    if variant == SELF_TYPE:
        return low.attribute(made, field_key(field))
    key = payload_key(variant, field)
    return low.fallback(low.attribute(value, key), low.attribute(made, key))


def item_at(low: RustLowering, value: Expr, position: int) -> Expr:
    if position < 0:
        return UNKNOWN
    return low.fallback(low.attribute(value, field_key(str(position))), low.expr(Element(value, "", position)))


def field_of(low: RustLowering, value: Expr, name: str) -> Expr:
    """Where the value is not known, the plain name is left for guesses and servers."""
    return low.first([low.attribute(value, field_key(name)), low.attribute(value, name)])


def constructed(low: RustLowering, path: Node, mention: int, fields: Sequence[str] | None = None) -> tuple[Expr, str]:
    """An instance of the struct or the enum that a path makes values of, and the path's last name.

    `fields` are those that a literal gives values to.
    """
    if path.type.startswith("generic_type"):
        return annotation(low, path, mention), name_of(low, path.named_children[0]).rpartition("::")[2]
    last = field(path, "name") or path if path.type in SCOPED else path
    if (name := name_of(low, last)) == SELF_TYPE:
        made = annotation(low, path)
        named = own.type if type(own := low.nodes.get(made)) is InstanceOf and fields is not None else UNKNOWN
    else:
        named = read_path(low, path, Space.TYPE if path.type.endswith("type_identifier") else Space.VALUE)
        made = made_by(low, named)
    if named != UNKNOWN and last.type in ("identifier", "type_identifier"):
        keywords = tuple((each, UNKNOWN) for each in fields or ())
        call = UNKNOWN if fields is None else low.expr(Call(named, (), keywords))
        low.refer(mention, named, point(last), call, aliased=name == SELF_TYPE)
    return made, name


def made_by(low: RustLowering, named: Expr) -> Expr:
    """A struct stands for an instance of itself, and a variant or a constant for its value."""
    return low.fallback(low.expr(InstanceOf(named)), named)


def _positions(tokens: list[Node]) -> list[tuple[int, Node]]:
    """The patterns of a list by their positions, which are negative after a `..`."""
    found, position = [], 0
    for token in tokens:
        if token.type == ",":
            position += 1
        elif token.type == "remaining_field_pattern":
            position = -len(tokens)
        elif token.is_named and not token.is_extra:
            found.append((position, token))
    return found
