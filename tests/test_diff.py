"""`impact diff`: what is compared, and what is said besides the breaks."""

import json

import pytest
from support import Project


def changes(project, *arguments, **options):
    return {(each.name, each.change) for each in project.index().diff(*arguments, **options).changes}


def test_changes_by_symbol(project):
    project.write(
        {
            "a.py": """
                LIMIT = 1
                def kept(): return 1
                def edited(): return 2
                def headed(x): return 3
                def gone(): return 4
                def old_name(): return 5
                def traveller(): return 6
                class Old:
                    def member(self): return 7
                def indented(x):
                    if x:
                        kept()
                        edited()
            """
        }
    ).commit()
    project.write(
        {
            "a.py": """
                LIMIT = 2
                def kept(): return 1
                def edited(): return 20
                def headed(x: int = 0): return 3
                def new_name(): return 5
                def fresh(): return 8
                class New:
                    def member(self): return 7
                def indented(x):
                    if x:
                        kept()
                    edited()
            """,
            "b.py": "def traveller(): return 6\n",
        }
    )
    assert changes(project) == {
        *[("LIMIT", "body"), ("edited", "body"), ("indented", "body"), ("headed", "signature"), ("gone", "removed")],
        *[("new_name", "renamed"), ("New", "renamed"), ("New.member", "moved"), ("traveller", "moved")],
        *[("fresh", "added"), ("b.py", "added")],
    }


@pytest.mark.parametrize(
    ("path", "before", "after"),
    [
        ("a.py", "import b, a\nclass A:\n  def f(s,x='a'): return s,g(x,{'k':1})\n", 'import a\nimport b\n# Hm.\nclass A:\n    """Doc."""\n\n    def f(\n        s,\n        x="a",\n    ):\n        """Doc."""\n        return (s, g(x, {"k": 1},))  # so\n'),
        ("a.ts", "export class A { f(x: string) { return g(y => 'a') } }\nconst n = 1", '/** Doc. */\nexport class A {\n  f(\n    x: string,\n  ) {\n    // so\n    return g((y) => "a");\n  }\n}\r\nconst n = 1;\r\n'),
        ("a.go", "package a\nfunc f(x int) { g(x,1); g(x,2) }\n", "package a\n\n// Doc.\nfunc f(x int) {\n\tg(x, 1)\n\tg(\n\t\tx,\n\t\t2,\n\t)\n}\n"),
    ],
    ids=["python", "typescript", "go"],
)  # fmt: skip
def test_formatting_and_comments_are_no_change(project, path, before, after):
    project.write({path: before}).commit()
    assert changes(project.write({path: after})) == set()


def test_a_rebound_import_changes_its_users(project):
    project.write({"a.py": "from json import loads\ndef f(): loads()\ndef g(): pass\n"}).commit()
    project.replace("a.py", "json", "pickle")
    assert changes(project) == {("f", "body"), ("a.py", "body")}  # another file may import `loads` from it


def test_dependents_tests_and_what_is_not_analysed(shop):
    shop.write({"CODEOWNERS": "shop/api.py @web\n", "notes.md": "a"}).commit()
    shop.replace("shop/cart.py", "return 1", "return 3")
    shop.replace("shop/report.py", "return 2", "return 4")
    shop.write({"notes.md": "b", "shop/new.py": "def unused(): pass\n", "shop/gift.py": "class GiftCart(:\n"})
    diff = shop.index().diff()
    assert [(each.name, each.cause, each.via) for each in diff.dependents] == [
        ("place_order", "shop/cart.py::Cart.total", []),
        ("create", "shop/cart.py::Cart.total", ["shop/checkout.py::place_order"]),
    ]
    assert [each.name for each in diff.entry_points] == ["POST /orders"]
    assert [test.id.partition("::")[2] for test in diff.tests] == ["test_total", "test_order"]
    assert diff.untested == ["shop/report.py::Sheet.total"]
    assert [(each.path, each.reason[:12]) for each in diff.not_analysed] == [
        ("notes.md", "it is not in"),
        ("shop/gift.py", "syntax error"),
    ]
    assert [(each.name, each.paths) for each in diff.owners] == [("@web", ["shop/api.py"])]
    assert (diff.scope, shop.run("tests", "--diff", "--runner", "pytest").stdout) == ("all", "")


