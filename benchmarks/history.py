"""Replay the last commits of a clone, print each break and doubt to be read, and give the share of each verdict.

    python benchmarks/history.py GIT_DIR [REVISION] [--commits N] [--lsp on|off] [--comments FOLDER]

A project's own history rarely leaves a call broken, so nearly every break printed here is a false one.
A fault of impact is raised, and not reported as a doubt.
"""

import argparse
import os
import subprocess
import tempfile
from collections import Counter
from pathlib import Path

import impact
from impact.cli.reports import formatted


def git(folder: Path | str, *arguments: str) -> str:
    return subprocess.run(["git", "-C", folder, *arguments], check=True, stdout=subprocess.PIPE, text=True).stdout


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("git_dir", type=Path)
    parser.add_argument("revision", nargs="?", default="HEAD")
    parser.add_argument("--commits", type=int, default=100)
    parser.add_argument("--lsp", choices=["on", "off"], default="on")
    parser.add_argument("--comments", type=Path, help="write each commit's comment here")
    options = parser.parse_args()
    commits = git(
        options.git_dir, "rev-list", "--first-parent", "--reverse", f"-{options.commits}", options.revision
    ).split()
    os.environ["IMPACT_DEBUG"] = "1"
    verdicts, scopes = Counter[str](), Counter[str]()
    with tempfile.TemporaryDirectory() as clone:
        git(".", "clone", "--quiet", "--shared", "--no-checkout", str(options.git_dir), clone)
        for commit in commits:
            git(clone, "checkout", "--quiet", "--force", commit)
            diff = impact.Index(clone, lsp=options.lsp == "on").diff(f"{commit}^..{commit}")
            verdicts[diff.verdict] += 1
            scopes[diff.scope] += 1
            for kind, places in (("break", diff.breaks), ("unverified", diff.unverified)):
                counts = Counter(each.reason for each in places)
                for reason, first in {each.reason: each for each in reversed(places)}.items():
                    where = f"{first.path}:{first.line} | {first.text}"
                    print(f"{commit[:9]} {kind} x{counts[reason]}: {reason} | {where}", flush=True)
            if options.comments:
                (options.comments / f"{commit[:9]}.md").write_text(formatted(diff, "markdown"), encoding="utf-8")
    print(f"{len(commits)} commits; verdicts: {dict(verdicts)}; scopes of the tests: {dict(scopes)}")


if __name__ == "__main__":
    main()
