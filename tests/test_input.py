"""Files as people save them, broken files, and the places where a repository may be."""

import os
import unicodedata

import pytest
from support import Project

import impact
from impact.indexer.languages.base import parsing
from impact.indexer.sources import extraction

CLEAN = {
    "a.py": "# café\ndef größe():\n    return 'é'\n\n\ndef main():\n    größe()\n",
    "a.ts": "// café\nexport function größe() {\n    return 1;\n}\nexport const main = () => größe();\n",
    "a.go": "package a\n\n// café\nfunc größe() {\n}\n\nfunc main() {\n    größe()\n}\n",
}
SAVED = {
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "cr": lambda text: text.replace("\n", "\r").encode(),
    "bom": lambda text: text.encode("utf-8-sig"),
    "utf-16": lambda text: text.encode("utf-16"),
    "tabs": lambda text: text.replace("    ", "\t").encode(),
    "no final newline": lambda text: text.rstrip().encode(),
    "decomposed": lambda text: unicodedata.normalize("NFD", text).encode(),
}


@pytest.mark.parametrize("form", SAVED)
def test_files_as_people_save_them(tmp_path, form):
    expected = Project(tmp_path / "clean").write(CLEAN).edges()
    assert len(expected) == 3
    saved = Project(tmp_path / "saved").write({path: SAVED[form](text) for path, text in CLEAN.items()})
    assert saved.edges() == expected
    assert saved.index().status().problems == []


def test_a_coding_line(project):
    project.write({"a.py": CLEAN["a.py"].replace("# café", "# -*- coding: latin-1 -*-").encode("latin-1")})
    assert [use.text for use in project.index().callers("größe").uses] == ["größe()"]


@pytest.mark.parametrize("on_disk", ["NFC", "NFD"])
@pytest.mark.parametrize("typed", ["NFC", "NFD"])
def test_spaces_and_accents_in_paths_and_names(project, on_disk, typed):
    project.write({unicodedata.normalize(on_disk, "my dir/café.py"): CLEAN["a.py"]})
    for text in ("größe", "my dir/café.py::größe", "my dir/café.py:3"):
        assert project.users(unicodedata.normalize(typed, text)) == {"main"}


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("a.py", "def target(): pass\ndef before(): target()\ndef broken(:\n    x = [(1,\ndef after(): target()\n"),
        (
            "a.ts",
            "function target() {}\nfunction before() { target() }\nfunction broken( {\n  [(1,\nfunction after() { target() }\n",
        ),
        (
            "a.go",
            "package a\nfunc target() {}\nfunc before() { target() }\nfunc broken( {\n  [(1,\nfunc after() { target() }\n",
        ),
        (
            "a.py",
            "def target(): pass\n<<<<<<< HEAD\ndef before(): target()\n=======\ndef after(): target()\n>>>>>>> other\n",
        ),
    ],
    ids=["python", "typescript", "go", "conflict"],
)
def test_a_broken_file_keeps_what_can_be_read(project, path, text):
    assert project.write({path: text}).users("target") == {"before", "after"}
    [problem] = project.index().status().problems
    assert problem.path == path
    assert ("conflict markers" if "<<<" in text else "syntax error") in problem.reason


def test_files_past_the_limits_are_skipped_by_name(project, tmp_path):
    (tmp_path / "outside.py").write_text("def secret(): pass\n")
    project.write(
        {
            "good.py": "def f(): pass\ndef g(): f()\n",
            "big.py": "x = 1\n" * 1_000_000,
            "binary.py": b"\x7fELF\0\0\0",
            "bundle.js": "function a(){b()};" * 1000,
            "App.astro": "<script>f()</script>",
            "codec.py": "# coding: klingon\n",
            "deep.py": "f(" * 5000 + "\n" * 100 + ")" * 5000,
            os.fsdecode(b"caf\xe9.py"): "x = 1\n",
        }
    )
    (project.root / "link.py").symlink_to(tmp_path / "outside.py")
    reasons = {each.path: each.reason for each in project.index().status().skipped}
    assert reasons.pop("codec.py").startswith("its encoding is not known")
    assert reasons == {
        "App.astro": ".astro files are not read",
        "big.py": "it is larger than 5 MB",
        "binary.py": "it is binary",
        "bundle.js": "it is minified",
        "caf\ufffd.py": "its name is not UTF-8",
        "deep.py": "it is nested too deeply",
        "link.py": "it is a symbolic link",
    }
    assert project.users("f") == {"g"}
    assert project.index().update().parsed == ()


