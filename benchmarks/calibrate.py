"""Fit the table from evidence to confidence on ground truth, and report it leaving one repository out at a time.

    python benchmarks/calibrate.py CORPORA TRUTH.json.gz... [--write] [--plot FILE]

Each `NAME.json.gz` describes the checkout `CORPORA/NAME`. Every repository is indexed with language servers off
and on. `--write` replaces graph/confidence.json with the table that is fitted on all of them.
"""

import argparse
import json
import os
import tempfile
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy
from truth import Claims, Pair, Truth, corpora, figures, tenths

import impact
from impact.graph.confidence import SHARES, TABLE, probability, rounded, terms

# Log-odds before any data. Ground truth judges calls only, so the rules of other kinds of edge keep these.
PRIOR = {
    **dict.fromkeys(("scope", "import", "self", "constructed", "inherited"), 6.0),
    **{"declared": 5.0, "signatures": 5.0, "fixture": 5.0, "observed": 8.0, "inferred": 4.0, "server": 4.0},
    **{
        "held": 3.0,
        "chained": 2.0,
        "flow": 3.0,
        "mixin": 3.0,
        "string": 3.0,
        "signal": 2.5,
        "injected": 2.5,
        "subclass": 2.0,
        "name": 2.0,
    },
    **{"request": 2.0, "registered": 2.0, "shape": 1.4, "global": 1.0, "computed": 0.4},
    **{
        "+several": -1.5,
        "+partial": -0.7,
        "+builtin": -3.6,
        "+opaque": -1.5,
        "+lacking": -1.0,
    },
    **{"+contradicted": -1.5, "+hinted": 2.0, "+shaped": 1.2, "+misfit": -2.5, "+chosen": -1.0, "+common": -1.8},
}
STIFFNESS = 1.5  # how many judged pairs it takes to move a weight from its prior, roughly
MOST_PER_NAME = 12  # one name that is guessed a hundred times in one repository is not a hundred lessons


class Run(NamedTuple):
    truth: Truth
    servers: bool
    claims: Claims


def index(truth: Truth, servers: bool) -> Run:
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["IMPACT_DIR"] = scratch
        return Run(truth, servers, truth.claims(impact.Index(truth.folder, lsp=servers).export()))


def strongest(run: Run, table: Mapping[str, float]) -> dict[Pair, str]:
    """The evidence that decides each pair's confidence."""
    return {
        pair: max((edge.evidence for edge in edges), key=lambda why: (probability(why, table), why))
        for pair, edges in run.claims.calls.items()
    }


def observations(runs: Iterable[Run], table: Mapping[str, float]) -> Counter[tuple[str, bool]]:
    counts: Counter[tuple[str, bool]] = Counter()
    for run in runs:
        judged = [(why, pair[1], run.truth.verdict(pair)) for pair, why in strongest(run, table).items()]
        alike = Counter((why, callee) for why, callee, verdict in judged if verdict is not None)
        for why, callee, verdict in judged:
            if verdict is not None and SHARES.keys().isdisjoint(why.split("+")):
                # Each repository is seen twice, with servers off and on.
                counts[why, verdict] += 0.5 * min(1, MOST_PER_NAME / alike[why, callee])  # pyright: ignore[reportArgumentType]
    return counts


def fit(runs: Sequence[Run]) -> dict[str, float]:
    """Logistic regression that is pulled towards the prior. Twice, since the table decides which evidence counts."""
    table = PRIOR
    for _ in range(2):
        counts = observations(runs, table)
        names = sorted({*PRIOR, *(term for why, _ in counts for term in terms(why))})
        has = numpy.array([[name in terms(why) for name in names] for why, _ in counts], dtype=float)
        right, weight = numpy.array([verdict for _, verdict in counts], dtype=float), numpy.array(list(counts.values()))
        prior = numpy.array([PRIOR.get(name, 0) for name in names])
        odds = prior.copy()
        for _ in range(200):
            stated = 1 / (1 + numpy.exp(-has @ odds))
            slope = has.T @ (weight * (stated - right)) + STIFFNESS * (odds - prior)
            curve = (has.T * weight * stated * (1 - stated)) @ has + STIFFNESS * numpy.eye(len(names))
            odds -= numpy.clip(numpy.linalg.solve(curve, slope), -0.3, 0.3)
        table = {name: round(float(value), 2) for name, value in zip(names, odds, strict=True)}
    return table


def confidences(run: Run, table: Mapping[str, float]) -> dict[Pair, float]:
    return {pair: rounded(probability(why, table)) for pair, why in strongest(run, table).items()}


def plot(curves: Mapping[str, list[tuple[float, float, int]]], file: Path) -> None:
    from matplotlib.figure import Figure

    figure = Figure(figsize=(5, 5), layout="tight")
    axes = figure.subplots()
    axes.fill_between([0, 1], [-0.1, 0.9], [0.1, 1.1], color="0.93", label="within 0.10")
    axes.plot([0, 1], [0, 1], color="0.6", linewidth=1)
    for label, rows in curves.items():
        stated, right, counts = zip(*rows, strict=True)
        axes.scatter(stated, right, s=[12 * numpy.log2(count + 1) for count in counts], alpha=0.7, label=label)
    axes.set(xlim=(-0.03, 1.03), ylim=(-0.03, 1.03), xlabel="stated confidence", ylabel="share that is right")
    axes.legend(loc="upper left", frameon=False)
    figure.savefig(file, dpi=110)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("corpora", type=Path)
    parser.add_argument("truths", type=Path, nargs="+")
    parser.add_argument("--write", action="store_true")
    parser.add_argument("--plot", type=Path)
    options = parser.parse_args()
    truths = corpora(options.truths, options.corpora)
    runs = [index(truth, servers) for truth in truths for servers in (False, True)]
    judged: dict[str, list[tuple[float, bool]]] = {"servers off": [], "servers on": []}
    for truth in truths:
        table = fit([run for run in runs if run.truth is not truth])
        for run in (run for run in runs if run.truth is truth):
            mode, stated = f"servers {'on' if run.servers else 'off'}", confidences(run, table)
            judged[mode] += [
                (value, verdict) for pair, value in stated.items() if (verdict := truth.verdict(pair)) is not None
            ]
            print(f"{truth.name:14} {mode:12}", json.dumps(figures(truth, run.claims, stated)))
    curves = {mode: tenths(rows) for mode, rows in judged.items()}
    for mode, rows in curves.items():
        print(mode, *(f"\n  stated {stated:.2f}  right {right:.2f}  pairs {count}" for stated, right, count in rows))
    if options.plot:
        plot(curves, options.plot)
    if options.write:
        stored, table = json.loads(TABLE.read_bytes()), fit(runs)
        version = stored["version"] + (table != stored["log_odds"])
        document = {"version": version, "fitted_on": [truth.name for truth in truths], "log_odds": table}
        TABLE.write_text(json.dumps(document, indent=1) + "\n", encoding="utf-8")


if __name__ == "__main__":
    main()
