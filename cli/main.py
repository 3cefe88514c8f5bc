"""The `impact` command: picks the subcommand, and turns every failure into a message and an exit code."""

import os
import sys
from collections.abc import Sequence
from typing import Any

import click
from click.shell_completion import CompletionItem

from .. import AmbiguousSymbol, EditRefused, ImpactError, SettingsError, Symbol, SymbolNotFound
from . import render
from .catalog import GROUPS, HOMES, command_named
from .options import CommandLine, common_options, complete_symbol, examples, print_json
from .terminal import Terminal, dim, note, place

USAGE, AMBIGUOUS, NOT_FOUND, REFUSED, FAILURE = 2, 3, 4, 5, 6
_CANDIDATES_SHOWN = 30


class _Impact(click.Group):
    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        ctx.ensure_object(CommandLine).first_word = "" if args[0] in HOMES else args[0]
        return super().resolve_command(ctx, args if args[0] in HOMES else ["show", *args])

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(HOMES)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        return command_named(cmd_name) if cmd_name in HOMES else None

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        widest = max(map(len, HOMES))
        for purpose, names in GROUPS.items():
            room = formatter.width - widest - 6
            with formatter.section(purpose):
                formatter.write_dl(
                    [(name.ljust(widest), command_named(name).get_short_help_str(room)) for name in names]
                )

    def shell_complete(self, ctx: click.Context, incomplete: str) -> list[CompletionItem]:
        return [*super().shell_complete(ctx, incomplete), *map(CompletionItem, complete_symbol(ctx, None, incomplete))]

    def invoke(self, ctx: click.Context) -> Any:
        invocation = ctx.ensure_object(CommandLine)
        try:
            super().invoke(ctx)
            sys.stdout.flush()
        except (click.ClickException, click.exceptions.Exit):
            raise
        except BrokenPipeError:
            # The reader has all that it wants. Python would complain again when it flushes at exit.
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        except KeyboardInterrupt:
            ctx.exit(130)
        except AmbiguousSymbol as error:
            ctx.exit(_fail(invocation, AMBIGUOUS, f"{error}; name one of them", "candidates", error.candidates))
        except SymbolNotFound as error:
            import difflib

            message = f"{error}{'; these are near' if error.suggestions else ''}"
            for command in difflib.get_close_matches(invocation.first_word, HOMES, 1, 0.8):
                note(f"did you mean `impact {command}`?")
            ctx.exit(_fail(invocation, NOT_FOUND, message, "suggestions", error.suggestions))
        except EditRefused as error:
            ctx.exit(_refuse(invocation, error))
        except ImpactError as error:
            ctx.exit(_fail(invocation, USAGE if isinstance(error, SettingsError) else FAILURE, str(error)))
        except Exception as error:
            if os.environ.get("IMPACT_DEBUG"):
                raise
            ctx.exit(_fail(invocation, FAILURE, f"unexpected failure: {error!r} (IMPACT_DEBUG=1 shows where)"))


def _fail(invocation: CommandLine, code: int, message: str, field: str = "", symbols: Sequence[Symbol] = ()) -> int:
    note(message)
    errors = Terminal(errors=True)
    render.symbols(errors, symbols[:_CANDIDATES_SHOWN], "  ")
    if len(symbols) > _CANDIDATES_SHOWN:
        errors.line(f"  ... {len(symbols) - _CANDIDATES_SHOWN} more (--json)")
    if invocation.as_json:
        print_json({"error": message, **({field: symbols} if field else {})})
    return code


def _refuse(invocation: CommandLine, error: EditRefused) -> int:
    first, *rest = str(error).split("\n")
    note(first)
    errors = Terminal(errors=True)
    for line in rest:
        errors.line(line)
    errors.table([place(each.path, each.line), dim(each.text)] for each in error.places[:_CANDIDATES_SHOWN])
    render.more(errors, len(error.places) - _CANDIDATES_SHOWN, "--json")
    if invocation.as_json:
        print_json({"error": str(error), "places": error.places})
    return REFUSED


@click.group(
    "impact",
    cls=_Impact,
    subcommand_metavar="SYMBOL | COMMAND [ARGS]...",
    context_settings={"help_option_names": ["-h", "--help"], "ignore_unknown_options": True, "max_content_width": 100},
    epilog=examples(
        "impact Cart.total                what depends on it, and its nearest tests",
        "impact shop/cart.py:41           the same, for the symbol at that line",
        "impact why checkout Cart.total   the chain of uses between them",
        "pytest $(impact tests Cart.total --runner pytest)",
    ),
)
@click.version_option(package_name="impact-analyzer", message="impact %(version)s")
@common_options
def main() -> None:
    """If I change this, what breaks, and which tests should I run?

    SYMBOL is a name, a dotted suffix such as Cart.total, an id, a path, or PATH:LINE. Every command first brings
    the index up to date.
    """
