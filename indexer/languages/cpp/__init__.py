"""C and C++, which share their headers and so are one language here."""

from ..base.harness import Harness
from ..base.language import Exports, Language
from .server import CLANGD

CONSTRUCTOR = "<init>"
_SOURCES = (".cpp", ".cc", ".cxx", ".c")
_TEST_NAMES = ("*_test", "*_tests", "*_unittest", "*-test", "test_*", "*Test", "*Tests")


LANGUAGE = Language(
    name="cpp",
    ecosystem="c",
    suffixes=(*_SOURCES, ".h", ".hpp", ".hh", ".hxx", ".inl", ".ipp"),
    grammars=("tree-sitter-c", "tree-sitter-cpp"),
    harness=Harness(
        "C and C++",
        test_files=(
            *(name + suffix for name in _TEST_NAMES for suffix in _SOURCES),
            *(f"**/{folder}/**/*{suffix}" for folder in ("test", "tests") for suffix in (*_SOURCES, ".h", ".hpp")),
        ),
        package_files=r"conanfile\.(?:txt|py)|vcpkg\.json|CMakePresets\.json",
        set_up_files=r"CMakeLists\.txt|[^/]*\.cmake|meson\.build|conan\.lock",
        callbacks=r"~\w+|operator.*",
        runners={"gtest": "runner:GoogleTest"},
    ),
    server=CLANGD,
    asset_suffixes=("", ".in"),
    exports=Exports(r"(?:.*/)?include/.*"),
)
