"""Members that are read of a value whose type has changed, and that the new type lacks."""

from collections.abc import Iterator

from ....graph.model import Kind
from ....indexer.facts import Mention
from ....indexer.facts.expressions import INDEX, Attribute
from ....indexer.languages.base.calling import Fault
from ....indexer.resolver import Evaluator, File, Instance, Value
from ....indexer.sources.kinds import language_in
from ...answers import Break
from ...comparison.compared import Compared
from ...comparison.interfaces import Aspect
from ..aim import Aim
from ..findings import break_at, symbol_around

_RETYPING = (Aspect.RESULT, Aspect.INFERRED_RESULT, Aspect.TYPE, Aspect.KEYS)


def lacking_members(compared: Compared, aim: Aim, path: str) -> Iterator[Break]:
    before, after, origin = compared.before, compared.after, compared.origin_of(path)
    hits = [each for each in aim.hits.get(path, ()) if each.cause.change and each.cause.change.aspect in _RETYPING]
    file = after.view.file(path)
    if not hits or origin not in before.digests or not language_in(file).calling.shows_members(path):
        return
    old, sources = before.view.file(origin), {symbol_around(file, each.line) for each in hits}
    for use in file.facts.references:
        node = file.nodes.get(use.expr)
        is_kept = use.source in sources and use.expr in old.nodes
        if not is_kept or type(node) is not Attribute or use.mention not in (Mention.READ, Mention.CALL) or use.aliased:
            continue
        evaluator = after.linker.evaluator
        now = evaluator.attributes.holders(file, node)
        if now and all(_lacks(evaluator, each, node.name) for each in now) and _had(before.linker.evaluator, old, node):
            cause, _ = aim.cause_at(path, use.line, use.byte, "")
            name = next(each.declaration.name for each in now if type(each) is Instance)
            reason = f"{cause.reason}, and `{name}` has no `{node.name}`" if name else cause.reason
            yield from break_at(after, (path, use.line, use.byte), cause.symbol, Fault("gone", reason))


def _had(evaluator: Evaluator, file: File, node: Attribute) -> bool:
    holders = evaluator.attributes.holders(file, node)
    return any(type(each) is Instance and evaluator.attributes.member(each, node.name) for each in holders)


def _lacks(evaluator: Evaluator, value: Value, name: str) -> bool:
    if type(value) is not Instance or evaluator.attributes.member(value, name):
        return False
    owner = value.declaration
    calling = language_in(owner.file).calling
    if owner.file.is_prelude:
        return calling.builtin_lacks(owner.name, name)
    is_computed = evaluator.attributes.member(value, owner.file.rules.missing_method) or calling.is_builtin(name)
    takes_any_key = owner.kind == Kind.INTERFACE and evaluator.attributes.member(
        value, owner.file.rules.method_of(INDEX)
    )
    is_open = evaluator.hierarchy.mro(owner).is_open or not calling.shows_members(owner.file.path)
    return not (is_open or is_computed or takes_any_key)
