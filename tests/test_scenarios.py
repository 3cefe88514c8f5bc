"""Each scenario is a tiny repository, a change to it, and what `impact` must then say or do.

Its files are committed, but for `run.sh`, which bash then runs there with the checks of `scenarios/checks.sh`.
"""

import os
import subprocess
import sys
from pathlib import Path

import pytest
from support import POSIX, ROOT, needs, unpack

FOLDER = ROOT / "tests" / "scenarios"
SKIPPED = 77


@POSIX
@pytest.mark.parametrize(
    "scenario", sorted(FOLDER.rglob("*.txtar")), ids=lambda each: f"{each.parent.name}/{each.stem}"
)
def test_scenario(scenario, project, monkeypatch):
    needs("bash")
    files = unpack(scenario)
    script = files.pop("run.sh")
    project.write({path: text.encode() for path, text in files.items()}).commit()
    programs = Path(sys.executable).parent
    monkeypatch.setenv("PATH", str(programs), prepend=os.pathsep)
    monkeypatch.setenv("IMPACT", str(programs / "impact"))
    monkeypatch.setenv("SCRATCH", str(project.root.parent))
    done = subprocess.run(
        ["bash", "-c", f'. "$0"\n{script}\ntrue', FOLDER / "checks.sh"],
        cwd=project.root,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
        errors="replace",
        timeout=600,
        check=False,
    )
    if done.returncode == SKIPPED:
        (pytest.fail if os.environ.get("REQUIRE_PROGRAMS") else pytest.skip)(done.stdout.strip().rpartition("\n")[2])
    assert done.returncode == 0, done.stdout
