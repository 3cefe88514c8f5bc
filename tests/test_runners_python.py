"""pytest, unittest and Django run what is selected."""

import sys

import pytest
from running import arguments, ran

import impact

PYTEST = [sys.executable, "-m", "pytest", "-sq", "-p", "no:cacheprovider"]
UNITTEST = [sys.executable, "-m", "unittest"]
LIB = {"lib.py": "def core(name=''): print('ran:' + name)\ndef idle(): pass\n"}
PLAIN = "from lib import core\ndef test_plain(): core('plain')\ndef test_other(): print('ran:other')\n"


@pytest.fixture(autouse=True)
def without_plugins(monkeypatch):
    monkeypatch.setenv("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1")


def function(name, test="test_it"):
    return f"from lib import core\ndef {test}(): core('{name}')\n"


def case(name, base="unittest.TestCase"):
    return f"""
        import {base.rpartition(".")[0]}
        from lib import core
        class Case({base}):
            def test_it(self): core("{name}")
            def test_other(self): print("ran:other_{name}")
    """


def test_pytest_is_given_no_path_with_a_bracket(project):
    project.write(LIB | {"test_plain.py": PLAIN, "[slug]/test_page.py": function("page")})
    assert ran(project, "pytest", PYTEST, "core") == {"plain", "page", "other"}


def test_pytest_is_given_no_id_that_it_cannot_collect(project):
    files = {
        "test_plain.py": PLAIN,
        "test_skips.py": "import pytest\npytest.importorskip('absent')\n" + function("skips"),
        "test_helped.py": "from optional import absent\n" + function("helped"),
        "optional.py": "import pytest\nabsent = pytest.importorskip('absent')\n",
        "test_deleted.py": function("deleted") + "del test_it\n",
        "test_switched.py": "__test__ = False\n" + function("switched"),
        "test_conditional.py": "from lib import core\nif False:\n    def test_it(): core('never')\n",
        "test_renamed.py": """
            from lib import core
            def cases(test): globals()["test_it_0"] = test
            @cases
            def test_it(): core("renamed")
        """,
        "test_base.py": """
            from lib import core
            class TestBase:
                __test__ = False
                def test_it(self): core(type(self).__name__)
            class TestOn(TestBase): __test__ = True
        """,
        "test_heir.py": "import test_base\nclass TestOff(test_base.TestBase): pass\n",
        "test_made.py": "from lib import core\nclass TestMade:\n    def __init__(self): pass\n    def test_it(self): core('made')\n",
        "sub/conftest.py": "collect_ignore = ['test_old.py']\n",
        "sub/test_old.py": function("old"),
        "more/plots/conftest.py": "import pytest\npytest.importorskip('absent')\n",
        "more/plots/test_plot.py": function("plot"),
    }
    assert ran(project.write(LIB | files), "pytest", PYTEST, "core") == {"plain", "renamed", "TestOn"}


def test_pytest_passes_when_every_selected_file_skips_itself(project):
    files = {
        "test_skips.py": "import pytest\npytest.importorskip('absent')\n" + function("skips"),
        "test_rest.py": "def test_first(): print('ran:first')\ndef test_second(): print('ran:second')\n",
    }
    assert ran(project.write(LIB | files), "pytest", PYTEST, "core") == {"first"}


INI = "python_files = check_*.py\npython_classes = *Spec\npython_functions = it_\ntestpaths = checks\n"
TOML = 'python_files = ["check_*.py"]\npython_classes = ["*Spec"]\npython_functions = ["it_"]\ntestpaths = ["checks"]\n'
SETTINGS = {
    "pytest.ini": "[pytest]\n" + INI,
    "tox.ini": "; ours\r\n[pytest]\r\n" + INI.replace("\n", "\r\n"),
    "setup.cfg": "[tool:pytest]\n" + INI,
    "pytest.toml": "[pytest]\n" + TOML,
    "pyproject.toml": "[tool.pytest.ini_options]\n" + TOML,
    "services/shop/backend/pyproject.toml": "[tool.pytest]\n" + TOML,
}


