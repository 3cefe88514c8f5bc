"""Every place that shows a change formats its verdict and its scope, and decides neither."""

import json
import re

import pytest
from diffs import TEMPLATED, breaking, broken, change, doubted, empty, filled_with, found_test
from msgspec.structs import replace
from test_reports import FILES, HOSTILE

import impact
from impact.cli.diff import render_diff
from impact.cli.hook.memory import Told
from impact.cli.hook.news import news
from impact.cli.reports import formatted
from impact.cli.reports.markdown import LIMIT, markdown
from impact.cli.terminal import Terminal
from impact.queries.context.changes import diff_block
from impact.queries.pages.page import fit

WIDENED = [impact.Widening(path="conftest.py", reason="it sets up every test")]


@pytest.fixture(params=["terminal", "comment", "model", "hook"])
def shown(request, capsys):
    def terminal(diff):
        render_diff(Terminal(), diff)
        return capsys.readouterr().out

    return {
        "terminal": terminal,
        "comment": markdown,
        "model": lambda diff: fit([diff_block(diff)], 1500).text,
        "hook": lambda diff: news(diff, Told(), "", 1000),
    }[request.param]


def test_unverified_is_no_all_clear_even_if_no_symbol_changed(shown):
    unread = impact.Problem(path="big.py", reason="it is too large")
    text = shown(
        empty(unverified=[doubted(path="big.py", line=None, reason=unread.reason, text="")], not_analysed=[unread])
    )
    assert "unverified, 1 place to check" in text.lower()
    assert not re.search("no break|no broken|no symbol|none", text.lower())
    assert text.count("big.py") == 1


def test_places_are_shown_beside_breaks_and_only_once(shown):
    place = doubted(path="shop/report.py", line=7)
    text = shown(breaking(unverified=[place], uncertain=[broken(path=place.path, line=7, reason=place.reason)]))
    assert "1 place to check" in text and "amount = cart.total()" in text
    assert text.count("shop/report.py:7") == text.count("shop/report.py") == 1


def test_hundreds_of_places_stay_short_and_hide_no_other_reason(shown):
    places = [doubted(path=f"page{n}.html") for n in range(500)] + [doubted(path="rare.yml", reason="it is rare")]
    text = shown(empty(changes=[change()], unverified=places)).partition("<details>")[0]
    assert "501 places to check" in text
    assert text.count("is named in a template") == 1
    assert text.index("page0.html") < text.index("rare.yml")
    assert text.count("\n") < 60


def test_the_whole_suite_is_not_called_three_tests(shown):
    tests = [found_test(f"test_{n}") for n in range(3)]
    unrelated = replace(found_test("test_unrelated"), score=0)
    text = shown(empty(changes=[change()], tests=[unrelated, *tests], scope="all", widened=WIDENED))
    assert "test_2" in text and "test_unrelated" not in text
    assert "run the whole suite" in text and "3 tests" not in text
    assert "conftest.py" in text and "it sets up every test" in text
    text = shown(empty(tests=tests, widened=WIDENED))
    assert "3 tests to run" in text and "conftest.py" in text and "No symbol changed" not in text


def test_text_stays_text(shown):
    for hostile in (each.replace("\udcff", "") for each in HOSTILE):
        text = shown(replace(filled_with(hostile), changes=[change(id=hostile)]))
        assert not re.search(r"##\[|[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028\u202e]|^\s*::error", text, re.M)


def test_the_hook_repeats_no_place_but_gives_each_edit_its_verdict():
    told, diff = Told(), empty(changes=[change()], unverified=[doubted()])
    assert "order.html" in news(diff, told, "first", 1000)
    assert news(diff, told, "first", 1000) == ""
    text = news(diff, told, "second", 1000)
    assert "unverified, 1 place to check" in text and "order.html" not in text


@pytest.mark.parametrize("limit", [LIMIT, 500])
def test_a_comment_keeps_its_verdict_within_its_limit(limit):
    places = [doubted(path="𝔵" * 99 + str(n), reason=f"`{'𝔵' * 900}` {n}", text="𝔵" * 900) for n in range(900)]
    text = markdown(empty(unverified=places), FILES, limit)
    assert len(text.encode()) <= limit and "unverified, 900 places to check" in text


def test_the_formats_for_machines_have_each_place_once():
    use = broken(rule="removed")
    places = [doubted(path=use.path, line=use.line), doubted(line=None, symbol=None, text="")]
    diff = empty(unverified=places, uncertain=[use])
    (run,) = json.loads(formatted(diff, "sarif"))["runs"]
    assert run["properties"] == {"verdict": "unverified"}
    assert [(each["ruleId"], each["level"]) for each in run["results"]] == [("removed", "note"), ("unverified", "note")]
    assert [each["id"] for each in run["tool"]["driver"]["rules"]] == ["removed", "unverified"]
    assert [each["location"]["lines"]["begin"] for each in json.loads(formatted(diff, "gitlab"))] == [5, 1]
    assert re.findall(r"::warning file=(\S+),line=(\d)", formatted(diff, "github")) == [
        ("shop/checkout.py", "5"),
        ("templates/order.html", "1"),
    ]


def test_every_command_with_a_gate_can_fail_on_what_is_unverified(project):
    project.write(TEMPLATED).commit()
    edit = json.dumps({"file_path": "parcel.py", "old_string": "weight", "new_string": "mass"})
    strict = ("--fail-on", "unverified", "--fail-on", "breaks")
    project.run("preview", *strict, input=edit, code=1)
    assert project.run("rename", "Parcel.weight", "mass").stdout.count("{{ parcel.weight }}") == 1
    assert "templates/label.hbs:2" in project.run("rename", "Parcel.weight", "mass", "--apply", *strict, code=5).stderr
    project.run("apply", *strict, input=edit, code=5)
    project.run("diff", *strict)
    project.run("apply", "--fail-on", "breaks", input=edit)
    project.run("diff", "--fail-on", "breaks")
    assert project.run("diff", *strict, code=1).stdout.startswith("Unverified, 1 place to check")


def test_a_new_syntax_error_is_shown_once(project):
    edit = json.dumps({"file_path": "parcel.py", "old_string": "(self)", "new_string": "(self"})
    assert project.write(TEMPLATED).run("preview", input=edit).stdout.lower().count("syntax error") == 1
