"""Moving a Rust file: the module tree and the paths follow, or the move is refused."""

import subprocess

import pytest
from support import needs

from impact import EditRefused

SHOP = {
    "Cargo.toml": '[package]\nname = "shop"\nversion = "0.1.0"\nedition = "2021"\n',
    "src/lib.rs": "/// A cart.\npub mod cart;\npub mod money;\nmod tax;\npub use cart::total;\npub fn fee() -> u32 { 1 }\n",
    "src/cart.rs": """
        use super::tax;
        pub struct Cart;
        pub(super) const NOTE: &str = include_str!("note.txt");
        pub fn total() -> u32 { super::fee() + tax::rate() }
        #[cfg(test)]
        mod tests { use super::total; fn f() { total(); super::super::fee(); } }
    """,
    "src/note.txt": "",
    "src/tax.rs": """
        use crate::{cart::{self, Cart}, fee};
        pub fn rate() -> u32 { let _ = (Cart, crate::cart::NOTE); fee() }
        macro_rules! sum { () => { $crate::cart::total() } }
        fn f() { assert_eq!(cart::total(), sum!()); }
    """,
    "src/money.rs": "pub mod coins;\nuse super::{cart::Cart, fee};\nfn f() -> (Cart, u32) { (Cart, fee()) }\n",
    "src/money/coins.rs": "use crate::*;\npub fn count() -> u32 { cart::total() }\n",
    "tests/api.rs": "use shop::cart::Cart;\n#[test]\nfn works() { let _ = (Cart, shop::cart::total(), shop::total()); }\n",
}


def move(project, source, target):
    index = project.index()
    index.apply(preview := index.rename(source, target))
    return preview


@pytest.mark.parametrize("target", ["src/basket.rs", "src/cart/mod.rs", "src/money/basket.rs"])
def test_it_compiles_after_a_move(project, target):
    needs("cargo")
    assert move(project.write(SHOP), "src/cart.rs", target).warnings == []
    done = subprocess.run(["cargo", "check", "--offline", "--tests"], cwd=project.root, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr


def test_a_module_goes_to_another_parent_with_its_comment(project):
    move(project.write(SHOP), "src/cart.rs", "src/money/")
    assert project.read("src/lib.rs").startswith("pub mod money;\nmod tax;\npub use crate::money::cart::total;\n")
    assert project.read("src/money.rs").startswith(
        "pub mod coins;\n/// A cart.\npub mod cart;\nuse super::{fee};\nuse crate::money::cart::Cart;\n"
    )
    assert project.read("src/tax.rs").startswith("use crate::{money::cart::{self, Cart}, fee};\n")
    assert "assert_eq!(cart::total()" in project.read("src/tax.rs")


def test_a_path_attribute_follows(project):
    project.write({**SHOP, "src/lib.rs": '#[path = "os/unix.rs"]\nmod imp;\n', "src/os/unix.rs": ""})
    move(project, "src/os/unix.rs", "src/sys/posix.rs")
    assert project.read("src/lib.rs") == '#[path = "sys/posix.rs"]\nmod imp;\n'


def test_an_integration_test_is_only_moved(project):
    assert move(project.write(SHOP), "tests/api.rs", "tests/outside.rs").warnings == []
    assert project.read("tests/outside.rs") == SHOP["tests/api.rs"]


REFUSED = {
    "would stay behind": ("src/money.rs", "src/cash.rs", {}),
    "root of a crate": ("src/lib.rs", "src/shop.rs", {}),
    "take it for the root": ("src/tax.rs", "src/main.rs", {}),
    "cannot be the name": ("src/tax.rs", "src/sales-tax.rs", {}),
    "add that module first": ("src/tax.rs", "src/law/tax.rs", {}),
    "declares `fee` already": ("src/tax.rs", "src/fee.rs", {}),
    "private to src/money.rs": ("src/money/coins.rs", "src/coins.rs", {"src/money/coins.rs": "fn g() { super::f(); }"}),
    "is not public": ("src/cart.rs", "src/tax/cart.rs", {}),
}


@pytest.mark.parametrize("reason", REFUSED)
def test_refused(project, reason):
    source, target, files = REFUSED[reason]
    with pytest.raises(EditRefused, match=reason):
        move(project.write(SHOP | files), source, target)
