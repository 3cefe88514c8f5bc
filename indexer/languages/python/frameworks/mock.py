"""`mock.patch` and pytest's `monkeypatch`, which name what they replace in a string."""

from __future__ import annotations

import functools
import re
from typing import TYPE_CHECKING

from ....facts import Mention, Point
from ....facts.builder import FactsBuilder
from ....facts.expressions import Import, Provided
from ...base.framework import CallSite, Framework, argument

if TYPE_CHECKING:
    from ....resolver.evaluator import Evaluator
    from ....resolver.values import Items
    from ....resolver.view import File

_DOTTED = re.compile(r"\w+(?:[.:]\w+)+")


def refer_by_path(builder: FactsBuilder, dotted: str, at: Point) -> None:
    """Note a use of what `package.module.name` or `package.module:name` leads to."""
    if _DOTTED.fullmatch(dotted):
        module, _, inside = dotted.partition(":") if ":" in dotted else dotted.partition(".")
        target = functools.reduce(builder.attribute, inside.split("."), builder.expr(Import(module)))
        builder.refer(Mention.STRING, builder.expr(Provided("dotted path", "", target)), at)


def _dotted_path(evaluator: Evaluator, file: File, node: Provided) -> Items:
    """Unlike an attribute in code, a string that leads nowhere is no reason to guess."""
    return evaluator.lookup(file, node.context)


def _patch(builder: FactsBuilder, site: CallSite) -> None:
    if site.points and (dotted := builder.text_of(argument(site.call, 0))):
        refer_by_path(builder, dotted, site.points[0])


def _patch_attribute(builder: FactsBuilder, site: CallSite) -> None:
    if site.name == "object" and not builder.dotted(site.call.callee).endswith("patch.object"):
        return
    _patch(builder, site)
    name = builder.text_of(argument(site.call, 1))
    if name and name.isidentifier() and builder.text_of(site.call.arguments[0]) is None:
        builder.refer(Mention.STRING, builder.attribute(site.call.arguments[0], name), site.points[1])


FRAMEWORK = Framework(
    on_call={"patch": _patch, **dict.fromkeys(("object", "setattr", "delattr", "spy"), _patch_attribute)},
    providers={"dotted path": _dotted_path},
)
