"""Servers that a user names in their own settings, well-behaved or not."""

import json
import os
import subprocess
import sys

import psutil
import pytest
import tomlkit
from support import POSIX, ROOT, eventually
from test_check import check

import impact
from impact.indexer.sources.user_settings import user_settings_file

FILES = {
    "lib.py": "class Pump:\n    def run(self): pass\nclass Fan:\n    def run(self): pass\n",
    "main.py": "from lib import Pump\ndef first(x): x.run()\ndef second(y): y.run()\ndef sure(): Pump().run()\n",
}
pytestmark = POSIX


def configure(text):
    user_settings_file().parent.mkdir(parents=True, exist_ok=True)
    user_settings_file().write_text(text if isinstance(text, str) else tomlkit.dumps({"servers": text}))


def fake(folder, habit, language="python", **more):
    configure(
        {language: {"command": [sys.executable, "-S", str(ROOT / "tests/fake_server.py"), str(folder), habit], **more}}
    )


def running(folder):
    pids = set(map(int, (folder / "pids").read_text().split()))
    states = [each.info["status"] for each in psutil.process_iter(["status"]) if each.pid in pids]
    return [state for state in states if state != psutil.STATUS_ZOMBIE]


@pytest.mark.parametrize("habit", ["plain", "loads", "floods"])
def test_a_named_server_is_waited_for_and_asked(project, tmp_path, habit):
    fake(tmp_path, habit, options={"depth": 2}, environment={"COLOUR": "red"})
    assert project.write(FILES).users("Pump.run", lsp=True) == {"first", "second", "sure"}
    [server] = project.index(lsp=True).status().servers
    assert (server.name, server.state) == (os.path.basename(sys.executable), "used")
    options, environment = json.loads((tmp_path / "greeting").read_text())
    assert (options, environment["COLOUR"]) == ({"depth": 2}, "red")
    assert running(tmp_path) == []


@pytest.mark.parametrize(
    ("habit", "reason", "found"),
    [
        ("hangs", "it gave no answer for 2 s", set()),
        ("chatters", "it gave no answer for 2 s", set()),
        ("stops-halfway", "it gave no answer for 2 s", {"first"}),
        ("never-ready", "it was not ready after 10 s", set()),
        ("dies", "it exited with code 1: out of memory [2J", set()),
        ("nonsense", "its answer made no sense", set()),
        ("refuses", "it refused every question: no such method", set()),
        ("misleads", "has checked every open use", set()),
    ],
)
def test_a_bad_server_costs_only_its_own_edges_and_leaves_no_process(
    project, tmp_path, monkeypatch, habit, reason, found
):
    fake(tmp_path, habit)
    monkeypatch.setenv("IMPACT_LSP_TIMEOUT", "2")
    assert project.write(FILES).users("Pump.run", lsp=True) == {"sure", *found}
    assert reason in project.index(lsp=True).status().servers[0].detail
    assert running(tmp_path) == []


def test_a_hung_server_and_its_files_go_when_we_are_killed(project, tmp_path):
    fake(tmp_path, "hangs")
    (scratch := tmp_path / "scratch").mkdir()
    command, environment = [sys.executable, "-Pm", "impact", "index", "--lsp", "on"], {"TMPDIR": str(scratch)}
    with subprocess.Popen(command, cwd=project.write(FILES).root, env=os.environ | environment) as process:
        eventually((tmp_path / "greeting").exists)
        assert (len(running(tmp_path)), len(os.listdir(scratch))) == (2, 1)
        process.kill()
    eventually(lambda: not running(tmp_path) and not os.listdir(scratch))


def test_a_warm_server_is_started_anew_only_for_a_new_file_or_after_its_death(project, tmp_path):
    def pid_after(files):
        project.write(files)
        index.update()
        assert index.status().servers[0].state == "used"
        return int((tmp_path / "pids").read_text().split()[0])

    fake(tmp_path, "plain")
    index = project.index(lsp=True)
    with index.warm_servers():
        first = pid_after(FILES)
        assert pid_after({"main.py": "def third(z): z.run()\n"}) == first
        second = pid_after({"new.py": "def fourth(z): z.run()\n"})
        os.kill(second, 9)
        assert len({first, second, pid_after({"new.py": "def fifth(y): y.run()\n"})}) == 3
    assert running(tmp_path) == []
    assert project.users("Pump.run", lsp=True) == {"third", "fifth"}


