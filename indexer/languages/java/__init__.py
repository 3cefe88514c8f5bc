"""Java."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING

from ..base.harness import Harness
from ..base.language import Language, Locator, Rules
from .server import JDTLS

if TYPE_CHECKING:
    from ...resolver.evaluator import Provider
    from ...resolver.view import View
    from ..base.calling import Calling
    from ..base.lowering import Lowering
    from ..base.moving import ImportFixer, Move
    from ..base.syntax import Syntax

ARRAY, CALL_METHOD, CONSTRUCTOR = "$array", "()", "<init>"
BOXES = {
    **{name: name.title() for name in ("boolean", "byte", "short", "long", "float", "double")},
    "int": "Integer",
    "char": "Character",
}
_TEST_FOLDERS = ("test", "tests", "javatests", "src/it", "src/*Test", "src/*-test", "src/testFixtures")


def primitive(name: str) -> str:
    """Its name in the prelude, where a keyword cannot name a class."""
    return f"${name}"


def _lowering(suffix: str) -> type[Lowering]:
    from .classes import JavaLowering

    return JavaLowering


def _locator(view: View) -> Locator:
    from .locator import JavaLocator

    return JavaLocator(view)


def _calling() -> Calling:
    from .calling import CALLING

    return CALLING


def _syntax() -> Syntax:
    from .syntax import SYNTAX

    return SYNTAX


def _moving(move: Move) -> ImportFixer:
    from .moving import JavaImportFixer

    return JavaImportFixer(move)


def _providers() -> Mapping[str, Provider]:
    from .providers import PROVIDERS

    return PROVIDERS


LANGUAGE = Language(
    name="java",
    suffixes=(".java",),
    grammars=("tree-sitter-java",),
    manifests=r"(?:.*/)?(?:pom\.xml|build\.gradle(?:\.kts)?)",
    test_files=(
        *(f"**/{each}/**/*.java" for each in _TEST_FOLDERS),
        "*Test.java",
        "*Tests.java",
        "!**/src/main/**/*.java",
    ),
    harness=Harness(
        "Java",
        package_files=r"pom\.xml|(?:build|settings)\.gradle(?:\.kts)?",
        set_up_files=r"gradle\.(?:properties|lockfile)|[^/]*\.versions\.toml|(?:gradle|maven)-wrapper\.properties"
        r"|junit-platform\.properties|resources/(?:config/)?application[^/]*\.(?:properties|ya?ml)",
        companions=(".kt", ".scala", ".groovy", ".clj"),
        callbacks=r"toString|equals|hashCode|compareTo|iterator|close",
    ),
    rules=Rules(
        string_type="String",
        tuple_type=ARRAY,
        protocols={"iterate": ("iterator", "next"), "index": ("item",)},
        constructors=(CONSTRUCTOR,),
        call_method=CALL_METHOD,
        top_type="Object",
        conversions={
            **{primitive(name): box for name, box in BOXES.items()},
            **{box: primitive(name) for name, box in BOXES.items()},
        },
        overloads=True,
        declared_members=True,
        class_paths=True,
        marks_members=True,
    ),
    lowering=_lowering,
    locator=_locator,
    calling=_calling,
    syntax=_syntax,
    moving=_moving,
    server=JDTLS,
    runners={"maven": "runners:Maven", "gradle": "runners:Gradle"},
    frameworks=("junit", "spring", "lombok"),
    providers=_providers,
    public_exports=r"(?!(?:.*/)?internal/).*",
)
