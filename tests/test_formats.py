import codecs
import json

import pytest

from impact.edits.errors import EditRefused
from impact.edits.formats import read_edit
from impact.edits.workspace import Workspace
from impact.queries.outline import content_tag

PAY = "import os\n\n\ndef total(items):\n    net = sum(items)\n    return net\n\n\ndef tax(net):\n    rate = 'low'\n    return net\n"
ROUNDED = PAY.replace("sum(items)", "round(sum(items))")
MARK = "# ... existing code ...\n"


def block(old, new, path="pay.py"):
    return f"{path}\n```python\n<<<<<<< SEARCH\n{old}=======\n{new}>>>>>>> REPLACE\n```\n"


def patch(body):
    return f"*** Begin Patch\n{body}*** End Patch\n"


def numbered(body, text=PAY, path="pay.py"):
    return f"[{path}#{content_tag(text)}]\n{body}"


def replacement(old, new, **more):
    return json.dumps({"file_path": "pay.py", "old_string": old, "new_string": new, **more})


@pytest.fixture
def edited(project):
    project.write({"pay.py": PAY})

    def edited(text, path=None):
        workspace = Workspace(project.root, project.root)
        read_edit(workspace, text, None, path)
        return workspace

    return edited


def refusal(edited, text, path=None):
    with pytest.raises(EditRefused) as raised:
        edited(text, path)
    return str(raised.value), [each.line for each in raised.value.places]


ROWS = " def total(items):\n-    net = sum(items)\n+    net = round(sum(items))\n     return net\n"
ROUNDINGS = [
    f"--- a/pay.py\n+++ b/pay.py\n@@ -4,3 +4,3 @@\n{ROWS}",
    f"Here it is:\n```diff\n--- pay.py\n+++ pay.py\n@@ -90,1 +7,20 @@\n{ROWS}```\n- It now rounds.\n",
    f"@@ ... @@\n{ROWS}",
    patch(f"*** Update File: pay.py\n@@\n{ROWS}"),
    json.dumps({"tool_name": "apply_patch", "tool_input": {"command": patch(f"*** Update File: pay.py\n{ROWS}")}}),
    replacement("sum(items)\n    return", "round(sum(items))\n    return"),
    json.dumps({"tool_name": "Edit", "tool_input": {"path": "pay.py", "old_string": "sum(items)", "new_string": "round(sum(items))"}}),
    json.dumps({"file_path": "pay.py", "replace_blocks": [{"old_str": "sum(items)", "new_str": "round(sum(items))"}]}),
    block("    net = sum(items)\n    return net\n", "    net = round(sum(items))\n    return net\n"),
    f"{MARK}def total(items):\n    net = round(sum(items))\n    return net\n{MARK}",
]  # fmt: skip
SAVINGS = {
    "plain": str.encode,
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "mixed": lambda text: text.replace(":\n", ":\r\n").encode(),
    "unended": lambda text: codecs.BOM_UTF8 + text[:-1].encode(),
    "utf-16": lambda text: text.encode("utf-16"),
    "latin-1": lambda text: text.replace("low", "løw").encode("latin-1"),
}


@pytest.mark.parametrize("saving", SAVINGS)
def test_every_format_keeps_every_other_byte(project, edited, saving):
    saved = SAVINGS[saving]
    project.write({"pay.py": saved(PAY)})
    for edit in ROUNDINGS:
        for text in (edit, edit.replace("\n", "\r\n")):
            workspace = edited(text, "pay.py")
            assert (workspace.after, workspace.warnings) == ({"pay.py": saved(ROUNDED)}, []), text


def test_what_git_writes_gives_what_git_has(project, edited):
    moved = "".join(f"line {number}\n" for number in range(20))
    before = {"gone": "a\n", "old name": moved, "ends": b"a\r\nb\nc", "open": "a\n", "sql": "-- a\nb\n", "bom": "a\n"}
    after = {"gone": None, "old name": None, 'né "w"': f"{moved}z\n", "ends": b"a\nb\r\nc\r\n", "open": "a\nb"}
    after |= {"sql": "++ a\nb\n", "empty file": "", "sub/dos": b"x\r\ny", "bom": "\ufeffa\n"}
    project.write(before).commit()
    project.write(after).commit()
    project.git("diff", "-M", "HEAD^", "HEAD", f"--output={project.root}/.git/change")
    project.git("checkout", "-q", "HEAD^")
    workspace = edited((project.root / ".git/change").read_bytes().decode())
    assert workspace.after == {path: each.encode() if isinstance(each, str) else each for path, each in after.items()}
    assert (workspace.origins, workspace.warnings) == ({'né "w"': "old name"}, [])


