"""The diagnostics that real servers have after an edit, and had not before."""

from pathlib import Path

import pytest
from support import needs_server
from test_servers import stand_in

from impact.edits import diagnostics
from impact.edits.workspace import Workspace
from impact.indexer.languages import LANGUAGES

# Each user has an error already, which no edit is to blame for.
PROJECTS = {
    "python": {
        "lib.py": "def area(side: int) -> int:\n    return side\n",
        "use.py": "from lib import area\n\nold: int = 'text'\nnew = area(1)\n",
    },
    "typescript": {
        "lib.ts": "export function area(side: number) { return side; }\n",
        "use.ts": 'import { area } from "./lib";\n\nconst old: number = "text";\narea(1);\n',
        "tsconfig.json": "{}",
    },
    "go": {
        "lib.go": "package m\n\nfunc area(side int) int { return side }\n",
        "use.go": 'package m\n\nvar old int = "text"\nvar fresh = area(1)\n',
        "go.mod": "module example.com/m\n\ngo 1.21\n",
    },
}
NEW_FOLDERS = {
    "python": {"geo/flat.py": "def size(side: str): ...\n", "use.py": "from geo.flat import size\n\n\nsize(1)\n"},
    "typescript": {
        "geo/flat.ts": "export function size(side: string) {}\n",
        "use.ts": 'import { size } from "./geo/flat";\n\n\nsize(1);\n',
    },
    "go": {
        "geo/flat.go": "package geo\n\nfunc Size(side string) int { return 0 }\n",
        "use.go": 'package m\n\nimport "example.com/m/geo"\nvar _ = geo.Size(1)\n',
    },
}


def check(project, files, moves=(), lsp=True):
    workspace = Workspace(project.root, project.root)
    for source, target in moves:
        workspace.move(source, target)
    for path, text in files.items():
        workspace.write(path, text and text.encode())
    found, notes = project.index(lsp=lsp)._ask(lambda snapshot: diagnostics.diagnostics_of(snapshot, workspace))
    return [(each.path, each.line, each.severity) for each in found], notes


@pytest.fixture(params=PROJECTS)
def language(request, project):
    needs_server(request.param)
    project.write(PROJECTS[request.param]).commit()
    return request.param


def test_an_error_in_an_unchanged_user_is_found_and_nothing_is_written(project, language):
    lib, use, *_ = PROJECTS[language]
    assert check(project, {lib: project.read(lib).replace("area", "size")})[0][0][::2] == (use, "error")
    assert project.git("status", "--porcelain", "--ignored") == ""


def test_an_old_error_is_not_new_for_having_shifted_but_its_twin_is(project, language):
    _, use, *_ = PROJECTS[language]
    text = project.read(use)
    twin = text.split("\n")[2].replace("old", "twin")
    assert check(project, {use: text.replace("\n\n", f"\n\n\n{twin}\n\n")}) == ([(use, 4, "error")], [])


def test_a_new_file_in_a_new_folder_is_seen(project, language):
    _, use, *_ = PROJECTS[language]
    assert check(project, NEW_FOLDERS[language]) == ([(use, 4, "error")], [])


def test_a_deleted_file_is_missed_by_its_users(project, language):
    lib, use, *_ = PROJECTS[language]
    found, notes = check(project, {lib: None})
    assert {path for path, _, _ in found} == {use}
    assert notes == []


def test_a_moved_file_keeps_its_old_errors(project, language):
    _, use, *_ = PROJECTS[language]
    assert check(project, {}, [(use, f"re{use}")])[0] == []


def test_relative_imports_work_in_and_to_a_new_file(project):
    project.write({"shop/__init__.py": "", "shop/tax.py": "RATE = 1\n", "shop/use.py": ""}).commit()
    edit = {"shop/new.py": "from .tax import RATE\n", "shop/use.py": "from .new import RATE\nRATE()\n"}
    assert check(project, edit) == ([("shop/use.py", 2, "error")], [])
    assert project.git("status", "--porcelain", "--ignored") == ""


