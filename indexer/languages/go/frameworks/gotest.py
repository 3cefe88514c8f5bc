"""`go test`: the functions that it runs, and `TestMain` around them."""

import re

from .....graph.model import Kind
from ....facts import Mention, Trait
from ....facts.builder import Draft, FactsBuilder
from ....facts.expressions import HOLE, Free
from ...base.framework import CallSite, Framework, argument

_TEST = re.compile(r"(?:Test|Fuzz|Example)(?![a-z]|Main$)")


def _on_definition(builder: FactsBuilder, draft: Draft) -> None:
    if draft.kind == Kind.FUNCTION and _TEST.match(draft.name):
        draft.traits |= Trait.TEST
        builder.refer(Mention.FIXTURE, builder.expr(Free("TestMain")), draft.at)


def _run_suite(builder: FactsBuilder, site: CallSite) -> None:
    """testify finds the methods of a suite by their names."""
    if builder.dotted(site.call.callee).endswith("/suite.Run"):
        for prefix in ("Test", "Setup", "TearDown"):
            builder.refer(Mention.DYNAMIC, builder.attribute(argument(site.call, 1), prefix + HOLE), site.at)


FRAMEWORK = Framework(on_definition=_on_definition, on_call={"Run": _run_suite})
