"""What a name may mean, in Java's order of precedence. Types, variables and methods are looked up apart."""

from __future__ import annotations

import contextlib
from collections import defaultdict
from collections.abc import Iterator, Sequence

from tree_sitter import Node

from ...facts import Mention
from ...facts.builder import Draft
from ...facts.expressions import UNKNOWN, Expr, Provided, Self, Shared
from ...facts.scopes import Scope
from ..base.lowering import Lowering, ParsedCode
from ..base.trees import children, point
from .providers import FIELD, HAVING_FIELD, HAVING_METHOD, HAVING_TYPE
from .words import looks_like_type

DOTTED = ("scoped_identifier", "scoped_type_identifier", "field_access")
_TYPE = "type "  # before a name in a scope, since a type and a variable may share one


class Body:
    """What a class declares itself. It is known before any code within the class is read."""

    def __init__(self, draft: Draft, this: Expr, inherits: bool) -> None:
        self.draft = draft
        self.this = this
        self.inherits = inherits
        self.types: dict[str, Body] = {}
        self.fields: dict[str, Draft] = {}
        self.methods: set[str] = set()


class JavaNames(Lowering):
    def __init__(self, code: ParsedCode) -> None:
        super().__init__(code)
        self.package = ""
        self.bodies: dict[Expr, Body] = {}
        self.top_types: dict[str, Expr] = {}  # declared or imported by name
        self._static_imports: dict[str, list[Expr]] = defaultdict(list)  # the classes that each name comes from
        self._static_stars: list[Expr] = []
        self._stars: list[list[str]] = []
        self._outer_types: dict[str, list[Expr]] = {}

    @contextlib.contextmanager
    def inside(self, source: Draft | None = None) -> Iterator[Scope]:
        outer = self.scope, self.source
        self.scope, self.source = Scope(self.scope), source or self.source
        yield self.scope
        self.scope, self.source = outer

    def open_body(self, draft: Draft, inherits: bool) -> Body:
        body = self.bodies[draft.expr] = Body(draft, self.expr(Self(draft.expr)), inherits)
        return body

    def enclosing(self) -> Iterator[Body]:
        """From the innermost class outwards."""
        return (body for _, body in self._scopes() if body)

    def _scopes(self) -> Iterator[tuple[Scope, Body | None]]:
        scope = self.scope
        while scope is not None:
            yield scope, scope.owner and self.bodies.get(scope.owner.expr)
            scope = scope.parent

    def segments(self, node: Node) -> list[Node]:
        """The parts of a dotted name. The first may be any expression or type."""
        parts = []
        while node.type in DOTTED and len(inner := children(node)) > 1:
            parts.append(inner[-1])
            node = inner[0]
        return [node, *reversed(parts)]

    # Imports

    def on_package_declaration(self, node: Node) -> None:
        *annotations, name = children(node) or [node]
        self.package = self.facts.package = ".".join(map(self.text, self.segments(name)))
        self.visit_all(annotations)

    def on_import_declaration(self, node: Node) -> None:
        parts = self.segments((children(node) or [node])[0])
        names, words = list(map(self.text, parts)), {each.type for each in node.children}
        for end in range(1, len(parts)):
            if names[end - 1][:1].isupper():
                self.refer(Mention.IMPORT, self.qualified(names[:end]), point(parts[end - 1]))
        if "asterisk" in words:
            if "static" in words:
                self._static_stars.append(self.qualified(names))
            else:
                self._stars.append(names)
            if "static" in words or names[-1][:1].isupper():
                self.refer(Mention.IMPORT, self.qualified(names), point(parts[-1]))
        elif "static" in words and len(names) > 1:
            self._static_imports[names[-1]].append(owner := self.qualified(names[:-1]))
            self.refer(Mention.IMPORT, self.attribute(owner, names[-1]), point(parts[-1]))
        else:
            imported = self.top_types[names[-1]] = self.qualified(names)
            self.refer(Mention.IMPORT, imported, point(parts[-1]))

    def qualified(self, names: Sequence[str]) -> Expr:
        """The type of a full name. A capital before the last part mostly starts a class, but may start a package."""
        shared = self.expr(Shared(".".join(names[:-1]), names[-1]))
        if not any(name[:1].isupper() for name in names[:-1]):
            return shared
        return self.first([shared, self.attribute(self.qualified(names[:-1]), names[-1])])

    # Types

    def bind_type(self, name: str, value: Expr) -> None:
        self.scope.declare(_TYPE + name).value = value

    def bound_type(self, name: str) -> Expr:
        """A type variable or a local class."""
        variable = self.scope.find(_TYPE + name)
        return variable.value if variable else UNKNOWN

    def type_named(self, name: str) -> Expr:
        return self.first(self._type_options(name))

    def _type_options(self, name: str) -> list[Expr]:
        options = []
        for scope, body in self._scopes():
            if variable := scope.variables.get(_TYPE + name):
                return [*options, variable.value]
            if body and name in body.types:
                return [*options, body.types[name].draft.expr]
            if body and body.inherits:
                options.append(self._having(HAVING_TYPE, body.draft.expr, name))
        if name in self.top_types:
            return [*options, self.top_types[name]]
        if name not in self._outer_types:
            self._outer_types[name] = [
                *(self._having(HAVING_TYPE, each, name) for each in self._static_imports.get(name, ())),
                self.expr(Shared(self.package, name)),
                *(self.qualified([*each, name]) for each in self._stars),
                *(self._having(HAVING_TYPE, each, name) for each in self._static_stars),
                self.expr(Shared("java.lang", name)),
            ]
        return options + self._outer_types[name]

    def _having(self, provider: str, holder: Expr, name: str) -> Expr:
        return self.attribute(self.expr(Provided(provider, name, holder)), name)

    def nested_type(self, outer: Expr, name: str) -> Expr:
        body = self.bodies.get(outer)
        return body.types[name].draft.expr if body and name in body.types else self.attribute(outer, name)

    # Variables and methods

    def local(self, name: str) -> Expr | None:
        """The value of a local variable, unless a field of a nearer class hides it."""
        for scope, body in self._scopes():
            if variable := scope.variables.get(name):
                return variable.value
            if body and name in body.fields:
                break
        return None

    def is_variable(self, name: str) -> bool:
        """Whether this file shows that it is one."""
        return self.local(name) is not None or any(name in body.fields for body in self.enclosing())

    def is_type(self, name: str) -> bool:
        is_declared = name in self.top_types or any(name in body.types for body in self.enclosing())
        is_likely = looks_like_type(name) and name not in self._static_imports
        return (is_declared or is_likely) and not self.is_variable(name)

    def field_named(self, name: str, may_be_type: bool = False) -> tuple[Expr, Expr]:
        """What a name that is no local variable points at, and its value."""
        options = []
        for body in self.enclosing():
            if field := body.fields.get(name):
                if not options:
                    return field.expr, field.declared
                named = self.first([*options, self.attribute(body.this, name)])
                return named, self.field_value(named)
            if body.inherits:
                options.append(self._having(HAVING_FIELD, body.this, name))
        imported = self._static_imports.get(name)
        options += [self._having(HAVING_FIELD, each, name) for each in imported or self._static_stars]
        if may_be_type and name[:1].isupper():
            options += self._type_options(name)
        # Where nothing has it, a base or a class from outside does.
        named = self.first([*options, self.expr(Shared(self.package, name))])
        return named, self.field_value(named)

    def field_value(self, named: Expr) -> Expr:
        return self.expr(Provided(FIELD, "", named))

    def method_named(self, name: str) -> Expr:
        """The innermost class that has a method of the name decides, whether or not that fits the arguments."""
        options = []
        for body in self.enclosing():
            if name in body.methods:
                return self.first([*options, self.attribute(body.this, name)])
            if body.inherits and name not in body.fields:
                options.append(self.attribute(body.this, name))
            elif body.inherits:
                options.append(self._having(HAVING_METHOD, body.this, name))
        if imported := self._static_imports.get(name) or self._static_stars:
            owners = self.expr(Provided(HAVING_METHOD, name, self.union(imported)))
            options.append(self.attribute(self.fallback(owners, imported[0]), name))
        innermost = next(self.enclosing(), None)
        return self.first(options) or self.attribute(innermost.this if innermost else UNKNOWN, name)
