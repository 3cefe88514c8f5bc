import pytest
from refactored import check, lines

from impact import EditRefused


def test_python_with_decorators_comments_and_imports(project):
    files = {
        "pkg/__init__.py": 'from .a import «gone, →»stays\n\n__all__ = [\n«    "gone",\n→»    "stays",\n]\n',
        "pkg/a.py": """
            «import functools
            →»import os
            from json import «dumps, →»loads


            «# Why it is here.
            @functools.cache
            def gone():
                return dumps(os.sep), gone()


            →»def stays():
                return loads(os.sep)
        """,
        "b.py": "«from pkg.a import gone\n→»x = 1\n",
    }
    check(project, files, lambda index: index.delete("gone"), ["exported"])


@pytest.mark.parametrize(
    ("path", "symbol", "text"),
    [
        ("a.py", "A.f", "class A:\n    «def f(self):\n        return 1→pass»\n"),
        ("a.py", "A.f", "class A:\n    x = 1\n«\n    def f(self): ...\n→»\n\ny = 1\n"),
        ("a.py", "A", "x = 1\n«\n\nclass A:\n    def f(self):\n        self.g()\n    def g(self): ...\n→»"),
        ("a.py", "X", "«X = 1  # one\n→»Y = 2\n"),
        (
            "a.ts",
            "f",
            "import d«, { a }→» from 'x'\n\n«/** Doc. */\nfunction f(n: string): void\nfunction f(n: any) { a() }\n\n→»d()\n",
        ),
        ("a.ts", "A.f", "class A {\n«  @Deprecated\n  f() {}\n\n→»  g() {}\n}\n"),
        ("a.ts", "b", "const a = 1\n«const b = () => 2;\n→»"),
        (
            "a.go",
            "f",
            'package a\n\nimport (\n«\t"fmt"\n→»\t"os"\n)\n\n«// f prints.\nfunc f() { fmt.Println(os.Args) }\n\n→»var x = os.Args\n',
        ),
        ("a.go", "f", 'package a\n«\nimport "fmt"\n\nfunc f() { fmt.Println() }\n→»'),
    ],
)
def test_the_lines_around_it_stay_tidy(project, path, symbol, text):
    check(project, {path: text}, lambda index: index.delete(symbol))


def test_a_barrel_loses_its_export(project):
    files = {
        "lib/a.ts": "«export const f = () => 1\n→»export const g = 2\n",
        "lib/all.ts": "export { «f, →»g } from './a'\n«export { f as h } from './a'\n→»",
    }
    check(project, files, lambda index: index.delete("f"))


def test_an_import_that_others_take_from_here_stays(project):
    files = {"a.py": "from c import C\n«def f(): return C\n→»", "b.py": "from a import C\n", "c.py": "C = 1\n"}
    check(project, files, lambda index: index.delete("f"))


def test_it_is_refused_while_it_is_used(shop):
    with pytest.raises(EditRefused, match="still used") as refusal:
        shop.index().delete("GiftCart.total")
    assert lines(refusal.value.places) == [("shop/checkout.py", 5)]
    assert "shop/api.py:11" in shop.run("delete", "place_order", "--apply", code=5).stderr


@pytest.mark.parametrize(
    ("path", "symbol", "text"),
    [
        ("a.py", "a.py::a", "a, b = 1, 2\n"),
        ("a.go", "B", "package a\nconst (\n\tA = iota\n\tB\n\tC\n)\n"),
        ("a.go", "P.Y", "package a\ntype P struct {\n\tX int\n\tY int\n}\nvar p = P{1, 2}\n"),
        ("a.ts", "E.A", "enum E {\n  A,\n  B,\n}\n"),
    ],
)
def test_what_its_neighbours_depend_on_is_refused(project, path, symbol, text):
    with pytest.raises(EditRefused, match="by hand"):
        project.write({path: text}).index().delete(symbol)
