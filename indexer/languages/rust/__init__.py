"""Rust."""

from __future__ import annotations

from typing import TYPE_CHECKING

from ..base.harness import Harness
from ..base.language import Language
from .server import RUST_ANALYZER

if TYPE_CHECKING:
    from ...resolver.rules import Rules
    from ..base.calling import Calling
    from ..base.dialect import Dialect
    from ..base.moving import ImportFixer, Move
    from ..base.syntax import Syntax


def _dialect(suffix: str) -> Dialect:
    from .dialects import RUST

    return RUST


def _rules() -> Rules:
    from .rules import RULES

    return RULES


def _calling() -> Calling:
    from .calling import CALLING

    return CALLING


def _syntax() -> Syntax:
    from .syntax import SYNTAX

    return SYNTAX


def _moving(move: Move) -> ImportFixer:
    from .moving import RustImportFixer

    return RustImportFixer(move)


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
    load_rules=_rules,
    dialect=_dialect,
    calling=_calling,
    syntax=_syntax,
    moving=_moving,
    server=RUST_ANALYZER,
    runners={"cargo": "runner:CargoTest"},
    folder_module="mod.rs",
    marks_members=True,
    public_exports=r"(?!(?:.*/)?(?:main\.rs|build\.rs|(?:bin|examples|benches)/.*)$).*",
)
