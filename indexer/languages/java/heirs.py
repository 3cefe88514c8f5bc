"""The classes below a type, for frameworks that look for implementations."""

from __future__ import annotations

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from ...builder import Draft, FactsBuilder
    from ...resolver.evaluator import Evaluator
    from ...resolver.view import Declaration

MOST_HEIRS = 200


def offer_heir(builder: FactsBuilder, heir: Draft, base: str) -> None:
    builder.offer(f"java heirs of {base}", heir.qualified_name)


def with_heirs(evaluator: Evaluator, base: Declaration) -> list[Declaration]:
    """The type itself comes first. The list goes by simple names, so each class on it is checked."""
    found = [base]
    for known in found:
        for heir in evaluator.view.posted(f"java heirs of {known.name}"):
            if len(found) < MOST_HEIRS and heir not in found and known in evaluator.hierarchy.lineage(heir).types:
                found.append(heir)
    return found
