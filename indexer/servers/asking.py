"""Puts open sites to a language's server, and reads its answers as symbols."""

from __future__ import annotations

import functools
from collections.abc import Callable, Sequence
from pathlib import Path

from ...graph.model import AnswerRow, symbol_id
from ..freshness import lines_as_parsed
from ..languages.language import Language
from ..library import Library
from ..resolver.links import Question
from ..resolver.view import View
from .session import Session, converse

_SLOWEST_RATE = 20  # answers a second, below which a server is given up even though it answers


def ask(
    language: Language,
    program: str,
    root: Path,
    library: Library,
    view: View,
    questions: Sequence[Question],
    advance: Callable[[int], None],
) -> tuple[list[AnswerRow], str]:
    """The answers that came, and what went wrong if anything did."""
    lines = {
        path: lines_as_parsed(root, path, library.digests[path])
        for path in {question.row.path for question in questions}
    }
    questions = [question for question in questions if lines[question.row.path]]
    definitions: dict[int, list[tuple[str, int]]] = {}  # the paths and lines, by the index of the question

    async def dialogue(session: Session) -> None:
        path_of = functools.cache(session.path)

        async def find(index: int) -> None:
            row = questions[index].row
            before = lines[row.path][row.line - 1].encode()[: row.byte].decode(errors="ignore")
            position = {"line": row.line - 1, "character": len(before.encode("utf-16-le", "replace")) // 2}
            found = await session.ask(
                "textDocument/definition", {"textDocument": {"uri": session.uri(row.path)}, "position": position}
            )
            if found is not None:
                locations = [found] if found and isinstance(found, dict) else found
                definitions[index] = [
                    (path_of(each["uri"]), int(each["range"]["start"]["line"]) + 1) for each in locations
                ]
            advance(1)

        await session.for_each(range(len(questions)), find)

    failure = converse(language.server, program, root, view, dialogue, len(questions) / _SLOWEST_RATE)
    answers = []
    for index, found in definitions.items():
        row = questions[index].row
        inside = [(path, line) for path, line in found if path in library.digests]
        targets = sorted({target for path, line in inside if (target := _symbol_at(view, path, line, row.name))})
        answers.append(AnswerRow(row.path, questions[index].site, targets, bool(found) and not inside))
    return answers, failure


def _symbol_at(view: View, path: str, line: int, name: str) -> str | None:
    """The server may point at an overload or a setter, which are part of the symbol."""
    facts = view.file(path).facts
    around = [
        (place.last_line - place.first_line, qualified_name)
        for qualified_name, place in facts.places.items()
        if place.first_line <= line <= place.last_line and facts.definitions[qualified_name].name == name
    ]
    return symbol_id(path, min(around)[1]) if around else None
