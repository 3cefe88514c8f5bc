"""Files that a tool loads by their name or path, and whose public names it may then use."""

import re
from collections.abc import Iterator, Mapping
from pathlib import PurePosixPath

from ...indexer.sources.kinds import language_of
from ..snapshot import Snapshot
from .spellings import Form, Medium, Places, Spelling

_BY_CONVENTION = re.compile(
    r"""(?x) (?:.*/)? (?:
        (?:\w+_)? settings (?:_\w+|/\w+)? \.py | (?:[\w.]+\.)? conf \.py | (?:wsgi|asgi|urls|fabfile|dodo) \.py
        | gunicorn\w*\.py
        | (?: [^/]+\.(?:config|stories|setup) | \.[^/]+rc | \+[\w.@-]+ | gulpfile | middleware | instrumentation
            | hooks\.(?:server|client) | gatsby-\w+ | (?:pages|routes|\.storybook)/.+
            | app/(?:.*/)?(?:page|layout|route|loading|error|not-found|template|default|sitemap|robots|root)
          ) \.[cm]?[jt]sx?
    )"""
)


def is_story(path: str) -> bool:
    """Of Storybook."""
    return bool(re.search(r"\.stor(?:y|ies)\.(?:[cm]?[jt]sx?|mdx)$", path))


def module_name(path: str) -> str:
    """The last word of what an import calls it."""
    file = PurePosixPath(path)
    name = file.parent.name if file.stem in ("__init__", "index") and file.parent.name else file.stem
    return "".join(re.findall(r"[^\W\d]\w*", name)[-1:])


def loaders(
    snapshot: Snapshot, spellings: Mapping[Spelling, Places], path: str, is_value: bool
) -> Iterator[tuple[str, str, int]]:
    """Reasons with their places. `spellings` are those of its module's name.

    A file that code imports from is an ordinary module. That does not hold for its values: code imports settings too.
    """
    if (language := language_of(path)) is None or language.syntax.needs_types:  # compiled code is linked instead
        return
    may_be_loaded = is_value or not _is_imported(snapshot, path)
    if may_be_loaded and _BY_CONVENTION.fullmatch(path):
        yield "a tool may load its file by its path", path, 1
    for spelling, places in spellings.items():
        if _names_file(spelling, path) and (may_be_loaded or spelling.form is Form.LOOKED_UP):
            yield from (("its file may be loaded by its name", *at) for at in places if at[0] != path)


def _is_imported(snapshot: Snapshot, path: str) -> bool:
    symbols = snapshot.graph.symbols
    uses = snapshot.graph.edges.to(symbols.in_files([path]).declared()).outside_files([path]).claimed()
    return uses.sources().outside_tests().exists()


def _names_file(spelling: Spelling, path: str) -> bool:
    """As `shop.cart`, `./cart` and `"cart"` may name shop/cart.py, and `other.cart` does not."""
    if not spelling.ends_name or spelling.medium not in (Medium.STRING, Medium.TEXT):
        return False
    folders = PurePosixPath(path).parent.parts
    if spelling.separator:
        return spelling.qualifier in ("", *folders[-2:]) and spelling.separator in "./\\"
    return spelling.form is Form.LOOKED_UP or (spelling.form is Form.ALONE and folders in ((), ("src",)))
