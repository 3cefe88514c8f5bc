"""C# beyond its edges: tests and their runner, breaks, context and refactorings."""

import re
import shutil
import subprocess
from pathlib import Path

import pytest
from refactored import check
from support import needs

import impact

SHOP = {
    "Shop/Store.cs": """
        namespace Shop;

        public partial class Store : ISource
        {
            public const int Limit = 9;
            public Store(int size) { }
            public int Read(int key) => key;
            public virtual int Read(int key, int fallback) => fallback;
            public static int Checksum(int value) => value;
        }
    """,
    "Shop/Types.cs": """
        namespace Shop;

        public interface ISource { int Read(int key); }
        public record Price(int Cents);
        public class AuditAttribute : System.Attribute { }
        public static class Tools { public static int Round(this Price price, int digits) => digits; }
    """,
    "Shop/Store.Opening.cs": """
        namespace Shop;

        partial class Store { public int Open() => 0; }
    """,
    "App/Program.cs": """
        using Shop;
        using static Shop.Store;

        [Audit]
        class Program : Store, ISource
        {
            Program() : base(1) { }
            public override int Read(int key, int fallback) => Limit;

            static void Main()
            {
                var store = new Store(1);
                Store other = new(2);
                store.Read(1, fallback: 2);
                Checksum(new Price(Cents: 2).Cents);
                new Price(3).Round(1);
                other.Open();
            }
        }

        class Fixed : ISource
        {
            int ISource.Read(int key) => 0;
        }
    """,
}
STORE, TYPES, OPENING, APP = SHOP
SUITES = {
    "Checks/Checks.csproj": "<Project />",
    "Checks/Xunit.cs": """
        using Shop;

        public class Database { public Database() => Store.Checksum(1); }
        [CollectionDefinition("db")] public class Databases : ICollectionFixture<Database> { }

        public class Plain
        {
            [Fact] public void Direct() => Store.Checksum(1);
            [Fact] public void Unrelated() { }
            [Theory, MemberData(nameof(Rows))] public void ByData(int row) { }
            public static int[] Rows => [Store.Checksum(1)];
            public class Inner { public Inner() => Store.Checksum(1); [Fact] public void ByConstructor() { } }
        }
        public class Shared : IClassFixture<Database> { [Fact] public void ByFixture() { } }
        [Collection("db")] public class Collected { [Fact] public void ByCollection() { } }
    """,
    "Checks/OtherTests.cs": """
        using Shop;

        public abstract class Prepared { [SetUp] public void Prepare() => Store.Checksum(1); }
        public class NUnit : Prepared { [TestCase(1)] public void BySetUp(int n) { } public void Helper() { } }
        public abstract class Contract { [Test] public void Inherited() => Store.Checksum(1); }
        public class Heir : Contract { }
        [TestClass] public class MSTest
        {
            [TestCleanup] public void Clean() => Store.Checksum(1);
            [TestMethod] public void ByCleanup() { }
        }
    """,
}


def assert_compiles(project, tmp_path):
    """With the SDK's compiler alone, which needs no packages."""
    needs("dotnet")
    home = Path(shutil.which("dotnet")).resolve().parent
    libraries = [f"-r:{each}" for each in home.glob("packs/Microsoft.NETCore.App.Ref/*/ref/*/System.Runtime.dll")]
    compiler = max(home.glob("sdk/*/Roslyn/bincore/csc.dll"))
    sources = project.root.rglob("*.cs")
    subprocess.run(["dotnet", compiler, "-t:library", f"-out:{tmp_path}/out.dll", libraries[-1], *sources], check=True)


def test_finds_tests_and_entry_points(project):
    index = project.write({**SHOP, **SUITES}).index()
    assert {each.id.partition("::")[2] for each in index.tests("Checksum").tests} == {
        *("Plain::Direct", "Plain::ByData", "Plain::Inner::ByConstructor", "Shared::ByFixture"),
        *("Collected::ByCollection", "NUnit::BySetUp", "Heir::Inherited", "MSTest::ByCleanup"),
    }
    assert [each.name for each in index.show("Checksum").entry_points] == ["Main"]


def test_a_set_up_for_the_assembly_serves_its_own_project(project):
    suite = "class Suite { [Test] public void Runs() { } }"
    files = {
        "A/Global.cs": "[SetUpFixture] class Global { [OneTimeSetUp] public void Start() { } }",
        **{f"{each}/Suite.cs": suite for each in "AB"},
        **{f"{each}/{each}.csproj": "<Project />" for each in "AB"},
    }
    assert [each.path for each in project.write(files).index().tests("Start").tests] == ["A/Suite.cs"]


