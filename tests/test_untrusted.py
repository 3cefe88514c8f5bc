"""A repository whose every setting points outside it, and whose text is full of escape sequences."""

import json
import os
import re

import pytest
from support import POSIX, Project

pytestmark = POSIX

AUDIT = """
import os, sys

log = os.open(os.environ["AUDIT_LOG"], os.O_WRONLY | os.O_APPEND | os.O_CREAT)

def note(event, arguments):
    if event in ("open", "os.scandir", "os.listdir") and not isinstance(arguments[0], int | None):
        os.write(log, os.fsencode(f"read {os.path.realpath(os.fsdecode(arguments[0]))}\\n"))
    elif event in ("subprocess.Popen", "os.exec", "os.system"):
        os.write(log, os.fsencode(f"ran {arguments[0]}\\n"))

sys.addaudithook(note)
"""
ESCAPES = "\x1b[2J\x1b]0;title\x07\x9b\u202e"
COMMANDS = [
    ["index", "--full"],
    ["status"],
    ["f"],
    ["callers", "f"],
    ["callees", "g"],
    ["why", "g", "f"],
    ["find", "*"],
    ["tests", "f", "--runner", "pytest"],
    ["tests", "--diff", "--runner", "vitest"],
    ["export", "--format", "dot"],
    ["diff"],
    ["diff", "--format", "markdown"],
    ["context", "f"],
    ["outline", "g", "--body"],
    ["grep", "secret|title"],
    ["rename", "plain", "other"],
    ["unused"],
    ["hotspots"],
    ["cycles"],
    ["sql", "FROM symbols"],
    ["view", "f", "--format", "mermaid"],
    ["view", "--diff", "--format", "dot"],
]


@pytest.fixture
def hostile(project, tmp_path):
    outside = Project(tmp_path / "outside", git=False).write(
        dict.fromkeys(["lib.py", "lib.ts", "lib.h", "lib.rs", "Cargo.toml", "tsconfig.json", "any"], "secret\n")
    )
    command = ["./cc", "-I../outside", "-include", "../outside/lib.h", "@../outside/any", "a.c"]
    project.write(
        {
            f"a{ESCAPES}.py": f"import lib\ndef f(x='{ESCAPES}'): pass\ndef g(): f('{ESCAPES}')\n",
            f"test_{ESCAPES}.py": f"def test_it(): f('{ESCAPES}')\n",
            "a.test.ts": f"import '../outside/lib'; import 'lib';\nit('{ESCAPES}', () => {{}});\n",
            "b.py": f"def plain(): plain('{ESCAPES}')\n",
            "a.c": '#include "../outside/lib.h"\n#include <lib.h>\n',
            "src/lib.rs": '#[path = "../../outside/lib.rs"] mod lib;\ninclude!("../../outside/lib.rs");\n',
            "pyproject.toml": '[tool.pytest.ini_options]\npythonpath = ["../outside"]\n[tool.impact]\nsource_roots = ["link"]\n',
            "tsconfig.json": '{"extends": "../outside/tsconfig.json", "compilerOptions": {"baseUrl": "../outside"}}',
            "package.json": '{"workspaces": ["../outside"], "main": "../outside/lib.ts"}',
            "Cargo.toml": '[package]\nname = "a"\n[dependencies]\nlib = { path = "../outside" }\n',
            "go.mod": "module a\nreplace lib => ../outside\n",
            "compile_commands.json": json.dumps([{"directory": ".", "file": "a.c", "arguments": command}]),
            ".gitattributes": "* filter=run diff=run\n",
            ".gitmodules": '[submodule "link"]\npath = link\nurl = ../outside\nupdate = !touch ran\n',
        }
    )
    (project.root / "link").symlink_to(outside.root)
    for name in ("impact.toml", "CODEOWNERS", "setup.cfg", "pom.xml"):
        (project.root / name).symlink_to(outside.root / "any")
    project.commit()
    project.replace(f"a{ESCAPES}.py", "f(x=", "f(more, other, x=")
    return project


def test_no_command_leaves_the_repository_runs_a_program_or_passes_on_an_escape(hostile, tmp_path):
    (tmp_path / "sitecustomize.py").write_text(AUDIT)
    environment = os.environ | {"PYTHONPATH": str(tmp_path), "AUDIT_LOG": str(log := tmp_path / "log")}
    before = hostile.git("status", "--porcelain", "--ignored")
    for command in COMMANDS:
        done = hostile.run(*command, env=environment)
        assert not re.search("[\x1b\x07\x9b\u202e]|\\bsecret\n", done.stdout + done.stderr), command
    events = set(log.read_text().splitlines())
    assert f"read {hostile.root}/a.c" in events
    assert {each for each in events if each.startswith(("ran", f"read {tmp_path}/outside"))} == {"ran git"}
    assert hostile.git("status", "--porcelain", "--ignored") == before


def test_a_committed_bare_repository_does_not_choose_the_root(project, tmp_path):
    Project(tmp_path / "outside", git=False).write({"a.py": "def secret(): pass\n"})
    config = f"[core]\nrepositoryformatversion = 0\nbare = false\nworktree = {tmp_path}/outside\n"
    project.write(
        {"bare/HEAD": "ref: refs/heads/main\n", "bare/config": config, "bare/refs/a": "", "bare/objects/a": ""}
    )
    assert project.json("status", folder="bare")["root"] == str(project.root)
    assert not (project.root / "bare/impact").exists()
