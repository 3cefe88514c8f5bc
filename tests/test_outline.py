import hashlib

import pytest

import impact
from impact.queries.pages.tokens import estimate_tokens


def test_a_file_has_declarations_with_ranges_and_users(shop):
    index = shop.index()
    outline = index.outline("shop/cart.py")
    assert [(each.name, each.first_line, each.last_line, each.depth) for each in outline.declarations] == [
        ("Cart", 1, 3, 0),
        ("Cart.total", 2, 3, 1),
    ]
    assert [each.users for each in outline.declarations] == [
        index.show(each.id).counts.direct for each in outline.declarations
    ]
    assert outline.hash == hashlib.sha256((shop.root / "shop/cart.py").read_bytes()).hexdigest()[:12]
    assert f"shop/cart.py, 3 lines, hash {outline.hash}" in outline.text
    assert " 2-3 method Cart.total 3 | total(self, *, tax=True)" in outline.text
    assert outline.source is None


def test_an_edit_shows_at_once(shop):
    index = shop.index()
    before = index.outline("shop/cart.py")
    shop.replace("shop/cart.py", "class", "\nclass")
    after = index.outline("shop/cart.py")
    assert (after.hash != before.hash, after.declarations[0].line) == (True, 2)


def test_a_symbol_has_its_members_and_its_body(shop):
    index = shop.index()
    assert [each.name for each in index.outline("Sheet").declarations] == ["Sheet", "Sheet.total"]
    outline = index.outline("create", body=True)
    assert outline.source == '@app.post("/orders")\ndef create():\n    return place_order(Cart())\n'
    assert outline.text.endswith('9|@app.post("/orders")\n10|def create():\n11|    return place_order(Cart())')
    assert index.outline("shop/api.py", body=True).source == shop.read("shop/api.py")
    assert index.outline("shop/__init__.py", body=True).source == ""


def test_the_source_is_exact_and_the_text_is_safe(project):
    project.write({"a.py": b"# coding: latin-1\r\ndef f():\r\n\treturn '\xe9\x1b[2J'\r\n"})
    outline = project.index().outline("f", body=True)
    assert outline.source == "def f():\n\treturn 'é\x1b[2J'\n"
    assert outline.text.endswith("3|\treturn 'é?[2J'")


def test_a_budget_keeps_the_outermost_and_says_what_it_cut(project):
    methods = "".join(f"    def method_{n}(self): ...\n" for n in range(60))
    index = project.write({"a.py": f"class First:\n{methods}class Last: ...\n"}).index()
    outline, body = index.outline("a.py", budget=200), index.outline("First", body=True, budget=200)
    assert max(estimate_tokens(outline.text), estimate_tokens(body.text)) <= 200
    assert "class Last" in outline.text
    assert f"Left out: {60 - outline.text.count(' method First')} declarations" in outline.text
    assert "lines (a larger budget, or read on to line 61)" in body.text
    assert (len(outline.declarations), body.source.count("\n")) == (62, 61)


def test_a_file_that_is_not_read_whole_says_so(project, tmp_path):
    (tmp_path / "outside.py").write_text("SECRET = 1\n")
    project.write({"broken.py": "def good(): ...\ndef bad(:\n", "notes.md": "text\n"})
    (project.root / "link.py").symlink_to(tmp_path / "outside.py")
    index = project.index()
    assert "read only in part" in index.outline("broken.py").text
    with pytest.raises(impact.ImpactError, match="symbolic link"):
        index.outline("link.py", body=True)
    with pytest.raises(impact.SymbolNotFound):
        index.outline("notes.md")


def test_the_command(shop):
    answer = shop.json("outline", "Cart.total", "--body")
    assert answer.keys() == {"schema", "symbol", "path", "hash", "lines", "declarations", "source", "text"}
    assert "class Cart" in shop.run("outline", "cart.py", folder="shop").stdout
    shop.run("outline", "total", code=3)
