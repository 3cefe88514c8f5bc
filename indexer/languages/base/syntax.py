"""What refactorings, surveys and probes must know of a language's syntax: mostly the types of some nodes."""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping
from typing import NamedTuple

from tree_sitter import Node


class Declarator(NamedTuple):
    """One entry in a list of parameters."""

    name: Node | None  # None for a pattern, a bare type, or a mark such as Python's `*`
    node: Node
    shared_type: Node | None = None  # where several names have one type, which is then outside `node`


def by_field(*fields: str) -> Callable[[Node], list[Declarator]]:
    """For entries that lead to their name through these fields."""

    def declarators(entry: Node) -> list[Declarator]:
        name = entry
        while inner := next(filter(None, map(name.child_by_field_name, fields)), None):
            name = inner
        return [Declarator(name if name.type.endswith("identifier") else None, entry)]

    return declarators


def last_word(item: Node) -> str:
    return "".join(re.findall(r"[\w$]+", (item.text or b"").decode(errors="replace"))[-1:])


def with_annotation(name: str, type_: str) -> str:
    return f"{name}: {type_}" if type_ else name


def type_first(name: str, type_: str) -> str:
    return f"{type_} {name}"


class Syntax(NamedTuple):
    keywords: frozenset[str]
    parameter_lists: frozenset[str]
    argument_lists: frozenset[str]
    declarators: Callable[[Node], list[Declarator]]  # of an entry in a list of parameters
    write_parameter: Callable[[str, str], str]  # from its name and its type
    import_items: Callable[[Node], list[Node]]  # the parts of a statement that each import or export a name
    bound_name: Callable[[Node], str] = last_word  # by such a part; empty if it is there for another reason
    needs_types: bool = False
    marks: frozenset[str] = frozenset()  # entries in a list of parameters that are no parameter
    is_keyword: Callable[[Node], bool] = lambda argument: (
        False
    )  # then its first child is the name, and its last the value
    implied_suffix: str = ""  # that a type's name may be written without
    keyword_form: str = ""  # with {name} and {value}
    spreads: frozenset[str] = frozenset()
    omitted_argument: str = ""  # stands for an optional argument before one that is given
    variables: frozenset[str] = frozenset({"identifier"})
    shorthands: frozenset[str] = frozenset()  # a key and a variable in one word
    binding_modifiers: frozenset[str] = frozenset()  # before a shorthand, and part of its variable
    keys: Mapping[str, str] = {}  # the field in which a node of this type names a member, and no variable
    wrappers: frozenset[str] = frozenset()  # around a declaration, and part of it
    prefixes: frozenset[str] = frozenset()  # before a declaration, and part of it: its decorators
    rebinders: frozenset[str] = frozenset()  # statements that name a variable of an outer scope
    empty_block: str = ""  # what a block must hold if it has nothing else
    name_pattern: re.Pattern[str] = re.compile(r"[^\W\d]\w*")
    conventional: re.Pattern[str] = re.compile("(?!)")  # members that the language or its library calls by name
    plain_decorators: re.Pattern[str] = re.compile(".*")  # those that leave the calls of a function as they are
    markers: re.Pattern[str] = re.compile("Deprecated|Obsolete|SuppressWarnings")  # decorators that register nothing
    defers: Callable[[Node], bool] = lambda node: False  # an import within it does not run when its file is loaded
    is_public: Callable[[str], bool] = lambda name: True  # may other packages use such a name
    holders: frozenset[str] = frozenset()  # their last child is a value that is handed on
    # The text around a call that makes a function of it, from the parameters' names and their declaration.
    adapter: Callable[[str, str], tuple[str, str] | None] = lambda names, declared: None
    introspection: tuple[str, ...] = ()  # names by which a function gets at all its parameters
    counts_by_position: Callable[[Node], bool] = lambda statement: False  # its neighbours depend on its being there
    types_name_files: bool = False  # a file and the type of its name are renamed together
    # What templates and serializers call a method, if not by its name: `itemCount` for `getItemCount`.
    property_name: Callable[[str], str | None] = lambda method: None
    rejects_unused: bool = False  # a variable that is never read is an error
    # The same code, byte for byte in the same places, with what the grammar leaves as tokens spelled as it reads it.
    expose: Callable[[bytes], bytes] = lambda code: code
    macros: frozenset[str] = frozenset()  # functions whose parameters have no types, and whose body is not parsed
    # The arguments for the callee at an offset, where they do not simply follow it: from the code and the token there.
    distant_arguments: Callable[[bytes, Node, int], Node | None] = lambda code, token, offset: None
    # For the path of a definition whose language has no defaults, what an empty list of parameters holds.
    plain_parameters: Callable[[str], str | None] = lambda path: None
    twin: Callable[[Node], Node | None] = lambda name: None  # a second name that must read the same
    is_export_key: Callable[[Node], bool] = lambda shorthand: False  # the key is the name that others import
