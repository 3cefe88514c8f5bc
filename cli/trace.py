"""`impact trace`."""

import click

from ..queries.wording import counted
from .options import CommandLine, common_options, examples, with_invocation
from .terminal import note


@click.command(
    epilog=examples("impact trace -- pytest -q", "impact trace --clear"),
    context_settings={"allow_interspersed_args": False},
)
@click.argument("command", nargs=-1, type=click.UNPROCESSED)
@click.option("--clear", is_flag=True, help="First forget all that was traced before.")
@common_options
@with_invocation
def trace(invocation: CommandLine, command: tuple[str, ...], clear: bool) -> None:
    """Run a Python COMMAND, and add the calls it makes to the graph."""
    if not command and not clear:
        raise click.UsageError("give a command after --, such as: impact trace -- pytest")
    index = invocation.index()
    if clear:
        index.clear_traces()
    if not command:
        invocation.answer(index, {"cleared": True}, lambda out: None)
        return
    done = index.trace(command)
    if done.calls or done.tests:
        note(f"recorded {counted(done.calls, 'call')} and {counted(done.tests, 'test')}")
    else:
        note(
            "no call was recorded: the command must run this repository's own files, in a Python that reads PYTHONPATH"
        )
    invocation.answer(index, done, lambda out: None)
    click.get_current_context().exit(done.exit_code)
