"""Several checkouts that belong together."""

import json

import pytest
from support import Project, needs_server

import impact
from impact.indexer.sources.user_settings import user_settings_file

PACKAGES = {
    "npm": (
        {
            "package.json": '{"name": "@acme/lib", "main": "dist/index.js"}',
            "src/index.ts": "export function total(a: number) {}\n",
        },
        {
            "package.json": '{"dependencies": {"@acme/lib": "^1"}}',
            "a.ts": 'import { total } from "@acme/lib";\ntotal(1);\n',
        },
    ),
    "Go": (
        {"go.mod": "module example.com/lib\n", "a.go": "package lib\nfunc Total(a int) {}\n"},
        {
            "go.mod": "module example.com/app\nrequire example.com/lib v1.0.0\n",
            "a.go": 'package app; import "example.com/lib"\nfunc a() { lib.Total(1) }\n',
        },
    ),
    "Cargo": (
        {"Cargo.toml": '[package]\nname = "acme-lib"\nedition = "2021"\n', "src/lib.rs": "pub fn total(a: u8) {}\n"},
        {
            "Cargo.toml": '[package]\nname = "app"\nedition = "2021"\n[dependencies]\nacme-lib = "1"\n',
            "src/lib.rs": "\nfn a() { acme_lib::total(1); }\n",
        },
    ),
    "Maven": (
        {
            "pom.xml": "<project/>",
            "src/main/java/lib/A.java": "package lib; public class A { public static void total(int a) {} }\n",
        },
        {
            "pom.xml": "<project/>",
            "src/main/java/app/B.java": "package app; import lib.A;\nclass B { void b() { A.total(1); } }\n",
        },
    ),
    "NuGet": (
        {"Lib.csproj": "<Project/>", "A.cs": "namespace Lib; public class A { public static void Total(int a) {} }\n"},
        {"App.csproj": "<Project/>", "B.cs": "using Lib;\nclass B { void Run() { A.Total(1); } }\n"},
    ),
}


@pytest.fixture
def other(project):
    return Project(project.root.parent / "far" / "app")


@pytest.fixture
def broken(project, other):
    project.write({"pyproject.toml": "[project]\nname = 'lib'\n", "lib/__init__.py": "def total(a): ...\n"}).commit()
    other.write({"a.py": "from lib import total\ntotal('confidential')\n"}).commit()
    project.replace("lib/__init__.py", "(a)", "(a, b)")
    return project


def places(found):
    return [(each.path, each.line) for each in found]


@pytest.mark.parametrize(("library", "application"), PACKAGES.values(), ids=PACKAGES)
def test_a_package_that_one_publishes_resolves_in_the_other(project, other, library, application):
    project.write(library).commit()
    other.write(application).commit()
    source, user = list(library)[1], list(application)[1]
    project.replace(source, "otal(", "otals(")
    assert (f"../app/{user}", 2) in places(project.index(others=[other.root]).diff().breaks)


def test_the_users_own_settings_name_them(broken, other):
    user_settings_file().parent.mkdir(parents=True, exist_ok=True)
    user_settings_file().write_text(f"checkouts = {json.dumps([[str(broken.root), str(other.root)], ['/a', '/b']])}")
    assert places(broken.index().diff().breaks) == [("../app/a.py", 2)]
    assert other.index().callees("a.py").uses[0].target.path.startswith("../")


def test_a_repository_cannot_name_them(broken, other):
    broken.write({"impact.toml": f"checkouts = [{json.dumps(str(other.root))}]"})
    assert "cannot name other checkouts" in broken.run("diff", code=2).stderr


@pytest.mark.parametrize(
    ("folder", "cause"), [("../gone", "is missing"), ("lib", "is not the top folder"), ("..", "is not the top folder")]
)
def test_a_checkout_that_is_not_there_is_an_error(broken, folder, cause):
    done = broken.run("diff", "--with", folder, code=6)
    assert cause in done.stderr and not done.stdout


def test_two_of_one_name_are_refused(broken, other):
    twin = Project(broken.root.parent / "app")
    with pytest.raises(impact.ImpactError, match="same name"):
        broken.index(others=[other.root, twin.root])


