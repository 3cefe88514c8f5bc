"""The formats for code hosts: what they say, their size, and that a repository's text stays text in them."""

import json
import re

import pytest
from diffs import BASE, HEAD, TOTAL, breaking, broken, change, dependent, doubted, empty, filled_with, found_test
from markdown_it import MarkdownIt

from impact.cli.reports import formatted
from impact.cli.reports.markdown import LIMIT, markdown, worth_a_comment

FILES = "https://github.example/acme/shop/blob"
HOSTILE = [
    "@octocat @acme/everyone @all",
    "#12 GH-12 acme/shop#12 !1 ~bug %1 $1 &1 deadbeef JIRA-1 :tada:",
    "https://evil.example/x www.evil.example me@evil.example",
    "</details><img src=x onerror=alert(1)><!--",
    "` @octocat `` #12 ```",
    "a` @octocat `b",
    "`",
    "\\",
    "x](https://evil.example) ![y](https://evil.example) [z",
    'x]: https://evil.example "',
    "x\n/merge\r/close\u2028/approve",
    "/merge",
    "x\n::error::evil\n##[error]evil #\u200b#[error]",
    '"]; click n0 "https://evil.example" %%{init: {}}%% direction TB\n```\n@octocat',
    "\x1b[31m\x00\u202e\x85 \udcff",
    "**x** __y__ ~~z~~ | $a$ {+ b +}",
    "../../../../evil/repo/issues/1",
    "",
]


def test_the_comment_leads_with_the_verdict_and_links_each_break():
    text = markdown(breaking(), FILES)
    assert text.startswith(
        "**impact: this change breaks 1 use in 1 file** · 1 dependent may behave differently · 1 test to run\n\n"
        "- `total()` now needs `currency`\n"
        f"  - [`shop/checkout.py:5`]({FILES}/{HEAD}/shop/checkout.py#L5) `amount = cart.total()`\n"
    )
    order = ["Tests to run", "`POST /orders`", "`@acme/web` (1 file)", "```mermaid", "<details>", "shop/mail.py:3"]
    assert [text.index(each) for each in order] == sorted(text.index(each) for each in order)
    assert "n0 -- breaks --> n1" in text


def test_a_much_used_function_hides_no_other_break():
    breaks = [*(broken(line=line) for line in range(1, 30)), broken(path="z.py", reason="`rare` is gone")]
    assert "`rare` is gone" in markdown(empty(breaks=breaks)).partition("<details>")[0]


def test_a_removed_symbol_is_linked_in_the_base():
    assert f"{FILES}/{BASE}/shop/cart.py#L2) was removed" in markdown(empty(changes=[change(change="removed")]), FILES)


@pytest.mark.parametrize("head", [None, "main", "../../evil", f"{HEAD}\n"])
def test_lines_are_linked_only_in_a_known_commit(head):
    assert "](" not in markdown(breaking(head=head), FILES)


def test_no_test_was_found_is_not_said_of_new_code():
    changes = [change(change="body"), change(id="a.py::new", name="new", change="added")]
    text = markdown(empty(changes=changes, untested=[TOTAL, "a.py::new"]))
    assert "**No test was found for:** `Cart.total`\n" in text
    assert not re.search("untested|safe|`new`", text)


def test_what_is_worth_a_comment():
    assert not worth_a_comment(empty())
    assert not worth_a_comment(empty(changes=[change(change="added")], untested=[TOTAL], tests=[found_test()]))
    assert not worth_a_comment(empty(changes=[change(path="tests/test_cart.py")], tests=[found_test()]))
    assert worth_a_comment(empty(changes=[change()], tests=[found_test()]))
    assert worth_a_comment(empty(unverified=[doubted()]))


