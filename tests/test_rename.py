import pytest
from refactored import check, lines

from impact import EditRefused

GO_MOD = {"go.mod": "module example.com/shop\n"}


def test_a_function_with_its_imports_exports_and_patches(project):
    files = {
        "pyproject.toml": '[project.scripts]\ntotal = "shop.cart:«total→amount»"\n',
        "shop/__init__.py": 'from .cart import «total→amount» as «total→amount»\n\n__all__ = ["«total→amount»"]\n',
        "shop/cart.py": """
            def «total→amount»(n):
                # total of all
                return «total→amount»(n - 1) if n else 0

            def other(total):
                return total, "é", total.total
        """,
        "use.py": """
            import shop.cart
            from unittest import mock
            from shop import «total→amount» as add_up, cart

            def run():
                total = cart.«total→amount»
                with mock.patch("shop.cart.«total→amount»"), mock.patch.object(cart, "«total→amount»"):
                    return "é", add_up(1), total(2), shop.cart.«total→amount»(3)
        """,
        "README.md": "Call `total`.\n",
    }
    preview = check(project, files, lambda index: index.rename("shop/cart.py::total", "amount"))
    assert {("README.md", 1), ("shop/cart.py", 2)} <= set(lines(preview.review))


def test_a_method_with_its_family_and_not_its_namesakes(project):
    files = {
        "a.py": """
            class Base:
                def «run→go»(self): ...
            class Left(Base):
                def «run→go»(self):
                    super().«run→go»()
            class Right(Base):
                def «run→go»(self): ...
            class Duck:
                def «run→go»(self): ...
            class Other:
                def run(self): ...
            def use(base: Base, other: Other, either: Left | Duck):
                return base.«run→go»(), other.run(), either.«run→go»(), getattr(base, "«run→go»")
        """
    }
    check(project, files, lambda index: index.rename("Right.run", "go"))


@pytest.mark.parametrize(
    ("target", "text"),
    [
        (
            "Cart.size",
            """
            class Cart:
                @property
                def «size→new»(self): ...
                @«size→new».setter
                def «size→new»(self, size): ...
            Cart().«size→new» = 1
            """,
        ),
        (
            "get",
            """
            from typing import overload
            @overload
            def «get→new»(a: int): ...
            @overload
            def «get→new»(a: str): ...
            def «get→new»(a): ...
            """,
        ),
        (
            "Cart",
            'class «Cart→new»:\n    def copy(self) -> "list[«Cart→new»]": ...\ndef f(a: "«Cart→new»"): «Cart→new»()\n',
        ),
        ("a.py:2", "if x:\n    def «f→new»(): ...\nelse:\n    def «f→new»(): ...\n«f→new»()\n"),
        ("a.py:2", "try:\n    def «f→new»(): ...\nexcept E:\n    «f→new» = None\n«f→new»()\n"),
        (
            "LIMIT",
            """
            «LIMIT→new» = 1
            «LIMIT→new» = «LIMIT→new» + 1
            def f():
                global «LIMIT→new»
                «LIMIT→new» = 3
            def g():
                LIMIT = 4
                return LIMIT
            """,
        ),
        (
            "Item.price",
            """
            from dataclasses import dataclass
            @dataclass
            class Item:
                «price→new»: int
            def f(price):
                return Item(«price→new»=price).«price→new»
            """,
        ),
        (
            "Cart.items",
            """
            class Cart:
                def __init__(self, items):
                    self.«items→new» = items
            class Gift(Cart):
                def clear(self):
                    self.«items→new» = []
            """,
        ),
        (
            "f.size",
            """
            size = 3
            def f(«size→new»=size):
                def inner(size=«size→new»):
                    return size
                return g(size=«size→new»), «size→new».size, f"{«size→new»}", [«size→new» for _ in "a"]
            f(«size→new»=size)
            """,
        ),
    ],
)
def test_the_forms_of_python(project, target, text):
    check(project, {"a.py": text}, lambda index: index.rename(target, "new"))


def test_a_fixture_with_the_parameters_that_ask_for_it(project):
    files = {
        "conftest.py": "import pytest\n@pytest.fixture\ndef «cart→basket»(): ...\n",
        "test_a.py": "def test_a(«cart→basket»):\n    assert «cart→basket»\ndef helper(cart): ...\n",
    }
    check(project, files, lambda index: index.rename("cart", "basket"))


