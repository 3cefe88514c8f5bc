"""Where a function is handed on, its receiver goes on calling it as before. So it gets a function that takes that."""

from collections.abc import Mapping

from tree_sitter import Node

from ...indexer.facts import ParameterKind
from .calls import Reshaping
from .source import SourceBuffer


def adapt(source: SourceBuffer, name: Node, change: Reshaping, values: Mapping[str, str], declared: str) -> bool:
    """Whether that could be done. `declared` is the old list of parameters and what follows it, if it holds here."""
    syntax, node = source.syntax, name
    if source.is_key(name) and name.parent is not None:
        node = name.parent
    holder = node.parent
    is_value = holder is not None and (
        holder.type in (*syntax.argument_lists, *source.signatures.holders)
        and (holder.type in syntax.argument_lists or holder.named_children[-1] == node)
    )
    # Keywords beside it may be meant for it, as with `partial`, and would get their old names.
    is_applied = holder is not None and any(map(syntax.is_keyword, holder.named_children))
    is_plain = all(each.kind <= ParameterKind.POSITIONAL_OR_KEYWORD and not each.optional for each in change.old)
    words = set(source.text(node).replace(".", " ").split())
    if (
        not (is_value and is_plain)
        or is_applied
        or any(not each.name.isidentifier() or each.name in words for each in change.old)
    ):
        return False
    arguments = [change.origins.get(each.name) or values.get(each.name) for each in change.new]
    names = ", ".join(each.name for each in change.old)
    if not all(arguments) or (form := source.signatures.adapter(names, declared)) is None:
        return False
    source.replace(node.byte_range, form[0], source.text(node), f"({', '.join(map(str, arguments))}){form[1]}")
    return True
