#!/usr/bin/env python3
"""Truth for test selection: the tests that fail when a real commit is taken back, and its tests stay.

    reverted_commits.py CHECKOUT OUT.json --repo OWNER/NAME [--faulty 30] [--suite PATH...] -- TEST...

CHECKOUT is a clean checkout in which TEST runs; it is changed and restored. TEST writes a JUnit report to the
file that stands for `{}`, and takes paths of tests at its end. Only commits whose other files still revert cleanly
are used, so one environment serves all, and only if a test in a file that they changed then fails.
OUT is written after each commit, and the run may be stopped at any time.
"""

import argparse
import json
import re
import subprocess
import tempfile
from pathlib import Path
from xml.etree import ElementTree

KEPT = re.compile(r"(^|/)(tests?(_e2e)?|__tests__|docs)/|(^|/)test_|[._](test|spec)\.|CHANGE|README|\.lock$|-lock\.")
OWN_TEST = re.compile(r"(^|/)tests?/(.*/)?(test_[^/]*|[^/]*tests?)\.py$|\.(test|spec)\.[jt]sx?$")


def git(folder, *arguments, **options):
    return subprocess.run(["git", "-C", folder, *arguments], capture_output=True, **options)


def revert(folder, commit, paths):
    """Whether the commit's changes to these paths could be taken back."""
    patch = git(folder, "diff", "--binary", "--no-renames", commit, f"{commit}^", "--", *paths).stdout
    return git(folder, "apply", "--index", input=patch).returncode == 0


def outcomes(folder, test):
    """For each test, without its parameters, whether it failed."""
    failed = {}
    with tempfile.TemporaryDirectory() as scratch:
        report = Path(scratch, "report.xml")
        subprocess.run([word.replace("{}", str(report)) for word in test], cwd=folder, capture_output=True)
        for case in ElementTree.parse(report).iter("testcase") if report.exists() else ():
            if case.find("skipped") is None and case.get("classname"):
                name = case.get("classname") + "." + case.get("name").partition("[")[0]
                failed[name] = failed.get(name) or any(each.tag in ("failure", "error") for each in case)
    return failed


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("checkout", type=Path)
    parser.add_argument("out", type=Path)
    parser.add_argument("--repo", required=True)
    parser.add_argument("--faulty", type=int, default=30, help="stop at this many changes that fail a test")
    parser.add_argument("--suite", nargs="*", default=[], help="the paths that make up the whole suite")
    parser.add_argument("test", nargs="+")
    options = parser.parse_args()
    folder = options.checkout
    head, *older = git(folder, "rev-list", "--no-merges", "--min-parents=1", "HEAD", text=True).stdout.split()
    suite = sorted(name for name, failed in outcomes(folder, options.test + options.suite).items() if not failed)
    truth = {
        "repo": options.repo,
        "commit": git(folder, "rev-parse", "HEAD", text=True).stdout.strip(),
        "suite": suite,
        "changes": [],
    }
    for commit in (head, *older):
        touched = git(
            folder, "diff", "--name-only", "--no-renames", f"{commit}^", commit, text=True
        ).stdout.splitlines()
        paths = [path for path in touched if not KEPT.search(path)]
        own = [path for path in touched if OWN_TEST.search(path) and (folder / path).exists()]
        if not 0 < len(paths) <= 8 or not own or not revert(folder, commit, paths):
            continue
        try:
            if not any(failed and name in suite for name, failed in outcomes(folder, options.test + own).items()):
                continue
            now = outcomes(folder, options.test + options.suite)
        finally:
            git(folder, "reset", "-q", "--hard")
        failing = [at for at, name in enumerate(suite) if now.get(name, True)]
        if 0 < len(failing) < len(suite):
            truth["changes"].append({"commit": commit, "paths": paths, "failing": failing})
            options.out.write_text(json.dumps(truth) + "\n")
        if len(truth["changes"]) >= options.faulty:
            break


if __name__ == "__main__":
    main()