def test_typescript_barrels_shorthands_and_aliases(project):
    files = {
        "cart.ts": """
            export function «total→sum»(a: string): void
            export function «total→sum»(a: number): void
            export function «total→sum»(a: any) {}
            export default «total→sum»
        """,
        "index.ts": "export { «total→sum», «total→sum» as other } from './cart'\n",
        "use.ts": """
            import { «total→sum» } from './index'
            import * as all from './index'
            const api = { «total→total: sum» }
            api.total(1)
            all.«total→sum»(2)
            «total→sum».call(null, 3)
            function f() {
              const { «total→sum: total» } = all
              total(4)
            }
        """,
        "default.ts": "import total from './cart'\ntotal(1)\n",
    }
    check(project, files, lambda index: index.rename("cart.ts::total", "sum"))


def test_commonjs(project):
    files = {
        "cart.js": "function «total→sum»() {}\nmodule.exports = { «total→sum» }\n",
        "use.js": "const { «total→sum» } = require('./cart')\n«total→sum»()\nrequire('./cart').«total→sum»()\n",
    }
    check(project, files, lambda index: index.rename("total", "sum"))


@pytest.mark.parametrize(
    ("target", "text"),
    [
        (
            "Shape.size",
            """
            interface Shape { «size→area»: number }
            function f(size: number): Shape { return { «size→area: size» } }
            const a: Shape = { «size→area»: 1 }
            function g(s: Shape) { const { «size→area: size» } = s; return size + s.«size→area» + s["«size→area»"] }
            """,
        ),
        (
            "Box.size",
            "class Box {\n  constructor(private «size→area»: number) { f(«size→area») }\n  get() { return this.«size→area» }\n}\n",
        ),
        (
            "P.run",
            "interface P { «run→area»(): void }\nfunction f(): P {\n  const run = () => {}\n  return { «run→area: run» }\n}\n",
        ),
        ("a.ts:1", "const «U→area» = { a: 1 }\ntype «U→area» = typeof «U→area»\n"),
        ("E.A", "enum E {\n  «A→area» = 1,\n  B = «A→area» | 2,\n}\n"),
        ("Card", "const «Card→area» = () => null\nconst a = «Card→area»()\n"),
        (
            "f.size",
            "function f(«size→area»: number) { return { «size→size: area», a: x.size, b: () => «size→area» } }\n",
        ),
    ],
)
def test_the_forms_of_typescript(project, target, text):
    check(project, {"a.ts": text}, lambda index: index.rename(target, "area"))


def test_both_tags_of_a_component(project):
    files = {
        "a.tsx": "function «Card→Tile»() { return null }\nconst a = <«Card→Tile»>\n  <«Card→Tile» />\n</«Card→Tile»>\n"
    }
    check(project, files, lambda index: index.rename("Card", "Tile"))


def test_go_interfaces_receivers_and_embedding(project):
    files = GO_MOD | {
        "cart/cart.go": """
            package cart

            type Totaler interface{ «Total→Sum»() int }

            type Cart struct{}

            func (c *Cart) «Total→Sum»() int { return 0 }

            func Of(t Totaler) int { return t.«Total→Sum»() }
        """
    }
    check(project, files, lambda index: index.rename("Cart.Total", "Sum"))
    files = {
        "a.go": """
            package shop

            type «Base→Root» struct{ n int }

            func (b *«Base→Root») Run() {}

            type Child struct{ «Base→Root» }

            func f() int { return Child{«Base→Root»: «Base→Root»{}}.«Base→Root».n }
        """
    }
    check(project, files, lambda index: index.rename("Base", "Root"))


