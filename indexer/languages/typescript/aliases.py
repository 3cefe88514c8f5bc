"""The aliases of bundlers and test runners. Their configuration is code, which is read and never run."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

if TYPE_CHECKING:
    from tree_sitter import Node

ALIASES = "typescript aliases"
"""The list to which a file posts its aliases, as JSON. They count if the file's name is a configuration's."""

CONFIGURATION = re.compile(r"(?:.*/)?(?:[^/]*(?:\.conf(?:ig)?|webpack|vite|jest|babelrc)[^/]*|webpack/[^/]*)")

_SETTING = re.compile(rb"""\b(alias(?:es)?|moduleNameMapper)["']?\s*[:=,}]""")
_GROUP = re.compile(r"\$(\d)")
_DEEPEST = 12  # expressions within each other, and constants that name each other
_MOST_STEPS = 200  # for one path
_SLOWEST_MATCH = 1  # seconds


class Alias(NamedTuple):
    pattern: str  # a regular expression
    target: str  # from the folder of the configuration; `$1` is the pattern's first group
    is_mapper: bool  # Jest's stand for the whole specifier, and a bundler's for the part that matches

    def applied(self, module: str) -> str | None:
        """Raises `TimeoutError` if the pattern backtracks without end."""
        import regex

        try:
            match = regex.search(self.pattern, module, timeout=_SLOWEST_MATCH)
        except (regex.error, RecursionError):
            return None
        if match is None:
            return None
        groups = dict(enumerate([match[0], *match.groups("")]))
        target = _GROUP.sub(lambda group: groups.get(int(group[1]), ""), self.target)
        return target if self.is_mapper else module[: match.start()] + target + module[match.end() :]


def aliases_in_json(settings: dict[str, Any]) -> Iterator[Alias]:
    """Those of Parcel, module-alias and Jest in a package.json, or of a jest.config.json."""
    for key in ("alias", "_moduleAliases"):
        yield from (_prefix(name, target) for name, target in _entries(settings.get(key)))
    if isinstance(jest := settings.get("jest", settings), dict):
        root = jest.get("rootDir")
        for pattern, target in _entries(jest.get("moduleNameMapper")):
            yield _mapper(pattern, target, root if isinstance(root, str) else ".")


def aliases_in_code(code: bytes, statements: Sequence[Node]) -> str:
    """As `ALIASES` has them. Empty if there are none."""
    if b"alias" not in code and b"moduleNameMapper" not in code:
        return ""
    reader, found, settings = _Reader(statements), [], _SETTING.finditer(code)
    remaining = iter(statements)
    statement = next(remaining, None)
    for setting in settings:
        while statement is not None and statement.end_byte <= setting.start():
            statement = next(remaining, None)
        if statement is not None and (name := statement.named_descendant_for_byte_range(*setting.span(1))):
            found += reader.aliases(name) if name.byte_range == setting.span(1) else ()
    return json.dumps(list(dict.fromkeys(found))) if found else ""


def _entries(table: Any) -> Iterator[tuple[str, str]]:
    for key, value in table.items() if isinstance(table, dict) else ():
        yield from ((key, each) for each in (value if isinstance(value, list) else [value]) if isinstance(each, str))


def _prefix(name: str, target: str) -> Alias:
    """`@` stands for `@` and `@/x`, and not for `@scope/x`. With a `$` at its end, webpack wants the whole name."""
    if name.startswith("^"):  # Babel's module-resolver takes a regular expression too
        return Alias(name, re.sub(r"\\(\d)", r"$\1", target), False)
    name, target = name.removesuffix("*"), target.removesuffix("*")
    if name.endswith("/"):
        return Alias("^" + re.escape(name), target + "/", False)
    is_whole = name.endswith("$") and name != "$"
    return Alias("^" + (re.escape(name[:-1]) + "$" if is_whole else re.escape(name) + "(?=/|$)"), target, False)


