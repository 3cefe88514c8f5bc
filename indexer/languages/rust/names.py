"""Paths, `use` trees and the modules that they stand in. What a name means is left to `paths.py`."""

import itertools

from tree_sitter import Node

from ...facts import Mention
from ...facts.builder import Draft
from ...facts.expressions import NOTHING, UNKNOWN, Builtin, ClassOf, Expr, InstanceOf, Provided
from ...resolver.listings import other_names_of
from ..base.trees import children, field, only_child, point
from .lowering import RustLowering
from .vocabulary import ANCESTOR, GLOBS, Lookup, Space, import_key, private_key, provider_of

SCOPED = ("scoped_identifier", "scoped_type_identifier")
SELF_TYPE = "Self"


def name_of(low: RustLowering, node: Node | None) -> str:
    return low.text(node).removeprefix("r#")


def item_holders(low: RustLowering) -> list[Draft]:
    """The blocks with items around the code being read, and last its module."""
    found, scope = [], low.scope
    while scope is not None:
        found += [scope.owner] if scope.owner else []
        scope = scope.parent
    return found


def segment(low: RustLowering, reach: str, space: str, name: str, context: Expr = UNKNOWN) -> Expr:
    return low.expr(Provided(provider_of(reach, space), name, context or item_holders(low)[0].expr))


def start_of_path(low: RustLowering, name: str, space: str) -> Expr:
    if name in ("self", "super", "crate", "$crate"):
        module = item_holders(low)[-1].expr
        return module if name == "self" else low.expr(Provided(ANCESTOR, name.lstrip("$"), module))
    if name.startswith("$"):
        return UNKNOWN
    return segment(low, Lookup.SCOPE, space, name)


def after(low: RustLowering, prefix: Expr, name: str, space: str) -> Expr:
    """The next segment of a path of modules."""
    if prefix == UNKNOWN or name == "self":
        return prefix
    if name == "super":
        return low.expr(Provided(ANCESTOR, name, prefix))
    return segment(low, Lookup.MEMBER, space, name, prefix)


def is_type(low: RustLowering, node: Node | None) -> bool:
    """Whether the start of a path is a type and no module, as far as its spelling tells."""
    last = field(node, "name") if node is not None and node.type in SCOPED else node
    if last is None or last.type in ("self", "super", "crate") or low.text(last) == "$crate":
        return False
    return last.type != "identifier" or low.text(last).lstrip("_")[:1].isupper()


def read_path(low: RustLowering, node: Node, space: str) -> Expr:
    """What a path names. Its last segment is left for the caller to refer to."""
    if node.type not in SCOPED:
        return start_of_path(low, name_of(low, node), space)
    prefix, name = field(node, "path"), name_of(low, field(node, "name"))
    if prefix is None:
        return segment(low, Lookup.CRATES, space, name)
    if is_type(low, prefix):
        return low.attribute(low.expr(ClassOf(low.annotation(prefix))), name)
    module = read_path(low, prefix, Space.TYPE)
    refer_to(low, prefix, Mention.READ, module)
    return after(low, module, name, space)


def refer_to(low: RustLowering, path: Node, mention: int, expr: Expr) -> None:
    last = field(path, "name") or path
    if last.type in ("identifier", "type_identifier") and expr != UNKNOWN:
        low.refer(mention, expr, point(last))


def standard(low: RustLowering, name: str, *arguments: Expr) -> Expr:
    return low.expr(InstanceOf(low.expr(Builtin(name)), arguments))


def publish(low: RustLowering, key: str, value: Expr, item: Node) -> None:
    """Make something a member of the module or the block that is being read."""
    owner = item_holders(low)[0].qualified_name
    low.add_member(owner, key, value)
    if not visibility_of(item):
        low.members(owner)[private_key(key)] = NOTHING


def note_alias(low: RustLowering, alias: str, original: str) -> None:
    if alias != original and alias[:1].isupper() and original[:1].isupper():
        low.originals[alias] = original
        low.offer(other_names_of(original), alias)


