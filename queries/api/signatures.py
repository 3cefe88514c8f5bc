"""How a function's new parameters break a call that fitted the old ones."""

from collections.abc import Iterator, Mapping, Sequence

from ...indexer.facts import Parameter, ParameterKind

Finding = tuple[str, str]
"""Its kind, and what happened in words."""

_BY_KEYWORD = (ParameterKind.POSITIONAL_OR_KEYWORD, ParameterKind.KEYWORD_ONLY)


def parameter_breaks(old: Sequence[Parameter], new: Sequence[Parameter], has_keywords: bool) -> Iterator[Finding]:
    successors, kinds = successors_of(old, new, has_keywords), {each.kind for each in new}
    was_at, is_at = ({each.name: at for at, each in enumerate(side) if each.is_positional} for side in (old, new))
    for at, was in enumerate(old):
        name, now = _named(was, at), successors.get(at)
        takes_keyword = has_keywords and was.kind in _BY_KEYWORD
        if now is None:
            is_absorbed = (not was.is_positional or (ParameterKind.REST in kinds and at >= len(is_at))) and (
                not takes_keyword or ParameterKind.KEYWORD_REST in kinds
            )
            if was.is_variadic or not is_absorbed:
                yield "parameter-removed", f"no longer takes {name}"
            continue
        if takes_keyword and now.name != was.name:
            yield "parameter-renamed", f"now calls {name} `{now.name}`"
        elif was.is_positional and now.kind == ParameterKind.KEYWORD_ONLY:
            yield "parameter-kind", f"now takes {name} by keyword only"
        elif takes_keyword and now.kind == ParameterKind.POSITIONAL_ONLY:
            yield "parameter-kind", f"now takes {name} by position only"
        elif has_keywords and was.is_positional and is_at.get(now.name) != was_at[was.name]:
            yield "parameter-moved", f"now takes {name} in another position"
        if was.optional and not now.optional:
            yield "parameter-required", f"now needs {name}"
    kept = list(map(id, successors.values()))
    for at, now in enumerate(new):
        if id(now) not in kept and not now.optional:
            yield "parameter-required", f"now needs {_named(now, at)}"


def successors_of(old: Sequence[Parameter], new: Sequence[Parameter], has_keywords: bool) -> Mapping[int, Parameter]:
    """By the position of the old one. A name decides where calls may use it, and otherwise the position does."""
    found = {}
    old_names, by_name = {each.name for each in old}, {each.name: each for each in new if not each.is_variadic}
    for at, was in enumerate(old):
        in_place = new[at] if at < len(new) and was.is_positional and new[at].is_positional else None
        if was.is_variadic:
            now = next((each for each in new if each.kind == was.kind), None)
        elif has_keywords or not was.is_positional:
            now = by_name.get(was.name) or (in_place if in_place and in_place.name not in old_names else None)
        else:
            now = in_place
        if now is not None:
            found[at] = now
    return found


def _named(parameter: Parameter, position: int) -> str:
    if not parameter.name.isidentifier() or parameter.name == "_":
        return f"argument {position + 1}"
    return f"`{parameter.name}`" if not parameter.is_variadic else f"the further arguments in `{parameter.name}`"
