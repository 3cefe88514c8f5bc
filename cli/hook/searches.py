"""Which names a search was for. A search for anything but names gives none."""

import contextlib
import re
import shlex
from collections.abc import Iterator

_LONGEST_PATTERN, _LONGEST_COMMAND, _MOST_NAMES = 500, 10_000, 5
_KEYWORDS = frozenset(
    {"async", "await", "class", "const", "def", "export", "from", "func", "function", "import", "interface", "let"}
    | {"new", "struct", "type", "var"}
)
_OWN_INSTANCE = ("self.", "this.", "cls.")
_SEARCHERS = ("grep", "egrep", "fgrep", "ggrep", "ugrep", "rg", "ag", "ack")
_SHELLS = ("sh", "bash", "zsh")
_WRAPPERS = ("git", "xargs", "find", "env", "time", "timeout", "command", "do", "then", "if")
_SHORT_WITH_VALUE = "ABCDMTdefgjmt"
_LONG_WITH_VALUE = (
    *("--after-context", "--before-context", "--context", "--exclude", "--exclude-dir", "--glob", "--iglob"),
    *("--include", "--max-columns", "--max-count", "--max-depth", "--regexp", "--sort", "--type", "--type-not"),
)


def names_in_pattern(pattern: str) -> list[str]:
    r"""`def total`, `\.total\(` and `\b(total|price)\b` are searches for names. `total is wrong` is not."""
    if len(pattern) > _LONGEST_PATTERN:
        return []
    text = pattern.replace(r"\.", ".").replace(r"\|", "|")
    text = re.sub(r"(?:\\w|\[\w-[^\]]*\])[*+]", "_ _", text)  # a part of a name is no name
    text = re.sub(r"\\[A-Za-z]|\[[^\]]*\]+|\(\?[a-z]*[:)]|\.[*+?]", " ", text)
    names = []
    for branch in text.split("|"):
        words = [word for word in re.findall(r"\w+(?:\.\w+)*", branch) if word not in _KEYWORDS]
        # What follows a bracket is arguments, as in `total(self`.
        if words and (len(words) == 1 or re.search(rf"{re.escape(words[0])}\\?\(", branch)):
            name = words[0].partition(".")[2] if words[0].startswith(_OWN_INSTANCE) else words[0]
            names += [name] if len(name) > 2 and not name[0].isdigit() else []
    return list(dict.fromkeys(names))[:_MOST_NAMES]


def names_in_command(command: str) -> list[str]:
    names = (name for pattern in _patterns(command[:_LONGEST_COMMAND]) for name in names_in_pattern(pattern))
    return list(dict.fromkeys(names))[:_MOST_NAMES]


def _patterns(command: str) -> Iterator[str]:
    for words, is_piped in _simple_commands(command):
        programs = [word.rpartition("/")[2].removesuffix(".exe") for word in words]
        if programs[0] in _SHELLS and len(words) > 2 and re.fullmatch(r"-\w*c", words[1]):
            yield from _patterns(words[2])
        at = next((at for at, program in enumerate(programs) if program in _SEARCHERS), None)
        # After a pipe it filters another program's output, unless that program gives it files.
        if at is not None and (programs[0] in _WRAPPERS if at else not is_piped):
            yield from _patterns_among(words[at + 1 :])


def _simple_commands(command: str) -> Iterator[tuple[list[str], bool]]:
    """The words of each, and whether it reads from a pipe."""
    lexer = shlex.shlex(command.replace("\\\n", " "), posix=True, punctuation_chars="();<>|&\n")
    lexer.whitespace, lexer.whitespace_split, lexer.commenters = " \t\r", True, ""
    words: list[str] = []
    is_piped = False
    with contextlib.suppress(ValueError):  # a quote that is not closed
        for token in lexer:
            if token == "<<":  # the lines that follow are data
                break
            if token and not token.strip("();|&\n"):
                yield from [(words, is_piped)] if words else []
                words, is_piped = [], token.strip() in ("|", "|&")
            elif words or not re.match(r"\w+=", token):
                words.append(token)
    yield from [(words, is_piped)] if words else []


def _patterns_among(arguments: list[str]) -> list[str]:
    named: list[str] = []
    others: list[str] = []
    rest = iter(arguments)
    for word in rest:
        if word == "--":
            others += rest
        elif word in ("--files", "--invert-match"):
            return []
        elif word.startswith("--"):
            option, equals, value = word.partition("=")
            value = next(rest, "") if option in _LONG_WITH_VALUE and not equals else value
            named += [value] if option == "--regexp" else []
        elif word.startswith("-"):
            flags, option, value = [*re.split(f"([{_SHORT_WITH_VALUE}])", word, maxsplit=1), "", ""][:3]
            if "v" in flags or option == "f":
                return []
            value = next(rest, "") if option and not value else value
            named += [value] if option == "e" else []
        else:
            others.append(word)
    return named or others[:1]
