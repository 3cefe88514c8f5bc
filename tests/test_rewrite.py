import textwrap

import pytest
from ast_grep_py import SgRoot

from impact.edits.errors import EditRefused
from impact.edits.refactorings.patterns import dialect_of
from impact.edits.refactorings.rewrite import rewrite
from impact.edits.workspace import Workspace
from impact.indexer.languages import LANGUAGES

GO = "package a\n\nfunc m() {\n\t%s\n}\n"

CASES = {
    "nested": ("a.py", "f($X)", "g($X)", "f(f(1) + f(f(2)))", "g(g(1) + g(g(2)))"),
    "swapped": ("a.py", "f($A, $B)", "f($B, $A)", "é = '😀'; f('ü', f(1, 2))", "é = '😀'; f(f(2, 1), 'ü')"),
    "not in text": ("a.py", "f($X)", "g($X)", "f('f(1)')  # f(2)", "g('f(1)')  # f(2)"),
    "list first": ("a.py", "f($$$A)", "g($$$A, z)", "f(); f(1, 2,)", "g(z); g(1, 2, z)"),
    "list last": ("a.py", "f($$$A)", "g(z, $$$A)", "f(); f(1, 2)", "g(z); g(z, 1, 2)"),
    "layout": ("a.py", "f($$$A)", "g($$$A)", "f(\n    1,\n    2,  # two\n)", "g(\n    1,\n    2,  # two\n)"),
    "one a line, at the end": (
        "a.py",
        "f($$$A)",
        "f($$$A, z=g(1, 2))",
        "f(\n  1,\n  2,\n)",
        "f(\n  1,\n  2,\n  z=g(1, 2),\n)",
    ),
    "one a line, at the start": (
        "a.js",
        "f($$$A)",
        "f(', ', $$$A)",
        " f(\n  1,\n  2\n )",
        " f(\n  ', ',\n  1,\n  2\n )",
    ),
    "one a line, and none left": (
        "a.py",
        "f($$$A, b=1, $$$B)",
        "f($$$A, c=1, $$$B)",
        "f(\n  1,\n  b=1,\n)",
        "f(\n  1,\n  c=1,\n)",
    ),
    "comment first": ("a.py", "f($$$A)", "g($$$A)", "f(  # one\n    1\n)", "g(  # one\n    1\n)"),
    "lines": (
        "a.py",
        "run($X)",
        "with lock:\n    go($X)",
        "def m():\n    run([\n        '''a\n    b''',\n    ])\n",
        "def m():\n    with lock:\n        go([\n            '''a\n    b''',\n        ])\n",
    ),
    "async and body": (
        "a.py",
        "def old($$$P): $$$B",
        "def new($$$P): $$$B",
        "class A:\n    async def old(s):\n        a()\n        b()\n",
        "class A:\n    async def new(s):\n        a()\n        b()\n",
    ),
    "else": ("a.js", "if (!$A) $B", "if (no($A)) $B", "if (!a) {b()} else {c()}", "if (no(a)) {b()} else {c()}"),
    "semicolon": ("a.mts", "var $A = $B", "let $A = $B", "var a = <T>b;", "let a = <T>b;"),
    "dollars": ("a.cjs", "f($X)", "$el(`${$X}`)", "f(a)", "$el(`${a}`)"),
    "jsx": ("a.tsx", "<Old a={$X} />", "<New b={$X} />", "x = <Old a={1} />", "x = <New b={1} />"),
    "method": ("a.ts", "m($X) { $$$B }", "n($X) { $$$B }", "class A { m(a) { b() } }", "class A { n(a) { b() } }"),
    "go call": ("a.go", "$R.f($X)", "f($R, $X)", GO % "y := x.f(x.f(1))", GO % "y := f(x, f(x, 1))"),
    "go statement": ("a.go", "$V := f($X)", "$V, _ := f($X)", GO % "y := f(1)", GO % "y, _ := f(1)"),
}


def rewritten(project, pattern, replacement, paths=(), calls_of=None, guesses=False):
    index = project.index()
    workspace = Workspace(index.root, index.root)
    options = {"paths": paths, "calls_of": calls_of, "guesses": guesses}
    index._ask(lambda snapshot: rewrite(snapshot, workspace, pattern, replacement, **options))
    return workspace


def reviewed(workspace):
    return [(each.path, each.line, each.kind) for each in workspace.review]


