"""`impact trace`, with real interpreters."""

import json
import shutil
import signal
import subprocess
import sys

import psutil
import pytest
from support import POSIX, eventually, needs

PYTEST = [sys.executable, "-m", "pytest", "-q", "-p", "no:cacheprovider"]


@pytest.fixture
def plugins(project):
    """Nothing but a run shows that `dispatch` calls `hidden`."""
    return project.write(
        {
            "lib.py": """
                def hidden():
                    return 1


                def stream():
                    yield 1


                def dispatch(name):
                    return globals()[name[::-1]]()
            """,
            "test_lib.py": """
                import unittest

                import lib


                def test_hidden():
                    assert lib.dispatch("neddih") == 1


                class Streams(unittest.TestCase):
                    def test_stream(self):
                        assert list(lib.dispatch("maerts")) == [1]
            """,
        }
    )


def observed(project, symbol):
    return [
        (use.source.name, use.site.line) for use in project.index().callers(symbol).uses if use.evidence == "observed"
    ]


def test_observed_calls_become_edges_and_rank_tests(plugins):
    assert observed(plugins, "hidden") == []
    done = plugins.run("trace", "--", *PYTEST)
    assert "2 passed" in done.stdout
    assert "2 tests" in done.stderr
    assert observed(plugins, "hidden") == [("dispatch", 10)]
    assert plugins.index().tests("hidden").tests[0].id == "test_lib.py::test_hidden"
    assert plugins.index().tests("stream").tests[0].id == "test_lib.py::Streams::test_stream"


def test_an_observation_survives_its_target_and_lapses_with_its_site(plugins):
    plugins.run("trace", "--", *PYTEST)
    plugins.replace("lib.py", "def hidden():\n", "def hidden(extra):\n    print(extra)\n")
    assert observed(plugins, "hidden") == [("dispatch", 11)]
    plugins.index().update(full=True)
    shutil.rmtree(plugins.root / ".git/impact")
    assert observed(plugins, "hidden") == [("dispatch", 11)]
    plugins.replace("lib.py", "globals()[name[::-1]]()", "name")
    assert observed(plugins, "hidden") == []
    plugins.replace("lib.py", "return name", "return globals()[name[::-1]]()")
    assert observed(plugins, "hidden") == [("dispatch", 11)]
    plugins.run("trace", "--clear")
    assert observed(plugins, "hidden") == []


@pytest.mark.parametrize("python", [sys.executable, "python3.13"], ids=["current", "monitoring"])
def test_under_an_interpreter_without_this_package(plugins, python, tmp_path):
    needs(python)
    subprocess.run([python, "-m", "venv", "--without-pip", tmp_path / "bare"], check=True)
    plugins.run("trace", "--", str(tmp_path / "bare/bin/python"), "-m", "unittest", "test_lib")
    assert [test.id for test in plugins.index().tests("stream").tests][:1] == ["test_lib.py::Streams::test_stream"]
    if python == "python3.13":
        assert observed(plugins, "stream") == [("dispatch", 10)]


def test_output_exit_code_and_sitecustomize_pass_through(plugins, tmp_path, monkeypatch):
    (tmp_path / "sitecustomize.py").write_text("print('theirs')")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    done = plugins.run(
        "trace", "--", sys.executable, "-c", "import sys; print('out', sys.argv[1]); sys.exit(7)", "--json", code=7
    )
    assert done.stdout.count("theirs") == 2  # once for impact itself
    assert "out --json" in done.stdout
    assert "no call was recorded" in done.stderr
    assert "could not be started" in plugins.run("trace", "--", "no-such-program", code=6).stderr


def sleeper(options):
    return f"subprocess.Popen([sys.executable, '-c', 'import time; time.sleep(99)'], {options})"


def working_in(project):
    return [each for each in psutil.process_iter(["cwd"]) if each.info["cwd"] == str(project.root)]


@POSIX
@pytest.mark.parametrize("name", ["SIGKILL", "SIGTERM"])
def test_a_killed_trace_leaves_no_process(project, name):
    """Neither a child with an empty environment, nor a daemon whose parent has ended."""
    daemon = f"import subprocess, sys; {sleeper('start_new_session=True')}"
    children = [sleeper("env={}"), f"subprocess.run([sys.executable, '-c', {daemon!r}])"]
    script = "; ".join(["import subprocess, sys, time", *children, "open('started', 'w')", "time.sleep(99)"])
    command = [sys.executable, "-Pm", "impact", "trace", "--", sys.executable, "-c", script]
    with subprocess.Popen(command, cwd=project.root) as process:
        eventually((project.root / "started").exists)
        process.send_signal(getattr(signal, name))
    eventually(lambda: not working_in(project))


def test_a_finished_trace_spares_what_its_command_left_running(project):
    project.index().trace([sys.executable, "-c", f"import subprocess, sys; {sleeper('')}"])
    [daemon] = working_in(project)
    daemon.kill()


def test_format_1_is_read(plugins):
    """Users keep this file, so every release must read it as it stands here."""
    stored = {
        "format": 1,
        "calls": {"lib.py": [["dispatch", "28ce90854c3b8f29", "lib.py::hidden"]]},
        "symbols": ["lib.py::stream"],
        "tests": {"test_lib.py::test_hidden": [0]},
    }
    plugins.write({".git/impact-data/trace.json": json.dumps(stored)})
    assert observed(plugins, "hidden") == [("dispatch", 10)]
    assert [test.id for test in plugins.index().tests("stream").tests] == ["test_lib.py::test_hidden"]


@pytest.mark.parametrize(("content", "message"), [('{"format": 99}', "newer impact"), ('{"form', "damaged")])
def test_an_unreadable_trace_is_named_and_kept(plugins, content, message):
    plugins.write({".git/impact-data/trace.json": content})
    assert message in plugins.run("dispatch").stderr
    assert message in plugins.run("trace", "--", *PYTEST, code=6).stderr
    assert plugins.read(".git/impact-data/trace.json") == content
