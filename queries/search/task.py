"""The words of a task that are worth searching for."""

import functools
import re

from ...indexer.text import encodable
from ...indexer.words import terms_in

_READ = 2_000  # characters at each end. What is asked stands before or after what is pasted
_MOST_TERMS = 24  # from each end
_NOISE = re.compile(r"\b(?:https?|ftp)://\S+|^\w+(?=(?:\([^()\n]*\))?!?: )")  # links, and `fix` in `fix(api): `
_GRAMMAR = """
    a about after all also an and any are as at be been before being both but by can could did do does doesn don each
    for from had has have how i if in instead into is isn it its just me more my no not now of on only or other our
    should so some such than that the their them then there these they this those to too up us was we were what when
    where which while who why will with would you your
    add allow avoid change ensure fix implement improve make please refactor remove support update use
"""
# These may well be in the code, but they alone do not show that a prompt is about it.
_TALK = """
    again ahead amend answer back branch check clean code commit continue diff done error explain fail file finish
    go good great hello help hi issue keep know last let lint look merge message need new next nice ok okay one open
    perfect pr proceed project pull push read ready rebase repo request retry revert review right run see show sound
    squash start status step still stop summarize sure test thank thing think time try undo wait want work write
    wrong yes
"""


def terms_of(task: str) -> list[str]:
    text = encodable(task if len(task) <= 2 * _READ else f"{task[:_READ]}\n{task[-_READ:]}")
    terms = [each for each in terms_in(_NOISE.sub(" ", text)) if each not in _stems(_GRAMMAR)]
    return terms if len(terms) <= 2 * _MOST_TERMS else [*terms[:_MOST_TERMS], *terms[-_MOST_TERMS:]]


def is_talk(term: str) -> bool:
    return term in _stems(_TALK)


@functools.cache
def _stems(words: str) -> frozenset[str]:
    return frozenset(terms_in(words))
