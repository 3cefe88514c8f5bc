"""Starts a real test runner with the arguments that `impact` gives, as `COMMAND $(impact tests ...)` does."""

import re
import subprocess

import impact
from impact.indexer.languages.base import running


def arguments(project, runner, symbol=None, start=""):
    """For the tests of a symbol, or without one for the whole suite."""
    tests = project.index().tests(symbol).tests if symbol else []
    scope = "some" if symbol else "all"
    found = impact.runner_arguments(tests, runner, project.root, scope=scope, start=project.root / start)
    assert running.length(found) <= running.LONGEST_COMMAND
    return " ".join(found).split()


def ran(project, runner, command, symbol=None, start=""):
    """Each test of these projects prints `ran:NAME`, so a wrong selection shows though every test passes."""
    words = [*command, *arguments(project, runner, symbol, start)]
    done = subprocess.run(words, cwd=project.root / start, capture_output=True, text=True, check=False)
    assert done.returncode == 0, f"{words}\n{done.stdout}{done.stderr}"
    return set(re.findall(r"ran:(\w+)", done.stdout + done.stderr))
