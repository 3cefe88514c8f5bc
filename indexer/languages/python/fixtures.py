"""What is common to the frameworks that run one function to prepare for another: pytest, unittest and FastAPI."""

from ...facts.expressions import ITERATE
from ...resolver.evaluator import Evaluator
from ...resolver.values import Instance, Items
from ...resolver.view import Declaration

AUTOUSE = "fixture *"
"""The member of a module or class that holds what runs around each of its tests."""


def handed_over(evaluator: Evaluator, function: Declaration) -> Items:
    """What a function returns, or what it yields before it cleans up."""
    results: Items = ()
    for value in evaluator.value_of(function):
        is_generator = type(value) is Instance and value.declaration.name in ("Generator", "Iterator", "Iterable")
        results += evaluator.attributes.element((value,), ITERATE, -1, function.file) if is_generator else (value,)
    return results
