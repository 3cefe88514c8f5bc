"""GoogleTest: the macros that define tests, the fixtures around them, and the filter that runs some."""

from __future__ import annotations

from collections.abc import Sequence

from ..builder import FactsBuilder
from ..expressions import Expr
from ..facts import Mention, Point

_PLAIN = ("TEST", "GTEST_TEST")
_WITH_FIXTURE = ("TEST_F", "GTEST_TEST_F", "TEST_P", "TYPED_TEST", "TYPED_TEST_P")
_AROUND_TESTS = ("SetUp", "TearDown", "SetUpTestSuite", "TearDownTestSuite", "SetUpTestCase", "TearDownTestCase")
_LONGEST_FILTER = 30_000  # an argument's length is limited, so beyond this every test is run


def title(macro: str, arguments: Sequence[str]) -> str:
    """`Suite.Name`, if the macro defines a test."""
    return ".".join(arguments) if macro in (*_PLAIN, *_WITH_FIXTURE) and len(arguments) == 2 else ""


def has_fixture(macro: str) -> bool:
    return macro in _WITH_FIXTURE


def refer_to_fixture(builder: FactsBuilder, fixture: Expr, life_cycle: Sequence[str], at: Point) -> None:
    """`life_cycle` names its constructor and its destructor."""
    for name in (*life_cycle, *_AROUND_TESTS):
        builder.refer(Mention.IMPLICIT, builder.attribute(fixture, name), at)


def filter_arguments(titles: Sequence[str]) -> list[str]:
    """A parameterized test runs as `Prefix/Suite.Name/0`, and a typed one as `Prefix/Suite/0.Name`."""
    names = (each.partition(".") for each in dict.fromkeys(titles) if "(" not in each)  # others are not its own
    forms = ("{}.{}", "{}.{}/*", "*/{}.{}/*", "{}/*.{}", "*/{}/*.{}")
    patterns = ":".join(form.format(suite, name) for suite, _, name in names for form in forms)
    return [f"--gtest_filter={patterns if len(patterns) < _LONGEST_FILTER else '*'}"] if patterns else []
