"""What a name may mean, in Java's order of precedence. Types, variables and methods are looked up apart."""

from collections.abc import Iterator, Sequence

from tree_sitter import Node

from ...facts import Mention
from ...facts.builder import Draft
from ...facts.expressions import UNKNOWN, Expr, Provided, Self, Shared
from ...facts.scopes import Scope
from ..base.trees import children, point
from .lowering import Body, JavaLowering
from .providers import FIELD, HAVING_FIELD, HAVING_METHOD, HAVING_TYPE
from .words import looks_like_type

DOTTED = ("scoped_identifier", "scoped_type_identifier", "field_access")
_TYPE = "type "  # before a name in a scope, since a type and a variable may share one


def open_body(low: JavaLowering, draft: Draft, inherits: bool) -> Body:
    body = low.bodies[draft.expr] = Body(draft, low.expr(Self(draft.expr)), inherits)
    return body


def enclosing(low: JavaLowering) -> Iterator[Body]:
    """From the innermost class outwards."""
    return (body for _, body in _scopes(low) if body)


def _scopes(low: JavaLowering) -> Iterator[tuple[Scope, Body | None]]:
    scope = low.scope
    while scope is not None:
        yield scope, scope.owner and low.bodies.get(scope.owner.expr)
        scope = scope.parent


def segments(low: JavaLowering, node: Node) -> list[Node]:
    """The parts of a dotted name. The first may be any expression or type."""
    parts = []
    while node.type in DOTTED and len(inner := children(node)) > 1:
        parts.append(inner[-1])
        node = inner[0]
    return [node, *reversed(parts)]


# Imports


def on_package_declaration(low: JavaLowering, node: Node) -> None:
    *annotations, name = children(node) or [node]
    low.package = low.facts.package = ".".join(map(low.text, segments(low, name)))
    low.visit_all(annotations)


def on_import_declaration(low: JavaLowering, node: Node) -> None:
    parts = segments(low, (children(node) or [node])[0])
    names, words = list(map(low.text, parts)), {each.type for each in node.children}
    for end in range(1, len(parts)):
        if names[end - 1][:1].isupper():
            low.refer(Mention.IMPORT, qualified(low, names[:end]), point(parts[end - 1]))
    if "asterisk" in words:
        if "static" in words:
            low.static_stars.append(qualified(low, names))
        else:
            low.stars.append(names)
        if "static" in words or names[-1][:1].isupper():
            low.refer(Mention.IMPORT, qualified(low, names), point(parts[-1]))
    elif "static" in words and len(names) > 1:
        low.static_imports[names[-1]].append(owner := qualified(low, names[:-1]))
        low.refer(Mention.IMPORT, low.attribute(owner, names[-1]), point(parts[-1]))
    else:
        imported = low.top_types[names[-1]] = qualified(low, names)
        low.refer(Mention.IMPORT, imported, point(parts[-1]))


def qualified(low: JavaLowering, names: Sequence[str]) -> Expr:
    """The type of a full name. A capital before the last part mostly starts a class, but may start a package."""
    shared = low.expr(Shared(".".join(names[:-1]), names[-1]))
    if not any(name[:1].isupper() for name in names[:-1]):
        return shared
    return low.first([shared, low.attribute(qualified(low, names[:-1]), names[-1])])


# Types


def bind_type(low: JavaLowering, name: str, value: Expr) -> None:
    low.scope.declare(_TYPE + name).value = value


def bound_type(low: JavaLowering, name: str) -> Expr:
    """A type variable or a local class."""
    variable = low.scope.find(_TYPE + name)
    return variable.value if variable else UNKNOWN


def type_named(low: JavaLowering, name: str) -> Expr:
    return low.first(_type_options(low, name))


def _type_options(low: JavaLowering, name: str) -> list[Expr]:
    options = []
    for scope, body in _scopes(low):
        if variable := scope.variables.get(_TYPE + name):
            return [*options, variable.value]
        if body and name in body.types:
            return [*options, body.types[name].draft.expr]
        if body and body.inherits:
            options.append(_having(low, HAVING_TYPE, body.draft.expr, name))
    if name in low.top_types:
        return [*options, low.top_types[name]]
    if name not in low.outer_types:
        low.outer_types[name] = [
            *(_having(low, HAVING_TYPE, each, name) for each in low.static_imports.get(name, ())),
            low.expr(Shared(low.package, name)),
            *(qualified(low, [*each, name]) for each in low.stars),
            *(_having(low, HAVING_TYPE, each, name) for each in low.static_stars),
            low.expr(Shared("java.lang", name)),
        ]
    return options + low.outer_types[name]


def _having(low: JavaLowering, provider: str, holder: Expr, name: str) -> Expr:
    return low.attribute(low.expr(Provided(provider, name, holder)), name)


def nested_type(low: JavaLowering, outer: Expr, name: str) -> Expr:
    body = low.bodies.get(outer)
    return body.types[name].draft.expr if body and name in body.types else low.attribute(outer, name)


# Variables and methods


def local(low: JavaLowering, name: str) -> Expr | None:
    """The value of a local variable, unless a field of a nearer class hides it."""
    for scope, body in _scopes(low):
        if variable := scope.variables.get(name):
            return variable.value
        if body and name in body.fields:
            break
    return None


def is_variable(low: JavaLowering, name: str) -> bool:
    """Whether this file shows that it is one."""
    return local(low, name) is not None or any(name in body.fields for body in enclosing(low))


def names_type(low: JavaLowering, name: str) -> bool:
    is_declared = name in low.top_types or any(name in body.types for body in enclosing(low))
    is_likely = looks_like_type(name) and name not in low.static_imports
    return (is_declared or is_likely) and not is_variable(low, name)


def field_named(low: JavaLowering, name: str, may_be_type: bool = False) -> tuple[Expr, Expr]:
    """What a name that is no local variable points at, and its value."""
    options = []
    for body in enclosing(low):
        if field := body.fields.get(name):
            if not options:
                return field.expr, field.declared
            named = low.first([*options, low.attribute(body.this, name)])
            return named, field_value(low, named)
        if body.inherits:
            options.append(_having(low, HAVING_FIELD, body.this, name))
    imported = low.static_imports.get(name)
    options += [_having(low, HAVING_FIELD, each, name) for each in imported or low.static_stars]
    if may_be_type and name[:1].isupper():
        options += _type_options(low, name)
    # Where nothing has it, a base or a class from outside does.
    named = low.first([*options, low.expr(Shared(low.package, name))])
    return named, field_value(low, named)


def field_value(low: JavaLowering, named: Expr) -> Expr:
    return low.expr(Provided(FIELD, "", named))


def method_named(low: JavaLowering, name: str) -> Expr:
    """The innermost class that has a method of the name decides, whether or not that fits the arguments."""
    options = []
    for body in enclosing(low):
        if name in body.methods:
            return low.first([*options, low.attribute(body.this, name)])
        if body.inherits and name not in body.fields:
            options.append(low.attribute(body.this, name))
        elif body.inherits:
            options.append(_having(low, HAVING_METHOD, body.this, name))
    if imported := low.static_imports.get(name) or low.static_stars:
        owners = low.expr(Provided(HAVING_METHOD, name, low.union(imported)))
        options.append(low.attribute(low.fallback(owners, imported[0]), name))
    innermost = next(enclosing(low), None)
    return low.first(options) or low.attribute(innermost.this if innermost else UNKNOWN, name)
