"""C and C++, which share their headers and so are one language here."""

from ..base.harness import Harness
from ..base.language import Language
from .server import CLANGD

CONSTRUCTOR = "<init>"
_SOURCES = (".cpp", ".cc", ".cxx", ".c")
_TEST_NAMES = ("*_test", "*_tests", "*_unittest", "*-test", "test_*", "*Test", "*Tests")


LANGUAGE = Language(
    name="cpp",
    ecosystem="c",
    suffixes=(*_SOURCES, ".h", ".hpp", ".hh", ".hxx", ".inl", ".ipp"),
    grammars=("tree-sitter-c", "tree-sitter-cpp"),
    manifests=r"(?:.*/)?compile_commands\.json",
    ignored_manifests=tuple(f"{folder}compile_commands.json" for folder in ("", "*/", "build/*/", "out/build/*/")),
    test_files=(
        *(name + suffix for name in _TEST_NAMES for suffix in _SOURCES),
        *(f"**/{folder}/**/*{suffix}" for folder in ("test", "tests") for suffix in (*_SOURCES, ".h", ".hpp")),
    ),
    harness=Harness(
        "C and C++",
        package_files=r"conanfile\.(?:txt|py)|vcpkg\.json|CMakePresets\.json",
        set_up_files=r"CMakeLists\.txt|[^/]*\.cmake|meson\.build|conan\.lock",
        callbacks=r"~\w+|operator.*",
    ),
    server=CLANGD,
    asset_suffixes=("", ".in"),
    runners={"gtest": "runner:GoogleTest"},
    public_exports=r"(?:.*/)?include/.*",
)