def test_a_diff_does_not_delete_lines_that_it_has_not_seen(edited):
    assert "does not know" in refusal(edited, "--- a/pay.py\n+++ /dev/null\n@@ -1 +0,0 @@\n-import os\n")[0]
    assert "there already" in refusal(edited, "--- /dev/null\n+++ b/pay.py\n@@ -0,0 +1 @@\n+x\n")[0]


def test_codex_adds_moves_deletes_and_follows_headings(project, edited):
    project.write({"old.py": "x\n"})
    update = "*** Update File: pay.py\n*** Move to: a/b.py\n@@ def tax(net):\n-    return net\n+    return 0\n"
    workspace = edited(patch(f"*** Add File: new.py\n+a\n*** Delete File: old.py\n{update}"))
    moved = PAY.removesuffix("net\n").encode() + b"0\n"
    assert workspace.after == {"new.py": b"a\n", "old.py": None, "pay.py": None, "a/b.py": moved}
    at_end = edited(patch("*** Update File: pay.py\n-    return net\n+    return 0\n*** End of File\n"))
    assert (at_end.after, at_end.warnings) == ({"pay.py": moved}, [])
    assert "cut short" in refusal(edited, f"*** Begin Patch\n{update}")[0]


@pytest.mark.parametrize(
    "edit",
    [
        patch("*** Update File: pay.py\n-    return net\n+    return 0\n"),
        block("    return net\n", "    return 0\n"),
        json.dumps({"file_path": "pay.py", "old_str": "return net", "new_str": "return 0"}),
    ],
)
def test_the_first_of_several_matches_is_taken_with_a_warning(edited, edit):
    workspace = edited(edit)
    assert workspace.after["pay.py"].decode() == PAY.replace("return net", "return 0", 1)
    assert workspace.warnings == ["pay.py:6: the edit has several matches, at lines 6, 11; the first was taken"]


@pytest.mark.parametrize(
    "edit",
    [
        patch("*** Update File: pay.py\n-return net\n+return 0\n"),
        block("return net\n", "return 0\n"),
        replacement("return net", "return 0"),
        f"{MARK}    log()\n    return net\n{MARK}",
    ],
)
def test_what_fits_two_places_is_refused(edited, edit):
    assert refusal(edited, edit, "pay.py")[1] == [6, 11]


def test_replace_all_and_write(edited):
    assert edited(replacement("net", "n", replace_all=True)).after["pay.py"].decode() == PAY.replace("net", "n")
    edits = [{"path": "a", "content": "1"}, {"path": "a", "content": "2", "mode": "append"}]
    assert edited(json.dumps([*edits, {"file_path": "pay.py", "content": "x"}])).after == {"a": b"12", "pay.py": b"x"}


@pytest.mark.parametrize("indent", ["", "\t", "        "])
def test_new_lines_take_the_indentation_of_the_file(edited, indent):
    deeper = indent + ("\t" if indent == "\t" else "    ")
    workspace = edited(block(f"{indent}rate = ‘low’ \n", f"{indent}rate = ‘low’ \n{indent}if net:\n{deeper}pass\n"))
    assert workspace.after["pay.py"].decode() == PAY.replace("'low'\n", "'low'\n    if net:\n        pass\n")
    assert workspace.warnings[0].startswith("pay.py:10: the edit matches here only when ignoring")


def test_dots_stand_for_lines_in_a_block(edited):
    edit = block("def total(items):\n...\ndef tax(net):\n", "def total(rows):\n...\ndef vat(net):\n")
    assert edited(edit).after["pay.py"].decode() == PAY.replace("l(items)", "l(rows)").replace("tax", "vat")


@pytest.mark.parametrize("edit", [block("    net = sum(item)\n", "x\n"), replacement("net = sum(item)", "x")])
def test_a_miss_shows_the_nearest_text(edited, edit):
    message, lines = refusal(edited, edit)
    assert (message.endswith("line 5:\n5|    net = sum(items)"), lines) == (True, [5])


def test_tags_are_those_of_the_specification():
    assert list(map(content_tag, ["a = 1\n", "a = 1  \n", "a = 1", ""])) == ["0C06", "0C06", "0967", "5D05"]


def test_an_outline_gives_what_a_hashline_edit_needs(project, edited):
    header, *rows = project.index().outline("total", lines=True).text.split("\n")
    assert rows == ["4:def total(items):", "5:    net = sum(items)", "6:    return net"]
    assert project.run("outline", "pay.py", "--lines").stdout.startswith(f"{header}\n1:import os\n2:\n")
    assert edited(patch(f"{header}\nPUT 5.=5:\n+    net = round(sum(items))\n")).after["pay.py"].decode() == ROUNDED