def test_arguments_for_dotnet(project):
    tests = project.write({**SHOP, **SUITES}).index().tests("Checksum").tests
    chosen = sorted((each for each in tests if "::Plain::" in each.id), key=lambda each: each.id)
    assert impact.runner_arguments(chosen, "dotnet", project.root) == [
        "Checks/Checks.csproj",
        "--filter",
        "(FullyQualifiedName~Plain&(FullyQualifiedName~.ByData|FullyQualifiedName~.Direct))"
        "|(FullyQualifiedName~Inner&(FullyQualifiedName~.ByConstructor))",
    ]


@pytest.mark.parametrize(
    ("path", "old", "new", "expected"),
    [
        (STORE, "(int value)", "(int value, int seed)", {(APP, 15, "missing-argument")}),
        (STORE, "(int value) => value", "() => 0", {(APP, 15, "surplus-argument")}),
        (STORE, "int size", "int size, int limit", {(APP, line, "missing-argument") for line in (7, 12, 13)}),
        (STORE, "Checksum", "Digest", {(APP, 15, "gone")}),
        (STORE, "Limit", "Most", {(APP, 8, "gone")}),
        (STORE, "int fallback) => fallback", "long fallback) => 0", {(APP, 8, "override")}),
        (STORE, "int fallback) => fallback", "int other) => 0", {(APP, 14, "unknown-keyword")}),
        (STORE, "(int value) => value", "(string value) => 0", {(APP, 15, "argument-type")}),
        (OPENING, "public int Open() => 0;", "", {(APP, 17, "gone")}),
        (TYPES, "int digits)", "int digits, bool up)", {(APP, 16, "missing-argument")}),
        (TYPES, "Round", "Cut", {(APP, 16, "gone")}),
        (TYPES, "class AuditAttribute", "class LogAttribute", {(APP, 4, "gone")}),
        (
            TYPES,
            "int Read(int key);",
            "int Read(int key); void Read();",
            {(STORE, 3, "unimplemented"), (APP, 5, "unimplemented"), (APP, 21, "unimplemented")},
        ),
        (STORE, "(int value) => value", "(long value) => 0", set()),
        (STORE, "(int value)", "(int value, int seed = 0, params int[] more)", set()),
        (STORE, "(int value)", "(int value, int seed) => 0; public static int Checksum(int value)", set()),
        (
            STORE,
            "(int value) => value;",
            "(Store value) => 0; public static implicit operator Store(int n) => null;",
            set(),
        ),
        (STORE, "public Store(int size) { }", "Store() { } public Store(int size) { }", set()),
        (TYPES, "int Read(int key);", "int Read(int key); void Read() { }", set()),
    ],
)
def test_breaks(project, path, old, new, expected):
    project.write(SHOP).commit()
    project.replace(path, old, new)
    diff = project.index().diff()
    assert {(each.path, each.line, each.rule) for each in diff.breaks} == expected
    assert not diff.uncertain


def test_context_and_files_as_people_save_them(project):
    project.write(SHOP)
    project.write({APP: b"\xef\xbb\xbf" + project.read(APP).replace("\n", "\r\n").encode()})
    project.write({OPENING: project.read(OPENING).replace("=> 0", "=> Checksum(0)").encode("utf-16")})
    assert "Checksum(new Price(Cents: 2).Cents);" in project.run("context", "Store.Checksum").stdout
    assert project.users("Checksum") == {"Program.Main", "Store.Open"}
    project.run("rename", "Store.Checksum", "Digest", "--apply")
    assert b"Digest(new Price(Cents: 2).Cents);\r\n" in (project.root / APP).read_bytes()


def test_broken_syntax_keeps_the_namespace(project):
    code = "namespace N;\nclass A { void Broken() { if (x( { }\nclass B { public static void Two() { } }\n"
    files = {"A.cs": code, "C.cs": "class C { void Use() => N.B.Two(); }"}
    assert project.write(files).users("Two") == {"C.Use"}


def test_a_branch_that_is_no_whole_member_is_left_out(project):
    code = "interface I {\n  int One();\n  int Two()\n#if NEW\n  => One();\n#else\n  ;\n#endif\n}\n"
    assert project.write({"I.cs": code}).users("One") == {"I.Two"}
    assert not project.index().status().problems


