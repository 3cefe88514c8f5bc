"""Keeps one comment up to date. Neither host can create or update in a single request."""

import contextlib
from http import HTTPStatus

from . import api
from .api import Refused, Unanswered
from .host import Comment, Thread

MARKER = "<!-- impact:comment -->"


def keep(thread: Thread, body: str, create: bool) -> str:
    """Says what was done: "created", "updated", "unchanged" or "none"."""
    viewer = thread.viewer()
    for comment in _own(thread, viewer):
        if comment.body.replace("\r\n", "\n").strip() == body.strip():
            return "unchanged"
        try:
            thread.update(comment, body)
        except Refused as refusal:
            if refusal.status != HTTPStatus.NOT_FOUND:  # otherwise someone has just deleted it
                raise
        else:
            return "updated"
    if not create:
        return "none"
    _create(thread, viewer, body)
    return "created"


def _create(thread: Thread, viewer: str, body: str) -> None:
    for attempt in range(api.TRIES):
        try:
            thread.create(body)
        except Unanswered as failure:
            thread.api.pause(api.FIRST_PAUSE * 2**attempt, str(failure))
            if _own(thread, viewer):
                return
            if attempt + 1 == api.TRIES:
                raise
        else:
            if attempt:
                _own(thread, viewer)  # an earlier try may have gone through after all
            return


def _own(thread: Thread, viewer: str) -> list[Comment]:
    """Our oldest comment, if any. Later ones, from two jobs that raced, are deleted.

    Anyone can paste the marker, so the author has to match too.
    """
    found = {each.id: each for each in thread.comments() if each.author == viewer and each.body.startswith(MARKER)}
    comments = list(found.values())
    for twin in comments[1:]:
        with contextlib.suppress(Refused):
            thread.delete(twin)
    return comments[:1]
