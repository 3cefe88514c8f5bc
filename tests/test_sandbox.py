"""Codex's sandbox lets a command write only to the working tree, without `.git`, and to the temporary folder."""

import json
import os
import shlex
import subprocess
import sys

import pytest
from support import runs

TRACE = {"format": 1, "symbols": ["shop/report.py::Sheet.total"], "tests": {"tests/test_cart.py::test_nothing": [0]}}


@pytest.fixture
def sandboxed(shop, tmp_path, monkeypatch):
    """Runs a command with folders that are really read-only: root ignores modes."""
    if not runs("unshare") or subprocess.run(["unshare", "-rm", "true"], capture_output=True, check=False).returncode:
        pytest.skip("a folder cannot be mounted read-only here")
    shop.commit()
    for name in ("home", "temporary"):
        (tmp_path / name).mkdir()
    for name in ("HOME", "XDG_CACHE_HOME", "XDG_CONFIG_HOME", "XDG_DATA_HOME"):
        monkeypatch.setenv(name, str(tmp_path / "home"))
    monkeypatch.setenv("TMPDIR", str(tmp_path / "temporary"))

    def run(*arguments, code=0):
        folders = (shlex.quote(str(each)) for each in (shop.root / ".git", tmp_path / "home"))
        mounts = "".join(f"mount --bind -o ro {each} {each} && " for each in folders)
        command = [
            "unshare",
            "-rm",
            "sh",
            "-c",
            f'{mounts} exec "$@"',
            "sh",
            sys.executable,
            "-Pm",
            "impact",
            *arguments,
        ]
        done = subprocess.run(command, cwd=shop.root, capture_output=True, text=True, check=False)
        assert done.returncode == code, done.stderr
        return done.stdout + done.stderr

    return run


def test_a_fresh_index_answers_in_place_and_a_stale_one_is_copied(shop, sandboxed, tmp_path):
    shop.write({".git/impact-data/trace.json": json.dumps(TRACE)}).index().update()
    assert "test_nothing" in sandboxed("tests", "Sheet.total")
    assert list((tmp_path / "temporary").rglob("*.duckdb")) == []
    shop.replace("shop/checkout.py", "cart: Cart", "cart: Cart, coupon")
    assert json.loads(sandboxed("index", "--json"))["parsed"] == ["shop/checkout.py"]
    assert "shop/api.py" in sandboxed("diff", "--fail-on", "breaks", code=1)
    assert "test_nothing" in sandboxed("tests", "Sheet.total")


def test_without_an_index_one_is_built_and_an_edit_can_be_undone(shop, sandboxed):
    assert "place_order" in sandboxed("callers", "Cart.total")
    sandboxed("rename", "place_order", "order", "--apply")
    assert "def order(" in shop.read("shop/checkout.py")
    sandboxed("undo")
    assert shop.git("status", "--porcelain", "--ignored") == ""


def test_a_temporary_folder_that_others_can_write_is_refused(sandboxed, tmp_path):
    (planted := tmp_path / "temporary/impact.0").mkdir()
    planted.chmod(0o777)
    assert "is not yours alone" in sandboxed("callers", "Cart.total", code=6)
    assert os.listdir(planted) == []


def test_the_working_tree_is_no_temporary_folder(shop, sandboxed, monkeypatch):
    monkeypatch.setenv("TMPDIR", str(shop.root))
    assert "IMPACT_DIR" in sandboxed("callers", "Cart.total", code=6)
    assert not list(shop.root.glob("impact.*"))


def test_where_nothing_can_be_written_a_fresh_index_still_answers(shop, sandboxed, monkeypatch):
    monkeypatch.setenv("IMPACT_DIR", str(shop.root / ".git/impact"))
    shop.index().update()
    assert "place_order" in sandboxed("callers", "Cart.total")
    shop.write({"new.py": ""})
    assert "IMPACT_DIR" in sandboxed("callers", "Cart.total", code=6)
