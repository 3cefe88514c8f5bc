"""Rust in the whole product. Its edges are in `cases/rust`."""

import re
import subprocess

import pytest
from refactored import check
from support import needs

import impact
from impact import EditRefused
from impact.indexer.languages.rust.crates import parse_manifest, read_package

MANIFEST = {"Cargo.toml": '[package]\nname = "shop"\nversion = "0.1.0"\nedition = "2021"\n'}
SHOP = {
    **MANIFEST,
    "src/lib.rs": "pub mod cart;\npub mod tax;\n",
    "src/cart.rs": """
        /// The total of a cart.
        const TITLE: &str = "total";
        pub fn total(price: u32) -> u32 { price + crate::tax::rate() }

        #[cfg(test)]
        mod tests {
            use super::*;
            fn sample() -> u32 { total(1) }
            macro_rules! case { ($name:ident, $value:expr) => { #[test] fn $name() { assert!($value > 0) } } }

            #[test]
            fn works() { assert_eq!(sample(), 3); }
            #[test]
            fn unrelated() {}
            case!(is_positive, total(0));
        }
    """,
    "src/tax.rs": "pub fn rate() -> u32 { 2 }\n#[cfg(test)]\nmod tests {\n    #[test]\n    fn works() {}\n}\n",
    "src/main.rs": 'fn main() { println!("{}", shop::cart::total(2)); }\n',
    "tests/api.rs": "#[test]\nfn from_outside() { shop::cart::total(1); }\n",
}


def test_tests_are_found_in_ordinary_files_too(project):
    index = project.write(SHOP).index()
    assert {test.id for test in index.tests("rate").tests} == {
        "src/cart.rs::tests::works",
        "src/cart.rs::tests::is_positive",
        "tests/api.rs::from_outside",
    }
    assert {each.name for each in index.show("rate").dependents} >= {"total", "main"}
    assert [each.entry_point for each in index.find("main") if each.kind == "function"] == ["main"]


