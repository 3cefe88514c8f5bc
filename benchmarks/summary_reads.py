"""Time the reading of one summary from an open index, for the biggest hub and for a leaf of each repository.

    python benchmarks/summary_reads.py FOLDER... [--runs N]

`row` is the stored summary alone, from a table that is open. `answer` is all of `impact SYMBOL` but the check of the
files and the printing: it also joins names, lines and unresolved namesakes. Repositories and symbols take turns.
"""

import argparse
import statistics
import time
from collections import defaultdict
from pathlib import Path

import impact
from impact.graph.model import SymbolRow
from impact.queries.impact import impact as answer
from impact.queries.snapshot import Snapshot

BY_USERS = """
    SELECT s.* FROM symbols s JOIN (
        SELECT target, count(DISTINCT source) AS users FROM edges WHERE confidence >= 0.5 GROUP BY target
    ) ON target = key WHERE kind <> 'module' ORDER BY users {}, key LIMIT 1"""


def first_by_users(snapshot: Snapshot, order: str) -> SymbolRow:
    return SymbolRow(*snapshot.graph._database.rows(BY_USERS.format(order))[0])


def timed(snapshot: Snapshot, symbol: SymbolRow) -> tuple[float, float]:
    snapshot.graph.summaries.of([1])  # DuckDB opens a table at its first use
    start = time.perf_counter()
    snapshot.graph.summaries.of([symbol.key])
    middle = time.perf_counter()
    answer(snapshot, symbol, None, False)
    return middle - start, time.perf_counter() - middle


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folders", type=Path, nargs="+")
    parser.add_argument("--runs", type=int, default=21)
    options = parser.parse_args()
    subjects = [
        (index, kind, index._ask(lambda each, order=order: first_by_users(each, order)))
        for index in (impact.Index(folder, lsp=False) for folder in options.folders)
        for kind, order in (("hub", "DESC"), ("leaf", "ASC"))
    ]
    times = defaultdict(list)
    for _ in range(options.runs):
        for index, kind, symbol in subjects:
            label = f"{index.root.name} {kind} {symbol.qualified_name}"
            times[label].append(index._ask(lambda snapshot, symbol=symbol: timed(snapshot, symbol)))
    for label, pairs in times.items():
        row, whole = (1000 * statistics.median(each) for each in zip(*pairs, strict=True))
        print(f"{label:70} row {row:.2f} ms, answer {whole:.1f} ms")


if __name__ == "__main__":
    main()
