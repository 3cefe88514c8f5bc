"""Take real commits back, and see whether `impact tests --diff` selects the tests that then fail.

    python benchmarks/selection.py TRUTH.json GIT_DIR

`oracles/reverted_commits.py` makes TRUTH.json, and GIT_DIR is a clone of its repository. What is scored is what pytest
would run with the printed arguments.
"""

import argparse
import json
import subprocess
import sys
import tempfile
from pathlib import Path
from statistics import mean

from oracles.reverted_commits import git, revert


def selected(folder: str, suite: list[str]) -> set[int]:
    command = [sys.executable, "-P", "-m", "impact", "tests", "--diff", "--runner", "pytest"]
    words = subprocess.run(command, cwd=folder, check=True, capture_output=True, text=True).stdout.split()
    if not words or "." in words:
        return set(range(len(suite)))
    names = (word.partition("[")[0].replace(".py::", ".").removesuffix(".py").rstrip("/") for word in words)
    prefixes = tuple(name.replace("::", ".").replace("/", ".") + "." for name in names)
    return {at for at, name in enumerate(suite) if f"{name}.".startswith(prefixes)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("truth", type=Path)
    parser.add_argument("clone", type=Path)
    options = parser.parse_args()
    truth, rows = json.loads(options.truth.read_text(encoding="utf-8")), []
    with tempfile.TemporaryDirectory() as folder:
        git(folder, "clone", "-q", "--shared", options.clone.resolve(), ".", check=True)
        for change in truth["changes"]:
            git(folder, "reset", "-q", "--hard", truth["commit"], check=True)
            if not revert(folder, change["commit"], change["paths"]):
                sys.exit(f"{change['commit']} cannot be taken back")
            chosen, failing = selected(folder, truth["suite"]), set(change["failing"])
            found = len(chosen & failing)
            rows.append((found > 0, found / len(failing), len(chosen) / len(truth["suite"])))
    figures = (round(mean(map(float, column)), 3) for column in zip(*rows, strict=True))
    print(json.dumps({"changes": len(rows), **dict(zip(("caught", "failures", "selected"), figures, strict=True))}))


if __name__ == "__main__":
    main()
