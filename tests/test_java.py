"""Java beyond its edges: tests and their runners, breaks, context and refactorings."""

import re
import subprocess

import pytest
from refactored import check
from support import runs

import impact

MAIN, TEST = "src/main/java/", "src/test/java/"
SHOP = {
    "shop/Store.java": """
        package shop;

        public class Store implements Source {
            public static final int LIMIT = 9;
            public Store(int size) {}
            public int read(int key) { return key; }
            public int read(int key, int fallback) { return fallback; }
            public static int checksum(int value) { return value; }
        }
    """,
    "shop/Source.java": """
        package shop;

        public interface Source {
            int read(int key);
        }
    """,
    "shop/Price.java": """
        package shop;

        public record Price(int cents) {}
    """,
    "app/Main.java": """
        package app;

        import static shop.Store.checksum;

        import shop.*;

        class Main extends Store {
            Main() { super(1); }

            @Override
            public int read(int key, int fallback) { return LIMIT; }

            public static void main(String[] arguments) {
                Store store = new Store(1);
                store.read(1, 2);
                checksum(new Price(2).cents());
                Source source = key -> store.read(key);
                new Plain();
            }
        }

        class Plain {}
    """,
}
SUITES = {
    TEST + "shop/StoreTest.java": """
        /* package decoy; */
        package shop;

        import org.junit.jupiter.api.*;

        class StoreTest extends Contract {
            @Test void direct() { Store.checksum(1); }
            @Test void unrelated() {}

            @Nested class WhenOpen {
                @BeforeEach void open() { Store.checksum(1); }
                @Test void throughSetUp() {}
            }
        }
    """,
    TEST + "shop/Contract.java": """
        package shop;

        abstract class Contract {
            @org.junit.jupiter.api.Test void inherited() { Store.checksum(1); }
        }
    """,
}


def in_folder(folder, files):
    return {folder + path: text for path, text in files.items()}


def assert_compiles(project, tmp_path):
    if runs("javac"):
        quick = ["-J-XX:TieredStopAtLevel=1", "-J-XX:+UseSerialGC", "-proc:none", "-encoding", "UTF-8"]
        subprocess.run(["javac", *quick, "-d", tmp_path / "classes", *project.root.rglob("*.java")], check=True)


def test_finds_tests_and_entry_points(project):
    index = project.write({**in_folder(MAIN, SHOP), **SUITES}).index()
    found = {each.id.partition("::")[2] for each in index.tests("checksum").tests}
    assert found == {"StoreTest::direct", "StoreTest::inherited", "StoreTest::WhenOpen::throughSetUp"}
    assert [each.name for each in index.show("checksum").entry_points] == ["main"]
    assert "read only in part" not in project.run("show", "checksum").stdout


def test_arguments_for_maven_and_gradle(project):
    files = in_folder("store/", {**in_folder(MAIN, SHOP), **SUITES, "pom.xml": "<project/>", "build.gradle": ""})
    tests = project.write({**files, "pom.xml": "<project/>"}).index().tests("checksum").tests
    tests = sorted(tests, key=lambda each: each.id)
    assert impact.runner_arguments(tests, "maven", project.root) == [
        "-Dtest=shop.StoreTest$WhenOpen#throughSetUp,shop.StoreTest#direct+inherited",
        "-Dsurefire.failIfNoSpecifiedTests=false",
    ]
    assert impact.runner_arguments(tests, "gradle", project.root) == [
        ":store:test",
        "--tests=shop.StoreTest$WhenOpen.throughSetUp",
        "--tests=shop.StoreTest.direct",
        "--tests=shop.StoreTest.inherited",
    ]
    project.write({"pom.xml": None})
    assert impact.runner_arguments(tests, "maven", project.root)[0] == "--file=store/pom.xml"


STORE, SOURCE, PRICE, APP = SHOP


