"""click and Typer: commands are entry points, and a test's `invoke` names them by their words."""

from ....channels.channel import Channel, Offer
from ....facts import Mention, Trait
from ....facts.builder import Draft, FactsBuilder
from ....resolver.view import Declaration, File
from ...base.framework import CallSite, Framework, argument, decorators, receiver_of, strings_in

_DEEPEST_GROUP = 3


def _serves(command: Declaration, user: File) -> bool:
    """A command that a test defines in its own body is tied to that test already."""
    return not command.file.is_test or (command.file is user and not command.traits & Trait.LOCAL)


_COMMANDS = Channel("commands", Offer, Mention.REQUEST, serves=_serves)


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
                _COMMANDS.offer(builder, each, Offer(symbol=draft.qualified_name))


def _invoke(builder: FactsBuilder, site: CallSite) -> None:
    texts = strings_in(builder, argument(site.call, 1, "args"))
    words = [
        word for text in texts for word in text.split() if word.replace("-", "_").isidentifier() and word[0] != "-"
    ]
    for word in words[:_DEEPEST_GROUP]:
        _COMMANDS.use(builder, word, site.at)


FRAMEWORK = Framework(on_definition=_on_definition, on_call={"invoke": _invoke}, channels=[_COMMANDS])
