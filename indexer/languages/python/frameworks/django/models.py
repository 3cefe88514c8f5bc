"""Django's models: their fields, their relations, and the managers that give their rows."""

import re
from collections.abc import Mapping

from ......graph.model import Kind
from .....channels.texts import Texts
from .....facts import MODULE, Mention, Trait
from .....facts.builder import Draft, FactsBuilder, Literal
from .....facts.expressions import ITERATE, Argument, Call, Element, Expr, InstanceOf, Provided, Tuple
from .....folders import folder_of, folders_above
from .....resolver.evaluator import Evaluator
from .....resolver.generics import instance_of
from .....resolver.listings import classes_like
from .....resolver.values import (
    ANYTHING,
    CLOSED,
    EXTERNAL_CLASS,
    EXTERNAL_INSTANCE,
    UNKNOWN_VALUE,
    Class,
    Instance,
    Items,
    Origin,
    Values,
    applied,
)
from .....resolver.view import Declaration, File
from ....base.framework import CallSite, Framework, argument, base_names, literals_of, receiver_of
from ... import mapped
from .settings import project_settings

_FIELD = re.compile(r"\w*Field|\w*ForeignKey|GenericRelation")
_OF_A_MODEL = re.compile(r"django\.(?:\w+\.)*(?:db|postgres)\..*|.*\bmodels\.\w+")
_MODEL_BASE = re.compile(r"django\..*\.(?:Model|Abstract\w*User)")
_TO_ONE, _TO_MANY = ("ForeignKey", "OneToOneField"), ("ManyToManyField", "GenericRelation")
_MODEL, _MANAGER = "django model", "manager"


def _on_definition(builder: FactsBuilder, draft: Draft) -> None:
    if draft.bases and any(map(_MODEL_BASE.fullmatch, base_names(builder, draft))):
        draft.traits |= Trait.MAPPED


def _on_assignment(builder: FactsBuilder, draft: Draft, value: Expr) -> Expr | None:
    call = builder.nodes.get(value)
    if draft.owner is None or type(call) is not Call or not (model := builder.drafts[draft.owner]).bases:
        return None
    dotted = builder.dotted(call.callee)
    if _FIELD.fullmatch(kind := dotted.rpartition(".")[2]):
        if _OF_A_MODEL.fullmatch(dotted) or model.traits & Trait.MAPPED:
            mapped.mark_field(builder, draft)
            return _relation(builder, draft, call, kind) if kind.endswith((*_TO_ONE, *_TO_MANY)) else None
    elif kind.endswith("Manager"):
        mapped.offer_manager(builder, call.callee, model)
    return None


def _relation(builder: FactsBuilder, field: Draft, call: Call, kind: str) -> Expr:
    """The field's value. The model on the other side gets an accessor."""
    model, written = builder.drafts[field.owner or MODULE], {each.text: each for each in builder.literals}
    to = _model_in(builder, argument(call, 0, "to"), written, model)
    _model_in(builder, argument(call, None, "through"), written, model)
    row, name = builder.expr(InstanceOf(model.expr)), builder.text_of(argument(call, None, "related_name"))
    own_name, value = model.name.lower(), row if "OneToOne" in kind else builder.builtin(mapped.QUERY_SET, row)
    in_queries = builder.text_of(argument(call, None, "related_query_name"))
    if name is None and kind != "GenericRelation":
        names = [own_name if "OneToOne" in kind else f"{own_name}_set", in_queries or own_name]
        accessor = mapped.add_accessor(builder, field, names, field.at, to, value)
        builder.refer_from(accessor, Mention.DERIVED, model.expr, field.at)
    elif name and name.isidentifier() and name in written:
        mapped.add_accessor(builder, field, [name, in_queries or name], written[name].at, to, value)
    other = builder.expr(InstanceOf(to))
    return builder.builtin(mapped.QUERY_SET, other) if kind.endswith(_TO_MANY) else other


def _model_in(builder: FactsBuilder, given: Expr, written: Mapping[str, Literal], own: Draft) -> Expr:
    """For a class, or a label such as `"shop.Order"`."""
    label = builder.text_of(given)
    if label == "self":
        return own.expr
    if label and label in written:
        return use_label(builder, written[label])
    is_a_setting = builder.last_name(given).isupper()
    return builder.expr(Provided(_MODEL, "", given)) if is_a_setting else given


def use_label(builder: FactsBuilder, label: Literal, application: str = "") -> Expr:
    name = label.text.rpartition(".")[2]
    model = builder.expr(Provided(_MODEL, name, builder.string(f"{application}.{label.text}".lstrip("."))))
    builder.refer(Mention.STRING, model, label.part(len(label.text) - len(name)))
    return model


