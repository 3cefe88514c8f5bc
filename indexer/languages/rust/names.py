"""Paths, `use` trees and the modules that they stand in. What a name means is left to `paths.py`."""

from __future__ import annotations

import itertools

from tree_sitter import Node

from ...facts import Mention
from ...facts.builder import Draft
from ...facts.expressions import NOTHING, UNKNOWN, Builtin, ClassOf, Expr, InstanceOf, Provided
from ...resolver.listings import other_names_of
from ..base.lowering import Lowering, ParsedCode
from ..base.trees import children, only_child, point
from .vocabulary import ANCESTOR, GLOBS, Reach, Space, import_key, private_key, provider_of

SCOPED = ("scoped_identifier", "scoped_type_identifier")
SELF_TYPE = "Self"


class RustNames(Lowering):
    """A scope's `owner` is a module or a block with items. Its variables are the locals and the type parameters."""

    def __init__(self, code: ParsedCode) -> None:
        super().__init__(code)
        self.grammar = code.grammar
        self.originals: dict[str, str] = {}  # the name of the type behind each alias of this file

    def annotation(self, node: Node | None, mention: int = Mention.TYPE) -> Expr:
        raise NotImplementedError

    def name_of(self, node: Node | None) -> str:
        return self.text(node).removeprefix("r#")

    def holders(self) -> list[Draft]:
        """The blocks with items around the code being read, and last its module."""
        found, scope = [], self.scope
        while scope is not None:
            found += [scope.owner] if scope.owner else []
            scope = scope.parent
        return found

    def segment(self, reach: str, space: str, name: str, context: Expr = UNKNOWN) -> Expr:
        return self.expr(Provided(provider_of(reach, space), name, context or self.holders()[0].expr))

    def start_of_path(self, name: str, space: str) -> Expr:
        if name in ("self", "super", "crate", "$crate"):
            module = self.holders()[-1].expr
            return module if name == "self" else self.expr(Provided(ANCESTOR, name.lstrip("$"), module))
        if name.startswith("$"):
            return UNKNOWN
        return self.segment(Reach.SCOPE, space, name)

    def after(self, prefix: Expr, name: str, space: str) -> Expr:
        """The next segment of a path of modules."""
        if prefix == UNKNOWN or name == "self":
            return prefix
        if name == "super":
            return self.expr(Provided(ANCESTOR, name, prefix))
        return self.segment(Reach.MEMBER, space, name, prefix)

    def is_type(self, node: Node | None) -> bool:
        """Whether the start of a path is a type and no module, as far as its spelling tells."""
        last = node.child_by_field_name("name") if node is not None and node.type in SCOPED else node
        if last is None or last.type in ("self", "super", "crate") or self.text(last) == "$crate":
            return False
        return last.type != "identifier" or self.text(last).lstrip("_")[:1].isupper()

    def path(self, node: Node, space: str) -> Expr:
        """What a path names. Its last segment is left for the caller to refer to."""
        if node.type not in SCOPED:
            return self.start_of_path(self.name_of(node), space)
        prefix, name = node.child_by_field_name("path"), self.name_of(node.child_by_field_name("name"))
        if prefix is None:
            return self.segment(Reach.CRATES, space, name)
        if self.is_type(prefix):
            return self.attribute(self.expr(ClassOf(self.annotation(prefix))), name)
        module = self.path(prefix, Space.TYPE)
        self.refer_to(prefix, Mention.READ, module)
        return self.after(module, name, space)

    def refer_to(self, path: Node, mention: int, expr: Expr) -> None:
        last = path.child_by_field_name("name") or path
        if last.type in ("identifier", "type_identifier") and expr != UNKNOWN:
            self.refer(mention, expr, point(last))

    def standard(self, name: str, *arguments: Expr) -> Expr:
        return self.expr(InstanceOf(self.expr(Builtin(name)), arguments))

    def publish(self, key: str, value: Expr, item: Node) -> None:
        """Make something a member of the module or the block that is being read."""
        owner = self.holders()[0].qualified_name
        self.add_member(owner, key, value)
        if not visibility_of(item):
            self.members(owner)[private_key(key)] = NOTHING

    def note_alias(self, alias: str, original: str) -> None:
        if alias != original and alias[:1].isupper() and original[:1].isupper():
            self.originals[alias] = original
            self.offer(other_names_of(original), alias)

    def on_use_declaration(self, node: Node) -> None:
        self._use(node.child_by_field_name("argument"), [], node)

    def on_extern_crate_declaration(self, node: Node) -> None:
        name = self.name_of(node.child_by_field_name("name"))
        crate = self.start_of_path("crate", "") if name == "self" else self.segment(Reach.CRATES, Space.TYPE, name)
        self.publish(import_key(self.name_of(node.child_by_field_name("alias")) or name), crate, node)

    def _use(self, tree: Node | None, prefix: list[Node], item: Node) -> None:
        if tree is None:
            return
        if tree.type == "use_list":
            for each in children(tree):
                self._use(each, prefix, item)
        elif tree.type == "scoped_use_list":
            self._use(tree.child_by_field_name("list"), prefix + _segments(tree.child_by_field_name("path")), item)
        elif tree.type == "use_wildcard":
            self._glob(prefix + _segments(only_child(tree)), item)
        else:
            segments = prefix + _segments(tree.child_by_field_name("path") if tree.type == "use_as_clause" else tree)
            self._import(segments, self.name_of(tree.child_by_field_name("alias")), item)

    def _import(self, segments: list[Node], alias: str, item: Node) -> None:
        space = Space.ANY
        if len(segments) > 1 and segments[-1].type == "self":
            segments, space = segments[:-1], Space.TYPE
        if not segments:
            return
        first, bound = self.name_of(segments[0]), alias or self.name_of(segments[-1])
        first_space = Space.TYPE if len(segments) > 1 else space
        start = self.start_of_path(first, first_space)
        # In `use glob::glob`, the first `glob` is not the name that is being bound.
        if self._is_absolute(segments) or (
            first == bound and first not in self.members(self.holders()[0].qualified_name)
        ):
            start = self.segment(Reach.CRATES, first_space, first)
        imported = self._follow(start, segments, space)
        if imported != UNKNOWN and bound != "_":
            self.publish(import_key(bound), imported, item)
            self.note_alias(bound, self.name_of(segments[-1]))

    def _glob(self, segments: list[Node], item: Node) -> None:
        if not segments:
            return
        first, holders = self.name_of(segments[0]), self.holders()
        start = self.start_of_path(first, Space.TYPE)
        members = self.members(holders[0].qualified_name)
        if self._is_absolute(segments):
            start = self.segment(Reach.CRATES, Space.TYPE, first)
        elif segments[0].type == "identifier":
            earlier = [members[key] for key in (GLOBS, private_key(GLOBS)) if key in members]
            reach = Reach.SCOPE if len(holders) > 1 else Reach.CRATES
            start = self.first(
                [
                    self.segment(Reach.OWN, Space.TYPE, first),
                    *(self.after(each, first, Space.TYPE) for each in earlier),
                    self.segment(reach, Space.TYPE, first, holders[len(holders) > 1].expr),
                ]
            )
        key = GLOBS if visibility_of(item) else private_key(GLOBS)
        self.add_member(holders[0].qualified_name, key, self._follow(start, segments, Space.TYPE))

    def _is_absolute(self, segments: list[Node]) -> bool:
        return self.code.endswith(b"::", 0, segments[0].start_byte)

    def _follow(self, start: Expr, segments: list[Node], space: str) -> Expr:
        expr = start
        for before, segment in itertools.pairwise(segments):
            self.refer_to(before, Mention.READ, expr)
            expr = self.after(expr, self.name_of(segment), space if segment == segments[-1] else Space.TYPE)
        self.refer_to(segments[-1], Mention.IMPORT, expr)
        return expr


def _segments(path: Node | None) -> list[Node]:
    found: list[Node] = []
    while path is not None and path.type in SCOPED:
        found += filter(None, [path.child_by_field_name("name")])
        path = path.child_by_field_name("path")
    return [*filter(None, [path]), *reversed(found)]


def visibility_of(item: Node) -> Node | None:
    first = item.child(0) if item.child_count else None
    return first if first is not None and first.type == "visibility_modifier" else None
