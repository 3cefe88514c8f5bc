"""Arguments for `dotnet test`."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path

_LONGEST_FILTER = 30_000  # an argument's length is limited, so beyond this whole classes are run, or everything


def dotnet_arguments(tests: Sequence[tuple[str, str]], root: Path) -> list[str]:
    """It takes one project or solution. A filter may select more tests than are meant, but never fewer."""
    projects = {_project_of(root, folder) for folder in {Path(path).parent for path, _ in tests}}
    methods: dict[str, dict[str, None]] = {}
    for _, name in tests:
        *outer, method = name.split(".")
        methods.setdefault("".join(outer[-1:]), {})[f"FullyQualifiedName~.{method}"] = None
    # The arguments of a fixture may stand between the names of the class and of the method.
    by_method = "|".join(f"(FullyQualifiedName~{owner}&({'|'.join(names)}))" for owner, names in methods.items())
    by_class = "|".join(f"FullyQualifiedName~{owner}" for owner in methods)
    chosen = next((each for each in (by_method, by_class) if len(each) < _LONGEST_FILTER), "FullyQualifiedName~.")
    return [*(each for each in projects if each and len(projects) == 1), "--filter", chosen]


def _project_of(root: Path, folder: Path) -> str:
    for each in (folder, *folder.parents):
        if found := sorted((root / each).glob("*.csproj")):
            return (each / found[0].name).as_posix() if len(found) == 1 else ""
    return ""
