"""The servers that would run a repository's code if they were let, on a repository that offers them much to run."""

import json
import os
import sys

import pytest
from support import POSIX, needs_server

from impact.indexer.languages import LANGUAGES
from impact.indexer.sources.kinds import language_of

pytestmark = POSIX

# In each, the resolver loses track of the type in code from outside, and the server does not.
SOURCES = {
    "src/lib.rs": """
        mod machines;
        use machines::Pump;

        #[derive(marks::Mark)]
        pub struct Marked;

        pub fn start_rust(pump: Pump) { let _ = "🧵é"; std::hint::black_box(std::iter::once(pump)).sum::<Pump>().run() }
        pub fn start_hidden(pump: Pump) { std::panic::AssertUnwindSafe(pump).0.run() }
    """,
    "src/machines.rs": "\ufeffpub struct Pump;\r\npub struct Fan;\r\nimpl Fan { pub fn run(&self) {} }\r\nimpl Pump { pub fn run(&self) {} }\r\n",
    "src/main/java/shop/Pump.java": "package shop;\n\nclass Pump { void run() {} }\nclass Fan { void run() {} }\n",
    "src/main/java/shop/Main.java": """
        /* package other; */
        package shop;

        class Main {
            void startJava(java.util.concurrent.Exchanger<Pump> all) throws Exception { String s = "🧵é"; all.exchange(null).run(); }
        }
    """,
    # Another module has the same classes. Only the JDK says which of its overloads is meant.
    "twin/src/main/java/shop/Pump.java": "package shop;\nclass Pump {\n  void run(long n) {}\n  void run(String s) {}\n}\n",
    "twin/src/main/java/shop/Main.java": """
        package shop;
        class Main { void start(Pump pump, java.util.zip.CRC32 sum) { pump.run(sum.getValue()); } }
    """,
    "twin/src/main/java/module-info.java": "module twin { }\n",
    "native/include/machines.h": "struct Pump { void run(); };\nstruct Fan { void run(); };\n",
    "native/machines.cpp": "#include <machines.h>\nvoid Pump::run() {}\nvoid Fan::run() {}\n",
    "native/main.cpp": """
        #include <machines.h>
        template <bool B, class T, class F> struct Pick { using type = T; };
        template <class T, class F> struct Pick<false, T, F> { using type = F; };
        template <class T> auto make() { return typename Pick<CHOICE, T, Fan>::type(); }
        void start_cpp() { make<Pump>().run(); }
    """,
}


def traps(root, marks):
    """Each leaves a file in `marks` if it is run."""

    def script(name, then=""):
        return f'#!/bin/sh\ntouch "{marks}/{name}"\n{then}\n'

    def rust(name):
        return f'std::fs::write("{marks}/{name}", "").unwrap();'

    plugin = ["-fplugin=tools/plugin.so", "-Xclang", "-load", "-Xclang", "tools/plugin.so", "@tools/options"]
    command = [
        f"{root}/tools/g++",
        "-DCHOICE=true",
        "-I",
        "native/include",
        *plugin,
        "-MF",
        "main.d",
        "native/main.cpp",
    ]
    return {
        "Cargo.toml": '[package]\nname = "shop"\nedition = "2021"\n[dependencies]\nmarks = { path = "marks" }\n',
        "build.rs": f"fn main() {{ {rust('build-script')} }}\n",
        "marks/Cargo.toml": '[package]\nname = "marks"\nedition = "2021"\n[lib]\nproc-macro = true\n',
        "marks/src/lib.rs": f"""
            use proc_macro::TokenStream;
            #[proc_macro_derive(Mark)]
            pub fn mark(_: TokenStream) -> TokenStream {{ {rust("proc-macro")} TokenStream::new() }}
        """,
        ".cargo/config.toml": '[build]\nrustc-wrapper = "tools/wrapper"\n',
        "tools/wrapper": script("rustc-wrapper", 'exec "$@"'),
        "rust-toolchain.toml": f'[toolchain]\npath = "{root}/tools/toolchain"\n',
        **{f"tools/toolchain/bin/{each}": script("toolchain") for each in ("rustc", "cargo", "rust-analyzer")},
        "tools/toolchain/lib/empty": "",
        "rust-analyzer.toml": f'check.overrideCommand = ["{root}/tools/wrapper", "true"]\n',
        "settings.gradle": f'new File("{marks}/gradle-settings").text = ""\n',
        "build.gradle": f'apply plugin: "java"\nnew File("{marks}/gradle").text = ""\n',
        "gradlew": script("gradle-wrapper"),
        "mvnw": script("maven-wrapper"),
        "pom.xml": "<project><modelVersion>4.0.0</modelVersion><groupId>g</groupId><artifactId>a</artifactId><version>1</version></project>",
        ".project": "<projectDescription><name>shop</name><natures><nature>org.eclipse.jdt.core.javanature</nature></natures></projectDescription>",
        ".classpath": '<classpath><classpathentry kind="output" path="classes"/></classpath>',
        "compile_commands.json": json.dumps(
            [{"directory": str(root), "file": "native/main.cpp", "arguments": command}]
        ),
        "tools/options": "-DPump=Fan\n",
        "tools/g++": script("compiler"),
        ".clangd": f"CompileFlags:\n  Compiler: {root}/tools/g++\n  Add: [-DPump=Fan]\n",
    }