@pytest.mark.parametrize("settings", SETTINGS)
def test_pytest_collects_by_the_rules_of_the_project(project, settings):
    folder = settings.removesuffix(settings.rpartition("/")[2])
    files = {
        "checks/check_core.py": """
            import pytest
            from lib import core
            @pytest.fixture
            def ready(): core("fixture")
            def it_works(ready): pass
            def it_rests(): print("ran:rests")
            class CoreSpec:
                def it_holds(self): core("method")
        """,
        "checks/test_unwanted.py": function("unwanted", "it_is"),
        "checks/build/check_built.py": function("built", "it_is"),
        "manual/check_slow.py": function("slow", "it_is"),
    }
    project.write({folder + path: text for path, text in (LIB | files).items()} | {settings: SETTINGS[settings]})
    assert ran(project, "pytest", PYTEST, "core", folder) == {"fixture", "method"}
    if folder:
        command = [*PYTEST, "--override-ini=pythonpath=."]
        assert ran(project, "pytest", command) == {"fixture", "method", "rests"}


def test_a_new_rule_reaches_an_index_that_exists(project):
    project.write(LIB | {"check_core.py": function("core")})
    assert project.index().tests("core").tests == []
    project.write({"pytest.ini": "[pytest]\npython_files = *.py\n"})
    assert [each.id for each in project.index().tests("core").tests] == ["check_core.py::test_it"]
    project.write({".gitignore": "pytest.ini\n"})
    assert project.index().tests("core").tests == []


def test_tests_that_a_collected_file_imports_are_run_there(project):
    files = {"tests/shared.py": function("shared"), "tests/test_all.py": "from shared import *\n", "test_p.py": PLAIN}
    assert ran(project.write(LIB | files), "pytest", PYTEST, "core") == {"plain", "shared"}


def test_pytest_started_in_another_folder(project):
    files = {"pytest.ini": "[pytest]\npythonpath = .\ntestpaths = a b\n", "a/test_a.py": PLAIN}
    project.write(LIB | files | {"b/test_b.py": function("b"), "c/test_c.py": function("c"), "c/pytest.ini": ""})
    assert ran(project, "pytest", PYTEST, "core", "a") == {"plain", "b"}
    assert ran(project, "pytest", PYTEST, None, "a") == {"plain", "other", "b"}
    assert ran(project, "pytest", PYTEST) == {"plain", "other", "b"}


def test_a_long_selection_is_shortened_to_files_and_then_to_folders(project):
    many = "from lib import core\n" + "".join(f"def test_{n}_{'x' * 300}(): core('t{n}')\n" for n in range(120))
    project.write(LIB | {"test_many.py": many, "test_plain.py": PLAIN, "rest/test_rest.py": "def test_no(): 1 / 0\n"})
    assert set(arguments(project, "pytest", "core")) == {"test_many.py", "test_plain.py::test_plain"}
    files = {f"unit/{n % 2}/test_{n}_{'x' * 200}.py": function(f"t{n}") for n in range(160)}
    project.write(files | {"test_many.py": None, "test_plain.py": None})
    assert arguments(project, "pytest", "core") == ["unit/0", "unit/1"]
    assert len(ran(project, "pytest", PYTEST, "core")) == 160


def test_usefixtures_uses_the_fixture_on_its_own_line(project):
    source = """
        import pytest
        @pytest.fixture
        def ready(): pass
        @pytest.mark.usefixtures("ready")
        def test_a(): pass
        @pytest.mark.usefixtures("ready")
        @pytest.mark.skip
        def test_b(): pass
        @pytest.mark.usefixtures(
            "ready")
        class TestC:
            def test_c(self): pass
    """
    uses = project.write({"test_a.py": source}).index().callers("ready").uses
    assert {(each.source.name, each.site.line) for each in uses} == {("test_a", 4), ("test_b", 6), ("test_c", 10)}


def test_unittest(project):
    files = {
        "app/__init__.py": "",
        "app/testviews.py": case("views"),
        "app/views_test.py": case("unfound"),
        "app/test_plain.py": PLAIN,
        "app/testing.py": "from lib import core\ndef test_client(): core('client')\n",
    }
    project.write(LIB | files)
    assert ran(project, "unittest", UNITTEST, "core") == {"views"}
    assert ran(project, "unittest", UNITTEST) == {"views", "other_views"}
    assert "app/testing.py" not in {each.path for each in project.index().tests("core").tests}
    project.write({"tests/test_loose.py": case("loose")})
    assert ran(project, "unittest", UNITTEST, "core") == {"views", "loose"}
    assert ran(project, "unittest", UNITTEST) == {"views", "other_views", "loose", "other_loose"}


