"""Real language servers, and programs in their place that misbehave."""

import os
import sys

import pytest
from support import needs_server

# In each, the resolver loses track of the type in code from outside, and the server does not.
BEYOND_THE_RESOLVER = {
    "python": {
        "lib.py": "class Pump:\n    def run(self): pass\nclass Fan:\n    def run(self): pass\n",
        "main.py": "import random\nfrom lib import Pump\ndef start(all: list[Pump]):\n    print('🧵é', random.choice(all).run())\n",
        "ty.toml": "[environment]\nroot = ['nowhere']\n",
    },
    "typescript": {
        "lib.ts": "export class Pump { run() {} }\nexport class Fan { run() {} }\n",
        "main.ts": 'import { Pump } from "./lib";\nasync function start() { ["🧵é", (await Promise.race([new Pump()])).run()]; }\n',
    },
    "go": {
        "go.mod": "module example.com/m\n\ngo 1.21\n",
        "lib.go": "package m\n\ntype Pump struct{}\ntype Fan struct{}\n\nfunc (Pump) run() {}\nfunc (Fan) run() {}\n",
        "main.go": 'package m\n\nimport "slices"\n\nfunc start(all []Pump) { _ = "🧵é"; slices.Clone(all)[0].run() }\n',
    },
}


@pytest.mark.parametrize("language", BEYOND_THE_RESOLVER)
def test_a_server_settles_what_the_resolver_cannot(project, language):
    needs_server(language)
    project.write(BEYOND_THE_RESOLVER[language]).commit()
    assert project.users("Pump.run", lsp=False) == set()
    [use] = project.index(lsp=True).callers("Pump.run").uses
    assert (use.source.name, use.evidence) == ("start", "server")
    assert project.index(lsp=True).show("Fan.run").unresolved == []
    assert project.users("Pump.run", lsp=False) == set()
    assert project.git("status", "--porcelain", "--ignored") == ""


def test_gopls_answers_though_dependencies_are_not_downloaded(project):
    needs_server("go")
    project.write(BEYOND_THE_RESOLVER["go"])
    project.write(
        {
            "go.mod": project.read("go.mod") + "\nrequire example.com/absent v1.0.0\n",
            "other.go": 'package m\n\nimport _ "example.com/absent"\n',
        }
    )
    assert project.users("Pump.run", lsp=True) == {"start"}


def test_answers_survive_edits_to_the_target_and_lapse_with_the_site(project):
    index = project.write(BEYOND_THE_RESOLVER["python"]).index(lsp=True)
    index.update()
    project.replace("lib.py", "def run(self): pass\nclass Fan", "def run(self, speed): pass\nclass Fan")
    project.replace("main.py", "def start", "\n\ndef start")
    assert [use.site.line for use in index.callers("Pump.run").uses] == [6]
    project.replace("main.py", "Pump", "Fan")
    answer = index.show("Pump.run")
    assert answer.dependents == []
    assert answer.notes == ["1 use not yet checked by ty (impact index)"]
    index.update()
    assert project.users("Fan.run", lsp=True) == {"start"}


STUBBED = {
    "python": {
        "lib.py": "class Pump:\n    def run(self): pass\nclass Fan:\n    def run(self): pass\n",
        "maker.py": "def make():\n    return globals()['chosen']()\n",
        "main.py": "from maker import make\ndef start():\n    make().run()\n",
        "maker.pyi": "import lib\ndef make() -> lib.Pump: ...\n",
    },
    "typescript": {
        "tsconfig.json": "{}",
        "lib.ts": "export class Pump { run() {} }\nexport class Fan { run() {} }\n",
        "main.ts": "export function start(all: Made) { all.first.run(); }\n",
        "made.d.ts": 'type Made = { [K in "first"]: Chosen };\ntype Chosen = import("./lib").Pump;\n',
    },
}


@pytest.mark.parametrize("language", STUBBED)
def test_answers_lapse_when_a_stub_changes(project, language):
    needs_server(language)
    index = project.write(STUBBED[language]).index(lsp=True)
    assert [use.evidence for use in index.callers("Pump.run").uses] == ["server"]
    project.replace(list(STUBBED[language])[-1], "Pump", "Fan")
    assert index.callers("Pump.run").uses == []
    index.update()
    assert [use.evidence for use in index.callers("Fan.run").uses] == ["server"]


def test_settings_switch_a_server_off(project):
    project.write({**BEYOND_THE_RESOLVER["python"], "impact.toml": "servers = { ty = false }"})
    assert project.index(lsp=True).status().servers[0].state == "off"


def stand_in(folder, monkeypatch, body):
    folder.mkdir(exist_ok=True)
    program = folder / "gopls"
    program.write_text(
        f"#!{sys.executable}\nimport os, sys, time\nopen({str(folder / 'pid')!r}, 'w').write(str(os.getpid()))\n{body}\n"
    )
    program.chmod(0o755)
    monkeypatch.setenv("PATH", f"{folder}{os.pathsep}{os.environ['PATH']}")


@pytest.mark.parametrize(
    ("body", "reason"),
    [
        ("sys.exit(3)", "exited with code 3"),
        ("time.sleep(600)", "no answer for 1 s"),
        ("while True: sys.stderr.write('x' * 9999)", "no answer for 1 s"),
        ("print('Content-Length: 5\\r\\n\\r\\n[1,2]', flush=True); time.sleep(600)", "no answer for 1 s"),
    ],
    ids=["dies", "hangs", "floods", "nonsense"],
)
def test_a_bad_server_costs_only_its_own_edges(project, tmp_path, monkeypatch, body, reason):
    stand_in(tmp_path / "bin", monkeypatch, body)
    monkeypatch.setenv("IMPACT_LSP_TIMEOUT", "1")
    project.write(BEYOND_THE_RESOLVER["go"])
    answer = project.json("Pump", "--lsp", "on")
    assert answer["counts"]["direct"] == 2  # a parameter and a receiver
    assert reason in answer["notes"][0]
    assert project.json("status", "--lsp", "on")["servers"][0]["state"] == "failed"
    with pytest.raises(ProcessLookupError):
        os.kill(int((tmp_path / "bin/pid").read_text()), 0)


def test_a_server_inside_the_repository_is_not_run(project, monkeypatch):
    monkeypatch.setenv("PATH", "")
    stand_in(project.write(BEYOND_THE_RESOLVER["go"]).root / "bin", monkeypatch, "")
    assert "gopls is not on PATH" in project.index(lsp=True).show("Pump.run").notes[0]
    assert not (project.root / "bin/pid").exists()
