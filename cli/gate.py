"""`--fail-on`: which findings make a command fail."""

import sys
from collections.abc import Callable, Collection
from typing import Any

import click

from .. import Diff, ImpactError
from ..queries.verdicts import breaks_api

GATE_FAILED = 1
_FAILING = {"breaks": {"breaks"}, "unverified": {"breaks", "unverified"}, "api": {"breaks"}}


def fail_on_option(outcome: str) -> Callable[[Callable[..., Any]], Callable[..., Any]]:
    return click.option(
        "--fail-on",
        type=click.Choice(list(_FAILING)),
        multiple=True,
        help=f"{outcome} on a break; with unverified, also if a place could not be checked; "
        "with api, also if the public interface breaks.",
    )


def exit_if_failed(answer: Diff, fail_on: Collection[str]) -> None:
    if "api" in fail_on and answer.api is None:
        raise ImpactError("this report says nothing of the public interface: make it with --fail-on api too")
    if ("api" in fail_on and breaks_api(answer)) or any(answer.verdict in _FAILING[each] for each in fail_on):
        sys.stdout.flush()
        click.get_current_context().exit(GATE_FAILED)
