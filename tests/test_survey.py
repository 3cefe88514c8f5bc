"""Questions about the whole graph."""

import pytest

import impact
from impact.queries.survey import sql


def test_sql_has_the_edges_that_export_has(shop):
    table = shop.index().sql("SELECT kind, source, line, target, confidence FROM edges")
    assert {tuple(row) for row in table.rows} == {(*each[:4], each[5]) for each in shop.edges()}
    query = "SELECT parent, entry_point, is_test FROM symbols WHERE name IN ('create', 'test_total') ORDER BY name"
    assert shop.json("sql", query)["rows"] == [
        ["shop/api.py", "POST /orders", False],
        ["tests/test_cart.py", None, True],
    ]
    assert shop.json("sql", "-", input="\ufeffSELECT name, line FROM unresolved WHERE name = 'total';\r\n")["rows"] == [
        ["total", 7]
    ]


def test_the_tables_keep_their_columns(shop):
    """Users' queries rely on these. A name may be added here, and never taken away."""
    tables = shop.index().sql("SELECT name, column_names FROM (SHOW ALL TABLES)").rows
    assert {name: " ".join(columns) for name, columns in tables} == {
        "symbols": "id name qualified_name kind path line first_line last_line parent signature is_test is_test_code entry_point",
        "edges": "source target kind path line confidence evidence",
        "unresolved": "source name path line is_call",
        "files": "path language size skipped problem",
    }


@pytest.mark.parametrize(
    "query",
    [
        "DELETE FROM edges",
        "SELECT 1; DROP TABLE edges",
        "COPY edges TO 'out.csv'",
        "EXPLAIN ANALYZE COPY edges TO 'out.csv'",
        "ATTACH 'out.db'",
        "INSTALL httpfs",
        "SET enable_external_access = true",
        "SELECT * FROM read_text('shop/cart.py')",
        "SELECT * FROM read_blob('.git/impact/index.duckdb')",
        "SELECT * FROM glob('*')",
        "SELECT * FROM store.facts",
        "SELEC 1",
        "",
    ],
)
def test_sql_only_reads_the_tables(shop, monkeypatch, query):
    monkeypatch.chdir(shop.root)
    shop.commit()
    with pytest.raises(ValueError) as error:
        shop.index().sql(query)
    assert isinstance(error.value, impact.ImpactError)
    assert shop.git("status", "--porcelain") == ""


def test_sql_is_bounded_and_its_json_is_plain(shop, monkeypatch):
    done = shop.run(
        "sql", "SELECT 'nan'::DOUBLE, [DATE '2020-01-02'] FROM range(1000000000000)", "--limit", "1", "--json"
    )
    assert '"rows": [["nan", ["2020-01-02"]]], "complete": false' in done.stdout
    assert "nope" in shop.run("sql", "SELECT nope FROM edges", code=2).stderr
    monkeypatch.setattr(sql, "SLOWEST", 0.2)
    with pytest.raises(impact.ImpactError, match="stopped after"):
        shop.index().sql("SELECT sum(hash(range)) FROM range(1000000000000)")


LIBRARY = {
    "lib/__init__.py": "from .core import Api, offered\n",
    "lib/core.py": """
        import json
        from outside import app, register

        LIMIT = 3
        HANDLER = register(lambda: on_load())

        def offered(): return _helper()
        def _helper(): pass
        def on_load(): pass
        def dead(): return dead() + only_for_dead() + LIMIT
        def only_for_dead(): pass
        def ping(): pong()
        def pong(): ping()
        def only_imported(): pass
        def tested(): pass
        def named_in_string(): pass
        def in_a_template(): pass
        @register
        def registered(): pass
        @app.route("/")
        def route(): Base().run(); Heir(); Visitor().go("a"); route.thing.guessed()

        class Api:
            def public(self): self._for_public()
            def _for_public(self): pass
            def _private(self): pass
            def __len__(self): return 0
        class Base:
            def run(self): pass
            def guessed(self): pass
            @property
            def idle(self): pass
        class Heir(Base):
            def run(self): pass
        class Forgotten(Base):
            def run(self): self.inner()
            def inner(self): pass
        class Encoder(json.JSONEncoder):
            def default(self, value): pass
        class Visitor:
            def go(self, kind): getattr(self, "visit_" + kind)(); print("named_in_string")
            def visit_leaf(self): pass
    """,
    "lib/other.py": "from .core import only_imported\n",
    "page.html": "{{ in_a_template() }}\n",
    "tests/test_core.py": "from lib.core import tested\ndef helper(): pass\ndef test_it(): tested()\n",
}


