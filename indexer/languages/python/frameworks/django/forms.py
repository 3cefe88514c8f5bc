"""Classes that list the fields of a model: its `Meta`, forms, serializers, admin classes and generic views."""

import re
from typing import NamedTuple

from ......graph.model import Kind
from .....channels.channel import Listing
from .....channels.routes import define_route
from .....facts import MODULE, Mention
from .....facts.builder import Draft, FactsBuilder, Literal
from .....facts.expressions import UNKNOWN, Attribute, Call, Expr, Provided
from .....resolver.evaluator import Evaluator
from .....resolver.memo import STEP, memoized
from .....resolver.values import ANYTHING, CLOSED, Class, Instance, Items, Origin, Values
from .....resolver.view import Declaration, File
from ....base.framework import CallSite, Framework, argument, literals_of, making_of, receiver_of, strings_in
from ... import mapped
from ...bases import ancestor_names
from .lookups import use_expressions

_OF_A_MODEL = ("ordering", "unique_together", "get_latest_by", "order_with_respect_to", "constraints", "indexes")
_BY_KEYS = ("widgets", "labels", "help_texts", "field_classes", "error_messages", "extra_kwargs")
_LISTS = re.compile(
    r"(?:\w+_)?fields|exclude|ordering|fieldsets|list_(?:display(?:_links)?|filter|editable|select_related)|actions"
    r"|date_hierarchy|filter_(?:horizontal|vertical)|(?:slug|lookup|date)_field|fk_name|field_order"
)
_BY_FIELD = ("cleaned_data", "validated_data", "fields", "errors")  # mappings of a form or a serializer
_LISTS_FIELDS = re.compile(r"Form|Serializer|Admin|Inline|FilterSet|View")  # in the name of a base
_HOOK = re.compile(r"(?:clean|validate|get)_(\w+)")
_LISTED, _MODEL_OF = "listed fields", "model of a class"


class _Registration(NamedTuple):
    model: Expr


_REGISTERED = Listing("admin classes", _Registration)  # by the name of the class


def model_of(builder: FactsBuilder, holder: Draft) -> Expr:
    """A row of the model that a form, a serializer, an admin class or a view is for."""
    return builder.expr(Provided(_MODEL_OF, "", holder.expr))


def _use_field(builder: FactsBuilder, holder: Draft, name: Literal) -> None:
    """One that the class declares, or that its model does."""
    first = name.text.lstrip("-^=@$").partition("__")[0]
    mapped.use_lookup(builder, UNKNOWN, name, False, builder.expr(Provided(_LISTED, first, holder.expr)))


def _on_assignment(builder: FactsBuilder, draft: Draft, value: Expr) -> None:
    if draft.owner is None:
        return
    holder = builder.drafts[draft.owner]
    is_meta = holder.name == "Meta" and holder.owner is not None
    holder = builder.drafts[holder.owner or MODULE] if is_meta else holder
    if not holder.bases:
        return
    if is_meta and draft.name in _OF_A_MODEL:
        use_expressions(builder, [value], holder.expr)
        texts = strings_in(builder, value)
        for each in (each for each in builder.literals if each.text in texts):
            mapped.use_lookup(builder, holder.expr, each, is_query=False)
    elif _LISTS.fullmatch(draft.name) or (is_meta and draft.name in _BY_KEYS):
        keys = [each for each in builder.literals if each.is_key and draft.name != "fieldsets"]
        for each in keys if keys or draft.name in _BY_KEYS else builder.literals:
            _use_field(builder, holder, each)
    elif type(call := builder.nodes.get(value)) is Call and (source := builder.text_of(argument(call, None, "source"))):
        for each in (each for each in builder.literals if each.text == source and "." not in source):
            _use_field(builder, holder, each)


def _on_definition(builder: FactsBuilder, draft: Draft) -> None:
    """A hook is found by the name of its field."""
    holder = builder.drafts[draft.owner] if draft.owner and draft.kind == Kind.METHOD else None
    if holder is None or not holder.bases or not (hook := _HOOK.fullmatch(draft.name)):
        return
    if draft.name.startswith("get_"):
        field = builder.drafts.get(f"{holder.qualified_name}.{hook[1]}")
        made = making_of(builder, field.expr) if field else None
        if made is None or not builder.last_name(made.callee).endswith("MethodField"):
            return
    field = builder.attribute(builder.expr(Provided(_LISTED, hook[1], holder.expr)), hook[1])
    builder.refer(Mention.DERIVED, field, draft.at)


