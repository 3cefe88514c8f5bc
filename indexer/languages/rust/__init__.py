"""Rust."""

from ..base.harness import Harness
from ..base.language import Exports, Language
from .server import RUST_ANALYZER

LANGUAGE = Language(
    name="rust",
    ecosystem="rust",
    suffixes=(".rs",),
    grammars=("tree-sitter-rust",),
    harness=Harness(
        "Rust",
        test_files=("**/tests/**/*.rs", "tests.rs", "*_tests.rs"),
        package_files=r"Cargo\.toml",
        set_up_files=r"Cargo\.lock|(?<!src/)build\.rs|rust-toolchain(?:\.toml)?|\.cargo/config\.toml",
        callbacks=r"fmt|eq|cmp|partial_cmp|hash|drop|next|deref|from_str|(?:de)?serialize",
        runners={"cargo": "runner:CargoTest"},
    ),
    server=RUST_ANALYZER,
    exports=Exports(
        r"(?!(?:.*/)?(?:main\.rs|build\.rs|(?:bin|examples|benches)/.*)$).*",
        marks_members=True,
        folder_modules=r"mod\.rs",
    ),
)
