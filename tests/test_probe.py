"""`impact probe`, with the real debugger."""

import json
import subprocess
import sys

import psutil
import pytest
from support import eventually

from impact.indexer.languages.python.debugger import DEBUGGER
from impact.indexer.runs.probes.origins import CodeLocation, Origins

FILES = {
    "users.py": """
        KNOWN = {"ada": "Ada"}

        def find(name):
            if name not in KNOWN:
                return None
            return KNOWN[name]

        def label(prefix, user):
            return prefix + user.upper()

        def greet(name):
            found = find(name)

            return label("Hi ", user=found)
    """,
    "test_users.py": """
        import pytest
        from users import greet, label

        def test_expected():
            with pytest.raises(AttributeError):
                label("", 1)

        def test_known():
            assert greet("ada")

        def test_unknown():
            assert greet("bob")

        @pytest.fixture
        def nobody():
            return None

        def test_fixture(nobody):
            assert nobody
    """,
}
PYTEST = [sys.executable, "-m", "pytest", "-q", "-p", "no:cacheprovider", "--disable-plugin-autoload"]


def trail(variable):
    return [(each["kind"], each["path"], each["line"]) for each in variable["origin"]]


def test_it_finds_the_none_in_a_failing_test_and_the_line_that_it_came_from(project):
    answer = project.write(FILES).run("probe", "--exception", "--json", "--", *PYTEST).stdout
    answer = json.loads(answer)
    assert answer["exception"] == "AttributeError: 'NoneType' object has no attribute 'upper'"
    assert [each["symbol"] for each in answer["stack"]] == [
        "users.py::label",
        "users.py::greet",
        "test_users.py::test_unknown",
    ]
    [user] = [each for each in answer["locals"] if each["value"] == "None"]
    assert trail(user) == [("argument", "users.py", 14), ("assignment", "users.py", 12), ("return", "users.py", 5)]


def test_a_condition_values_and_a_breakpoint_that_moves(project):
    options = ["--when", "name == 'bob'", "--eval", "name * 1000", "--eval", "missing", "--eval", "'\\x1b[2J'"]
    text = project.write(FILES).run("probe", "users.py:13", *options, "--", *PYTEST).stdout
    assert "the breakpoint moved from line 13, which has no code, to line 12" in text
    assert "name = 'bob'\n    from argument  test_users.py:12" in text
    assert "missing failed: NameError" in text
    assert max(map(len, text.splitlines())) < 400


def test_a_value_from_a_fixture(project):
    answer = project.write(FILES).index().probe(None, [*PYTEST, "-k", "fixture"])
    assert [(each.kind, each.line) for each in answer.locals[0].origin] == [
        ("parameter", 18),
        ("fixture", 15),
        ("return", 16),
    ]


def test_a_line_that_is_never_reached(project):
    project.write({**FILES, "main.py": "import sys\nprint('x' * 100_000, 'the end')\nsys.exit(3)\n"})
    answer = project.index().probe("users.py:5", [sys.executable, "-ummain"])
    assert (answer.stopped, answer.exit_code, len(answer.output)) == (False, 3, 2000)
    assert "the end" in answer.output
    text = project.run("probe", "--exception", "--", sys.executable, "main.py").stdout
    assert text.startswith("The debugger saw no uncaught exception; the command ended with 3")


def test_a_condition_that_fails_is_not_taken_for_false(project):
    answer = (
        project.write(FILES)
        .index()
        .probe("users.py:4", [sys.executable, "-c", "import users; users.find(1)"], when="nme")
    )
    assert answer.notes == ["it stopped because the condition failed: NameError: name 'nme' is not defined"]


@pytest.mark.parametrize("line", [4, 5], ids=["stopped", "too slow"])
def test_no_process_is_left(project, line):
    child = "subprocess.Popen([sys.executable, '-c', 'import time; time.sleep(99)'], start_new_session=True)"
    project.write(
        {
            "main.py": f"import os, subprocess, sys, time\nchild = {child}\nprint(child.pid, os.getpid(), os.getppid(), flush=True)\ntime.sleep(99)\npass\n"
        }
    )
    before = psutil.Process().children(recursive=True)
    answer = project.index().probe(f"main.py:{line}", [sys.executable, "main.py"], timeout=60 if line == 4 else 8)
    assert (answer.stopped, answer.timed_out) == (line == 4, line == 5)
    assert set(psutil.Process().children(recursive=True)) <= set(before)
    assert [each for each in psutil.process_iter(["cwd"]) if each.info["cwd"] == str(project.root)] == []


