"""String replacements and whole files as JSON: the input of an agent's edit tool, a list of them, or the whole call."""

import json
from collections.abc import Iterator, Mapping
from typing import Any

from ..errors import EditRefused
from . import codex
from .edit import Edit, Replace, Step, WriteFile, file_named, unfenced

_PATH = ("file_path", "path", "filePath")
_OLD = ("old_string", "old_str", "oldString")
_NEW = ("new_string", "new_str", "newString")
_NESTED = ("tool_input", "input", "arguments", "edits", "replace_blocks")


def parse(text: str, path: str | None) -> Edit:
    try:
        return Edit(list(_steps(json.loads(unfenced(text), strict=False), path)))
    except (ValueError, RecursionError) as error:
        raise EditRefused(f"the edit is not valid JSON: {error}") from None


def _steps(value: Any, path: str | None) -> Iterator[Step]:
    if isinstance(value, list):
        for each in value:
            yield from _steps(each, path)
        return
    if not isinstance(value, dict):
        raise EditRefused("an edit in JSON is an object, or a list of objects")
    path = _text(value, _PATH) or path
    if (old := _text(value, _OLD)) is not None:
        yield _replacement(value, file_named(path), old)
    elif (content := _text(value, ("content",))) is not None:
        if (mode := value.get("mode") or "overwrite") not in ("overwrite", "append"):
            raise EditRefused("mode is overwrite or append")
        yield WriteFile(file_named(path), content, mode)
    elif patch := next((each for each in value.values() if isinstance(each, str) and _is_patch(each)), None):
        yield from codex.parse(patch, path).steps
    elif (inner := next((value[key] for key in _NESTED if key in value), None)) is not None:
        yield from _steps(json.loads(inner) if isinstance(inner, str) else inner, path)
    else:
        raise EditRefused("an edit in JSON has old_string and new_string, or content")


def _is_patch(text: str) -> bool:
    return f"{codex.BEGIN}\n" in text


def _replacement(value: Mapping[str, Any], path: str, old: str) -> Step:
    if (new := _text(value, _NEW)) is None:
        raise EditRefused("the edit has old_string, but no new_string")
    if not old:
        return WriteFile(path, new, "refuse")
    if old == new:
        raise EditRefused("old_string and new_string are the same")
    if not isinstance(everywhere := value.get("replace_all", value.get("replaceAll")) or False, bool):
        raise EditRefused("replace_all is true or false")
    # Trae's SEARCH/REPLACE tools, which spell it `old_str`, take the first match.
    return Replace(path, old, new, "all" if everywhere else "first" if "old_str" in value else "only")


def _text(value: Mapping[str, Any], names: tuple[str, ...]) -> str | None:
    name = next((name for name in names if value.get(name) is not None), None)
    if name and not isinstance(value[name], str):
        raise EditRefused(f"{name} is not a string")
    return value[name] if name else None
