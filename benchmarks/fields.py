"""Score the reads and writes of fields against ground truth.

    python benchmarks/fields.py CORPORA TRUTH.json... [--before FOLDER] [--lsp on|off] [--wrong N]

Each `NAME.json` describes the checkout `CORPORA/NAME`. `FOLDER/NAME.jsonl` is what `impact export` printed there
in another release: `kept` is then the share of the true uses that it listed which are still listed.
"""

import argparse
import json
import random
from collections import Counter
from collections.abc import Iterable
from pathlib import Path

import msgspec
from field_truth import FieldTruth, FieldUse, field_uses
from truth import CLAIMED, edges_of

from impact import Edge
from impact.graph.evidence import Rule

GROUPS = ("all", "by name")


def listed(edges: Iterable[Edge]) -> dict[FieldUse, Edge]:
    return {use: edge for use, edge in field_uses(edges).items() if edge.confidence >= CLAIMED}


def groups_of(edge: Edge) -> tuple[str, ...]:
    return GROUPS if edge.evidence.partition("+")[0] == Rule.NAME else GROUPS[:1]


def tally(truth: FieldTruth, now: dict[FieldUse, Edge], before: dict[FieldUse, Edge]) -> Counter[tuple[str, str]]:
    counts: Counter[tuple[str, str]] = Counter()
    for prefix, uses in (("", now), ("before ", before)):
        for use, edge in uses.items():
            if (verdict := truth.verdict(use)) is not None:
                for group in groups_of(edge):
                    counts[group, f"{prefix}judged"] += 1
                    counts[group, f"{prefix}right"] += verdict
                    counts[group, f"{prefix}kept"] += verdict and use in now
    return counts


def report(name: str, counts: Counter[tuple[str, str]]) -> None:
    def share(group: str, part: str, whole: str) -> float | None:
        return round(counts[group, part] / counts[group, whole], 3) if counts[group, whole] else None

    for group in GROUPS:
        figures = {
            "judged": counts[group, "judged"],
            "right": share(group, "right", "judged"),
            "judged_before": counts[group, "before judged"],
            "right_before": share(group, "before right", "before judged"),
            "kept": share(group, "before kept", "before right"),
        }
        print(f"{name:14} {group:8}", json.dumps(figures), flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("corpora", type=Path)
    parser.add_argument("truths", type=Path, nargs="+")
    parser.add_argument("--before", type=Path)
    parser.add_argument("--lsp", choices=["on", "off"], default="off")
    parser.add_argument("--wrong", type=int, default=0, help="show a sample of the wrong uses")
    options = parser.parse_args()
    pooled: Counter[tuple[str, str]] = Counter()
    for file in options.truths:
        truth, before = FieldTruth(file, options.corpora), []
        if options.before:
            before = msgspec.json.Decoder(Edge).decode_lines((options.before / f"{truth.name}.jsonl").read_bytes())
        now = listed(edges_of(truth.folder, options.lsp == "on"))
        counts = tally(truth, now, listed(before))
        pooled += counts
        report(truth.name, counts)
        wrong = sorted(use for use in now if truth.verdict(use) is False)
        for use in random.Random(0).sample(wrong, min(options.wrong, len(wrong))):
            print(f"  {use.path}:{use.line}  {now[use].target.id}  {now[use].evidence}")
    report("pooled", pooled)


if __name__ == "__main__":
    main()