def test_unused_lists_what_nothing_reaches_and_nothing_else(project):
    found = {each.symbol.qualified_name: each for each in project.write(LIBRARY).index().unused().symbols}
    assert {name: each.doubt for name, each in found.items()} == {
        **dict.fromkeys(["LIMIT", "HANDLER", "dead", "only_for_dead", "ping", "pong", "only_imported"]),
        **dict.fromkeys(["Api._private", "Base.idle", "Forgotten", "Forgotten.inner"]),
        "Api.public": "public",
    }
    assert found["only_for_dead"].used_by == ["lib/core.py::dead"]
    text = project.run("unused").stdout
    assert "used only by dead" in text and "Forgotten.inner" not in text
    with_exports = {each.symbol.qualified_name for each in project.index().unused(exports=True).symbols}
    assert with_exports - found.keys() == {"Api", "Api._for_public", "offered", "_helper"}


@pytest.mark.parametrize(
    "files",
    [
        {"a.go": "package main\nfunc init() { live() }\nfunc live() {}\nfunc main() {}\nfunc dead() {}\n"},
        {"index.ts": "export function f() { live() }\nfunction live() {}\nfunction dead() {}\n"},
        {
            "src/lib.rs": "pub struct A;\nimpl Drop for A { fn drop(&mut self) { live() } }\nfn live() {}\nfn dead() {}\n"
        },
        {
            "A.java": "class A { A() {} public static void main(String[] a) { new A(); } public String toString() { return null; } @Scheduled void job() {} void dead() {} }"
        },
        {
            "R.java": "class R implements Appendable { public Appendable append(char c, int n) { return this; } @Plugin void a() {} private void dead() {} public static void main(String[] a) { new R(); } }"
        },
        {
            "a.c": '#define _GNU_SOURCE\n#define ON 1\n#include "h.h"\nstatic void dead() {}\n',
            "h.h": "#ifdef ON\nint x;\n#endif\n",
        },
        {
            "src/main.rs": "struct A;\nimpl A { fn by_macro(&self) {} }\nforward!(by_macro);\nfn main() { A; }\nfn dead() {}\n"
        },
        {"a.cpp": "struct A { A() {} ~A() {} };\nstatic void dead() {}\nint main() { A a; }\n"},
        {
            "A.cs": "class A { static void Main() { new A(); } A() {} void dead() {} public override string ToString() => null; }"
        },
    ],
    ids=lambda files: next(iter(files)),
)
def test_unused_in_other_languages(project, files):
    assert [each.symbol.name for each in project.write(files).index().unused().symbols] == ["dead"]


def test_hotspots_follow_a_function_through_shifts_and_renames(project, monkeypatch):
    def core(hot, tested, above=0):
        return (
            "# more\n" * above
            + f"def cold():\n    return 0\n\ndef hot():\n    return {hot}\n\ndef tested():\n    return {tested}\n"
        )

    users = "from core import cold, hot, tested\ndef a(): cold(); hot(); tested()\n"
    tests = "from core import tested\n" + "".join(f"def test_{n}(): tested()\n" for n in range(5))
    project.write({"old name é.py": core(0, 0), "users.py": users, "test_core.py": tests}).commit()
    for number in range(1, 4):
        project.write({"old name é.py": core(number, number, above=number)}).commit()
    project.git("mv", "old name é.py", "core.py")
    project.commit()
    project.write({"core.py": core(3, 3, above=3).replace("return 0", "return   0")}).commit()
    project.write({"core.py": core("'uncommitted'", 3, above=20), ".gitattributes": "*.py -diff\n"})
    project.git("config", "i18n.logOutputEncoding", "UTF-16")
    monkeypatch.setenv("GIT_DIFF_OPTS", "-u3")
    found = [
        (each.symbol.name, each.commits, each.dependents, each.tests) for each in project.index().hotspots().hotspots
    ]
    assert found == [("hot", 4, 1, 0), ("tested", 4, 1, 5), ("cold", 1, 1, 0)]
    assert "no test found" in project.run("hotspots").stdout