def on_use_declaration(low: RustLowering, node: Node) -> None:
    _use(low, field(node, "argument"), [], node)


def on_extern_crate_declaration(low: RustLowering, node: Node) -> None:
    name = name_of(low, field(node, "name"))
    crate = start_of_path(low, "crate", "") if name == "self" else segment(low, Lookup.CRATES, Space.TYPE, name)
    publish(low, import_key(name_of(low, field(node, "alias")) or name), crate, node)


def _use(low: RustLowering, tree: Node | None, prefix: list[Node], item: Node) -> None:
    if tree is None:
        return
    if tree.type == "use_list":
        for each in children(tree):
            _use(low, each, prefix, item)
    elif tree.type == "scoped_use_list":
        _use(low, field(tree, "list"), prefix + _segments(field(tree, "path")), item)
    elif tree.type == "use_wildcard":
        _glob(low, prefix + _segments(only_child(tree)), item)
    else:
        segments = prefix + _segments(field(tree, "path") if tree.type == "use_as_clause" else tree)
        _import(low, segments, name_of(low, field(tree, "alias")), item)


def _import(low: RustLowering, segments: list[Node], alias: str, item: Node) -> None:
    space = Space.ANY
    if len(segments) > 1 and segments[-1].type == "self":
        segments, space = segments[:-1], Space.TYPE
    if not segments:
        return
    first, bound = name_of(low, segments[0]), alias or name_of(low, segments[-1])
    first_space = Space.TYPE if len(segments) > 1 else space
    start = start_of_path(low, first, first_space)
    # In `use glob::glob`, the first `glob` is not the name that is being bound.
    if _is_absolute(low, segments) or (
        first == bound and first not in low.members(item_holders(low)[0].qualified_name)
    ):
        start = segment(low, Lookup.CRATES, first_space, first)
    imported = _follow(low, start, segments, space)
    if imported != UNKNOWN and bound != "_":
        publish(low, import_key(bound), imported, item)
        note_alias(low, bound, name_of(low, segments[-1]))


def _glob(low: RustLowering, segments: list[Node], item: Node) -> None:
    if not segments:
        return
    first, holders = name_of(low, segments[0]), item_holders(low)
    start = start_of_path(low, first, Space.TYPE)
    members = low.members(holders[0].qualified_name)
    if _is_absolute(low, segments):
        start = segment(low, Lookup.CRATES, Space.TYPE, first)
    elif segments[0].type == "identifier":
        earlier = [members[key] for key in (GLOBS, private_key(GLOBS)) if key in members]
        reach = Lookup.SCOPE if len(holders) > 1 else Lookup.CRATES
        start = low.first(
            [
                segment(low, Lookup.OWN, Space.TYPE, first),
                *(after(low, each, first, Space.TYPE) for each in earlier),
                segment(low, reach, Space.TYPE, first, holders[len(holders) > 1].expr),
            ]
        )
    key = GLOBS if visibility_of(item) else private_key(GLOBS)
    low.add_member(holders[0].qualified_name, key, _follow(low, start, segments, Space.TYPE))


def _is_absolute(low: RustLowering, segments: list[Node]) -> bool:
    return low.code.endswith(b"::", 0, segments[0].start_byte)


def _follow(low: RustLowering, start: Expr, segments: list[Node], space: str) -> Expr:
    expr = start
    for before, segment in itertools.pairwise(segments):
        refer_to(low, before, Mention.READ, expr)
        expr = after(low, expr, name_of(low, segment), space if segment == segments[-1] else Space.TYPE)
    refer_to(low, segments[-1], Mention.IMPORT, expr)
    return expr


def _segments(path: Node | None) -> list[Node]:
    found: list[Node] = []
    while path is not None and path.type in SCOPED:
        found += filter(None, [field(path, "name")])
        path = field(path, "path")
    return [*filter(None, [path]), *reversed(found)]


def visibility_of(item: Node) -> Node | None:
    first = item.child(0) if item.child_count else None
    return first if first is not None and first.type == "visibility_modifier" else None
