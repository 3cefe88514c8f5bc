"""Installs the built-in servers from conda-forge, npm and rustup. Only the user's own command leads here."""

import asyncio
import os
import shutil
import subprocess
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

from ...graph.errors import ImpactError
from ...graph.locks import Lock
from ..languages.base.server import INSTALLED, Server, installation_folder, is_inside, on_path, search_path
from .process import one_line

_CHANNEL = "conda-forge"
_LONGEST_INSTALLATION = 600  # seconds


def install(servers: Iterable[Server], root: Path, note: Callable[[str], None]) -> None:
    """Those that are not there yet. One that fails does not keep the others from it."""
    folder, failures = installation_folder(), []
    if is_inside(str(folder), root):
        raise ImpactError(f"no program inside the repository is run, so IMPACT_SERVERS must not be {folder}")
    folder.mkdir(parents=True, exist_ok=True)
    with Lock(folder / "lock").acquire():
        for server in (each for each in servers if each.is_installable):
            if not (folder / server.name / INSTALLED).exists():
                note(f"installing {server.name} in {folder / server.name}")
                try:
                    _install(server, folder / server.name, root)
                except ImpactError as error:
                    failures.append(f"{server.name} could not be installed: {error}")
    if failures:
        raise ImpactError("; ".join(failures))


def _install(server: Server, prefix: Path, root: Path) -> None:
    shutil.rmtree(prefix, ignore_errors=True)  # what an interrupted run has left
    prefix.mkdir()
    needs_node = server.from_npm and on_path("npm", root) is None
    if packages := [*server.from_conda, *(["nodejs"] if needs_node else [])]:
        _from_conda(packages, prefix)
    if server.from_npm:
        _from_npm(server.from_npm, prefix, root)
    if server.from_rustup:
        _from_rustup(server.from_rustup, prefix, root)
    (prefix / INSTALLED).touch()


def _from_conda(packages: Sequence[str], prefix: Path) -> None:
    try:
        import rattler
    except ImportError:
        raise ImpactError("that takes py-rattler (to get it: pip install py-rattler)") from None

    async def solve_and_install() -> None:
        records = await rattler.solve([_CHANNEL], packages, virtual_packages=rattler.VirtualPackage.detect())
        await rattler.install(records, prefix, execute_link_scripts=False, show_progress=False)

    try:
        asyncio.run(asyncio.wait_for(solve_and_install(), _LONGEST_INSTALLATION))
    except Exception as error:  # its errors have no common base
        raise ImpactError(one_line(error) or "it took too long") from None


def _from_npm(packages: Sequence[str], prefix: Path, root: Path) -> None:
    options = ["--prefix", str(prefix), "--ignore-scripts", "--no-audit", "--no-fund", "--loglevel=error"]
    _run("npm", ["install", *options, *packages], prefix, root)


def _from_rustup(components: Sequence[str], prefix: Path, root: Path) -> None:
    """A toolchain of its own, so that the user's stay as they are."""
    options = ["--profile=minimal", "--no-self-update", f"--component={','.join(components)}"]
    _run("rustup", ["--quiet", "toolchain", "install", "stable", *options], prefix, root, RUSTUP_HOME=str(prefix))


def _run(name: str, arguments: Sequence[str], prefix: Path, root: Path, **environment: str) -> None:
    """In the server's own folder, so that no `.npmrc` of the repository chooses the registry."""
    path = os.pathsep.join([str(prefix / "bin"), str(prefix), *search_path(root)])
    if (program := shutil.which(name, path=path)) is None:
        raise ImpactError(f"that takes {name}")
    try:
        subprocess.run(
            [program, *arguments],
            cwd=prefix,
            env={**os.environ, "PATH": path, **environment},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=_LONGEST_INSTALLATION,
            check=True,
        )
    except subprocess.CalledProcessError as error:
        raise ImpactError(one_line(error.stderr.decode(errors="replace"))) from None
    except (OSError, subprocess.TimeoutExpired) as error:
        raise ImpactError(one_line(error)) from None
