"""A fault of ours in one file's comparison costs that file alone."""

import contextlib
import os
from collections.abc import Iterator

from ...graph.errors import ImpactError


class Failures:
    def __init__(self) -> None:
        self.causes: dict[str, str] = {}

    @contextlib.contextmanager
    def contained(self, *paths: str) -> Iterator[None]:
        """With `IMPACT_DEBUG`, as in our tests, the fault is raised."""
        try:
            yield
        except ImpactError:
            raise
        except Exception as error:
            if os.environ.get("IMPACT_DEBUG"):
                raise
            for path in paths:
                self.causes.setdefault(path, f"its comparison failed with `{error!r:.200}`, which is a fault of impact")
