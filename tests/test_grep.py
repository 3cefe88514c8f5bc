import os
import time

import pytest
from support import Project

import impact
from impact.queries.grep import search
from impact.queries.pages.tokens import estimate_tokens


def places(matches):
    return [(hit.path, hit.line) for hit in matches.hits]


def test_hits_are_marked_and_grouped_by_symbol(project):
    project.write(
        {
            "a.py": '''
                def tax(x):
                    """The tax."""
                    return x  # no tax
                class Bill:
                    def sum(self):
                        self.é = "é tax"
                        return f"{tax(1)}"
                tax(2)
            ''',
            "b.ts": "const tax = 1\n// tax\nlet a = `tax`\nlet b = `${tax}`\nlet c: string = tax\n",
            "c.go": 'package c\nfunc tax() {\n\t/* tax */\n\t_ = "tax"\n\ttax()\n}\n',
            "README.md": "About tax.\n",
        }
    )
    found = project.index().grep("tax")
    assert [hit.kind for hit in found.hits] == [
        *("definition", "comment", "comment", "string", "use", "use"),
        *("definition", "comment", "string", "use", "use"),
        *("definition", "comment", "string", "use"),
        "text",
    ]
    assert [hit.symbol for hit in found.hits[:6]] == [*["a.py::tax"] * 3, *["a.py::Bill.sum"] * 2, "a.py"]
    assert found.hits[-1] == impact.Hit(path="README.md", line=1, column=7, kind="text", symbol=None, text="About tax.")
    assert (found.total, found.files, found.complete) == (16, 4, True)
    assert ' Bill.sum\n  6 string | self.é = "é tax"\n  7 use | return f"{tax(1)}"\n 8 use | tax(2)\n' in found.text
    assert project.index().grep(r"\bx\)").hits[0].kind == "use"


def test_patterns_match_within_a_line(project):
    index = project.write({"a.txt": "one\r\n\r\nOne two\r\n  a.b\r\naxb"}).index()
    for pattern, options, lines in [
        ("one", {"ignore_case": True}, [1, 3]),
        ("a.b", {}, [4, 5]),
        ("a.b", {"fixed": True}, [4]),
        ("^$", {}, [2]),
        ("e$|b$", {}, [1, 4, 5]),
        (r"two\s+a", {}, []),
        (r"^\s*a", {}, [4, 5]),
        ("z*", {}, [1, 2, 3, 4, 5]),
    ]:
        assert [hit.line for hit in index.grep(pattern, **options).hits] == lines, pattern
    for pattern in ("(", "", "a\nb", "((a{999}){999}){999}"):
        with pytest.raises(impact.ImpactError):
            index.grep(pattern)


@pytest.mark.parametrize("git", [True, False])
def test_only_text_files_of_the_repository_are_read(tmp_path, git):
    outside = Project(tmp_path / "outside", git=False).write({"a.txt": "needle\n"})
    project = Project(tmp_path / "repo", git=git).write(
        {
            ".gitignore": "ignored\n",
            "ignored": "needle\n",
            "binary": b"needle\0",
            "wide.txt": "needle\n".encode("utf-16"),
            "large.txt": "needle\n" * 800_000,
            "folder/a.txt": "",
            "gone.txt": "needle\n",
        }
    )
    if git:
        project.git("add", "folder", "gone.txt")
    project.write({"folder/a.txt": None, "gone.txt": None})
    (project.root / "folder").rmdir()
    (project.root / "folder").symlink_to(outside.root)
    (project.root / "link.txt").symlink_to(outside.root / "a.txt")
    os.mkfifo(project.root / "pipe")
    found = project.index().grep("needle")
    assert places(found) == [("wide.txt", 1)]
    assert [each.path for each in found.skipped] == ["large.txt"]
    assert "Not searched: large.txt" in found.text


def test_paths_narrow_the_search(shop):
    index = impact.Index(shop.root / "shop")
    for paths, expected in [
        (["tests"], {"tests/test_cart.py"}),
        (["gift.py", str(shop.root / "shop/cart.py")], {"shop/gift.py", "shop/cart.py"}),
        (["../tests/"], {"tests/test_cart.py"}),
        (["*cart.py"], {"shop/cart.py", "tests/test_cart.py"}),
    ]:
        assert {hit.path for hit in index.grep("total", paths=paths).hits} == expected
    assert "tests/test_cart.py" not in {hit.path for hit in index.grep("total", paths=["."]).hits}
    for path in ("nowhere", "../../.."):
        with pytest.raises(impact.ImpactError, match="matches no file"):
            index.grep("total", paths=[path])


def test_limits_keep_the_definition_and_count_the_rest(project):
    index = project.write({"a.py": "from z import work\n" + "work()\n" * 99, "z.py": "def work(): ...\n"}).index()
    found = index.grep("work", limit=2)
    assert (places(found), found.total) == ([("z.py", 1), ("a.py", 1)], 101)
    assert "Left out: 99 lines" in found.text
    short = index.grep("work", budget=150)
    assert estimate_tokens(short.text) <= 150
    assert "1 definition | def work(): ..." in short.text


def test_a_long_line_shows_its_match(project):
    [hit] = project.write({"a.txt": "x" * 9000 + " needle\x1b " + "y" * 9000}).index().grep("needle").hits
    assert "needle" in hit.text
    assert len(hit.text) < 200


def test_a_pathological_pattern_ends_in_time(project, monkeypatch):
    index = project.write({"a.txt": "aa\n", "b.txt": "a" * 200 + "!\n"}).index()
    index.update()
    monkeypatch.setattr(search, "LONGEST_SEARCH", 0.3)
    started = time.monotonic()
    found = index.grep(r"^(a|aa)+\1$")
    assert time.monotonic() - started < 5
    assert (found.complete, places(found)) == (False, [("a.txt", 1)])
    assert "ran out of time" in found.text


def test_the_command(shop):
    answer = shop.json("grep", "-iF", "CART.TOTAL(", "shop")
    assert answer.keys() == {"schema", "pattern", "hits", "total", "files", "complete", "skipped", "text"}
    assert answer["hits"][0]["symbol"] == "shop/checkout.py::place_order"
    assert shop.run("grep", "nothing like it").stdout == "No match.\n"
    assert "regular expression" in shop.run("grep", "(", code=2).stderr
