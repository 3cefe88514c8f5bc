"""Score `impact unused`: it must list no function that is known to have run, and find dead ones that are put in.

    python benchmarks/dead_code.py CORPORA TRUTH.json.gz... [--seeds 40] [--seed N]

Each `NAME.json.gz` describes the Python checkout `CORPORA/NAME`. Half of the seeds are functions and half are methods,
with public and private names, in sampled files outside the tests. They go into a copy. No method is put into a class
that has a base from outside, since `impact unused` leaves those out.
"""

import argparse
import ast
import random
import shutil
import tempfile
from collections.abc import Iterator
from pathlib import Path

from truth import Truth, corpora

import impact


def wrongly_listed(truth: Truth, index: impact.Index) -> list[str]:
    """A listed class stands for its methods too."""
    raw = truth.raw
    ran = [raw["functions"][each] for each in {*map(int, raw["tests"]), *(call[-1] for call in raw["calls"])}]
    return [
        each.symbol.id
        for each in index.unused().symbols
        for function in ran
        if function["path"] == each.symbol.path and 0 <= function["line"] - each.symbol.line < each.lines - 1
    ]


def places(index: impact.Index) -> Iterator[tuple[str, int, str]]:
    """A path, the line after which a definition can stand, and its indentation."""
    bases = dict(index.sql("SELECT source, list(target) FROM edges WHERE kind = 'inherit' GROUP BY 1").rows)
    query = "SELECT path FROM symbols WHERE kind = 'module' AND NOT is_test_code AND path LIKE '%.py'"
    trees = {str(path): ast.parse((index.root / str(path)).read_bytes()) for (path,) in index.sql(query).rows}
    classes = {
        f"{path}::{each.name}": each for path in trees for each in trees[path].body if type(each) is ast.ClassDef
    }

    def is_ours(name: object) -> bool:
        known = bases.get(name, [])
        return name in classes and len(known) == len(classes[name].bases) and all(map(is_ours, known))

    for path, tree in trees.items():
        yield from ((path, each.end_lineno or 0, "") for each in tree.body if type(each) is ast.FunctionDef)
    for name in filter(is_ours, classes):
        yield name.partition("::")[0], classes[name].end_lineno or 0, " " * classes[name].body[0].col_offset


def seed(index: impact.Index, count: int, chance: random.Random) -> set[tuple[str, str]]:
    found = list(places(index))
    chosen = [
        each
        for is_method in (False, True)
        for each in chance.choices([each for each in found if bool(each[2]) == is_method], k=count // 2)
    ]
    seeded = set()
    for number, (path, line, indent) in enumerate(sorted(chosen, reverse=True)):
        lines = (file := index.root / path).read_text(encoding="utf-8").split("\n")
        name = f"{'_' * (number % 2)}forgotten_{number}"
        lines.insert(line, f"\n{indent}def {name}({'self, ' * bool(indent)}x):\n{indent}    return len(x)\n")
        file.write_text("\n".join(lines), encoding="utf-8")
        seeded.add((path, name))
    return seeded


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("corpora", type=Path)
    parser.add_argument("truths", type=Path, nargs="+")
    parser.add_argument("--seeds", type=int, default=40)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    for truth in corpora(options.truths, options.corpora):
        with tempfile.TemporaryDirectory() as scratch:
            copy = shutil.copytree(truth.folder, Path(scratch, "copy"), ignore=shutil.ignore_patterns("impact"))
            index = impact.Index(copy)
            listed, wrong = len(index.unused().symbols), wrongly_listed(truth, index)
            seeded = seed(index, options.seeds, random.Random(options.seed))
            missed = seeded - {(each.symbol.path, each.symbol.name) for each in index.unused().symbols}
        print(f"{truth.name}: {listed} listed, {len(wrong)} of them ran; {len(missed)} of {len(seeded)} seeds missed")
        print(*(f"  ran: {each}\n" for each in wrong), *(f"  missed: {each}\n" for each in missed), sep="", end="")


if __name__ == "__main__":
    main()
