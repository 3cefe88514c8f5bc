import re

from . import FUNCTIONS, MEMBERS, MODULES, TYPES

MANIFESTS = {
    "Cargo.toml": '[package]\nname = "a"\n[dependencies]\nb = { path = "b" }\n',
    "b/Cargo.toml": '[package]\nname = "b"\n',
}


def random_file(pick):
    def module():
        return pick(["crate", "super", "b", f"crate::{pick(MODULES)}", f"b::{pick(MODULES)}", pick(MODULES)])

    def kind():
        return pick([pick(TYPES), f"Box<{pick(TYPES)}>", f"{module()}::{pick(TYPES)}", "Self"])

    def method():
        return f"fn {pick(MEMBERS)}(&self) -> {kind()} {{ self.{pick(MEMBERS)}().{pick(MEMBERS)}() }}"

    lines = [
        *(f"pub mod {pick(MODULES)};" for _ in range(2)),
        *(f"{pick(['', 'pub '])}use {module()}::{pick(['*', '*', *TYPES, *FUNCTIONS])};" for _ in range(2)),
        pick([f"pub struct {pick(TYPES)} {{ {pick(MEMBERS)}: {kind()} }}", f"pub trait {pick(TYPES)} {{ {method()} }}"]),
        f"impl {pick(['', f'{pick(TYPES)} for '])}{pick(TYPES)} {{ {method()} }}",
        pick(["", f"impl Deref for {pick(TYPES)} {{ fn deref(&self) -> &{kind()} {{ todo!() }} }}"]),
        pick(["", f"macro_rules! {pick(FUNCTIONS)} {{ () => {{ $crate::{pick(FUNCTIONS)}() }} }}"]),
        f"pub fn {pick(FUNCTIONS)}(x: {kind()}) -> {kind()} {{ {pick(FUNCTIONS)}{pick(['', '!'])}(x).{pick(MEMBERS)}() }}",
        pick(["", f"#[cfg(test)] mod tests {{ use super::*; #[test] fn it() {{ {pick(FUNCTIONS)}().{pick(MEMBERS)}; }} }}"]),
    ]  # fmt: skip
    name = pick(["lib", "lib", pick(MODULES), f"{pick(MODULES)}/mod", f"{pick(MODULES)}/{pick(MODULES)}"])
    return f"{pick(['', 'b/'])}src/{name}.rs", re.sub(r"\buse\b(?! \w)", "r#use", "\n".join(lines)) + "\n"
