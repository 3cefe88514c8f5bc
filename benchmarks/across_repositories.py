"""Change signatures in a Python library, and compare the lines that are named in another checkout with mypy's.

    python benchmarks/across_repositories.py LIBRARY APPLICATION [--mypy PROGRAM] [--count 20] [--seed 0]

Both are cloned, and must keep their package in `src`. Functions are drawn from those whose name the application spells,
and a change counts if mypy then has a new error in the application. A line is found if it is in the same call.
"""

import argparse
import ast
import os
import random
import re
import subprocess
import tempfile
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import impact

Place = tuple[str, int]


def candidates(library: Path, words: set[str]) -> Iterator[tuple[Path, ast.FunctionDef]]:
    for file in sorted((library / "src").rglob("*.py")):
        module = ast.parse(file.read_text(encoding="utf-8"))
        for owner in (module, *(each for each in module.body if isinstance(each, ast.ClassDef))):
            functions = [each for each in owner.body if isinstance(each, ast.FunctionDef)]
            for each in functions:
                name = getattr(owner, "name", "") if each.name == "__init__" else each.name
                is_plain = [one.name for one in functions].count(each.name) == 1 and not each.name.startswith("__")
                if name in words and (is_plain or each.name == "__init__"):
                    yield file, each


def changed(text: str, function: ast.FunctionDef, chance: random.Random) -> tuple[str, str]:
    """The file with another signature, and what was done."""
    arguments = ast.parse(ast.unparse(function)).body[0].args  # type: ignore[attr-defined]
    own = [each for each in arguments.args if each.arg not in ("self", "cls")]
    how = chance.choice(["require", "remove", "rename"] if own else ["require"])
    if how == "require":
        arguments.kwonlyargs.append(ast.arg("added", ast.Name("int")))
        arguments.kw_defaults.append(None)
    elif how == "remove":
        arguments.args, arguments.defaults = arguments.args[: -len(own)], []
    for each in own if how == "rename" else ():
        each.arg += "_"
    lines, first = text.split("\n"), function.body[0].lineno - 1
    result = f" -> {ast.unparse(function.returns)}" if function.returns else ""
    heading = f"{' ' * function.col_offset}def {function.name}({ast.unparse(arguments)}){result}:"
    lines[function.lineno - 1 : first] = [heading, *[""] * (first - function.lineno)]
    return "\n".join(lines), how


def errors(mypy: str, library: Path, application: Path) -> set[tuple[str, int, str]]:
    command = [mypy, "--config-file=", "--check-untyped-defs", "--ignore-missing-imports", "--no-pretty", "src"]
    variables = {**os.environ, "MYPYPATH": str(library / "src")}
    said = subprocess.run(command, cwd=application, env=variables, capture_output=True, text=True, check=False).stdout
    return {(path, int(line), text) for path, line, text in re.findall(r"(?m)^(src/\S+):(\d+): error: (.*)", said)}


def call_around(application: Path, place: Place) -> range:
    calls = (
        each
        for each in ast.walk(ast.parse((application / place[0]).read_text(encoding="utf-8")))
        if isinstance(each, ast.Call)
    )
    spans = (range(each.lineno, (each.end_lineno or 0) + 1) for each in calls)
    return min((each for each in spans if place[1] in each), key=len, default=range(place[1], place[1] + 1))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folders", nargs=2, type=Path)
    parser.add_argument("--mypy", default="mypy")
    parser.add_argument("--count", type=int, default=20)
    parser.add_argument("--seed", type=int, default=0)
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        library, application = (Path(scratch, name) for name in ("library", "application"))
        for source, clone in zip(given.folders, (library, application), strict=True):
            subprocess.run(["git", "clone", "-q", source, clone], check=True)
        words = {
            word
            for each in (application / "src").rglob("*.py")
            for word in re.findall(r"(\w+)[(),\n]", each.read_text(encoding="utf-8"))
        }
        chance, counts = random.Random(given.seed), Counter[str]()
        chance.shuffle(drawn := list(candidates(library, words)))
        known, index = errors(given.mypy, library, application), impact.Index(library, lsp=False, others=[application])
        for file, function in drawn:
            text = file.read_text(encoding="utf-8")
            new, how = changed(text, function, chance)
            file.write_text(new, encoding="utf-8")
            truth = {each[:2] for each in errors(given.mypy, library, application) - known}
            diff = index.diff() if truth else None
            file.write_text(text, encoding="utf-8")
            if diff is None:
                continue
            breaks, doubts = (
                {
                    (each.path.removeprefix("../application/"), each.line)
                    for each in places
                    if each.path.startswith("../application/src")
                }
                for places in (diff.breaks, diff.unverified)
            )
            near = {place: {(place[0], line) for line in call_around(application, place)} for place in truth}
            missed = sorted(place for place in truth if not near[place] & breaks)
            extra = sorted(breaks.difference(*near.values()))
            counts.update(
                {
                    "changes": 1,
                    "with every line named": not missed,
                    "lines by mypy": len(truth),
                    "named as breaks": len(truth) - len(missed),
                }
            )
            counts.update(
                {
                    "named as unverified": sum(bool(near[each] & doubts) for each in missed),
                    "breaks that mypy lacks": len(extra),
                }
            )
            if missed or extra:
                print(
                    how, f"{file.name}:{function.lineno}", function.name, "missed:", missed, "extra:", extra, flush=True
                )
            if counts["changes"] == given.count:
                break
    print(*(f"{count:5} {what}" for what, count in counts.items()), sep="\n")


if __name__ == "__main__":
    main()
