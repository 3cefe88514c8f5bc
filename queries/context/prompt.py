"""Picks out the symbols and files that a piece of prose names.

Most English words are the name of something in a large repository, so a word counts only if it is written as code:
in backticks, called, dotted, in snake or camel case, beside a word such as "function", or capitalised in mid-sentence.
"""

import contextlib
import posixpath
import re
from collections.abc import Iterator
from typing import NamedTuple

from ...graph.model import Kind, Role, SymbolRow
from ...indexer.sources.kinds import is_source
from ...indexer.text import encodable
from ..lookup import AmbiguousSymbol, SymbolNotFound, resolve
from ..snapshot import Snapshot

_READ = 20_000  # characters at each end. What is asked stands before or after what is pasted
_MOST_NAMES = 300  # from each end
_MOST_PLACES = 16
_MOST_NAMESAKES = 3

_LINK = re.compile(r"\b(?:https?|ftp)://\S+|(?<![\w.+-])[\w.+-]+@[\w-]+\.[\w.]+")
_FRAME = re.compile(r'File "([^"\n]{1,300})", line (\d+)')
_WORD = re.compile(r"[\w$./\\-]+(?:(?:::|#)[\w$.]+|:\d+)*")
_NAME = re.compile(r"(?:[^\W\d]|\$)[\w$]*(?:\.(?:[^\W\d]|\$)[\w$]*)*")
_CODE_LIKE = re.compile(r"[^\W_]_|_[^\W_]|[a-z0-9][A-Z]|[A-Z]{2}[a-z]{2}")
_BEFORE, _AFTER = re.compile(r"(\w+),? $"), re.compile(r" (\w+)")
_TYPES = (Kind.CLASS, Kind.INTERFACE, Kind.ENUM, Kind.TYPE)
_CALLED = (Kind.FUNCTION, Kind.METHOD)
_KINDS = {
    **dict.fromkeys(("function", "func", "def", "method", "helper", "decorator", "fixture"), _CALLED),
    **dict.fromkeys(("class", "struct", "interface", "enum"), _TYPES),
}
# What stands beside "method" or "class" in a sentence without being its name.
_ORDINARY = """
    a abstract add all an and another any are as at base be best but by call called calls can change check child class
    create default delete do does each empty every extra find first fix for from function get good has have helper if
    in inner into is it its last main make method move my name names new next no not of old on one only or other our
    parent private public remove rename return returns right run same second should simple so some static test tests
    that the then these this those to update use user was what when where which will with work works write your
"""


class _Name(NamedTuple):
    text: str
    kinds: tuple[str, ...] = ()  # a plain word counts only as the one symbol of such a kind

    @property
    def is_place(self) -> bool:
        return is_source(self.text.partition(":")[0])

    @property
    def last(self) -> str:
        """The name that the index knows it by."""
        return self.text.partition(":")[0].rpartition("/")[2] if self.is_place else self.text.rpartition(".")[2]

    @property
    def stand_ins(self) -> "list[_Name]":
        """If no symbol has its name: a private one without its underscore, or the class of a member to be written."""
        if self.is_place or self.kinds:
            return []
        owner, dot, _ = self.text.rpartition(".")
        is_of_a_class = owner.rpartition(".")[2][:1].isupper()
        return [_Name(f"{owner}{dot}_{self.last}"), *[_Name(owner, _TYPES)] * is_of_a_class]


def named_in(snapshot: Snapshot, prompt: str) -> list[tuple[str, SymbolRow]]:
    """Each symbol with a short way to name it, in the order of the text. Files come after symbols."""
    names = list(dict.fromkeys(_names(_prose(prompt))))
    names = names if len(names) <= 2 * _MOST_NAMES else [*names[:_MOST_NAMES], *names[-_MOST_NAMES:]]
    words = {each.last for each in names}
    rows = snapshot.graph.symbols.named(words | {each.last for one in names for each in one.stand_ins}).rows()
    by_name: dict[str, list[SymbolRow]] = {}
    for row in sorted(rows, key=lambda row: (row.path, row.line, row.qualified_name)):
        by_name.setdefault(row.name, []).append(row)
    known = ([each for each in (name, *name.stand_ins) if each.last in by_name] for name in names)
    names = [each[0] for each in known if each]
    places = [(each, file) for each in names if each.is_place and (file := _file(snapshot, each, by_name[each.last]))]
    found = {place: [_at(snapshot, place, file)] for place, file in places[:_MOST_PLACES]}
    files = {file.path for _, file in places}
    found |= {each: _meant(each, by_name[each.last], files, words) for each in names if not each.is_place}
    chosen = {row.key: row for name in names for row in found.get(name, ())}
    # A file that is named beside one of its symbols only says where that is.
    located = {row.path for row in chosen.values() if row.kind != Kind.MODULE}
    return [
        (row.qualified_name if row.qualified_name and _is_unique(row, by_name) else row.id, row)
        for row in sorted(chosen.values(), key=lambda row: row.kind == Kind.MODULE)
        if row.kind != Kind.MODULE or row.path not in located
    ]


