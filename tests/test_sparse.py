"""Files that git keeps out of the working tree, or does not look at, count like any other."""

import pytest
from support import Project

import impact

FILES = {
    "pricing/sums.py": "def total(items):\n    return sum(items)\n\n\ndef rounded(amount):\n    return amount\n",
    "billing/invoice.py": "from pricing.sums import total\nprint(total([1]))\n",
    "billing/page.html": "{{ sums.rounded(1) }}\n",
    "tests/test_sums.py": "from pricing.sums import total\n\n\ndef test_total():\n    assert total([]) == 0\n",
}
CALLS = [("billing/invoice.py", 2), ("tests/test_sums.py", 5)]


def broken(diff):
    return sorted((each.path, each.line) for each in diff.breaks)


def on_disk(project):
    return {path: project.read(path) for path in FILES if (project.root / path).exists()}


@pytest.fixture
def sparse(project):
    project.write(FILES).commit()
    project.git("sparse-checkout", "set", "--sparse-index", "pricing")
    return project


@pytest.fixture
def partial(project, tmp_path):
    """A sparse clone that has fetched only the files of its cone."""
    project.write(FILES).commit()
    project.replace("pricing/sums.py", "sum(items)", "sum(items, 0)")
    project.commit()
    project.git("config", "uploadpack.allowFilter", "true")
    project.git("clone", "-q", "--filter=blob:none", "--sparse", project.root.as_uri(), str(tmp_path / "clone"))
    clone = Project(tmp_path / "clone", git=False)
    clone.git("sparse-checkout", "set", "pricing")
    return clone


def test_every_question_sees_outside_the_cone(sparse):
    index = sparse.index()
    assert "print(total([1]))" in [each.text for each in index.callers("total").uses]
    assert [each.id for each in index.tests("total").tests] == ["tests/test_sums.py::test_total"]
    assert [(hit.path, hit.kind) for hit in index.grep(r"total\(\[1|rounded\(1").hits] == [
        ("billing/invoice.py", "use"),
        ("billing/page.html", "text"),
    ]
    assert "billing/page.html" in index.context(["rounded"]).text
    assert index.unused().symbols == []
    assert list(on_disk(sparse)) == ["pricing/sums.py"]


@pytest.mark.parametrize("mode", ["--sparse-index", "--no-sparse-index", "--no-cone"])
def test_a_break_outside_the_cone_in_every_form(sparse, mode):
    sparse.git("sparse-checkout", "set", mode, "pricing")
    index = sparse.index()
    assert (index.diff().verdict, index.diff().changes) == ("clean", [])
    sparse.replace("pricing/sums.py", "total(items)", "total(items, tax)")
    assert broken(index.diff()) == CALLS
    sparse.git("add", "pricing")
    assert broken(index.diff(staged=True)) == CALLS
    sparse.commit()
    assert broken(index.diff("HEAD~1")) == broken(index.diff("HEAD~1..HEAD")) == CALLS
    sparse.git("sparse-checkout", "set", mode, "billing")  # now the change is outside
    assert broken(index.diff("HEAD~1")) == broken(index.diff("HEAD~1..HEAD")) == CALLS


def test_only_a_file_that_differs_is_parsed_again(sparse):
    index = sparse.index()
    index.update()
    sparse.git("sparse-checkout", "disable")
    assert index.update().parsed == ()
    sparse.replace("billing/invoice.py", "[1]", "[2]")
    sparse.commit()
    sparse.git("sparse-checkout", "set", "pricing")
    assert index.update().parsed == ("billing/invoice.py",)
    sparse.git("checkout", "-q", "HEAD~1")
    assert index.update().parsed == ("billing/invoice.py",)
    assert index.update().parsed == ()


@pytest.mark.parametrize(
    "edit",
    [
        lambda index: index.rename("total", "summed"),
        lambda index: index.rename("pricing/sums.py", "pricing/totals.py"),
        lambda index: index.rename("pricing/sums.py", "billing/invoice.py"),
        lambda index: index.signature("total", add=[("tax", "0")]),
        lambda index: index.rewrite("total($A)", "total(list($A))"),
        lambda index: "*** Begin Patch\n*** Add File: billing/invoice.py\n+x = 1\n*** End Patch\n",
    ],
    ids=["rename", "move", "move onto", "signature", "rewrite", "add"],
)
def test_an_edit_outside_the_cone_is_refused_with_the_remedy(sparse, edit):
    index, before = sparse.index(), on_disk(sparse)
    with pytest.raises(impact.EditRefused, match=r"git sparse-checkout add (billing|tests)"):
        index.apply(edit(index))
    assert on_disk(sparse) == before


def test_what_a_partial_clone_lacks_is_unverified_until_it_is_fetched(partial):
    index = partial.index()
    assert index.diff().verdict == "clean"
    diff = index.diff("HEAD~1")
    assert (diff.verdict, diff.unverified[0].path) == ("unverified", "pricing/sums.py")
    with pytest.raises(impact.EditRefused, match="--no-filter"):
        index.delete("total")
    assert index.unused().symbols == []
    partial.replace("pricing/sums.py", "total(items)", "total(items, tax)")
    diff = index.diff()
    assert diff.verdict == "unverified"
    remedy = diff.unverified[0].reason.split("`")[-2].split()
    assert remedy[:2] == ["git", "fetch"]
    partial.git(*remedy[1:])
    assert broken(index.diff()) == CALLS


def test_git_is_not_started_for_each_file(project, monkeypatch, tmp_path):
    caller = FILES["billing/invoice.py"]
    project.write({f"billing/{n}.{suffix}": f"{caller}# {n}" for n in range(40) for suffix in ("py", "yml")})
    project.write(FILES).commit()
    project.git("sparse-checkout", "set", "pricing")
    project.replace("pricing/sums.py", "def total", "def summed")
    monkeypatch.setenv("GIT_TRACE", str(tmp_path / "log"))
    assert len(project.index().diff().breaks) > 40
    assert 0 < (tmp_path / "log").read_text().count("built-in: git") < 40


def test_tests_that_a_partial_clone_lacks_are_not_left_out(partial):
    partial.write({"pricing/test_near.py": FILES["tests/test_sums.py"]}).commit()
    partial.replace("pricing/sums.py", "sum(items, 0)", "sum(items, 1)")
    diff = partial.index().diff()
    assert diff.scope == "all"
    assert "--no-filter" in diff.widened[0].reason


def test_nothing_is_deleted_from_a_sparse_checkout_that_git_refuses(sparse, monkeypatch):
    monkeypatch.setenv("GIT_TEST_ASSUME_DIFFERENT_OWNER", "1")
    monkeypatch.setenv("GIT_CONFIG_NOSYSTEM", "1")
    with pytest.raises(impact.EditRefused, match=r"safe\.directory"):
        sparse.index().delete("total")


@pytest.mark.parametrize("flag", ["--assume-unchanged", "--skip-worktree"])
def test_an_edit_that_git_is_told_to_overlook(project, flag):
    project.write(FILES).commit()
    project.git("update-index", flag, *FILES)
    index = project.index()
    assert index.diff().not_analysed == []
    project.replace("pricing/sums.py", "total(items)", "total(items, tax)")
    assert broken(index.diff()) == CALLS
    assert index.diff(staged=True).changes == []
    project.replace("billing/invoice.py", "[1]", "[1], 0")  # this mends nothing that is committed
    project.git("update-index", flag.replace("--", "--no-"), "pricing/sums.py")
    project.commit()
    assert broken(index.diff("HEAD~1..HEAD")) == CALLS
