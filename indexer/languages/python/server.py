"""ty, which is installed with this package."""

from pathlib import Path

from ..base.server import Launch, Server, Stage


def _find(root: Path) -> str | None:
    from ty import find_ty_bin

    try:
        return find_ty_bin()
    except FileNotFoundError:
        return None


def _launch(program: str, stage: Stage) -> list[Launch]:
    import json

    from .locator import PythonLocator

    # The repository's own configuration could blind the server, so it gets ours, with the roots that we found.
    folders = (stage.folder / each for each in PythonLocator(stage.view).shared_roots())
    roots = [str(folder) for folder in folders if folder.is_dir()]
    settings = stage.scratch / "ty.toml"
    settings.write_text(f"[environment]\nroot = {json.dumps(roots, ensure_ascii=False)}\n", encoding="utf-8")
    configuration = {"configurationFile": str(settings), "diagnosticMode": "openFilesOnly"}
    return [
        Launch(
            [program, "server"],
            options={"untrustedWorkspace": True, "logLevel": "error", **configuration},
            configuration={"ty": configuration},
        )
    ]


TY = Server(
    "ty",
    "reinstall impact, which brings it",
    _find,
    _launch,
    imports_unsaved=False,
    not_installed=r"\S+ Cannot resolve imported module",
)