def test_an_old_error_is_not_new_in_another_file(project):
    line = "old: int = 'text'\n"
    assert check(project.write({"a.py": line, "b.py": ""}), {"a.py": "\n", "b.py": line}) == ([], [])


def test_the_users_that_are_checked_are_bounded(project, monkeypatch):
    monkeypatch.setattr(diagnostics, "MOST_FILES", 1)
    project.write({**PROJECTS["python"], "more.py": "from lib import area\n"})
    found, notes = check(project, {"lib.py": "\n"})
    assert found == [("use.py", 1, "error")]
    assert notes == ["ty checked 1 of the 2 files that use the changed ones"]


def test_what_goes_unchecked_is_said(project, tmp_path, monkeypatch):
    project.write(PROJECTS["go"]).index().update()
    edit = {"lib.go": "package m\n"}
    assert check(project, {**edit, "README": "text"}, lsp=False) == (
        [],
        ["no server checks README", "gopls is off, so lib.go went unchecked"],
    )
    stand_in(tmp_path / "bin", monkeypatch, "sys.exit(3)")
    assert check(project, edit)[1] == ["gopls failed, so lib.go and 1 other file went unchecked: it exited with code 3"]
    monkeypatch.setenv("PATH", "")
    assert "gopls is not on PATH, so lib.go went unchecked" in check(project, edit)[1][0]


# The user has an old error on line 3. Line 4 of the new file has one too.
COPIED = {
    "rust": {
        "Cargo.toml": '[package]\nname = "m"\nedition = "2021"\n',
        "src/lib.rs": "mod user;\nmod gone;\npub fn area(side: i32) -> i32 { side }\n",
        "src/user.rs": "use crate::area;\n\nfn old() { old(1); }\nfn fresh() { area(1); }\nuse crate::gone::Gone;\n",
        "src/gone.rs": "pub struct Gone;\n",
    },
    "java": {
        "m/Lib.java": "package m;\nclass Lib { static int area(int side) { return side; } }\n",
        "m/User.java": 'package m;\nclass User {\n  int old = "text";\n  int fresh = Lib.area(1);\n  Gone gone;\n}\n',
        "m/Gone.java": "package m;\nclass Gone {}\n",
    },
    "cpp": {
        "lib.h": "inline int area(int side) { return side; }\n",
        "user.cpp": '#include "lib.h"\n#include "gone.h"\nint old = "text";\nint fresh = area(1);\nGone gone;\n',
        "gone.h": "struct Gone {};\n",
    },
}
EDITS = {
    "rust": {
        "src/lib.rs": "mod user;\nmod added;\npub fn area(side: i32, _: i32) -> i32 { side }\n",
        "src/added.rs": "\n\n\nfn f() { crate::area(); }\n",
        "src/gone.rs": None,
    },
    "java": {
        "m/Lib.java": "package m;\nclass Lib { static int area(int side, int more) { return side; } }\n",
        "n/Added.java": 'package n;\n\nclass Added {\n  public int wrong = "text";\n}\n',
        "m/Gone.java": None,
    },
    "cpp": {
        "lib.h": "inline int area(int side, int) { return side; }\n",
        "added.cpp": '#include "lib.h"\n\n\nint wrong = area();\n',
        "gone.h": "\n",
    },
}


@pytest.mark.parametrize("name", COPIED)
def test_a_server_that_sees_a_copy_checks_changed_new_and_deleted_files(project, name):
    needs_server(name)
    project.write(COPIED[name]).commit()
    found, notes = check(project, EDITS[name])
    errors = {(Path(path).stem.lower(), line) for path, line, severity in found if severity == "error"}
    assert errors == {("user", 4), ("user", 5), ("added", 4)}
    server = LANGUAGES[name].server
    assert notes == [f"{server.name} {server.caveat}"]
    assert project.git("status", "--porcelain", "--ignored") == ""
