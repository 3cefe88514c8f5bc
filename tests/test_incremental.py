"""An update gives what a build from nothing gives, and does only the work that the change calls for."""

import os
import pkgutil
import random
import re
import time
from importlib import import_module

import generators
import pytest
from support import CASES, ROOT, Project, unpack

from impact.indexer.pipeline import resolving, summarizing, update

TABLES = ("symbols", "edges", "slots", "unresolved", "blind_spots", "postings", "summaries", "words")
SEEDS = range(int(os.environ.get("SEEDS", "0")))
STEPS = 12 if SEEDS else 8
GENERATORS = {each.name: import_module(f"generators.{each.name}") for each in pkgutil.iter_modules(generators.__path__)}


def mutated(files, history, new_file, rng):
    """The files after one edit, addition, deletion, rename or revert."""
    files, path = dict(files), rng.choice(sorted(files))
    lines, words = files[path].split("\n"), re.findall(r"\w+", files[path]) or ["x"]
    match rng.choice(["line", "word", "word", "shift", "add", "add", "delete", "rename", "revert"]):
        case "line":
            del lines[rng.randrange(len(lines))]
            files[path] = "\n".join(lines)
        case "word":
            files[path] = re.sub(rf"\b{rng.choice(words)}\b", rng.choice(words), files[path], count=rng.choice([0, 1]))
        case "shift":
            files[path] = "\n\n" + files[path]
        case "add":
            files.update([new_file()])
        case "delete" if len(files) > 2:
            del files[path]
        case "rename":
            files[new_file()[0]] = files.pop(path)
        case _:
            return rng.choice(history)
    return files


def check_random_history(files, new_file, rng, tmp_path, steps):
    project, history = Project(tmp_path / "updated"), [files]
    project.write({path: text.encode() for path, text in files.items()}).index().update()
    edges_seen = 0
    for step in range(steps):
        before = history[-1]
        after = mutated(before, history, new_file, rng)
        history.append(after := mutated(after, history, new_file, rng) if rng.random() < 0.3 else after)
        project.write(dict.fromkeys(before.keys() - after.keys()))
        project.write({path: text.encode() for path, text in after.items() if before.get(path) != text})
        assert not project.index().update().rebuilt
        clean = Project(tmp_path / f"clean{step}").write({path: text.encode() for path, text in after.items()})
        expected = clean.tables(*TABLES)
        assert project.tables(*TABLES) == expected, f"step {step}"
        status = clean.index().status()
        assert not [each for each in status.skipped + status.problems if "failed" in each.reason]
        edges_seen += len(expected["edges"])
    assert edges_seen > steps


@pytest.mark.parametrize("seed", SEEDS or (0, 2))
@pytest.mark.parametrize("language", GENERATORS)
def test_random_edits_of_generated_code(language, seed, tmp_path, monkeypatch):
    if seed % 3 == 2:  # the paths that large updates take
        monkeypatch.setattr(update, "MANY_FILES", 2)
        monkeypatch.setattr(summarizing, "MANY_SUMMARIES", 5)
    rng = random.Random(seed)
    files = dict(
        GENERATORS[language].random_file(rng.choice) for _ in range(24 if language == "contracts" else 9)
    ) | getattr(GENERATORS[language], "MANIFESTS", {})
    check_random_history(files, lambda: GENERATORS[language].random_file(rng.choice), rng, tmp_path, steps=STEPS)


@pytest.mark.parametrize("seed", SEEDS or (0,))
@pytest.mark.parametrize("language", [each for each in GENERATORS if each != "contracts"])
def test_random_edits_of_cases(language, seed, tmp_path):
    """The cases bring manifests, frameworks and every kind of import."""
    rng = random.Random(seed)
    cases = [unpack(case) for case in rng.sample([case for case in CASES if case.parent.name == language], 6)]
    # At the root they overwrite each other's files, so some get a folder of their own.
    folders = ["", "", "", "", "one/", "two/"]
    pool = [(folder + path, text) for folder, case in zip(folders, cases, strict=True) for path, text in case.items()]
    check_random_history(dict(pool), lambda: rng.choice(pool), rng, tmp_path, steps=STEPS)


