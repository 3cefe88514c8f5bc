"""Puts the page together. Its policy lets our two scripts run, and nothing else run or load."""

import base64
import hashlib
import json
from importlib.metadata import distribution
from pathlib import Path
from string import Template

import msgspec

from ... import Picture

# pyvis ships it. Importing pyvis would load IPython.
_VIS_NETWORK = "pyvis/templates/lib/vis-9.1.2/vis-network.min.js"


def page(picture: Picture) -> str:
    library = Path(str(distribution("pyvis").locate_file(_VIS_NETWORK))).read_text(encoding="utf-8")
    script = "\n".join(map(_own, ("state.js", "drawing.js", "panels.js")))
    return Template(_own("page.html")).substitute(
        hashes=" ".join(map(_hash, (library, script))),
        style=_own("page.css"),
        data=json.dumps(msgspec.to_builtins(picture), separators=(",", ":")).replace("<", "\\u003c"),
        library=library,
        script=script,
    )


def _own(name: str) -> str:
    return Path(__file__).with_name(name).read_text(encoding="utf-8")


def _hash(script: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()}'"
