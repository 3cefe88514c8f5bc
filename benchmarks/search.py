"""Fit the weights of the ranked search on real commits, and measure it beside the rule by which the hook speaks.

    python benchmarks/search.py GIT_DIR... [--commits 60] [--skip 0] [--keep FOLDER] [--fit]

At each commit's parent, its subject is the task. A commit counts if its subject has five words, and it changed one to
three source files that are no tests. `--keep` stores what was found, so that a second run only fits.
"""

import argparse
import json
import math
import subprocess
import tempfile
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from statistics import mean
from typing import Any

import impact
from impact.indexer.sources.kinds import is_source
from impact.queries.search.ranking import WEIGHTS, Signs, search

Case = dict[str, Any]


def git(folder: Path, *arguments: str) -> list[str]:
    return subprocess.run(
        ["git", *arguments], cwd=folder, check=True, capture_output=True, text=True
    ).stdout.splitlines()


def tasks(clone: Path) -> Iterator[tuple[str, str, list[str]]]:
    for line in git(clone, "log", "--no-merges", "--min-parents=1", "--format=%H %s"):
        commit, _, subject = line.partition(" ")
        changed = git(clone, "diff", "--name-only", "--diff-filter=M", f"{commit}^", commit)
        code = [path for path in changed if is_source(path) and not any(each in path for each in ("test", "spec"))]
        if 1 <= len(code) <= 3 and len(subject.split()) >= 5:
            yield commit, subject, code


def cases(repository: Path, skip: int, count: int) -> Iterator[Case]:
    with tempfile.TemporaryDirectory() as scratch:
        git(clone := Path(scratch), "clone", "-q", "--shared", str(repository.resolve()), ".")
        for commit, subject, changed in list(islice(tasks(clone), skip, skip + count)):
            git(clone, "checkout", "-qf", f"{commit}^")
            hits = impact.Index(clone, lsp=False)._ask(lambda index, task=subject: search(index, task))
            files = [(each.signs, each.path in changed) for each in hits]
            yield {"task": subject, "files": files, "sure": [each.path in changed for each in hits if each.is_sure]}


def scores(case: Case, weights: list[float]) -> list[float]:
    return [sum(sign * weight for sign, weight in zip(signs, weights, strict=True)) for signs, _ in case["files"]]


def is_hit(case: Case, weights: list[float]) -> bool:
    ranked = sorted(zip(scores(case, weights), case["files"], strict=True), key=lambda each: -each[0])
    return any(is_changed for _, (_, is_changed) in ranked[:3])


def fitted(found: list[Case]) -> list[float]:
    """Makes the changed files likeliest. Tests are never the truth here, so their weight is left as it is."""
    weights, usable = list(WEIGHTS), [each for each in found if any(is_changed for _, is_changed in each["files"])]
    for _ in range(300):
        slope = [-0.004 * each for each in weights]
        for case in usable:
            odds = list(map(math.exp, scores(case, weights)))
            whole, right = sum(odds), sum(one * each[1] for one, each in zip(odds, case["files"], strict=True))
            for one, (signs, is_changed) in zip(odds, case["files"], strict=True):
                pull = (is_changed * one / right - one / whole) / len(usable)
                slope = [each + pull * sign for each, sign in zip(slope, signs, strict=True)]
        weights = [
            weight + 2 * each * (not name.startswith("is_"))
            for name, weight, each in zip(Signs._fields, weights, slope, strict=True)
        ]
    return [round(each, 1) for each in weights]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("repositories", nargs="+", type=Path)
    parser.add_argument("--commits", type=int, default=60)
    parser.add_argument("--skip", type=int, default=0)
    parser.add_argument("--keep", type=Path)
    parser.add_argument("--fit", action="store_true")
    given, found = parser.parse_args(), dict[Path, list[Case]]()
    for each in given.repositories:
        kept = given.keep and given.keep / f"{'-'.join(each.resolve().parts[-2:])}.json"
        found[each] = (
            json.loads(kept.read_bytes()) if kept and kept.exists() else list(cases(each, given.skip, given.commits))
        )
        if kept:
            kept.write_text(json.dumps(found[each]), encoding="utf-8")
    weights = fitted([case for each in found.values() for case in each]) if given.fit else list(WEIGHTS)
    print(Signs(*weights))
    for repository, listed in found.items():
        spoken = [any(each["sure"]) for each in listed if each["sure"]]
        hits = mean(is_hit(each, weights) for each in listed)
        print(f"{repository}: {hits:.2f} of {len(listed)} in three; sure {len(spoken)} times, {sum(spoken)} rightly")


if __name__ == "__main__":
    main()
