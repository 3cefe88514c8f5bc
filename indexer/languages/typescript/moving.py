"""Mends specifiers after a move, each in the style that it had."""

import posixpath
import re
from collections.abc import Iterator

from tree_sitter import Node

from ...folders import folder_of
from ..base.moving import ImportFixer, Move, TextEdit, relative_path
from ..base.trees import nodes_of, text_of
from .locator import NodeLocator

_LOADER = re.compile(
    r"import|require(?:\.resolve)?|import\.meta\.resolve|(?:vi|vitest|jest)\."
    r"(?:mock|unmock|doMock|doUnmock|dontMock|setMock|(?:import|require)(?:Actual|Mock)|unstable_mockModule)"
)
_REFERENCE = re.compile(rb"""///\s*<reference\s+path=["']([^"']+)""")
_JSON_STRING = re.compile(rb'"([^"\n]*)"')
_SUFFIX = re.compile(r"(?:\.d)?\.[cm]?[jt]sx?$")
_EMITTED = {".ts": ".js", ".tsx": ".js", ".d.ts": ".js", ".mts": ".mjs", ".cts": ".cjs"}


class NodeImportFixer(ImportFixer):
    def __init__(self, move: Move) -> None:
        self._move = move
        self._before, self._after = NodeLocator(move.before.view), NodeLocator(move.after.view)

    def manifest(self, path: str, code: bytes) -> Iterator[TextEdit]:
        """A string that is the file's whole path: an alias of its own, an entry of `files`, a package's `main`."""
        folders = dict.fromkeys([folder_of(path), self._before.base_of(path)])
        for match in _JSON_STRING.finditer(code):
            written = match[1].decode(errors="replace")
            if found := [each for each in folders if _joined(each, written) == self._move.source]:
                new = relative_path(found[0], self._move.target)
                yield TextEdit(*match.span(1), _dotted(new) if written.startswith(".") else new)

    def code(self, path: str, root: Node) -> Iterator[TextEdit]:
        for node in nodes_of(root, "string", "template_string", "comment"):
            if node.type == "comment":
                if match := _REFERENCE.match(node.text or b""):
                    start, end = (node.start_byte + at for at in match.span(1))
                    yield TextEdit(start, end, self._file(path, match[1].decode(errors="replace")))
            elif _is_specifier(node) or _is_url(node):
                old, mark, query = text_of(node)[1:-1].partition("?")
                new = self._specifier(path, old) if _is_specifier(node) else self._file(path, old)
                yield TextEdit(node.start_byte + 1, node.end_byte - 1, new + mark + query)

    def _file(self, importer: str, written: str) -> str:
        """A relative path that is taken as it stands: a style sheet's, or a generated file's."""
        old = _joined(folder_of(importer), written)
        new, folder = self._move.moved(old), folder_of(self._move.moved(importer))
        if _joined(folder, written) == new:
            return written
        return _dotted(relative_path(folder, new)) + ("/" if written.endswith("/") else "")

    def _specifier(self, importer: str, old: str) -> str:
        places = self._before.locate(importer, old)
        if not places or "${" in old:
            return self._file(importer, old) if old.startswith(".") else old
        now, place = self._move.moved(importer), self._move.moved(places[0])

        def leads_there(specifier: str) -> bool:
            return (self._after.locate(now, specifier) or ())[:1] == (place,)

        if leads_there(old):
            return old
        # Where only the importer moves, the specifier keeps its end.
        same = [self._file(importer, old)] if old.startswith(".") and place == places[0] else []
        forms = _forms(old, places[0], place)
        aliased = [] if old.startswith(".") else [each for form in forms for each in _aliased(old, form)]
        # A relative path must not reach into another package.
        relative = (
            [] if self._before.is_package(importer, old) else [_dotted(relative_path(folder_of(now), f)) for f in forms]
        )
        return next(filter(leads_there, (*same, *aliased, *relative)), old)


def _forms(old: str, was: str, place: str) -> list[str]:
    """The ways to write a file's path, the one most like the old specifier first."""
    stem, suffix = _split(place)
    emitted = stem + _EMITTED.get(suffix, suffix)
    if written := _split(old)[1]:
        return [place] if written == _split(was)[1] and written in _EMITTED else [emitted, place]
    short = [posixpath.dirname(stem)] if posixpath.basename(stem) == "index" and not old.endswith("/index") else []
    return [emitted] if suffix in (".mts", ".cts", ".mjs", ".cjs") else [*short, stem, emitted]


def _aliased(old: str, form: str) -> Iterator[str]:
    """Each start of the old specifier, with each end of the new path. The locator says which of them is right."""
    starts, ends = old.split("/"), form.split("/")
    for count in range(len(starts), -1, -1):
        for skipped in range(len(ends) - 1, -1, -1):
            yield "/".join(starts[:count] + ends[skipped:])
    if old[:1] in ("#", "@", "~", "$"):  # an alias such as `#*`
        yield from (old[0] + "/".join(ends[skipped:]) for skipped in range(len(ends)))


def _split(path: str) -> tuple[str, str]:
    match = _SUFFIX.search(path)
    return (path[: match.start()], match[0]) if match else (path, "")


def _joined(folder: str, relative: str) -> str:
    return posixpath.normpath(posixpath.join(folder, relative))


def _dotted(relative: str) -> str:
    return relative if relative.partition("/")[0] in (".", "..") else f"./{relative}"


def _callee(string: Node) -> str:
    """What it is the first argument of."""
    arguments = string.parent
    if not (arguments and arguments.parent and arguments.type == "arguments"):
        return ""
    is_first = next(each for each in arguments.named_children if not each.is_extra) == string
    return text_of(arguments.parent.named_children[0]) if is_first else ""


def _is_specifier(string: Node) -> bool:
    parent = string.parent
    is_source = parent is not None and (parent.type == "module" or parent.child_by_field_name("source") == string)
    return is_source or bool(_LOADER.fullmatch(_callee(string)))


def _is_url(string: Node) -> bool:
    """`new URL("./worker.ts", import.meta.url)`"""
    is_beside = _callee(string) == "URL" and text_of(string.next_named_sibling) == "import.meta.url"
    return is_beside and text_of(string)[1:].startswith(".")


IMPORT_FIXER = NodeImportFixer
