"""`impact probe`."""

from collections.abc import Iterator, Sequence

import click

from .. import Probe, Variable
from .options import CommandLine, common_options, examples, with_invocation
from .render import notes
from .terminal import Cell, Terminal, bold, dim, place, plain

_OUTPUT_LINES = 15


@click.command(
    epilog=examples(
        "impact probe shop/cart.py:41 --when 'tax < 0' --eval self.items -- pytest -x",
        "impact probe --exception -- pytest tests/test_cart.py::test_total",
    )
)
@click.argument("words", nargs=-1, type=click.UNPROCESSED, metavar="[PATH:LINE] -- COMMAND")
@click.option("--exception", is_flag=True, help="Stop at an uncaught exception or a failing test, not at a line.")
@click.option("--when", metavar="CONDITION", help="Stop at the line only when this is true.")
@click.option("--eval", "expressions", multiple=True, metavar="EXPR", help="Evaluate this at the stop.")
@click.option(
    "--timeout",
    type=click.FloatRange(0, 86400, min_open=True),
    default=60,
    metavar="SECONDS",
    show_default=True,
    help="End the command after this long.",
)
@common_options
@with_invocation
def probe(
    invocation: CommandLine,
    words: tuple[str, ...],
    exception: bool,
    when: str | None,
    expressions: tuple[str, ...],
    timeout: float,
) -> None:
    """Run a Python COMMAND to a line, and show the values there.

    It also says where the variables of that line got their values. The command is ended at the first stop.
    """
    where, command = (None, words) if exception else ("".join(words[:1]), words[1:])
    if not command:
        raise click.UsageError("give PATH:LINE or --exception, and a command after --")
    index = invocation.index()
    try:
        answer = index.probe(where, command, when=when, expressions=expressions, timeout=timeout)
    except ValueError as error:
        raise click.UsageError(plain(str(error))) from None
    invocation.answer(index, answer, lambda out: render_probe(out, answer))


def verdict(answer: Probe) -> str:
    if answer.stopped:
        return f"Stopped at {answer.exception}" if answer.exception else "Stopped before the line ran"
    missed = (
        "The debugger saw no uncaught exception" if answer.line is None else f"It never stopped at line {answer.line}"
    )
    return missed + ("" if answer.exit_code is None else f"; the command ended with {answer.exit_code}")


def last_output(answer: Probe) -> list[str]:
    """It is worth showing only if there was no stop."""
    return [] if answer.stopped else answer.output.strip().splitlines()[-_OUTPUT_LINES:]


def render_probe(out: Terminal, answer: Probe) -> None:
    out.line(bold(verdict(answer)))
    if answer.stack:
        out.heading("Stack")
        out.table([place(each.path, each.line), each.name, dim(each.text)] for each in answer.stack)
    for heading, variables in (("Values", answer.values), ("Locals", answer.locals)):
        if variables:
            out.heading(heading)
            _variables(out, variables)
    if lines := last_output(answer):
        out.heading("Its last output")
        out.table([dim(each)] for each in lines)
    notes(out, answer.notes)


def _variables(out: Terminal, variables: Sequence[Variable]) -> None:
    for each in variables:
        out.line("  ", bold(each.name), " failed: " if each.type is None else " = ", each.value)
        out.table(_origin_rows(each), "    ")


def _origin_rows(variable: Variable) -> Iterator[list[Cell | str]]:
    for each in variable.origin:
        yield [f"{'from' if each.is_certain else 'perhaps'} {each.kind}", place(each.path, each.line), dim(each.text)]
