"""Rename sampled fields of models, names of routes and methods that templates use, and run the tests after each.

    python benchmarks/application_renames.py FOLDER [--seed N] [--only NAME ...] [--migrate COMMAND] -- TEST COMMAND

FOLDER is copied, and is not changed. `--migrate` is a shell command that runs after a field is renamed, such as
`yes | python manage.py makemigrations`. Where the tests fail, the places that the plan could not verify are listed.
"""

import argparse
import random
import re
import subprocess
import tempfile
from collections import Counter
from pathlib import Path

from refactorings import Copy

import impact
from impact.edits.errors import EditRefused
from impact.graph.model import CLAIMED, Kind, Use
from impact.queries.migrations import is_migration

_COLUMN = re.compile(r"= (?:\w+\.)*(?:\w+Field|ForeignKey|Column|mapped_column)\(")


def samples(index: impact.Index, chance: random.Random) -> list[impact.Symbol]:
    uses = [each for each in index.export() if each.confidence >= CLAIMED and each.kind != Use.IMPORT]
    used = {each.target for each in uses if not is_migration(each.target.path)}
    fields = {each for each in used if each.kind == Kind.FIELD and "models" in each.path}
    in_templates = {each.target for each in uses if each.site.path.endswith(".html")}
    pools = (
        (10, {each for each in fields if _COLUMN.search(each.signature)}),
        (5, {each for each in used if each.kind == Kind.ROUTE_NAME}),
        (5, {each for each in in_templates if each.kind in (Kind.METHOD, Kind.PROPERTY)}),
    )
    return [each for count, pool in pools for each in chance.sample(sorted(pool, key=lambda one: one.id), count)]


def outcome(copy: Copy, index: impact.Index, symbol: impact.Symbol, migrate: str | None) -> str:
    try:
        plan = index.rename(symbol.id, f"{symbol.name}_renamed")
        index.apply(plan)
    except EditRefused as refusal:
        print(f"  {refusal}")
        return "refused"
    if migrate and symbol.kind == Kind.FIELD:
        subprocess.run(migrate, shell=True, cwd=copy.root, capture_output=True, check=False)
    failure = copy.failure()
    if failure:
        print(*(f"  {each.path}:{each.line} {each.reason}" for each in (*plan.breaks, *plan.unverified)), sep="\n")
        print(failure)
    return f"{'red' if failure else 'green'}, {plan.verdict}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("command", nargs="+")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--only", nargs="+", help="of the samples, those with these qualified names")
    parser.add_argument("--migrate")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        copy, counts = Copy(options.folder, Path(scratch, "copy"), options.command, timeout=600), Counter[str]()
        index = impact.Index(copy.root)
        for symbol in samples(index, random.Random(options.seed)):
            if not options.only or symbol.qualified_name in options.only:
                counts[result := outcome(copy, index, symbol, options.migrate)] += 1
                print(f"{symbol.kind} {symbol.qualified_name}: {result}", flush=True)
                copy.restore()
    print(dict(counts))


if __name__ == "__main__":
    main()
