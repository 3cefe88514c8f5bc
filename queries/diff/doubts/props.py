"""Elements that no longer fit the props which a Vue component lists in `defineProps`. Those are no symbols."""

import re
from collections.abc import Iterator
from pathlib import PurePosixPath

from ....indexer.languages.base.trees import children
from ....indexer.pipeline.versions.version import Version
from ....indexer.sources.kinds import is_embedded
from ...comparison.compared import Compared
from ...grep.search import Found
from .doubt import LIKELY, Doubt, in_text

_ATTRIBUTES = r"""((?:"[^"]*"|'[^']*'|[^"'>])*)>"""


def prop_doubts(compared: Compared) -> Iterator[Doubt]:
    for path in filter(is_embedded, compared.changed):
        old, new = _props(compared.before, path), _props(compared.after, path)
        if old is None or new is None:
            continue
        lost, needed = old.keys() - new.keys(), {name for name in new if new[name] and not old.get(name)}
        component = PurePosixPath(path).stem
        for found, given in _elements(compared, component) if lost or needed else ():
            if passed := sorted(name for name in lost if name.lower() in given):
                yield in_text(found, f"`{component}` no longer takes `{passed[0]}`, and this passes it", path, LIKELY)
            elif "vbind" not in given and (missing := sorted(name for name in needed if name.lower() not in given)):
                yield in_text(found, f"`{component}` now needs `{missing[0]}`, and this does not give it", path, LIKELY)


def _props(version: Version, path: str) -> dict[str, bool] | None:
    """Each with whether it is required. None unless they are listed in the call itself."""
    if (at := version.text(path).encode(errors="replace").find(b"defineProps")) < 0:
        return None
    name = version.root(path).named_descendant_for_byte_range(at, at)
    parts = [item for each in children(name.parent)[1:] for item in children(each)] if name else []
    if not parts or parts[0].type not in ("object_type", "object", "array"):
        return None
    entries = ((each.text or b"").decode(errors="replace") for each in children(parts[0]))
    is_required = re.compile(r"\A\W*\w+\W?:" if parts[0].type == "object_type" else r"required:\s*true")
    return {
        word[0]: bool(is_required.search(each)) and not re.match(r"\W*\w+\W?\?", each)
        for each in entries
        if (word := re.search(r"\w+", each))
    }


def _elements(compared: Compared, component: str) -> Iterator[tuple[Found, set[str]]]:
    """Each with the names of its attributes, in lower case and without hyphens."""
    tree, hyphenated = compared.new_tree, re.sub(r"(?<=[a-z])(?=[A-Z])", "-", component).lower()
    tags = {f"<{component}", f"<{hyphenated}"} if "-" in hyphenated else {f"<{component}"}
    pattern = re.compile(rf"(?:{'|'.join(map(re.escape, tags))})(?![\w-]){_ATTRIBUTES}")
    for found in tree.search(pattern, tags, filter(is_embedded, tree.paths)):
        rest = "\n".join(tree.lines(found.path)[found.line - 1 :])
        names = re.sub(r""""[^"]*"|'[^']*'|v-(?:bind|model):""", " ", rest[found.start : found.end])
        yield found, set(re.findall(r"\w+", names.replace("v-model", "modelValue").replace("-", "").lower())[1:])
