"""An edit quotes no ignored file, takes no file out of git, and mixes no encodings."""

import json

import pytest

from impact import EditRefused

SECRET = {".gitignore": ".env\nlib/\n", ".env": "DEBUG=1\nKEY=FAKE_SECRET\n", "a.py": "def f(): pass\n"}


def replacing(path, old, new):
    return json.dumps({"file_path": path, "old_string": old, "new_string": new})


@pytest.mark.parametrize(
    "edit",
    [
        replacing(".env", "KEY=other", "KEY=x"),
        replacing(".env", "KEY=", "API_KEY="),
        json.dumps({"file_path": ".env", "content": "DEBUG=0\n"}),
        "*** Begin Patch\n*** Delete File: .env\n*** End Patch\n",
        "diff --git a/.env b/copy.txt\nsimilarity index 100%\ncopy from .env\ncopy to copy.txt\n",
        "diff --git a/.env b/moved.txt\nsimilarity index 100%\nrename from .env\nrename to moved.txt\n",
    ],
)
@pytest.mark.parametrize("has_git", [True, False])
def test_an_ignored_file_is_not_quoted(project, edit, has_git):
    if not has_git:
        (project.root / ".git").rename(project.root.parent / "elsewhere")
    try:
        said = repr(project.write(SECRET).index().preview(edit))
    except EditRefused as refusal:
        said = repr((refusal, refusal.places))
    assert "git ignores" in said and "FAKE_SECRET" not in said


def test_an_ignored_file_is_written_by_its_edit_and_not_by_a_plan(project):
    index, edit = project.write(SECRET).index(), replacing(".env", "KEY=", "API_KEY=")
    with pytest.raises(EditRefused, match="apply the edit itself"):
        index.apply(index.preview(edit))
    assert "FAKE_SECRET" not in repr(index.apply(edit))
    assert project.read(".env") == "DEBUG=1\nAPI_KEY=FAKE_SECRET\n"


def test_a_tracked_file_that_a_pattern_matches_is_edited(project):
    project.write(SECRET).git("add", "-f", ".env")
    assert project.index().apply(replacing(".env", "DEBUG=1", "DEBUG=0")).diff.count("DEBUG") == 2


@pytest.mark.parametrize("has_git", [True, False])
@pytest.mark.parametrize(
    "edit", [replacing(".env", "=1", "=0"), "*** Begin Patch\n*** Delete File: .env\n*** End Patch\n"]
)
def test_undo_does_not_quote_an_ignored_file(project, edit, has_git):
    if not has_git:
        (project.root / ".git").rename(project.root.parent / "elsewhere")
    index = project.write(SECRET).index()
    index.apply(edit)
    assert "FAKE_SECRET" not in repr(index.undo())
    assert project.read(".env") == SECRET[".env"]


def test_no_move_takes_a_file_out_of_git(project):
    index = project.write(SECRET).index()
    plan = index.rename("a.py", "build/a.py")
    project.write({".git/info/exclude": "build/\n"})
    diff = "diff --git a/a.py b/lib/a.py\nsimilarity index 100%\nrename from a.py\nrename to lib/a.py\n"
    for move in (lambda: index.rename("a.py", "lib/deep/"), lambda: index.preview(diff), lambda: index.apply(plan)):
        with pytest.raises(EditRefused, match=r"the next commit would lose a\.py"):
            move()


@pytest.mark.parametrize("encoding", ["cp1252", "cp932", "gbk", "euc-kr"])
def test_refactorings_land_after_text_in_a_legacy_encoding(project, encoding):
    words = "é… ß†‡" if encoding == "cp1252" else "合計金額、日本"
    code = f'function sum(a, b) {{ return a }}\nconst row = ["{words}", sum("{words}", 2)]\n'
    index = project.write({"a.js": code.encode(encoding)}).index()
    index.apply(index.rename("sum", "add"))
    index.apply(index.signature("add", order=["b", "a"]))
    index.apply(index.rewrite("add($B, $A)", "add($B, [$A])", calls_of="add"))
    expected = f'function add(b, a) {{ return a }}\nconst row = ["{words}", add(2, ["{words}"])]\n'
    assert (project.root / "a.js").read_bytes() == expected.encode(encoding)


def test_a_mention_is_not_the_second_byte_of_a_character(project):
    index = project.write({"a.py": "class A: pass\n", "notes.txt": "ア、 A\n".encode("cp932")}).index()
    index.apply(index.rename("a.py::A", "B", mentions=True))
    assert (project.root / "notes.txt").read_bytes() == "ア、 B\n".encode("cp932")


def test_encodings_are_not_mixed(project):
    project.write({"a.js": "// é\nfunction f() {}\nf()\n".encode("latin-1"), "b.txt": "é\ntea\n"})
    index = project.index()
    with pytest.raises(EditRefused, match="cannot be known to hold"):
        index.signature("f", add=[("unit", '"€"')])
    with pytest.raises(EditRefused, match="cannot be known to hold"):
        index.preview(json.dumps({"file_path": "a.js", "content": "// \ufffd\nfunction f() {}\n"}))
    with pytest.raises(EditRefused, match="is UTF-8, and the new text is not"):
        index.preview(b"--- a/b.txt\n+++ b/b.txt\n@@ -2 +2 @@\n-tea\n+th\xe9\n")
