"""Which tests are offered, and that real runners take them."""

import subprocess
import sys

import pytest


def offered(project, symbol):
    return [test.id for test in project.index().tests(symbol).tests]


def run_selected(project, symbol, runner, *command):
    """As `COMMAND $(impact tests ...)` does."""
    arguments = project.run("tests", symbol, "--runner", runner).stdout.split()
    done = subprocess.run([*command, *arguments], cwd=project.root, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout + done.stderr


@pytest.fixture
def suite(project):
    return project.write(
        {
            "lib.py": "def core(): return 1\ndef outer(): return core()\ndef idle(): pass\n",
            "conftest.py": "import pytest, lib\n@pytest.fixture\ndef ready(): return lib.outer()\n",
            "test_lib.py": """
                import unittest
                import lib
                def helper(): return lib.core()
                def test_core(): lib.core()
                def test_fixture(ready): pass
                def test_helper(): helper()
                def test_other(): pass
                class Shared:
                    def test_shared(self): lib.outer()
                class TestOne(Shared): pass
                class Two(Shared, unittest.TestCase): pass
                class TestOwn(Shared):
                    def test_shared(self): pass
            """,
        }
    )


def test_through_fixtures_helpers_and_base_classes(suite):
    found = offered(suite, "core")
    assert found[0] == "test_lib.py::test_core"
    assert {each.partition("::")[2] for each in found[1:]} == {
        "test_fixture",
        "test_helper",
        "TestOne::test_shared",
        "Two::test_shared",
    }
    assert "5 passed" in run_selected(suite, "core", "pytest", sys.executable, "-m", "pytest", "-q")


def test_nothing_is_printed_when_no_test_is_found(suite):
    done = suite.run("tests", "idle", "--runner", "pytest")
    assert done.stdout == ""
    assert "no pytest test was found" in done.stderr
    assert suite.run("tests", "core", "--runner", "go").stdout == ""


def test_a_far_test_is_kept_beside_a_near_one(project):
    chain = "".join(f"def f{n + 1}(): f{n}()\n" for n in range(60))
    project.write(
        {
            "lib.py": "def f0(): pass\n" + chain,
            "test_a.py": "import lib\ndef test_near(): lib.f0()\ndef test_far(): lib.f60()\n",
        }
    )
    assert offered(project, "f0") == ["test_a.py::test_near", "test_a.py::test_far"]


def test_an_override_is_run_by_the_test_that_makes_its_class(project):
    project.write(
        {
            "lib.py": """
                class Field:
                    def load(self): return self.parse()
                    def parse(self): pass
                class Date(Field):
                    def parse(self): pass
                    def __str__(self): return ""
                def load(field: Field): return field.load()
                def made(): return Date()
            """,
            "test_a.py": "import lib\ndef test_a(): lib.load(lib.Field())\ndef test_b(): lib.load(lib.made())\n",
        }
    )
    assert offered(project, "Date.parse") == ["test_a.py::test_b"]
    assert offered(project, "Date.__str__") == ["test_a.py::test_b"]


def test_a_computed_title_matches_any_title(project):
    project.write({"a.test.js": "function add() {}\nfor (const each of cases) it(each.name, () => add());\n"})
    assert project.run("tests", "add", "--runner", "vitest").stdout.split() == [
        "a.test.js",
        r"--testNamePattern=(?:[\s\S]*)\W*$",
    ]
