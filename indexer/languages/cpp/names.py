"""Names: locals are replaced by their values, and the rest become look-ups through classes and namespaces."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from tree_sitter import Node

from ....graph.model import Kind
from ...facts import MODULE, Mention, Trait, Visibility
from ...facts.builder import Draft
from ...facts.expressions import UNKNOWN, Attribute, Expr, First, Provided, Shared, Text
from ..base.trees import point
from .declarators import bare, qualified_parts
from .linkage import QUALIFIED, UNQUALIFIED
from .lowering import CppLowering, Surroundings

_TYPE = "type."  # before a name, where only a type can be meant
CONST = "const."  # before a name, for the overloads that can be called on a constant


@contextmanager
def in_context(low: CppLowering, context: Surroundings | None = None, source: Draft | None = None) -> Iterator[None]:
    """A scope of its own, which `using` does not leave."""
    outer, low.context = low.context, context or low.context
    with low.inside(source=source):
        yield
    low.context = outer


def has_word(low: CppLowering, node: Node, word: str) -> bool:
    return any(each.end_byte - each.start_byte == len(word) and low.text(each) == word for each in node.children)


def spelling(low: CppLowering, name: Node) -> str:
    """`operator ==` and `operator==` are one name."""
    if name.type == "operator_cast":
        return f"operator {low.text(name.child_by_field_name('type'))}"
    return "".join(low.text(name).split())


def unqualified(low: CppLowering, name: str, is_type: bool = False) -> Expr:
    """No variable hides the name in `struct node` or in `log::Reader`."""
    variable = low.scope.find(name)
    if variable is not None and (variable.is_name or not is_type or variable in low.type_variables):
        return variable.value
    if name in low.passing_macros:
        return low.union(low.passing_macros[name])
    searched = low.expr(Text(" ".join([*low.context.around(), *low.context.opened])))
    members = [low.attribute(this, _TYPE * is_type + name) for this in low.context.classes]
    return low.first([*members, low.expr(Provided(UNQUALIFIED, name, searched))])


def read_only(low: CppLowering, member: Expr) -> Expr:
    """The same member of a receiver that is `const`, where the methods that are come first."""
    node = low.nodes.get(member)
    first = low.nodes.get(node.options[0]) if type(node) is First else node
    return low.first([low.attribute(first.of, CONST + first.name), member]) if type(first) is Attribute else member


def is_local(low: CppLowering, node: Node) -> bool:
    variable = low.scope.find(low.text(node))
    return variable is not None and not variable.is_name


def meaning(low: CppLowering, node: Node) -> Expr:
    """Of a name that may be qualified. Its qualifiers are noted as uses, and its last part is not."""
    *qualifiers, last = qualified_parts(node)
    return within(low, scope_named(low, qualifiers, node), last)


def scope_named(low: CppLowering, qualifiers: Sequence[Node], whole: Node) -> Expr | None:
    scope = low.expr(Shared("")) if low.code.startswith(b"::", whole.start_byte) else None
    for part in qualifiers:
        scope = within(low, scope, part, is_type=True)
        low.template_arguments(part)
        if low.scope.find(low.text(bare(part))) not in low.type_variables:
            low.refer(Mention.TYPE, scope, point(part))
    return scope


def within(low: CppLowering, scope: Expr | None, part: Node, is_type: bool = False) -> Expr:
    name = spelling(low, bare(part))
    return unqualified(low, name, is_type) if scope is None else member_of(low, scope, name)


def member_of(low: CppLowering, scope: Expr, name: str) -> Expr:
    return low.expr(Provided(QUALIFIED, name, scope)) if scope != UNKNOWN else UNKNOWN


def use(low: CppLowering, node: Node, mention: int) -> Expr:
    expr, last = meaning(low, node), qualified_parts(node)[-1]
    if last != node or not is_local(low, bare(last)):
        low.refer(mention, expr, point(last))
    return expr


def publish(low: CppLowering, name: str, draft: Draft, is_static: bool = False) -> None:
    """Makes a definition a member of the class, the function or the namespace that it stands in."""
    if (owner := low.context.owner) is not None:
        draft.owner, draft.visibility = owner.qualified_name, low.context.access
        draft.traits |= owner.traits & Trait.EXPORTED
        low.add_member(owner.qualified_name, name, draft.expr)
        if draft.kind in (Kind.CLASS, Kind.ENUM, Kind.TYPE):
            low.add_member(owner.qualified_name, _TYPE + name, draft.expr)
    elif low.scope.function is not None and not draft.traits & Trait.PROTOTYPE:
        low.bind_name(name, draft.expr)
    else:
        is_internal = is_static or low.context.is_internal
        draft.set_visibility(Visibility.INTERNAL if is_internal else Visibility.PUBLIC, None)
        low.share(low.context.namespace, name, draft.expr)
        if not low.context.namespace:
            low.add_member(MODULE, name, draft.expr)
