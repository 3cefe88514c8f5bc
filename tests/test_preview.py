"""`preview`, `apply` and `undo`, from the edit's text to the files."""

import codecs
import json
import os
import random
import subprocess

import msgspec
import pytest
from support import Project

from impact import EditRefused
from impact.cli.editing import EDIT_FORMATS
from impact.edits.formats import FORMATS
from impact.edits.patch import patch_of
from impact.edits.plan import Saved, plan_of, restore
from impact.edits.workspace import Workspace


def replacement(path, old, new):
    return json.dumps({"file_path": path, "old_string": old, "new_string": new})


def whole(path, content):
    return json.dumps({"file_path": path, "content": content})


CURRENCY = replacement("shop/cart.py", "self, *", "self, currency, *")


def test_a_preview_says_what_diff_would_and_keeps_nothing(shop):
    shop.write({"CODEOWNERS": "shop/ @shop\n"}).commit()
    index, tables = shop.index(), shop.tables("symbols", "edges")
    preview = index.preview(CURRENCY)
    assert shop.git("status", "--porcelain") == "" and shop.tables("symbols", "edges") == tables
    assert ("shop/checkout.py", 5) in {(each.path, each.line) for each in preview.breaks} and not preview.applied
    assert index.apply(preview).applied and "currency" in index.show("Cart.total").symbol.signature
    diff = index.diff()
    for field in ("changes", "breaks", "uncertain", "dependents", "entry_points", "tests", "owners"):
        assert getattr(preview, field) == getattr(diff, field)
    assert [each.change for each in index.undo().changes] == ["signature"]
    assert shop.git("status", "--porcelain") == ""


def test_a_missing_import_is_a_break(shop):
    [broken] = shop.index().preview(replacement("shop/report.py", "return 2", "return Cart()")).breaks
    assert (broken.rule, broken.line) == ("missing-import", 3)


def test_an_ignored_file_is_edited_and_not_analysed(shop):
    preview = shop.write({".gitignore": "report.py\n"}).index().apply(replacement("shop/report.py", "2", "3"))
    assert preview.changes == [] and [each.path for each in preview.not_analysed] == ["shop/report.py"]


def test_the_gate_judges_a_preview_anew(shop):
    index = shop.index()
    preview = index.preview(replacement("shop/report.py", "report(row)", "report(row, title)"))
    assert preview.breaks == []
    shop.write({"shop/late.py": "from .report import report\n\nreport(1)\n"})
    with pytest.raises(EditRefused, match="breaks 1 use") as refusal:
        index.apply(preview, fail_on_breaks=True)
    assert [(each.path, each.line) for each in refusal.value.places] == [("shop/late.py", 3)]


@pytest.mark.parametrize(
    ("path", "before", "after", "is_refused"),
    [
        ("a.py", "x = 1\n", "x = (1\n", True),
        ("a.py", "def f():\n    pass\n", "def f():\npass\n", True),
        ("a.py", "def f(a): ...\n", "def f(a=1, b): ...\n", True),
        ("a.py", "x = 1\n", "type Pair[T] = tuple[T, T]\n", False),
        ("a.py", "x = (1\n", "x = (2\n", False),
        ("a.ts", "let x = 1\n", "let x = {\n", True),
        ("a.ts", "let x = {\n", "let y = {\n", False),
        ("a.go", None, "package a\nfunc f( {\n", True),
        ("pyproject.toml", "a = 1\n", "a = \n", True),
        ("notes.txt", "a\n", "(\n", False),
    ],
)
def test_a_new_syntax_error_needs_force(project, path, before, after, is_refused):
    index = project.write({path: before} if before else {}).index()
    preview = index.preview(whole(path, after))
    assert [each.path for each in preview.syntax_errors] == [path] * is_refused
    if is_refused:
        with pytest.raises(EditRefused, match="syntax error"):
            index.apply(preview)
    assert index.apply(preview, force=is_refused).applied and project.read(path) == after


def test_undo_refuses_after_a_change_and_an_empty_edit_leaves_it_be(shop):
    index = shop.index()
    index.apply(CURRENCY)
    edited = shop.read("shop/cart.py")
    assert not index.apply(whole("shop/cart.py", edited)).applied
    shop.write({"shop/cart.py": edited + "# mine\n"})
    with pytest.raises(EditRefused, match=r"cart\.py has changed since"):
        index.undo()
    shop.write({"shop/cart.py": edited}).index().undo()
    assert "currency" not in shop.read("shop/cart.py")


def test_undo_takes_back_an_edit_that_broke_the_settings(shop):
    shop.index().apply(whole("impact.toml", "nonsense = 1\n"))
    undone = shop.index().undo()
    assert "nothing was analysed" in undone.notes[0] and not (shop.root / "impact.toml").exists()
    assert (undone.verdict, [each.path for each in undone.unverified]) == ("unverified", ["impact.toml"])