def _is_unique(row: SymbolRow, by_name: dict[str, list[SymbolRow]]) -> bool:
    return sum(f".{each.qualified_name}".endswith(f".{row.qualified_name}") for each in by_name.get(row.name, ())) == 1


def _prose(prompt: str) -> str:
    text = prompt if len(prompt) <= 2 * _READ else f"{prompt[:_READ]}\n{prompt[-_READ:]}"
    return _LINK.sub(" ", _FRAME.sub(r"\1:\2", encodable(text)))


def _names(text: str) -> Iterator[_Name]:
    ordinary = frozenset(_ORDINARY.split())
    for match in _WORD.finditer(text):
        word, (start, end) = match[0].rstrip(".-"), match.span()
        if len(word) > 300:
            continue
        if (place := _Name(re.sub(r"#L?(\d+)$", r":\1", word.replace("\\", "/")))).is_place:
            yield place
        elif _NAME.fullmatch(word := word.lstrip(".").replace("::", ".").replace("#", ".")):
            before, after = text[max(start - 20, 0) : start], text[end : end + 20]
            is_marked = before.endswith("`") and after.startswith(("`", "("))
            is_called = after.startswith("(") and not after.startswith(("(s)", "(es)"))
            if is_marked or is_called or "." in word or _CODE_LIKE.search(word):
                yield _Name(word)
            elif word.lower() not in ordinary and (kinds := _kinds(word, before, after)):
                yield _Name(word, kinds)


def _kinds(word: str, before: str, after: str) -> tuple[str, ...]:
    """What a plain word may be, by the words beside it."""
    previous, following = (match[1] if match else "" for match in (_BEFORE.search(before), _AFTER.match(after)))
    is_mid_sentence = previous.islower() or (previous.lower() in _ORDINARY.split() and following.islower())
    is_proper = word.istitle() and len(word) > 2 and is_mid_sentence and not following.istitle()
    return _KINDS.get(following) or _KINDS.get(previous) or (_TYPES if is_proper else ())


def _file(snapshot: Snapshot, place: _Name, rows: list[SymbolRow]) -> SymbolRow | None:
    """A traceback from another machine has other folders above the same ones."""
    typed = posixpath.normpath(place.text.partition(":")[0])
    files = [row for row in rows if row.kind == Kind.MODULE]
    found = (
        [row for row in files if typed in (row.path, (snapshot.root / row.path).as_posix())]
        or [row for row in files if row.path.endswith(f"/{typed}")]
        or [row for row in files if "/" in row.path and typed.endswith(f"/{row.path}")]
    )
    return found[0] if len(found) == 1 else None


def _at(snapshot: Snapshot, place: _Name, file: SymbolRow) -> SymbolRow:
    """A line that is gone still names its file."""
    with contextlib.suppress(AmbiguousSymbol, SymbolNotFound):
        if within := place.text.partition(":")[2]:
            return resolve(snapshot, f"{file.path}:{within}")
    return file


def _meant(name: _Name, rows: list[SymbolRow], files: set[str], words: set[str]) -> list[SymbolRow]:
    """Those of a name that the text means. Too many to tell apart are as good as none."""
    *owners, last = name.text.split(".")
    if name.kinds:
        rows = [row for row in rows if row.kind in name.kinds and not row.roles & Role.TEST_CODE]
    elif owners:
        # The part before the dot may be a variable. Then only a name that is no ordinary word can be trusted.
        is_telling = _CODE_LIKE.search(last) or owners in (["self"], ["this"], ["cls"])
        members = [row for row in rows if "." in row.qualified_name and is_telling and not owners[-1][0].isupper()]
        rows = [row for row in rows if _is_in(row, owners)] or [row for row in rows if _is_of(row, owners)] or members
    for is_likelier in (
        lambda row: row.path in files,
        lambda row: not row.roles & Role.TEST_CODE,
        lambda row: row.qualified_name.rpartition(".")[0] in words,
        lambda row: row.kind != Kind.FIELD,
    ):
        rows = list(filter(is_likelier, rows)) or rows
    return rows if len(rows) <= (1 if name.kinds else _MOST_NAMESAKES) else []


def _is_in(row: SymbolRow, owners: list[str]) -> bool:
    """Whether the owners lead to it. A package may leave out the module that it exports the symbol from."""
    inner = row.qualified_name.split(".")[:-1]
    shared = min(len(inner), len(owners))
    package = "/".join(owners[: len(owners) - shared])
    is_inside = not package or f"/{package}/" in f"/{row.path.rpartition('.')[0]}/"
    return is_inside and inner[len(inner) - shared :] == owners[len(owners) - shared :]


def _is_of(row: SymbolRow, owners: list[str]) -> bool:
    """`gift_cart.total` is likely to be `GiftCart.total`."""
    return row.qualified_name.lower().split(".")[-2:-1] == [owners[-1].replace("_", "").lower()]