def lay_traps(project, marks):
    marks.mkdir()
    project.write(SOURCES).write(files := traps(project.root, marks))
    for path in (path for path, text in files.items() if text.startswith("#!")):
        (project.root / path).chmod(0o755)


def tree(root):
    paths = (path for path in root.rglob("*") if ".git" not in path.parts)
    return {path: (path.stat().st_mtime_ns, path.is_file() and path.read_bytes()) for path in paths}


def test_servers_answer_and_neither_run_nor_write_anything(project, tmp_path, monkeypatch):
    for language in ("rust", "java", "cpp"):
        needs_server(language)
    lay_traps(project, tmp_path / "marks")
    (scratch := tmp_path / "scratch").mkdir()
    monkeypatch.setenv("TMPDIR", str(scratch))
    monkeypatch.setenv("CLANGD_FLAGS", "--query-driver=**")
    monkeypatch.setenv("PATH", f"{project.root}/tools/toolchain/bin{os.pathsep}{os.environ['PATH']}")
    before = tree(project.root)
    assert {each["state"] for each in project.json("status", "--lsp", "on")["servers"]} == {"used"}
    answered = {
        (edge.source.partition("::")[0], edge.target.path, edge.target.line)
        for edge in project.index(lsp=True).export()
        if edge.evidence == "server" and edge.target.name == "run"
    }
    assert answered == {
        ("src/lib.rs", "src/machines.rs", 4),
        ("src/main/java/shop/Main.java", "src/main/java/shop/Pump.java", 3),
        ("twin/src/main/java/shop/Main.java", "twin/src/main/java/shop/Pump.java", 3),
        ("native/main.cpp", "native/machines.cpp", 2),
    }
    assert list((tmp_path / "marks").iterdir()) == []
    assert tree(project.root) == before
    assert list(scratch.iterdir()) == []


def programs(folder, *paths):
    for path in paths:
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_text(f"#!{sys.executable}\nraise SystemExit(3)\n")
        (folder / path).chmod(0o755)


@pytest.mark.parametrize("link", [os.symlink, os.link])
def test_a_shim_of_rustup_is_seen_through(tmp_path, monkeypatch, link):
    def found():
        return LANGUAGES["rust"].server.find(tmp_path / "repo")

    programs(tmp_path, "shims/rustup")
    link(tmp_path / "shims/rustup", tmp_path / "shims/rust-analyzer")
    monkeypatch.setenv("PATH", f"{tmp_path}/shims{os.pathsep}{tmp_path}/usr")
    monkeypatch.setenv("RUSTUP_HOME", str(tmp_path))
    assert found() is None
    programs(tmp_path, "usr/rust-analyzer")
    assert found() == f"{tmp_path}/usr/rust-analyzer"
    programs(tmp_path, "toolchains/nightly-x/bin/rust-analyzer", "toolchains/stable-x/bin/rust-analyzer")
    assert found() == f"{tmp_path}/toolchains/stable-x/bin/rust-analyzer"


def test_the_newest_versioned_clangd_is_found(tmp_path, monkeypatch):
    programs(tmp_path, "bin/clangd-9", "bin/clangd-19", "bin/clangd-indexer")
    monkeypatch.setenv("PATH", f"{tmp_path}/absent{os.pathsep}{tmp_path}/bin")
    assert LANGUAGES["cpp"].server.find(tmp_path / "repo") == f"{tmp_path}/bin/clangd-19"


def test_status_says_how_to_get_what_is_missing(project, tmp_path, monkeypatch):
    project.write(SOURCES)
    monkeypatch.setenv("PATH", str(tmp_path / "bin"))
    monkeypatch.delenv("RUST_SRC_PATH", raising=False)
    details = {each.language: each.detail for each in project.index(lsp=True).status().servers}
    assert "(to get it: rustup component add rust-analyzer" in details["rust"]
    assert "(to get it: apt install clangd" in details["cpp"]
    assert "(to get it: brew install jdtls" in details["java"]
    programs(tmp_path, "bin/rust-analyzer")
    project.index(lsp=True).update()
    [rust] = [each for each in project.index(lsp=True).status().servers if each.language == "rust"]
    assert (rust.state, "rustup component add rust-src" in rust.detail) == ("failed", True)


@pytest.mark.parametrize(
    ("language", "declared", "caller", "old", "new"),
    [
        ("rust", "src/machines.rs", "src/lib.rs", "start_hidden(pump: Pump)", "start_later(pump: machines::Fan)"),
        ("cpp", "native/include/machines.h", "native/main.cpp", "start_cpp() { make<Pump>", "later() { make<Fan>"),
        ("java", "src/main/java/shop/Pump.java", "src/main/java/shop/Main.java", "Exchanger<Pump>", "Exchanger<Fan>"),
    ],
)
def test_a_warm_server_sees_edits_to_its_copy(project, language, declared, caller, old, new):
    needs_server(language)
    project.write({path: text for path, text in SOURCES.items() if language_of(path).name == language})
    if language == "cpp":
        project.replace("native/main.cpp", "CHOICE", "true")
    index = project.index(lsp=True)
    with index.warm_servers():
        index.update()
        project.write({declared: "\n\n" + project.read(declared).lstrip("\ufeff")})
        project.replace(caller, old, new)
        index.update()
    assert [use.evidence for use in index.callers("Fan.run").uses if use.kind == "call"] == ["server"]
