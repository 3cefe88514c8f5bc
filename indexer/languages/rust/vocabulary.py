"""The words that Rust's lowering writes into facts, and that its providers read."""

from typing import Final


class Space:
    """A name may mean one thing of each of these kinds."""

    TYPE: Final = "type"  # modules too
    VALUE: Final = "value"
    MACRO: Final = "macro"
    ANY: Final = "any"  # as `use` takes a name


SPACES: Final = (Space.TYPE, Space.VALUE, Space.MACRO)


class Lookup:
    """Where a name is looked for. A provider is named by one of these and a space, and its context is a module."""

    SCOPE: Final = "scope"  # the start of a path
    OWN: Final = "own"  # the same without globs, since the path of a glob must not depend on that glob
    MEMBER: Final = "member"  # what follows a `::`
    CRATES: Final = "crates"  # what follows a leading `::`


def provider_of(reach: str, space: str) -> str:
    return f"{reach} {space}"


# Other providers
ANCESTOR: Final = "ancestor"  # `super` or `crate`
BOUND: Final = "bound"  # a trait, with values for the associated types that the name lists
PROJECTED: Final = "projected"  # an associated type, as in `T::Item`
CONVERSION: Final = "conversion"  # the `from` that takes a call's argument
KNOWN_CONVERSION: Final = "known conversion"  # the same, but none for an argument whose type is not known
EXPANDED: Final = "expanded"  # the value of a macro, from a tuple of it and its arguments
FRAGMENT: Final = "fragment"  # within a macro, its argument at the position that the name gives
PLAIN: Final = "plain"  # a trait, or the prelude's empty one in its place if it is from outside
FILLED: Final = "filled"  # a collection, with the types of what is put into it

DOCTEST: Final = "<doctest>"  # the name of an example in a comment
TRY: Final = "try"  # the protocol of `?`
BY_REFERENCE: Final = "&"  # after the name of a provider, where the argument is written as a reference
REST_OF_FIELDS: Final = ".."  # the keyword for the base of a struct's literal

# A module's members hold what it declares under its plain name. These keys cannot be a name.
GLOBS: Final = "*"
ENCLOSING: Final = "<enclosing>"  # of a block that declares items


def import_key(name: str) -> str:
    return f"use {name}"


def macro_key(name: str) -> str:
    return f"{name}!"


def fragment_key(position: int) -> str:
    return f"${position}"


def private_key(key: str) -> str:
    """Is there if only a module and those inside it see what stands under `key`."""
    return f"private {key}"


def field_key(name: str) -> str:
    """A field and a method may share a name."""
    return f".{name}"


def payload_key(variant: str, field: str) -> str:
    return f"{variant}.{field}"


def trait_key(trait: str, name: str) -> str:
    """Several traits of one type may have a member of this name."""
    return f"<{trait}>.{name}"


def stand_ins_for(name: str) -> str:
    """The list of anonymous types that stand for one from outside, so that impls of our own can extend it."""
    return f"rust stand-ins {name}"


def declarers_of(stem: str) -> str:
    """The `mod` items that may load a file of this name. A value is the item's module, a tab and its address."""
    return f"rust modules {stem}"