@pytest.mark.parametrize(
    "command",
    [
        ["comment", "HEAD", "--dry-run"],
        *(["diff", "--format", each] for each in ("markdown", "sarif", "github", "gitlab")),
    ],
)
def test_a_report_names_the_place_and_the_commit_and_quotes_nothing(broken, other, command):
    said = broken.run(*command, "--with", str(other.root)).stdout
    assert "a.py:2" in said and other.git("rev-parse", "--short=10", "HEAD").strip() in said
    assert "confidential" not in said and str(other.root.parent) not in said


def test_a_comment_quotes_if_it_is_asked_to(broken, other, tmp_path):
    common = ("comment", "HEAD", "--with", str(other.root))
    assert "confidential" in broken.run(*common, "--dry-run", "--quote-others").stdout
    broken.run(*common, "--save", str(tmp_path / "report.json"))
    assert "confidential" not in (tmp_path / "report.json").read_text()


def test_a_refactoring_edits_only_this_checkout_and_tells_of_the_others(broken, other):
    broken.git("checkout", ".")
    index = broken.index(others=[other.root])
    done = index.apply(index.rename("total", "whole"))
    assert [each.path for each in done.files] == ["lib/__init__.py"]
    assert ("../app/a.py", 1) in places(done.breaks)
    assert not other.git("status", "--porcelain")


def test_each_has_its_own_settings_and_its_own_namesakes(broken, other):
    broken.write({"impact.toml": 'exclude = ["a.py"]', "lib/cart.py": "class Cart:\n    def check_out(self): ...\n"})
    other.write(
        {
            "impact.toml": 'exclude = ["old/"]',
            "old/b.py": "import lib\nlib.total(1)\n",
            "c.py": "def c(cart): cart.check_out()\n",
        }
    )
    index = broken.index(others=[other.root])
    assert places(index.diff().breaks) == [("../app/a.py", 2)]
    assert not index.callers("Cart.check_out").uses


def test_what_only_another_checkout_uses_is_not_unused(project, other):
    project.write({"pyproject.toml": "", "lib.py": "def _a(): ...\ndef _b(): ...\n"})
    other.write({"a.py": "from lib import _a\ndef _c(): _a()\n"})
    assert [each.symbol.name for each in project.index(others=[other.root]).unused().symbols] == ["_b"]


def test_an_update_of_the_joint_index_equals_a_build(broken, other):
    other.index().update()  # its facts are taken from there
    index = broken.index(others=[other.root])
    index.update()
    other.write({"a.py": None, "b.py": "import lib\nlib.total(1)\n"})
    updated = list(index.export())
    assert index.update(full=True).rebuilt
    assert list(index.export()) == updated and any(each.source == "../app/b.py" for each in updated)


def test_a_language_server_is_shown_only_this_checkout(broken, other):
    needs_server("python")
    broken.write({"lib/__init__.py": "def total(a: str): ...\n"}).commit()
    broken.replace("lib/__init__.py", "str", "int")
    diff = broken.index(others=[other.root], lsp=True).diff()
    assert places(diff.breaks + diff.unverified) == [("../app/a.py", 2)]


@pytest.mark.parametrize(("own", "doubts"), [({}, [("../app/a.py", 2)]), ({".env.example": "TOKEN=\n"}, [])])
def test_a_variable_is_no_sure_break_in_another_checkout(project, other, own, doubts):
    project.write({".env.example": "TOKEN=\n"}).commit()
    other.write({"a.py": 'import os\nos.environ["TOKEN"]\n', **own}).commit()
    project.replace(".env.example", "TOKEN", "KEY")
    diff = project.index(others=[other.root]).diff()
    assert (diff.breaks, places(diff.unverified)) == ([], doubts)


def test_a_copy_of_a_schema_does_not_hide_what_the_original_lost(project, other):
    schema = 'syntax = "proto3";\npackage a;\nmessage M {}\nservice S { rpc Old(M) returns (M); }\n'
    project.write({"a.proto": schema}).commit()
    other.write({"a.proto": schema, "a.py": "import a_pb2_grpc\na_pb2_grpc.SStub(None).Old(None)\n"}).commit()
    project.replace("a.proto", "Old", "New")
    diff = project.index(others=[other.root]).diff(api=True)
    assert (places(diff.unverified), [each.kind for each in diff.api.breaks]) == ([("../app/a.py", 2)], ["removed"])