def test_long_chains_and_sums_are_read(project):
    chain, total = ".Next()\n" * 1500, " + 1\n" * 1500
    code = f"class A {{\nA Next() => this;\nstring Run() => Next(){chain}{total}; }}"
    assert project.write({"A.cs": code}).users("Next") == {"A.Run"}


def marked(pattern, new):
    return {path: re.sub(rf"\b{pattern}", rf"«\g<0>→{new}»", text) for path, text in SHOP.items()}


@pytest.mark.parametrize(
    ("symbol", "new", "pattern"),
    [
        ("ISource.Read", "Fetch", r"Read(?=\(int key\))"),
        ("Price.Cents", "Pence", "Cents"),
        ("Tools.Round", "Cut", "Round"),
        (f"{STORE}::Store", "Vault", "Store"),
        (f"{OPENING}::Store", "Vault", "Store"),
        (f"{TYPES}::Price", "Cost", "Price"),
    ],
)
def test_renames(project, symbol, new, pattern):
    check(project, marked(pattern, new), lambda index: index.rename(symbol, new))


def test_renames_an_attribute(project):
    check(project, marked("Audit", "Trace"), lambda index: index.rename("AuditAttribute", "TraceAttribute"))


def test_a_method_is_renamed_in_every_branch_and_part(project):
    files = {
        "A.cs": """
            partial class A
            {
            #if NEW
                partial void «Ready→Done»(int n) { }
            #else
                partial void «Ready→Done»(int n) { }
            #endif
            }
        """,
        "B.cs": "partial class A { partial void «Ready→Done»(int n); string Use() { «Ready→Done»(1); return nameof(«Ready→Done»); } }",
    }
    check(project, files, lambda index: index.rename("A.cs::A.Ready", "Done"))


def test_changes_a_signature(project, tmp_path):
    files = {
        "Text.cs": """
            static class Text
            {
                public static string Pad(this string text, «int width, char with = ' '→int size, bool left», params int[] more)
                    => text.PadLeft(«width→size»);

                static void Use()
                {
                    "a".Pad(1«, '-'→, true», 2, 3);
                    Text.Pad("a", 1«→, true»);
                    "a"?.Pad(«with: '-', width: 1→size: 1, left: true»);
                }
            }
        """
    }
    changes = {"add": [("left: bool", "true")], "remove": ["with"], "rename": {"width": "size"}}
    check(project, files, lambda index: index.signature("Text.Pad", **changes))
    assert_compiles(project, tmp_path)


def test_adds_a_parameter_to_a_primary_constructor(project):
    files = {
        "A.cs": """
            class A(int size«→, bool open») { public A() : this(0«→, false») { } }
            class B() : A(1«→, false») { A one = new(2«→, false»), two = new A(3«→, false») { }, three = new A(); }
        """
    }
    check(project, files, lambda index: index.signature("A.cs::A.A", add=[("open: bool", "false")]))


def test_wraps_a_method_that_is_handed_on(project):
    code = """
        class A
        {
            static int Twice(int n«→, int by») => n;
            static int Twice(string text, string other) => 0;
            static void Run(System.Func<int, int> work) => Run(«Twice→(n) => Twice(n, 2)»);
        }
    """
    check(
        project, {"A.cs": code}, lambda index: index.signature("A.cs::A.Twice", add=[("by: int", "2")]), ["handed on"]
    )


@pytest.mark.parametrize("symbol", ["Old", "spare"])
def test_deletes(project, symbol):
    gone = {
        "Old": "    /// <summary>Gone.</summary>\n    [Obsolete]\n    void Old() { }\n",
        "spare": "    int spare = 1;\n",
    }
    members = "".join(f"«{text}→»" if name == symbol else text for name, text in gone.items())
    check(project, {"A.cs": f"class A\n{{\n{members}    void Kept() {{ }}\n}}\n"}, lambda index: index.delete(symbol))


def test_rewrites_the_calls_of_one_method(project):
    files = {
        **SHOP,
        APP: SHOP[APP].replace("new Price(3).Round(1)", "«new Price(3).Round(1)→Tools.Round(new Price(3), 1)»"),
    }
    check(project, files, lambda index: index.rewrite("$P.Round($N)", "Tools.Round($P, $N)", calls_of="Tools.Round"))
