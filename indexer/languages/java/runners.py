"""Arguments for Maven and for Gradle."""

from __future__ import annotations

import functools
import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path

from ...folders import folder_of, folders_above
from .locator import GRADLE_FILES, POM

_MOST_CHARACTERS = 30_000  # a command's length is limited, so beyond this whole classes are run, and then everything
_PACKAGE = re.compile(r"^(?:\s|//.*|/\*[\s\S]*?\*/)*package\s+([^;]+);")


def maven_arguments(tests: Sequence[tuple[str, str]], root: Path) -> list[str]:
    """To follow `mvn test`. The modules that have none of the tests must not fail for that."""
    classes = _by_class(tests, root)
    forms = ([f"{name}#{'+'.join(methods)}" for name, methods in classes.items()], list(classes))
    chosen = next((",".join(each) for each in forms if _length(each) < _MOST_CHARACTERS), "")
    modules = dict.fromkeys(_module_of(path, root, (POM,)) for path, _ in tests)
    is_outside = not (root / POM).is_file()
    if is_outside and len(modules) == 1 and "" not in modules:
        return [f"--file={next(iter(modules))}{POM}", *[f"-Dtest={chosen}"] * bool(chosen)]
    return [*[f"-Dtest={chosen}"] * bool(chosen), "-Dsurefire.failIfNoSpecifiedTests=false"]


def gradle_arguments(tests: Sequence[tuple[str, str]], root: Path) -> list[str]:
    """To follow `gradle`. Each task has its own filters, since a task fails if none of them matches."""
    tasks: dict[str, list[tuple[str, str]]] = defaultdict(list)
    for path, name in tests:
        module = _module_of(path, root, GRADLE_FILES)
        before, found, after = f"/{path.removeprefix(module)}".partition("/src/")
        source_set = after.partition("/")[0] if found else ""
        # A project need not have a script of its own.
        project = f"/{module}{before.lstrip('/') if found else ''}".rstrip("/").replace("/", ":")
        tasks[f"{project}:{source_set if source_set.endswith('Test') else 'test'}"].append((path, name))
    classes = {task: _by_class(own, root) for task, own in tasks.items()}
    forms = (
        {
            task: [f"{name}.{each}" for name, methods in own.items() for each in methods]
            for task, own in classes.items()
        },
        {task: list(own) for task, own in classes.items()},
    )
    fitting = (form for form in forms if sum(map(_length, form.values())) < _MOST_CHARACTERS)
    filters = next(fitting, {})
    return [word for task in tasks for word in (task, *(f"--tests={each}" for each in filters.get(task, ())))]


def _length(names: Iterable[str]) -> int:
    return sum(len(name) + len(" --tests=") for name in names)


def _by_class(tests: Sequence[tuple[str, str]], root: Path) -> dict[str, dict[str, None]]:
    """The methods, by the binary name of their class."""
    package_of = functools.cache(lambda path: _package_of(root / path))
    classes: dict[str, dict[str, None]] = defaultdict(dict)
    for path, name in tests:
        owner, _, method = name.rpartition(".")
        classes[package_of(path) + owner.replace(".", "$")][method] = None
    return classes


def _package_of(file: Path) -> str:
    """With its dot."""
    found = _PACKAGE.match(file.read_text("utf-8-sig", errors="replace")) if file.is_file() else None
    return "".join(found[1].split()) + "." if found else ""


def _module_of(path: str, root: Path, manifests: Sequence[str]) -> str:
    around = folders_above(folder_of(path))
    return next((each for each in around if any((root / each / name).is_file() for name in manifests)), "")