@pytest.mark.parametrize("name", CASES)
def test_rewriting(project, name):
    path, pattern, replacement, before, after = CASES[name]
    assert rewritten(project.write({path: before}), pattern, replacement).after == {path: after.encode()}


FRAMES = {
    "a.py": "y = %s\n",
    "a.ts": "const y = %s;\n",
    "a.go": GO % "y := %s",
    "a.rs": "fn m() { let y = %s; }\n",
    "A.java": "class A { int m() { return %s; } }\n",
    "A.cs": "class A { int M() { return %s; } }\n",
    "a.c": "int m() { return %s; }\n",
    "a.cpp": "int m() { return %s; }\n",
}


@pytest.mark.parametrize("path", FRAMES)
def test_a_rewrite_keeps_precedence_and_adds_no_more(project, path):
    before = "g(f(a + b), f(a), f(a * b), 8 / f(a), 1 + f(a - b), f(f(a + b) + 1), f(a).z)"
    after = "g((a + b) * 2, a * 2, a * b * 2, 8 / (a * 2), 1 + (a - b) * 2, ((a + b) * 2 + 1) * 2, (a * 2).z)"
    workspace = rewritten(project.write({path: FRAMES[path] % before}), "f($X)", "$X * 2")
    assert workspace.after[path].decode() == FRAMES[path] % after


@pytest.mark.parametrize(
    ("path", "replacement", "before", "after"),
    [
        ("a.py", "$X == 1", "f(a < b)", "(a < b) == 1"),
        ("a.py", "$X.real", "f(1), f(a if b else c), f(-a)", "(1).real, (a if b else c).real, (-a).real"),
        ("a.py", "not $X", "f(a or b) + 1", "(not (a or b)) + 1"),
        ("a.py", "$X & 1", "f(a ^ b)", "(a ^ b) & 1"),
        ("a.py", "$X.z", "f(await a)", "(await a).z"),
        ("a.py", "$X ** 2", "f(-a)", "(-a) ** 2"),
        ("a.py", "get_$X('$X')", "f(a)", "get_a('a')"),
        ("a.py", "g('$X')", "f(a + b)", "g('a + b')"),
        ("a.py", "$X, 0", "g(f(a))", "g(a, 0)"),
        ("a.ts", "-$X", "f(-a)", "-(-a)"),
        ("a.ts", "$X ?? 0", "f(a || b)", "(a || b) ?? 0"),
        ("a.ts", "$X.z", "f(await a) + f(a as B)", "(await a).z + (a as B).z"),
        ("a.ts", "new $X()", "f(g())", "new (g())()"),
        ("a.ts", "{a: $X}", "() => f(1)", "() => ({a: 1})"),
        ("a.go", "$X.z", "f(*a)", "(*a).z"),
        ("a.rs", "$X.abs()", "f(a as i8) + f(&a)", "(a as i8).abs() + (&a).abs()"),
        ("a.rs", "dbg!($X * 2, $X)", "f(a + b)", "dbg!((a + b) * 2, a + b)"),
        ("A.java", "$X.size()", "f((B) a)", "((B) a).size()"),
        ("A.cs", "!$X", "f(a is B)", "!(a is B)"),
        ("a.c", "$X->z", "f(p + 1)", "(p + 1)->z"),
    ],
)
def test_parentheses_for_each_kind_of_operator(project, path, replacement, before, after):
    workspace = rewritten(project.write({path: FRAMES[path] % before}), "f($X)", replacement)
    assert workspace.after[path].decode() == FRAMES[path] % after


def test_a_captured_tuple_stays_one_argument(project):
    workspace = rewritten(project.write({"a.py": "def f():\n    return 1, 2\n"}), "return $X", "return ok($X)")
    assert workspace.after["a.py"] == b"def f():\n    return ok((1, 2))\n"


def test_a_rewrite_is_written_only_when_applied(project):
    index = project.write({"a.py": "print(1)\n"}).index()
    preview = index.rewrite("print($X)", "repr($X)")
    assert project.read("a.py") == "print(1)\n"
    index.apply(preview)
    assert project.read("a.py") == "repr(1)\n"


def test_ast_grep_knows_every_indexed_suffix():
    for suffix in [suffix for language in LANGUAGES.values() for suffix in language.suffixes]:
        assert SgRoot("a", dialect_of(suffix).name).root().text() == "a"


