"""`impact diff`."""

from __future__ import annotations

import sys
from collections.abc import Sequence

import click

from .. import Break, Change, Diff
from ..queries.wording import counted, name_of
from .options import Invocation, common_options, examples, with_invocation
from .render import more
from .terminal import Cell, Terminal, bold, confidence, dim, place

GATE_FAILED = 1
_ROOM = {"changes": 25, "dependents": 10, "entry points": 5, "tests": 8, "others": 8}


@click.command(
    epilog=examples(
        "impact diff",
        "impact diff origin/main --fail-on breaks",
        "impact diff --staged",
        "impact diff v1.0..v1.1 --format markdown",
    )
)
@click.argument("base", required=False)
@click.option("--staged", is_flag=True, help="Look at what is staged, and not at the working tree.")
@click.option(
    "--format", "form", type=click.Choice(["markdown", "sarif", "github", "gitlab"]), help="Print a report for CI."
)
@click.option("--fail-on", type=click.Choice(["breaks"]), help="Exit with 1 if a use is broken.")
@common_options
@with_invocation
def diff(invocation: Invocation, base: str | None, staged: bool, form: str | None, fail_on: str | None) -> None:
    """Show what a change breaks, and which tests to run.

    The working tree is compared with HEAD, or with its merge base with BASE. BASE may also be A..B or A...B.
    """
    if form and invocation.as_json:
        raise click.UsageError("--json and --format exclude each other")
    index = invocation.index()
    answer = index.diff(base, staged=staged)
    if form:
        from .reports import formatted

        sys.stdout.write(formatted(answer, form))
    else:
        invocation.answer(index, answer, lambda out: render_diff(out, answer))
    if fail_on and answer.breaks:
        sys.stdout.flush()
        click.get_current_context().exit(GATE_FAILED)


def render_diff(out: Terminal, answer: Diff) -> None:
    if not answer.changes and not answer.breaks:
        out.line("No symbol changed.")
    else:
        verdict = (
            Cell(counted(len(answer.breaks), "break"), {"fg": "red", "bold": True})
            if answer.breaks
            else bold("No break found")
        )
        out.line(
            verdict,
            f" · {counted(len(answer.changes), 'symbol')} changed · {counted(len(answer.tests), 'test')} to run",
        )
        out.line()
    _breaks(out, "Breaks", answer.breaks, None)
    _breaks(out, "Cannot tell", answer.uncertain, _ROOM["others"])
    changes = _outermost(answer.changes)
    section(
        out,
        "Changes",
        [[each.change, each.name, place(each.path, each.line), dim(_detail(each))] for each in changes],
        _ROOM["changes"],
    )
    rows = [
        [
            place(each.site.path, each.site.line),
            each.name,
            dim("via " + " > ".join(map(name_of, reversed([each.cause, *each.via])))),
        ]
        for each in answer.dependents
    ]
    section(out, "May behave differently", rows, _ROOM["dependents"], answer.omitted)
    rows = [
        [place(each.path, each.line), each.name, dim(f"via {name_of(each.via[-1])}" if each.via else "")]
        for each in answer.entry_points
    ]
    section(out, "Entry points", rows, _ROOM["entry points"])
    section(out, "Tests to run", [[Cell(each.id, file=each.path)] for each in answer.tests], _ROOM["tests"])
    section(out, "No test was found for", [[each] for each in answer.untested], _ROOM["others"])
    section(
        out, "Not analysed", [[place(each.path), dim(each.reason)] for each in answer.not_analysed], _ROOM["others"]
    )
    for each in answer.notes:
        out.line(dim(f"Note: {each}"))


def section(out: Terminal, heading: str, rows: Sequence[Sequence[Cell | str]], room: int, omitted: int = 0) -> None:
    if rows:
        out.heading(heading)
        out.table(rows[:room])
        more(out, max(len(rows) - room, 0) + omitted, "--json")


def _breaks(out: Terminal, heading: str, breaks: Sequence[Break], room: int | None) -> None:
    if breaks:
        out.heading(heading)
    by_reason: dict[str, list[Break]] = {}
    for each in breaks[:room]:
        by_reason.setdefault(each.reason, []).append(each)
    for reason, group in by_reason.items():
        out.line(f"  {reason}")
        out.table(
            ([place(each.path, each.line), confidence(each.confidence), dim(each.text)] for each in group), "    "
        )
    more(out, len(breaks) - len(breaks[:room]), "--json")


def _outermost(changes: Sequence[Change]) -> list[Change]:
    """What came, went or moved with its class or its file is no news of its own."""
    whole = {each.id: each.change for each in changes if each.change not in ("body", "signature")}
    return [
        each
        for each in changes
        if each.id not in whole or whole.get(each.id.rpartition(".")[0]) is None or each.kind == "module"
    ]


def _detail(change: Change) -> str:
    return (
        f"was {change.previous_id}" if change.previous_id else change.signature if change.change == "signature" else ""
    )
