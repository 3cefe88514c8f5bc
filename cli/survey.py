"""The commands that ask about the whole graph."""

import json
import math
import sys
from typing import Any

import click
import msgspec

from .. import Cycles, Hotspots, Unused
from ..queries.wording import counted, name_of
from .options import CommandLine, common_options, examples, with_invocation
from .render import more, notes
from .terminal import Terminal, bold, dim, note, place, plain

_DOUBTFUL_SHOWN = 15
_DOUBTS = {
    None: "",
    "public": "but public, so outside code may use them",
    "computed": "but their type's members are looked up by a computed name",
}


def _limit(default: int) -> Any:
    number = click.IntRange(min=1)
    return click.option("--limit", type=number, default=default, metavar="N", show_default=True, help="List at most N.")


@click.command(
    epilog=examples(
        'impact sql "SELECT target, count(*) AS n FROM edges GROUP BY 1 ORDER BY n DESC LIMIT 10"',
        'impact sql "DESCRIBE symbols"',
    )
)
@click.argument("query")
@_limit(1000)
@common_options
@with_invocation
def sql(invocation: CommandLine, query: str, limit: int) -> None:
    """Run a read-only SQL query on the graph.

    The tables are symbols, edges, unresolved and files. A QUERY of - is read from standard input.
    """
    index = invocation.index()
    try:
        table = index.sql(sys.stdin.read() if query == "-" else query, limit=limit)
    except ValueError as error:
        raise click.UsageError(plain(str(error))) from None
    rows = [list(map(_for_json, row)) for row in table.rows]
    texts = [[each if isinstance(each, str) else json.dumps(each, ensure_ascii=False) for each in row] for row in rows]
    value = msgspec.structs.replace(table, rows=rows)
    invocation.answer(
        index, value, lambda out: out.table([[*row, ""] for row in [map(bold, table.columns), *texts]], "")
    )
    if not table.complete:
        note(f"there are more than {counted(limit, 'row')} (--limit)")


def _for_json(value: object) -> object:
    if isinstance(value, list | tuple):
        return list(map(_for_json, value))
    if isinstance(value, dict):
        return {str(key): _for_json(each) for key, each in value.items()}
    is_plain = isinstance(value, bool | int | str | None) or (isinstance(value, float) and math.isfinite(value))
    return value if is_plain else str(value)


@click.command(epilog=examples("impact unused", "impact unused --exports"))
@click.option("--exports", is_flag=True, help="List exports too: for an application, which nothing else imports.")
@common_options
@with_invocation
def unused(invocation: CommandLine, exports: bool) -> None:
    """List the symbols that nothing is seen to reach."""
    index = invocation.index()
    answer = index.unused(exports=exports)
    invocation.answer(index, answer, lambda out: _render_unused(out, answer))


def _render_unused(out: Terminal, answer: Unused) -> None:
    for doubt, remark in _DOUBTS.items():
        if found := [each for each in answer.symbols if each.doubt == doubt and not each.is_nested]:
            out.heading(f"{counted(len(found), 'symbol')} not reached", remark)
            out.table(
                [
                    place(each.symbol.path, each.symbol.line),
                    each.symbol.qualified_name,
                    each.symbol.kind,
                    dim(f"used only by {', '.join(map(name_of, each.used_by[:3]))}" if each.used_by else ""),
                ]
                for each in (found[:_DOUBTFUL_SHOWN] if doubt else found)
            )
            more(out, len(found) - _DOUBTFUL_SHOWN if doubt else 0, "--json")
    if not answer.symbols:
        out.line("No unused symbol was found.")
    notes(out, (["reflection and outside code can use a symbol unseen"] if answer.symbols else []) + answer.notes)


@click.command(epilog=examples("impact hotspots", "impact hotspots --commits 2000 --limit 50"))
@click.option(
    "--commits",
    type=click.IntRange(min=1),
    default=500,
    metavar="N",
    show_default=True,
    help="Read the last N commits.",
)
@_limit(20)
@common_options
@with_invocation
def hotspots(invocation: CommandLine, commits: int, limit: int) -> None:
    """List what is much used, often changed and little tested."""
    index = invocation.index()
    answer = index.hotspots(commits=commits, limit=limit)
    invocation.answer(index, answer, lambda out: _render_hotspots(out, answer))


def _render_hotspots(out: Terminal, answer: Hotspots) -> None:
    history = f"the last {counted(answer.commits, 'commit')}"
    if answer.hotspots:
        out.heading("Hotspots", f"by {history}")
    else:
        out.line(f"No function that others use has changed in {history}.")
    out.table(
        [
            place(each.symbol.path, each.symbol.line),
            each.symbol.qualified_name,
            counted(each.commits, "commit"),
            counted(each.dependents, "dependent", each.exact),
            counted(each.tests, "test") if each.tests else "no test found",
        ]
        for each in answer.hotspots
    )
    notes(out, answer.notes)


@click.command(epilog=examples("impact cycles", "impact cycles --deferred"))
@click.option("--deferred", is_flag=True, help="Count imports inside functions, and those for types alone.")
@_limit(20)
@common_options
@with_invocation
def cycles(invocation: CommandLine, deferred: bool, limit: int) -> None:
    """List import cycles, each with the lines that close it."""
    index = invocation.index()
    answer = index.cycles(deferred=deferred, limit=limit)
    invocation.answer(index, answer, lambda out: _render_cycles(out, answer, deferred))


def _render_cycles(out: Terminal, answer: Cycles, deferred: bool) -> None:
    for cycle in answer.cycles:
        size = len(cycle.steps)
        out.heading(f"A cycle of {size}", f"in a tangle of {cycle.tangle}" if cycle.tangle > size else "")
        out.table(
            [place(each.path, each.line), "deferred" if each.is_deferred else "", dim(each.text)]
            for each in cycle.steps
        )
    more(out, answer.omitted, "--limit")
    if not answer.cycles:
        out.line("No import cycle was found" + ("." if deferred else " among the imports that run on loading."))