def test_unittest_with_a_folder_that_is_no_package_and_a_module_that_skips_itself(project):
    skips = "import unittest\nfrom lib import core\nraise unittest.SkipTest\nclass A(unittest.TestCase):\n    def test_a(self): core()\n"
    project.write(LIB | {"tests/test_a.py": case("a"), "tests/test_skips.py": skips})
    assert ran(project, "unittest", UNITTEST, "core") == ran(project, "unittest", UNITTEST) == {"a", "other_a"}


@pytest.mark.parametrize("folder", ["", "site/"])
def test_django(project, folder):
    files = {
        "manage.py": "import sys\nfrom django.core import management\nmanagement.execute_from_command_line([*sys.argv, '--settings=conf'])\n",
        "conf.py": "SECRET_KEY = 'x'\nROOT_URLCONF = 'shop.urls'\n",
        "shop/__init__.py": "",
        "shop/urls.py": """
            from django.http import HttpResponse
            from django.urls import path
            from lib import core
            def page(request): return HttpResponse(core("page"))
            urlpatterns = [path("page/", page)]
        """,
        "shop/tests.py": case("shop", "django.test.SimpleTestCase"),
        "shop/testviews.py": """
            from django.test import SimpleTestCase
            class Views(SimpleTestCase):
                def test_page(self): self.client.get("/page/")
        """,
    }
    project.write({folder + path: text for path, text in (LIB | files).items()})
    command = [sys.executable, f"{folder}manage.py", "test"]
    assert ran(project, "django", command, "core") == {"shop", "page"}
    assert ran(project, "django", command) == {"shop", "other_shop", "page"}


def test_a_file_that_gains_a_test_case_becomes_a_test_file(project):
    project.write(LIB | {"testviews.py": "def helper(): pass\n", "app.py": "def f(x): x.helper()\n"}).index().update()
    project.write({"testviews.py": case("views") + "    class Aid:\n            def helper(self): pass\n"})
    updated = project.edges()
    project.index().update(full=True)
    assert updated == project.edges()
    assert [each.id for each in project.index().tests("core").tests] == ["testviews.py::Case::test_it"]


def test_what_each_scope_prints(project):
    project.write(LIB | {"test_plain.py": PLAIN, "README.md": "a", "go.mod": "module m\n", "m_test.go": "package m\n"})
    project.commit()
    project.write({"README.md": "b"})
    done = project.run("tests", "--diff", "--runner", "go")
    assert (done.stdout, "no test needs to run" in done.stderr) == ("./...\n", True)
    assert (project.json("tests", "--diff")["scope"], project.run("tests", "--diff").stdout) == ("none", "")
    project.replace("lib.py", "'ran:' + name", "'ran:', name")
    done = project.run("tests", "--diff", "--runner", "go")
    assert (done.stdout, "no go test was found" in done.stderr) == ("./...\n", True)
    assert project.run("tests", "--diff", "--runner", "pytest").stdout == "test_plain.py::test_plain\n"
    project.write({"test_broken.py": "\0"})
    done = project.run("tests", "--diff")
    assert done.stdout == ".\n"
    assert "test_broken.py" in done.stderr and "the whole suite must run" in done.stderr
    answer = project.json("tests", "--diff", "--runner", "pytest")
    assert (answer["scope"], answer["widened"][0]["path"], answer["arguments"]) == ("all", "test_broken.py", [])


def test_a_failure_still_prints_the_whole_suite(project):
    project.write({"go.mod": "module m\n", "sub/m_test.go": "package m\n"}).commit()
    assert project.run("tests", "--diff", "no-such-branch", "--runner", "go", code=6).stdout == "./...\n"
    assert project.run("tests", "--diff", "no-such-branch", "--runner", "gradle", code=6).stdout == "test\n"


def test_an_unknown_runner_or_scope_is_refused(project):
    with pytest.raises(ValueError, match="the runners are pytest, unittest, django"):
        impact.runner_arguments([], "nose", project.root)
    with pytest.raises(ValueError, match="the scopes are"):
        impact.runner_arguments([], "pytest", project.root, scope="most")