def _get_model(builder: FactsBuilder, site: CallSite) -> Expr | None:
    """What a migration is handed has the models as they were then."""
    if type(builder.nodes.get(receiver_of(builder, site.call.callee))) is Argument:
        return builder.expr(Provided(_MODEL, ""))
    names = literals_of(builder, site, len(site.call.arguments) - 1) if site.call.arguments else []
    application = builder.text_of(argument(site.call, 0)) if len(site.call.arguments) > 1 else ""
    return (
        use_label(builder, names[0], application or "")
        if names and "apps" in builder.dotted(site.call.callee)
        else None
    )


def _user_model(builder: FactsBuilder, site: CallSite) -> Expr:
    return builder.expr(Provided(_MODEL, "", builder.attribute(project_settings(builder), "AUTH_USER_MODEL")))


def _model(evaluator: Evaluator, file: File, use: Provided) -> Items:
    if not use.context:
        return (CLOSED,)
    found: list[Declaration] = []
    for label in Texts(evaluator, file).of(use.context):
        application, _, name = label.rpartition(".")
        classes = evaluator.view.posted(classes_like(file.language, name))
        models = [each for each in classes if each.name.lower() == name.lower() and mapped.is_model(evaluator, each)]
        if application:  # a label need not be the name of the application's folder, but Django's own are
            inside = [each for each in models if f"/{application}/" in f"/{each.file.path}"]
            found += inside or (models if len(models) == 1 and application not in ("auth", "sites") else [])
        else:
            near = (
                [each for each in models if each.file.path.startswith(folder)]
                for folder in folders_above(folder_of(file.path))
            )
            found += next(filter(None, near), [])
    return tuple(found) or (EXTERNAL_CLASS,)


# Managers


def _manager_attribute(builder: FactsBuilder, model: Expr, attribute: Expr) -> Expr:
    return builder.expr(Provided(_MANAGER, "", builder.expr(Tuple((model, attribute)))))


def _manager(evaluator: Evaluator, file: File, node: Provided) -> Items:
    """A manager has the methods of a query set, which give instances of its model."""
    pair = file.nodes[node.context]
    assert type(pair) is Tuple
    models, declared = (evaluator.evaluate(file, each) for each in pair.items)
    ours = tuple(each for each in declared if type(each) is Instance)
    if models == (CLOSED,) or (ours and not any(type(each) is Class for each in models)):
        return declared
    rows: Values = tuple(instance_of(each, Origin.INFERRED) for each in models if type(each) is Class)
    # A model from outside has the accessors of ours.
    rows = rows or ((EXTERNAL_INSTANCE, UNKNOWN_VALUE) if EXTERNAL_CLASS in models else ANYTHING)
    for found in (
        evaluator.modules.imported(file, "django.db.models", "QuerySet"),
        evaluator.modules.builtin(file.language, mapped.QUERY_SET),
    ):
        if type(found[0]) is Declaration:
            return (*ours, applied(found[0], Origin.INFERRED, (rows,)))
    return declared


def _as_manager(builder: FactsBuilder, site: CallSite) -> Expr:
    _offer_to_model(builder, query_set := receiver_of(builder, site.call.callee))
    return builder.expr(InstanceOf(query_set))


def _from_queryset(builder: FactsBuilder, site: CallSite) -> Expr:
    _offer_to_model(builder, argument(site.call, 0))
    return builder.union([receiver_of(builder, site.call.callee), argument(site.call, 0)])


def _offer_to_model(builder: FactsBuilder, query_set: Expr) -> None:
    if builder.source.kind == Kind.FIELD and builder.source.owner:
        mapped.offer_manager(builder, query_set, builder.drafts[builder.source.owner])


def _object_or_404(builder: FactsBuilder, site: CallSite) -> Expr:
    source = argument(site.call, 0)
    row = builder.fallback(builder.expr(InstanceOf(source)), builder.expr(Element(source, ITERATE)))
    return builder.builtin("list", row) if "list" in site.name else row


FRAMEWORK = Framework(
    on_definition=_on_definition,
    on_assignment=_on_assignment,
    on_attribute=dict.fromkeys(("objects", "_default_manager", "_base_manager"), _manager_attribute),
    on_call={
        **dict.fromkeys(("get_object_or_404", "get_list_or_404"), _object_or_404),
        "as_manager": _as_manager,
        "from_queryset": _from_queryset,
        "get_model": _get_model,
        "get_user_model": _user_model,
    },
    providers={_MANAGER: _manager, _MODEL: _model, **mapped.PROVIDERS},
)