@pytest.mark.parametrize("seed", SEEDS or (0,))
def test_random_edits_of_contracts_with_their_generated_code(seed, tmp_path):
    rng, scenarios = random.Random(seed), sorted((ROOT / "tests" / "scenarios" / "contracts").iterdir())
    pool = [
        (path, text)
        for each in scenarios
        for path, text in unpack(each).items()
        if path not in ("run.sh", ".gitignore")
    ]
    check_random_history(dict(pool), lambda: rng.choice(pool), rng, tmp_path, steps=STEPS)


@pytest.mark.parametrize(
    ("files", "path", "old", "new"),
    [
        (
            {"a.py": "def f():\n    print(1)\ndef g(): pass\n", "b.py": "from a import f\nf()\n"},
            "a.py",
            "print(1)",
            "g()\n    g()",
        ),
        (
            {"a.ts": "export function f() { 1; }\nfunction g() {}", "b.ts": 'import { f } from "./a"; f();'},
            "a.ts",
            "1;",
            "\ng();",
        ),
        (
            {"a.go": "package p\nfunc f() { _ = 1 }\nfunc g() {}", "b.go": "package p\nfunc h() { f() }"},
            "a.go",
            "_ = 1",
            "\ng()",
        ),
    ],
    ids=["python", "typescript", "go"],
)
def test_an_edit_inside_a_body_resolves_only_that_file(project, files, path, old, new):
    project.write(files).index().update()
    project.replace(path, old, new)
    work = project.index().update()
    assert (work.parsed, work.resolved) == ((path,), (path,))
    assert project.users("g") == {"f"}


def test_a_changed_result_resolves_only_those_who_use_it(project):
    project.write(
        {
            "a.py": "class A:\n    def go(self): pass\nclass B:\n    def go(self): pass\ndef make():\n    return A()\n",
            "calls.py": "from a import make\nmake()\n",
            "uses.py": "from a import make\nmake().go()\n",
        }
    ).index().update()
    project.replace("a.py", "return A()", "return B()")
    assert project.index().update().resolved == ("a.py", "uses.py")
    assert (project.users("A.go"), project.users("B.go")) == (set(), {"uses.py"})


def test_shifted_lines_make_no_summary_stale(shop):
    shop.index().update()
    shop.replace("shop/checkout.py", "def place_order", "# Orders.\ndef place_order")
    assert shop.index().update().summaries == 0
    assert shop.index().show("Cart.total").dependents[0].site.line == 6


def test_an_edit_that_keeps_size_and_mtime_is_seen(project, monkeypatch):
    project.write({"a.py": "def f(): pass\ndef g(): pass\ndef h(): f()\n"})
    monkeypatch.setattr("impact.indexer.sources.freshness.TOO_RECENT", 0)
    assert project.users("f") == {"h"}
    before = (project.root / "a.py").stat()
    time.sleep(0.02)
    project.replace("a.py", "h(): f()", "h(): g()")
    os.utime(project.root / "a.py", ns=(before.st_atime_ns, before.st_mtime_ns))
    assert project.users("g") == {"h"}


def test_nothing_is_done_when_nothing_changed(shop):
    shop.index().update()
    (shop.root / "shop/cart.py").touch()
    work = shop.index().update()
    assert (work.rebuilt, work.parsed, work.resolved, work.summaries) == (False, (), (), 0)


@pytest.mark.parametrize("language", GENERATORS)
def test_forgetting_nodes_changes_nothing(language, tmp_path, monkeypatch):
    rng = random.Random(0)
    files = {path: text.encode() for path, text in (GENERATORS[language].random_file(rng.choice) for _ in range(9))}
    expected = Project(tmp_path / "roomy").write(files).tables(*TABLES)
    monkeypatch.setattr(resolving, "_MOST_NODES", 0)
    assert Project(tmp_path / "tight").write(files).tables(*TABLES) == expected
