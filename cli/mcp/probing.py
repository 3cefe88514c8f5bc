"""The one tool that runs code. It is offered only if the user turns it on."""

from collections.abc import Callable
from typing import Annotated, Any

from mcp.server.mcpserver import Context
from mcp.types import CallToolResult
from pydantic import Field

from ... import Probe
from ...queries.pages.quoting import LEGEND, inert, named, quoted
from ..probe import last_output, verdict
from .arguments import Texts
from .asker import Asker

_LONGEST = 45  # seconds; some clients give up on a call after 60
_MOST_LINES = 150


def probing_tool(asker: Asker) -> Callable[..., Any]:
    async def probe(
        call: Context,
        command: Annotated[tuple[str, ...], Field(min_length=1, description='Such as ["pytest", "-x"]')],
        at: Annotated[str, Field(description="PATH:LINE. Without it, an uncaught exception or a failing test")] = "",
        when: Annotated[str, Field(description="Stop at the line only when this is true")] = "",
        expressions: Texts = (),
    ) -> CallToolResult:
        """Run a Python command under a debugger to its first stop. Gives the stack, the locals, the values of
        expressions, and the lines that the variables got their values from."""
        return await asker.write(
            call,
            lambda index: _text(
                index.probe(at or None, command, when=when or None, expressions=expressions, timeout=_LONGEST)
            ),
        )

    return probe


def _text(answer: Probe) -> str:
    lines = [LEGEND, f"Stopped at an exception{quoted(answer.exception)}" if answer.exception else verdict(answer)]
    lines += [f"Note: {inert(each)}" for each in answer.notes]
    lines += [f"in {named(each.name)} {named(each.path)}:{each.line}{quoted(each.text)}" for each in answer.stack]
    for each in (*answer.values, *answer.locals):
        lines.append(f"{named(each.name)} {'failed' if each.type is None else '='}{quoted(each.value)}")
        lines += [
            f" {'from' if at.is_certain else 'perhaps'} {at.kind} {named(at.path)}:{at.line}{quoted(at.text)}"
            for at in each.origin
        ]
    lines += [f"output{quoted(each)}" for each in last_output(answer)]
    return "\n".join(lines[:_MOST_LINES] + (["..."] if len(lines) > _MOST_LINES else []))
