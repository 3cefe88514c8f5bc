"""SQLAlchemy: mapped classes, relationships that are named by strings, and queries that keep their class."""

import re

from ....channels.clients import names_of
from ....facts import MODULE, Mention
from ....facts.builder import Draft, FactsBuilder
from ....facts.expressions import ITERATE, Call, ClassOf, Element, Expr, InstanceOf, Provided
from ....resolver.evaluator import Evaluator
from ....resolver.generics import instance_of
from ....resolver.listings import classes_like
from ....resolver.values import ANYTHING, Class, Instance, Items, Origin, applied
from ....resolver.view import Declaration, File
from ...base.framework import CallSite, Framework, argument, literals_of, receiver_of
from .. import mapped

_COLUMNS = ("Column", "mapped_column", "column_property")
_RELATIONSHIPS = ("relationship", "Relationship")
_CLASS, _QUERY = "mapped class", "sqlalchemy query"


def _on_assignment(builder: FactsBuilder, draft: Draft, value: Expr) -> Expr | None:
    call = builder.nodes.get(value)
    if draft.owner is None:
        return None
    if draft.name == "query_class":
        mapped.offer_manager(builder, value, builder.drafts[draft.owner])
    elif type(call) is Call and (kind := builder.last_name(call.callee)) in (*_COLUMNS, *_RELATIONSHIPS):
        if kind == "Column" and not re.search(r"(?i)sqlalchemy|sqlmodel|\b(?:db|sa)\.", builder.dotted(call.callee)):
            return None
        mapped.mark_field(builder, draft)
        return _relationship(builder, draft, call) if kind in _RELATIONSHIPS else None
    return None


def _relationship(builder: FactsBuilder, field: Draft, call: Call) -> Expr:
    """Only the foreign keys tell whether a side is one row or many, so its value may be either."""
    written, to = {each.text: each for each in builder.literals}, argument(call, 0, "argument")
    if (name := builder.text_of(to)) in written and name.isidentifier():
        builder.refer(Mention.STRING, to := builder.expr(Provided(_CLASS, name)), written[name].at)
    row = builder.expr(InstanceOf(to)) if to else field.declared
    if (other_side := builder.text_of(argument(call, None, "back_populates"))) in written:
        mapped.use_lookup(builder, row, written[other_side], is_query=False)
    backref = argument(call, None, "backref")
    backref = argument(made, 0) if type(made := builder.nodes.get(backref)) is Call else backref
    if to and (name := builder.text_of(backref)) in written:
        own = builder.expr(InstanceOf(builder.drafts[field.owner or MODULE].expr))
        mapped.add_accessor(builder, field, [name], written[name].at, to, _one_or_many(builder, name, own))
    return _one_or_many(builder, field.name, row)


def _one_or_many(builder: FactsBuilder, name: str, row: Expr) -> Expr:
    many = builder.builtin(mapped.QUERY_SET, row)
    return many if re.search(r"[^su]s$|children|people", name) else builder.union([row, many])


def _mapped_class(evaluator: Evaluator, file: File, use: Provided) -> Items:
    classes = evaluator.view.posted(classes_like(file.language, use.name))
    found = [each for each in classes if each.name == use.name and mapped.is_model(evaluator, each)]
    return tuple([each for each in found if each.file is file] or found)


def _query_attribute(builder: FactsBuilder, model: Expr, attribute: Expr) -> Expr:
    """Flask-SQLAlchemy's `Order.query`."""
    name = builder.last_name(model)
    is_class = name[:1].isupper() or type(builder.nodes.get(model)) is ClassOf
    return builder.fallback(attribute, builder.expr(Provided(_QUERY, "", model))) if is_class else attribute


def _select(builder: FactsBuilder, site: CallSite) -> Expr | None:
    """`select(Order)` and `session.query(Order)`, and what a session gives for them."""
    first = argument(site.call, 0)
    if site.name in ("select", "query", "get", "get_or_404") and not builder.last_name(first)[:1].isupper():
        return None
    if site.name in ("get", "scalar", "scalars") and "session" not in " ".join(
        names_of(builder, receiver_of(builder, site.call.callee))
    ):
        return None
    query = builder.expr(Provided(_QUERY, "", first))
    is_one = site.name in ("get", "scalar") or site.name.endswith("_404")
    return builder.fallback(site.expr, builder.expr(Element(query, ITERATE)) if is_one else query)


def _query(evaluator: Evaluator, file: File, use: Provided) -> Items:
    values = evaluator.evaluate(file, use.context)
    rows = tuple(row for value in values for row in mapped.rows_of(evaluator, value))
    query_sets = evaluator.modules.builtin(file.language, mapped.QUERY_SET) if rows else ()
    classes = (
        each for row in rows if type(row) is Instance for each in evaluator.attributes.values(row, "query_class")
    )
    own = [instance_of(each, Origin.INFERRED) for each in classes if type(each) is Class]
    return (
        *own,
        *(applied(each, Origin.INFERRED, (rows,)) for each in query_sets if type(each) is Declaration),
    ) or ANYTHING


def _filter_by(builder: FactsBuilder, site: CallSite) -> None:
    mapped.use_keywords(builder, receiver_of(builder, site.call.callee), site.keywords, is_query=True)


def _validates(builder: FactsBuilder, site: CallSite) -> None:
    if model := builder.scope.type:
        for name in (each for at in range(len(site.call.arguments)) for each in literals_of(builder, site, at)):
            mapped.use_lookup(builder, model.expr, name, is_query=False)


FRAMEWORK = Framework(
    on_assignment=_on_assignment,
    on_attribute={"query": _query_attribute},
    on_call={
        **dict.fromkeys(("select", "query", "get", "scalar", "scalars", "get_or_404", "first_or_404"), _select),
        "filter_by": _filter_by,
        "validates": _validates,
    },
    providers={_CLASS: _mapped_class, _QUERY: _query},
)
