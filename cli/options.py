"""What every command shares: where it runs and with which checkouts, whether servers are used, and JSON."""

import json
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import click
import msgspec

from .. import Index
from .indexes import open_index
from .terminal import Terminal

SCHEMA = 1

_Command = TypeVar("_Command", bound=Callable[..., Any])


class CommandLine:
    """The common options, whether they came before the command's name or after it."""

    def __init__(self) -> None:
        self.directory = Path()
        self.lsp: str | None = None
        self.others: tuple[Path, ...] = ()
        self.as_json = False
        self.first_word = ""  # if it named no command

    @property
    def use_servers(self) -> bool | None:
        return None if self.lsp is None else self.lsp == "on"

    @property
    def other_folders(self) -> tuple[Path, ...]:
        return tuple((self.directory / each.expanduser()).resolve() for each in self.others)

    def index(self) -> Index:
        return open_index(self.directory, self.use_servers, self.other_folders)

    def answer(self, index: Index, value: object, render: Callable[[Terminal], None]) -> None:
        if self.as_json:
            print_json(value)
        else:
            render(Terminal(index.root))


with_invocation = click.make_pass_decorator(CommandLine, ensure=True)
quote_others_option = click.option(
    "--quote-others", is_flag=True, help="Let the report quote source of the other checkouts."
)


def examples(*lines: str) -> str:
    return "\b\nExamples:\n" + "\n".join(f"  {line}" for line in lines)


def print_json(value: object) -> None:
    """In ASCII, and without the `##[` that starts a command in a CI log."""
    sys.stdout.write(json.dumps({"schema": SCHEMA, **msgspec.to_builtins(value)}).replace("##[", "#\\u0023[") + "\n")


def _remember(context: click.Context, parameter: click.Parameter, value: object) -> None:
    if value and parameter.name:
        invocation = context.ensure_object(CommandLine)
        setattr(invocation, parameter.name, (*invocation.others, *value) if isinstance(value, tuple) else value)


def common_options(command: _Command) -> _Command:
    shared: dict[str, Any] = {"expose_value": False, "callback": _remember}
    folder = click.Path(exists=True, file_okay=False, path_type=Path)
    for option in (
        click.option(
            "--lsp", type=click.Choice(["on", "off"]), help="Use language servers or not. [env: IMPACT_LSP]", **shared
        ),
        click.option("-C", "directory", type=folder, metavar="DIR", help="Run as if started in DIR.", **shared),
        click.option(
            "--with",
            "others",
            type=click.Path(path_type=Path),
            multiple=True,
            metavar="DIR",
            help="Also read this checkout of another repository.",
            **shared,
        ),
        click.option("--json", "as_json", is_flag=True, help="Print JSON.", **shared),
    ):
        command = option(command)
    return command


def complete_symbol(context: click.Context, parameter: click.Parameter | None, typed: str) -> list[str]:
    """From the index as it stands: a key press must not start a build."""
    from ..queries.finding import completions

    return completions(context.ensure_object(CommandLine).directory, typed) if typed else []


def symbol_argument(name: str = "symbol") -> Callable[[_Command], _Command]:
    return click.argument(name, shell_complete=complete_symbol)
