"""The rules of docs/architecture.md that can be read off the source. import-linter checks those on imports."""

import re

from support import ROOT

import impact
from impact.graph import confidence, evidence
from impact.indexer.languages import LANGUAGES

FOLDERS = ["graph", "indexer", "queries", "edits", "impact", "cli"]
SOURCES = [file for folder in FOLDERS for file in sorted((ROOT / folder).rglob("*.py"))]


def test_sql_stands_only_in_the_graph():
    """But for `impact sql`, which runs the user's own, and whose help has examples."""
    sql = re.compile(r"\b(SELECT|INSERT INTO|DELETE FROM|UPDATE \w+ SET|WHERE|JOIN|ORDER BY|ATTACH|COMMIT)\b[ ;]")
    inside = re.compile(r"\bimport duckdb|graph\.database\b|\._(database|where|among|read_with)\b")
    texts = {file.relative_to(ROOT).as_posix(): file.read_text(encoding="utf-8") for file in SOURCES}
    found = {path for path, text in texts.items() if sql.search(text) or inside.search(text)}
    assert {path for path in found if not path.startswith("graph/")} == {"cli/survey.py", "queries/survey/sql.py"}


def test_shared_code_never_compares_the_name_of_a_language():
    comparison = re.compile(rf"""(?:==|!=| in) *[(\[{{]?["'](?:{"|".join(LANGUAGES)})["']""")
    assert [file for file in SOURCES if comparison.search(file.read_text(encoding="utf-8"))] == []


def test_all_evidence_has_words_and_every_rule_a_weight():
    rules, flags = (
        [value for name, value in vars(group).items() if name.isupper()] for group in (evidence.Rule, evidence.Flag)
    )
    assert evidence.in_words("+".join(rules + flags)).count(";") >= len(rules + flags) - 1
    assert set(rules) <= confidence.weights().keys()


def test_the_public_surface():
    """Programs rely on these. A name may be added here, and never taken away."""
    assert {name for name in vars(impact.Index) if not name.startswith("_")} == {
        *("root", "update", "show", "callers", "callees", "why", "tests", "find", "export", "status"),
        *("trace", "clear_traces", "diff", "diff_since", "folder", "is_ready", "context", "outline", "grep"),
        *("preview", "apply", "undo", "rename", "signature", "delete", "rewrite", "warm_servers"),
        *("sql", "unused", "hotspots", "cycles", "view", "breaks", "symbol_at", "probe"),
    }
    assert all(getattr(impact, name).__name__ == name for name in impact.__all__)
