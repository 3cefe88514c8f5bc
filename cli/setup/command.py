"""The command. All that it needs is loaded when it runs, since every other command imports this."""

from __future__ import annotations

import shutil
from typing import TYPE_CHECKING

import click

from ..options import CommandLine, common_options, examples, print_json, with_invocation
from ..terminal import Cell, Terminal, dim, note

if TYPE_CHECKING:
    from .run import Report

NAMES = ("claude", "codex", "gemini", "cursor", "kimi", "trae", "opencode")
FAILURE = 6
_COLOURS = {"+": "green", "-": "red", "@": "cyan"}


@click.command(
    epilog=examples("impact setup claude", "impact setup codex --agents-md --dry-run", "impact setup cursor --remove")
)
@click.argument("agent", type=click.Choice(NAMES))
@click.option("--user", is_flag=True, help="Use your own settings, for all projects, and not the repository's.")
@click.option("--agents-md", is_flag=True, help="Also add a four-line note to AGENTS.md, or with --remove take it out.")
@click.option("--dry-run", is_flag=True, help="Show the change, and write nothing.")
@click.option("--remove", is_flag=True, help="Take the server and the hooks out again.")
@common_options
@with_invocation
def setup(invocation: CommandLine, agent: str, user: bool, agents_md: bool, dry_run: bool, remove: bool) -> None:
    """Add the MCP server and the hooks to a coding agent's settings.

    All else in those files stays as it is, comments included.
    """
    from .run import set_up

    report = set_up(agent, invocation.directory, user=user, agents_md=agents_md, remove=remove, dry_run=dry_run)
    if invocation.as_json:
        print_json(report)
    else:
        _render(Terminal(), report)
    if not remove and not shutil.which("impact"):
        note("`impact` is not on PATH, where the agent will look for it")
    refused = [each for each in report.files if each.action == "refused"]
    for each in refused:
        note(f"{each.path} was left alone: {each.reason}")
    if refused:
        click.get_current_context().exit(FAILURE)


def _render(out: Terminal, report: Report) -> None:
    for each in report.files:
        if report.dry_run and each.diff:
            out.heading(f"{each.path} would be {each.action}")
            for line in each.diff.split("\n")[2:]:
                out.line(Cell(line, {"fg": _COLOURS.get(line[0])}))
        elif each.action != "refused":
            out.line(dim(f"{each.action:<11}"), each.path)
    if report.next_step:
        out.line(report.next_step)
