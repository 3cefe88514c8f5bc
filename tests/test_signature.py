import json

import msgspec
import pytest
from refactored import check, lines

from impact import EditRefused


def test_a_plan_vouches_for_the_calls_that_it_reordered_and_for_no_later_one(project):
    index = project.write({"a.py": "def f(a, b): ...\nf(1, 2)\n"}).index()
    plan = index.signature("f", order=["b", "a"])
    assert index.preview(json.dumps({"plan": msgspec.to_builtins(plan.plan)})).verdict == plan.verdict == "clean"
    project.write({"b.py": "from a import f\nf(1, 2)\n"})
    with pytest.raises(EditRefused, match="unverified") as refusal:
        index.apply(plan, fail_on_unverified=True)
    assert lines(refusal.value.places) == [("b.py", 2)]


def test_an_option_joins_those_that_are_keyword_only(project):
    files = {
        "a.py": """
            class Cart:
                def total(self, a, *, b=1«→, c=2», **rest): ...
            class Gift(Cart):
                def total(self, a, *more, b=1«→, c=2»): ...
            Gift().total(1, 2, b=3)
        """
    }
    check(project, files, lambda index: index.signature("Cart.total", add=[("c=2", "")]))


def test_a_new_parameter_reaches_overrides_and_every_call(project):
    files = {
        "a.py": """
            class Cart:
                def total(self, a«→, unit: str», b=1, *, c=2): ...
            class Gift(Cart):
                def total(self, first«→, unit: str», b=1, *, c=2):
                    return super().total(first«→, unit»)
            class Logged(Cart):
                def total(self, *args, **kwargs):
                    return super().total(*args, **kwargs)
            def use(cart: Cart, more):
                cart.total(cart.total(1«→, "EUR"»)«→, "EUR"», 2)
                cart.total(a=1«→, unit="EUR"», **more)
                cart.total(«x for x in more→(x for x in more), "EUR"»)
                Cart.total(cart, 1«→, "EUR"»)
                cart.total(
                    1,  # one
            «→        "EUR",
            »        c=3,
                )
        """
    }
    check(project, files, lambda index: index.signature("Cart.total", add=[("unit: str", '"EUR"')]))


@pytest.mark.parametrize(
    ("change", "text"),
    [
        ({"order": ["b", "a"]}, "def f(«a, b→b, a»): ...\nf(«f(1, 2), 3→3, f(2, 1)»)\nf(«1, b=2→b=2, a=1»)\n"),
        ({"order": ["c", "b"]}, "def f(a, «b=1, c=2→c=2, b=1»): ...\nf(0, «1→b=1»)\nf(0)\n"),
        (
            {"order": ["b", "a"]},
            "def f(«a, b→b, a»): ...\nf(\n«    # first\n    1,\n    2  # second→    2,  # second\n    # first\n    1»\n)\n",
        ),
        ({"remove": ["b"]}, "«import os\n\n→»def f(a«, b→», c=1): ...\nf(1«, os.sep→», 3)\nf(1«, b=2→»)\n"),
        ({"remove": ["b"]}, "def f(a«, *, b→»): ...\nf(1«, b=2→»)\n"),
        ({"remove": ["a"]}, "def f(«a, /→»): ...\nf(«\n    1,\n→»)\n"),
        ({"rename": {"a": "z"}}, "def f(«a→z», **k):\n    return «a→z»\nf(«a→z»=1, b=2)\nf(1)\n"),
        (
            {"rename": {"a": "z"}},
            "def f(«a→z»): ...\ndef g(**k): f(**k)\ndef h(**k): g(**k)\ndef own(a, **k): f(a, **k)\nh(«a→z»=1), own(a=1)\n",
        ),
        ({"order": ["b", "a"]}, "def d(g):\n    def w(*a): ...\n    return w\n@d\ndef f(«a, b→b, a»): ...\n"),
        ({"add": [("z = 0", "")]}, "def f(a«→, z=0», *r): ...\nf(1«→, 0», 2)\n"),
        ({"remove": ["r", "k"]}, "def f(a«, *r, **k→»): ...\nf(1«, 2, x=3→»)\n"),
        ({"add": [("z: int = 3", "")]}, "def f(a=1«→, z: int = 3», *, b): ...\nf(b=1)\n"),
        ({"add": [("z", "0")]}, "class f:\n    def __init__(self«→, z»): ...\nclass G(f): ...\nf(«→0»), G(«→0»)\n"),
    ],
)
def test_python(project, change, text):
    check(project, {"a.py": text}, lambda index: index.signature("f", **change))


