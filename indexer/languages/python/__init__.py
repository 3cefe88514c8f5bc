"""Python."""

from ..base.harness import Harness
from ..base.language import Exports, Language
from .server import TY

LANGUAGE = Language(
    name="python",
    ecosystem="python",
    suffixes=(".py", ".ipynb"),
    grammars=("tree-sitter-python",),
    harness=Harness(
        "Python",
        test_files=("test_*.py", "*_test.py", "tests.py", "conftest.py", "tests/"),
        package_files=r"pyproject\.toml|setup\.(?:py|cfg)|manage\.py|Pipfile",
        set_up_files=r"(?:uv|poetry|pdm|Pipfile)\.lock|pylock[^/]*\.toml|\.python-version|environment\.ya?ml"
        r"|[^/]*(?:requirements|constraints)[^/]*\.(?:txt|in)|requirements/[^/]*|\.?pytest\.(?:ini|toml)|tox\.(?:ini|toml)"
        r"|sitecustomize\.py|apps\.py",
        folder_set_up=("conftest.py",),
        folder_initializer="__init__.py",
        tools=r"python|pytest.*|pluggy|coverage|nose2?|setuptools.*|django|anyio",
        callbacks=r"__\w+__|save|clean|dispatch|get_queryset",
        runners={
            "pytest": "pytest_runner:Pytest",
            "unittest": "unittest_runner:Unittest",
            "django": "unittest_runner:Django",
        },
        possible_test_files=r"(?:.*/)?test\w*\.py",
        test_settings=r"\.?pytest\.(?:toml|ini)|pyproject\.toml|tox\.ini|setup\.cfg",
    ),
    server=TY,
    embedded_suffixes=(".ipynb",),
    stub_suffixes=(".pyi",),
    unread_suffixes=(".pyx",),
    exports=Exports(
        ".*",
        reexporting_files=r"(?:.*/)?__init__\.py",
        folder_modules=r"__init__\.py",
        is_public=lambda name: not name.startswith("__") or name.endswith("__"),
    ),
)
