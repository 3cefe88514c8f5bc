"""The command line as a user and a script meet it."""

import json
import os
import subprocess
import sys
import sysconfig

import networkx
import pydot
import pytest

from impact.cli.catalog import HOMES, command_named

IMPACT = [sys.executable, "-P", "-m", "impact"]


def on_terminal(project, *arguments):
    pty = pytest.importorskip("pty")
    ours, theirs = pty.openpty()
    environment = {**os.environ, "TERM": "xterm", "NO_COLOR": "", "COLUMNS": "120"}
    with (
        subprocess.Popen([*IMPACT, *arguments], cwd=project.root, stdout=theirs, stderr=theirs, env=environment),
        open(ours, "rb", 0) as screen,
    ):
        os.close(theirs)
        chunks = []
        try:
            while chunk := screen.read(65536):
                chunks.append(chunk)
        except OSError:  # how Linux says that the other end is closed
            pass
    return b"".join(chunks).decode()


def test_the_answer_in_a_pipe(shop):
    assert shop.run("Cart.total", folder="shop").stdout.splitlines() == [
        "method Cart.total(self, *, tax=True)   shop/cart.py:2",
        "3 direct users · reaches 4 symbols in 4 files · 2 tests · 1 entry point",
        "",
        "Direct users",
        "  shop/checkout.py:5    place_order  call  1.00  amount = cart.total()",
        "  tests/test_cart.py:5  test_total   call  1.00  assert Cart().total() == 1",
        "Overrides",
        "  shop/gift.py:5  GiftCart.total  1.00",
        "Further out",
        "  shop/api.py:11  create  via place_order",
        "Entry points",
        "  shop/api.py:10  POST /orders  via place_order",
        "Tests",
        "  tests/test_cart.py::test_total",
        "  tests/test_cart.py::test_order",
        "Not resolved: 1 other use of the name `total`",
        "  shop/report.py:7  return row.total()",
        "Note: ty is off, so 1 use went unchecked",
    ]


def test_a_terminal_gets_colour_links_and_progress(shop):
    shop.write({f"more/m{number}.py": "" for number in range(60)})
    output = on_terminal(shop, "Cart.total")
    assert "Parsing" in output
    assert "\x1b[36m" in output
    assert f"\x1b]8;;{(shop.root / 'shop/checkout.py').as_uri()}" in output


def test_commands_for_a_ci_runner_stay_text(project):
    project.write({"::error::a.py": "def f(): pass\ndef g(): f('##[error]')\n"})
    for output in (project.run("callers", "f").stdout, project.run("callers", "f", "--json").stdout):
        assert "##[" not in output
        assert not any(line.lstrip().startswith("::") for line in output.splitlines())


def test_escape_sequences_in_the_repository_stay_text(project):
    project.write({"a\x1b[31m.py": "def f(): pass\ndef g(): f('\x1b]0;title\x07\x9b')\n"})
    for arguments in (["f"], ["callers", "f"], ["export"], ["export", "--format", "dot"], ["find", "f"]):
        assert not set("\x1b\x07\x9b") & set(project.run(*arguments).stdout)


@pytest.mark.parametrize(
    ("arguments", "field"),
    [
        (["Cart.total"], "dependents"),
        (["show", "Cart.total", "--all"], "dependents"),
        (["callers", "Cart.total"], "uses"),
        (["callees", "create"], "uses"),
        (["why", "create", "Cart.total"], "steps"),
        (["find", "cart"], "symbols"),
        (["tests", "Cart.total"], "tests"),
        (["index"], "parsed"),
        (["status"], "servers"),
        (["export"], "edges"),
    ],
)
def test_every_command_prints_json_and_text(shop, arguments, field):
    answer = shop.json(*arguments)
    assert answer["schema"] == 1
    assert answer[field]
    assert shop.run(*arguments).stdout


