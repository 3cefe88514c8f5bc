"""The command."""

import os
import sys
from pathlib import Path

import click

from ... import ImpactError, Picture
from ..options import CommandLine, common_options, complete_symbol, examples, print_json, with_invocation
from ..terminal import note

_BY_SUFFIX = {".mmd": "mermaid", ".mermaid": "mermaid", ".dot": "dot", ".gv": "dot"}


@click.command(
    epilog=examples(
        "impact view Cart.total -o total.html",
        "impact view --diff origin/main",
        "impact view                          the modules, and how they use each other",
        "impact view Cart.total --format mermaid",
    )
)
@click.argument("symbol", required=False, shell_complete=complete_symbol)
@click.option("--diff", "of_diff", is_flag=True, help="For the working tree's change. SYMBOL is then its BASE.")
@click.option(
    "-o", "--output", type=click.Path(dir_okay=False, path_type=Path), help="Write to this file; - is standard output."
)
@click.option("--format", "form", type=click.Choice(["html", "mermaid", "dot"]), help="[default: by -o, or html]")
@click.option("--no-open", is_flag=True, help="Do not open the page in a browser.")
@common_options
@with_invocation
def view(
    invocation: CommandLine, symbol: str | None, of_diff: bool, output: Path | None, form: str | None, no_open: bool
) -> None:
    """Draw what depends on SYMBOL or a change, or the modules.

    SYMBOL may be a folder. Without -o, the page is written beside the index.
    """
    if invocation.as_json and (form or output):
        raise click.UsageError("--json prints the picture's data, and goes with neither --format nor -o")
    if of_diff and ".." in (symbol or ""):
        raise click.UsageError("a picture shows the working tree, so BASE cannot be a range")
    index = invocation.index()
    picture = index.view(diff=True, base=symbol) if of_diff else index.view(symbol)
    if invocation.as_json:
        print_json(picture)
        return
    form = form or _BY_SUFFIX.get(output.suffix.lower() if output else "", "html")
    data = _drawn(picture, form).encode(errors="replace")
    if output == Path("-") or (output is None and form != "html"):
        sys.stdout.buffer.write(data)
        return
    output = invocation.directory / output if output else index.folder / "view.html"
    try:
        output.write_bytes(data)
    except OSError as error:
        raise ImpactError(f"{output} could not be written: {error.strerror}") from None
    note(f"wrote {output}")
    if form == "html" and not no_open and _has_browser():
        import webbrowser

        webbrowser.open(output.resolve().as_uri())


def _drawn(picture: Picture, form: str) -> str:
    from . import diagrams, page

    return {"html": page.page, "mermaid": diagrams.mermaid, "dot": diagrams.dot}[form](picture)


def _has_browser() -> bool:
    """Without a screen, Python would start a text browser in the user's terminal."""
    return sys.platform in ("darwin", "win32") or any(map(os.environ.get, ("BROWSER", "DISPLAY", "WAYLAND_DISPLAY")))
