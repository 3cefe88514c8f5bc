"""unittest: the classes that it collects, and the methods that it runs around their tests."""

import re

from .....graph.model import Kind
from ....facts import MODULE, Trait
from ....facts.builder import Draft, FactsBuilder
from ...base.framework import Framework, base_names
from ..fixtures import AUTOUSE

_AROUND_TESTS = {
    *(f"{when}{what}" for when in ("setUp", "tearDown") for what in ("", "Class", "Module")),
    *("asyncSetUp", "asyncTearDown", "setUpTestData"),
}
_TEST_BASE = re.compile(r"TestCase|Test(?:Base|s)?$")


def _on_definition(builder: FactsBuilder, draft: Draft) -> None:
    if draft.name in _AROUND_TESTS:
        builder.add_member(draft.owner or MODULE, AUTOUSE, draft.expr)
    elif draft.kind == Kind.CLASS:
        if any(name.endswith("TestCase") for name in base_names(builder, draft)):
            draft.traits |= Trait.SUITE
    elif draft.owner and draft.traits & Trait.TEST:
        bases = base_names(builder, builder.drafts[draft.owner])
        if any(map(_TEST_BASE.search, bases)):
            draft.traits |= Trait.SURE_TEST


FRAMEWORK = Framework(on_definition=_on_definition)
