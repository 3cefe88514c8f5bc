"""Breaks of type, by real language servers. `marked.py` explains the marks."""

import os
import shutil

import pytest
from marked import GO, RUST, check, judged
from support import POSIX, eventually, needs_server
from test_named_servers import fake
from test_servers import stand_in
from test_watch import watching

from impact.queries.diff.types import checking
from impact.queries.diff.types.messages import quotable

STRICT = {"tsconfig.json": '{"compilerOptions": {"strict": true}}'}
# No rule of ours can judge these, so each break is the server's. The old errors stay no breaks.
BY_LANGUAGE = {
    "python": {
        "lib.py": "def sizes() -> list[«int→str»]:\n    return []\n",
        "use.py": """
            from lib import sizes
            def first() -> int:
                return sizes()[0] !!
            def count() -> int:
                return len(sizes())
            def untyped():
                return sizes() ?!
            old: int = "text"
        """,
    },
    "typescript": {
        **STRICT,
        "lib.ts": 'export const sizes = () => [«1→"a"»];\n',
        "middle.ts": 'import { sizes } from "./lib";\nexport const first = () => sizes()[0];\n',
        "use.ts": 'import { first } from "./middle";\nexport const double = first() * 2; !!\nconst old: number = "";\n',
        "unchecked.ts": '// @ts-nocheck\nimport { sizes } from "./lib";\nexport const all = sizes(); ?!\n',
    },
    "go": {
        **GO,
        "lib.go": "package m\nfunc Sizes() []«int→string» { return nil }\n",
        "use.go": """
            package m
            var first int = Sizes()[0] !!
            var count = len(Sizes())
            var old int = "text"
        """,
    },
    "java": {
        "Lib.java": "class Lib { static java.util.List<«Integer→String»> sizes() { return null; } }\n",
        "User.java": """
            class User {
              int first = Lib.sizes().get(0); !!
              int count = Lib.sizes().size();
              int old = "text";
            }
        """,
    },
    "rust": {
        **RUST,
        "src/lib.rs": "mod user;\npub fn sizes() -> [«u8→bool»; 1] { todo!() }\n",
        "src/user.rs": """
            fn first() -> [u8; 1] { crate::sizes() } !!
            fn count() -> usize { crate::sizes().len() } ?!
            fn old() -> u8 { "text" }
        """,
    },
    "cpp": {
        "lib.h": "inline «int→const char*» size() { return {}; }\n",
        "use.cpp": '#include "lib.h"\nint first = size(); !!\nbool any = size();\nint old = "text";\n',
    },
}
RETYPED = BY_LANGUAGE["python"]


@pytest.mark.parametrize("language", BY_LANGUAGE)
def test_new_errors_are_breaks_and_silence_settles_the_rest(project, language):
    needs_server(language)
    [found] = check(project, BY_LANGUAGE[language], lsp=True).breaks
    assert (found.rule, found.symbol.rpartition("::")[2].removeprefix("Lib.").lower()[:4]) == ("type", "size")
    assert " says: " in found.reason
    assert len(project.git("status", "--porcelain", "--ignored").splitlines()) == 1


def test_every_form_of_a_change_is_checked(project):
    judged(project, RETYPED)
    new = project.read("lib.py")
    project.git("add", "-A")
    project.write({"lib.py": "def sizes() -> list[int]:\n    return [1]\n"})
    index = project.index(lsp=True)
    answers = [index.diff(staged=True)]
    project.git("commit", "-qm", "staged")
    answers.append(index.diff("HEAD^..HEAD"))
    answers.append(index.preview(f"lib.py\n<<<<<<< SEARCH\n{project.read('lib.py')}=======\n{new}>>>>>>> REPLACE\n"))
    assert [[(each.path, each.line) for each in answer.breaks] for answer in answers] == [[("use.py", 3)]] * 3


def test_a_file_that_only_one_version_has(project):
    files = {
        "old.py": "«Sizes = list[int]→»",
        "new.py": "«→Sizes = list[str]»",
        "lib.py": "from «old→new» import Sizes\ndef sizes() -> «Sizes→Sizes | tuple[str]»:\n    return []\n",
        "use.py": "from lib import sizes\ndef first() -> int:\n    return sizes()[0] !!\n",
    }
    check(project, files, lsp=True)


