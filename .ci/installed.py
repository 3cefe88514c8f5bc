"""Run a checker on the source, laid out as it is installed: `python .ci/installed.py lint-imports`.

The folders install under `impact`, so imports between them and `impact/` resolve only in that layout.
"""

import os
import shutil
import subprocess
import sys
import sysconfig
import tempfile
import tomllib
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent

with tempfile.TemporaryDirectory() as scratch:
    settings = Path(shutil.copy(ROOT / "pyproject.toml", scratch))
    folders = tomllib.loads(settings.read_text(encoding="utf-8"))["tool"]["setuptools"]["package-dir"]
    for package, folder in folders.items():
        shutil.copytree(ROOT / folder, Path(scratch, *package.split(".")))
    # The checker is the one of this environment, and takes this interpreter for the project's.
    variables = {**os.environ, "PATH": sysconfig.get_path("scripts") + os.pathsep + os.environ["PATH"]}
    done = subprocess.run(sys.argv[1:], cwd=scratch, env=variables, stdout=subprocess.PIPE, text=True, check=False)
    print(done.stdout.replace(str(Path(scratch, "impact")) + "/", ""), end="")
sys.exit(done.returncode)
