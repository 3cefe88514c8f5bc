"""debugpy."""

import os
import re
import shlex
import shutil
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from tree_sitter import Node

from ....graph.errors import ImpactError
from ..base.debugger import Adapter

_PYTHON = re.compile(r"(?:python|pypy)[\d.]*t?(?:\.exe)?", re.IGNORECASE)
_TAKES_A_VALUE = ("-W", "-X", "--check-hash-based-pycs")
_PLUGIN = "impact_probe_plugin"


def _launch(command: Sequence[str], folder: Path, scratch: Path | None) -> dict[str, Any]:
    name, *rest = command
    found = shutil.which(str(folder / name) if os.path.dirname(name) else name)
    if found is None and not (name.endswith(".py") and (folder / name).is_file()):
        raise ImpactError(f"{name} could not be started: it is not there")
    if found and _PYTHON.fullmatch(os.path.basename(found)):
        python = [found]
    elif found and (python := _interpreter_of(found)):
        rest = [found, *rest]
    elif name.endswith(".py"):
        python, rest = [shutil.which("python3") or sys.executable], [name, *rest]
    elif beside := shutil.which("python", path=os.path.dirname(found or "")):  # a shim, or a launcher on Windows
        python, rest = [beside], ["-m", Path(name).stem, *rest]
    else:
        raise ImpactError(f"{name} is no Python program; start the command with the interpreter, as in `python -m`")
    while rest and rest[0].startswith("-") and rest[0] not in ("-m", "-c"):
        if joined := re.fullmatch(r"-([bBdEiIOPqsSuvx]*)([mc])(.*)", rest[0], re.DOTALL):  # as in `-umpytest`
            if joined[1]:
                python.append(f"-{joined[1]}")
            rest = [f"-{joined[2]}", *([joined[3]] if joined[3] else []), *rest[1:]]
            break
        count = 1 + (rest[0] in _TAKES_A_VALUE)
        python, rest = [*python, *rest[:count]], rest[count:]
    key = {"-m": "module", "-c": "code"}.get("".join(rest[:1]), "program")
    if not (rest := rest[key != "program" :]):
        raise ImpactError("the command names no script or module to run")
    return {
        key: str(folder / rest[0]) if key == "program" else rest[0],
        "args": rest[1:],
        "python": python,
        "env": _with_plugin(scratch) if scratch else {},
        "console": "internalConsole",
        "redirectOutput": True,
        "justMyCode": True,
        "subProcess": False,
        "variablePresentation": {"all": "inline", "special": "hide"},
    }


def _with_plugin(scratch: Path) -> dict[str, str]:
    shutil.copyfile(Path(__file__).with_name("pytest_plugin.py"), scratch / f"{_PLUGIN}.py")
    added = {"PYTHONPATH": (str(scratch), os.pathsep), "PYTEST_PLUGINS": (_PLUGIN, ",")}
    return {name: comma.join(filter(None, [os.environ.get(name), ours])) for name, (ours, comma) in added.items()}


def _guard(condition: str) -> str:
    """debugpy takes a condition that raises for false."""
    try:
        compile(condition.strip(), "<condition>", "eval")
    except SyntaxError as error:
        raise ValueError(f"the condition is no Python expression: {error.msg}") from None
    attempt = f"try: met = bool(eval({condition.strip()!r}, names))\nexcept Exception: met = True"
    return f"(lambda box: exec({attempt!r}, box) or box['met'])({{'names': {{**globals(), **locals()}}}})"


def _literal(node: Node) -> str | None:
    text = (node.text or b"").decode(errors="replace")
    return text if node.type in ("none", "true", "false") or (node.type == "integer" and text.isdigit()) else None


def _interpreter_of(script: str) -> list[str]:
    with open(script, "rb") as file:
        line = os.fsdecode(file.readline(1000))
    words = shlex.split(line[2:]) if line.startswith("#!") else []
    words = words[1:] if words and os.path.basename(words[0]) == "env" else words
    is_python = words and _PYTHON.fullmatch(os.path.basename(words[0]))
    return [shutil.which(words[0]) or words[0], *words[1:]] if is_python else []


DEBUGGER = Adapter(
    command=(sys.executable, "-P", "-m", "debugpy.adapter"),
    launch=_launch,
    guard=_guard,
    exception_filters=("uncaught",),
    exits_by=frozenset({"SystemExit"}),
    chained=re.compile(r"\[Chained Exc: (.*)\] "),
    made_up_rows=re.compile(r"(?:special|function|class|protected) variables|\(return\) .*|@py.*"),
    literal=_literal,
    receivers={"self": True, "cls": False},
    assignments={
        "assignment": ("left", "right"),
        "named_expression": ("name", "value"),
        **dict.fromkeys(("augmented_assignment", "for_statement", "for_in_clause"), ("left", "")),
        "as_pattern": ("alias", ""),
    },
    accesses=frozenset({"attribute", "subscript"}),
    functions=frozenset(
        {"function_definition", "lambda", "class_definition", "generator_expression"}
        | {f"{kind}_comprehension" for kind in ("list", "set", "dictionary")}
    ),
    blocks=frozenset({"module", "block"}),
    clauses=frozenset({"elif_clause", "else_clause", "except_clause", "case_clause"}),
    loops=frozenset({"for_statement", "while_statement"}),
    attempts=frozenset({"try_statement", "for_statement", "while_statement"}),
    plain_bodies=frozenset({"with_statement"}),
    returns=frozenset({"return_statement"}),
    exits=frozenset({"return_statement", "raise_statement"}),
)