@pytest.mark.parametrize(("path", "encoding"), [("a.py", "utf-8-sig"), ("a.py", "utf-16"), ("a.js", "latin-1")])
def test_files_as_they_are_saved(project, path, encoding):
    text = "function_ = 'é'; f('ü')\r\nb = 1"
    project.write({path: text.encode(encoding)})
    expected = text.replace("f('ü')", "g(\r\n  'ü')").encode(encoding)
    assert rewritten(project, "f($X)", "g(\n  $X)").after == {path: expected}


@pytest.mark.parametrize(
    ("pattern", "replacement", "message"),
    [
        ("f($X", "g", "does not parse"),
        ("a()\nb()", "g", "does not parse"),
        (" ", "g", "needs some code"),
        ("$X", "g", "needs some code"),
        ("f($X)", "g($Y)", r"has `\$Y`"),
        ("f($_)", "g($_)", r"has `\$_`"),
    ],
)
def test_bad_arguments(project, pattern, replacement, message):
    with pytest.raises(ValueError, match=message):
        rewritten(project.write({"a.py": "f(1)"}), pattern, replacement)


def test_paths_and_no_match(project):
    project.write({"a/x.py": "f(1)", "b/x.py": "f(1)", "b/x.ts": "f(1)", "c.md": "f(1)", "d.py": "h(1)"})
    assert rewritten(project, "f($X)", "g($X)").changed() == ["a/x.py", "b/x.py", "b/x.ts"]
    assert rewritten(project, "f($X)", "g($X)", ["a", "*.ts"]).changed() == ["a/x.py", "b/x.ts"]
    with pytest.raises(EditRefused, match="nothing matches"):
        rewritten(project, "f($X)", "g($X)", ["d.py"])


def test_what_is_lost_or_left_is_told(project):
    workspace = rewritten(project.write({"a.py": "x.f().f().f()\n(x.f()  # why\n  .f())"}), "$A.f().f()", "$A.g()")
    assert workspace.after == {"a.py": b"x.f().g()\n(x.g())"}
    assert reviewed(workspace) == [("a.py", 1, "overlap")]
    assert workspace.warnings == ["the comment at a.py:2 is lost"]


def test_calls_of_follows_the_family_and_leaves_namesakes(shop):
    code = textwrap.dedent("""\
        from shop.gift import GiftCart
        from shop.report import Sheet
        é = Sheet().total(GiftCart().total())
        method = GiftCart().total
    """)
    shop.write({"use.py": code})
    workspace = rewritten(shop, "$R.total($$$A)", "$R.sum($$$A)", calls_of="Cart.total")
    assert workspace.changed() == ["shop/checkout.py", "tests/test_cart.py", "use.py"]
    assert workspace.after["use.py"].decode() == code.replace("total())", "sum())")
    assert reviewed(workspace) == [("shop/report.py", 7, "guess"), ("use.py", 4, "unmatched")]
    assert "shop/report.py" in rewritten(shop, "$R.total()", "$R.sum()", calls_of="Cart.total", guesses=True).changed()


@pytest.mark.parametrize(
    ("pattern", "replacement", "expected", "left"),
    [
        ("f($X)", "f($X, 0)", "x = f(1, 0)\nprint(alias(2))\n", [4]),
        ("$F($X)", "$F($X, 0)", "x = f(1, 0)\nprint(alias(2, 0))\n", []),
        ("$V = f($X)", "$V, _ = f($X)", "x, _ = f(1)\nprint(alias(2))\n", [4]),
    ],
)
def test_calls_of_and_aliases(project, pattern, replacement, expected, left):
    imports = "from a import f\nfrom a import f as alias\n"
    project.write({"a.py": "def f(x): ...", "b.py": imports + "x = f(1)\nprint(alias(2))\n"})
    workspace = rewritten(project, pattern, replacement, calls_of="f")
    assert workspace.after == {"b.py": (imports + expected).encode()}
    assert reviewed(workspace) == [("b.py", line, "unmatched") for line in left]


@pytest.mark.parametrize(
    ("path", "code"),
    [
        ("a.ts", "class A { f(x) {} }\nclass B { f(x) {} }\nfunction m(a: A, b: B) { b.f(a.f(1)) }"),
        (
            "a.go",
            "package a\ntype A int\ntype B int\nfunc (A) f(x int) int\nfunc (B) f(x int) int\n"
            "func m(a A, b B) { b.f(a.f(1)) }\n",
        ),
    ],
)
def test_calls_of_in_typed_languages(project, path, code):
    workspace = rewritten(project.write({path: code}), "$R.f($X)", "$R.g($X)", calls_of="A.f")
    assert workspace.after == {path: code.replace("a.f(1)", "a.g(1)").encode()}
