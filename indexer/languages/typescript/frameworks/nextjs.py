"""Next.js, where the path of a file is its route."""

import re
from collections import defaultdict
from collections.abc import Mapping

from ....channels.clients import METHODS
from ....channels.routes import route_name
from ....facts import MODULE, FileFacts
from ....facts.expressions import Declared
from ...base.framework import Framework

_APP = re.compile(r"(?:.*/)?app/((?:.*/)?)(page|layout|route)\.[jt]sx?")
_PAGES = re.compile(r"(?:(?:src|apps/[^/]+|apps/[^/]+/src)/)?pages/((?:[^_/][^/]*/)*)([^_/.][^/.]*)\.[jt]sx?")
_GROUP = re.compile(r"\([^/]*\)/|@[^/]*/")  # folders that organise, and add nothing to the address


def _routes(path: str, facts: FileFacts) -> Mapping[str, str]:
    if match := _APP.fullmatch(path):
        address = "/" + _GROUP.sub("", match[1]).rstrip("/")
        exports = {"default": "get"} if match[2] != "route" else {method.upper(): method for method in METHODS}
    elif match := _PAGES.fullmatch(path):
        address = "/" + (match[1] + match[2]).removesuffix("index").rstrip("/")
        exports = {"default": "" if address.startswith("/api") else "get", "getServerSideProps": "get"}
    else:
        return {}
    members = facts.members.get(MODULE, {})
    methods = defaultdict(list)
    for name, method in exports.items():
        if type(node := facts.expressions.get(members.get(name, 0))) is Declared:
            methods[node.qualified_name].append(method)
    return {name: route_name(served, address) for name, served in methods.items()}


FRAMEWORK = Framework(by_path=_routes)