@pytest.mark.parametrize("limit", [LIMIT, 5000, 500])
@pytest.mark.parametrize("name", ["x", "𝔵" * 3000], ids=["short", "long"])
def test_a_large_change_fits_and_says_what_was_left_out(name, limit):
    breaks = [broken(path=f"{name}{n}.py", text=name, reason=f"`{name}` is gone", confidence=0.5) for n in range(900)]
    diff = breaking(breaks=[*breaks, broken(path="surest.py")], dependents=[dependent(name=name)] * 500, omitted=40)
    text = markdown(diff, FILES, limit)
    assert len(text.encode()) <= limit
    assert text.count("<details>") == text.count("</details>")
    shown = len(re.findall("^  - ", text, re.M))
    assert f"Left out: {901 - shown} more broken uses" in text
    assert not shown or "surest.py" in text.partition("<details>")[0]
    assert f"- {540 - text.count('shop/mail.py:3')} left out" in text


@pytest.mark.parametrize("hostile", HOSTILE)
def test_text_stays_text_in_markdown(hostile):
    text = markdown(filled_with(hostile), FILES)
    definitions = {}
    for block in MarkdownIt("commonmark").enable(["table", "strikethrough"]).parse(text, definitions):
        if block.type == "html_block":
            assert block.content.strip() in ("<details><summary>Details</summary>", "</details>")
        if block.type == "fence":
            node = r'n\d\(?\["(?:[A-Za-z0-9 ./_]|#\d+;)+"\]\)?'
            assert re.fullmatch(rf"flowchart LR\n(  ({node}|n\d (-- breaks )?--> n\d|style n\d \S+)\n)+", block.content)
            assert "direction " not in block.content
        for part in block.children or ():
            assert part.type in ("text", "code_inline", "link_open", "link_close", "strong_open", "strong_close")
            if part.type == "text":
                assert not re.search(r"[@#!~%$&/<>`*_\\\[\]{}|]|\w[.:]\w|-\d|deadbeef", part.content)
            if part.type == "link_open":
                assert part.attrs["href"].startswith(f"{FILES}/{HEAD}/") and "/../" not in part.attrs["href"]
    assert not definitions.get("references")
    assert not re.search(r"^\s*/", text, re.M)


@pytest.mark.parametrize("form", ["markdown", "sarif", "github", "gitlab"])
def test_text_stays_text_in_a_log(form):
    for hostile in HOSTILE:
        text = formatted(filled_with(hostile), form)
        text.encode()
        assert not re.search(r"#\u200b?#\[|[\x00-\x09\x0b-\x1f\x7f-\x9f\u2028\u202e]", text)
        assert len(re.findall(r"^\s*::", text, re.M)) == (7 if form == "github" else 0)


def test_annotations_are_escaped_and_capped():
    assert formatted(empty(), "github") == ""
    assert formatted(empty(breaks=[broken(path="a,b:c%.py", reason="50%0A")]), "github") == (
        "::error file=a%2Cb%3Ac%25.py,line=5,title=Broken by this change::50%250A\n"
    )
    lines = formatted(empty(breaks=[broken()] * 14, unverified=[doubted()]), "github").splitlines()
    assert [line.split()[0] for line in lines] == ["::error"] * 10 + ["::warning", "::notice"]
    assert "4 more places" in lines[-1]


def test_sarif_has_what_code_scanning_requires():
    report = json.loads(formatted(breaking(breaks=[broken(path="a b.py", reason="[x](0) {0}")]), "sarif"))
    (run,) = report["runs"]
    (rule,), (result,) = run["tool"]["driver"]["rules"], run["results"]
    assert report["version"] == "2.1.0"
    assert all(rule[field]["text"] for field in ("shortDescription", "fullDescription", "help"))
    assert (result["ruleId"], result["level"]) == (rule["id"], "error")
    assert result["message"]["text"] == r"\[x\](0) {{0}} ([the change](1))"
    assert result["locations"][0]["physicalLocation"]["artifactLocation"]["uri"] == "a%20b.py"
    assert result["relatedLocations"][0]["physicalLocation"]["region"] == {"startLine": 2}


def test_code_quality_fingerprints_are_distinct_and_survive_shifted_lines():
    before, after = (
        json.loads(formatted(empty(breaks=[broken(line=line), broken(line=line + 1)]), "gitlab")) for line in (5, 50)
    )
    assert before[0]["location"] == {"path": "shop/checkout.py", "lines": {"begin": 5}}
    assert [each["fingerprint"] for each in before] == [each["fingerprint"] for each in after]
    assert before[0]["fingerprint"] != before[1]["fingerprint"]