def test_thousands_of_old_errors_that_move_or_read_otherwise_are_not_new(project):
    old = "".join(f"size_{number}: int = Box()\n" for number in range(2000))
    files = {"lib.py": "class «Box→Crate»: ...\n", "use.py": f"from lib import «Box→Crate as Box»\n«→\n\n»{old}"}
    check(project, files, lsp=True)


def test_a_missing_dependency_breaks_nothing_and_hides_what_it_types(project):
    files = {
        "lib.py": "from absent import Plain, Rich\ndef show(text: «Plain→Rich»): ...\ndef pad(size: «float→complex | int»): ...\ndef cut(size: «float→int»): ...\n",
        "use.py": """
            import absent«→, also_absent»
            from lib import cut, show
            def use(size: bool):
                show(size) ?!
                cut(size)
                width = absent.width()
                cut(width) ?!
        """,
    }
    assert all("is not installed" in each.reason for each in check(project, files, lsp=True).unverified)


def test_a_go_file_that_imports_a_missing_dependency_is_checked_with_its_package(project):
    needs_server("go")
    (project.root / "go.sum").write_text(
        "".join(f"example.com/absent v1.0.0{each} h1:{'A' * 43}=\n" for each in ("", "/go.mod"))
    )
    files = {
        "go.mod": GO["go.mod"] + "require example.com/absent v1.0.0\n",
        "a/lib.go": BY_LANGUAGE["go"]["lib.go"],
        "a/lib_test.go": 'package m\nimport _ "example.com/absent"\n',
        "a/use.go": 'package m\nimport "example.com/absent"\nimport _ "os"\nvar _ = absent.X\nvar n int = Sizes()[0] !!\n',
        "b/b.go": 'package b\nimport _ "example.com/m/a"\n',  # so that the test's is the shortest way to the dependency
        "main.go": 'package main\nimport _ "example.com/m/b"\nfunc main() {}\n',
    }
    check(project, files, lsp=True)


def test_a_field_that_a_method_declares_passes_the_change_on(project):
    files = {
        "lib.py": "from typing import Callable\nHook = Callable[[], «int→str»]\n",
        "app.py": """
            from lib import Hook
            class App:
                def __init__(self) -> None:
                    self.hooks: list[
                        Hook
                    ] = []
        """,
        "use.py": "from app import App\ndef run(app: App) -> int:\n    return app.hooks[0]() !!\n",
    }
    check(project, files, lsp=True)


def test_a_message_quotes_no_ignored_file_and_no_folder(project):
    project.write({".gitignore": "local.py\n", "local.py": 'from typing import Final\nKEY: Final = "hunter2"\n'})
    files = {
        "lib.py": "def sign(key: «str→list[int]»): ...\n",
        "use.py": "from lib import sign\nfrom local import KEY\nsign(KEY) !!\n",
    }
    assert "hunter2" not in repr(check(project, files, lsp=True))
    message = """Type 'import("/home/ann/app/row").Row' is not in /home/ann/app/rows.ts: "a" or "b".\nMore"""
    assert quotable(message, ['x = "a"']) == 'Type `Row` is not in rows.ts: "a" or "..."'


def test_only_the_nearest_files_are_checked(project, monkeypatch):
    monkeypatch.setattr(checking, "MOST_FILES", 1)
    user = "from lib import sizes\ndef count() -> int:\n    return len(sizes())"
    diff = check(project, {"lib.py": RETYPED["lib.py"], "a.py": f"{user}\n", "b.py": f"{user} ?!\n"}, lsp=True)
    assert diff.notes == ["ty checked the nearest 1 of the 2 files that could be hit"]


@POSIX
def test_a_change_of_bodies_starts_no_server(project, tmp_path):
    fake(tmp_path, "loads")
    check(
        project,
        {"lib.py": "def size() -> int:\n    return «1→2»\n", "use.py": "from lib import size\nsize()\n"},
        lsp=True,
    )
    assert not (tmp_path / "pids").exists()


