"""`impact index --install-servers`."""

import io
import os
import shutil
import subprocess
import tarfile
from hashlib import sha256

import pytest
import tomlkit
from marked import judged
from support import POSIX, needs
from test_servers import stand_in
from test_types import BY_LANGUAGE

from impact.indexer.languages.rust.server import RUST_ANALYZER
from impact.indexer.servers.installing import install

pytestmark = POSIX


def test_installed_servers_are_used_and_nothing_is_installed_twice(project, tmp_path, monkeypatch):
    if not os.environ.get("REQUIRE_PROGRAMS"):
        pytest.skip("it downloads servers")
    needs("npm")
    monkeypatch.setenv("IMPACT_SERVERS", str(tmp_path / "servers"))
    for name in ("tsc", "gopls"):  # too old, or broken
        stand_in(tmp_path / "bin", monkeypatch, "sys.exit(1)")
        (tmp_path / "bin/gopls").rename(tmp_path / "bin" / name)
    judged(project, BY_LANGUAGE["typescript"] | BY_LANGUAGE["go"])
    assert project.run("index", "--install-servers", "--lsp", "on").stderr.count("installing") == 2
    assert "installing" not in project.run("index", "--install-servers", "--lsp", "on").stderr
    assert {each.path for each in project.index(lsp=True).diff().breaks} == {"use.go", "use.ts"}
    monkeypatch.setenv("IMPACT_SERVERS", str(project.root / "servers"))
    assert "inside the repository" in project.run("index", "--install-servers", "--lsp", "on", code=6).stderr


def publish_toolchain(folder, host):
    """A release of Rust as rustup finds it, in which each package is one empty program."""
    packages = {}
    (folder / "dist").mkdir(parents=True)
    for name in ("rustc", "rust-analyzer", "rust-src"):
        files = {"rust-installer-version": "3", "components": name, f"{name}/manifest.in": f"file:bin/{name}"}
        with tarfile.open(archive := folder / f"dist/{name}.tar.gz", "w:gz") as tar:
            for path, text in {**files, f"{name}/bin/{name}": ""}.items():
                entry = tarfile.TarInfo(f"{name}/{path}")
                entry.size, entry.mode = len(text), 0o755
                tar.addfile(entry, io.BytesIO(text.encode()))
        built = {"available": True, "url": archive.as_uri(), "hash": sha256(archive.read_bytes()).hexdigest()}
        packages[name] = {"version": "1.0.0", "target": {host: built}}
    first, *others = ({"pkg": name, "target": host} for name in packages)
    packages["rust"] = {"version": "1.0.0", "target": {host: {**built, "components": [first], "extensions": others}}}
    release = {"manifest-version": "2", "date": "2020-01-01", "pkg": packages, "profiles": {"minimal": ["rustc"]}}
    (manifest := folder / "dist/channel-rust-stable.toml").write_text(tomlkit.dumps(release))
    manifest.with_suffix(".toml.sha256").write_text(sha256(manifest.read_bytes()).hexdigest())


def test_rust_analyzer_comes_in_a_toolchain_of_its_own(project, tmp_path, monkeypatch):
    if not shutil.which("rustup"):
        pytest.skip("no rustup")
    monkeypatch.setenv("RUSTUP_HOME", str(tmp_path / "own"))
    shown = subprocess.check_output(["rustup", "show"], text=True, stderr=subprocess.DEVNULL)
    publish_toolchain(tmp_path / "releases", host := shown.split()[2])
    monkeypatch.setenv("RUSTUP_DIST_SERVER", (tmp_path / "releases").as_uri())
    monkeypatch.setenv("IMPACT_SERVERS", str(tmp_path / "servers"))
    install([RUST_ANALYZER], project.root, print)
    toolchain = tmp_path / f"servers/rust-analyzer/toolchains/stable-{host}"
    assert RUST_ANALYZER.find(project.root) == str(toolchain / "bin/rust-analyzer")
    assert not list(tmp_path.glob("own/toolchains/*"))
