"""The answers and failures that come without a text of their own, as a model reads them. Each has a bounded length."""

from collections.abc import Sequence

from ... import AmbiguousSymbol, Chain, EditRefused, Symbol, SymbolNotFound, Tests
from ...indexer.text import clipped
from ...queries.lookup import telling
from ...queries.pages.quoting import LEGEND, inert, named, quoted
from ...queries.pages.tokens import estimate_tokens
from ...queries.wording import counted

NOTHING_NAMED = "No code matches the prompt. Pass names in `symbols`, or look for them with `find`."

_MOST_TOKENS = 4000
_LONGEST_MESSAGE = 400  # characters
_CANDIDATES, _CANDIDATES_IN_A_BATCH = 15, 4
_PLACES = 40

Unknown = AmbiguousSymbol | SymbolNotFound


def tests(answers: Sequence[Tests | Unknown], limit: int) -> str:
    best: dict[str, float] = {}
    remarks: list[str] = []
    for answer in answers:
        if not isinstance(answer, Tests):
            choice = answer.candidates if isinstance(answer, AmbiguousSymbol) else answer.suggestions
            ids = " ".join(named(each.id) for each in choice[:_CANDIDATES_IN_A_BATCH])
            remarks.append(_message(f"Left out: {answer}") + (f"; ask again with an id, such as: {ids}" if ids else ""))
            continue
        best.update({test.id: max(test.score, best.get(test.id, 0)) for test in answer.tests})
        if not answer.tests:
            remarks.append(f"No test was found for {named(answer.symbol.id)}, though one may still run it.")
        remarks += [_message(f"Note: {each}") for each in answer.notes]
    head = [_listing([], list(dict.fromkeys(remarks)), "ask about fewer symbols", room=_MOST_TOKENS // 4)]
    head += [f"{counted(len(best), 'test')} to run, best first:"] if best else []
    ranked = [named(each) for each in sorted(best, key=lambda each: -best[each])]
    return _listing(head, ranked, "raise `limit`, or run `impact tests SYMBOL` for all", limit)


def chain(answer: Chain) -> str:
    source, target = named(answer.source.qualified_name), named(answer.target.qualified_name)
    if not answer.steps:
        return f"No chain of uses was found between {source} and {target}, which does not show that there is none."
    steps = [
        f"{named(step.site.path)}:{step.site.line} {named(step.source.qualified_name)} -> "
        f"{named(step.target.qualified_name)} ({step.kind}, {step.confidence:.2f}: {step.reason}){quoted(step.text)}"
        for step in answer.steps
    ]
    head = [LEGEND, f"{source} depends on {target} ({answer.confidence:.2f})"]
    return _listing(head, steps, "ask about a symbol on the way")


def found(symbols: Sequence[Symbol], limit: int) -> str:
    """`symbols` has one more than `limit` if there are more."""
    if not symbols:
        return "No symbol's name matches. Try a part of the name, or `grep` for text."
    return _listing(
        [], [_symbol(each, symbols) for each in symbols], "narrow `text`, or raise `limit`", limit, is_whole=False
    )


def failure(error: Exception) -> str:
    message = _message(str(error))
    if isinstance(error, EditRefused):
        # A model copies the nearest text into its next try, so the indentation stays.
        places = [f"{named(each.path)}:{each.line} |{_message(each.text)}" for each in error.places]
        head = [LEGEND if places else "", f"Refused, and nothing was written: {inert(clipped(str(error), 1000))}"]
        return _listing(head, places, "mend these first", _PLACES)
    if isinstance(error, AmbiguousSymbol):
        head = [message, "Call again with one of these ids:"]
        return _listing(
            head, [_symbol(each, error.candidates) for each in error.candidates], "qualify the name", _CANDIDATES
        )
    if isinstance(error, SymbolNotFound):
        near = ["These are near:", *map(_symbol, error.suggestions)] if error.suggestions else []
        return "\n".join([message, *near, "`find` searches the names of symbols, and `grep` all text."])
    return message


def unknown_argument(tool: str, given: str, known: Sequence[str]) -> str:
    return f"`{tool}` has no argument {named(given)}. It takes: {', '.join(known)}."


def crash(error: Exception) -> str:
    return _message(f"unexpected failure: {error!r}") + "\n`impact index --full` in a shell builds the index anew."


def not_yet(stage: str) -> str:
    return f"The index is still being built ({stage}). That goes on in the background: call again in a while."


def _message(text: str) -> str:
    return inert(clipped(text, _LONGEST_MESSAGE))


def _symbol(symbol: Symbol, others: Sequence[Symbol] = ()) -> str:
    return f"{named(symbol.id)} ({symbol.kind}, line {symbol.line}){quoted(telling(symbol, others))}"


def _listing(
    head: Sequence[str],
    items: Sequence[str],
    how: str,
    limit: int | None = None,
    *,
    room: int = _MOST_TOKENS,
    is_whole: bool = True,
) -> str:
    """As many items as fit, and then how to get the rest."""
    room -= estimate_tokens("\n".join([*head, f"... {len(items)} more ({how})"]))
    shown = []
    for item in items[:limit]:
        if (room := room - estimate_tokens(item) - 1) < 0:
            break
        shown.append(item)
    left = len(items) - len(shown)
    rest = [f"... {f'{left} ' if is_whole else ''}more ({how})"] if left else []
    return "\n".join(filter(None, [*head, *shown, *rest]))
