"""Mends Java after a move to another folder: the file's `package`, full names, and the imports that are needed now."""

import functools
import re
from collections.abc import Iterator
from pathlib import PurePosixPath

from tree_sitter import Node

from ...facts import MODULE, NAMESPACE
from ...folders import folder_of
from ...resolver.view import Declaration
from ..base.moving import CannotMove, ImportFixer, Move, TextEdit, replacing
from ..base.trees import children, nodes_of, text_of
from .dialects import JAVA
from .names import DOTTED
from .types import child_of, modifiers_of
from .words import KEYWORDS

_USUAL_ROOT = re.compile(r"(?:.*/)?src/[^/]+/java\d*/")


class JavaImportFixer(ImportFixer):
    def __init__(self, move: Move) -> None:
        self._move, self._view = move, move.before.view
        self._tree = functools.cache(self._parse)
        facts = self._view.file(move.source).facts
        self._old, self._types = facts.package, set(facts.members.get(MODULE, ()))
        self._new = self._new_package()
        name, new_name = (PurePosixPath(each).stem for each in (move.source, move.target))
        if name in self._types and name != new_name:
            raise CannotMove(f"its class `{name}` would change both its name and its folder; do one at a time")
        if not all(part.isidentifier() and part not in KEYWORDS for part in self._new.split(".") if self._new):
            raise CannotMove(f"`{self._new}` is no name for a package")
        others = [each for each in self._java_files() if each != move.source]
        self._is_emptied = all(self._package_of(each) != self._old for each in others)
        for host in others if self._new != self._old else ():
            if twice := self._types.intersection(self._view.file(host).facts.members.get(NAMESPACE + self._new, ())):
                raise CannotMove(f"{host} declares {min(twice)} too")
        if user := self._cut_off():
            raise CannotMove(f"it would be test code, which {user} cannot use")

    def code(self, path: str, root: Node) -> Iterator[TextEdit]:
        if self._new == self._old:
            return
        imports = [each for each in children(root) if each.type == "import_declaration"]
        needed = sorted(set(self._needed_imports(path, root, imports)))
        if any("." not in each for each in needed) or (not self._new and any(self._full_names(root))):
            raise CannotMove(f"{path} could not import from the unnamed package")
        yield from (replacing(package, self._new) for package in self._full_names(root))
        yield from self._in_comments(root)
        for statement in imports if self._is_emptied and self._old else ():
            # A package that is left empty is no more, and may not be imported.
            if child_of(statement, "asterisk") and _dotted(children(statement)[0]) == self._old:
                yield replacing(children(statement)[0], self._new)
                needed = [each for each in needed if each.rpartition(".")[0] != self._new]
        yield from self._heading(path, root, imports, needed)

    # Packages

    def _java_files(self) -> list[str]:
        return sorted(path for path in self._move.before.digests if path.endswith(".java") and path[0] != "/")

    def _package_of(self, path: str) -> str:
        return self._view.file(path).facts.package

    def _new_package(self) -> str:
        """That of the files which it joins, or else the folder's path from the root of the sources."""
        move, folder = self._move, folder_of(self._move.target)
        if folder == folder_of(move.source):
            return self._old
        if host := next((each for each in self._java_files() if folder_of(each) == folder), None):
            return self._package_of(host)
        usual, own = _USUAL_ROOT.match(folder), f"/{self._old.replace('.', '/')}/".replace("//", "/")
        above = f"/{folder_of(move.source)}"
        root = usual[0] if usual else f"{above.removesuffix(own)}/"[1:] if above.endswith(own) else None
        if root is None or not folder.startswith(root):
            raise CannotMove(f"it is not known which package {folder or './'} holds")
        return folder.removeprefix(root).strip("/").replace("/", ".")

    def _cut_off(self) -> str:
        """A file of production code that uses it, if it goes among the tests."""
        move = self._move
        if not move.after.view.file(move.target).is_test or self._view.file(move.source).is_test:
            return ""
        return min((each for each in move.users if not self._view.file(each).is_test), default="")

    # Names

    def _full_names(self, root: Node) -> Iterator[Node]:
        """The package in each full name of a type that moves."""
        for name in nodes_of(root, *DOTTED):
            package, last = name.named_children[0], name.named_children[-1]
            if text_of(last) in self._types and _dotted(package) == self._old:
                yield package

    def _in_comments(self, root: Node) -> Iterator[TextEdit]:
        """Javadoc's links are checked by its tool."""
        full_name = re.compile(
            rf"(?<![\w.]){re.escape(self._old)}(?=\.(?:{'|'.join(map(re.escape, self._types))})\b)".encode()
        )
        for comment in nodes_of(root, "block_comment") if self._old and self._new and self._types else ():
            for found in full_name.finditer(comment.text or b""):
                yield TextEdit(comment.start_byte + found.start(), comment.start_byte + found.end(), self._new)

    def _needed_imports(self, path: str, root: Node, imports: list[Node]) -> Iterator[str]:
        """The types across the move that a file names without a package, and does not import by name."""
        source = self._move.source
        packages = {each.rpartition(".")[0] for each in self._imported(imports) if each.endswith("*")}
        names = {each.rpartition(".")[2] for each in self._imported(imports)}
        package = self._new if path == source else self._package_of(path)
        [links] = self._move.before.resolve([path])
        sure = {(edge.line, edge.byte, edge.target) for edge in links.edges if edge.confidence >= 0.9}
        for line, byte, target in links.targets:
            used = target.declaration
            if (path == source) == (used.file.path == source) or (line, byte, used.key) not in sure:
                continue
            home = self._new if used.file.path == source else used.file.facts.package
            token = root.descendant_for_point_range((line - 1, byte), (line - 1, byte))
            if home == package or token is None or not used.qualified_name:
                continue
            if text_of(token) in (used.name, "super") and self._package_of(path) == used.file.facts.package:
                self._check_access(used, f"{path}:{line}")
            is_bare = not (token.prev_sibling and token.prev_sibling.type == ".")
            if is_bare and text_of(token) == used.qualified_name not in names and home not in packages:
                yield f"{home}.{used.name}".lstrip(".")

    def _imported(self, imports: list[Node]) -> list[str]:
        return [".".join(map(_dotted, children(each))) for each in imports]

    def _check_access(self, used: Declaration, site: str) -> None:
        place, tree = used.file.facts.places[used.qualified_name], self._tree(used.file.path)
        node = tree.descendant_for_point_range((place.line - 1, place.byte), (place.line - 1, place.byte))
        while node is not None and not node.type.endswith(("declaration", "constant", "parameter")):
            node = node.parent
        if node is None or node.type.endswith(("constant", "parameter")) or "public" in modifiers_of(node):
            return
        if "protected" in modifiers_of(node):
            self._move.warnings.append(f"{site} uses `{used.qualified_name}`, which only a subclass may do then")
        elif node.parent is None or node.parent.type not in ("interface_body", "annotation_type_body"):
            raise CannotMove(f"{site} uses `{used.qualified_name}`, which is not public")

    def _parse(self, path: str) -> Node:
        code = self._move.before.text(path).encode(errors="replace")
        return JAVA.parsing.parse(code)

    # The head of a file

    def _heading(self, path: str, root: Node, imports: list[Node], needed: list[str]) -> Iterator[TextEdit]:
        end = "\r\n" if b"\r\n" in (root.text or b"") else "\n"
        clause, lines = child_of(root, "package_declaration"), [f"import {each};" for each in needed]
        opening = ""
        if path == self._move.source and clause:
            yield replacing(children(clause)[-1], self._new) if self._new else replacing(clause, "")
        elif path == self._move.source:
            opening = f"package {self._new};{end * 2}"
        plain = [each for each in imports if all(part.type != "static" for part in each.children)] or imports
        after: dict[Node | None, list[str]] = {}
        for line in lines:
            # In the order of the alphabet, as far as the file keeps that.
            before = [each for each in plain if text_of(each) < line or " static " in text_of(each)]
            after.setdefault(before[-1] if before else None, []).append(line)
        for neighbour, added in after.items():
            if neighbour is not None:
                yield TextEdit(neighbour.end_byte, neighbour.end_byte, "".join(end + each for each in added))
            elif plain:
                yield TextEdit(plain[0].start_byte, plain[0].start_byte, "".join(each + end for each in added))
            elif clause:
                yield TextEdit(clause.end_byte, clause.end_byte, end * 2 + end.join(added))
            else:
                opening += end.join(added) + end * 2
        if opening:
            yield TextEdit(0, 0, opening)


def _dotted(name: Node) -> str:
    return "".join(text_of(name).split())


IMPORT_FIXER = JavaImportFixer
