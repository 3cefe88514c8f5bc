"""Nothing that git ignores is quoted, whether git helps, refuses the checkout, or is not there."""

import os

import pytest
from support import POSIX, Project

from impact.indexer.repository import Repository

IGNORED = ["a.env", "local.py", "mine.py", "build/out.py", "build/kept.py", "deep/er/b.env", "lib/inner.py", ":c.env"]
KEPT = ["app.py", "example.env", "deep/inner.py", "lib/local.py", "lib/core.py"]


@pytest.fixture(params=["git", "refused", "no git"])
def excluding(request, project, tmp_path, monkeypatch):
    library = Project(tmp_path / "library").write({"core.py": "", ".gitignore": "inner.py\n"})
    library.commit()
    project.git("submodule", "add", str(library.root), "lib")
    project.write({".gitignore": "\ufeff*.env\r\n!\r\n!example.env\r\nbuild/\r\n!build/kept.py\r\n"}).commit()
    project.write({".git/info/exclude": "/local.py\nlocal.py\n", "../excludes": "mine.py\n"})
    project.git("config", "core.excludesFile", str(tmp_path / "excludes"))
    project.write(dict.fromkeys(IGNORED, "TOKEN = 'hidden'\n") | dict.fromkeys(KEPT, "TOKEN = 'open'\n"))
    if request.param == "refused":
        monkeypatch.setenv("GIT_TEST_ASSUME_DIFFERENT_OWNER", "1")
        monkeypatch.setenv("GIT_CONFIG_NOSYSTEM", "1")
    elif request.param == "no git":
        monkeypatch.setenv("PATH", os.devnull)
    assert Repository(project.root).has_git == (request.param == "git")
    return project


@POSIX
def test_every_source_of_rules_counts(excluding):
    (excluding.root / "link").symlink_to("a.env")
    (excluding.root / "through").symlink_to("build")
    others = ["link", "through/out.py", "new.env", "build/new/file.py", ".git/config"]
    assert Repository(excluding.root).ignored([*IGNORED, *KEPT, *others, "new.py"]) == {*IGNORED, *others}
    assert sorted(hit.path for hit in excluding.index().grep("TOKEN").hits) == sorted(KEPT)