def test_a_file_that_kills_or_stalls_its_parser_costs_only_itself(project, monkeypatch):
    extract = extraction.extract
    monkeypatch.setattr(
        extraction, "extract", lambda path, *rest: os._exit(1) if path == "fatal.py" else extract(path, *rest)
    )
    monkeypatch.setattr(parsing, "SLOWEST_PARSE", 0)
    project.write({"fatal.py": "", "slow.py": "x = 1\n" * 20_000, "good.py": "def f(): pass\ndef g(): f()\n"})
    assert [(each.path, each.reason) for each in project.index().status().skipped] == [
        ("fatal.py", "it crashes the parser"),
        ("slow.py", "it takes more than 0 s to parse"),
    ]
    assert project.users("f") == {"g"}


def test_cycles_of_imports_and_bases_end(project):
    project.write(
        {
            "a.py": "from b import *\nfrom b import x, B\nclass A(B):\n    def m(self): x.y(); self.n()\n",
            "b.py": "from a import *\nfrom a import x, A\nclass B(A):\n    def n(self): pass\n",
        }
    )
    assert project.users("B.n") == {"A.m"}


def test_a_folder_without_git(tmp_path):
    project = Project(tmp_path / "plain", git=False)
    project.write(
        {"pyproject.toml": "", ".gitignore": "build/\n", "pkg/a.py": CLEAN["a.py"], "build/a.py": CLEAN["a.py"]}
    )
    project.write({"env/pyvenv.cfg": "", "env/a.py": CLEAN["a.py"], "node_modules/x/a.ts": CLEAN["a.ts"]})
    before = set(project.root.rglob("*"))
    assert project.json("größe", folder="pkg")["symbol"]["path"] == "pkg/a.py"
    assert set(project.root.rglob("*")) == before


def test_an_empty_repository(project):
    assert project.json("status")["files"] == 0
    assert project.run("export").stdout == ""
    project.run("anything", code=4)


def test_a_linked_worktree_has_its_own_index(shop, tmp_path):
    shop.commit()
    shop.git("worktree", "add", "-q", str(tmp_path / "linked"))
    linked = Project(tmp_path / "linked", git=False)
    linked.replace("shop/checkout.py", "cart.total()", "0")
    assert "place_order" in shop.users("Cart.total")
    assert "place_order" not in linked.users("Cart.total")


def test_a_submodule(project, tmp_path):
    Project(tmp_path / "library").write({"core.py": "def start(): pass\n"}).commit()
    project.git("submodule", "add", "-q", str(tmp_path / "library"), "library")
    project.write({"main.py": "from library.core import start\nstart()\n"})
    assert project.users("start") == {"main.py"}
    assert impact.Index(project.root / "library").show("start").symbol.id == "core.py::start"


def test_a_read_only_checkout_is_indexed_in_the_cache(shop, monkeypatch):
    """Root may write anywhere, so the system's refusal is stood in for."""
    monkeypatch.setattr(os, "access", lambda path, mode: not (mode == os.W_OK and str(path).startswith(str(shop.root))))
    assert shop.index().status().index.startswith(os.environ["XDG_CACHE_HOME"])
    assert not (shop.root / ".git/impact").exists()


def test_the_folder_of_the_index_can_be_chosen(shop, tmp_path, monkeypatch):
    monkeypatch.setenv("IMPACT_DIR", str(tmp_path / "elsewhere"))
    assert shop.index().status().index == str(tmp_path / "elsewhere/index.duckdb")
