"""Moving a file. The result is run or compiled wherever that is quick."""

import subprocess
import sys

import pytest
from support import needs, needs_server

from impact.edits.errors import EditRefused
from impact.edits.refactorings import move as moving
from impact.edits.workspace import Workspace
from impact.indexer.languages import python

SHOP = {
    "shop/__init__.py": "",
    "shop/tax.py": "RATE = 2\n",
    "shop/cart.py": "from . import tax\nfrom .tax import RATE\nclass Cart: ...\ndef total(): return tax.RATE * RATE\n",
    "shop/core/__init__.py": "",
    "other/__init__.py": "",
}
FORMS = {
    "a.py": "import shop.cart\nassert shop.cart.total() == 4 and shop.tax.RATE\n",
    "b.py": "import os, shop.cart as c\nassert c.total() and os\n",
    "c.py": "from shop import tax, cart  # why\nassert cart.total() and tax.RATE\n",
    "d.py": "from shop import (\n    cart,\n    tax,\n)\nbasket = 1\nassert cart.total() and tax and basket\n",
    "e.py": "from shop.cart import *\nassert total()\n",
    "f.py": "from unittest import mock\nwith mock.patch('shop.cart.total'): pass\n",
    "g.py": "import importlib\nassert importlib.import_module('shop.cart').total()\n",
    "h.py": "def f():\n\tfrom shop import cart, tax\n\treturn cart.total() + tax.RATE\nf()\n",
    "i.py": "if True: from shop import tax, cart\ndef f(cart): return cart\nassert f(cart).total()\n",
    "j.py": "from shop.rel import cart\nassert cart.total()\n",
    "k.py": "import shop as s, shop.rel\nassert s.cart.total()\n",
    "l.py": "import typing, shop.cart\ndef f(c: 'list[shop.cart.Cart]'): ...\ntyping.get_type_hints(f)\n",
    "m.py": "import typing\nfrom shop import cart\ndef f(c: 'cart.Cart'): ...\ntyping.get_type_hints(f)\n",
    "shop/rel.py": "from . import cart, tax\nfrom .cart import total\nassert cart.total is total\n",
    "shop/core/deep.py": "from ..cart import total\nfrom .. import cart as c\nassert c.total is total\n",
}


def move(project, source, target, lsp=False):
    workspace = Workspace(project.root, project.root)
    project.index(lsp=lsp)._ask(lambda snapshot: moving.move(snapshot, workspace, source, target))
    project.write({path: workspace.after[path] for path in workspace.changed()})
    return workspace


