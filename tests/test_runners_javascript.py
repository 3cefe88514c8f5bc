"""Jest, Vitest and Playwright run what is selected, and none is given another's tests."""

import json
import os
from pathlib import Path

import pytest
from running import arguments, ran
from support import needs

COMMANDS = {"jest": ["jest"], "vitest": ["vitest", "run", "--globals"]}
LIB = "exports.core = (name) => console.log('ran:' + name);\n"
OTHER = 'it("is left out", () => { console.log("ran" + ":other"); });\n'


def spec(name, lib="./lib.js"):
    return f'const {{ core }} = require("{lib}");\nit("{name}", () => {{ core("{name}"); }});\n'


@pytest.mark.parametrize("runner", COMMANDS)
def test_titles_and_helpers(project, runner):
    needs(runner)
    files = {
        "package.json": "{}",
        "lib.js": LIB,
        "lib.test.js": r"""
            const { core } = require("./lib.js");
            describe("sums", () => {
              it("adds (two) numbers, doesn't it?", () => { core("signs"); });
              it("caf\u00e9\tand\nmore \x41 ", () => { core("escapes"); });
              it("naïve 100% 😀", () => { core("unicode"); });
              it("fixes #12", () => { core("number"); });
              it("fixes #12", () => { core("twin"); });
              it(`has ${JSON.stringify({ a: 1 })} in it`, () => { core("template"); });
              it("LONG", () => { core("long"); });
              it.each([1])("takes %i", () => { core("each"); });
              it.each([{ a: 1 }])("row $# has $a", () => { core("row"); });
            });
            describe("prepared", () => {
              beforeEach(() => { core("hook"); });
              it("runs after the hook", () => {});
            });
        """.replace("LONG", "very long " * 30),
        "src/contract.js": 'const { core } = require("../lib.js");\nexports.contract = (name) => { it("keeps it", () => { core(name); }); };\n',
        "memory.test.js": 'const { contract } = require("./src/contract.js");\ndescribe("memory", () => { contract("helper"); });\n'
        + OTHER,
        "test/shared.js": spec("imported", "../lib.js"),
        "disk.test.js": 'require("./test/shared.js");\n' if runner == "jest" else 'import "./test/shared.js";\n',
    }
    selected = {"signs", "escapes", "unicode", "number", "twin", "template", "long", "each", "row", "hook"}
    assert ran(project.write(files), runner, COMMANDS[runner], "core") == selected | {"helper", "imported"}
    assert "memory.test.js::contract > keeps it" in {each.id for each in project.index().tests("core").tests}


SETTINGS = {
    "jest": ("package.json", json.dumps({"jest": {"testMatch": ["<rootDir>/checks/**/*.check.{js,ts}"]}})),
    "vitest": (
        "vitest.config.mjs",
        "\ufeff// include: ['old/*']\r\nexport default { test: { include: ['checks/**/(*.)check.?(c)js'], coverage: { include: ['*.js'] } } };\r\n",
    ),
}


@pytest.mark.parametrize("runner", COMMANDS)
def test_a_package_with_its_own_rules(project, runner):
    needs(runner)
    files = {"package.json": "{}", "lib.js": LIB, "checks/a.check.js": spec("a", "../lib.js") + OTHER}
    files |= {"old.test.js": spec("old"), SETTINGS[runner][0]: SETTINGS[runner][1]}
    project.write({f"web/{path}": text for path, text in files.items()})
    assert ran(project, runner, COMMANDS[runner], "core", "web") == {"a"}
    assert ran(project, runner, COMMANDS[runner], "core") == {"a"}
    assert ran(project, runner, COMMANDS[runner]) == {"a", "other"}
    project.write({"web/checks/a.check.js": OTHER})
    assert arguments(project, runner, "core", "web") == []  # it would fail on a file that it does not collect


@pytest.mark.parametrize(
    "settings",
    [r"module.exports = { testRegex: '/checks/.*\\.js$' };", "module.exports = { testRegex: [/checks.a/], a: 1 / 2 };"],
)
def test_jest_collects_by_a_regular_expression(project, settings):
    project.write(
        {"jest.config.js": settings, "lib.js": LIB, "checks/a.js": 'test("a", () => require("../lib.js").core());\n'}
    )
    assert arguments(project, "jest", "core")[:2] == ["--runTestsByPath", "checks/a.js"]


