"""Puts unresolved references to a language's server, and reads its answers as symbols."""

import functools
from collections import defaultdict
from collections.abc import Callable, Sequence

from pygls.workspace import PositionCodec

from ...graph.model import AnswerRow, symbol_id
from ..facts import Mention
from ..facts.expressions import Provided
from ..languages.base.language import Language
from ..resolver.evaluator import Evaluator
from ..resolver.links import Question
from ..resolver.view import Declaration
from ..sources.kinds import language_of
from ..sources.library import Library
from ..text import before_byte
from .session import OPEN_AT_ONCE, Dialogue, Session

_SLOWEST_RATE = 20  # answers a second, below which a server is given up even though it answers
_SECONDS_FOR_A_FILE = 5  # for a server that may have to compile it
_MOST_FOR_FILES = 60  # seconds; the files that are left wait for the next `impact index`


def ask(
    language: Language,
    hold: Callable[[Dialogue, float], str],
    text: Callable[[str], str],
    library: Library,
    evaluator: Evaluator,
    questions: Sequence[Question],
    advance: Callable[[int], None],
) -> tuple[list[AnswerRow], str]:
    """The answers that came, and what went wrong if anything did."""
    lines = functools.cache(lambda path: text(path).split("\n"))
    by_file: dict[str, list[int]] = defaultdict(list)
    for index, question in enumerate(questions):
        if lines(question.row.path) != [""]:  # else it has changed again
            by_file[question.row.path].append(index)
    if not by_file:
        return [], ""
    definitions: dict[int, list[tuple[str, int]]] = {}  # the paths and lines, by the index of the question

    async def dialogue(session: Session) -> None:
        path_of = functools.cache(session.path)

        async def find(index: int) -> None:
            row = questions[index].row
            before = before_byte(lines(row.path)[row.line - 1], row.byte)
            position = {"line": row.line - 1, "character": PositionCodec().client_num_units(before)}
            found = await session.ask(
                "textDocument/definition", {"textDocument": {"uri": session.uri(row.path)}, "position": position}
            )
            if found is not None:
                locations = [found] if found and isinstance(found, dict) else found
                definitions[index] = [
                    (path_of(each["uri"]), int(each["range"]["start"]["line"]) + 1) for each in locations
                ]
            advance(1)

        async def find_in(path: str) -> None:
            session.show(path, "\n".join(lines(path)))
            await session.for_each(by_file[path], find)
            session.close(path)

        if session.launch.opens_files:
            session.allowance += min(len(by_file) * _SECONDS_FOR_A_FILE, _MOST_FOR_FILES)
            await session.for_each(sorted(by_file, key=lambda path: -len(by_file[path])), find_in, OPEN_AT_ONCE)
        else:
            await session.for_each((index for each in by_file.values() for index in each), find)

    failure = hold(dialogue, len(questions) / _SLOWEST_RATE)
    answers = []
    for index, found in definitions.items():
        row, name = questions[index].row, questions[index].tied or questions[index].row.name
        inside = [(path, line) for path, line in found if path in library.digests and language_of(path) is language]
        targets = sorted({target for path, line in inside for target in _symbols_at(evaluator, path, line, name)})
        answers.append(AnswerRow(row.path, questions[index].site, targets, bool(found) and not inside))
    return answers, failure


def _symbols_at(evaluator: Evaluator, path: str, line: int, name: str) -> list[str]:
    """The server may point at an overload or a setter, which are part of the symbol, or at its prototype."""
    file = evaluator.view.file(path)
    facts = file.facts
    around = [
        (place.last_line - place.first_line, qualified_name)
        for qualified_name, place in facts.places.items()
        if place.first_line <= line <= place.last_line and facts.definitions[qualified_name].name == name
    ]
    if around:
        return [symbol_id(path, min(around)[1])]
    declared = (each.expr for each in facts.references if each.line == line and each.mention == Mention.IMPORT)
    found = (item for expr in declared if type(file.nodes[expr]) is Provided for item in evaluator.lookup(file, expr))
    return [each.id for each in found if type(each) is Declaration and each.is_symbol and each.name == name]
