"""Pydantic's validators and serializers, which name their fields in strings."""

from ....facts import Mention
from ....facts.builder import FactsBuilder
from ....facts.expressions import Self
from ...base.framework import CallSite, Framework


def _name_fields(builder: FactsBuilder, site: CallSite) -> None:
    if (model := builder.scope.type) is None or not builder.dotted(site.call.callee).startswith("pydantic"):
        return
    for argument, at in zip(site.call.arguments, site.points, strict=False):
        if (name := builder.text_of(argument)) and name.isidentifier():
            builder.refer(Mention.STRING, builder.attribute(builder.expr(Self(model.expr)), name), at)


FRAMEWORK = Framework(on_call=dict.fromkeys(("field_validator", "validator", "field_serializer"), _name_fields))
