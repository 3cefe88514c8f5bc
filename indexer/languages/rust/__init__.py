"""Rust."""

from ..base.harness import Harness
from ..base.language import Language
from .server import RUST_ANALYZER

LANGUAGE = Language(
    name="rust",
    ecosystem="rust",
    suffixes=(".rs",),
    grammars=("tree-sitter-rust",),
    manifests=r"(?:.*/)?Cargo\.toml",
    test_files=("**/tests/**/*.rs", "tests.rs", "*_tests.rs"),
    harness=Harness(
        "Rust",
        package_files=r"Cargo\.toml",
        set_up_files=r"Cargo\.lock|(?<!src/)build\.rs|rust-toolchain(?:\.toml)?|\.cargo/config\.toml",
        callbacks=r"fmt|eq|cmp|partial_cmp|hash|drop|next|deref|from_str|(?:de)?serialize",
    ),
    server=RUST_ANALYZER,
    runners={"cargo": "runner:CargoTest"},
    folder_module="mod.rs",
    marks_members=True,
    public_exports=r"(?!(?:.*/)?(?:main\.rs|build\.rs|(?:bin|examples|benches)/.*)$).*",
)
