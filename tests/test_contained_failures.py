"""A fault of ours costs as little as it can, and never makes a change clean."""

import pytest
from marked import judged

from impact.queries.comparison import changes
from impact.queries.diff import breaks, reach

TWO_CHANGES = {
    "a.py": "def a(«→x»): ...\n",
    "b.py": "def b(«→x»): ...\n",
    "use_a.py": "from a import a\na()\n",
    "use_b.py": "from b import b\nb()\n",
}


@pytest.mark.parametrize(
    ("home", "name", "is_hit", "costs"),
    [
        (changes, "_edited", lambda old, new, was, *_: was.path == "a.py", "a.py"),
        (breaks, "check_use", lambda now, *_: now.file.path == "use_a.py", "use_a.py"),
    ],
)
def test_a_fault_of_ours_costs_one_file(project, monkeypatch, home, name, is_hit, costs):
    real = getattr(home, name)
    monkeypatch.setattr(home, name, lambda *given: {}["fault"] if is_hit(*given) else real(*given))
    with pytest.raises(KeyError):  # in our own tests
        judged(project, TWO_CHANGES)
    monkeypatch.delenv("IMPACT_DEBUG")
    diff = project.index().diff()
    assert [each.path for each in diff.breaks] == ["use_b.py"]
    assert [(each.path, each.line) for each in diff.unverified] == [(costs, None)]
    assert "KeyError" in diff.unverified[0].reason


def test_a_fault_in_the_selection_runs_every_test(project, monkeypatch):
    monkeypatch.delenv("IMPACT_DEBUG")
    monkeypatch.setattr(reach.Reach, "selection", lambda self: {}["fault"])
    diff, _ = judged(project, {"a.py": "a = «1→2»\n"})
    assert (diff.verdict, diff.scope) == ("unverified", "all")
