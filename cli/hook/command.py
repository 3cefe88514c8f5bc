"""`impact hook`, as help and completion know it. `launch` starts a real hook without loading click."""

import click

from ..options import examples
from .agents import AGENTS


@click.command(
    epilog=examples(
        "impact setup claude",
        """echo '{"hook_event_name": "UserPromptSubmit", "prompt": "fix Cart.total"}' | impact hook claude""",
    )
)
@click.argument("agent", type=click.Choice(list(AGENTS)))
def hook(agent: str) -> None:
    """Answer a coding agent's hook event, read from stdin.

    The agent is told what depends on the symbols that a prompt or a search names, and what an edit broke. `impact
    setup` registers the hook. It always exits with 0, and gives up after 5 seconds (IMPACT_HOOK_SECONDS). If an
    edit could not be checked, it says so. IMPACT_DEBUG=1 shows a failure.
    """
    from .process import Arguments, run

    run(Arguments.parse(["hook", agent]))
