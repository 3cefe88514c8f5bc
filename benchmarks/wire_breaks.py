"""Compare `--fail-on api` with `buf breaking`, over the commits of a repository that change a `.proto`.

    python benchmarks/wire_breaks.py GIT_DIR --module proto [--imports DIR] [--lines N]

buf judges by its `WIRE` rules. `--imports` is a folder of the protos that buf would fetch. With `--lines`, the last N
commits that remove something are also judged with only their protos changed. A line that is named then is right if
the real commit changed it too, since a use of what is removed cannot stay.
"""

import argparse
import io
import json
import re
import shutil
import subprocess
import tarfile
import tempfile
from collections import Counter
from pathlib import Path

import impact

_WIRE = {"version": "v2", "breaking": {"use": ["WIRE"]}}


def git(folder: Path, *arguments: str) -> bytes:
    identity = ["-c", "user.name=benchmark", "-c", "user.email=benchmark@example.com"]
    return subprocess.run(["git", *identity, *arguments], cwd=folder, check=True, capture_output=True).stdout


def put_protos(source: Path, commit: str, module: str, into: Path) -> bool:
    for each in list(into.glob(f"{module}/**/*.proto")):
        each.unlink()
    paths = [
        each
        for each in git(source, "ls-tree", "-r", "--name-only", commit, module).decode().split()
        if each.endswith(".proto")
    ]
    if paths:
        with tarfile.open(fileobj=io.BytesIO(git(source, "archive", commit, *paths))) as archive:
            archive.extractall(into, filter="data")
    return bool(paths)


def by_buf(old: Path, new: Path) -> list[dict] | None:
    """None if either version does not compile."""
    command = [
        "buf",
        "breaking",
        new,
        "--against",
        old,
        "--error-format=json",
        "--config",
        json.dumps(_WIRE),
        "--against-config",
        json.dumps(_WIRE),
    ]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    found = [json.loads(line) for line in done.stdout.splitlines()]
    return (
        None
        if done.returncode not in (0, 100) or done.stderr or any(each["type"] == "COMPILE" for each in found)
        else found
    )


def is_told(wanted: dict, ours: list[impact.ApiBreak], module: str) -> bool:
    """By a break in the same file that names the same message, enum or RPC, and the same field if there is one."""
    names = re.findall(r'(?:name|message|enum|RPC|Message) "(\w+)"', wanted["message"])
    number = re.search(r'(?i)(?:field|value) "(\d+)"', wanted["message"])
    in_file = (each for each in ours if wanted["path"].endswith((each.path or "").removeprefix(module)))
    said = (set(re.findall(r"\w+", f"{each.name} {each.reason}")) for each in in_file)
    return any(
        words.issuperset(names[-1:]) and (not number or number[1] in words or (names[1:] and names[0] in words))
        for words in said
    )


def compare(source: Path, commits: list[str], module: str, imports: Path | None, scratch: Path) -> list[str]:
    """Gives the commits that remove something."""
    old, new, counts, removing = scratch / "old", scratch / "new", Counter[str](), []
    for each in (old, new):
        (each / module).mkdir(parents=True)
    git(new, "init", "-q")
    index = impact.Index(new, lsp=False)
    for commit in commits:
        for folder in (old, new):
            put_protos(source, f"{commit}^", module, folder)
        git(new, "add", "-A")
        git(new, "commit", "-qm", "before", "--allow-empty")
        put_protos(source, commit, module, new)
        diff = index.diff(api=True)
        ours = diff.api.breaks if diff.api else []
        removing += [commit] if any(each.change == "removed" for each in diff.changes) else []
        for folder in (old, new) if imports else ():
            shutil.copytree(imports, folder / module, dirs_exist_ok=True)
        if (theirs := by_buf(old / module, new / module)) is None:
            counts["commits that buf cannot compile"] += 1
            continue
        missed = [each for each in theirs if not is_told(each, ours, module)]
        counts.update({"commits": 1, "breaks by buf": len(theirs), "of those found": len(theirs) - len(missed)})
        counts[f"commits that buf {'fails' if theirs else 'passes'} and impact {'fails' if ours else 'passes'}"] += 1
        counts.update(f"  there: {kind}" for kind in {each.kind for each in ours} if not theirs)
        for each in missed:
            print(commit[:10], "missed:", each["path"].rpartition("/")[2], each["message"])
    print(*(f"{count:5} {what}" for what, count in counts.items()), sep="\n")
    return removing


def judge_lines(source: Path, commits: list[str], module: str, clone: Path) -> None:
    git(source, "clone", "-q", "--shared", ".", str(clone))
    counts = Counter[str]()
    for commit in commits:
        git(clone, "checkout", "-qf", f"{commit}^")
        git(clone, "clean", "-qfd")
        put_protos(source, commit, module, clone)
        diff, changed, path = impact.Index(clone, lsp=False).diff(), set(), ""
        for line in (
            git(source, "diff", "-U0", "--no-renames", f"{commit}^", commit).decode(errors="replace").split("\n")
        ):
            path = line.removeprefix("--- a/") if line.startswith("--- a/") else path
            if hunk := re.match(r"@@ -(\d+)(?:,(\d+))?", line):
                changed.update((path, int(hunk[1]) + each) for each in range(int(hunk[2] or 1)))
        named = {(each.path, each.line): each for each in diff.breaks}
        counts.update(
            {
                "commits": 1,
                "with a line named": bool(named),
                "lines named": len(named),
                "of those changed": len(named.keys() & changed),
            }
        )
        for each in sorted(named.keys() - changed):
            print(commit[:10], "not changed:", *each, named[each].reason, "|", named[each].text)
    print(*(f"{count:5} {what}" for what, count in counts.items()), sep="\n")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=lambda text: Path(text).resolve())
    parser.add_argument("--module", required=True, help="the folder that imports start from")
    parser.add_argument("--imports", type=Path)
    parser.add_argument("--lines", type=int, default=0)
    given = parser.parse_args()
    commits = git(given.folder, "log", "--reverse", "--no-merges", "--format=%H", "--", "*.proto").decode().split()
    with tempfile.TemporaryDirectory() as scratch:
        removing = compare(given.folder, commits, given.module, given.imports, Path(scratch))
        if given.lines:
            judge_lines(given.folder, removing[-given.lines :], given.module, Path(scratch, "clone"))


if __name__ == "__main__":
    main()
