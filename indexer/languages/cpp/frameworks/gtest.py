"""GoogleTest: the macros that define tests, and the fixtures around them."""

from collections.abc import Sequence

from ....facts import Mention, Point
from ....facts.builder import FactsBuilder
from ....facts.expressions import Expr

_PLAIN = ("TEST", "GTEST_TEST")
_WITH_FIXTURE = ("TEST_F", "GTEST_TEST_F", "TEST_P", "TYPED_TEST", "TYPED_TEST_P")
_AROUND_TESTS = ("SetUp", "TearDown", "SetUpTestSuite", "TearDownTestSuite", "SetUpTestCase", "TearDownTestCase")


def title(macro: str, arguments: Sequence[str]) -> str:
    """`Suite.Name`, if the macro defines a test."""
    return ".".join(arguments) if macro in (*_PLAIN, *_WITH_FIXTURE) and len(arguments) == 2 else ""


def has_fixture(macro: str) -> bool:
    return macro in _WITH_FIXTURE


def refer_to_fixture(builder: FactsBuilder, fixture: Expr, life_cycle: Sequence[str], at: Point) -> None:
    """`life_cycle` names its constructor and its destructor."""
    for name in (*life_cycle, *_AROUND_TESTS):
        builder.refer(Mention.IMPLICIT, builder.attribute(fixture, name), at)
