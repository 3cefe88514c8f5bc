"""Kills, crowds, full disks, and changes that are easy to miss."""

import os
import subprocess
import sys
from pathlib import Path

import faults
import pytest
from support import Project, runs

import impact
from impact.indexer.sources import freshness
from impact.queries import edges


@pytest.mark.parametrize("lsp", ["off", "on"])
def test_kills_at_random_moments(shop, tmp_path, lsp):
    killed, found = faults.kills(faults.Checkout(shop.root, tmp_path, lsp), 5, seed=0)
    assert (killed.total(), found) == (5, [])


def test_a_crowd_of_processes(shop, tmp_path):
    done, found = faults.crowd(faults.Checkout(shop.root, tmp_path, "off"), seconds=5)
    assert found == []
    assert done.keys() == {"ask", "edit", "rebuild"}


def test_what_a_killed_rebuild_left_goes_with_the_next_query(shop):
    shop.index().update()
    script = "import impact, os; from impact.indexer.pipeline import update; update.Summaries = lambda *_: os._exit(9); impact.Index().update(full=True)"
    assert subprocess.run([sys.executable, "-c", script], cwd=shop.root, check=False).returncode == 9
    assert set(os.listdir(shop.index().folder)) - faults.KEPT
    assert "place_order" in shop.users("Cart.total")
    assert set(os.listdir(shop.index().folder)) <= faults.KEPT


@pytest.fixture
def small_disk(tmp_path, monkeypatch):
    (disk := tmp_path / "disk").mkdir()
    mount = ["mount", "-t", "tmpfs", "-o", "size=16m", "none", disk]
    if (
        sys.platform != "linux"
        or not runs("mount")
        or subprocess.run(mount, capture_output=True, check=False).returncode
    ):
        pytest.skip("a small disk cannot be mounted here")
    monkeypatch.setenv("IMPACT_DIR", str(disk / "index"))
    yield disk
    subprocess.run(["umount", "--lazy", disk], check=True)


@pytest.mark.parametrize("room", [0, 8192, 400_000])
@pytest.mark.parametrize("command", [["Cart.total"], ["index", "--full"]], ids=["update", "rebuild"])
def test_a_full_disk_keeps_the_last_good_index(shop, small_disk, command, room):
    shop.index().update()
    status = os.statvfs(small_disk)
    (small_disk / "ballast").write_bytes(b"x" * (status.f_bavail * status.f_frsize - room))
    many = "".join(f"def late{n}(): Cart().total()\n" for n in range(3000))
    shop.write({"shop/late.py": f"from .cart import Cart\n{many}"})
    [message] = shop.run(*command, code=6).stderr.splitlines()
    assert "No space left on device" in message
    assert "damaged" not in message
    (small_disk / "ballast").unlink()
    work = shop.index().update()
    assert (work.rebuilt, work.parsed) == (False, ("shop/late.py",))
    assert "late2999" in shop.users("Cart.total")


def test_traces_and_settings_outlast_the_index(project):
    project.write({"impact.toml": 'exclude = ["old.py"]\n', "old.py": "def gone(): pass\n"})
    project.write({"a.py": "def hidden(): pass\ndef main(): globals()['hid' + 'den']()\nmain()\n"})
    project.run("trace", "--", sys.executable, "a.py")
    Path(project.index().status().index).write_bytes(b"junk")
    assert project.users("hidden") == {"main"}
    assert project.index().find("gone") == []


def test_a_branch_switch_and_a_rebase_are_seen(shop):
    def callers():
        return {name for name in shop.users("place_order") if name.startswith("on_")}

    shop.commit()
    for branch in ("side", "main"):
        shop.git("switch", "-q", *["-c"] * (branch == "side"), branch)
        shop.write({f"shop/{branch}.py": f"from .checkout import place_order\ndef on_{branch}(): place_order(1)\n"})
        shop.commit()
        assert callers() == {f"on_{branch}"}
    shop.git("switch", "-q", "side")
    assert callers() == {"on_side"}
    shop.git("rebase", "-q", "main")
    assert callers() == {"on_side", "on_main"}


def test_edits_of_one_size_are_seen_where_times_are_coarse(project, monkeypatch):
    """Some file systems count in seconds, so that a second edit leaves both times as they were."""
    file = project.write({"a.py": "def f(): pass\ndef g(): f()\n"}).root / "a.py"
    status, lstat = os.lstat(file), os.lstat
    monkeypatch.setattr(os, "lstat", lambda path, **more: status if str(path) == str(file) else lstat(path, **more))
    monkeypatch.setattr(freshness.time, "time_ns", lambda: status.st_ctime_ns + 900_000_000)
    for name in "ghi":
        project.write({"a.py": f"def f(): pass\ndef {name}(): f()\n"})
        assert project.users("f") == {name}


def test_a_file_that_changes_while_it_is_indexed(project, monkeypatch):
    project.write({"a.py": "def f(): pass\ndef old(): f()\n"})
    read = freshness._read

    def read_and_save(*arguments):
        monkeypatch.setattr(freshness, "_read", read)
        found = read(*arguments)
        project.write({"a.py": "def f(): pass\ndef new(): f()\n"})
        return found

    monkeypatch.setattr(freshness, "TOO_RECENT", 0)
    monkeypatch.setattr(freshness, "_read", read_and_save)
    project.index().update()
    assert project.users("f") == {"new"}


@pytest.mark.parametrize(("saves", "text"), [(1, "def g1(): f()"), (100, "")])
def test_a_file_that_changes_while_it_is_quoted(project, monkeypatch, saves, text):
    project.write({"a.py": "def f(): pass\ndef g0(): f()\n"})
    callers, numbers = edges.callers, iter(range(1, saves + 1))

    def save_and_ask(*arguments):
        if number := next(numbers, 0):
            project.write({"a.py": "# moved\n" * number + f"def f(): pass\ndef g{number}(): f()\n"})
        return callers(*arguments)

    monkeypatch.setattr(edges, "callers", save_and_ask)
    assert [use.text for use in project.index().callers("f").uses] == [text]


def test_a_new_worktree_starts_from_the_index_of_another(shop, tmp_path):
    shop.commit()
    shop.index().update()
    shop.git("worktree", "add", "-q", str(tmp_path / "linked"))
    linked = Project(tmp_path / "linked", git=False)
    linked.replace("shop/checkout.py", "cart.total()", "0")
    work = linked.index().update()
    assert (work.rebuilt, work.parsed) == (False, ("shop/checkout.py",))
    borrowed = linked.tables(*faults.GRAPH)
    linked.index().update(full=True)
    assert linked.tables(*faults.GRAPH) == borrowed


def test_a_damaged_index_of_another_worktree_is_passed_by(shop, tmp_path):
    shop.commit()
    Path(shop.index().status().index).write_bytes(b"junk")
    shop.git("worktree", "add", "-q", str(tmp_path / "linked"))
    done = Project(tmp_path / "linked", git=False).run("Cart.total")
    assert ("place_order" in done.stdout, done.stderr) == (True, "")


def test_a_fault_in_resolving_one_file_costs_only_its_edges(shop, monkeypatch):
    from impact.indexer.resolver.targets import Targets

    monkeypatch.delenv("IMPACT_DEBUG")
    find = Targets.find
    monkeypatch.setattr(
        Targets, "find", lambda self, file, *more: 1 / 0 if "gift" in file.path else find(self, file, *more)
    )
    assert "place_order" in shop.users("Cart.total")
    assert shop.index().status().problems == [
        impact.Problem(path="shop/gift.py", reason="resolving it failed: ZeroDivisionError('division by zero')")
    ]
