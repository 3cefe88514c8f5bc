"""Where Django's queries name fields: in keywords, in orderings, and in expressions such as `Q` and `F`."""

import re
from typing import NamedTuple

from .....facts.builder import Draft, FactsBuilder, Literal
from .....facts.expressions import UNKNOWN, Attribute, Expr
from ....base.framework import CallSite, Framework, argument, literals_of, receiver_of
from ... import mapped

# Any object may have a method with one of the second kind of names.
_BY_KEYWORD, _MAYBE_BY_KEYWORD = r"filter|exclude|a?(?:get|update)_or_create", r"a?(?:get|create|update)"
_BY_STRING = r"order_by|values_list|(?:select|prefetch)_related"
_MAYBE_BY_STRING = r"values|only|defer|distinct|a?latest|a?earliest|get_field"
_IN_A_LIST = {"save": "update_fields", "refresh_from_db": "fields", "bulk_update": "fields", "in_bulk": "field_name"}
_NO_LOOKUPS = ("defaults", "create_defaults", "then", "using")
_TAKES_NO_FIELD = re.compile(r"Value|RawSQL|\w*Field|\w*Key|\w*Manager|\w*Choices|GenericRelation")
_PENDING = "django lookups"


class _Pending(NamedTuple):
    """A name in an expression. Its model is that of the query which the expression is given to."""

    expression: Expr
    lookup: Literal
    source: Draft


def _query(builder: FactsBuilder, site: CallSite) -> None:
    source, name = receiver_of(builder, site.call.callee), site.name
    if not site.points:
        return
    if name.endswith("_or_404"):
        source = argument(site.call, 0)
    elif type(meta := builder.nodes.get(source)) is Attribute and meta.name == "_meta":
        source = meta.of
    if not source:
        return
    is_query = name.endswith("_or_404") or bool(re.fullmatch(f"{_BY_KEYWORD}|{_BY_STRING}", name))
    lookups: list[Literal] = []
    if name in _IN_A_LIST:
        lookups = literals_of(builder, site, 1 if name == "bulk_update" else None, _IN_A_LIST[name])
        is_query = name != "in_bulk"
    elif re.fullmatch(f"{_BY_STRING}|{_MAYBE_BY_STRING}", name):
        lookups = _strings(builder, site)
    elif name not in ("annotate", "aggregate", "alias"):
        lookups = _keywords(site) + literals_of(builder, site, None, "defaults", are_keys=True)
    for lookup in lookups:
        mapped.use_lookup(builder, source, lookup, is_query)
    use_expressions(builder, [*site.call.arguments, *dict(site.call.keywords).values()], source)


def _strings(builder: FactsBuilder, site: CallSite) -> list[Literal]:
    return [each for at in range(len(site.call.arguments)) for each in literals_of(builder, site, at)]


def _keywords(site: CallSite) -> list[Literal]:
    return [Literal(name, at) for name, at in site.keywords.items() if name not in _NO_LOOKUPS]


def _construct(builder: FactsBuilder, site: CallSite) -> None:
    """A call of a class, which may be a model or an expression."""
    if not site.points:
        return
    if not builder.dotted(site.call.callee).startswith(("django.db.models", "django.contrib.postgres")):
        mapped.use_keywords(builder, site.call.callee, site.keywords, is_query=False)
    elif not _TAKES_NO_FIELD.fullmatch(site.name):
        lookups = _keywords(site) if site.name in ("Q", "When") else literals_of(builder, site, None, "fields")
        lookups += _strings(builder, site)[: 1 if site.name.startswith(("Trunc", "Extract")) else None]
        expression = UNKNOWN if site.name == "OuterRef" else site.expr
        builder.notes[_PENDING] += [_Pending(expression, each, builder.source) for each in lookups]


def use_expressions(builder: FactsBuilder, given: list[Expr], source: Expr) -> None:
    """The expressions within these values are about the rows of `source`."""
    pending: list[_Pending] = builder.notes[_PENDING]
    if not pending or pending[-1].source is not builder.source:
        return
    within, kept = _parts(builder, given), []
    while pending and pending[-1].source is builder.source:
        if (each := pending.pop()).expression in within:
            mapped.use_lookup(builder, source, each.lookup, is_query=True)
        else:
            kept.append(each)
    pending += reversed(kept)


def _parts(builder: FactsBuilder, values: list[Expr]) -> set[Expr]:
    found, todo = set[Expr](), list(values)
    while todo:
        if (expr := todo.pop()) and expr not in found:
            found.add(expr)
            node = builder.nodes.get(expr)
            todo += [getattr(node, name, UNKNOWN) for name in ("callee", "of", "preferred", "otherwise")]
            todo += [each for name in ("arguments", "options", "items") for each in getattr(node, name, ())]
            todo += [each for _, each in getattr(node, "keywords", ())]
    return found


def _on_module(builder: FactsBuilder) -> None:
    """An expression that no query was seen to take has its fields guessed. A migration's are history."""
    for _, lookup, source in () if "Migration.operations" in builder.drafts else builder.notes[_PENDING]:
        builder.source = source
        mapped.use_lookup(builder, UNKNOWN, lookup, is_query=True)
    builder.source = builder.module


_QUERIES = (_BY_KEYWORD, _MAYBE_BY_KEYWORD, _BY_STRING, _MAYBE_BY_STRING, *_IN_A_LIST)
FRAMEWORK = Framework(
    on_call_like={
        "|".join((*_QUERIES, "annotate|aggregate|alias|get_(?:object|list)_or_404")): _query,
        r"[A-Z]\w*|cls|model": _construct,
    },
    on_module=_on_module,
)
