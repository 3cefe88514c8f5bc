"""`impact view`, in a real browser."""

import os
import re
import shutil
import sys

import pydot
import pytest
from diffs import TEMPLATED
from playwright.sync_api import expect, sync_playwright
from support import POSIX, needs

HOSTILE = "</script><img src=x onerror=alert(1)> <!-- $data"
QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]


@pytest.fixture
def browse(tmp_path):
    """Opens a project's page. Nothing may be requested, logged or thrown."""
    needs("chromium")
    file, trouble = tmp_path / "page.html", []
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=QUIET).new_page()
        page.on("request", lambda request: request.url == file.as_uri() or trouble.append(request.url))
        for event in ("pageerror", "console", "dialog"):
            page.on(event, lambda what: trouble.append(what))

        def load(project, *arguments):
            project.run("view", *arguments, "-o", str(file), "--no-open")
            page.goto(file.as_uri())
            return page

        yield load
    assert trouble == []


def drawn(page):
    return {each["label"]: each["id"] for each in page.evaluate("() => network.body.data.nodes.get()")}


def click(page, label):
    [identifier] = [each for text, each in drawn(page).items() if text.startswith(label)]
    page.locator("canvas").click(
        position=page.evaluate("id => network.canvasToDOM(network.getPosition(id))", identifier)
    )


def listed(page):
    return page.locator("#list button").all_inner_texts()


def test_click_search_filter_and_keys(shop, browse):
    page = browse(shop, "Cart.total")
    assert drawn(page).keys() == {
        "Cart.total",
        "GiftCart.total",
        "place_order",
        "POST /orders",
        "test_total",
        "test_order",
    }
    click(page, "POST /orders")
    expect(page.locator("#details pre .site")).to_have_text("    return place_order(Cart())")
    assert page.locator("#details li code").all_inner_texts() == ["return place_order(Cart())", "amount = cart.total()"]

    page.keyboard.press("/")
    page.keyboard.type("GIFT")
    assert listed(page) == ["GiftCart.total"]
    page.keyboard.press("ArrowDown")
    page.keyboard.press("Enter")
    expect(page.locator("#details h2")).to_have_text("GiftCart.total")
    page.fill("#search", "")

    page.fill("#confidence", "0.05")
    assert "report" in drawn(page) and "report" in listed(page)
    page.fill("#confidence", "1")
    assert drawn(page).keys() & {"report", "test_order", "test_total"} == {"test_total"}


def test_a_hub_folds_and_unfolds(project, browse):
    users = {f"m{n}.py": f"from hub import hub\ndef user{n}(): hub()\n" for n in range(60)}
    page = browse(project.write({"hub.py": "def hub(): pass\n", **users}), "hub.py::hub")
    assert (len(drawn(page)), len(listed(page))) == (14, 61)
    click(page, "48 more in 48 files")
    assert "40 more in 40 files…" in drawn(page)
    page.fill("#search", "user9")
    page.keyboard.press("Enter")
    assert "user9" in drawn(page)


def test_a_change_shows_its_breaks_and_a_hostile_name_stays_text(project, browse):
    files = {"a.ts": "export function f() {}\nexport function gone() {}\n"}
    files["<b>.test.ts"] = f"import {{ f, gone }} from './a'\nit('{HOSTILE}', () => {{ f(); gone() }})\n"
    project.write(files).commit()
    page = browse(project.write({"a.ts": "export function f(x: number) { return x }\n"}), "--diff")
    assert {"f", "gone"} < drawn(page).keys()
    page.locator("#list button", has_text=HOSTILE).click()
    expect(page.locator("#details h2")).to_have_text(f"breaks{HOSTILE}")
    expect(page.locator("#details p.break").first).to_contain_text("Line 2: ")
    expect(page.locator("#details pre")).to_contain_text(HOSTILE)
    assert page.locator("img, b").count() == 0


def test_a_change_shows_its_verdict_and_the_places_to_check(project, browse):
    project.write({**TEMPLATED, "templates/<b>.hbs": f"{{{{ parcel.weight }}}} {HOSTILE}\n"}).commit()
    project.replace("parcel.py", "return 1", "return 2")
    page = browse(project, "--diff")
    expect(page.locator("#title")).to_contain_text("no break found")
    expect(page.locator("#unverified")).to_be_hidden()
    project.replace("parcel.py", "weight", "mass")
    page = browse(project, "--diff")
    expect(page.locator("#title")).to_contain_text("unverified, 2 places to check")
    expect(page.locator("#unverified").get_by_text("templates/label.hbs:2")).to_be_visible()
    expect(page.locator("#unverified")).to_contain_text(HOSTILE)
    assert page.locator("img, b").count() == 0
    for form in ("mermaid", "dot"):
        assert "2 places to check" in project.run("view", "--diff", "--format", form).stdout


def test_the_modules_and_an_empty_change(shop, browse):
    page = browse(shop)
    click(page, "checkout.py")
    expect(page.locator("#details")).to_contain_text("Used byapi.py")
    shop.commit()
    assert listed(browse(shop, "--diff")) == []


def test_modules_are_in_layers_and_large_folders_stay_closed(project):
    files = {f"app/{part}/m{n}.py": "from app.core import f\nf()\n" for part in "abc" for n in range(50)}
    project.write({**files, "app/core.py": "def f(): pass\n", "tests/test_a.py": "import app.core\n"})
    picture = project.index().view()
    assert [(each.name, each.layer) for each in picture.nodes] == [("core.py", 0), ("a/", 1), ("b/", 1), ("c/", 1)]
    assert {each.target for each in picture.arrows} == {"app/core.py"}
    assert len(project.index().view("app/a").nodes) == 50


def test_the_same_picture_for_documents(shop):
    shop.write({"a.test.ts": f"function f() {{}}\nit('\"{HOSTILE}\\\\', () => f())\n"})
    mermaid = shop.run("view", "Cart.total", "--format", "mermaid").stdout
    names = dict(re.findall(r'(n\d+)\["(.*)"\]', mermaid))
    assert ("POST /orders", "place_order") in {
        (names[a], names[b]) for a, b in re.findall(r"(n\d+) -- .* --> (n\d+)", mermaid)
    }
    assert not set("<>$") & set(re.sub("-->", "", shop.run("view", "a.test.ts::f", "--format", "mermaid").stdout))
    for symbol, count in (("Cart.total", len(names) - 1), ("a.test.ts::f", 1)):
        shop.run("view", symbol, "-o", "picture.dot")
        [graph] = pydot.graph_from_dot_data(shop.read("picture.dot"))
        assert len(graph.get_edges()) == count


@POSIX
def test_the_page_opens_in_a_browser_and_stays_out_of_the_tree(shop, tmp_path):
    (browser := tmp_path / "browser").write_text(
        f"#!{sys.executable}\nimport sys\nopen({str(tmp_path / 'url')!r}, 'w').write(sys.argv[1])\n"
    )
    browser.chmod(0o755)
    shop.commit()
    shop.run("view", "Cart.total", env=os.environ | {"BROWSER": str(browser)})
    assert (tmp_path / "url").read_text() == (shop.index().folder / "view.html").as_uri()
    assert shop.git("status", "--porcelain") == ""
