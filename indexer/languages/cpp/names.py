"""Names: locals are replaced by their values, and the rest become look-ups through classes and namespaces."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import ClassVar, NamedTuple

from tree_sitter import Node

from ....graph.model import Kind
from ...facts import MODULE, Mention, Trait, Visibility
from ...facts.builder import Draft
from ...facts.expressions import UNKNOWN, Attribute, Expr, First, Provided, Shared, Text
from ...facts.scopes import Scope, Variable
from ..base.lowering import Lowering, ParsedCode
from ..base.trees import point
from .declarators import bare, qualified_parts
from .linkage import QUALIFIED, UNQUALIFIED
from .masking import masked

_TYPE = "type."  # before a name, where only a type can be meant
CONST = "const."  # before a name, for the overloads that can be called on a constant


class Context(NamedTuple):
    """Where the code that is being read stands."""

    namespace: str = ""
    opened: tuple[str, ...] = ()  # by `using namespace`
    classes: tuple[Expr, ...] = ()  # `this` of each, the innermost first
    owner: Draft | None = None  # the class whose members are being declared
    access: Visibility = Visibility.PUBLIC  # of those members, by the last label such as `private:`
    is_internal: bool = False  # within an unnamed namespace
    is_const: bool = False  # within a method that is

    def around(self) -> list[str]:
        """The namespace, and then each that holds it."""
        parts = self.namespace.split(".") if self.namespace else []
        return [".".join(parts[:end]) for end in range(len(parts), -1, -1)]


class CppNames(Lowering):
    is_c: ClassVar[bool] = False

    def __init__(self, code: ParsedCode) -> None:
        super().__init__(code)
        self.unparsed = masked(code.written).set_aside if code.written else ()
        self.context = Context()
        self.type_variables: set[Variable] = set()
        self.passing_macros: dict[str, list[Expr]] = {}  # in force here, and undefined further down

    @contextmanager
    def inside(self, context: Context | None = None, source: Draft | None = None) -> Iterator[None]:
        """A scope of its own, which `using` does not leave."""
        outer = self.scope, self.context, self.source
        self.scope, self.context, self.source = Scope(self.scope), context or self.context, source or self.source
        yield
        self.scope, self.context, self.source = outer

    def has_word(self, node: Node, word: str) -> bool:
        return any(each.end_byte - each.start_byte == len(word) and self.text(each) == word for each in node.children)

    def spelling(self, name: Node) -> str:
        """`operator ==` and `operator==` are one name."""
        if name.type == "operator_cast":
            return f"operator {self.text(name.child_by_field_name('type'))}"
        return "".join(self.text(name).split())

    def unqualified(self, name: str, is_type: bool = False) -> Expr:
        """No variable hides the name in `struct node` or in `log::Reader`."""
        variable = self.scope.find(name)
        if variable is not None and (variable.is_name or not is_type or variable in self.type_variables):
            return variable.value
        if name in self.passing_macros:
            return self.union(self.passing_macros[name])
        searched = self.expr(Text(" ".join([*self.context.around(), *self.context.opened])))
        members = [self.attribute(this, _TYPE * is_type + name) for this in self.context.classes]
        return self.first([*members, self.expr(Provided(UNQUALIFIED, name, searched))])

    def read_only(self, member: Expr) -> Expr:
        """The same member of a receiver that is `const`, where the methods that are come first."""
        node = self.nodes.get(member)
        first = self.nodes.get(node.options[0]) if type(node) is First else node
        return (
            self.first([self.attribute(first.of, CONST + first.name), member]) if type(first) is Attribute else member
        )

    def is_local(self, node: Node) -> bool:
        variable = self.scope.find(self.text(node))
        return variable is not None and not variable.is_name

    def meaning(self, node: Node) -> Expr:
        """Of a name that may be qualified. Its qualifiers are noted as uses, and its last part is not."""
        *qualifiers, last = qualified_parts(node)
        return self.within(self.scope_named(qualifiers, node), last)

    def scope_named(self, qualifiers: Sequence[Node], whole: Node) -> Expr | None:
        scope = self.expr(Shared("")) if self.code.startswith(b"::", whole.start_byte) else None
        for part in qualifiers:
            scope = self.within(scope, part, is_type=True)
            self.template_arguments(part)
            if self.scope.find(self.text(bare(part))) not in self.type_variables:
                self.refer(Mention.TYPE, scope, point(part))
        return scope

    def within(self, scope: Expr | None, part: Node, is_type: bool = False) -> Expr:
        name = self.spelling(bare(part))
        return self.unqualified(name, is_type) if scope is None else self.member_of(scope, name)

    def member_of(self, scope: Expr, name: str) -> Expr:
        return self.expr(Provided(QUALIFIED, name, scope)) if scope != UNKNOWN else UNKNOWN

    def use(self, node: Node, mention: int) -> Expr:
        expr, last = self.meaning(node), qualified_parts(node)[-1]
        if last != node or not self.is_local(bare(last)):
            self.refer(mention, expr, point(last))
        return expr

    def template_arguments(self, part: Node) -> tuple[Expr, ...]:
        raise NotImplementedError

    def publish(self, name: str, draft: Draft, is_static: bool = False) -> None:
        """Makes a definition a member of the class, the function or the namespace that it stands in."""
        if (owner := self.context.owner) is not None:
            draft.owner, draft.visibility = owner.qualified_name, self.context.access
            draft.traits |= owner.traits & Trait.EXPORTED
            self.add_member(owner.qualified_name, name, draft.expr)
            if draft.kind in (Kind.CLASS, Kind.ENUM, Kind.TYPE):
                self.add_member(owner.qualified_name, _TYPE + name, draft.expr)
        elif self.scope.function is not None and not draft.traits & Trait.PROTOTYPE:
            self.bind_name(name, draft.expr)
        else:
            is_internal = is_static or self.context.is_internal
            draft.set_visibility(Visibility.INTERNAL if is_internal else Visibility.PUBLIC, None)
            self.share(self.context.namespace, name, draft.expr)
            if not self.context.namespace:
                self.add_member(MODULE, name, draft.expr)
