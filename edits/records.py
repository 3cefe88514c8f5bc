"""Where the writer keeps its journals. Every query looks here, so this imports little."""

from ..graph.model import key_of
from ..indexer.checkout.repository import Repository
from ..indexer.checkout.storage import Storage


class Records:
    """They cannot be rebuilt, so they are not beside the index."""

    def __init__(self, repository: Repository) -> None:
        is_linked = (repository.root / ".git").is_file()  # worktrees share the folder for data
        name = f"edits-{key_of(ascii(str(repository.root))):016x}" if is_linked else "edits"
        self.folder = Storage(repository).data_folder / name
        self.pending = self.folder / "pending.json"  # there only while files are being written
        self.last = self.folder / "last.json"  # what `undo` takes back
        self.lock = self.folder / "lock"