@pytest.mark.parametrize("folder", ["", "backend/"])
def test_cargo_runs_the_selected_tests(project, folder):
    needs("cargo")
    index = project.write({folder + path: text for path, text in SHOP.items()}).index()
    arguments = impact.runner_arguments(index.tests("rate").tests, "cargo", project.root)
    done = subprocess.run(["cargo", "test", "--offline", *arguments], cwd=project.root, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    ran = set(re.findall(r"^test (\S+) \.\.\. ok", done.stdout, re.M))
    assert ran == {"cart::tests::works", "cart::tests::is_positive", "from_outside"}


def test_context_and_grep(project):
    index = project.write(SHOP).index()
    text = index.context(["total"]).text
    assert "total(price: u32) -> u32" in text
    assert "src/main.rs" in text
    kinds = [hit.kind for hit in index.grep("total", paths=["src/cart.rs"]).hits]
    assert sorted(kinds) == ["comment", "definition", "string", "use", "use"]


LIBRARY = """
    pub fn total(items: u32) -> u32 { items }
    pub trait Store { fn read(&self, key: u32); }
    pub struct Job { pub name: u32 }
    impl Job { pub fn run(&self, times: u32) {} }
    impl std::fmt::Display for Job { fn fmt(&self, f: &mut Formatter) -> Result { Ok(()) } }
    pub enum Mode { Fast, Slow }
    pub enum Event { Key(u32), Move { x: u32 } }
"""
CHANGES = {
    "a new parameter": ("total(items: u32", "total(items: u32, tax: u32", """
        fn f() {
            shop::total(1);  // BREAKS: needs `tax`
            assert!(shop::total(1) > 0);  // BREAKS: needs `tax`
            [1].map(shop::total);
        }
    """),
    "a lost parameter": ("&self, times: u32", "&self", """
        fn f(job: shop::Job) {
            job.run(1);  // BREAKS: no longer takes `times`
            shop::Job::run(&job, 1);  // BREAKS: no longer takes `times`
        }
    """),
    "a function is gone": ("pub fn total(items: u32) -> u32 { items }", "", """
        use shop::total;  // BREAKS: was removed
        fn f() {
            shop::total(1);  // BREAKS: was removed
            total(1);  // BREAKS: was removed
        }
    """),
    "a function is gone from a glob": ("pub fn total(items: u32) -> u32 { items }", "", """
        use shop::*;
        fn f() {
            total(1);  // BREAKS: was removed
        }
    """),
    "a type is gone": ("pub enum Mode { Fast, Slow }", "", """
        use shop::*;
        fn f(mode: Mode) {}  // BREAKS: was removed
    """),
    "a method is gone": ("pub fn run(&self, times: u32) {}", "", """
        fn f(job: Box<shop::Job>) {
            job.run(1);  // BREAKS: was removed
        }
    """),
    "a field is gone": ("pub name: u32", "", """
        fn f(job: shop::Job) -> u32 {
            job.name  // BREAKS: was removed
        }
    """),
    "a variant is gone": ("Fast, Slow", "Fast", """
        fn f() {
            shop::Mode::Fast;
            shop::Mode::Slow;  // BREAKS: was removed
        }
    """),
    "a trait's method changes": ("key: u32", "key: u32, fresh: bool", """
        struct Disk;
        impl shop::Store for Disk {
            fn read(&self, key: u32) {}  // BREAKS: takes 1 argument
        }
    """),
    "a trait requires more": ("key: u32); }", "key: u32); fn size(&self); fn is_empty(&self) {} }", """
        struct Disk;
        impl shop::Store for Disk {
            fn read(&self, key: u32) {}  // BREAKS: does not implement `Store.size`
        }
    """),
    "a trait loses a method": ("fn read(&self, key: u32);", "", """
        impl shop::Store for String {
            fn read(&self, key: u32) {}  // BREAKS: no longer declared
        }
    """),
    "a new field": ("pub name: u32", "pub name: u32, pub age: u32, #[cfg(windows)] pub handle: u32", """
        fn f(old: shop::Job) {
            shop::Job { name: 1 };  // BREAKS: needs `age`
            shop::Job { name: 1, ..old };
        }
    """),
    "a literal names a lost field": ("pub name: u32", "", """
        fn f(name: u32) {
            shop::Job { name };  // BREAKS: no longer has `name`
        }
    """),
    "variants carry more": ("Key(u32), Move { x: u32 }", "Key(u32, bool), Move { x: u32, y: u32 }", """
        use shop::Event::{self, Key};
        fn f() {
            Event::Key(1);  // BREAKS: needs more arguments
            Key(1);  // BREAKS: needs more arguments
            Event::Move { x: 1 };  // BREAKS: needs `y`
        }
    """),
    "a parameter is renamed": ("times: u32", "count: u32", """
        fn f(job: shop::Job) {
            shop::Job::run(&job, 1);
            own!(do job.run(1));
        }
    """),
    "a function moves behind a re-export": ("pub fn total(items: u32) -> u32 { items }", "mod sums { pub fn total(items: u32) -> u32 { items } } pub use sums::*;", """
        fn f() { shop::total(1); }
    """),
}  # fmt: skip


@pytest.mark.parametrize("name", CHANGES)
def test_breaks(project, name):
    old, new, user = CHANGES[name]
    project.write({**MANIFEST, "src/lib.rs": LIBRARY, "src/main.rs": user}).commit()
    project.replace("src/lib.rs", old, new)
    lines = enumerate(project.read("src/main.rs").split("\n"), 1)
    expected = {number: line.partition("BREAKS: ")[2] for number, line in lines if "BREAKS" in line}
    found = {each.line: each.reason for each in project.index().diff().breaks}
    assert found.keys() == expected.keys()
    assert all(words in found[number] for number, words in expected.items()), found


def test_rename_a_type(project):
    files = {
        "src/lib.rs": """
            mod cart;
            pub use cart::{«Cart→Basket», «Cart→Basket» as Trolley};
            fn make(_: Trolley) -> Vec<«Cart→Basket»> { vec![«Cart→Basket»::new(), «Cart→Basket» { size: 1 }] }
        """,
        "src/cart.rs": """
            pub struct «Cart→Basket» { pub size: u32 }
            impl «Cart→Basket» { pub fn new() -> Self { Self { size: 0 } } }
        """,
    }
    check(project, files, lambda index: index.rename("Cart", "Basket"))


def test_rename_a_field_and_not_the_method_of_its_name(project):
    files = {
        "src/lib.rs": """
            pub struct Cart { «size→count»: u32 }
            impl Cart {
                fn new(size: u32) -> Cart { Cart { «size→count: size» } }
                fn size(&self) -> u32 { assert!(self.«size→count» > 0); self.size() }
                fn open(self) -> u32 { let Cart { «size→count: size» } = self; size }
                fn grow(mut self) { let Cart { «ref mut size→count: ref mut size» } = self; *size += 1 }
            }
        """
    }
    check(project, files, lambda index: index.rename("src/lib.rs:1", "count"))


def test_rename_a_trait_method_with_its_impls(project):
    files = {
        "src/lib.rs": """
            trait Store { fn «read→fetch»(&self); }
            struct Disk;
            struct Book;
            impl Store for Disk { fn «read→fetch»(&self) {} }
            impl Book { fn read(&self) {} }
            fn f(store: &dyn Store) { store.«read→fetch»(); Disk.«read→fetch»(); Store::«read→fetch»(&Disk); Book.read(); }
        """
    }
    check(project, files, lambda index: index.rename("Store.read", "fetch"))


def test_rename_a_function_for_every_platform_and_in_format_strings(project):
    files = {
        "src/lib.rs": """
            #[cfg(unix)]
            fn «open→start»() {}
            #[cfg(windows)]
            fn «open→start»() {}
            const LIMIT: u32 = 1;
            fn f() { «open→start»(); println!("{LIMIT}"); }
        """
    }
    check(project, files, lambda index: index.rename("src/lib.rs:2", "start"))
    index = project.index()
    index.apply(index.rename("LIMIT", "MOST"))
    assert 'println!("{MOST}")' in project.read("src/lib.rs")


def test_rename_an_associated_type(project):
    files = {
        "src/lib.rs": """
            trait Visitor { type «Output→Made»; fn finish(self) -> Self::«Output→Made»; }
            impl Visitor for u8 { type «Output→Made» = (); fn finish(self) -> Self::«Output→Made» {} }
            fn visit<V: Visitor<«Output→Made» = ()>>(_: V::«Output→Made», _: <u8 as Visitor>::«Output→Made») {}
        """
    }
    check(project, files, lambda index: index.rename("Visitor.Output", "Made"))


def test_only_the_method_of_a_trait_from_outside_keeps_its_name(project):
    files = {
        "src/lib.rs": """
            struct Log;
            impl std::io::Write for Log { fn flush(&mut self) {} }
            impl Log { fn «next→advance»(&self) {} }
        """
    }
    check(project, files, lambda index: index.rename("Log.next", "advance"))
    with pytest.raises(EditRefused, match="from outside the repository"):
        project.index().rename("Log.flush", "drain")


def test_signature_reaches_impls_and_calls_in_macros(project):
    files = {
        "src/lib.rs": """
            trait Store { fn read(&self, key: u32«→, fresh: bool») -> u32; }
            struct Disk;
            impl Store for Disk { fn read(&self, mut key: u32«→, fresh: bool») -> u32 { key } }
            fn f() {
                Disk.read(1«→, true»);
                Store::read(&Disk, 2«→, true»);
                assert_eq!(vec![Disk.read(3«→, true»), 4].len(), Disk::read(&Disk, 5«→, true»));
            }
        """
    }
    check(project, files, lambda index: index.signature("Store.read", add=[("fresh: bool", "true")]))


def test_signature_renames_and_removes_parameters(project):
    files = {
        "src/lib.rs": """
            fn total(«unused: u32, →»«price→cost»: u32) -> u32 {
                println!("{} {«price→cost»}", «price→cost»);
                «price→cost»
            }
            fn f() { total(«0, →»1); }
        """
    }
    check(project, files, lambda index: index.signature("total", remove=["unused"], rename={"price": "cost"}))


def test_delete_takes_attributes_comments_and_imports(project):
    files = {
        "src/lib.rs": "mod cart;\npub use cart::{«old, →»total, weight};\n",
        "src/cart.rs": "pub fn total() { weight() }\n\n«/// Unused.\n#[inline]\npub fn old() {}\n\n→»pub fn weight() {}\n",
    }
    check(project, files, lambda index: index.delete("old"), warnings=["it is exported"])
    with pytest.raises(EditRefused):
        project.index().delete("weight")


def test_broken_syntax_costs_only_its_own_item(project):
    project.write({"src/lib.rs": "fn a() {}\nfn broken( { m!(\nfn b() { a() }\n", "Cargo.toml": "[package\nname ="})
    assert project.users("a") == {"b"}
    assert [each.path for each in project.index().status().problems] == ["src/lib.rs"]


@pytest.mark.parametrize(
    "text", ["package = 1", '[package]\nname = "a"\nedition = 3\n[dependencies]\nb = [1]\n[bin]\nc = 1']
)
def test_a_manifest_may_hold_anything(text):
    package = read_package("", lambda folder: parse_manifest(text), lambda path: False)
    assert package is None or (package.edition, dict(package.dependencies), package.targets) == (
        "2015",
        {"b": None},
        {},
    )


def test_a_name_that_a_macro_gets_is_warned_of(project):
    project.write({"src/lib.rs": "struct A;\nimpl A { fn by_macro(&self) {} }\nforward!(by_macro);\n"})
    for plan in (project.index().rename("A.by_macro", "other"), project.index().delete("A.by_macro")):
        assert plan.warnings == ["a macro may make the name mean it: src/lib.rs:3"]
