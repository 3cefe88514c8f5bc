"""Why an edit is not made."""

from collections.abc import Sequence

from ..graph.errors import ImpactError
from ..queries.answers import Mention


class EditRefused(ImpactError):
    """Nothing was written. `places` has the lines that the message is about, such as the nearest text or the users."""

    def __init__(self, message: str, places: Sequence[Mention] = ()) -> None:
        super().__init__(message)
        self.places = list(places)
