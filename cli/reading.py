"""The commands whose answers are written for a model."""

import sys

import click

from .. import Context, Matches, Outline
from ..indexer.text import decode
from .options import (
    CommandLine,
    common_options,
    complete_symbol,
    examples,
    print_json,
    symbol_argument,
    with_invocation,
)
from .terminal import note

_TOKENS = click.IntRange(min=1)
_budget = click.option("--budget", type=_TOKENS, metavar="TOKENS", help="Bound the text of the answer.")


def _print(invocation: CommandLine, answer: Context | Outline | Matches) -> None:
    """The text is already fit for a terminal, and keeps the tabs of the source."""
    if invocation.as_json:
        print_json(answer)
    elif answer.text:
        sys.stdout.write(answer.text + "\n")


@click.command(
    epilog=examples(
        "impact context Cart.total shop/api.py",
        "impact context --diff --budget 800",
        "impact context --prompt 'Why does place_order round twice?'",
        "impact context",
    )
)
@click.argument("symbols", nargs=-1, metavar="[SYMBOL]...", shell_complete=complete_symbol)
@click.option("--prompt", metavar="TEXT", help="For the code that TEXT names or describes. - reads standard input.")
@click.option("--diff", is_flag=True, help="For the change in the working tree.")
@click.option("--base", metavar="BASE", help="Compare with BASE, as `impact diff` does. Implies --diff.")
@click.option("--budget", type=_TOKENS, default=1500, show_default=True, metavar="TOKENS", help="Bound the answer.")
@common_options
@with_invocation
def context(
    invocation: CommandLine, symbols: tuple[str, ...], prompt: str | None, diff: bool, base: str | None, budget: int
) -> None:
    """Print what a model needs before it edits, within a budget.

    With no argument, print a map of the repository.
    """
    if prompt == "-":
        prompt = decode(sys.stdin.buffer.read())
    answer = invocation.index().context(symbols, prompt=prompt, diff=diff, base=base, budget=budget)
    if not answer.text and prompt is not None and not invocation.as_json:
        note("no code matches the prompt; put a name in backticks, with its class")
    _print(invocation, answer)


@click.command(epilog=examples("impact outline shop/cart.py", "impact outline Cart.total --body"))
@symbol_argument("target")
@click.option("--body", is_flag=True, help="Print its source.")
@click.option("--lines", is_flag=True, help="Print its source under [PATH#TAG], for a hashline edit.")
@_budget
@common_options
@with_invocation
def outline(invocation: CommandLine, target: str, body: bool, lines: bool, budget: int | None) -> None:
    """List what a file or a symbol declares, with lines and users."""
    _print(invocation, invocation.index().outline(target, body=body, lines=lines, budget=budget))


@click.command(epilog=examples(r"impact grep 'total\('", "impact grep -iF 'tax rate' shop '*.html'"))
@click.argument("pattern")
@click.argument("paths", nargs=-1, metavar="[PATH]...")
@click.option("-i", "--ignore-case", is_flag=True, help="Match in any case.")
@click.option("-F", "--fixed", is_flag=True, help="PATTERN is plain text, not a regular expression.")
@click.option("--limit", type=click.IntRange(min=1), default=200, metavar="N", show_default=True, help="List N lines.")
@_budget
@common_options
@with_invocation
def grep(
    invocation: CommandLine,
    pattern: str,
    paths: tuple[str, ...],
    ignore_case: bool,
    fixed: bool,
    limit: int,
    budget: int | None,
) -> None:
    """Search the text of all files, and group the hits by symbol.

    A PATH is a file, a folder or a gitignore pattern.
    """
    index = invocation.index()
    try:
        answer = index.grep(pattern, paths=paths, ignore_case=ignore_case, fixed=fixed, limit=limit, budget=budget)
    except ValueError as error:
        raise click.UsageError(str(error)) from None
    _print(invocation, answer)