def test_hashline_numbers_are_those_of_the_tagged_file(project, edited):
    project.write({"b.py": "b"})
    edit = numbered("PUT <1:\n+top\nCUT 1.=3\nCUT 4* @fn\nCUT 7.=8\nPUT >9*:\n+end\nMV c.py\n")
    workspace = edited(edit + numbered("PUT >$ @fn\n", "b", "b.py"))
    assert workspace.after["c.py"] == b"top\ndef tax(net):\n    rate = 'low'\n    return net\nend\n"
    assert workspace.after["b.py"] == b"b\ndef total(items):\n    net = sum(items)\n    return net"
    assert edited(numbered("REM\n")).after == {"pay.py": None}
    assert "two parts" in refusal(edited, numbered("CUT 1.=3\nCUT 3.=4\n"))[0]
    assert f"is now {content_tag(PAY)}" in refusal(edited, numbered("CUT 1.=1\n", "other"))[0]
    assert edited(numbered("PUT >$:\n+x\n", "other")).warnings


@pytest.mark.parametrize(
    ("path", "text", "line", "left"),
    [
        ("a.py", "def f():\n    if a:\n        b\n    c\n", 2, "def f():\n    c\n"),
        ("a.py", "@d\ndef f():\n    b\nc\n", 1, "c\n"),
        ("a.go", "package a\nfunc f() {\n\tif a {\n\t}\n\tb()\n}\n", 3, "package a\nfunc f() {\n\tb()\n}\n"),
        ("a.ts", "export class A {\n  f() {\n  }\n  g() {}\n}\n", 2, "export class A {\n  g() {}\n}\n"),
        ("a.md", "# A\n## B\n```\n# c\n```\n### D\n## E\n", 2, "# A\n## E\n"),
    ],
)
def test_a_block_is_one_construct(project, edited, path, text, line, left):
    project.write({path: text})
    assert edited(numbered(f"CUT {line}*\n", text, path)).after[path].decode() == left


@pytest.mark.parametrize(
    ("edit", "old", "new"),
    [
        (f"{MARK}def total(rows, n):\n    return n\n{MARK}", "(items):\n    net = sum(items)\n    return net", "(rows, n):\n    return n"),
        (f"{MARK}def total(items, n):\n    {MARK}", "l(items)", "l(items, n)"),
        (f"{MARK}def tax(net):\n    return net\n", "    rate = 'low'\n", ""),
        (f"import os\nimport re\n{MARK}", "os\n", "os\nimport re\n"),
        (f"{MARK}def fee():\n    return net\n\n\ndef tax(net):\n    {MARK}", "def tax", "def fee():\n    return net\n\n\ndef tax"),
        (f"def total(items):\n    check(items)\n    net = sum(items)\n    {MARK}", "    net =", "    check(items)\n    net ="),
    ],
)  # fmt: skip
def test_an_abbreviated_edit_is_aligned_by_declarations_and_anchors(edited, edit, old, new):
    assert edited(edit, "pay.py").after["pay.py"].decode() == PAY.replace(old, new)


def test_brackets_past_the_last_declaration_are_not_taken_to_close_it(project, edited):
    old = "const a = {\n  f() {\n    one()\n  },\n}\n\nconst b = {\n  g() {\n  },\n}\n"
    project.write({"a.ts": old})
    with pytest.raises(EditRefused, match="more than one place"):
        edited("const a = {\n  f() {\n    two()\n  },\n}\n// ... existing code ...\n", "a.ts")


def test_a_new_line_beside_a_marker_may_be_a_changed_one(edited):
    assert refusal(edited, f"{MARK}def total(items):\n    net = sum(items) * 2\n    {MARK}", "pay.py")[1] == [5]


def test_bad_arguments_and_paths(project, edited):
    with pytest.raises(ValueError, match="--path"):
        edited(f"{MARK}x\n")
    for path in ("../x", ".git/config", "a\0b", "pay.py/x"):
        refusal(edited, json.dumps({"path": path, "content": "x"}))
    assert "not recognised" in refusal(edited, "hello")[0]


def test_work_is_bounded(project, edited):
    project.write({"big": "a\n" * 100_000})
    rows = " a\n" * 50_000
    assert "too much" in refusal(edited, f"--- big\n+++ big\n@@\n{rows}+b\n")[0]
