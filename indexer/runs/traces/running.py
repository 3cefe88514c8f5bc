"""Runs the user's command under the recorder, and turns what that wrote into observations about symbols."""

import functools
import json
import os
import shutil
import subprocess
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

from ....graph.errors import ImpactError
from ....graph.graph import Graph
from ....graph.model import WITH_CODE, SymbolRow
from ...guardian import MARK, Guardian
from ...text import Unreadable, source_text
from . import recorder
from .file import Observation, fingerprint


class TracedRun(NamedTuple):
    exit_code: int
    started: int  # by the file system's clock
    records: list[dict[str, Any]]  # one for each Python process


def run(command: Sequence[str], folder: Path, root: Path) -> TracedRun:
    with Guardian(sweeps=True) as guardian:
        scratch = str(guardian.folder)
        started = Path(shutil.copyfile(recorder.__file__, Path(scratch, "sitecustomize.py"))).stat().st_mtime_ns
        search_path = os.pathsep.join(filter(None, [scratch, os.environ.get("PYTHONPATH")]))
        added = {"PYTHONPATH": search_path, recorder.ROOT_VARIABLE: str(root), recorder.OUTPUT_VARIABLE: scratch}
        try:  # it stays in our session, where it has the terminal
            process = subprocess.Popen(command, cwd=folder, env=os.environ | added | {MARK: guardian.folder.name})
        except OSError as error:
            raise ImpactError(f"{command[0]} could not be started: {error.strerror}") from None
        guardian.adopt(process.pid)
        try:
            code = process.wait()
        except KeyboardInterrupt:  # the command got it too, and what it ran until then still counts
            code = process.wait()
        guardian.spare()  # what a finished command leaves running, such as a daemon, it means to
        records = [json.loads(file.read_bytes()) for file in Path(scratch).glob("*.json")]
    return TracedRun(code if code >= 0 else 128 - code, started, records)


class Observer:
    """Needs a fresh index."""

    def __init__(self, graph: Graph, root: Path, run: TracedRun) -> None:
        self._root, self._started = root, run.started
        paths = {code[0] for record in run.records for code in record["codes"].values()}
        self._symbols: dict[str, list[SymbolRow]] = defaultdict(list)
        for row in graph.symbols.in_files(paths).rows():
            self._symbols[row.path].append(row)
        self._lines, self._around = functools.cache(self._read), functools.cache(self._symbols_around)
        self.calls: dict[str, set[Observation]] = defaultdict(set)
        self.tests: dict[str, set[str]] = defaultdict(set)
        for record in run.records:
            self._take(record)

    def _take(self, record: dict[str, Any]) -> None:
        codes = {int(key): code for key, code in record["codes"].items()}
        functions = {
            key: found.id
            for key, (path, line, name) in codes.items()
            if (
                found := next(
                    (each for each in self._around(path, line) if each.name == name and each.kind in WITH_CODE), None
                )
            )
        }
        for caller, line, callee in record["calls"]:
            path = codes[caller][0]
            if callee in functions and line and (around := self._around(path, line)):
                # An assigned field is a symbol of one line, but the code of that line is its method's.
                source = next((each for each in around if each.kind in WITH_CODE), around[0])
                site = fingerprint(self._lines(path)[line - 1])
                self.calls[path].add(Observation(source.qualified_name, site, functions[callee]))
        for test, ran in record["tests"]:
            if test in functions:
                self.tests[functions[test]].update(functions[key] for key in ran if key in functions)

    def _read(self, path: str) -> list[str]:
        """Empty if the file was written during the run, since its lines may then be other lines."""
        try:
            is_unchanged = (self._root / path).stat().st_mtime_ns <= self._started
            return source_text(path, (self._root / path).read_bytes()).split("\n") if is_unchanged else []
        except (OSError, Unreadable):
            return []

    def _symbols_around(self, path: str, line: int) -> list[SymbolRow]:
        """The innermost first."""
        rows = self._symbols[path] if line <= len(self._lines(path)) else []
        around = [row for row in rows if row.first_line <= line <= row.last_line]
        return sorted(around, key=lambda row: (row.last_line - row.first_line, -len(row.qualified_name)))