@pytest.mark.parametrize(
    ("path", "old", "new", "expected"),
    [
        (STORE, "(int value)", "(int value, int seed)", {(APP, 16, "missing-argument")}),
        (STORE, "(int value) { return value", "() { return 0", {(APP, 16, "surplus-argument")}),
        (STORE, "int size", "int size, int limit", {(APP, 8, "missing-argument"), (APP, 14, "missing-argument")}),
        (STORE, "checksum", "digest", {(APP, 3, "gone"), (APP, 16, "gone")}),
        (STORE, "LIMIT", "MOST", {(APP, 11, "gone")}),
        (STORE, "int fallback)", "long fallback)", {(APP, 11, "override"), (STORE, 7, "type")}),
        (STORE, "int fallback)", "int fallback, int tries)", {(APP, 11, "override"), (APP, 15, "missing-argument")}),
        (STORE, "(int value) { return value", "(String value) { return 0", {(APP, 16, "argument-type")}),
        (STORE, "(int value)", "(long value)", {(STORE, 8, "type")}),  # the call fits, and `return value` does not
        (SOURCE, "int read(int key);", "int read(int key); void read();", {(STORE, 3, "unimplemented")}),
        (PRICE, "int cents", "int cents, int tax", {(APP, 16, "missing-argument")}),
        (PRICE, "cents", "pence", {(APP, 16, "gone")}),
        (APP, "class Plain {}", "class Plain { Plain(int size) {} }", {(APP, 18, "missing-argument")}),
        (STORE, "(int value)", "(int value, int... more)", set()),
        (STORE, "(int value)", "(int value, int seed) { return 0; } public static int checksum(int value)", set()),
        (STORE, "public int read(int key) {", "int read() { return 0; } public int read(int key) {", set()),
        (STORE, "public Store(int size) {}", "Store() {} public Store(int size) {}", set()),
        (SOURCE, "int read(int key);", "int read(int key); default void read() {}", set()),
        (APP, "public int read(int key, int fallback) { return LIMIT; }", "public int hashCode() { return 0; }", set()),
    ],
)
def test_breaks(project, path, old, new, expected):
    project.write(SHOP).commit()
    project.replace(path, old, new)
    diff = project.index().diff()
    assert {(each.path, each.line, each.rule) for each in diff.breaks} == expected
    assert not diff.uncertain


def test_an_implied_call_of_a_base_constructor_breaks(project):
    project.write({"A.java": "class A { A() {} }\n", "B.java": "class B extends A {\n  B() {}\n}\n"}).commit()
    project.replace("A.java", "A()", "A(int size)")
    assert [(each.path, each.line, each.rule) for each in project.index().diff().breaks] == [
        ("B.java", 2, "missing-argument")
    ]


def test_rewrites_the_calls_of_one_method(project):
    files = {**SHOP, APP: SHOP[APP].replace("store.read(1, 2)", "«store.read(1, 2)→store.read(2, 1)»")}
    check(project, files, lambda index: index.rewrite("$S.read($A, $B)", "$S.read($B, $A)", calls_of="Store.read#2"))


def test_context_and_files_as_people_save_them(project):
    project.write(SHOP)
    project.write({APP: b"\xef\xbb\xbf" + project.read(APP).replace("\n", "\r\n").encode()})
    assert "checksum(new Price(2).cents());" in project.run("context", "Store.checksum").stdout
    project.run("rename", "Store.checksum", "digest", "--apply")
    assert b"import static shop.Store.digest;\r\n" in (project.root / APP).read_bytes()


def test_broken_syntax_costs_only_its_method(project):
    code = "class A {\n  int one() { return 1; }\n  int broken() {\n    if (one( {\n  }\n  int two() { return one(); }\n}\n"
    assert "A.two" in project.write({"A.java": code}).users("one")


def test_long_chains_and_sums_are_read(project):
    chain, total = ".next()\n" * 3000, " + 1\n" * 3000
    code = f"class A {{\nA next() {{ return this; }}\nString run() {{ return next(){chain}{total}; }} }}"
    assert project.write({"A.java": code}).users("next") == {"A.run"}


def marked(word, new):
    return {path: re.sub(rf"\b{word}\b", f"«{word}→{new}»", text) for path, text in SHOP.items()}


