"""Seeded properties of the edit formats. `SEEDS=50` runs them for longer."""

import difflib
import json
import os
import random

import pytest

from impact.edits.errors import EditRefused
from impact.edits.formats import FORMATS, read_edit
from impact.edits.workspace import Workspace
from impact.queries.outline import content_tag

SEEDS = range(int(os.environ.get("SEEDS", "3")))
LINES = ["", "}", "    return x", "def f():", "class A:", "\tx = 'é'", "-- a", "++ b", "@@", "  ", "*** x", "```"]
NOISE = [*LINES, "\r", "\0", "\udce9", "\ud800", '"', "\\", "[", "{", "99999999999", "*", "$", "REM", "MV b", "...", "\n"]  # fmt: skip
MARK = "# ... existing code ...\n"


def text(lines, mark=""):
    return "".join(f"{mark}{line}\n" for line in lines)


def a_change(chance):
    """In a file of lines that repeat and that look like syntax, between two that do not."""
    above, old, new, below = (chance.choices(LINES, k=chance.randrange(6)) for _ in range(4))
    old, new = (
        ["first = 1", "a = 2", *old, "b = 3", "last = 4"],
        ["first = 1", "a = 2", "new", *new, "b = 3", "last = 4"],
    )
    before, after = [*above, *old, *below], [*above, *new, *below]
    edits = {
        "unified": text(difflib.unified_diff(before, after, "a/a.py", "b/a.py", n=chance.randrange(4), lineterm="")),
        "codex": f"*** Begin Patch\n*** Update File: a.py\n@@\n{text(old, '-')}{text(new, '+')}*** End Patch\n",
        "replace": json.dumps([{"path": "a.py", "old_string": text(old), "new_string": text(new)}]),
        "search-replace": f"a.py\n<<<<<<< SEARCH\n{text(old)}=======\n{text(new)}>>>>>>> REPLACE\n",
        "hashline": f"[a.py#{content_tag(text(before))}]\nPUT {len(above) + 1}.={len(above + old)}:\n{text(new, '+')}",
        "abbreviated": MARK + text(new) + MARK,
    }
    return text(before).encode(), text(after).encode(), edits


def applied(root, data, edit, edit_format):
    workspace = Workspace(root, root)
    workspace.before["a.py"] = data
    read_edit(workspace, edit, edit_format, "a.py")
    return workspace.read("a.py")


@pytest.mark.parametrize("seed", SEEDS)
def test_every_format_gives_the_same_bytes(tmp_path, seed):
    chance = random.Random(seed)
    for _ in range(100):
        before, after, edits = a_change(chance)
        if chance.random() < 0.3:
            before, after = (each.replace(b"\n", b"\r\n") for each in (before, after))
        for name, edit in edits.items():
            assert applied(tmp_path, before, edit, name) == after, edit


@pytest.mark.parametrize("seed", SEEDS)
def test_a_damaged_edit_is_made_or_refused(tmp_path, seed):
    chance, outcomes = random.Random(seed), set()
    for _ in range(150):
        before, _, edits = a_change(chance)
        for name, edit in edits.items():
            for _ in range(chance.randrange(1, 4)):
                at = chance.randrange(len(edit) + 1)
                edit = edit[:at] + chance.choice(NOISE) + edit[at + chance.choice([0, 1, 10, 1000]) :]
            try:
                applied(tmp_path, chance.choice([before, before, before[:-1], b""]), edit, name)
                outcomes.add((name, "made"))
            except EditRefused as refusal:
                assert str(refusal).replace("\n", "").replace("\t", "").isprintable()
                outcomes.add((name, "refused"))
    assert len(outcomes) == 2 * len(FORMATS)
