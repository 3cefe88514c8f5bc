"""What the history says of a task: the files that commits with such words changed."""

import math
import os
from collections import Counter, defaultdict
from collections.abc import Collection, Sequence

from ...indexer.checkout.history import Commit


def precedents(commits: Sequence[Commit], terms: Collection[str]) -> dict[str, float]:
    """By path. A commit counts by how much of the task its subject has, and for less if it changed many files."""
    wanted = set(terms)
    shared = [sorted(wanted.intersection(each.terms)) for each in commits]
    having = Counter(term for each in shared for term in each)
    rarity = {term: math.log(1 + len(commits) / (having[term] + 1)) for term in terms}
    whole, found = sum(rarity.values()), defaultdict[str, float](float)
    for commit, common in zip(commits, shared, strict=True):
        for path in commit.paths if common else ():
            found[os.fsdecode(path)] += (sum(map(rarity.__getitem__, common)) / whole) ** 2 / len(commit.paths) ** 0.5
    return found