@pytest.mark.parametrize("pattern", ["(", "(a*)*b", "{a,b}" * 40, "[", "'", "((((" * 500])
def test_a_pattern_that_is_of_no_use_costs_nothing_else(project, pattern):
    settings = {"jest": {"testRegex": pattern, "testMatch": [pattern]}}
    project.write({"package.json": json.dumps(settings), "lib.js": LIB, "a" * 60 + ".js": "", "a.test.js": spec("a")})
    assert [each.id for each in project.index().tests("core").tests] == ["a.test.js::a"]


@pytest.mark.parametrize("runner", COMMANDS)
def test_a_long_selection_is_shortened_to_folders(project, runner):
    needs(runner)
    deep = "unit/" + "/".join(["x" * 200] * 15)
    files = {f"{deep}/{n}.test.js": spec(f"t{n}", "../" * 16 + "lib.js") for n in range(11)}
    project.write({"package.json": "{}", "lib.js": LIB, "rest/a.test.js": OTHER, **files})
    assert len(arguments(project, runner, "core")) == 1
    assert ran(project, runner, COMMANDS[runner], "core") == {f"t{n}" for n in range(11)}


PLAYWRIGHT = "@playwright/test/cli.js"
MIXED = {
    "package.json": "{}",
    "playwright.config.js": "module.exports = { testDir: './e2e', testMatch: '*.@(spec|flow).js', workers: 1 };\n",
    "lib.js": LIB,
    "unit.spec.js": spec("unit"),
    "e2e/fixtures.js": 'const { test: base } = require("@playwright/test");\nexports.test = base.extend({});\n',
    "e2e/[id]/cart.spec.js": """
        const { test } = require("@playwright/test");
        const { core } = require("../../lib.js");
        test.describe.serial("cart", () => {
          test("adds (one)", { tag: "@fast" }, async () => { await test.step("a step", () => core("tagged")); });
          test("is left out", async () => { console.log("ran:other"); });
        });
    """,
    "e2e/pay.flow.js": """
        const { test } = require("./fixtures");
        const { core } = require("../lib.js");
        test.beforeEach(() => core("hook"));
        test("pays", () => {});
    """,
}


def test_playwright(project, monkeypatch):
    """No test asks for a page, so no browser is started."""
    needs("node")
    # Python's package of that name has a `playwright` command too, which runs no tests.
    homes = (Path(folder).parent for folder in os.get_exec_path())
    home = next((each for each in homes if (each / PLAYWRIGHT).exists()), Path("node_modules"))
    needs(command := str(home / PLAYWRIGHT))
    monkeypatch.setenv("NODE_PATH", str(home))
    project.write(MIXED)
    assert ran(project, "playwright", [command, "test"], "core") == {"tagged", "hook"}
    assert ran(project, "playwright", [command, "test"]) == {"tagged", "hook", "other"}


def test_each_runner_is_given_only_its_own_files(project):
    files = {
        "e2e/aliased.spec.ts": 'import { test } from "@/fixtures";\nimport { core } from "../lib.js";\ntest("a", () => core());\n',
        "e2e/unit.spec.ts": 'import { it } from "vitest";\nimport { core } from "../lib.js";\nit("b", () => core());\n',
        "driven.spec.ts": 'import { chromium } from "@playwright/test";\nimport { test } from "@jest/globals";\nimport { core } from "./lib.js";\ntest("c", () => core());\n',
    }
    project.write(MIXED | files)
    given = {
        runner: {each for each in arguments(project, runner, "core") if each[0] != "-"}
        for runner in ("jest", "vitest", "playwright")
    }
    assert given == {
        "jest": {"unit.spec.js", "driven.spec.ts"},
        "vitest": {"unit.spec.js", "e2e/unit.spec.ts"},
        "playwright": {"e2e/.id./cart.spec.js$", "e2e/pay.flow.js$", "e2e/aliased.spec.ts$"},
    }
