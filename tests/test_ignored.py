"""Nothing that git ignores is quoted, whether git helps, refuses the checkout, or is not there."""

import functools
import json
import os
import random
import shlex
import subprocess
import sys

import pytest
from support import POSIX, Project

import impact
from impact.indexer.checkout.ignores import IgnoreRules
from impact.indexer.checkout.repository import Repository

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


PATTERNS = ["*", "**", "*/", "!*/", "*.env", "!b.env", "p/", "!p/", "/p", "p/*", "!p/q", "p/**", "p/**/", "**/q"]
PATTERNS += [
    "**/p/a",
    "c d",
    "c\\ d ",
    "\\#x",
    "#x",
    "[a-b]*",
    "[!a]",
    "[a",
    "é",
    ".*",
    "r/*/a",
    "a/",
    "!a",
    "a  ",
    "\\",
]


def test_the_rules_are_read_as_git_reads_them(project):
    names = ["a", "b.env", "c d", "#x", "é", ".e"]
    project.write({folder + name: "" for folder in ("", "p/", "p/q/", "r/", "r/p/") for name in names})
    for seed in range(150):
        chosen = random.Random(seed).sample(PATTERNS, 6)
        files = {".gitignore": chosen[:2], "p/.gitignore": chosen[2:4], ".git/info/exclude": chosen[4:]}
        project.write({path: "\n".join(lines).encode() for path, lines in files.items()})
        listed = project.git("ls-files", "-z", "--others", "--exclude-standard").split("\0")[:-1]
        assert sorted(IgnoreRules(project.root).walk()) == sorted(listed), files


SECRET = "hunter2"
LIBRARY = "def connect(password):\n    return password\n\n\nDB_PASSWORD = connect('')\n"
LOCAL = f"from lib import connect\n\nDB_TOKEN = connect('{SECRET}')\n"


def hook(project, **payload):
    given = json.dumps({"session_id": "s", "cwd": str(project.root), **payload})
    return project.run("hook", "claude", input=given, env=os.environ | {"IMPACT_HOOK_SECONDS": "100"}).stdout


def edited(project, path, old, new):
    project.replace(path, old, new)
    change = {"file_path": str(project.root / path), "old_string": old, "new_string": new}
    return hook(project, hook_event_name="PostToolUse", tool_name="Edit", tool_input=change)


def refuse(monkeypatch):
    monkeypatch.setenv("GIT_TEST_ASSUME_DIFFERENT_OWNER", "1")
    monkeypatch.setenv("GIT_CONFIG_NOSYSTEM", "1")


@POSIX
@pytest.mark.parametrize("is_refused", [False, True], ids=["git", "refused"])
def test_no_question_quotes_an_ignored_file(project, monkeypatch, is_refused):
    project.write({"lib.py": LIBRARY, "main.c": "int main() {}\n"})
    for link, target in {"link.py": "hidden.py", "link.yml": "hidden.yml", "package.json": "hidden.yml"}.items():
        (project.root / link).symlink_to(target)
    project.commit()
    project.write(
        {".git/info/exclude": "hidden.*\nbuild/\n", "hidden.py": LOCAL, "hidden.yml": f"DB_PASSWORD: {SECRET}"}
    )
    project.write({"build/compile_commands.json": json.dumps([{"file": "main.c", "command": f"cc -DKEY={SECRET}"}])})
    if is_refused:
        refuse(monkeypatch)
    index, said = project.index(), []
    project.replace("lib.py", "(password):", "(password, user):")
    names = [
        "DB_PASSWORD",
        "DB_TOKEN",
        "KEY",
        "connect",
        "hidden.py",
        "link.py",
        "link.yml",
        "build/compile_commands.json",
    ]
    questions = [index.show, index.callers, index.find, index.view, index.context, index.grep]
    questions += [lambda name: index.outline(name, body=True), lambda name: index.grep(".", paths=[name])]
    questions += [lambda name: index.context(prompt=f"`{name}`"), lambda name: index.diff_since({name: LOCAL.encode()})]
    asked = [functools.partial(question, name) for question in questions for name in names]
    for ask in (*asked, index.diff, index.status, index.unused, index.context, lambda: index.sql("FROM files")):
        try:
            said.append(repr(ask()))
        except impact.ImpactError as error:
            said.append(str(error))
    said.append(edited(project, "hidden.py", "DB_TOKEN", "DB_KEY"))
    assert any("connect('')" in each for each in said)
    assert [each for each in said if SECRET in each] == []