def test_the_gate_for_unverified_stops_doubts_and_breaks_and_lets_a_clean_edit_pass(shop):
    index, cart = shop.write({"shop/notes.py": "A = 1\n"}).index(), shop.read("shop/cart.py")
    too_large = whole("shop/notes.py", "A = 1\n" + "# 0123456789\n" * 500_000)
    with pytest.raises(EditRefused, match="leaves 1 place unverified") as refusal:
        index.apply(too_large, fail_on_unverified=True)
    assert [each.path for each in refusal.value.places] == ["shop/notes.py"]
    with pytest.raises(EditRefused, match="the edit breaks"):
        index.apply(CURRENCY, fail_on_unverified=True)
    assert (shop.read("shop/notes.py"), shop.read("shop/cart.py")) == ("A = 1\n", cart)
    assert index.apply(whole("shop/notes.py", "A = 1\nB = 2\n"), fail_on_unverified=True).applied


@pytest.mark.parametrize(
    "saved",
    [
        lambda text: text.replace("\n", "\r\n").encode(),
        lambda text: text.encode("utf-8-sig"),
        lambda text: text.replace("\n", "\r\n").encode("utf-16"),
        lambda text: codecs.BOM_UTF16_BE + text.encode("utf-16-be"),
    ],
)
def test_files_and_edits_as_people_save_them(project, saved):
    text, patch = "a = 'é'\nb = 1\nc = 2", "--- a/{0}\n+++ b/{0}\n@@ -1,2 +1,2 @@\n a = 'é'\n-b = 1\n+b = 'ü'\n"
    index = project.write({"plain.py": text, "odd.py": saved(text)}).index()
    plan = json.dumps(msgspec.to_builtins(index.preview(patch.format("odd.py"))), indent=1)
    index.apply(saved(plan))
    index.apply(saved(patch.format("plain.py")))
    text = text.replace("1", "'ü'")
    assert [(project.root / each).read_bytes() for each in ("plain.py", "odd.py")] == [text.encode(), saved(text)]


def test_no_path_leads_out_or_into_git(tmp_path):
    project = Project(tmp_path / "repo", git=False)
    project.git("init", "-q", "--separate-git-dir", "store")
    (project.root / "out").symlink_to(tmp_path)
    (project.root / "config").symlink_to("store/config")
    (project.root / "loop").symlink_to("loop")
    outside = ["../x.py", str(tmp_path / "x.py"), "a/../../x.py", "..\\x.py", "out/x.py", "loop", "", ".", "a\0b"]
    in_git = [".git", ".GIT/x", "a/.git/x", ".git./x", "GIT~1/x", ".g\u200cit/x", ".git:s/x", "store/hooks/x", "config"]
    index = project.write({"a.py": "a = 1\nb = 1\n", ".gitignore": "store\n"}).index()
    for path in (*outside, *in_git):
        with pytest.raises(EditRefused):
            index.apply(whole(path, "x"))
        with pytest.raises(EditRefused):
            index.apply(PLAN_1.replace('"new/b.py"', json.dumps(path)))
    assert index.apply(PLAN_1).applied
    assert not (tmp_path / "x.py").exists()


def test_a_link_is_edited_through_and_never_deleted(shop):
    (shop.root / "link.py").symlink_to("shop/report.py")
    shop.index().apply(replacement("link.py", "return 2", "return 3"))
    assert (shop.root / "link.py").is_symlink() and "return 3" in shop.read("shop/report.py")
    with pytest.raises(EditRefused, match="link"):
        shop.index().apply("*** Begin Patch\n*** Delete File: link.py\n*** End Patch\n")


def test_two_spellings_of_one_file(project):
    """A hard link is what a file system that ignores case would show."""
    project.write({"a.py": ""})
    if not (project.root / "A.py").exists():
        os.link(project.root / "a.py", project.root / "A.py")
    with pytest.raises(EditRefused, match="are one file"):
        Workspace(project.root, project.root).move("a.py", "A.py")


@pytest.mark.parametrize(
    ("typed", "meant", "warnings"),
    [
        ("cart.py", "shop/cart.py", 0),
        ("shop/cart.py", "shop/cart.py", 0),
        ("tests/new.py", "tests/new.py", 0),
        ("new/x.py", "shop/new/x.py", 0),
        ("./setup.py", "shop/setup.py", 0),
        ("setup.py", "setup.py", 1),
        ("api.py", "shop/api.py", 1),
    ],
)
def test_a_path_from_a_sub_folder(shop, typed, meant, warnings):
    workspace = Workspace(shop.write({"api.py": "", "setup.py": ""}).root, shop.root / "shop")
    assert (workspace.locate(typed), len(workspace.warnings)) == (meant, warnings)


PLAN_1 = """{"schema": 1, "plan": {"format": 1, "files": [
  {"path": "new/b.py", "before": null, "after": "fe9c2dadb34bee2ae03fc8fe25e26c64ce2f572a53a127db5d6e73899b64fc11", "origin": "a.py", "splices": [[6, 12, "YiA9IDIK"]]},
  {"path": "a.py", "before": "0acbc55d58bb8d1e577886b967e86dce3ab95ba59fc411bc9c91d60d4928ad41", "after": null, "origin": null, "splices": []}]}}"""


