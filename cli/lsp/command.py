"""The command. pygls is slow to import, so it is loaded only when this runs."""

import gc
import os
import sys

import click

from ..options import CommandLine, common_options, examples, with_invocation
from ..terminal import note


@click.command(epilog=examples("impact lsp"))
@click.option("--stdio", is_flag=True, hidden=True, expose_value=False)  # some editors always pass it
@common_options
@with_invocation
def lsp(invocation: CommandLine) -> None:
    """Serve an editor: lenses, hover, call hierarchy and breaks.

    The editor starts this itself, and talks to it on standard input and output.
    """
    from .server import EditorServer

    if sys.stdin.isatty():
        note("waiting for an editor on standard input (Ctrl-D ends it)")
    # The protocol moves off descriptors 0 and 1, so that no worker or child can read or write it.
    incoming, outgoing = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    server = EditorServer(invocation.use_servers)
    gc.freeze()
    gc.enable()  # the launcher counts on a short life
    server.start_io(incoming, outgoing)
    os._exit(0 if server.was_shut_down else 1)  # without waiting for a build, which is safe to cut off
