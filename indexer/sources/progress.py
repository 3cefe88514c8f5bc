"""How an update tells of its work. A front door passes a subclass."""


class Progress:
    """Receives news of an update. This base class ignores it."""

    def start(self, stage: str, total: int) -> None:
        """A stage of `total` steps begins, and the one before it is over."""

    def advance(self, steps: int) -> None:
        """That many steps of the stage are done."""

    def finish(self) -> None:
        """The update is over, well or not."""

    def note(self, message: str) -> None:
        """Something that the user should know, in one line."""
