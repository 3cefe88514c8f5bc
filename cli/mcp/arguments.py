"""The kinds of argument that several tools have."""

from typing import Annotated

from pydantic import BeforeValidator, Field

_LEAST_BUDGET, _MOST_BUDGET = 200, 8000  # clients cut an answer, or warn of it, at 10,000 tokens

OR_JUST_ONE = BeforeValidator(lambda given: [given] if isinstance(given, str) else given)
Budget = Annotated[int, Field(description=f"Most tokens in the answer, up to {_MOST_BUDGET}")]
Texts = Annotated[tuple[str, ...], OR_JUST_ONE]


def tokens(budget: int) -> int:
    """A number out of range is brought into it: an error would only cost the model a turn."""
    return max(_LEAST_BUDGET, min(budget, _MOST_BUDGET))
