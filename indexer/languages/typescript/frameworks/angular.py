"""Angular: the template of a component, the selectors and pipes that templates use, and the hooks of its life cycle."""

import re

from .....graph.model import Kind
from ....channels import files, templates
from ....channels.channel import Channel, Offer
from ....facts import Mention
from ....facts.builder import FactsBuilder
from ....facts.expressions import UNKNOWN, Keyed, Provided, Self
from ....resolver.evaluator import Evaluator
from ....resolver.values import CLOSED, Instance, Items, Origin
from ....resolver.view import Declaration, File
from ...base.framework import CallSite, Framework, argument, option
from ...base.page import Page
from .angular_templates import COMPONENT, SELECTOR, AngularTemplate

_LIFE_CYCLE = re.compile(r"ng(?:On|After|Do)[A-Z]\w+")
_SELECTORS = Channel(SELECTOR, Offer)


def _on_decorator(builder: FactsBuilder, site: CallSite) -> None:
    owner, options = builder.source, argument(site.call, 0)
    if owner.kind != Kind.CLASS or not builder.dotted(site.call.callee).startswith("@angular/"):
        return
    this = builder.expr(Self(owner.expr))
    builder.notes[SELECTOR].append(owner)
    for selector in re.findall(
        r"\[\w+\]|(?<![\w\[-])\w+-[\w-]+", builder.text_of(option(builder, options, "selector")) or ""
    ):
        _SELECTORS.offer(builder, selector, Offer(symbol=owner.qualified_name))
    if site.name == "Pipe" and (name := builder.text_of(option(builder, options, "name"))):
        templates.offer_helper(builder, "pipe", name, builder.attribute(this, "transform"))
    written = builder.literals_in(site.at)
    if url := builder.text_of(option(builder, options, "templateUrl")):
        url = url if url.startswith(".") else f"./{url}"
        templates.give(builder, url, builder.expr(Keyed(UNKNOWN, ((COMPONENT, this),))))
        for each in (each for each in written if url.endswith(each.text) and each.text.endswith(".html")):
            files.require(builder, url, each.at)
    elif option(builder, options, "template"):
        for each in (each for each in written if "<" in each.text or "{{" in each.text):
            AngularTemplate(Page(builder, each.text, each.at), this).read_all()


def _on_module(builder: FactsBuilder) -> None:
    for owner in builder.notes[SELECTOR]:
        for name in filter(_LIFE_CYCLE.fullmatch, builder.members(owner.qualified_name)):
            builder.refer_from(owner, Mention.HOOK, builder.members(owner.qualified_name)[name], owner.at)


def _selected(evaluator: Evaluator, file: File, use: Provided) -> Items:
    """With a name, the classes that it selects. With those, their instances."""
    if use.name:
        return _SELECTORS.resolve(evaluator, file, use)
    classes = (each for each in evaluator.lookup(file, use.context) if type(each) is Declaration)
    return tuple(Instance(each, Origin.EXACT) for each in classes) or (CLOSED,)


FRAMEWORK = Framework(
    on_call=dict.fromkeys(("Component", "Directive", "Pipe"), _on_decorator),
    on_module=_on_module,
    providers={SELECTOR: _selected},
)