def test_renames_one_overload_with_its_family(project):
    files = {path: re.sub(r"\bread(?=\((int )?key\))", "«read→fetch»", text) for path, text in SHOP.items()}
    check(project, files, lambda index: index.rename("Source.read", "fetch"))


@pytest.mark.parametrize(("symbol", "new"), [("Store.LIMIT", "MOST"), ("Price.cents", "pence"), ("Plain", "Bare")])
def test_renames(project, symbol, new):
    check(project, marked(symbol.rpartition(".")[2], new), lambda index: index.rename(symbol, new))


@pytest.mark.parametrize(("target", "new"), [("shop/Store.java::Store", "Vault"), (STORE, "shop/Vault.java")])
def test_a_class_and_its_file_are_renamed_together(project, tmp_path, target, new):
    index = project.write(SHOP).index()
    preview = index.rename(target, new)
    index.apply(preview)
    assert not preview.breaks and not preview.warnings
    assert "public Vault(int size)" in project.read("shop/Vault.java")
    assert not (project.root / STORE).exists()
    if target == STORE:
        assert_compiles(project, tmp_path)


def test_a_move_mends_the_package_and_imports(project, tmp_path):
    index = project.write(in_folder(MAIN, SHOP)).index()
    preview = index.rename(MAIN + STORE, MAIN + "shop/data/")
    index.apply(preview)
    assert not preview.breaks and not preview.warnings
    assert project.read(MAIN + "shop/data/Store.java").startswith("package shop.data;\n\nimport shop.Source;\n\npublic")
    assert "import static shop.data.Store.checksum;\n\nimport shop.*;\nimport shop.data.Store;\n" in project.read(
        MAIN + APP
    )
    assert_compiles(project, tmp_path)


@pytest.mark.parametrize(
    ("target", "reason"),
    [
        (MAIN + "b/", "`A.hidden`, which is not public"),
        (MAIN + "b/Other.java", "one at a time"),
        (MAIN + "not-a-name/", "no name for a package"),
        (TEST + "a/", "test code"),
    ],
)
def test_moves_that_cannot_compile_are_refused(project, target, reason):
    files = {
        "a/A.java": "package a;\npublic class A { static void hidden() {} }\n",
        "a/B.java": "package a;\nclass B { void run() { A.hidden(); } }\n",
    }
    with pytest.raises(impact.EditRefused, match=reason):
        project.write(in_folder(MAIN, files)).index().rename(MAIN + "a/A.java", target)


def test_adds_a_parameter_to_a_constructor(project):
    files = {
        "Size.java": """
            enum Size {
                SMALL(1«→, false»), LARGE(2«→, false»), ANY;
                Size() { this(0«→, false»); }
                Size(int width«→, boolean fixed») {}
            }
        """
    }
    check(project, files, lambda index: index.signature("Size.Size#2", add=[("fixed: boolean", "false")]))


def test_removes_a_parameter_and_warns_of_a_method_reference(project):
    files = {
        "A.java": """
            class A {
                int cut(«final int size, →»String text) { return 0; }
                int cut() { return cut(«1, →»"a"); }
                java.util.function.BiFunction<Integer, String, Integer> held = this::cut;
            }
        """
    }
    preview = check(
        project, files, lambda index: index.signature("A.java::A.cut", remove=["size"]), ["hands the function on"]
    )
    assert [(each.line, each.rule) for each in preview.breaks] == [(4, "argument-type")]


def test_renames_a_parameter_and_no_field_or_method(project):
    files = {"A.java": "class A { int size; int size(int «size→count») { return this.size + size(«size→count»); } }\n"}
    check(project, files, lambda index: index.rename("A.size#2.size", "count"))


def test_deletes_a_method_with_its_annotations_and_imports(project):
    files = {
        "A.java": """
            «import java.util.List;
            →»import java.util.Map;

            class A {
            «    /** Lists nothing. */
                @Deprecated
                List<String> unused() { return null; }

            →»    Map<String, String> kept;
            }
        """
    }
    check(project, files, lambda index: index.delete("A.unused"))