def run(project, *command):
    done = subprocess.run(command, cwd=project.root, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stdout + done.stderr


@pytest.mark.parametrize(
    ("target", "lsp"),
    [
        ("shop/basket.py", False),
        ("shop/core", False),
        ("other/basket.py", False),
        ("trolley.py", False),
        ("shop/cart/__init__.py", False),
        ("shop/basket.py", True),
        ("other/basket.py", True),
    ],
)
def test_python_runs_after_a_move(project, target, lsp):
    assert move(project.write(SHOP | FORMS), "shop/cart.py", target, lsp).warnings == []
    modules = ", ".join(path.removesuffix(".py").replace("/", ".") for path in FORMS)
    run(project, sys.executable, "-B", "-c", f"import {modules}")


def test_python_keeps_its_style(project):
    move(project.write(SHOP | FORMS), "shop/cart.py", "shop/core/basket.py")
    assert project.read("shop/core/basket.py").startswith("from .. import tax\nfrom ..tax import RATE\n")
    assert project.read("shop/core/deep.py").startswith("from .basket import total\nfrom . import basket as c\n")
    assert project.read("c.py").startswith("from shop import tax  # why\nfrom shop.core import basket\nassert basket.")
    assert project.read("d.py").startswith("from shop import (\n    tax,\n)\nfrom shop.core import basket as cart\n")


def test_a_top_level_module_moves_into_a_package(project):
    project.write({"util.py": "X = 1\n", "lib/__init__.py": "", "a.py": "import util\nimport os, util\nutil.X\n"})
    assert move(project, "util.py", "lib/").review == []
    assert project.read("a.py") == "from lib import util\nimport os\nfrom lib import util\nutil.X\n"


@pytest.mark.parametrize(
    ("before", "target", "after"),
    [
        ("__all__ = ['cart', 'tax']\n", "shop/basket.py", "__all__ = ['basket', 'tax']\n"),
        ("__all__ = ['cart', 'tax']\n", "other/", "__all__ = ['tax']\n"),
        ("from . import cart\n__all__ = ['cart']\n", "shop/bag.py", "from . import bag\n__all__ = ['bag']\n"),
        ("from . import cart\n__all__ = ['cart']\n", "shop/core", "from .core import cart\n__all__ = ['cart']\n"),
    ],
)
def test_all_follows(project, before, target, after):
    move(project.write({**SHOP, "shop/__init__.py": before}), "shop/cart.py", target)
    assert project.read("shop/__init__.py") == after


def test_a_script_still_finds_its_neighbour(project):
    project.write({"tools/run.py": "import helper\nhelper.go()\n", "tools/helper.py": "def go(): ...\n"})
    assert move(project, "tools/run.py", "run.py").warnings == []
    run(project, sys.executable, "-B", "run.py")


def test_a_function_named_like_its_module_stays(project):
    user = "from shop import cart\ncart()\n"
    project.write({"shop/__init__.py": "from .cart import cart\n", "shop/cart.py": "def cart(): ...\n", "a.py": user})
    assert move(project, "shop/cart.py", "shop/basket.py").warnings == []
    assert (project.read("shop/__init__.py"), project.read("a.py")) == ("from .basket import cart\n", user)


def test_scripts_are_mended_and_other_mentions_listed(project):
    project.write(
        {
            **SHOP,
            "pyproject.toml": '[project.scripts]\nsum = "shop.cart:total"\n',
            "README.md": "A cart.\nSee shop/cart.py\n",
            "a.py": "# shop.cart has it\nNAME = 'shop.cart'\nOTHER = 'shop.carts'\n",
        }
    )
    review = move(project, "shop/cart.py", "shop/basket.py").review
    assert "shop.basket:total" in project.read("pyproject.toml")
    assert [(each.path, each.line) for each in review] == [("README.md", 2), ("a.py", 1), ("a.py", 2)]


@pytest.mark.parametrize(
    ("head", "encoding"), [("", "utf-8-sig"), ("", "utf-16"), ("# coding: latin-1\r\n", "latin-1")]
)
def test_every_other_byte_is_kept(project, head, encoding):
    project.write({**SHOP, "a.py": f"{head}é = 1; from shop.cart import total\r\ntotal()".encode(encoding)})
    move(project, "shop/cart.py", "shop/bag.py", lsp=True)
    assert (project.root / "a.py").read_bytes() == f"{head}é = 1; from shop.bag import total\r\ntotal()".encode(
        encoding
    )


@pytest.mark.parametrize(
    ("source", "target", "reason"),
    [
        ("shop/cart.py", "shop/tax.py", "there already"),
        ("shop/cart.py", "shop/tax.py/cart.py", "through a file"),
        ("shop/cart.py", "../cart.py", "outside the repository"),
        ("shop/cart.py", "shop/my-cart.py", "no name by which to import"),
        ("shop/cart.py", "shop/core.py", "no name by which to import"),
        ("shop/cart.py", "shop/new", "end the path with /"),
        ("shop/__init__.py", "shop/main.py", "other modules would stay behind"),
    ],
)
def test_refusals(project, source, target, reason):
    with pytest.raises((EditRefused, ValueError), match=reason):
        move(project.write({**SHOP, "a.py": "import shop.cart\n"}), source, target)


def test_an_import_that_the_file_would_capture_is_warned_of(project):
    project.write({"util.py": "", "a.py": "import yaml\n"})
    assert move(project, "util.py", "yaml.py").warnings == ["a.py:1 would lead to yaml.py, and did not before"]


@pytest.mark.parametrize("lsp", [False, True])
def test_a_language_without_an_import_fixer_has_its_server_or_a_warning(project, monkeypatch, lsp):
    monkeypatch.setitem(vars(python.LANGUAGE), "import_fixer", None)
    project.write({"util.py": "X = 1\n", "a.py": "from util import X\n"})
    warnings = move(project, "util.py", "tools.py", lsp).warnings
    assert warnings == ([] if lsp else ["a.py:1 would no longer lead to tools.py"])
    assert project.read("a.py") == f"from {'tools' if lsp else 'util'} import X\n"


SPECIFIERS = {
    'import { a } from "./lib/a";': 'import { a } from "./core/b";',
    "export * from './lib/a.js';": "export * from './core/b/index.js';",
    'import type { A } from "./lib/a.ts";': 'import type { A } from "./core/b/index.ts";',
    'export { a as c } from "@/lib/a";': 'export { a as c } from "@/core/b";',
    'import d = require("@lib/a");': 'import d = require("./core/b");',
    'import { a as e } from "the-a";': 'import { a as e } from "the-a";',
    'const f = require("./lib/a"), g = import(`./lib/a`);': 'const f = require("./core/b"), g = import(`./core/b`);',
    'type H = import("./lib/a").A;': 'type H = import("./core/b").A;',
    'vi.mock("./lib/a"); jest.unmock("./lib/a");': 'vi.mock("./core/b"); jest.unmock("./core/b");',
    'declare module "./lib/a" {}': 'declare module "./core/b" {}',
    'log("./lib/a");': 'log("./lib/a");',
}


@pytest.mark.parametrize("lsp", [False, True])
def test_specifiers_keep_their_style(project, lsp):
    if lsp:
        needs_server("typescript")
    paths = '{"@/*": ["./src/*"], "@lib/*": ["./src/lib/*"], "the-a": ["./src/lib/a.ts"]}'
    project.write(
        {
            "tsconfig.json": f'{{"compilerOptions": {{"paths": {paths}}}}}',
            "src/lib/a.ts": 'import "./a.css";\nimport "./z.js";\nimport "..";\nexport const a = 1;\nexport type A = 1;',
            "src/lib/z.ts": "export {};",
            "src/index.ts": "export {};",
            "src/use.ts": "\n".join(SPECIFIERS),
        }
    )
    workspace = move(project, "src/lib/a.ts", "src/core/b/index.ts", lsp)
    assert project.read("src/use.ts").split("\n") == list(SPECIFIERS.values())
    assert project.read("src/core/b/index.ts").startswith(
        'import "../../lib/a.css";\nimport "../../lib/z.js";\nimport "../..";'
    )
    assert '"the-a": ["./src/core/b/index.ts"]' in project.read("tsconfig.json")
    assert workspace.warnings == []
    assert 'log("./lib/a");' in [each.text for each in workspace.review]


def test_a_file_that_is_not_read_and_may_import_it_is_warned_of(project):
    project.write({"a.ts": "export {};", "App.astro": "<script>import './a'</script>", "Other.astro": "<p>a</p>"})
    assert move(project, "a.ts", "b.ts").warnings == ["App.astro is not indexed, so its imports were not mended"]


GO = {
    "go.mod": "module example.com/m\n\ngo 1.21\n",
    "main.go": 'package main\n\nimport "example.com/m/util"\n\nfunc main() { util.Do(); help() }\n',
    "help.go": "package main\n\nfunc help() {}\n",
    "alone.go": "package main\n\nfunc Alone() {}\n",
    "util/util.go": "package util\n\nfunc Do() {}\n",
}


@pytest.mark.parametrize(
    ("source", "target", "changed"),
    [("help.go", "aid.go", 2), ("util/util.go", "internal/text/", 3), ("alone.go", "util", 2)],
)
def test_go_finds_every_package_after_a_move(project, source, target, changed):
    needs("go")
    workspace = move(project.write(GO), source, target)
    assert (len(workspace.changed()), workspace.warnings) == (changed, [])
    run(project, "go", "list", "-deps", "./...")


@pytest.mark.parametrize(
    ("source", "target", "reason"),
    [
        ("help.go", "util", "main.go uses it"),
        ("main.go", "cmd/", "it uses help.go"),
        ("util/util.go", "a/internal/util/", "main.go could not import a/internal/util/"),
    ],
)
def test_go_refuses_what_imports_cannot_mend(project, source, target, reason):
    with pytest.raises(EditRefused, match=reason):
        move(project.write(GO), source, target)


def test_an_untied_go_file_leaves_a_package_that_is_imported(project):
    outside_test = 'package util_test\n\nimport "example.com/m/util"\n\nvar _ = util.Do\n'
    project.write({**GO, "util/spare.go": "package util\n\nfunc Spare() {}\n", "util/x_test.go": outside_test})
    for source in ("util/x_test.go", "util/spare.go"):
        workspace = move(project, source, source.replace("util/", "spare/"))
        assert (len(workspace.changed()), workspace.warnings) == (2, [])


def test_a_name_that_changes_when_go_builds_the_file_is_warned_of(project):
    assert "under other conditions" in move(project.write(GO), "help.go", "help_windows.go").warnings[0]
