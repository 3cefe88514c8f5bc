"""Tests as their runners name them."""

from __future__ import annotations

import os
import posixpath
import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

from ..graph.model import Key, Kind, Role, SymbolRow, Use
from ..indexer.languages import LANGUAGES, language_of
from .answers import Test
from .snapshot import Snapshot

_DUPLICATE_MARK = re.compile(r"#\d+(?=$|\.| > )")
_PLACEHOLDER = re.compile(r"%[a-z#$]|\$\{.*?\}|\$[\w.]+")
_LONGEST_PATTERN = 30_000  # an argument's length is limited, so beyond this whole files are run


class Runner(NamedTuple):
    serves: str  # the runner that a language names as its own
    arguments: Callable[[Sequence[Test], Path], list[str]]


def as_tests(snapshot: Snapshot, scored: Sequence[tuple[SymbolRow, float]]) -> list[Test]:
    """Best first. A test method is run once for each collected class that has it."""
    suites = _Suites(snapshot) if any(row.kind == Kind.METHOD for row, _ in scored) else None
    tests = [
        Test(id=identifier, symbol=row.id, path=row.path, line=row.line, score=round(score, 4))
        for row, score in sorted(scored, key=lambda each: (-round(each[1], 4), each[0].path, each[0].line))
        for identifier in (suites.ids(row) if suites and row.kind == Kind.METHOD else [_id_of(row)])
    ]
    return list({test.id: test for test in reversed(tests)}.values())[::-1]


def _id_of(row: SymbolRow) -> str:
    name = _DUPLICATE_MARK.sub("", row.qualified_name)
    return f"{row.path}::{name if row.kind == Kind.TEST else name.replace('.', '::')}"


class _Suites:
    def __init__(self, snapshot: Snapshot) -> None:
        database = snapshot.database
        query = "SELECT * FROM symbols WHERE kind = ? AND roles & ? <> 0"
        self._classes = {row.key: row for row in database.select(SymbolRow, query, Kind.CLASS, Role.TEST_CODE)}
        self._heirs: dict[Key, list[Key]] = defaultdict(list)
        for heir, base in database.rows(
            "SELECT DISTINCT source, target FROM edges WHERE kind = ? ORDER BY ALL", Use.INHERIT
        ):
            self._heirs[base].append(heir)
        query = "SELECT key FROM symbols WHERE roles & ? <> 0"
        self._collected = self._with_heirs([key for (key,) in database.rows(query, Role.SUITE)], lambda key: True)
        self._own = set(database.rows("SELECT parent, name FROM symbols WHERE roles & ? <> 0", Role.TEST))

    def _with_heirs(self, keys: list[Key], inherits: Callable[[Key], bool]) -> dict[Key, None]:
        found = dict.fromkeys(keys)
        for key in keys:
            new = [heir for heir in self._heirs.get(key, ()) if heir not in found and inherits(heir)]
            found.update(dict.fromkeys(new))
            keys += new
        return found

    def ids(self, method: SymbolRow) -> list[str]:
        having = self._with_heirs([method.parent], lambda heir: (heir, method.name) not in self._own)
        return [
            f"{_id_of(self._classes[key])}::{method.name}"
            for key in having
            if key in self._collected and key in self._classes
        ]


def _pytest(tests: Sequence[Test], root: Path) -> list[str]:
    return [test.id for test in tests]


def _by_title(tests: Sequence[Test], root: Path) -> list[str]:
    """Files, and a pattern for the titles. It has no blank, so that a shell passes it on in one piece."""
    titles = dict.fromkeys(test.id.partition("::")[2].rpartition(" > ")[2] for test in tests)
    pattern = "|".join(".*".join(map(_escaped, _PLACEHOLDER.split(title))) for title in titles)
    files = list(dict.fromkeys(test.path for test in tests))
    return [*files, f"--testNamePattern=(?:{pattern})$"] if len(pattern) < _LONGEST_PATTERN else files


def _escaped(title: str) -> str:
    """The title was read from source, where it may have had escapes and line breaks."""
    return re.sub(r"\\.|\W+", ".+", title, flags=re.ASCII)


def _jest(tests: Sequence[Test], root: Path) -> list[str]:
    return ["--runTestsByPath", *_by_title(tests, root)]


def _go(tests: Sequence[Test], root: Path) -> list[str]:
    names = dict.fromkeys(test.id.partition("::")[2] for test in tests)
    folders = list(dict.fromkeys(Path(test.path).parent for test in tests))
    # Outside a workspace, `go` sees only the module that it is started in.
    modules = {
        next((each for each in (folder, *folder.parents) if (root / each / "go.mod").exists()), Path())
        for folder in folders
    }
    module = modules.pop() if len(modules) == 1 else Path()
    packages = [posixpath.join(".", *folder.relative_to(module).parts) for folder in folders]
    pattern = "|".join(names)
    return (
        [f"-C={module.as_posix()}"] * bool(module.parts)
        + [f"-run=^({pattern})$"] * (len(pattern) < _LONGEST_PATTERN)
        + packages
    )


RUNNERS = {
    "pytest": Runner("pytest", _pytest),
    "vitest": Runner("vitest", _by_title),
    "jest": Runner("vitest", _jest),
    "go": Runner("go", _go),
}


def _of_language(
    arguments: Callable[[Sequence[tuple[str, str]], Path], list[str]],
) -> Callable[[Sequence[Test], Path], list[str]]:
    return lambda tests, root: arguments(
        [(test.path, test.id.partition("::")[2].replace("::", ".")) for test in tests], root
    )


RUNNERS.update(
    (name, Runner(language.runner, _of_language(arguments)))
    for language in LANGUAGES.values()
    for name, arguments in language.runners.items()
)


def runner_arguments(tests: Sequence[Test], runner: str, root: str | os.PathLike[str] = ".") -> list[str]:
    """Arguments that make a runner, started at `root`, run those of the tests that are its own. Empty if none is."""
    if runner not in RUNNERS:
        raise ValueError(f"unknown runner {runner!r}; the runners are {', '.join(RUNNERS)}")
    own = [test for test in tests if (language := language_of(test.path)) and language.runner == RUNNERS[runner].serves]
    return RUNNERS[runner].arguments(own, Path(root)) if own else []
