"""Python."""

from __future__ import annotations

import io
import tokenize
from typing import TYPE_CHECKING

from ..base.harness import Harness
from ..base.language import Language, Locator, Rules
from .server import TY

if TYPE_CHECKING:
    from ...resolver.view import View
    from ...sources.conventions import Conventions
    from ..base.calling import Calling
    from ..base.debugger import Adapter
    from ..base.lowering import Lowering
    from ..base.moving import ImportFixer, Move
    from ..base.syntax import Syntax


def _lowering(suffix: str) -> type[Lowering]:
    if suffix == ".ipynb":
        from .notebooks import NotebookLowering

        return NotebookLowering
    from .statements import PythonLowering

    return PythonLowering


def _locator(view: View) -> Locator:
    from .locator import PythonLocator

    return PythonLocator(view)


def _calling() -> Calling:
    from .calling import CALLING

    return CALLING


def _debugger() -> Adapter:
    from .debugger import DEBUGPY

    return DEBUGPY


def _syntax() -> Syntax:
    from .syntax import SYNTAX

    return SYNTAX


def _moving(move: Move) -> ImportFixer:
    from .moving import PythonImportFixer

    return PythonImportFixer(move)


def _conventions(path: str, text: str) -> Conventions:
    from .pytest_settings import conventions

    return conventions(path, text)


LANGUAGE = Language(
    name="python",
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
    rules=Rules(
        string_type="str",
        tuple_type="tuple",
        protocols={
            "iterate": ("__iter__", "__next__"),
            "async iterate": ("__aiter__", "__anext__"),
            "index": ("__getitem__",),
            "await": ("__awaited__",),
            "enter": ("__enter__",),
            "async enter": ("__aenter__",),
        },
        constructors=("__init__", "__new__"),
        call_method="__call__",
        descriptor_method="__get__",
        record_method="__post_init__",
        missing_method="__getattr__",
        setters=("setattr", "object.__setattr__"),
        private_prefix="_",
        submodules=True,
        prelude_modules=frozenset(
            {
                *("abc", "asyncio", "builtins", "collections", "collections.abc", "contextlib", "contextvars", "copy"),
                *("dataclasses", "enum", "functools", "itertools", "queue", "typing", "typing_extensions", "weakref"),
            }
        ),
        closed_modules=frozenset(
            {
                *(
                    "base64",
                    "csv",
                    "datetime",
                    "decimal",
                    "gzip",
                    "hashlib",
                    "io",
                    "math",
                    "os",
                    "os.path",
                    "pathlib",
                    "re",
                ),
                *("shutil", "socket", "sqlite3", "ssl", "subprocess", "tarfile", "tempfile", "time", "uuid", "zipfile"),
            }
        ),
    ),
    lowering=_lowering,
    locator=_locator,
    calling=_calling,
    syntax=_syntax,
    debugger=_debugger,
    moving=_moving,
    server=TY,
    embedded_suffixes=(".ipynb",),
    stub_suffixes=(".pyi",),
    unread_suffixes=(".pyx",),
    frameworks=("pytest", "unittest", "mock", "click", "flask", "fastapi", "django", "celery"),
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
    declared_encoding=lambda data: tokenize.detect_encoding(io.BytesIO(data).readline)[0],
)