def test_a_plan_of_format_1(project):
    index = project.write({"a.py": "a = 1\nb = 1\n"}).index()
    for plan, cause in [
        (PLAN_1.replace('"format": 1, "files"', '"format": 2, "other"'), "format 2.*upgrade"),
        (PLAN_1.replace("YiA9IDIK", "YiA9IDMK"), "damaged"),
        (PLAN_1.replace("[6, 12", "[6, 99"), "damaged"),
        (PLAN_1.replace('"origin": "a.py"', '"origin": "../a.py"'), "damaged"),
        (PLAN_1.replace("[]", "7"), "damaged"),
        (PLAN_1[:150], "damaged"),
    ]:
        with pytest.raises(EditRefused, match=cause):
            index.apply(plan)
    [file] = index.apply(PLAN_1).files
    assert (file.change, file.previous_path, project.read("new/b.py")) == ("moved", "a.py", "a = 1\nb = 2\n")


def test_git_and_the_plan_reproduce_any_edit(project):
    chance = random.Random(6)

    def content():
        lines = [b"same\n", b"\n", b"crlf\r\n", b"\x0c\n", *(b"%d\n" % n for n in range(40))]
        chosen = [line for line in lines * chance.randint(0, 2) if chance.random() < 0.9]
        return chance.choice([b"", codecs.BOM_UTF8]) + b"".join(chosen) + chance.choice([b"", b"end"])

    project.write({f"é {n}.txt": content() for n in range(120)})
    workspace, again = Workspace(project.root, project.root), Workspace(project.root, project.root)
    for n in range(120):
        path = f"é {n}.txt" if n % 5 else f"new/{n}.txt"
        if n % 10 == 0:
            workspace.move(f"é {n}.txt", path)
        workspace.write(path, content() if n % 7 else None)
    restore(again, Saved(plan_of(workspace)))
    expected = {path: workspace.after[path] for path in workspace.changed()}
    assert again.after == expected
    subprocess.run(
        ["git", "apply", "--whitespace=nowarn"], cwd=project.root, input=patch_of(workspace)[0].encode(), check=True
    )
    assert {path: Workspace(project.root, project.root).read(path) for path in expected} == expected


def test_a_large_edit_gives_a_small_plan(project):
    lines = [b"line %d\n" % n for n in range(100_000)]
    workspace = Workspace(project.write({"big.txt": b"".join(lines)}).root, project.root)
    lines[::100] = [b"changed\n"] * 1000
    workspace.write("big.txt", b"".join(lines))
    assert [data for *_, data in plan_of(workspace).files[0].splices] == [b"changed\n"] * 1000


def test_the_commands(shop):
    shop.commit()
    assert set(EDIT_FORMATS) == set(FORMATS)
    printed = shop.run("preview", "--fail-on", "breaks", input=CURRENCY, code=1, folder="tests").stdout
    assert "shop/checkout.py:5" in printed and "Would change 1 file (+1 -1)" in printed
    subprocess.run(["git", "apply", "--check"], cwd=shop.root, input=printed.encode(), check=True)
    refusal = shop.json("apply", "--fail-on", "breaks", input=printed, code=5)
    assert "shop/checkout.py" in {each["path"] for each in refusal["places"]}
    plan = shop.run("signature", "Cart.total", "--add", "currency: str", "--value", "'EUR'", "--json").stdout
    assert shop.git("status", "--porcelain") == ""
    assert shop.json("apply", "--fail-on", "breaks", input=plan)["applied"] and "EUR" in shop.read("shop/checkout.py")
    assert "has changed since the plan" in shop.run("apply", input=plan, code=5).stderr
    shop.run("rename", "place_order", "buy", "--apply")
    assert "buy(Cart())" in shop.read("shop/api.py")
    assert "needs one value" in shop.run("signature", "buy", "--add", "x", code=2).stderr


def test_the_printed_diff_stays_text(project):
    done = project.run("preview", input=whole("a.txt", "\x1b]0;title\x07\n##[error]x\n\ttab\n"))
    assert done.stdout.endswith("+?]0;title?\n+##?error]x\n+\ttab\n") and "will not apply" in done.stderr


@pytest.mark.skipif(not os.path.exists("/dev/zero"), reason="needs an endless file")
def test_an_endless_edit_is_refused_before_any_work(shop):
    assert "larger than 20 MB" in shop.run("apply", "/dev/zero", code=5, timeout=30).stderr
    assert not shop.index().is_ready


def test_a_refactoring_first_lets_the_server_answer(shop):
    index = shop.index(lsp=True)
    index.update()
    shop.write({"shop/late.py": "def late(thing):\n    return thing.total()\n"})
    assert sum(each.waiting for each in index.status().servers) > 0
    index.rewrite("return 2", "return 3")
    assert sum(each.waiting for each in index.status().servers) == 0
