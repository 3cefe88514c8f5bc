"""Rust's patterns: each binds its variables to the parts of a value."""

from __future__ import annotations

from collections.abc import Sequence

from tree_sitter import Node

from ...facts import Mention
from ...facts.expressions import INDEX, UNKNOWN, Call, Element, Expr, InstanceOf
from ..base.trees import children, point
from .names import SCOPED, SELF_TYPE
from .types import RustTypes
from .vocabulary import Space, field_key, payload_key

_TRANSPARENT = ("ref_pattern", "mut_pattern", "reference_pattern", "captured_pattern", "or_pattern", "range_pattern")


class RustPatterns(RustTypes):
    def bind(self, pattern: Node | None, value: Expr) -> None:
        if pattern is None:
            return
        match pattern.type:
            case "identifier" | "self" if not self.text(pattern)[:1].isupper():
                self.scope.declare(self.name_of(pattern)).value = value
            case kind if kind in _TRANSPARENT:
                for each in reversed(children(pattern)):
                    self.bind(each, value)
            case "tuple_pattern":
                parts = _positions(pattern.children)
                for position, each in parts:
                    is_grouping = len(parts) == 1 and pattern.child_count == 3
                    self.bind(each, value if is_grouping else self.item_at(value, position))
            case "slice_pattern":
                for each in children(pattern):
                    self.bind(each, value if self.text(each).endswith("..") else self.expr(Element(value, INDEX)))
            case "tuple_struct_pattern":
                made, name = self.constructed(pattern.named_children[0], Mention.READ)
                for position, each in _positions(pattern.children[1:]):
                    self.bind(each, self.payload(value, made, name, str(position)))
            case "struct_pattern":
                self._bind_fields(pattern, value)
            case _:
                self.visit(pattern)

    def _bind_fields(self, pattern: Node, value: Expr) -> None:
        made, variant = self.constructed(pattern.named_children[0], Mention.READ)
        for each in children(pattern):
            if each.type == "field_pattern" and (name := each.child_by_field_name("name")):
                self.refer(Mention.KEY, self.field(made, self.name_of(name)), point(name))
                part = self.payload(value, made, variant, self.name_of(name))
                if inner := each.child_by_field_name("pattern"):
                    self.bind(inner, part)
                else:
                    self.scope.declare(self.name_of(name)).value = part

    def payload(self, value: Expr, made: Expr, variant: str, field: str) -> Expr:
        """The value knows the type arguments. If it is not known, the pattern still tells the type."""
        if variant == SELF_TYPE:
            return self.attribute(made, field_key(field))
        key = payload_key(variant, field)
        return self.fallback(self.attribute(value, key), self.attribute(made, key))

    def item_at(self, value: Expr, position: int) -> Expr:
        if position < 0:
            return UNKNOWN
        return self.fallback(self.attribute(value, field_key(str(position))), self.expr(Element(value, "", position)))

    def field(self, value: Expr, name: str) -> Expr:
        """Where the value is not known, the plain name is left for guesses and servers."""
        return self.first([self.attribute(value, field_key(name)), self.attribute(value, name)])

    def constructed(self, path: Node, mention: int, fields: Sequence[str] | None = None) -> tuple[Expr, str]:
        """An instance of the struct or the enum that a path makes values of, and the path's last name.

        `fields` are those that a literal gives values to.
        """
        if path.type.startswith("generic_type"):
            return self.annotation(path, mention), self.name_of(path.named_children[0]).rpartition("::")[2]
        last = path.child_by_field_name("name") or path if path.type in SCOPED else path
        if (name := self.name_of(last)) == SELF_TYPE:
            made = self.annotation(path)
            named = own.type if type(own := self.nodes.get(made)) is InstanceOf and fields is not None else UNKNOWN
        else:
            named = self.path(path, Space.TYPE if path.type.endswith("type_identifier") else Space.VALUE)
            made = self.made_by(named)
        if named != UNKNOWN and last.type in ("identifier", "type_identifier"):
            keywords = tuple((each, UNKNOWN) for each in fields or ())
            call = UNKNOWN if fields is None else self.expr(Call(named, (), keywords))
            self.refer(mention, named, point(last), call, aliased=name == SELF_TYPE)
        return made, name

    def made_by(self, named: Expr) -> Expr:
        """A struct stands for an instance of itself, and a variant or a constant for its value."""
        return self.fallback(self.expr(InstanceOf(named)), named)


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