def _by_key(builder: FactsBuilder, mapping: Expr, key: Literal, stored: Expr = UNKNOWN) -> None:
    """`form.cleaned_data["name"]` and `self.fields["name"]`."""
    if type(node := builder.nodes.get(mapping)) is Attribute and key.text.isidentifier():
        _use_key(builder, node.of, key, may_be_absent=bool(stored))


def _use_key(builder: FactsBuilder, form: Expr, key: Literal, may_be_absent: bool) -> None:
    field = builder.attribute(builder.expr(Provided(_LISTED, key.text, form)), key.text)
    builder.refer(Mention.LOOKUP, field, key.at, aliased=may_be_absent)


def _by_argument(builder: FactsBuilder, site: CallSite) -> None:
    """`cleaned_data.get("name")` and `add_error("name", ...)`."""
    holder = receiver_of(builder, site.call.callee)
    if site.name == "get":
        mapping = builder.nodes.get(holder)
        holder = mapping.of if type(mapping) is Attribute and mapping.name in _BY_FIELD else UNKNOWN
    for key in literals_of(builder, site, 0) if holder else ():
        _use_key(builder, holder, key, may_be_absent=False)


def _register(builder: FactsBuilder, site: CallSite) -> None:
    """`admin.site.register(Order, OrderAdmin)`, or the decorator. The admin site serves a model under its name."""
    if "admin" not in builder.dotted(site.call.callee).lower() or not site.call.arguments:
        return
    is_decorator = builder.source.kind == Kind.CLASS and site.at < builder.source.at
    admin = builder.source.expr if is_decorator else argument(site.call, 1, "admin_class")
    for model in site.call.arguments[: None if is_decorator else 1] if admin else ():
        _REGISTERED.offer(builder, builder.last_name(admin), _Registration(model))
        outer, builder.source = builder.source, builder.module
        route = define_route(builder, f"/admin/<app>/{builder.last_name(model).lower()}/*", UNKNOWN, site.at)
        builder.refer_from(route, Mention.HOOK, admin, site.at)
        builder.source = outer


@memoized(STEP)
def _rows(evaluator: Evaluator, holder: Declaration) -> Values:
    hierarchy, view = evaluator.hierarchy, evaluator.view
    metas = (each for each in getattr(hierarchy.member(holder, "Meta"), "items", ()) if type(each) is Declaration)
    owners = [Class(each) for each in (*metas, holder)]
    values = [
        value for each in owners for name in ("model", "queryset") for value in evaluator.attributes.values(each, name)
    ]
    for path, each in _REGISTERED.offers(view, holder.name):
        values += evaluator.evaluate(view.file(path), each.model) if path == holder.file.path else ()
    return tuple(dict.fromkeys(row for value in values for row in mapped.rows_of(evaluator, value)))


def _holders(evaluator: Evaluator, file: File, use: Provided) -> list[Declaration]:
    values = evaluator.receivers(file, use.context)
    classes = (each.declaration for each in values if type(each) is Instance or type(each) is Class)
    return [each for each in classes if any(map(_LISTS_FIELDS.search, ancestor_names(evaluator, each)))]


def _model_of(evaluator: Evaluator, file: File, use: Provided) -> Items:
    return tuple(row for each in _holders(evaluator, file, use) for row in _rows(evaluator, each)) or ANYTHING


def _listed(evaluator: Evaluator, file: File, use: Provided) -> Items:
    """Those that have the name. If none has, those that would."""
    holders = _holders(evaluator, file, use)
    rows = [row for each in holders for row in _rows(evaluator, each) if type(row) is Instance]
    candidates = [*(Instance(each, Origin.INFERRED) for each in holders), *rows]
    having = (each for each in candidates if evaluator.attributes.member(each, use.name))
    return tuple(having) or tuple(candidates) or (CLOSED,)


FRAMEWORK = Framework(
    on_definition=_on_definition,
    on_assignment=_on_assignment,
    on_key=dict.fromkeys(_BY_FIELD, _by_key),
    on_call={**dict.fromkeys(("get", "add_error", "has_error"), _by_argument), "register": _register},
    providers={_LISTED: _listed, _MODEL_OF: _model_of},
)
