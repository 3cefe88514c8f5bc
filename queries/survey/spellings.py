"""Where names are written and no edge shows it: in strings, templates, settings, and code that is not read."""

import itertools
import re
from collections import defaultdict
from collections.abc import Collection, Iterator
from enum import Enum, auto
from typing import NamedTuple

from ...indexer.languages.base.language import Language
from ...indexer.sources.kinds import is_embedded, is_source, language_of
from ..grep.search import Found
from ..grep.syntax import ParsedFile
from ..migrations import is_migration
from ..snapshot import Snapshot
from ..tree import Tree, may_use_code

_LINE = re.compile(r"[^\n]+")
_WORD = re.compile(r"(?<!\w)[^\W\d]\w*")
_FEW_NEEDLES = 20  # with more, looking for each costs more than reading every line
_CONTEXT = 80  # characters

_QUALIFIER = re.compile(r"([\w-]*)[)\]]?(\?\.|::|[./\\:#])\Z")
_OPENS_EXPRESSION = re.compile(r"""(?:\{[^}]*|<%[^>]*|\w\||[\w)\]]=["'][!#]?)\Z""")
_LOOKS_UP = re.compile(r"(?:attr|Method|Field|Property|ByName|Reflect\.\w+|\bimport|import_module)\([^()]*\Z")
_STATIC_IMPORT = re.compile(r"""(?:\bfrom|\bimport|\brequire\(|#\s*include)\s*["'<][^"'<>]*\Z""")
_CODE_IN_A_COMMENT = re.compile(r"\s*(?:>>> |//go:|//export )")


class Medium(Enum):
    UNREAD = auto()  # code in a file that is skipped, or that mixes it with markup
    HALF_READ = auto()
    TEXT = auto()  # a file of a kind that is not parsed
    STRING = auto()


class Form(Enum):
    LOOKED_UP = auto()  # getattr(cart, "total"), import("./cart")
    ALONE = auto()  # "total"
    QUALIFIED = auto()  # cart.total, shop/cart
    EXPRESSION = auto()  # {{ total }}, total(), onclick="total"
    WORD = auto()


class Spelling(NamedTuple):
    """How a name is written. It is judged once, however many lines have it."""

    medium: Medium
    language: Language | None
    form: Form
    qualifier: str  # `cart` in `cart.total`
    separator: str
    ends_name: bool  # nothing but a file's suffix follows, as for `cart` in `shop.cart` and in `shop/cart.py`


Places = list[tuple[str, int]]


def spellings(snapshot: Snapshot, names: Collection[str]) -> dict[str, dict[Spelling, Places]]:
    """Every file is searched, of any size, but for prose and for migrations, which tell of the past."""
    tree, wanted = Tree(snapshot), frozenset(names)
    paths = [path for path in tree.paths if may_use_code(path) or (is_source(path) and not is_migration(path))]
    states = {file.path: (file.skipped, file.problem) for file in snapshot.graph.files.everywhere().rows()}
    lines = tree.search(_LINE, wanted if len(wanted) <= _FEW_NEEDLES else [""], paths)
    found: dict[str, dict[Spelling, Places]] = defaultdict(lambda: defaultdict(list))
    for path, words in itertools.groupby(_words(lines, wanted), lambda each: each.path):
        is_skipped, problem = states.get(path, (True, ""))
        language, syntax = language_of(path), None
        if not is_source(path):
            outside_strings = Medium.UNREAD if is_skipped and language and path in states else Medium.TEXT
        elif is_skipped or is_embedded(path):
            outside_strings = Medium.UNREAD
        else:
            outside_strings, syntax = Medium.HALF_READ if problem else None, ParsedFile(path, tree.text(path))
        for word in words:
            if medium := _medium(word, syntax, outside_strings):
                found[word.text[word.start : word.end]][_spelling(word, medium, language)].append((path, word.line))
    return found


def _words(lines: Iterator[Found], wanted: frozenset[str]) -> Iterator[Found]:
    for line in lines:
        if not wanted.isdisjoint(_WORD.findall(line.text)):
            matches = (each for each in _WORD.finditer(line.text) if each[0] in wanted)
            yield from (line._replace(start=each.start(), end=each.end()) for each in matches)


def _medium(word: Found, syntax: ParsedFile | None, outside_strings: Medium | None) -> Medium | None:
    kind = syntax.kind_at(word) if syntax else "use"
    if kind == "comment":
        return Medium.UNREAD if _CODE_IN_A_COMMENT.match(word.text) else None
    if kind == "string":
        return None if _STATIC_IMPORT.search(_before(word)) else Medium.STRING
    return outside_strings


def _before(word: Found) -> str:
    return word.text[max(word.start - _CONTEXT, 0) : word.start]


def _spelling(word: Found, medium: Medium, language: Language | None) -> Spelling:
    before, after = _before(word), word.text[word.end : word.end + _CONTEXT]
    qualified = _QUALIFIER.search(before)
    is_quoted = re.search(r"""["'`>]\Z""", before) and re.match(r"""["'`<]""", after)
    is_value = medium is Medium.TEXT and re.search(r"[:=-] *\Z", before) and not after.strip()
    if medium is Medium.STRING and _LOOKS_UP.search(before):
        form = Form.LOOKED_UP
    elif qualified:
        form = Form.QUALIFIED
    elif after.startswith("(") or _OPENS_EXPRESSION.search(before):
        form = Form.ALONE if is_quoted and not before.endswith(('="', "='")) else Form.EXPRESSION
    else:
        form = Form.ALONE if is_quoted or is_value else Form.WORD
    following = re.match(r"[./\\]\w+", after)
    ends_name = not following or is_source(following[0])
    qualifier, separator = qualified.groups() if qualified else ("", "")
    return Spelling(medium, language, form, qualifier, separator, ends_name)