def _mapper(pattern: str, target: str, root: str) -> Alias:
    return Alias(pattern, target.replace("<rootDir>", root + "/"), True)


class _Reader:
    def __init__(self, statements: Sequence[Node]) -> None:
        declarations = (each.child_by_field_name("declaration") or each for each in statements)
        declarators = (child for each in declarations for child in each.named_children)
        self._constants = {
            _text(each.child_by_field_name("name")): each.child_by_field_name("value")
            for each in declarators
            if each.type == "variable_declarator"
        }
        self._steps = 0

    def aliases(self, name: Node) -> Iterator[Alias]:
        """`name` is that of a key, a variable or a property, which is given the aliases."""
        holder = name.parent
        if holder is not None and holder.type in ("string", "member_expression"):
            holder = holder.parent
        if holder is None:
            return
        given = holder.child_by_field_name("value") or holder.child_by_field_name("right")
        table = self._value(name if name.type == "shorthand_property_identifier" else given)
        if table is not None and table.type == "array":
            yield from self._listed(table)
        elif _text(name) == "moduleNameMapper":
            root = self._path(self._fields(holder.parent).get("rootDir"))
            yield from (_mapper(pattern, target, root) for pattern, target in self._targets(table))
        else:
            yield from (_prefix(key, target) for key, target in self._targets(table))

    def _listed(self, array: Node) -> Iterator[Alias]:
        """Vite's and Rollup's `[{ find, replacement }]`."""
        for entry in map(self._fields, array.named_children):
            find, target = entry.get("find"), self._path(entry.get("replacement"))
            if find is not None and find.type == "regex":
                yield Alias(_text(find.child_by_field_name("pattern")), target, False)
            elif find is not None and find.type == "string":
                yield _prefix(_string(find), target)

    def _targets(self, table: Node | None) -> Iterator[tuple[str, str]]:
        for key, value in self._fields(table).items():
            for each in value.named_children if value.type == "array" else [value]:
                if (target := self._path(each)) != "." or each.type in ("string", "identifier", "call_expression"):
                    yield key, target

    def _fields(self, table: Node | None) -> dict[str, Node]:
        pairs = table.named_children if table is not None and table.type == "object" else ()
        parts = ((pair.child_by_field_name("key"), pair.child_by_field_name("value")) for pair in pairs)
        return {_string(key) if key.type == "string" else _text(key): value for key, value in parts if key and value}

    def _value(self, node: Node | None) -> Node | None:
        is_name = node is not None and node.type in ("identifier", "shorthand_property_identifier")
        return self._constants.get(_text(node)) if is_name else node

    def _path(self, node: Node | None) -> str:
        self._steps = _MOST_STEPS
        return self._joined(node, _DEEPEST)

    def _joined(self, node: Node | None, depth: int) -> str:
        """Any call is taken to join its arguments, and whatever is not known to be the configuration's folder.

        That reads `path.resolve(__dirname, "src")` and `fileURLToPath(new URL("./src", import.meta.url))` alike.
        """
        node, self._steps = self._value(node), self._steps - 1
        if node is None or not depth or self._steps < 0:
            return "."
        match node.type:
            case "string" | "string_fragment":
                return _string(node)
            case "template_string" | "binary_expression":
                return "".join(self._joined(each, depth - 1) for each in node.named_children if not each.is_extra)
            case "call_expression" | "new_expression":
                arguments = node.child_by_field_name("arguments")
                parts = (self._joined(each, depth - 1) for each in (arguments.named_children if arguments else ()))
                return "/".join(part for part in parts if part != ".") or "."
            case "member_expression" | "template_substitution" | "parenthesized_expression" | "as_expression":
                return self._joined(node.named_child(0), depth - 1) if node.named_child_count else "."
            case _:
                return "."


def _text(node: Node | None) -> str:
    return (node.text or b"").decode(errors="replace") if node else ""


def _string(literal: Node) -> str:
    return re.sub(r"\\(.)", r"\1", _text(literal)[1:-1] if literal.type == "string" else _text(literal))
