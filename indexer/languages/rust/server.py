"""rust-analyzer. It is told of the crates and never runs Cargo on them, which would run their build scripts."""

from __future__ import annotations

import os
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ..base.server import Launch, Server, Stage, Unusable, all_on_path

if TYPE_CHECKING:
    from .crates import Crate

_EDITIONS = ("2015", "2018", "2021", "2024")
_STANDARD_CRATES = ("core", "alloc", "std")  # each uses those before it
_EXECUTABLE = ".exe" if os.name == "nt" else ""


def _programs(name: str, root: Path) -> Iterator[Path]:
    """rustup's shims are passed by. One is there even for what is not installed, and obeys `rust-toolchain.toml`."""
    for found in all_on_path(name, root):
        rustup = Path(found).with_name("rustup" + _EXECUTABLE)
        if Path(found).resolve().stem == "rustup" or (rustup.exists() and rustup.samefile(found)):
            installed = (each / "bin" / (name + _EXECUTABLE) for each in _toolchains())
            yield from (each for each in installed if each.is_file() and not each.resolve().is_relative_to(root))
        else:
            yield Path(found)


def _toolchains() -> list[Path]:
    """Those of rustup, with the stable one first."""
    home = Path(os.environ.get("RUSTUP_HOME") or os.path.expanduser("~/.rustup"))
    return sorted(home.glob("toolchains/*"), key=lambda each: (not each.name.startswith("stable"), each.name))


def _find(root: Path) -> str | None:
    return next(map(str, _programs("rust-analyzer", root)), None)


def _standard_library(program: str, root: Path) -> dict[str, Any]:
    """Without its source, the server knows no more than we do. That of its own toolchain suits it best."""
    for tool in (Path(program), *_programs("rustc", root)):
        sysroot = tool.resolve().parent.parent
        for source in filter(None, (sysroot / "lib/rustlib/src/rust/library", os.environ.get("RUST_SRC_PATH"))):
            if Path(source, "core/Cargo.toml").is_file():
                return {"sysroot": str(sysroot), "sysroot_src": str(source), "sysroot_project": _layers(Path(source))}
    raise Unusable("it needs the source of the standard library (to get it: rustup component add rust-src)")


def _layers(source: Path) -> dict[str, Any]:
    """Left to itself, the server asks Cargo, which without the network leaves `std` cut off from `core`."""
    from .crates import parse_manifest

    manifest = parse_manifest((source / "core/Cargo.toml").read_text(encoding="utf-8"))
    crates = [
        {
            "display_name": name,
            "root_module": str(source / name / "src/lib.rs"),
            "edition": manifest.get("package", {}).get("edition", _EDITIONS[-1]),
            "deps": [{"crate": at, "name": lower} for at, lower in enumerate(_STANDARD_CRATES[:number])],
            "is_workspace_member": False,
        }
        for number, name in enumerate(_STANDARD_CRATES)
    ]
    return {"crates": crates}


def _described(crates: Sequence[Crate], folder: Path) -> list[dict[str, Any]]:
    numbers = {crate.root: number for number, crate in enumerate(crates)}
    return [
        {
            "display_name": crate.name,
            "root_module": str(folder / crate.root),
            "edition": crate.edition if crate.edition in _EDITIONS else _EDITIONS[-1],
            "deps": [{"crate": numbers[at], "name": name} for name, at in crate.dependencies.items() if at in numbers],
            "cfg": ["test", "debug_assertions", *(f'feature="{each}"' for each in crate.features)],
            "source": {"include_dirs": [str(folder)], "exclude_dirs": []},
            "is_workspace_member": True,
        }
        for crate in crates
    ]


def _is_ready(method: str, parameters: Mapping[str, Any]) -> bool:
    if method != "experimental/serverStatus" or not parameters.get("quiescent"):
        return False
    if parameters.get("health") == "error":
        raise Unusable(f"it could not load the crates: {parameters.get('message')}")
    return True


def _launch(program: str, stage: Stage) -> list[Launch]:
    from .crates import Crate, crates

    loose = (path for path in stage.copied if path.rpartition("/")[2] in ("lib.rs", "main.rs"))
    found = crates(stage.view) or [Crate("main", "bin", path, "", {}, ()) for path in loose]
    if not found:
        raise Unusable("no Cargo.toml, lib.rs or main.rs says where a crate starts")
    settings = {
        "linkedProjects": [{**_standard_library(program, stage.root), "crates": _described(found, stage.folder)}],
        "cargo": {"buildScripts": {"enable": False}},
        "procMacro": {"enable": False},
        "checkOnSave": False,
        "diagnostics": {"experimental": {"enable": True}},  # names that lead nowhere are among those
        "cachePriming": {"enable": False},
    }
    # It still asks the toolchain about the target and the standard library.
    inert = {
        "CARGO_NET_OFFLINE": "true",
        "RUSTUP_AUTO_INSTALL": "0",
        "RUSTC_WRAPPER": "",
        "RUSTC_WORKSPACE_WRAPPER": "",
    }
    return [
        Launch(
            [program],
            inert,
            settings,
            {"rust-analyzer": settings},
            capabilities={"experimental": {"serverStatusNotification": True}},
            is_ready=_is_ready,
        )
    ]


RUST_ANALYZER = Server(
    "rust-analyzer",
    "rustup component add rust-analyzer rust-src",
    _find,
    _launch,
    sees_copy=True,
    patience=60,
    caveat="sees no crate from outside the repository, and finds less than the compiler",
    from_rustup=("rust-analyzer", "rust-src"),
    not_installed="(?:E0432|E0433|E0583|unresolved-(?:extern-crate|macro-call|proc-macro)|macro-(?:def-)?error) ",
    overlooks="trait bounds and borrows",
)