def test_a_server_chooses_among_overloads_until_they_change(project, tmp_path):
    def claimed():
        edges = project.index(lsp=True).export()
        return [(each.target.line, each.evidence) for each in edges if each.kind == "call" and each.confidence >= 0.5]

    fake(tmp_path, "plain", "java")
    project.write(
        {
            "lib.java": "class Pump {\n  void run(long n) {}\n  void run(String s) {}\n}\n",
            "Main.java": "import far.Away;\nclass Main { void start(Pump pump, Away away) { pump.run(away.get()); } }\n",
        }
    )
    assert claimed() == [(2, "server")]
    project.replace("lib.java", "class Pump {", "\nclass Pump { void stop() {}")
    assert claimed() == [(3, "server")]
    project.replace("lib.java", "void stop() {}", "void run(char c) {}")  # it takes the id of the one that was meant
    assert claimed() == []
    assert project.index(lsp=True).status().servers[0].state == "waiting"


def test_a_server_is_not_started_with_nothing_to_ask(project, tmp_path):
    fake(tmp_path, "plain")
    project.write({"lib.py": FILES["lib.py"]}).index(lsp=True).update()
    assert not (tmp_path / "pids").exists()
    project.write(FILES).index(lsp=True).update()
    (tmp_path / "pids").unlink()
    project.write({"other.py": "def f(): pass\n"}).index(lsp=True).update()
    assert not (tmp_path / "pids").exists()


def test_a_server_finds_no_program_of_the_repository_on_its_path(project, tmp_path, monkeypatch):
    fake(tmp_path, "plain")
    monkeypatch.setenv("PATH", os.pathsep.join([str(project.root / "bin"), ".", os.environ["PATH"]]))
    project.write(FILES).index(lsp=True).update()
    path = json.loads((tmp_path / "greeting").read_text())[1]["PATH"].split(os.pathsep)
    assert path
    assert not {str(project.root / "bin"), "."} & set(path)


def test_diagnostics_that_are_only_published_are_checked(project, tmp_path):
    fake(tmp_path, "plain")
    project.write({"lib.py": "wrong = 1\n"})
    assert check(project, {"lib.py": "wrong = 1\nalso = wrong\n"}) == ([("lib.py", 2, "error")], [])


def test_a_language_without_a_server_says_how_to_name_one(project):
    project.write({"Lib.cs": "class Pump { }\n"})
    [server] = project.index(lsp=True).status().servers
    assert (server.name, server.state) == ("", "none")
    assert f"`servers.csharp.command` in {user_settings_file()}" in server.detail
    assert project.index(lsp=True).show("Pump").notes == []
    assert "no server is built in for csharp, so Lib.cs went unchecked" in check(project, {"Lib.cs": "\n"})[1][0]
    configure({"csharp": {"command": ["absent-ls"]}})
    [server] = project.index(lsp=True).status().servers
    assert (server.name, server.state) == ("absent-ls", "missing")


@pytest.mark.parametrize("key", ["python", "ty"])
def test_a_repository_can_switch_off_whichever_server_the_user_has(project, tmp_path, key):
    fake(tmp_path, "plain")
    project.write({**FILES, "impact.toml": f"servers.{key} = false"})
    assert project.index(lsp=True).status().servers[0].state == "off"
    assert not (tmp_path / "pids").exists()


def test_a_user_can_switch_a_server_off(project):
    configure({"python": False})
    assert project.write(FILES).index(lsp=True).status().servers[0].state == "off"


@pytest.mark.parametrize(
    ("content", "named"),
    [
        ("servers = [", "Invalid value"),
        ("exclude = []", "unknown setting `exclude`"),
        ("servers = 3", "must be a table"),
        ("servers.cobol = true", "unknown language `cobol`"),
        ('servers.go.command = "gopls serve"', "`servers.go`: Expected `array`"),
        ("servers.go.command = []", "must start with a program"),
        ('servers.go.command = ["bin/server"]', "absolute path"),
    ],
)
def test_a_wrong_setting_of_the_user_is_named_with_its_file(project, content, named):
    configure(content)
    with pytest.raises(impact.SettingsError) as error:
        project.index().status()
    assert str(error.value).startswith(f"{user_settings_file()}: ")
    assert named in str(error.value)
