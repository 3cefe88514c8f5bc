"""Attributes whose name is computed, such as `getattr(self, "visit_" + kind)`."""

import re
from collections.abc import Collection

from ...graph.evidence import Rule
from ...graph.model import BlindSpotRow
from ..facts import MODULE, Mention, Reference
from ..facts.expressions import HOLE, Attribute, Expr
from .targets import Named, Target, Targets
from .values import Class, Instance, Module, Origin
from .view import Declaration, File


def computed_name(
    targets: Targets, file: File, reference: Reference, called: Collection[Expr]
) -> tuple[list[Target], list[BlindSpotRow]]:
    """The members that fit the fixed parts of the name, and a note for whoever asks about one that might."""
    evaluator, node = targets.evaluator, file.nodes[reference.expr]
    assert type(node) is Attribute
    owners: list[Declaration] = []
    is_unknown = False
    for receiver in evaluator.receivers(file, node.of):
        if type(receiver) is Instance or type(receiver) is Class:
            owners += [each for each in evaluator.hierarchy.mro(receiver.declaration).types if each.is_symbol]
        elif type(receiver) is Module:
            owners += [each for each in evaluator.modules.files_of(file.language, receiver.place) if each.is_symbol]
        else:
            is_unknown = is_unknown or evaluator.attributes.members_of(file.language, receiver, HOLE) is None
    written = re.sub(f"[{HOLE}*?\\[]+", "*", node.name)
    if len(written.replace("*", "")) < 2:
        is_called = reference.expr in called
        # A name that a caller hands in may be that of a method, even if the result is called elsewhere.
        kinds = {True} if is_called else {False, reference.aliased}
        keys = dict.fromkeys([each.key for each in owners] + ([0] if is_unknown and True in kinds else []))
        return [], [BlindSpotRow(file.path, reference.line, "*", key, kind) for key in keys for kind in kinds]
    pattern = re.compile(".+".join(map(re.escape, node.name.split(HOLE))))
    named = [
        Named(member, Rule.COMPUTED, Instance(owner, Origin.SELF) if owner.qualified_name != MODULE else None)
        for owner in owners
        for name in filter(pattern.fullmatch, evaluator.view.member_names(owner.file, owner.qualified_name))
        for member in evaluator.hierarchy.definers([owner], name)
    ]
    spots = [BlindSpotRow(file.path, reference.line, written, 0, kind) for kind in (True, False)]
    return targets.of(file, Mention.READ, named, []), spots
