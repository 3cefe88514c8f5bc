"""Java."""

from ..base.harness import Harness
from ..base.language import Exports, Language
from .server import JDTLS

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


LANGUAGE = Language(
    name="java",
    ecosystem="jvm",
    suffixes=(".java",),
    grammars=("tree-sitter-java",),
    harness=Harness(
        "Java",
        test_files=(
            *(f"**/{each}/**/*.java" for each in _TEST_FOLDERS),
            "*Test.java",
            "*Tests.java",
            "!**/src/main/**/*.java",
        ),
        package_files=r"pom\.xml|(?:build|settings)\.gradle(?:\.kts)?",
        set_up_files=r"gradle\.(?:properties|lockfile)|[^/]*\.versions\.toml|(?:gradle|maven)-wrapper\.properties"
        r"|junit-platform\.properties|resources/(?:config/)?application[^/]*\.(?:properties|ya?ml)",
        companions=(".kt", ".scala", ".groovy", ".clj"),
        callbacks=r"toString|equals|hashCode|compareTo|iterator|close",
        runners={"maven": "runners:Maven", "gradle": "runners:Gradle"},
    ),
    server=JDTLS,
    exports=Exports(r"(?!(?:.*/)?internal/).*", marks_members=True),
)
