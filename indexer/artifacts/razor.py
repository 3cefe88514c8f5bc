"""Razor's views and components. Their code becomes a class, which is lowered like any C# and is no symbol itself."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from itertools import accumulate
from pathlib import PurePosixPath

from msgspec.structs import replace

from ..channels import files
from ..conventions import Conventions
from ..facts import MODULE, NAMESPACE, FileFacts, Mention, Reference, Trait
from ..facts.builder import FactsBuilder
from ..facts.expressions import Provided
from ..languages import csharp
from ..languages.base import html
from ..languages.base.framework import Hooks
from ..languages.base.lowering import ParsedCode
from ..languages.base.page import Page
from ..languages.csharp.frameworks.razor import CONTROLLER
from ..languages.csharp.vocabulary import VIEW_IMPORTS
from .forms import note_requests
from .razor_code import Piece, RazorCode, Unclosed

_NAMES_A_VIEW = re.compile(r"""(?:<partial\s[^>]*?name=|Partial(?:Async)?\(|\bLayout\s*=\s*)"([\w~./-]+)(?=")""")
_ABOUT_THE_MODEL = re.compile(r"(?<=For\()\s*(\w+)(?=\s*=>)")  # `Html.DisplayFor(model => model.Name)`
_COMMENT = re.compile(r"@\*.*?(?:\*@|\Z)", re.DOTALL)


def read(name: str, text: str) -> FileFacts:
    builder, code = FactsBuilder(), RazorCode(text)
    page = Page(builder, text)
    try:
        code.read()
    except Unclosed as unclosed:
        page.fail(unclosed.offset, "a bracket or an element is not closed")
    if name in VIEW_IMPORTS.values():
        builder.facts.manifest = " ".join(
            each.text for kind in ("using", "namespace") for each in code.directives[kind]
        )
    _add_code(page, list(_as_a_class(name, code)))
    _add_markup(page, PurePosixPath(name).suffix)
    note_requests(page)
    return builder.finish()


def _as_a_class(name: str, code: RazorCode) -> Iterator[Piece]:
    """A component's base is the part of it that its code-behind declares. A view's is from outside."""
    directives, file = code.directives, PurePosixPath(name)
    for each in directives["using"]:
        yield from (Piece("using "), each, Piece(";\n"))
    for each in directives["namespace"][:1]:
        yield Piece(f"namespace {each.text};\n")
    yield Piece(f"class __View : {file.stem if file.suffix == '.razor' and file.stem.isidentifier() else '__Page'}")
    for each in (*directives["inherits"], *directives["implements"]):
        yield from (Piece(", "), each)
    yield Piece(" {\n")
    model = next((each for each in directives["model"] if each.text), None)
    yield from (model, Piece(" Model;\n")) if model else ()
    for each in directives["inject"]:
        yield from (each, Piece(";\n"))
    yield Piece("async Task __Render() {\n")
    for each in code.statements:
        yield from _with_typed_lambdas(each, model.text) if model else [each]
    yield from (Piece("}\n"), *code.members, Piece("}\n"))


def _with_typed_lambdas(piece: Piece, model: str) -> Iterator[Piece]:
    done = 0
    for each in _ABOUT_THE_MODEL.finditer(piece.text) if piece.offset is not None else ():
        yield from (Piece(piece.text[done : each.start()], (piece.offset or 0) + done), Piece(f"({model} {each[1]})"))
        done = each.end()
    yield Piece(piece.text[done:], None if piece.offset is None else piece.offset + done)


def _add_code(page: Page, pieces: list[Piece]) -> None:
    encoded = [each.text.encode(errors="replace") for each in pieces]
    code, starts = b"".join(encoded), [0, *accumulate(map(len, encoded))]
    lines = [0, *(each.end() for each in re.finditer(b"\n", code))]

    def written_at(byte: int) -> int | None:
        at = min(bisect_right(starts, byte), len(pieces)) - 1
        offset = pieces[at].offset
        return None if offset is None else offset + len(encoded[at][: byte - starts[at]].decode(errors="replace"))

    def moved(reference: Reference) -> Reference | None:
        if (offset := written_at(lines[reference.line - 1] + reference.byte)) is None:
            return None
        row, column = page.point(offset)
        return replace(reference, source=MODULE, line=row + 1, byte=column)

    dialect = csharp.LANGUAGE.dialect(".cs")
    root = faulty = dialect.parsing.parse(code)
    while faulty and (inner := next((each for each in faulty.children if each.has_error), None)):
        faulty = inner
    if root.has_error:
        page.fail(
            written_at(faulty.start_byte) or 0, "its C# has a syntax error, or syntax that the parser does not know"
        )
    lowered = dialect.lower(
        ParsedCode(code, root.named_children, dialect.parsing.grammar, code, Hooks(), Conventions())
    )
    facts = page.builder.facts
    facts.references += filter(None, map(moved, lowered.references))
    facts.expressions.update(lowered.expressions)
    facts.values.update(lowered.values)
    facts.members.update({owner: each for owner, each in lowered.members.items() if not owner.startswith(NAMESPACE)})
    facts.definitions.update(
        {name: replace(each, traits=each.traits | Trait.ANONYMOUS) for name, each in lowered.definitions.items()}
    )


def _add_markup(page: Page, suffix: str) -> None:
    """The views that it takes in, and the actions that it links to."""
    builder, text = page.builder, _COMMENT.sub(lambda match: " " * len(match[0]), html.without_comments(page.text))
    for each in _NAMES_A_VIEW.finditer(text):
        files.require(builder, f"{each[1].removesuffix(suffix)}{suffix}", page.point(each.start(1)))
    for element in html.elements(page.text, text):
        attributes = {name.text: value for name, value in element.attributes}
        if suffix == ".razor" and element.tag.text[:1].isupper():
            files.require(builder, f"{element.tag.text}.razor", page.point(element.tag.offset))
        elif (action := attributes.get("asp-action")) and action.text.isidentifier():
            controller = builder.expr(Provided(CONTROLLER, getattr(attributes.get("asp-controller"), "text", "")))
            builder.refer(Mention.LINK, builder.attribute(controller, action.text), page.point(action.offset))
