"""Imports that look like the repository's own and lead nowhere. Whatever they name has uses that the graph lacks."""

from collections.abc import Iterable, Iterator
from typing import Final

from ..facts import WHOLE_MODULE, Mention, Reference
from ..facts.expressions import Attribute, Import, Shared
from .modules import Modules
from .values import External
from .view import File

ANY_NAME: Final = "*"


def find_lost_imports(modules: Modules, file: File, references: Iterable[Reference]) -> Iterator[str]:
    """For each such module: its first line, its spelling and the names that are taken from it, with tabs between."""
    lines: dict[str, int] = {}
    names: dict[str, set[str]] = {}
    for reference in references:
        if reference.mention == Mention.IMPORT and (lost := _lost(modules, file, reference)):
            module, name = lost
            lines[module] = min(reference.line, lines.get(module, reference.line))
            names.setdefault(module, set()).add(ANY_NAME if name == WHOLE_MODULE else name)
    taken_whole = _taken_whole(modules, file) if lines else set()
    for module, line in lines.items():
        taken = names[module] - {""}
        if not taken or module in taken_whole:
            taken.add(ANY_NAME)
        yield "\t".join([str(line), module.replace("\t", " ").lstrip('"'), *sorted(taken)])


def _lost(modules: Modules, file: File, reference: Reference) -> tuple[str, str] | None:
    match file.nodes.get(reference.expr):
        case Import(module, name) if submodule := file.rules.scopes.lost_submodule(modules, file, module, name):
            module, name, is_found = submodule, "", False
        case Import(module, name):
            is_found = bool(modules.places(file, module))
        case Shared(module, name) if name:
            is_found = any(
                type(each) is not External for each in modules.evaluator.namespaces.shared(file, module, name)
            )
        case _:
            return None
    return None if is_found or not modules.locator(file.language).is_own(file.path, module) else (module, name)


def _taken_whole(modules: Modules, file: File) -> set[str]:
    """The modules of which any name may be used: by a star, or as `module.name`."""
    owners = (file.nodes.get(node.of) for node in file.nodes.values() if type(node) is Attribute)
    return {
        *modules.view.header(file).stars,
        *(each.module for each in owners if type(each) is Import and not each.name),
    }
