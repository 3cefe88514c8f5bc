"""The language server of TypeScript 7."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

from ..server import Launch, Server, on_path

if TYPE_CHECKING:
    from ...resolver.view import View

_LANGUAGE_IDS = {
    **dict.fromkeys((".ts", ".mts", ".cts"), "typescript"),
    **dict.fromkeys((".js", ".mjs", ".cjs"), "javascript"),
    ".tsx": "typescriptreact",
    ".jsx": "javascriptreact",
}


def _launch(program: str, root: Path, scratch: Path, view: View) -> list[Launch]:
    # Type acquisition would run npm, and use the network.
    offline = {"disableAutomaticTypeAcquisition": True, "tsserver": {"automaticTypeAcquisition": {"enabled": False}}}
    return [
        Launch(
            [program, "--lsp", "--stdio"],
            options={"userPreferences": offline},
            configuration=dict.fromkeys(("js/ts", "typescript", "javascript"), offline),
            language_ids=_LANGUAGE_IDS,
        )
    ]


TSC = Server("tsc", "npm install --global typescript@7", lambda root: on_path("tsc", root), _launch)
