"""`--fail-on`: which verdicts make a command fail."""

import sys
from collections.abc import Callable, Collection
from typing import Any

import click

GATE_FAILED = 1
_FAILING = {"breaks": {"breaks"}, "unverified": {"breaks", "unverified"}}


def fail_on_option(outcome: str) -> Callable[[Callable[..., Any]], Callable[..., Any]]:
    return click.option(
        "--fail-on",
        type=click.Choice(list(_FAILING)),
        multiple=True,
        help=f"{outcome} on a break; with unverified, also if a place could not be checked.",
    )


def exit_if_failed(verdict: str, fail_on: Collection[str]) -> None:
    if any(verdict in _FAILING[each] for each in fail_on):
        sys.stdout.flush()
        click.get_current_context().exit(GATE_FAILED)
