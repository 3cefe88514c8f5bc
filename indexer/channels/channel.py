"""What every channel is made of.

A file offers a name by posting to one of the resolver's listings, and uses a name by a reference that reads that
listing. The read is recorded, so a new or lost offer resolves exactly the files that use its name again.
"""

from collections.abc import Callable, Iterator
from typing import Generic, TypeVar

from msgspec import Struct, json

from ..facts import FileFacts, Mention, Point
from ..facts.builder import FactsBuilder
from ..facts.expressions import UNKNOWN, Expr, Provided
from ..resolver.evaluator import Evaluator
from ..resolver.values import Items
from ..resolver.view import Declaration, File, View


class Offer(Struct, frozen=True, array_like=True, kw_only=True):
    """What stands behind a name. A channel that must know more has a subclass."""

    symbol: str  # its qualified name, in the file that offers it


_Value = TypeVar("_Value")
_Offer = TypeVar("_Offer", bound=Offer)


class Listing(Struct, Generic[_Value], frozen=True):
    """Values of one type that any file may offer, each under a name."""

    title: str
    value_type: type[_Value]

    def key(self, name: str) -> str:
        return f"{self.title}: {name}"

    def offer(self, builder: FactsBuilder, name: str, value: _Value) -> None:
        builder.offer(*self.posting(name, value))

    def posting(self, name: str, value: _Value) -> tuple[str, str]:
        return self.key(name), json.encode(value).decode()

    def offers(self, view: View, name: str) -> list[tuple[str, _Value]]:
        """Each with the path of its file, in the order of those paths."""
        return [(path, json.decode(value, type=self.value_type)) for path, value in view.postings(self.key(name))]

    def offers_in(self, facts: FileFacts) -> Iterator[tuple[str, _Value]]:
        """Those of one file, each with its name."""
        for key, value in facts.offers:
            if key.startswith(prefix := self.key("")):
                yield key.removeprefix(prefix), json.decode(value, type=self.value_type)


def _tests_serve_tests(offered: Declaration, user: File) -> bool:
    return user.is_test or not offered.file.is_test


class Channel(Listing[_Offer], frozen=True):
    """Names that stand for symbols. A use of a name becomes an edge to each symbol that is offered under it.

    A framework that uses names lists the channel in its `channels`, for its language and that one's artifacts.
    """

    mention: int = Mention.STRING  # decides the kind and the confidence of the edges
    serves: Callable[[Declaration, File], bool] = _tests_serve_tests

    def use(self, builder: FactsBuilder, name: str, at: Point, context: Expr = UNKNOWN) -> None:
        builder.refer(self.mention, builder.expr(Provided(self.title, name, context)), at)

    def symbols(self, view: View, user: File, name: str) -> tuple[Declaration, ...]:
        found = (view.declaration(view.file(path), each.symbol) for path, each in self.offers(view, name))
        return tuple(each for each in found if each is not None and self.serves(each, user))

    def resolve(self, evaluator: Evaluator, file: File, use: Provided) -> Items:
        """A channel overrides this if a name may match another that is spelled differently, as a URL does."""
        return self.symbols(evaluator.view, file, use.name)
