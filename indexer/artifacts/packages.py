"""What the readers of manifests share: a dependency is a symbol, which the imports of its modules use."""

import re
from collections.abc import Iterable

from ...graph.model import Kind, key_of
from ..facts import Point
from ..facts.builder import FactsBuilder
from ..resolver.listings import packages_named

PREFIX = "package:"
_REQUIREMENT = re.compile(r"\s*([A-Za-z0-9][\w.-]*)\s*(?:[\[<>=!~;@(]|$)")
_ADDRESS = re.compile(r"://\S+")
# Distributions whose module cannot be told from their name.
_MODULES = {
    **{"beautifulsoup4": "bs4", "pillow": "pil", "scikit_learn": "sklearn", "scikit_image": "skimage", "attrs": "attr"},
    **{"djangorestframework": "rest_framework", "opencv_python": "cv2", "protobuf": "google", "grpcio": "grpc"},
}


def declare(builder: FactsBuilder, ecosystem: str, name: str, written: str, row: int, modules: Iterable[str]) -> None:
    """`written` is the whole requirement. A package that is listed twice is one symbol."""
    draft = builder.drafts.get(PREFIX + name)
    if draft is None:
        draft = builder.define(PREFIX + name, Kind.PACKAGE, Point(row, 0), (row, row), "")
        for module in dict.fromkeys(modules):
            builder.offer(packages_named(ecosystem, module), draft.qualified_name)
    written = _ADDRESS.sub(lambda url: f"<address {key_of(url[0]) % 0x1000000:06x}>", written)  # it may hold a password
    draft.signature = f"{draft.signature}, {written}".lstrip(", ")


def distribution(name: str) -> str:
    """As PEP 503 spells it."""
    return re.sub(r"[-_.]+", "-", name).lower()


def declare_requirement(builder: FactsBuilder, requirement: str, row: int) -> None:
    """One of Python's."""
    if match := _REQUIREMENT.match(requirement):
        plain = (name := distribution(match[1])).replace("-", "_")
        short = re.sub(r"^(?:python_|py_?|django_)|_(?:python|py|binary)$", "", plain)
        declare(builder, "python", name, " ".join(requirement.split()), row, [plain, _MODULES.get(plain, short)])


def row_of(text: str, written: str) -> int:
    return text.count("\n", 0, max(text.find(written), 0))
