"""Guessed uses of fields: a weak one stays in sight, and its evidence follows edits to other files."""

import json
import subprocess
import sys
from pathlib import Path

from support import Project

PARSER = "class Parser:\n    def __init__(self):\n        self._state = 0\n        self.owner_label = ''\n"
ORACLE = Path(__file__).parents[1] / "benchmarks/oracles/python_fields.py"


def uses_and_namesakes(project, symbol):
    answer = project.index().callers(symbol)
    return {use.site.path for use in answer.uses}, {each.path for each in answer.unresolved}


def assert_equals_a_clean_build(project, paths, tmp_path):
    clean = Project(tmp_path / "clean").write({path: project.read(path) for path in paths})
    tables = ("edges", "unresolved", "postings", "summaries")
    assert project.tables(*tables) == clean.tables(*tables)


def test_a_weak_guess_is_an_unresolved_namesake(project):
    project.write({"web/upload.py": PARSER, "orm/query.py": "def read(record):\n    return record._state\n"})
    assert uses_and_namesakes(project, "Parser._state") == ({"web/upload.py"}, {"orm/query.py"})


def test_a_field_of_one_subclass_among_several_is_an_unresolved_namesake(project):
    subclasses = "".join(f"class {name}(Node):\n    limit = 1\n" for name in ("Loop", "Call", "Name"))
    reader = "from nodes import Node\ndef read(node: Node):\n    return node.limit\n"
    project.write({"nodes.py": "class Node: ...\n" + subclasses, "read.py": reader})
    assert uses_and_namesakes(project, "Loop.limit") == (set(), {"read.py"})


def test_an_import_on_the_way_to_the_class_resolves_only_those_who_asked(project, tmp_path):
    files = {
        "web/upload.py": PARSER,
        "web/other.py": "def unrelated(): ...\n",
        "orm/base.py": "def load(): ...\n",
        "orm/query.py": "from orm.base import load\ndef read(record):\n    return record._state\n",
    }
    project.write(files).index().update()
    project.replace("orm/base.py", "def load", "from web.other import unrelated\ndef load")
    assert project.index().update().resolved == ("orm/base.py",)
    assert "read" not in project.users("Parser._state")
    project.replace("orm/base.py", "def load", "from web.upload import Parser\ndef load")
    assert project.index().update().resolved == ("orm/base.py", "orm/query.py")
    assert "read" in project.users("Parser._state")
    assert_equals_a_clean_build(project, files, tmp_path)


def test_a_function_that_becomes_a_setter_takes_a_guess_away(project, tmp_path):
    files = {
        "web/upload.py": PARSER,
        "orm/tools.py": "def attach(target, name, value):\n    print(target, name, value)\n",
        "orm/base.py": "from orm.tools import attach\ndef prepare(made):\n    attach(made, 'owner_label', '')\n",
        "orm/query.py": "def read(record):\n    return record.owner_label\n",
    }
    assert "read" in project.write(files).users("Parser.owner_label")
    project.replace("orm/tools.py", "print", "setattr")
    assert uses_and_namesakes(project, "Parser.owner_label") == ({"web/upload.py"}, {"orm/query.py"})
    assert_equals_a_clean_build(project, files, tmp_path)


def test_the_oracle_tells_whose_field_a_line_touched(project, tmp_path):
    run = (
        "import types, upload\n"
        "class Strict(upload.Parser): ...\n"
        "Strict()._state\n"
        "types.SimpleNamespace(_state=1)._state\n"
        "def never(record): record._state\n"
    )
    project.write({"upload.py": PARSER, "run.py": run, "main.py": "import run\n"})
    subprocess.run([sys.executable, ORACLE, project.root, tmp_path / "truth.json", "main.py"], check=True)
    rows = json.loads((tmp_path / "truth.json").read_bytes())["fields"]
    assert {line: rest for path, line, name, *rest in rows if (path, name) == ("run.py", "_state")} == {
        3: [[["upload.py", 3]], True],
        4: [[], True],
        5: [[], False],
    }
