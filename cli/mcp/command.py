"""The command. The SDK takes a second to import, so it is loaded only when this runs."""

import gc
import os
import sys
from pathlib import Path

import click

from ..options import CommandLine, common_options, examples, with_invocation
from ..terminal import note


@click.command(epilog=examples("impact mcp", "impact mcp -C path/to/checkout"))
@click.option("--probe", is_flag=True, help="Also offer `probe`, with which the agent can run any Python command.")
@common_options
@with_invocation
def mcp(invocation: CommandLine, probe: bool) -> None:
    """Serve a coding agent over MCP, on standard input and output.

    The agent starts this itself: `impact setup AGENT` tells it to.
    """
    from .asker import Asker
    from .tools import server

    if sys.stdin.isatty():
        note("waiting for an MCP client on standard input (Ctrl-D ends it)")
    ready = server(
        Asker(_folder(invocation.directory), invocation.use_servers, others=invocation.other_folders), may_run=probe
    )
    gc.freeze()  # what the imports made stays for good, and need not be searched for cycles
    gc.enable()  # the launcher counts on a short life
    ready.run()


def _folder(given: Path) -> Path:
    """An editor names the project in the environment. One that does not fill in the variable leaves no folder there."""
    named = os.environ.get("IMPACT_PROJECT_DIR", "")
    return Path(named) if given == Path() and os.path.isdir(named) else given
