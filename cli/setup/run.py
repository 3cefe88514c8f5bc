"""Goes through an agent's files. One that cannot be changed does not hold up the others."""

from pathlib import Path

from msgspec import Struct
from platformdirs import user_data_path

from ...indexer.checkout.repository import Repository
from ...indexer.checkout.storage import Storage
from .agents import AGENTS, Destination
from .entries import LeftAlone
from .files import SettingsFile
from .text_entries import Note


class Outcome(Struct, frozen=True):
    path: str  # from the root; in full for one of the user's own files
    action: str  # "created", "changed", "deleted", "unchanged" or "refused"
    diff: str = ""
    reason: str = ""  # for a refusal


class Report(Struct, frozen=True):
    agent: str
    dry_run: bool
    files: list[Outcome]
    next_step: str


def set_up(name: str, folder: Path, *, user: bool, agents_md: bool, remove: bool, dry_run: bool) -> Report:
    repository = Repository(folder)
    agent = AGENTS[name](repository.root)
    targets = agent.targets + ([Destination("AGENTS.md", None, [Note()])] if agents_md else [])
    files = [_visit(each, repository, user, remove, dry_run) for each in targets]
    is_new = not (remove or dry_run) and any(each.diff for each in files)
    return Report(name, dry_run, files, agent.next_step if is_new else "")


def _visit(target: Destination, repository: Repository, user: bool, remove: bool, dry_run: bool) -> Outcome:
    if target.project and not (user and target.user):
        name, root, receipts = target.project, repository.root, Storage(repository).data_folder
    else:
        name, root, receipts = str(target.user), None, user_data_path("impact")
    try:
        file = SettingsFile(repository.root / name, target.entries, receipts, root)
        text = file.without_entries() if remove else file.with_entries()
        if text == file.text:
            return Outcome(name, "unchanged")
        if remove and not dry_run:
            file.uninstall(text)
        elif text and not dry_run:
            file.install(text)
    except LeftAlone as error:
        return Outcome(name, "refused", reason=str(error))
    except OSError as error:
        return Outcome(name, "refused", reason=error.strerror or str(error))
    except RecursionError:
        return Outcome(name, "refused", reason="it is nested too deeply")
    action = "created" if file.text is None else "deleted" if text is None else "changed"
    return Outcome(name, action, file.diff(text, name))
