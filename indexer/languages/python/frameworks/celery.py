"""Celery: tasks are entry points, and `task.delay(...)` runs the task."""

from ....channels.dotted_paths import DOTTED_PATHS, use_dotted_path
from ....facts import Mention
from ....facts.builder import Draft, FactsBuilder
from ...base.framework import CallSite, Framework, argument, decorators, receiver_of


def _on_definition(builder: FactsBuilder, draft: Draft) -> None:
    for dotted, call in decorators(builder, draft):
        if dotted.rpartition(".")[2] in ("task", "shared_task"):
            draft.entry_point = f"task {builder.text_of(argument(call, None, 'name')) or draft.name}"


def _enqueue(builder: FactsBuilder, site: CallSite) -> None:
    if builder.dotted(task := receiver_of(builder, site.call.callee)):
        builder.refer(Mention.IMPLICIT, task, site.at)


def _send_task(builder: FactsBuilder, site: CallSite) -> None:
    use_dotted_path(builder, builder.text_of(argument(site.call, 0, "name")) or "", site.at)


FRAMEWORK = Framework(
    on_definition=_on_definition,
    on_call={
        "send_task": _send_task,
        **dict.fromkeys(("delay", "delay_on_commit", "apply_async", "s", "si"), _enqueue),
    },
    channels=[DOTTED_PATHS],
)