@pytest.mark.parametrize(
    ("files", "target", "new", "reason", "line"),
    [
        ({"a.py": "def f(): ...\ndef g(): ...\n"}, "f", "g", "is taken", 2),
        ({"a.py": "try: from x import f\nexcept E:\n def f(): ...\nf()\n"}, "f", "g", "also be bound", 4),
        ({"a.go": "package a\nfunc f() {}\n", "b.go": 'package a\nimport "errors"\n'}, "f", "errors", "is taken", 2),
        ({"a.py": "import json\ndef f(): ...\n"}, "f", "json", "is taken", 1),
        ({"a.py": "class A:\n def f(self): ...\nclass B(A):\n def g(self): ...\n"}, "A.f", "g", "is taken", 4),
        ({"a.py": "def f(): ...\ndef h(g):\n return f()\n"}, "f", "g", "something else", 3),
        ({"a.py": "def f(): ...\nx = len([])\n"}, "f", "len", "something else", 2),
        ({"a.py": "def f(a):\n b = 1\n return a\n"}, "f.a", "b", "something else", 2),
        ({"a.py": "class A(dict):\n def get(self): ...\n"}, "A.get", "g", "outside the repository", 2),
        ({"a.py": "import x\nclass A(x.B):\n def f(self): super().f()\n"}, "A.f", "g", "outside the repository", 3),
        (
            GO_MOD
            | {"a/a.go": "package a\nfunc F() {}\n", "b.go": 'package b\nimport "example.com/shop/a"\nvar x = a.F\n'},
            *("F", "f", "other packages", 3),
        ),
    ],
)
def test_collisions_and_captures_are_refused(project, files, target, new, reason, line):
    with pytest.raises(EditRefused, match=reason) as refusal:
        project.write(files).index().rename(target, new)
    assert [each.line for each in refusal.value.places] == [line]


def test_a_name_must_be_one(shop):
    assert "no name" in shop.run("rename", "place_order", "class", code=2).stderr


def test_guesses_and_mentions_wait_until_they_are_asked_for(project):
    text = """
        class Cart:
            def «checkout→pay»(self):
                "Does the {}."
        def f(cart):
            return cart.{}()
    """
    files = {"a.py": text.format("checkout", "checkout"), "a.md": "checkout\n"}
    preview = check(project, files, lambda index: index.rename("checkout", "pay"), ["only guessed"])
    assert lines(preview.review) == [("a.py", 5), ("a.md", 1), ("a.py", 3)]
    files = {"a.py": text.format(*["«checkout→pay»"] * 2), "a.md": "«checkout→pay»\n"}
    check(project, files, lambda index: index.rename("checkout", "pay", guesses=True, mentions=True))


def test_every_other_byte_stays(project):
    data = b"# coding: latin-1\r\ndef f(): ...\nx = '\xe9', f()\r\n"
    index = project.write({"a.py": data}).index()
    index.apply(index.rename("f", "g"))
    assert (project.root / "a.py").read_bytes() == data.replace(b"f()", b"g()")


@pytest.mark.parametrize(
    ("target", "files", "warnings"),
    [
        (
            "Cart",
            {"a.py": "class «Cart→New»: ...\n", "test_a.py": "from a import «Cart→New»\nassert x == '<Cart 1>'\n"},
            ["a string"],
        ),
        ("push", {"a.py": "class A:\n def «push→New»(self): ...\nfor n in ['push']: getattr(x, n)()\n"}, ["a string"]),
        ("push", {"a.py": "class A:\n def «push→New»(self): ...\nrender('{{ a.push }}')\n"}, ["a string"]),
        ("P.x", {"a.ts": "interface P { «x→New»: number }\nconst p: P = wrap({ x: 1 })\n"}, ["a key"]),
        ("A.x", {"a.py": "class A:\n __slots__ = ('x',)\n def f(self): self.«x→New» = 1\n"}, ["a string"]),
        (
            "P.waitUntil",
            {"a.ts": "export interface P { «waitUntil→New»(): void }\n", "b.ts": "wrap({ waitUntil: other })\n"},
            ["a key"],
        ),
        ("log", {"a.ts": "export function «log→New»() {}\n", "b.ts": "spyOn(console, 'log')\n"}, []),
        ("loads", {"a.py": "class A:\n def «loads→New»(self): ...\nSigner(A(), 'loads')\n"}, ["a library may call"]),
        ("push", {"a.py": "class A:\n def «push→New»(self): ...\nlog.append('push')\n"}, []),
    ],
)
def test_a_string_is_warned_of_where_it_may_count(project, target, files, warnings):
    assert check(project, files, lambda index: index.rename(target, "New"), warnings).review
