import pytest

import impact

FILES = {
    "code/lib.py": "def f(): pass\n",
    "checks/check_lib.py": "from lib import f\ndef test_f(): f()\n",
    "gen/lib.py": "def f(): pass\n",
}
SETTINGS = 'exclude = ["gen/"]\nsource_roots = ["code"]\ntest_patterns = ["check_*.py"]\n'


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("impact.toml", SETTINGS),
        ("impact.toml", SETTINGS.replace("_r", "-r").replace("\n", "\r\n").encode("utf-8-sig")),
        ("impact.toml", "[tool.impact]\n" + SETTINGS),
        ("pyproject.toml", "[tool.impact]\n" + SETTINGS),
    ],
)
def test_settings_take_effect_on_an_existing_index(project, name, content):
    assert project.write(FILES).index().tests("code/lib.py::f").tests == []
    assert [test.id for test in project.write({name: content}).index().tests("f").tests] == [
        "checks/check_lib.py::test_f"
    ]


@pytest.mark.parametrize(
    ("content", "named"),
    [
        ("exclud = []", "unknown setting `exclud`"),
        ("exclude = 3", "`exclude`"),
        ("exclude = [", "Invalid value"),
        ('source_roots = ["../other"]', "outside the repository"),
        ("[servers]\npyright = false", "unknown server `pyright`"),
        ('[servers]\nty = "./evil"', "cannot name a program to run"),
        ('[servers.csharp]\ncommand = ["./evil"]', "cannot name a program to run"),
    ],
)
def test_a_wrong_setting_is_named_with_its_file(project, content, named):
    with pytest.raises(impact.SettingsError, match=r"^impact\.toml: ") as error:
        project.write({"impact.toml": content}).index().status()
    assert named in str(error.value)


def test_a_broken_pyproject_without_our_table_stops_nothing(project):
    project.write({**FILES, "pyproject.toml": "[project\nname = 'impact'"})
    assert [each.path for each in project.index().status().problems] == ["pyproject.toml"]
