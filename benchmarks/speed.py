"""Measure speed on a repository, as ratios to two floors that are measured in the same run.

    python benchmarks/speed.py FOLDER SYMBOL [--runs N] [--lsp on|off]

The parse floor is one process that parses the folder's Python files with tree-sitter. The start floor is one that
imports DuckDB and click and runs `select 1`. FOLDER is a git repository; the work is done on a clone of it.
"""

import argparse
import json
import os
import random
import re
import statistics
import subprocess
import sys
import sysconfig
import tempfile
import time
from collections.abc import Callable, Sequence
from pathlib import Path

PARSE_FLOOR = """
import pathlib, tree_sitter, tree_sitter_python
parser = tree_sitter.Parser(tree_sitter.Language(tree_sitter_python.language()))
for file in pathlib.Path().rglob("*.py"):
    parser.parse(file.read_bytes())
"""
START_FLOOR = "import duckdb, click; duckdb.connect().execute('select 1')"
IMPACT = str(Path(sysconfig.get_path("scripts"), "impact"))


def seconds(command: Sequence[str], folder: Path, given: bytes = b"") -> float:
    start = time.perf_counter()
    subprocess.run(command, cwd=folder, check=True, input=given, stdout=subprocess.DEVNULL)
    return time.perf_counter() - start


def compare(floor: str, work: Callable[[], float], folder: Path, runs: int) -> dict[str, float]:
    """Floor and work take turns, so that a busy spell of the machine weighs on both."""
    pairs = [(seconds([sys.executable, "-P", "-c", floor], folder), work()) for _ in range(runs)]
    floors, works = (statistics.median(each) for each in zip(*pairs, strict=True))
    return {"floor_s": round(floors, 3), "seconds": round(works, 3), "floors": round(works / floors, 2)}


def edit_files(folder: Path, count: int) -> None:
    """In the first, a method gets a required parameter. The others get a statement in a method's body."""
    method = re.compile(r"(    def [a-z]\w*\(self)([^\n()]*\):\n)")
    files = [file for file in sorted(folder.rglob("*.py")) if method.search(file.read_text(encoding="utf-8"))]
    for number, file in enumerate(random.Random(0).sample(files, count)):
        replacement = r"\1\2        print(1)\n" if number else r"\1, added\2"
        file.write_text(method.sub(replacement, file.read_text(encoding="utf-8"), count=1), encoding="utf-8")


def one_file_edit(folder: Path) -> bytes:
    """A unified diff that gives a method a required parameter. The tree is left as it was."""
    edit_files(folder, 1)
    patch = subprocess.run(["git", "diff"], cwd=folder, check=True, capture_output=True).stdout
    subprocess.run(["git", "apply", "--reverse"], cwd=folder, check=True, input=patch)
    return patch


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("symbol")
    parser.add_argument("--runs", type=int, default=5)
    parser.add_argument("--lsp", choices=["on", "off"], default="off")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        os.environ.update(IMPACT_DIR=str(Path(scratch, "index")), IMPACT_LSP=options.lsp)
        os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # an installed package has its bytecode
        folder = Path(scratch, "copy")
        subprocess.run(["git", "clone", "--quiet", options.folder, folder], check=True)

        def report(name: str, floor: str, work: Callable[[], float], runs: int) -> None:
            print(f"{name:26}", json.dumps(compare(floor, work, folder, runs)), flush=True)

        report("first index", PARSE_FLOOR, lambda: seconds([IMPACT, "index", "--full"], folder), options.runs)
        report("query", START_FLOOR, lambda: seconds([IMPACT, options.symbol], folder), options.runs * 4)
        patch = one_file_edit(folder)
        seconds([IMPACT, "index"], folder)
        preview = [IMPACT, "preview"]
        report("preview of a one-file edit", START_FLOOR, lambda: seconds(preview, folder, patch), options.runs * 2)
        edit_files(folder, 10)
        seconds([IMPACT, "index"], folder)
        report("ten-file diff", START_FLOOR, lambda: seconds([IMPACT, "diff"], folder), options.runs * 2)


if __name__ == "__main__":
    main()
