"""Python."""

from __future__ import annotations

from typing import TYPE_CHECKING

from ..base.harness import Harness
from ..base.language import Language
from .server import TY

if TYPE_CHECKING:
    from ...conventions import Conventions


def _conventions(path: str, text: str) -> Conventions:
    from .pytest_settings import conventions

    return conventions(path, text)


LANGUAGE = Language(
    name="python",
    ecosystem="python",
    suffixes=(".py", ".ipynb"),
    grammars=("tree-sitter-python",),
    manifests=r"(?:.*/)?(?:pyproject\.toml|setup\.cfg|\.?pytest\.(?:ini|toml)|tox\.ini|[^/]*\.pyi)",
    test_files=("test_*.py", "*_test.py", "tests.py", "conftest.py", "tests/"),
    harness=Harness(
        "Python",
        package_files=r"pyproject\.toml|setup\.(?:py|cfg)|manage\.py|Pipfile",
        set_up_files=r"(?:uv|poetry|pdm|Pipfile)\.lock|pylock[^/]*\.toml|\.python-version|environment\.ya?ml"
        r"|[^/]*(?:requirements|constraints)[^/]*\.(?:txt|in)|requirements/[^/]*|\.?pytest\.(?:ini|toml)|tox\.(?:ini|toml)"
        r"|sitecustomize\.py|apps\.py",
        folder_set_up=("conftest.py",),
        folder_initializer="__init__.py",
        callbacks=r"__\w+__|save|clean|dispatch|get_queryset",
    ),
    server=TY,
    embedded_suffixes=(".ipynb",),
    stub_suffixes=(".pyi",),
    unread_suffixes=(".pyx",),
    runners={
        "pytest": "pytest_runner:Pytest",
        "unittest": "unittest_runner:Unittest",
        "django": "unittest_runner:Django",
    },
    possible_test_files=r"(?:.*/)?test\w*\.py",
    test_settings=r"\.?pytest\.(?:toml|ini)|pyproject\.toml|tox\.ini|setup\.cfg",
    conventions=_conventions,
    public_exports=".*",
    public_imports=r"(?:.*/)?__init__\.py",
)