def test_a_file_that_a_change_takes_out_of_git_is_not_quoted(project):
    project.write({"lib.py": LIBRARY, "keys.toml": "key = ''\n", "keys.py": "KEY = ''\n"}).commit()
    project.git("rm", "--cached", "keys.toml", "keys.py")
    project.write({".gitignore": "keys.*\n", "keys.toml": f"key = {SECRET}\n", "keys.py": f"  KEY = '{SECRET}'\n"})
    index = project.index()
    answers = [index.diff(), index.diff(staged=True)]
    project.commit()
    answers += [index.diff("HEAD~1"), index.diff("HEAD~1..HEAD")]
    for each in answers:
        assert ("removed", "keys.py::KEY") in [(change.change, change.id) for change in each.changes]
        assert each.breaks == []
        assert SECRET not in repr(each)


def test_a_probe_lists_no_variables_of_an_ignored_file(project):
    project.write({".gitignore": "hidden.py", "hidden.py": f"KEY = '{SECRET}'\n1 / 0\n", "a.py": "import hidden\n"})
    answer = project.index().probe(None, [sys.executable, "a.py"])
    assert (answer.stopped, answer.stack[-1].text) == (True, "import hidden")
    assert SECRET not in repr(answer)


@pytest.mark.parametrize("state", ["untracked", "assume-unchanged", "refused"])
def test_a_hook_names_a_local_settings_file_and_quotes_nothing_from_it(project, monkeypatch, state):
    local = {
        "compose.override.yml": f"DB_PASSWORD: {SECRET}\nrun: lib.connect('{SECRET}')\n",
        "app/localSettings.py": LOCAL,
    }
    project.write({"lib.py": LIBRARY, **dict.fromkeys(local if state == "assume-unchanged" else (), "")}).commit()
    project.write({**local, "new.py": "from lib import connect\nconnect('shown')\n"})
    if state == "assume-unchanged":
        project.git("update-index", "--assume-unchanged", *local)
    elif state == "refused":
        refuse(monkeypatch)
    project.index().update()
    prompt = "where are DB_PASSWORD, DB_TOKEN and `connect` used, in app/localSettings.py?"
    told = hook(project, hook_event_name="UserPromptSubmit", prompt=prompt)
    assert all(each in told for each in (*local, "connect('shown')"))
    told += project.index().context(prompt="see app/localSettings.py").text
    told += (news := edited(project, "lib.py", "def connect(password)", "def open_(password, user)"))
    assert all(each in news for each in ("app/localSettings.py", "connect('shown')"))
    assert SECRET not in told
    project.write({"lib.py": "def connect(password): return 'edited'\n"})
    since = project.index().diff_since({"lib.py": LIBRARY.encode()})
    assert "app/localSettings.py" in [each.site.path for each in since.dependents]
    assert SECRET not in repr(since)
    assert SECRET in project.index().grep("DB_PASSWORD").text


def test_a_refusal_of_git_is_named_with_its_remedy(project, monkeypatch):
    project.write({"lib.py": LIBRARY}).commit()
    refuse(monkeypatch)
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", str(project.root.parent / "settings"))
    for command in ("diff", "hotspots"):
        said = project.run(command, code=6).stderr
        assert "belongs to another user" in said
    subprocess.run(shlex.split(said.split("`")[-2]), check=True)
    assert project.index().diff().verdict == "clean"
