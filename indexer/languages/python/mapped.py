"""Classes that an ORM stores: the fields that queries name, and the members that the ORM adds to them."""

import re
from collections.abc import Mapping
from typing import NamedTuple

from ....graph.model import Kind
from ...channels.channel import Listing
from ...facts import Mention, Point, Trait
from ...facts.builder import Draft, FactsBuilder, Literal
from ...facts.expressions import Expr, Provided
from ...resolver.evaluator import Evaluator, Provider
from ...resolver.hierarchy import Hierarchy
from ...resolver.members import Member, Members
from ...resolver.memo import STEP, memoized
from ...resolver.values import (
    ANYTHING,
    CLOSED,
    EXTERNAL_CLASS,
    EXTERNAL_INSTANCE,
    OPAQUE,
    UNKNOWN_VALUE,
    Class,
    Instance,
    Items,
    Origin,
    Passed,
    Value,
    Values,
)
from ...resolver.view import FUNCTIONS, Declaration, File

QUERY_SET = "_QuerySet"  # in the prelude
_QUERY_SETS = (QUERY_SET, "QuerySet")
_ROWS, _ROWS_OF_A_QUERY = "rows", "rows of a query"
_DERIVED = re.compile(r"(\w+)_id|get_(\w+)_display")
_OPERATORS = re.compile(r"i?(?:exact|contains|startswith|endswith|regex)|in|[lg]te?|isnull|pk")
_TRANSFORMS = re.compile(r"date|time|year|month|day|week|hour|minute|second|range|count|sum|len|lower|search")


class _Addition(NamedTuple):
    symbol: str
    to: Expr  # a class


_ACCESSORS = Listing("accessors", _Addition)  # by the name that the other side of a relation gets
_MANAGERS = Listing("managers", _Addition)  # by the name of a manager's class; `symbol` is its model


class MappedMembers(Members):
    """A model has the accessors of the relations that lead to it, and a manager has the methods of a query set."""

    def find(self, hierarchy: Hierarchy, declaration: Declaration, name: str, skip: int) -> Member | None:
        if (found := super().find(hierarchy, declaration, name, skip)) or not declaration.definition.bases:
            return found
        evaluator = hierarchy.evaluator
        if is_model(evaluator, declaration):
            items = _accessors(evaluator, declaration, name) or _field_behind(hierarchy, declaration, name)
            return Member(items, declaration, ()) if items else None
        if rows := _managed(evaluator, declaration):
            [query_set] = evaluator.modules.builtin(declaration.file.language, QUERY_SET)
            member = hierarchy.member(query_set, name) if type(query_set) is Declaration else None
            return member and member._replace(bindings=(("M", rows),))
        return None


@memoized(STEP, when_cut=False)
def is_model(evaluator: Evaluator, declaration: Declaration) -> bool:
    return any(each.traits & Trait.MAPPED for each in evaluator.hierarchy.mro(declaration).types)


def _field_behind(hierarchy: Hierarchy, model: Declaration, name: str) -> Items:
    """`owner` for `owner_id`, and `status` for `get_status_display`."""
    derived = _DERIVED.fullmatch(name)
    fields = hierarchy.definers(list(hierarchy.mro(model).types), derived[1] or derived[2])[:1] if derived else ()
    return tuple(each for each in fields if each.traits & Trait.MAPPED)


def derived_names(field: str) -> list[str]:
    """The last is how a query names an accessor."""
    return [f"{field}_id", f"get_{field}_display", field.removesuffix("_set")]


def _accessors(evaluator: Evaluator, model: Declaration, name: str) -> Items:
    view, types = evaluator.view, evaluator.hierarchy.mro(model).types
    found = (
        view.declaration(view.file(path), each.symbol)
        for path, each in _ACCESSORS.offers(view, name)
        if any(getattr(to, "declaration", None) in types for to in evaluator.evaluate(view.file(path), each.to))
    )
    return tuple(filter(None, found))


@memoized(STEP)
def _managed(evaluator: Evaluator, manager: Declaration) -> Values:
    """Rows of the models that have this class for a manager."""
    if not evaluator.hierarchy.mro(manager).has_external_base or not manager.name.endswith(
        ("Manager", "QuerySet", "Query")
    ):
        return ()
    view = evaluator.view
    models = (
        view.declaration(view.file(path), each.symbol)
        for path, each in _MANAGERS.offers(view, manager.name)
        if manager in evaluator.lookup(view.file(path), each.to)
    )
    return tuple(Instance(each, Origin.INFERRED) for each in models if each)


