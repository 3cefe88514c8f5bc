"""Django's generic views, which find their template and make its context from what the class declares."""

import re
from collections.abc import Mapping

from .....channels import files, templates
from .....facts.builder import Draft, FactsBuilder
from .....facts.expressions import UNKNOWN, Call, Expr, InstanceOf, Keyed, Self
from ....base.framework import Framework, base_names
from .forms import model_of

_GENERIC = re.compile(r"(Detail|List|Create|Update|Delete|Filter)View")
_SUFFIXES = {"Create": "form", "Update": "form", "Delete": "confirm_delete"}


def _on_class(builder: FactsBuilder, view: Draft) -> None:
    members = builder.members(view.qualified_name)
    if members.keys().isdisjoint(("template_name", "model", "queryset")):
        return
    kind = next((match[1] for name in base_names(builder, view) if (match := _GENERIC.search(name))), "")
    model, template = _model_name(builder, members), builder.text_of(members.get("template_name", UNKNOWN))
    if template is None and kind and model:
        use = files.mention if "get_template_names" in members else files.require
        use(builder, template := f"{model}_{_SUFFIXES.get(kind, kind.lower())}.html", view.at)
    if not template:
        return
    this, row = builder.expr(Self(view.expr)), model_of(builder, view)
    shown = builder.builtin("list", row) if kind in ("List", "Filter") else row
    default = f"{model}_list" if kind in ("List", "Filter") else model
    entries = {
        "view": this,
        "form": builder.expr(InstanceOf(builder.attribute(this, "form_class"))),
        "object": row,
        **dict.fromkeys(("object_list", "page_obj"), builder.builtin("list", row)),
        builder.text_of(members.get("context_object_name", UNKNOWN)) or default: shown,
    }
    own = builder.expr(Call(builder.attribute(this, "get_context_data")))
    templates.give(builder, template, builder.expr(Keyed(UNKNOWN, tuple(entries.items()), (own,))))


def _model_name(builder: FactsBuilder, members: Mapping[str, Expr]) -> str:
    """In lower case, from `model = Order`."""
    field = builder.drafts.get(builder.dotted(members.get("model", UNKNOWN)))
    return builder.last_name(field.values[0]).lower() if field and field.values else ""


FRAMEWORK = Framework(on_class=_on_class)
