"""click and Typer: commands are entry points, and a test's `invoke` names them by their words."""

from __future__ import annotations

from typing import TYPE_CHECKING

from ....facts import Mention, Trait
from ....facts.builder import Draft, FactsBuilder
from ....facts.expressions import Provided
from ...base.framework import CallSite, Framework, argument, decorators, receiver_of, strings_in

if TYPE_CHECKING:
    from ....resolver.evaluator import Evaluator
    from ....resolver.values import Items
    from ....resolver.view import File

_DEEPEST_GROUP = 3


def _on_definition(builder: FactsBuilder, draft: Draft) -> None:
    for dotted, call in decorators(builder, draft):
        group, _, decorator = dotted.rpartition(".")
        if decorator in ("command", "group"):
            written = builder.text_of(argument(call, 0, "name"))
            # click derives the name, and since 8.2 drops a suffix that only says what the function is.
            derived = draft.name.lower().replace("_", "-")
            word = written or derived.removesuffix("-command").removesuffix("-cmd").removesuffix("-group")
            parent = builder.drafts.get(builder.dotted(receiver_of(builder, call.callee)))
            prefix = parent.entry_point if parent and parent.entry_point and group != "click" else "command"
            draft.entry_point = f"{prefix} {word}"
            for each in dict.fromkeys([word, written or derived]):
                builder.offer(f"commands named {each}", draft.qualified_name)


def _invoke(builder: FactsBuilder, site: CallSite) -> None:
    texts = strings_in(builder, argument(site.call, 1, "args"))
    words = [
        word for text in texts for word in text.split() if word.replace("-", "_").isidentifier() and word[0] != "-"
    ]
    for word in words[:_DEEPEST_GROUP]:
        builder.refer(Mention.REQUEST, builder.expr(Provided("command", word)), site.at)


def _command(evaluator: Evaluator, file: File, node: Provided) -> Items:
    found = evaluator.view.posted(f"commands named {node.name}")
    # A command that a test defines for itself is tied to that test already.
    return tuple(
        each for each in found if not each.file.is_test or (each.file is file and not each.traits & Trait.LOCAL)
    )


FRAMEWORK = Framework(on_definition=_on_definition, on_call={"invoke": _invoke}, providers={"command": _command})