@POSIX
@pytest.mark.parametrize(
    "body",
    ["sys.exit(3)", "time.sleep(600)", "while True: sys.stderr.write('x' * 9999)"],
    ids=["dies", "hangs", "floods"],
)
def test_a_bad_server_leaves_its_files_unverified(project, tmp_path, monkeypatch, body):
    stand_in(tmp_path / "bin", monkeypatch, body)
    monkeypatch.setenv("IMPACT_LSP_TIMEOUT", "0.5")
    files = {**GO, "lib.go": "package m\nfunc Pad(«→size int») {}\n", "use.go": "package m\nfunc use() { Pad(«→1») }\n"}
    diff, _ = judged(project, files, lsp=True)
    assert [(each.path, each.line) for each in diff.unverified] == [("lib.go", None), ("use.go", None)]
    assert diff.notes[0].startswith("gopls left 2 files unchecked: it ")


@POSIX
@pytest.mark.parametrize("habit", ["forgets", "lags"])
def test_a_report_that_is_dropped_or_late_is_not_taken_for_the_answer(project, tmp_path, monkeypatch, habit):
    fake(tmp_path, habit)
    monkeypatch.setattr("impact.indexer.servers.session._SILENCE", 0.3)
    monkeypatch.setattr("impact.indexer.servers.checking._SECOND_THOUGHTS", 0.01)
    use = "from lib import sizes\nwrong: list[int] = sizes()\n"
    diff, _ = judged(project, {"lib.py": RETYPED["lib.py"], "use.py": use}, lsp=True)
    assert [each.reason.rpartition(", and ")[2] for each in diff.unverified] == [
        "this had an error before, which may hide a new one"
    ]
    assert not diff.breaks


def test_the_report_says_which_server_would_settle_the_doubts(project, monkeypatch):
    diff, _ = judged(project, BY_LANGUAGE["go"])
    assert diff.notes == ["gopls can settle 2 places in go whose types nothing checked, and is off"]
    monkeypatch.setenv("PATH", os.path.dirname(shutil.which("git")))
    diff = project.index(lsp=True).diff()
    assert diff.verdict == "unverified"
    assert "gopls can settle 2 places" in diff.notes[0] and "impact index --install-servers" in diff.notes[0]


def test_the_report_says_that_rust_analyzer_can_be_installed(project, monkeypatch):
    judged(project, BY_LANGUAGE["rust"])
    monkeypatch.setattr("impact.indexer.languages.rust.server.all_on_path", lambda *_: ())
    assert "impact index --install-servers" in project.index(lsp=True).diff().notes[0]


@POSIX
def test_what_a_hook_has_no_time_for_is_unverified(project, tmp_path, monkeypatch):
    judged(project, BY_LANGUAGE["go"], lsp=False)
    stand_in(tmp_path / "bin", monkeypatch, "time.sleep(600)")
    monkeypatch.setenv("IMPACT_LSP_TIMEOUT", "0.5")
    index = project.index(lsp=True)
    index.update()
    monkeypatch.setenv("IMPACT_LSP_TIMEOUT", "600")
    diff = index.diff_since({"lib.go": project.git("show", "HEAD:lib.go").encode()}, seconds=1)
    assert diff.verdict == "unverified"
    assert diff.notes[0] == "gopls left 2 files unchecked: there was no time left for it"


@POSIX
def test_a_watcher_lends_its_running_server(project, monkeypatch):
    monkeypatch.setenv("IMPACT_LSP", "on")
    judged(project, RETYPED, lsp=True)
    index = project.index()

    def starts_none():
        started = []
        with monkeypatch.context() as patch:
            patch.setattr("impact.queries.diff.types.consulting.converse", lambda *_: started.append(1) or "started")
            return [] if (diff := index.diff()) and started else [diff]

    with watching(project):
        eventually(starts_none)
        assert [(each.path, each.line) for each in starts_none()[0].breaks] == [("use.py", 3)]
        project.replace("use.py", "first() -> int", "first() -> str")
        eventually(lambda: [each.breaks for each in starts_none()] == [[]])
