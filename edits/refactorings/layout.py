"""Gives a replacement the layout of the call that it replaces, where that has one argument a line."""

import re
from typing import NamedTuple

from ast_grep_py import SgNode

_TOKEN = re.compile(r"""(["'`])(?:\\.|(?!\1).)*\1|[(\[{]|[)\]}]|, *""")


class Column(NamedTuple):
    """A list of arguments that are written one below another."""

    indent: str  # of each, beyond that of the line where the call starts
    closing: str  # what follows the last: perhaps a comma, and the line of the bracket

    def laid_out(self, template: str) -> str:
        """Breaks the last list of a template of one line."""
        depth, breaks = 0, []
        for each in _TOKEN.finditer(template):
            depth += (each[0] in "([{") - (each[0] in ")]}")
            if depth == 1 and each[0] in "([{":
                breaks = [each]
            elif depth == 1 and each[0].startswith(","):
                breaks.append(each)
        for each in reversed(breaks):
            template = f"{template[: each.start() + 1]}\n{self.indent}{template[each.end() :]}"
        return template

    def closed(self, filled: str) -> str:
        """A capture that ends the list has brought its own closing."""
        return filled if re.search(r"\n[ \t]*\)\Z", filled) else filled[:-1].rstrip(", \t\n") + self.closing


def column_in(call: SgNode, text: str, margin: str, template: str) -> Column | None:
    listed = call.field("arguments")
    items = [each.range() for each in listed.children() if each.is_named()] if listed else []
    if listed is None or len(items) < 2 or "\n" in template or "$$$" not in template or not template.endswith(")"):
        return None
    starts = {text[text.rfind("\n", 0, each.start.index) + 1 : each.start.index] for each in items}
    closing = text[items[-1].end.index : listed.range().end.index]
    if len(starts) > 1 or (indent := starts.pop()).strip() or not re.fullmatch(r",?\s*\)", closing):
        return None
    return Column(indent.removeprefix(margin), closing)
