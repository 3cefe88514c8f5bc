"""Strings that name code by its module, as in `patch("shop.cart.total")` or `shop.cli:main`."""

import functools
import re

from ..facts import Mention, Point
from ..facts.builder import FactsBuilder
from ..facts.expressions import UNKNOWN, Expr, Import, Provided
from ..resolver.evaluator import Evaluator
from ..resolver.values import Items
from ..resolver.view import File
from .channel import Channel, Offer

_DOTTED = re.compile(r"\w+(?:[.:]\w+)+")


class _DottedPaths(Channel[Offer], frozen=True):
    """Nothing is offered here, since the user's language can find its modules already."""

    def resolve(self, evaluator: Evaluator, file: File, use: Provided) -> Items:
        """Unlike an attribute in code, a string that leads nowhere is no reason to guess."""
        return evaluator.lookup(file, use.context)


DOTTED_PATHS = _DottedPaths("dotted paths", Offer)


def use_dotted_path(builder: FactsBuilder, dotted: str, at: Point, mention: int = Mention.STRING) -> Expr:
    """Gives what it names."""
    if not _DOTTED.fullmatch(dotted):
        return UNKNOWN
    module, _, inside = dotted.partition(":" if ":" in dotted else ".")
    target = functools.reduce(builder.attribute, inside.split("."), builder.expr(Import(module)))
    builder.refer(mention, builder.expr(Provided(DOTTED_PATHS.title, "", target)), at)
    return target
