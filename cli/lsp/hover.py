"""A symbol's summary in Markdown, short enough to stand below the language's own."""

from ... import Impact
from ..render import figures
from ..reports.text import code

_USERS, _OTHERS = 6, 3


def summary(answer: Impact) -> str:
    counts = answer.counts
    direct = [each for each in answer.dependents if each.depth == 1][:_USERS]
    users = [
        f"- {code(each.name)} {each.kind} {each.confidence:.2f}, {code(f'{each.site.path}:{each.site.line}')}"
        for each in direct
    ]
    if counts.direct > len(direct):
        users.append(f"- and {counts.direct - len(direct)} more")
    parts = [
        f"**impact** {code(answer.symbol.qualified_name)}: {figures(counts)}",
        "\n".join(users) or "No use was found, which does not show that there is none.",
        _listed("Entry points", [each.name for each in answer.entry_points], counts.entry_points),
        _listed("Tests", [each.id for each in answer.tests], counts.tests),
        _listed("Not resolved", [f"{each.path}:{each.line}" for each in answer.unresolved], counts.unresolved),
    ]
    return "\n\n".join(filter(None, parts))


def _listed(heading: str, names: list[str], total: int) -> str:
    more = ", ..." if total > _OTHERS else ""
    return f"{heading}: {', '.join(map(code, names[:_OTHERS]))}{more}" if names else ""