def offer_manager(builder: FactsBuilder, manager: Expr, model: Draft) -> None:
    _MANAGERS.offer(builder, builder.last_name(manager), _Addition(model.qualified_name, manager))


def mark_field(builder: FactsBuilder, field: Draft) -> None:
    field.traits |= Trait.MAPPED
    builder.drafts[field.owner or ""].traits |= Trait.MAPPED


def add_accessor(builder: FactsBuilder, field: Draft, names: list[str], at: Point, to: Expr, value: Expr) -> Draft:
    """The member that a relation gives to the class which it leads to. Queries may know it by further names."""
    accessor = builder.define(names[0], Kind.FIELD, at, (at[0], at[0]), field.qualified_name)
    accessor.owner, accessor.traits = field.owner, Trait.MAPPED | Trait.ASSIGNED
    accessor.signature = f"{names[0]}, the other side of {field.qualified_name}"
    accessor.values.append(value)
    builder.refer_from(accessor, Mention.HOOK, field.expr, at)
    for name in dict.fromkeys(names):
        _ACCESSORS.offer(builder, name, _Addition(accessor.qualified_name, to))
        builder.add_member(field.qualified_name, name, accessor.expr)
    return accessor


def use_lookup(builder: FactsBuilder, source: Expr, lookup: Literal, is_query: bool, first: Expr = 0) -> None:
    """For `-owner__email__in`. `source` is a model, one of its rows, or a query set.

    Where that is not known, the field is guessed only if this `is_query` for sure. `first` holds the first name.
    """
    start = len(lookup.text) - len(lookup.text.lstrip("-^=@$"))
    for name in lookup.text[start:].split("__"):
        if not name.isidentifier() or _OPERATORS.fullmatch(name):
            return
        is_guessed = is_query and not (lookup.text[:start].endswith("__") and _TRANSFORMS.fullmatch(name))
        holder, first = first or builder.expr(Provided(_ROWS_OF_A_QUERY if is_guessed else _ROWS, name, source)), 0
        builder.refer(Mention.LOOKUP, source := builder.attribute(holder, name), lookup.part(start))
        start += len(name) + 2


def use_keywords(builder: FactsBuilder, source: Expr, keywords: Mapping[str, Point], is_query: bool) -> None:
    for name, at in keywords.items():
        use_lookup(builder, source, Literal(name, at), is_query)


def rows_of(evaluator: Evaluator, value: Value) -> Values:
    """For a model, its instance, its manager or a query set. Empty for anything else."""
    if type(value) is not Instance and type(value) is not Class:
        return ()
    if type(value) is Instance and value.arguments and value.declaration.name in (*_QUERY_SETS, "list"):
        return value.arguments[0]
    if is_model(evaluator, value.declaration):
        return (Instance(value.declaration, Origin.INFERRED),)
    return _managed(evaluator, value.declaration)


def _rows(evaluator: Evaluator, file: File, use: Provided) -> Items:
    values = evaluator.receivers(file, use.context)
    rows = [row for value in values for row in rows_of(evaluator, value) or (value,)]
    models = [each for each in rows if type(each) is Instance and is_model(evaluator, each.declaration)]
    if models:  # `ping` in a query is the relation, even if the model has a method of that name
        members = (evaluator.attributes.members_of(file.language, each, use.name) or () for each in models)
        is_method = any(type(item) is Declaration and item.kind in FUNCTIONS for items in members for item in items)
        return (CLOSED,) if is_method else tuple(models)
    if use.provider == _ROWS:
        return (CLOSED,)
    if EXTERNAL_INSTANCE in rows or EXTERNAL_CLASS in rows:  # a model from outside has only the accessors of ours
        return _relations_to_outside(evaluator, use.name) or (CLOSED,)
    is_unknown = any(each is UNKNOWN_VALUE or each is OPAQUE or type(each) is Passed for each in rows)
    return ANYTHING if is_unknown or not rows else (CLOSED,)


def _relations_to_outside(evaluator: Evaluator, name: str) -> Items:
    """Each field stands for the outside model that it leads to, and has the accessor as a member."""
    view, found = evaluator.view, list[Value]()
    for path, each in _ACCESSORS.offers(view, name):
        field = view.declaration(file := view.file(path), each.symbol.rpartition(".")[0])
        if field and not any(type(to) in (Class, Instance) for to in evaluator.evaluate(file, each.to)):
            found.append(Instance(field, Origin.INFERRED))
    return tuple(found) or (ANYTHING if _ACCESSORS.offers(view, name) else ())


PROVIDERS: dict[str, Provider] = {_ROWS: _rows, _ROWS_OF_A_QUERY: _rows}