def test_what_is_compared(project):
    def with_function(name):
        return project.write({f"{name}.py": f"def {name}(): return '{name}'\n"})

    def added(*arguments, **options):
        return {
            name for name, change in changes(project, *arguments, **options) if change == "added" and "." not in name
        }

    with_function("first")
    assert added() == {"first"}
    project.commit()
    project.git("checkout", "-qb", "other")
    with_function("elsewhere").commit()
    project.git("checkout", "-q", "main")
    with_function("committed").commit()
    with_function("staged").git("add", "-A")
    with_function("untracked")
    state = project.git("status", "--porcelain"), project.edges()
    assert added() == {"staged", "untracked"}
    assert added(staged=True) == {"staged"}
    assert added("other") == {"committed", "staged", "untracked"}
    assert changes(project, "other...main") == {("committed", "added"), ("committed.py", "added")}
    assert {("elsewhere", "removed"), ("committed", "added")} <= changes(project, "other..main")
    assert (project.git("status", "--porcelain"), project.edges()) == state


def test_what_is_staged_is_judged_without_what_is_not(shop):
    shop.commit()
    shop.replace("shop/checkout.py", "(cart: Cart)", "(cart: Cart, user)")
    shop.git("add", "-A")
    shop.replace("shop/api.py", "    return place_order(Cart())", "\n\n    return place_order(Cart(), None)")
    assert shop.index().diff().breaks == []
    staged = shop.index().diff(staged=True)
    assert [(each.path, each.line, each.text) for each in staged.breaks] == [
        ("shop/api.py", 11, "return place_order(Cart())")
    ]


def test_one_edit_is_judged_by_what_was_there_before_it(shop):
    before = {"shop/report.py": shop.read("shop/report.py").encode(), "shop/new.py": None}
    shop.replace("shop/report.py", "row.total()", "place_order(row)")
    diff = shop.write({"shop/new.py": "print(len([]))\n"}).index().diff_since(before)
    assert {(each.name, each.change) for each in diff.changes} == {("report", "body"), ("new.py", "added")}
    assert [(each.line, each.reason) for each in diff.breaks] == [
        (7, "`place_order` is not imported; it is defined in `shop/checkout.py`")
    ]


def test_the_command(shop):
    shop.commit()
    assert shop.run("diff", "--fail-on", "breaks").stdout == "No symbol changed.\n"
    for setting in (
        "color.ui=always",
        "diff.external=false",
        "core.quotepath=true",
        "diff.orderFile=nowhere",
        "diff.renames=copies",
        "diff.relative=true",
    ):
        shop.git("config", *setting.split("="))
    shop.replace("shop/cart.py", "self, *", "self, currency, *")
    shop.write({"é.txt": ""})
    output = shop.run("diff", "--fail-on", "breaks", code=1, folder="tests").stdout
    assert "  `total()` now needs `currency`\n    shop/checkout.py:5    1.00  amount = cart.total()\n" in output
    assert "é.txt" in output
    answer = shop.json("diff")
    assert {"path", "line", "symbol", "reason", "confidence"} <= answer["breaks"][0].keys()
    assert {"id": "shop/cart.py::Cart.total", "name": "Cart.total", "change": "signature"}.items() <= answer["changes"][
        0
    ].items()
    assert json.loads(shop.run("diff", "--format", "sarif").stdout)["runs"][0]["results"]


def test_an_unknown_base_and_a_shallow_clone_get_their_remedy(shop, tmp_path):
    shop.commit()
    shop.git("branch", "old")
    shop.commit()
    assert "git fetch origin nope:refs/remotes/origin/nope" in shop.run("diff", "nope", code=6).stderr
    assert "does not know" in shop.run("diff", "--", "--output=x", code=6).stderr
    shop.git("clone", "-q", "--depth=1", shop.root.as_uri(), str(tmp_path / "shallow"))
    shallow = Project(tmp_path / "shallow", git=False)
    assert "git fetch --unshallow" in shallow.run("diff", "HEAD~1", code=6).stderr
    shallow.git("fetch", "-q", "--depth=1", "origin", "old:refs/remotes/origin/old")
    assert "there is `origin/old`" in shallow.run("diff", "old", code=6).stderr
    assert "fetch-depth: 0" in shallow.run("diff", "origin/old", code=6).stderr
    assert "not a git repository" in Project(tmp_path / "plain", git=False).run("diff", code=6).stderr


def test_an_edit_is_judged_alike_whether_or_not_the_index_has_taken_it_in(shop):
    shop.write({"shop/cart.py": shop.read("shop/cart.py") + "\n\ndef sum_up(cart: Cart):\n    return cart.total()\n"})
    index, before = shop.index(), {"shop/cart.py": shop.read("shop/cart.py").encode()}
    index.update()
    shop.replace("shop/cart.py", "tax=True):\n", "tax=True, rounded=False):\n        print()\n")
    lagging = index.diff_since(before)
    assert index.update().parsed == ("shop/cart.py",)
    assert lagging == index.diff_since(before)
    assert ("sum_up", 8) in {(each.name, each.site.line) for each in lagging.dependents}
