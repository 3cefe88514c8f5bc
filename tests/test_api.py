"""What a change does to users of the public interface. `marked.py` explains the edits."""

import json

import pytest
from marked import CSHARP, GO, RUST, judged

LIBRARIES = {
    "python": (
        {
            "shop/__init__.py": "from ._core import Cart«, price→»\n",
            "shop/_core.py": """
                class _Base:
                    def clear(self«→, fully»): ...
                class Cart(_Base«, dict→»):
                    «async →»def load(self): ...
                    def add(self, item, «count=1, note=None→note=None, count=1»): ...
                    def total(self, «→*, »tax=«True→False»): ...
                    def pay(self, «card→method», amount: int« | str→», **«extra→more»): ...
                    def ship(self, fast«=False→»«→, slow=None»): ...
                    «def _hidden(self): ...→pass»
                    def «_hook(self, hook): self.on_pay = hook→on_pay(self): ...»
                def price(): ...
                «def helper(): ...→»
            """,
            "shop/tools.py": "«def tidy(): return 1→from ._moved import tidy»\n«LIMIT = 1→»\nfor «each→one» in (): pass\n",
            "shop/_moved.py": "«→def tidy(): return 1»",
            "shop/old.py": "«def first(): ...\ndef second(): return 2→»",
            "tests/test_cart.py": "«def test_it(): ...→»",
        },
        """
        shop.old removed, shop.price removed, shop.tools.LIMIT removed, shop.Cart base, shop.Cart.load async,
        shop.Cart.add parameter-moved, shop.Cart.total parameter-kind, shop.Cart.total default,
        shop.Cart.pay parameter-renamed, shop.Cart.pay parameter-type, shop.Cart.ship parameter-required,
        shop.Cart.clear parameter-required, shop.Cart.on_pay declaration
        """,
    ),
    "typescript": (
        {
            "package.json": '{"name": "shop", "exports": {".": "./dist/index.js", "./tools/*": "./dist/tools/*.js"}}',
            "src/index.ts": 'export * from "./cart";\n',
            "src/cart.ts": """
                export interface Options { tax?: number«→; currency: string; note?: string» }
                export function total(«items→rows»: number[]« | number→»): number { return 1; }
                export class Cart { «→private »clear() {} «#count = 0;→» }
            """,
            "src/tools/pad.ts": "«export function pad() {}→export const other = 1;»\n",
            "src/inner.ts": "«export function helper() {}→export const more = 2;»\n",
        },
        "shop.Options requirement, shop.total parameter-type, shop.Cart.clear visibility, shop/tools/pad.pad removed",
    ),
    "go": (
        {
            **GO,
            "cart/cart.go": """
                package cart
                type Cart struct { ID int«→; Note string» }
                type Store interface { Load()«→; Save()» }
                func Total(«items→rows» []int) «int→int64» { return 1 }
                «func helper() {}→»
            """,
            "cart/more.go": "package cart\nfunc (Cart) Clear(«→fully bool») {}\n",
            "internal/pad/pad.go": "package pad\n«func Pad() {}→»\n",
        },
        "cart.Store requirement, cart.Total result-type, cart.Cart.Clear parameter-required",
    ),
    "rust": (
        {
            **RUST,
            "src/lib.rs": "mod inner;\n«pub →»mod tools;\npub use inner::{Cart, Light, Mode, Point};\n",
            "src/tools.rs": "pub fn pad() {}\n",
            "src/inner.rs": """
                pub enum Light { Red«→, Amber» }
                #[non_exhaustive]
                pub enum Mode { Fast«→, Slow» }
                pub struct Point { pub x: u8«→, pub y: u8» }
                pub struct Cart { id: u8«→, pub note: u8» }
                impl Cart { pub«→(crate)» fn clear(&self) {} }
                «pub fn helper() {}→»
            """,
        },
        "m::tools removed, m::Light new-member, m::Point new-member, m::Cart.clear visibility",
    ),
    "java": (
        {
            "src/main/java/shop/Cart.java": """
                package shop;
                public «→final »class Cart {
                  public void add(String «item→name») {}
                  «public void add(String item, int count) {}→»
                  «void tidy() {}→»
                }
            """,
            "src/main/java/shop/Store.java": "package shop;\npublic interface Store { «→void save();» }\n",
        },
        "shop.Cart sealed, shop.Cart.add removed, shop.Store requirement",
    ),
    "csharp": (
        {
            **CSHARP,
            "Cart.cs": """
                namespace Shop;
                public class Cart {
                    public void Add(string «item→name»«→, int count = 1») {}
                    «internal void Tidy() {}→»
                    «protected void Reset() {}→»
                }
            """,
        },
        "Shop.Cart.Add parameter-renamed, Shop.Cart.Reset removed",
    ),
    "c": (
        {
            "include/shop.h": "int total(int count«→, int tax»);\n«int price(void);→»\n",
            "src/shop.c": '#include "shop.h"\nint total(int count«→, int tax») { return 1; }\nint price(void) { return 2; }\n«int helper(void) { return 3; }→»\n',
        },
        "total parameter-required, price removed",
    ),
}
LIBRARY = {"shop/__init__.py": "def total(items):\n    return 1\n"}


@pytest.mark.parametrize("language", LIBRARIES)
def test_each_break_is_named_by_its_kind(project, language):
    files, expected = LIBRARIES[language]
    api = judged(project, files, api=True)[0].api
    assert {f"{each.name} {each.kind}" for each in api.breaks} == {each.strip() for each in expected.split(",")}
    assert api.bump == "major"


@pytest.mark.parametrize(
    ("old", "new", "bump", "code"),
    [("1", "2", "patch", 0), ("items", "items, tax=0", "minor", 0), ("total", "amount", "major", 1)],
)
def test_the_gate_and_the_version_that_a_change_calls_for(project, old, new, bump, code):
    project.write(LIBRARY).commit()
    project.replace("shop/__init__.py", old, new)
    assert project.json("diff", "--fail-on", "unverified", "--fail-on", "api", code=code)["api"]["bump"] == bump
    assert project.index().diff().api is None


def test_it_also_fails_on_a_break_inside(project):
    project.write({**LIBRARY, "shop/_a.py": "def f(): ...\n", "shop/_b.py": "from ._a import f\n"}).commit()
    project.write({"shop/_a.py": "\n"})
    assert project.json("diff", "--fail-on", "api", code=1)["api"] == {"bump": "patch", "breaks": []}


def test_reports_and_edits_have_it(project, tmp_path):
    project.write(LIBRARY).commit()
    refusal = project.run("rename", "total", "amount", "--apply", "--fail-on", "api", code=5).stderr
    assert "`shop.total` was removed" in refusal and "total" in project.read("shop/__init__.py")
    project.replace("shop/__init__.py", "total", "amount")
    assert "next version is a major one" in project.run("diff", "--fail-on", "api", code=1).stdout
    assert (
        "- `shop.total` was removed" in project.run("diff", "--fail-on", "api", "--format", "markdown", code=1).stdout
    )
    sarif = json.loads(project.run("diff", "--fail-on", "api", "--format", "sarif", code=1).stdout)
    assert [each["ruleId"] for each in sarif["runs"][0]["results"]] == ["api/removed"]
    (report := tmp_path / "report.json").write_text(project.run("diff", "--json").stdout)
    done = project.run("comment", "--dry-run", "--from", str(report), "--fail-on", "api", code=6)
    assert "says nothing of the public interface" in done.stderr
