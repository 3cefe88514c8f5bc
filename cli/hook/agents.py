"""How each agent wants its answer. No reply holds a decision, so none can block or approve."""

import json
from collections.abc import Callable
from typing import NamedTuple


class Agent(NamedTuple):
    reply: Callable[[str, str], str]  # from the event's name and the text
    listens_after_tools: bool = True


def _nested(event: str, text: str) -> str:
    return json.dumps({"hookSpecificOutput": {"hookEventName": event, "additionalContext": text}})


def _flat(event: str, text: str) -> str:
    return json.dumps({"additional_context": text})


def _plain(event: str, text: str) -> str:
    return text


AGENTS = {
    "claude": Agent(_nested),
    "codex": Agent(_nested),
    "gemini": Agent(_nested),
    "cursor": Agent(_flat),
    "kimi": Agent(_plain, listens_after_tools=False),
    "trae": Agent(_nested),
    "opencode": Agent(_plain),
}
