"""The rules of docs/architecture.md that can be read off the source."""

import ast
import importlib.util
import re

from support import ROOT

import impact
from impact.graph import confidence, evidence
from impact.indexer.languages import LANGUAGES

LAYERS = ["graph", "indexer", "queries", "edits", "impact", "cli"]
SOURCES = [file for layer in LAYERS for file in sorted((ROOT / layer).rglob("*.py"))]


def imports(file):
    folders = file.relative_to(ROOT).parts[:-1]
    package = ".".join(folders if folders[0] == "impact" else ("impact", *folders))
    for node in ast.walk(ast.parse(file.read_bytes())):
        if isinstance(node, ast.ImportFrom):
            yield importlib.util.resolve_name("." * node.level + (node.module or ""), package)
        elif isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)


def layer_of(module):
    second = [*module.split("."), ""][1]
    return second if second in LAYERS else "impact"


def test_imports_point_one_way():
    upward = [
        (str(file), module)
        for file in SOURCES
        for module in imports(file)
        if module.partition(".")[0] == "impact" and file.name != "__main__.py"
        if LAYERS.index(layer_of(module)) > LAYERS.index(file.relative_to(ROOT).parts[0])
    ]
    assert upward == []


def test_no_folder_is_imported_by_its_own_name():
    """That would load a second copy of it, and fail once installed."""
    assert {module.partition(".")[0] for file in SOURCES for module in imports(file)} & set(LAYERS) == {"impact"}


def test_the_resolver_neither_parses_nor_stores():
    used = {module for file in (ROOT / "indexer/resolver").glob("*.py") for module in imports(file)}
    assert "impact.indexer.facts" in used
    assert not used & {"tree_sitter", "duckdb", "impact.graph.store", "os", "pathlib"}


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