def test_the_fields_of_the_contract(shop):
    answer = shop.json("Cart.total")
    assert {"symbol", "counts", "dependents", "tests", "entry_points", "unresolved", "omitted"} <= answer.keys()
    assert {"id", "name", "kind", "path", "line"} <= answer["symbol"].keys()
    assert {"direct", "symbols", "files", "tests"} <= answer["counts"].keys()
    assert {"id", "path", "line", "site", "kind", "depth", "confidence", "score"} <= answer["dependents"][0].keys()
    assert {"id", "path", "line", "score"} <= answer["tests"][0].keys()
    edges = [json.loads(line) for line in shop.run("export", "--format", "jsonl").stdout.splitlines()]
    [edge] = [each for each in edges if each["source"] == "shop/checkout.py::place_order" and each["kind"] == "call"]
    assert (edge["site"], edge["evidence"]) == ({"path": "shop/checkout.py", "line": 5}, "declared")
    assert {"id": "shop/cart.py::Cart.total", "path": "shop/cart.py", "line": 2}.items() <= edge["target"].items()


def test_other_tools_read_the_exports(shop):
    shop.write({"a.test.ts": 'function f() {}\nit("says \\"<a>\\": \\\\", () => f());\n'})
    count = len(shop.run("export").stdout.splitlines())
    graph = networkx.parse_graphml(shop.run("export", "--format", "graphml").stdout)
    assert graph.has_edge("shop/checkout.py::place_order", "shop/cart.py::Cart.total")
    [drawn] = pydot.graph_from_dot_data(shop.run("export", "--format", "dot").stdout)
    assert graph.number_of_edges() == len(drawn.get_edges()) == count


def test_options_stand_before_or_after(shop, tmp_path):
    expected = shop.run("Cart.total", "--depth", "1", "--json").stdout
    assert shop.run("--json", "-C", str(shop.root), "--depth", "1", "Cart.total", folder="..").stdout == expected
    assert shop.run("show", "Cart.total", "--depth=1", "-C", "repo", "--json", folder="..").stdout == expected


def test_exit_codes(shop):
    assert "shop/gift.py::GiftCart.total" in shop.run("total", code=3).stderr
    assert len(shop.json("total", code=3)["candidates"]) == 3
    assert "place_order" in shop.run("place_ordr", code=4).stderr
    for arguments in (["--no-such-option"], ["why", "one"], ["-C", "nowhere", "status"], ["Cart", "--depth", "0"]):
        shop.run(*arguments, code=2)
    assert (
        "could not be"
        in shop.run("status", code=6, env={**os.environ, "IMPACT_DIR": str(shop.root / "shop/cart.py/x")}).stderr
    )
    assert "impact.toml" in shop.write({"impact.toml": "colour = 1"}).run("status", code=2).stderr


def test_a_closed_pipe_ends_quietly(project):
    project.write({"a.py": "def f(): pass\n" + "f()\n" * 3000})
    with subprocess.Popen(
        [*IMPACT, "export"], cwd=project.root, stdout=subprocess.PIPE, stderr=subprocess.PIPE
    ) as process:
        assert process.stdout.readline()
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == (b"", 0)


def test_help_shows_examples(project):
    text = project.run("--help").stdout
    assert "impact Cart.total" in text
    assert "Judge a change:\n  diff " in text
    assert "...\n" not in text.partition("Options:")[2]
    assert all(f"impact {name}" in command_named(name).epilog for name in HOMES)


@pytest.mark.parametrize(
    ("words", "expected"),
    [("impact call", "callers"), ("impact Cart.t", "Cart.total"), ("impact callers pla", "place_order")],
)
def test_shell_completion(shop, words, expected):
    shop.index().update()
    asked = {"_IMPACT_COMPLETE": "bash_complete", "COMP_WORDS": words, "COMP_CWORD": str(words.count(" "))}
    program = os.path.join(sysconfig.get_path("scripts"), "impact")
    done = subprocess.run([program], cwd=shop.root, env=os.environ | asked, capture_output=True, text=True, check=True)
    assert f"plain,{expected}" in done.stdout.splitlines()