@pytest.mark.parametrize(
    ("change", "text"),
    [
        (
            {"add": [("z: number", "0")]},
            """
            function f(a: string«→, z: number»): void
            function f(a: number«→, z: number», b: number): void
            function f(a: any«→, z: number», b?: number) {}
            f<string>('a'«→, 0»)
            f(1«→, 0», 2)
            """,
        ),
        ({"add": [("z: number", "0")]}, "const f = «a→(a, z: number)» => a\nf(1«→, 0»)\n"),
        ({"rename": {"a": "z"}}, "const f: FC<{ on: (e: E) => void }> = («a→z») => «a→z»\n"),
        ({"order": ["c", "b"]}, "function f(«b = 1, c = 2→c = 2, b = 1») {}\nf(«5→undefined, 5»)\n"),
        (
            {"remove": ["a"]},
            """
            interface I { f(«a: string, →»b: number): void }
            class A implements I { f(«x: string, →»b: number) {} }
            class B implements I { f() {} }
            function use(i: I) { i.f(«'a', →»1) }
            """,
        ),
    ],
)
def test_typescript(project, change, text):
    check(project, {"a.ts": text}, lambda index: index.signature("I.f" if "remove" in change else "f", **change))


def test_javascript_gets_no_type(project):
    files = {"a.js": "function f(«→z») {}\nf(«→0»)\n"}
    check(project, files, lambda index: index.signature("f", add=[("z: number", "0")]))


@pytest.mark.parametrize(
    ("change", "text"),
    [
        (
            {"order": ["c", "a"]},
            'func (T) F(«a, b int, c string→c string, b, a int») {}\nfunc g(t T) { t.F(«1, 2, "c"→"c", 2, 1») }\n',
        ),
        (
            {"add": [("z: bool", "true")]},
            "type I interface{ F(int«→, bool», ...int) }\nfunc (T) F(a int«→, z bool», rest ...int) {}\nfunc g(i I, n []int) { i.F(1«→, true», n...) }\n",
        ),
        ({"remove": ["b"]}, "func (T) F(«a, b int→a int») {}\nfunc g(t T) { t.F(1«, 2→») }\n"),
    ],
)
def test_go(project, change, text):
    check(project, {"a.go": f"package a\ntype T struct{{}}\n{text}"}, lambda index: index.signature("T.F", **change))


@pytest.mark.parametrize(
    ("text", "warning"),
    [
        ("def f(«a, b→b, a»): ...\nf(*x)\n", "unpacks"),
        ("def f(«a, b→b, a»): ...\nmap(«f→lambda a, b: f(b, a)», x, y)\n", "inside a new function"),
        ("def f(«a, b→b, a»): ...\nhandlers = [f]\n", "hands the function on"),
        ("def f(«a, b→b, a»): return locals()\n", "as a whole"),
        ("import x\n@x.retry\ndef f(«a, b→b, a»): ...\n", "decorator"),
    ],
)
def test_what_cannot_follow_is_warned_of(project, text, warning):
    check(project, {"a.py": text}, lambda index: index.signature("f", order=["b", "a"]), [warning])


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        ({"remove": ["a"]}, "still used"),
        ({"remove": ["x"]}, "has no parameter `x`; it has a, b, c"),
        ({"order": ["b", "a"]}, "would follow an optional"),
        ({"order": ["c", "b"]}, "another way"),
        ({"add": [("b", "1")]}, "already"),
        ({"add": [("g", "1")]}, "something else"),
    ],
)
def test_refusals(project, change, reason):
    with pytest.raises(EditRefused, match=reason):
        project.write({"a.py": "def f(a, b=1, *, c=2):\n    return g(a)\n"}).index().signature("f", **change)


def test_a_partial_application_is_left_alone(project):
    files = {"a.py": "from functools import partial\ndef f(«a, b→b, a»): ...\npartial(f, b=1)(2)\n"}
    check(project, files, lambda index: index.signature("f", order=["b", "a"]), ["left as it is"] * 2)


def test_a_parameter_that_is_a_field_is_not_removed(project):
    with pytest.raises(EditRefused, match="field too"):
        project.write({"a.ts": "class A { constructor(public y: number) {} }\n"}).index().signature("A", remove=["y"])


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("a.ts", "function f(«a: number, →»b: number) {}\nuse({ on: «f→(a, b) => f(b)» })\n"),
        (
            "a.go",
            "package a\nfunc f(«a, b int→b int») int { return b }\nvar x = use(«f→func(a, b int) int { return f(b) }»)\n",
        ),
    ],
)
def test_whoever_is_handed_the_function_can_go_on_calling_it_as_before(project, path, text):
    check(project, {path: text}, lambda index: index.signature("f", remove=["a"]), ["inside a new function"])


def test_a_function_of_a_namespace_takes_no_receiver(project):
    files = {"a.ts": "namespace N { export function f(a: string«, b?: number→») {} }\nN.f('a'«, 1→»)\n"}
    check(project, files, lambda index: index.signature("N.f", remove=["b"]))
