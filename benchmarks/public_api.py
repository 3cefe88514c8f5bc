"""Compare `impact diff --fail-on api` with `griffe check` on two releases of a Python library.

    python benchmarks/public_api.py PACKAGE OLD_FOLDER NEW_FOLDER [--both]

Each folder holds the package, as an unpacked wheel does. griffe must be installed. Findings are paired by the dotted
name of the object, under any of its aliases, and those that only one tool has are printed to be read.
"""

import argparse
import shutil
import subprocess
import tempfile
from collections import Counter
from pathlib import Path

import griffe

import impact


def ours(package: str, old: Path, new: Path) -> list[impact.ApiBreak]:
    with tempfile.TemporaryDirectory() as folder:
        git = ["git", "-C", folder, "-c", "user.name=benchmark", "-c", "user.email=benchmark@example.com"]
        shutil.copytree(old / package, Path(folder, package))
        for arguments in (["init", "-q"], ["add", "-A"], ["commit", "-qm", "old"]):
            subprocess.run([*git, *arguments], check=True)
        shutil.rmtree(Path(folder, package))
        shutil.copytree(new / package, Path(folder, package))
        api = impact.Index(folder, lsp=False).diff(api=True).api
    assert api is not None
    return api.breaks


def defined_at(root: griffe.Module, path: str) -> str:
    try:
        return root[path.partition(".")[2]].canonical_path if "." in path else path
    except (KeyError, griffe.AliasResolutionError, griffe.CyclicAliasError):
        return path


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("package")
    parser.add_argument("old", type=Path)
    parser.add_argument("new", type=Path)
    parser.add_argument("--both", action="store_true", help="also print what both tools find")
    options = parser.parse_args()
    old, new = (
        griffe.load(options.package, search_paths=[folder], allow_inspection=False, resolve_aliases=True)
        for folder in (options.old, options.new)
    )

    def names(path: str) -> set[str]:
        return {each.removesuffix(".__init__") for each in (path, defined_at(old, path), defined_at(new, path))}

    theirs = [(each.obj.path, each.kind.name.lower(), each) for each in griffe.find_breaking_changes(old, new)]
    own = ours(options.package, options.old, options.new)
    our_names = {name for each in own for name in names(each.name)}
    their_names = {name for path, _, _ in theirs for name in names(path)}
    counts = Counter[str]()
    for path, kind, breakage in theirs:
        side = "both" if names(path) & our_names else "griffe"
        counts[side if side == "both" else f"griffe alone: {kind}"] += 1
        if side != "both" or options.both:
            print(f"{side}: {path} {kind} {breakage.old_value!s:.60} -> {breakage.new_value!s:.60}")
    for each in (each for each in own if not names(each.name) & their_names):
        counts[f"impact alone: {each.kind}"] += 1
        print(f"impact: {each.reason}")
    print(options.package, dict(sorted(counts.items())))


if __name__ == "__main__":
    main()
