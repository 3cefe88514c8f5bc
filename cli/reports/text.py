"""Text from a repository, made inert for Markdown and for a CI log."""

import json
import re

from ..terminal import plain

_LONGEST = 200  # characters of a name, a path or a line of source
_LONGEST_SENTENCE = 400
_SURROGATES = re.compile(r"[\ud800-\udfff]")  # from a path that is not UTF-8
_WORD = re.compile(r"(?:`[^`]+`|\S)+")
_QUOTED = re.compile(r"(\(?)`([^`]+)`((?:'s)?[,.;:)]*)")
# Letters or a small number. Seven hexadecimal digits would be linked as a commit.
_HARMLESS = re.compile(r"\(?(?![A-Fa-f]{7})(?:[A-Za-z]+(?:['-][a-z]+)*|[0-9]{1,6})[,.;:)]*")


def one_line(text: str, longest: int = _LONGEST) -> str:
    """GitHub's runner takes `##[` as the start of a command anywhere in a line of the log."""
    text = text if len(text) <= longest else text[: longest - 1] + "…"
    return re.sub(r"(#[^ -~]*#[^ -~]*)\[", r"\1 [", _SURROGATES.sub("?", plain(text)))


def code(text: str) -> str:
    """A code span: the one place where neither host looks for mentions, references, links or HTML."""
    text = one_line(text).strip() or "?"
    fence = "`" * (max(map(len, re.findall("`+", text)), default=0) + 1)
    gap = " " if "`" in text else ""
    return f"{fence}{gap}{text}{gap}{fence}"


def prose(sentence: str) -> str:
    """A sentence with names in backticks. A name may hold backticks itself, so only plain words stay outside code."""
    return " ".join(map(_word, _WORD.findall(one_line(sentence, _LONGEST_SENTENCE))))


def _word(word: str) -> str:
    if quoted := _QUOTED.fullmatch(word):
        return quoted[1] + code(quoted[2]) + quoted[3]
    return word if _HARMLESS.fullmatch(word) else code(word)


def as_json(value: object) -> str:
    return json.dumps(value, indent=2).replace("##[", "#\\u0023[") + "\n"
