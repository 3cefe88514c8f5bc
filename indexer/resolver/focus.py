"""Narrows the resolving of a file to the uses of some names."""

from collections.abc import Collection
from typing import NamedTuple

from ..facts import Mention, Reference
from ..facts.expressions import Attribute, Declared, First, Import, Provided, Union
from .view import File


class Focus(NamedTuple):
    names: Collection[str]
    may_be_aliased: bool  # so that any plain name, and any name of a module, may stand for one of them

    def covers(self, file: File, reference: Reference) -> bool:
        node = file.nodes.get(reference.expr)
        if reference.mention in (Mention.SIGNAL, Mention.HOOK):
            return False  # it names no symbol, and is slow to resolve
        if self.may_be_aliased and (type(node) is not Attribute or type(file.nodes.get(node.of)) is Import):
            return True
        name = written_name(file, reference)
        return name in self.names or (self.may_be_aliased and file.rules.overloads and name in file.rules.constructors)


def written_name(file: File, reference: Reference) -> str:
    """For what is imported under another name, the one that it was exported with."""
    node = file.nodes.get(reference.expr)
    while isinstance(node, First | Union):
        node = file.nodes.get(node.options[0])
    if type(node) is Provided and not node.name:
        node = file.nodes.get(node.context)
    if type(node) is Attribute:
        return node.name.rpartition(".")[2]  # what comes before a dot sets it apart from other members of the name
    if type(node) is Provided:
        return node.name.rpartition(" ")[2]  # what comes before says what kind of name it is
    if type(node) is Declared:
        return file.facts.definitions[node.qualified_name].name
    return node.name or node.module if type(node) is Import else getattr(node, "name", "")