@pytest.mark.parametrize(
    ("arguments", "code", "message"),
    [
        (["users.py:5"], 2, "a command after --"),
        (["users.py", "--", "python"], 2, "no PATH:LINE"),
        (["users.py:500", "--", "python"], 4, "has no line 500"),
        (["users.py:5", "--when", "a = 1", "--", "python", "a.py"], 2, "no Python expression"),
        (["users.py:5", "--", "git", "status"], 6, "git is no Python program"),
        (["users.py:5", "--", "absent"], 6, "it is not there"),
        (["a.go:1", "--", "go", "test"], 6, "no debugger for a.go"),
    ],
)
def test_mistakes_are_named(project, arguments, code, message):
    assert message in project.write({**FILES, "a.go": "package a\n"}).run("probe", *arguments, code=code).stderr


@pytest.mark.parametrize(
    "code",
    [
        "x = 1\nx = f()  # from\nuse(x)  # stop",
        "y = f()  # from\nx = y  # from\ny = 2\nuse(x)  # stop",
        "x = f()  # perhaps\nif a:\n    x = g()  # perhaps\nuse(x)  # stop",
        "x = None  # from\nif a:\n    x = 0\nuse(x)  # stop",
        "x = f()  # from\nif a:\n    x = g()\nelse:\n    use(x)  # stop",
        "def a():\n    x = f()  # from\n    if b:\n        x = g()\n        return\n    use(x)  # stop",
        "x = f()  # perhaps\nwhile a:\n    use(x)  # stop\n    x = g()  # perhaps",
        "x = f()\nfor i, x in xs:  # from\n    use(x)  # stop",
        "x = f()\nwith g() as x:  # from\n    use(x)  # stop",
        "x = f()\nwith a:\n    x = g()  # from\nuse(x)  # stop",
        "x = f()  # perhaps\ntry:\n    x = g()  # perhaps\nexcept E:\n    use(x)  # stop",
        "x = f()  # from\nx.a = x[0] = g()\ndef inner():\n    x = 1\nys = [x for x in xs]\nuse(x)  # stop",
        "x = f()\nys = [use(x) for x in xs]  # stop perhaps",
        "class C:\n    def m(self, x, y):\n        use(x)  # stop\nc = C()\nb = f()  # from\nC.m(c, b, 1)  # call from",
        "def a():\n    x = f()  # perhaps\n    def b():\n        nonlocal x\n        x = 1\n    use(x)  # stop",
        "x = f()  # from\ndef a():\n    use(x)  # stop",
        "def a(p, x):\n    use(x)  # stop\nb = f()  # from\na(  # call\n    1,\n    b,  # from\n)",
        "def a(p, x=None):  # from\n    use(x)  # stop\na(1)  # call",
        "class A:\n    def __init__(self, x):\n        use(x)  # stop\nb = f()  # from\nA(b)  # call from",
    ],
)
def test_origins(code):
    marks = [(number, line.partition("#")[2].split()) for number, line in enumerate(code.split("\n"), 1)]
    stack = [
        CodeLocation("a.py", number, "") for wanted in ("stop", "call") for number, words in marks if wanted in words
    ]
    steps = Origins(DEBUGGER, stack, lambda path: code).of("x", "None")
    expected = {(number, word == "from") for number, words in marks for word in words if word in ("from", "perhaps")}
    assert {(each.line, each.is_certain) for each in steps} == expected


def test_an_earlier_exception_is_no_part_of_the_stack_and_a_failed_import_is_named(project):
    project.write({"a.py": "def low(): {}['k']\ntry:\n    low()\nexcept KeyError:\n    raise ValueError('a\\nb')\n"})
    answer = project.index().probe(None, [sys.executable, "a.py"])
    assert (answer.exception, [each.line for each in answer.stack]) == ("ValueError: a b", [5])
    assert answer.notes == ["it was raised while an earlier exception was handled: 'k'"]
    answer = project.write({"test_a.py": "\nimport nope\n"}).index().probe(None, PYTEST)
    assert (answer.exception, answer.stack[0].line) == ("ModuleNotFoundError: No module named 'nope'", 2)


def test_no_process_is_left_when_we_are_killed(project):
    child = "subprocess.Popen([sys.executable, '-c', 'import time; time.sleep(99)'], start_new_session=True)"
    project.write({"a.py": f"import subprocess, sys, time\n{child}\nopen('started', 'w')\ntime.sleep(99)\npass\n"})
    command = [sys.executable, "-Pm", "impact", "probe", "a.py:5", "--", sys.executable, "a.py"]
    with subprocess.Popen(command, cwd=project.root) as process:
        eventually((project.root / "started").exists)
        process.kill()
    eventually(lambda: all(each.info["cwd"] != str(project.root) for each in psutil.process_iter(["cwd"])))
