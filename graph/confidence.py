"""From evidence to confidence: the probability that a site can really reach a target.

`confidence.json` gives log-odds for each rule, and what each flag adds to them. Guessed uses of fields
have rows of their own. `benchmarks/calibrate.py` fits it to ground truth.
"""

import functools
import json
import math
from collections.abc import Mapping
from pathlib import Path

from .evidence import Flag

TABLE = Path(__file__).with_name("confidence.json")

SHARES = {Flag.RIVAL: 0.49, Flag.MANY: 0.29, Flag.OVERLOADED: 0.49, Flag.DYNAMIC: 0.49, Flag.PRIVATE: 0.49}
"""Unrelated classes, or overloads, that fit equally well divide the probability. None of them is claimed.

A rival that cannot be seen counts too: a class that gets the name at run time, or a nearer owner of a private name.
"""
FOR_FIELDS = "field:"


@functools.cache
def weights() -> dict[str, float]:
    return json.loads(TABLE.read_bytes())["log_odds"]


def terms(evidence: str) -> list[str]:
    """The rows of the table that add up. A flag counts in general, and again for its rule."""
    rule, *flags = (part for part in evidence.split("+") if part not in SHARES)
    prefix = FOR_FIELDS if Flag.FIELD in flags else ""
    flags = [flag for flag in flags if flag != Flag.FIELD]
    return [prefix + row for row in (rule, *(f"+{flag}" for flag in flags), *(f"{rule}+{flag}" for flag in flags))]


def probability(evidence: str, table: Mapping[str, float]) -> float:
    share = math.prod(SHARES.get(part, 1) for part in evidence.split("+"))
    return share / (1 + math.exp(-sum(table.get(term, 0) for term in terms(evidence))))


def rounded(value: float) -> float:
    return max(round(value, 2), 0.01)


@functools.cache
def confidence_of(evidence: str) -> float:
    return rounded(probability(evidence, weights()))
