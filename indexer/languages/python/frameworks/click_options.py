"""click passes each option and argument of a command to the parameter of its name."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from tree_sitter import Node

from ...base.trees import children, field, only_child, text_of

_DECLARING = re.compile(r"(?:\w*click\.)?(option|argument)")
_PASSING_NOTHING = re.compile(r"@[\w.]*\b(?:command|group|(?:version|help)_option)\b.*", re.DOTALL)
_PASSING_ONE = re.compile(r"@(?:click\.)?pass_(?:context|obj)")


class CommandOption(NamedTuple):
    name: str  # of the parameter that it fills
    strings: list[Node]  # its flags, and its name if that is written
    written: Node | None  # the one of them that is only there to name the parameter


def options_of(function: Node) -> list[CommandOption]:
    whole = function.parent
    decorators = children(whole)[:-1] if whole and whole.type == "decorated_definition" else []
    return list(filter(None, map(_option, decorators)))


def _option(decorator: Node) -> CommandOption | None:
    call = only_child(decorator)
    kind = _DECLARING.fullmatch(text_of(field(call, "function"))) if call else None
    arguments = children(field(call, "arguments")) if call and kind else []
    strings = [each for each in arguments if each.type != "keyword_argument"]
    if not kind or not strings or any(each.type != "string" for each in strings):
        return None
    if any(text_of(field(each, "name")) in ("expose_value", "cls") for each in arguments):
        return None
    texts = [text_of(each).strip("'\"") for each in strings]
    if kind[1] == "argument":
        return CommandOption(texts[0].replace("-", "_").lower(), strings, strings[0])
    if named := [(text, node) for text, node in zip(texts, strings, strict=True) if text.isidentifier()]:
        return CommandOption(named[0][0], strings, named[0][1])
    flags = [re.split(r"[/;]", each.lstrip("/"))[0].strip() for each in texts]
    longest = max(flags, key=lambda each: each.startswith("--"))
    return CommandOption(longest.lstrip("-+").replace("-", "_").lower(), strings, None)


def misnamed_parameters(decorated: Node) -> Iterator[tuple[Node, str]]:
    """Judged only if each decorator is one of click's, since another may take a keyword away or add one."""
    *decorators, function = children(decorated)
    options, texts = options_of(function), list(map(text_of, decorators))
    passed = sum(bool(_PASSING_ONE.fullmatch(each)) for each in texts)
    commands = sum(bool(_PASSING_NOTHING.fullmatch(each)) for each in texts)
    if not options or not commands or len(options) + passed + commands < len(decorators):
        return
    entries = children(field(function, "parameters"))[passed:]
    names = {re.split(r"[:=]", text_of(each))[0].strip(): each for each in entries}
    command = text_of(field(function, "name"))
    lost = [each for each in options if each.name not in names and not any(name.startswith("**") for name in names)]
    for option in lost:
        yield option.strings[0], f"this passes `{option.name}`, which `{command}()` does not take"
    filled = {each.name for each in options}
    for name, entry in names.items() if not lost else ():
        if name.isidentifier() and name not in filled and not field(entry, "value"):
            yield entry, f"`{command}()` needs `{name}`, and no option or argument passes it"


def follow_parameter(function: Node, old: str, new: str) -> Iterator[tuple[tuple[int, int], str]]:
    """What must be written for a parameter to get a new name. The flags that users type stay as they are."""
    for option in (each for each in options_of(function) if each.name == old):
        quote = text_of(last := option.strings[-1])[-1]
        if option.written is not None:
            yield option.written.byte_range, f"{quote}{new}{quote}"
        else:
            yield last.byte_range, f"{text_of(last)}, {quote}{new}{quote}"