def test_hotspots_without_history(project, tmp_path):
    assert project.write({"a.py": "def f(): pass\nf()\n"}).index().hotspots().hotspots == []
    (tmp_path / "plain").mkdir()
    with pytest.raises(impact.ImpactError, match="no history"):
        impact.Index(tmp_path / "plain").hotspots()


def rings(project, **options):
    cycles = project.index().cycles(**options).cycles
    return [[(step.path, step.line) for step in each.steps] for each in cycles]


def test_cycles_come_with_their_lines(project):
    project.write(
        {
            "p/__init__.py": "from .a import f\n",
            "p/a.py": "import os\nfrom .b import g\nfrom . import late\ndef f(): pass\n",
            "p/b.py": "from . import c\ndef g(): pass\n",
            "p/c.py": "\n\nimport p.a\n",
            "p/late.py": "import typing\nif typing.TYPE_CHECKING:\n    from .a import f\ndef h():\n    from .b import g\n",
            "x.ts": "import { y } from './y'\nimport { z } from './z'\nexport const x = 1\n",
            "y.ts": "import type { x } from './x'\nexport const y = () => import('./x')\n",
            "z.ts": "export * from './x'\nexport const z = 1\n",
        }
    )
    assert rings(project) == [[("x.ts", 2), ("z.ts", 1)], [("p/a.py", 2), ("p/b.py", 1), ("p/c.py", 3)]]
    assert [("p/a.py", 3), ("p/late.py", 3)] in rings(project, deferred=True)
    assert [("x.ts", 1), ("y.ts", 1)] in rings(project, deferred=True)
    assert "from .b import g" in project.run("cycles").stdout
    assert project.index().cycles(limit=1).omitted == 1


def test_cycles_of_includes_and_of_classes(project):
    project.write(
        {"a.h": '#include "b.h"\nvoid f();\n', "b.h": '#include "a.h"\n', "a.c": '#include "a.h"\nvoid f() {}\n'}
    )
    project.write(
        {
            "a/A.java": "package a;\nimport b.B;\npublic class A {}",
            "b/B.java": "package b;\nimport a.A;\npublic class B {}",
        }
    )
    assert rings(project) == [[("a.h", 1), ("b.h", 1)], [("a/A.java", 2), ("b/B.java", 2)]]


def test_an_impl_for_a_type_from_outside_is_not_what_its_import_leads_to(project):
    project.write({"Cargo.toml": '[package]\nname = "a"\n', "src/lib.rs": "mod a;\nmod b;\n"})
    project.write({"src/a.rs": "use std::string::String;\npub struct A(String);\n"})
    project.write({"src/b.rs": "use crate::a::A;\nimpl From<A> for String { fn from(a: A) -> String { a.0 } }\n"})
    assert rings(project) == []


def test_what_outside_code_or_a_base_may_call_is_listed_apart(project):
    project.write(
        {
            "v.py": "class V:\n    def go(self, n): getattr(self, n)()\nclass W(V):\n    def on_x(self): pass\nW().go('')\n"
        }
    )
    project.write({"a.h": "void offered(void);\n", "a.c": '#include "a.h"\nvoid offered(void) {}\n'})
    project.write({"A.java": "public class A { A() {} public void open() {} void inner() {} }"})
    found = {each.symbol.name: each.doubt for each in project.index().unused().symbols}
    assert found == {"on_x": "computed", "offered": "public", "inner": None}
    assert project.index().show("A").symbol.kind == "class"
