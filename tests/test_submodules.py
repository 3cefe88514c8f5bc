"""What changes inside a submodule is a change like any other."""

import pytest
from support import Project

CORE = "def total(items):\n    return sum(items)\n"


def add(outer, inner, path):
    inner.commit()
    outer.git("submodule", "add", str(inner.root), path)
    outer.git("submodule", "update", "--init", "--recursive")
    outer.commit()


@pytest.fixture
def sums(project, tmp_path):
    """The checkout of a submodule in a submodule."""
    middle = Project(tmp_path / "middle").write({"near.py": "from .sums.core import total\ntotal([2])\n"})
    add(middle, Project(tmp_path / "sums").write({"core.py": CORE, "other.py": ""}), "sums")
    add(project.write({"report.py": "from lib.sums.core import total\ntotal([1])\n"}), middle, "lib")
    return Project(project.root / "lib/sums", git=False)


def move_pointers(project, sums):
    sums.replace("core.py", "(items):", "(items, tax):")
    sums.commit()
    Project(project.root / "lib", git=False).commit()


def broken(diff):
    return sorted((each.path, each.line) for each in diff.breaks)


BOTH = [("lib/near.py", 2), ("report.py", 2)]


def test_an_edit_counts_where_git_would_commit_it(project, sums):
    index = project.index()
    assert (index.diff().verdict, index.diff().not_analysed) == ("clean", [])
    sums.replace("core.py", "(items):", "(items, tax):")
    sums.write({"new.py": "def fresh(): pass\n"})
    diff = index.diff()
    assert broken(diff) == BOTH
    assert {each.path for each in diff.changes} == {"lib/sums/core.py", "lib/sums/new.py"}
    assert index.diff(staged=True).changes == []


def test_a_moved_pointer_in_every_form(project, sums):
    index, start = project.index(), project.git("rev-parse", "HEAD").strip()
    project.git("config", "submodule.lib.ignore", "all")
    move_pointers(project, sums)
    assert (broken(index.diff()), index.diff(staged=True).changes) == (BOTH, [])
    project.git("update-index", "lib")
    sums.write({"core.py": CORE})  # what is saved is not what is staged
    assert broken(index.diff(staged=True)) == BOTH
    sums.git("checkout", "core.py")
    end = project.commit()
    assert broken(index.diff(start)) == BOTH
    project.git("checkout", "-q", start)
    project.git("submodule", "update", "--recursive")
    diff = index.diff(f"{start}..{end}")
    assert (broken(diff), diff.not_analysed, diff.unverified) == (BOTH, [], [])


def test_a_sparse_submodule_in_a_sparse_checkout(project, sums):
    project.git("sparse-checkout", "set", "--no-cone", "/lib")
    Project(project.root / "lib", git=False).git("sparse-checkout", "set", "--no-cone", "/sums")
    assert not any((project.root / path).exists() for path, _ in BOTH)
    sums.replace("core.py", "(items):", "(items, tax):")
    assert broken(project.index().diff()) == BOTH


def test_a_deinitialized_submodule_is_read_from_its_objects(project, sums):
    move_pointers(project, sums)
    project.commit()
    project.git("submodule", "deinit", "--all", "-f")
    assert broken(project.index().diff("HEAD~1")) == BOTH
    assert project.index().diff().verdict == "clean"


def test_removing_a_submodule_removes_its_symbols(project, sums):
    project.git("rm", "-qf", "lib")
    assert ("report.py", 1) in broken(project.index().diff())


def test_a_submodule_that_becomes_a_folder_breaks_nothing(project, sums):
    project.git("rm", "-qf", "lib")
    project.write({"lib/sums/core.py": CORE}).git("add", "-A")
    diff = project.index().diff()
    assert (diff.breaks, {each.path for each in diff.changes} - {"lib/near.py", "lib/sums/other.py"}) == ([], set())


def test_a_pointer_that_cannot_be_followed_is_unverified(project, sums, tmp_path):
    move_pointers(project, sums)
    project.commit()
    project.git("clone", "-q", ".", str(tmp_path / "clone"))
    clone = Project(tmp_path / "clone", git=False)
    diff = clone.index().diff("HEAD~1..HEAD")
    assert (diff.verdict, [each.path for each in diff.unverified]) == ("unverified", ["lib"])
    assert "git submodule update --init" in diff.unverified[0].reason

    # The origin of the submodule has only the older commit.
    clone.git("checkout", "-q", "HEAD~1")
    clone.git("submodule", "update", "--init", "--recursive")
    diff = clone.index().diff("HEAD..main")
    assert (diff.verdict, [each.path for each in diff.unverified]) == ("unverified", ["lib"])
    assert "git -C lib fetch origin" in diff.unverified[0].reason


def test_a_submodule_that_git_refuses_is_unverified(project, sums, monkeypatch):
    project.write({"../settings": f"[safe]\ndirectory = {project.root.as_posix()}\n"})
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", str(project.root.parent / "settings"))
    monkeypatch.setenv("GIT_CONFIG_NOSYSTEM", "1")
    monkeypatch.setenv("GIT_TEST_ASSUME_DIFFERENT_OWNER", "1")
    diff = project.index().diff()
    assert [each.path for each in diff.unverified] == ["lib"]
    assert f"safe.directory {project.root.as_posix()}/lib" in diff.unverified[0].reason
