"""What a crate offers: all that a chain of `pub` leads to from the root of its library."""

from collections.abc import Iterator, Sequence

from tree_sitter import Node

from ....graph.model import Kind
from ...facts import Trait, Visibility
from ...resolver.values import Items, Module
from ...resolver.view import Declaration, File
from ..base.public import PublicName, PublicNames, symbols_among
from ..base.trees import children, field, text_of
from .attributes import attributes_before
from .crates import crates
from .syntax import SYNTAX

_DEEPEST = 12


class RustNames(PublicNames):
    def top_level(self, files: Sequence[File]) -> Iterator[PublicName]:
        for crate in (each for each in crates(self.view) if each.kind == "lib"):
            if self.is_of_the_library(root := self.view.file(crate.root)):
                yield from self._within((Module(root.path),), crate.name, ())
                own = (
                    each
                    for file in files
                    if file.path.startswith(root.path.rpartition("/")[0])
                    for each in self.declared_in(file)
                )
                macros = (each for each in own if each.traits & Trait.MACRO and self.is_public(each))
                yield from (PublicName(f"{crate.name}::{each.name}!", [each]) for each in macros)

    def _within(self, items: Items, prefix: str, above: tuple[object, ...]) -> Iterator[PublicName]:
        """The names in those of `items` that are modules."""
        for each in (each for each in items if each not in above and len(above) < _DEEPEST):
            if type(each) is Module and self.view.is_file(each.place):
                file, body = self.view.file(each.place), self.program.root(each.place)
            elif type(each) is Declaration and each.is_symbol and each.kind == Kind.NAMESPACE:
                file, body = each.file, (node := self.program.node_of(each)) and field(node, "body")
            else:
                continue
            for item in filter(_is_offered, children(body)):
                yield from self._of_item(file, item, prefix, (*above, each))

    def _of_item(self, file: File, item: Node, prefix: str, above: tuple[object, ...]) -> Iterator[PublicName]:
        for part in SYNTAX.import_items(item) if item.type == "use_declaration" else [item]:
            if part.type == "use_wildcard":
                yield from self._within(self.program.meaning(file, part.named_children[0]), prefix, above)
            elif name := field(part, "path" if part.type == "use_as_clause" else "name") or (
                part if part is not item else None
            ):
                items = self.program.meaning(file, name)
                full_name = f"{prefix}::{text_of(field(part, 'alias') or name).rpartition('::')[2]}"
                yield PublicName(full_name, symbols_among(items))
                yield from self._within(items, full_name, above)

    def is_public_member(self, member: Declaration) -> bool:
        return member.definition.visibility == Visibility.PUBLIC and not member.traits & Trait.TEST_CODE

    def may_grow(self, owner: Declaration) -> bool:
        """Outside code cannot list the fields of a struct that has a private one."""
        fields = self.program.members(owner, Kind.FIELD)
        node = self.program.node_of(owner)
        return not all(map(self.is_public_member, fields)) or (
            node is not None and "#[non_exhaustive]" in attributes_before(node)
        )


def _is_offered(item: Node) -> bool:
    is_public = any(each.type == "visibility_modifier" and each.text == b"pub" for each in item.children)
    return is_public and not {"#[doc(hidden)]", "#[cfg(test)]"} & attributes_before(item)


PUBLIC = RustNames
