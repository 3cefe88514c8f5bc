"""Each change is written in its files: `«old→new»` is an edit. A line that ends in `?!` must then be unverified,
one that ends in `!!` must be a break, and no other line may be either."""

import re
import textwrap

import pytest

GO = {"go.mod": "module example.com/m\n\ngo 1.22\n"}
RUST = {"Cargo.toml": '[package]\nname = "m"\nversion = "0.1.0"\nedition = "2021"\n'}
CSHARP = {"Shop.csproj": '<Project Sdk="Microsoft.NET.Sdk"/>'}
EDIT, MARK = re.compile(r"«(.*?)→(.*?)»", re.DOTALL), re.compile(r" (\?!|!!)$", re.MULTILINE)


def judged(project, files, lsp=False, **options):
    files = {path: textwrap.dedent(text).lstrip("\n") for path, text in files.items()}
    old, new = ({path: EDIT.sub(side, text) for path, text in files.items()} for side in (r"\1", r"\2"))
    expected = {
        (path, number): mark[1]
        for path, text in new.items()
        for number, line in enumerate(text.split("\n"), 1)
        if (mark := MARK.search(line))
    }
    project.write({path: MARK.sub("", text) for path, text in old.items() if text or not files[path]}).commit()
    project.write({path: MARK.sub("", text) or None for path, text in new.items() if text != old[path]})
    return project.index(lsp=lsp).diff(**options), expected


def check(project, files, lsp=False):
    diff, expected = judged(project, files, lsp)
    found = {(each.path, each.line): "?!" for each in diff.unverified}
    found |= {(each.path, each.line): "!!" for each in diff.breaks}
    assert found == expected, [(each.path, each.line, each.reason) for each in (*diff.breaks, *diff.unverified)]
    assert diff.verdict == ("breaks" if "!!" in expected.values() else "unverified" if expected else "clean")
    return diff


def cases(table):
    return pytest.mark.parametrize("files", table.values(), ids=table)
