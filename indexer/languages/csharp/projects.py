"""Project files, and the usings that hold for a whole project."""

from ...facts.builder import FactsBuilder
from ...facts.expressions import Expr
from ...folders import folder_of, folders_above, suffix_of
from ...resolver.evaluator import Evaluator
from ...resolver.memo import memoized
from ...resolver.view import Declaration, File, View
from .vocabulary import GLOBAL_ALIASES, GLOBAL_USINGS, PROJECTS

# What the SDKs import unasked. A repository may put its own extension methods there.
IMPLICIT_USINGS = (
    *("System", "System.Collections.Generic", "System.IO", "System.Linq", "System.Net.Http", "System.Net.Http.Json"),
    *("System.Threading", "System.Threading.Tasks"),
    *(f"Microsoft.AspNetCore.{each}" for each in ("Builder", "Hosting", "Http", "Routing")),
    *(f"Microsoft.Extensions.{each}" for each in ("Configuration", "DependencyInjection", "Hosting", "Logging")),
)


def offer_global(builder: FactsBuilder, alias: str, named: Expr) -> None:
    builder.offer(GLOBAL_ALIASES if alias else GLOBAL_USINGS, f"{alias}\t{named}")


def project_of(view: View, path: str) -> str | None:
    """The nearest folder above a file that has a project file."""
    projects = _projects(view)
    return next((each for each in folders_above(folder_of(path)) if each in projects), None)


@memoized()
def _projects(view: View) -> frozenset[str]:
    return frozenset(folder_of(path) for path, _ in view.postings(PROJECTS))


def within_reach(view: View, file: File, declared: list[Declaration]) -> list[Declaration]:
    """Those of a file's project and of the ones that it refers to. Without any, all: a package may stand between."""
    visible = [each for each in declared if file.is_test or not each.file.is_test]
    if len(visible) < 2 or (project := project_of(view, file.path)) is None:
        return visible
    reached = (*_referred_to(view, project), None)
    return [each for each in visible if project_of(view, each.file.path) in reached] or visible


@memoized()
def _referred_to(view: View, project: str) -> tuple[str, ...]:
    """A reference's folder is often spelled with variables, so the name of its file decides."""
    projects, found = view.postings(PROJECTS), [project]
    for folder in found:
        names = {name for path, value in projects if folder_of(path) == folder for name in value.split("/")}
        found += sorted({folder_of(path) for path, _ in projects if path.rpartition("/")[2] in names} - set(found))
    return tuple(found)


@memoized()
def globals_of(evaluator: Evaluator, listing: str, project: str | None) -> tuple[tuple[str, File, Expr], ...]:
    """Each with its alias. A file outside all projects is linked into some, so it sees all and is seen by all."""
    view = evaluator.view

    def holds(path: str) -> bool:
        if project is None:
            return True
        if suffix_of(path) in (".props", ".targets"):
            return project.startswith(folder_of(path))
        return project_of(view, path) in (project, None)

    offered = ((path, *value.split("\t")) for path, value in view.postings(listing) if holds(path))
    return tuple((alias, view.file(path), int(expr)) for path, alias, expr in offered)
