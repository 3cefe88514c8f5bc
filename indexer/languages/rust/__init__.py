"""Rust."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING

from ..base.harness import Harness
from ..base.language import Language, Locator, Rules
from .server import RUST_ANALYZER

if TYPE_CHECKING:
    from ...resolver.evaluator import Provider
    from ...resolver.view import View
    from ..base.calling import Calling
    from ..base.lowering import Lowering
    from ..base.moving import ImportFixer, Move
    from ..base.syntax import Syntax


def _lowering(suffix: str) -> type[Lowering]:
    from .items import RustLowering

    return RustLowering


def _locator(view: View) -> Locator:
    from .locator import RustLocator

    return RustLocator(view)


def _calling() -> Calling:
    from .calling import CALLING

    return CALLING


def _syntax() -> Syntax:
    from .syntax import SYNTAX

    return SYNTAX


def _moving(move: Move) -> ImportFixer:
    from .moving import RustImportFixer

    return RustImportFixer(move)


def _providers() -> Mapping[str, Provider]:
    from .providers import PROVIDERS

    return PROVIDERS


LANGUAGE = Language(
    name="rust",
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
    rules=Rules(
        string_type="str",
        tuple_type="Tuple",
        protocols={
            "iterate": ("into_iter", "next", "unwrap"),
            "index": ("index",),
            "await": ("poll",),
            "dereference": ("deref",),
            "try": ("unwrap",),
        },
        call_method="()",
        extensible=True,
        dereferences=True,
        marks_members=True,
    ),
    lowering=_lowering,
    locator=_locator,
    calling=_calling,
    syntax=_syntax,
    moving=_moving,
    server=RUST_ANALYZER,
    runners={"cargo": "runner:CargoTest"},
    providers=_providers,
    folder_module="mod.rs",
    public_exports=r"(?!(?:.*/)?(?:main\.rs|build\.rs|(?:bin|examples|benches)/.*)$).*",
)
