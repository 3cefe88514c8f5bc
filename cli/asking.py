"""The commands that ask about a symbol."""

import shlex

import click

from .. import Diff, Index
from ..indexer.text import clipped
from ..queries.arguments import RUNNERS, command
from . import render
from .options import CommandLine, common_options, complete_symbol, examples, symbol_argument, with_invocation
from .terminal import Terminal, note

_MOST_REASONS = 5


@click.command(epilog=examples("impact Cart.total", "impact shop/cart.py:41 --depth 2", "impact show index"))
@symbol_argument()
@click.option("--depth", type=click.IntRange(min=1), metavar="N", help="List every dependent up to N steps away.")
@click.option("--all", "everything", is_flag=True, help="List every dependent, with exact counts.")
@common_options
@with_invocation
def show(invocation: CommandLine, symbol: str, depth: int | None, everything: bool) -> None:
    """Show what depends on SYMBOL, and its nearest tests."""
    index = invocation.index()
    answer = index.show(symbol, depth=depth, all=everything)
    invocation.answer(
        index, answer, lambda out: render.summary(out, answer, shlex.quote(symbol), everything or depth is not None)
    )


@click.command(epilog=examples("impact callers Model.save"))
@symbol_argument()
@common_options
@with_invocation
def callers(invocation: CommandLine, symbol: str) -> None:
    """List every direct use of SYMBOL."""
    index = invocation.index()
    answer = index.callers(symbol)
    invocation.answer(index, answer, lambda out: render.callers(out, answer))


@click.command(epilog=examples("impact callees place_order"))
@symbol_argument()
@common_options
@with_invocation
def callees(invocation: CommandLine, symbol: str) -> None:
    """List everything that SYMBOL uses directly."""
    index = invocation.index()
    answer = index.callees(symbol)
    invocation.answer(index, answer, lambda out: render.callees(out, answer))


@click.command(epilog=examples("impact why place_order Cart.total"))
@symbol_argument("source")
@symbol_argument("target")
@common_options
@with_invocation
def why(invocation: CommandLine, source: str, target: str) -> None:
    """Show the chain of uses from SOURCE to TARGET, with evidence."""
    index = invocation.index()
    answer = index.why(source, target)
    invocation.answer(index, answer, lambda out: render.chain(out, answer))


@click.command(
    epilog=examples(
        "impact tests Cart.total",
        "pytest $(impact tests Cart.total --runner pytest)",
        "pytest $(impact tests --diff origin/main --runner pytest)",
    )
)
@click.argument("symbol", required=False, shell_complete=complete_symbol)
@click.option(
    "--diff", "of_diff", is_flag=True, help="For a change, as `impact diff` sees it. SYMBOL is then its BASE."
)
@click.option("--staged", is_flag=True, help="For what is staged. Implies --diff.")
@click.option("--runner", type=click.Choice(list(RUNNERS)), help="Print arguments for this test runner.")
@common_options
@with_invocation
def tests(invocation: CommandLine, symbol: str | None, of_diff: bool, staged: bool, runner: str | None) -> None:
    """List every test that may run SYMBOL, or a change, best first."""
    if not (symbol or of_diff or staged):
        raise click.UsageError("give a SYMBOL, or --diff")
    index = invocation.index()
    try:
        _list_tests(invocation, index, symbol or None, of_diff or staged, staged, runner)
    except Exception:
        # `$(...)` drops our exit code, and without arguments `go test` and `gradle` pass with little or nothing run.
        if runner and not invocation.as_json:
            _print_lines(Terminal(), command([], runner, index.root, "all", invocation.directory).arguments)
        raise


def _list_tests(
    invocation: CommandLine, index: Index, symbol: str | None, of_diff: bool, staged: bool, runner: str | None
) -> None:
    scope, reasons = "some", []
    if of_diff or symbol is None:
        change = index.diff(symbol, staged=staged)
        notes = [f"{each.path} is not analysed: {each.reason}" for each in change.not_analysed[:5]] + change.notes
        found, subject, scope, reasons = change.tests, "this change", change.scope, _about_scope(change, bool(runner))
        fields = {
            "scope": scope,
            "widened": change.widened,
            "untested": change.untested,
            "not_analysed": change.not_analysed,
        }
    else:
        answer = index.tests(symbol)
        found, notes, subject = answer.tests, answer.notes, answer.symbol.qualified_name
        fields = {"symbol": answer.symbol}
    if runner:
        lines, remarks = command(found, runner, index.root, scope, invocation.directory)
        notes = [*notes, *remarks]
        if any(" " in each for each in lines):
            notes.append("a path has a blank, which `$(...)` would split; pass the lines with `xargs -d '\\n'`")
    else:
        # An id starts with a path, and that of the root stands for every test.
        lines = ["."] if scope == "all" else [test.id for test in found]
        if scope == "some" and not found:
            note(f"no test was found for {subject}, though one may still run it")
    for each in () if invocation.as_json else (*reasons, *notes):
        note(each)
    value = {**fields, "tests": found, "notes": notes, **({"arguments": lines} if runner else {})}
    invocation.answer(index, value, lambda out: _print_lines(out, lines))


def _print_lines(out: Terminal, lines: list[str]) -> None:
    out.table(([each] for each in lines), "")


def _about_scope(change: Diff, for_runner: bool) -> list[str]:
    lines = [f"widened for {each.path}: {each.reason}" for each in change.widened[:_MOST_REASONS]]
    if len(change.widened) > _MOST_REASONS:
        lines.append(f"widened for {len(change.widened) - _MOST_REASONS} more reasons (--json)")
    if change.scope == "all":
        lines.append("the whole suite must run")
    elif change.scope == "none":
        # Most runners fail when they run nothing, and an empty comparison is often a wrong BASE.
        lines.append("no test needs to run" + (", but the arguments run the whole suite" if for_runner else ""))
    return lines


@click.command(epilog=examples("impact find total", "impact find 'Cart.*'", "impact find rounding of prices"))
@click.argument("words", nargs=-1, required=True, metavar="WORD...")
@click.option("--limit", type=click.IntRange(min=1), default=50, metavar="N", show_default=True, help="List at most N.")
@common_options
@with_invocation
def find(invocation: CommandLine, words: tuple[str, ...], limit: int) -> None:
    """Search the names of symbols for a WORD, which may have * and ?. Several words give a ranked search."""
    index, text = invocation.index(), " ".join(words)
    found = index.find(text, limit=limit + 1)
    invocation.answer(index, {"symbols": found[:limit]}, lambda out: render.symbols(out, found[:limit]))
    if not found or len(found) > limit:
        note(f"more than {limit} match (--limit)" if found else f"no name matches `{clipped(text, 100)}`")
