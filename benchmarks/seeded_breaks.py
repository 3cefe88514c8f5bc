"""Mutate real functions, and see whether `impact diff` names the calls that ground truth shows to be broken.

    python benchmarks/seeded_breaks.py CORPORA TRUTH.json.gz... [--lsp on|off] [--sample N]

Each `NAME.json.gz` describes the checkout `CORPORA/NAME`, which is copied and not changed. A mutation keeps every
line where it is. The truth gives the calls of the function; whether one still fits is decided here, by Python's
own `ast` and `Signature.bind`, or by counting the arguments in the syntax tree.
"""

import argparse
import ast
import inspect
import json
import random
import re
import shutil
import tempfile
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import tree_sitter_go
import tree_sitter_typescript
from tree_sitter import Language, Node, Parser
from truth import Function, Truth, corpora

import impact

Line = tuple[str, int]
GRAMMARS = {
    ".go": tree_sitter_go.language,
    ".ts": tree_sitter_typescript.language_typescript,
    ".tsx": tree_sitter_typescript.language_tsx,
}
KINDS = ("add a parameter", "remove a parameter", "rename a parameter", "remove the function")


class Mutation(NamedTuple):
    text: str
    broken: set[Line]
    unknown: set[Line]  # calls with `*args` or a spread, and those that cannot be found on their line


def descendants(node: Node) -> Iterator[Node]:
    yield node
    for child in node.named_children:
        yield from descendants(child)


def without(text: str, start: int, end: int, filler: str = "") -> str:
    """Offsets are in bytes. The line breaks stay."""
    data = text.encode()
    return (data[:start] + filler.encode() + b"\n" * data.count(b"\n", start, end) + data[end:]).decode()


def mutate_python(truth: Truth, function: Function, sites: set[Line], kind: str) -> Mutation | None:
    text = (truth.folder / function["path"]).read_text(encoding="utf-8")
    starts = [0, *(match.end() for match in re.finditer(b"\n", text.encode()))]

    def definition(source: str) -> ast.FunctionDef | ast.AsyncFunctionDef | None:
        nodes = (
            node for node in ast.walk(ast.parse(source)) if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef)
        )
        return next(
            (node for node in nodes if (node.lineno, node.end_lineno) == (function["line"], function["end"])), None
        )

    if (node := definition(text)) is None:
        return None
    if kind == "remove the function":
        end = starts[function["end"]] - 1 if function["end"] < len(starts) else len(text.encode())
        return Mutation(without(text, starts[function["start"] - 1] + node.col_offset, end, "pass"), sites, set())
    is_static = any(ast.unparse(each) == "staticmethod" for each in node.decorator_list)
    bound = bool(node.args.args) and node.args.args[0].arg in ("self", "cls") and not is_static
    own = node.args.args[bound:]
    if not own or node.args.posonlyargs:
        return None
    chosen = own[-1] if kind == "remove a parameter" else own[0] if kind == "add a parameter" else random.choice(own)
    at = starts[chosen.lineno - 1] + chosen.col_offset
    if kind == "remove a parameter":
        last = node.args.defaults[-1] if node.args.defaults else chosen
        end = starts[(last.end_lineno or 0) - 1] + (last.end_col_offset or 0)
        mutated = without(text, at, end + len(re.match(rb"\s*,?", text.encode()[end:])[0]))
    else:
        mutated = without(text, at, at, "seeded, " if kind == "add a parameter" else "seeded_")
    signature = inspect.signature(eval(f"lambda {_bare(definition(mutated).args)}: 0"))
    broken, unknown = set(), set()
    for path, line in sites:
        calls = [
            each
            for each in ast.walk(ast.parse((truth.folder / path).read_bytes()))
            if isinstance(each, ast.Call)
            and each.func.end_lineno == line
            and ast.unparse(each.func).rpartition(".")[2] == node.name
        ]
        if (
            len(calls) != 1
            or any(isinstance(each, ast.Starred) for each in calls[0].args)
            or any(not each.arg for each in calls[0].keywords)
        ):
            unknown.add((path, line))
            continue
        passes_self = (
            bool(calls[0].args) and ast.unparse(calls[0].args[0]) == "self" and ast.unparse(calls[0].func)[0].isupper()
        )
        try:
            signature.bind(
                *[0] * (len(calls[0].args) + bound - (bound and passes_self)),
                **{each.arg: 0 for each in calls[0].keywords},
            )
        except TypeError:
            broken.add((path, line))
    return Mutation(mutated, broken, unknown)


def _bare(arguments: ast.arguments) -> str:
    """The parameters with no code of the repository left in them."""
    for each in ast.walk(arguments):
        if isinstance(each, ast.arg):
            each.annotation = None
    arguments.defaults = [ast.Constant(0) for _ in arguments.defaults]
    arguments.kw_defaults = [each and ast.Constant(0) for each in arguments.kw_defaults]
    return ast.unparse(arguments)


def mutate_typed(truth: Truth, function: Function, sites: set[Line], kind: str) -> Mutation | None:
    def tree(path: str) -> Node:
        return Parser(Language(GRAMMARS[Path(path).suffix]())).parse((truth.folder / path).read_bytes()).root_node

    path, text = function["path"], (truth.folder / function["path"]).read_text(encoding="utf-8")
    inside = [
        node
        for node in descendants(tree(path))
        if function["start"] <= node.start_point.row + 1 and node.end_point.row < function["end"]
    ]
    node = next((each for each in inside if each.child_by_field_name("parameters") is not None), None)
    if (
        node is None
        or node.child_by_field_name("body") is None
        or node.end_point.row + 1 != function["end"]
        or kind == "rename a parameter"
    ):
        return None
    if kind == "remove the function":
        end = inside[0].end_byte + (text.encode()[inside[0].end_byte :][:1] == b",")
        return Mutation(without(text, inside[0].start_byte, end), sites, set())
    listed = node.child_by_field_name("parameters")
    own = [each for each in listed.named_children if each.type != "comment"]
    sizes = [max(1, len([name for name in each.children_by_field_name("name") if name.is_named])) for each in own]
    is_optional = [
        (each.type != "required_parameter" and each.type != "parameter_declaration")
        or each.child_by_field_name("value") is not None
        for each in own
    ]
    if re.search(rb"\.\.\.|\bthis\b", listed.text) or (kind == "remove a parameter" and not own):
        return None
    least, most = sum(size for size, optional in zip(sizes, is_optional, strict=True) if not optional), sum(sizes)
    if kind == "add a parameter":
        added = ("seeded int" if path.endswith(".go") else "seeded: number") + ", " * bool(own)
        mutated, least, most = without(text, listed.start_byte + 1, listed.start_byte + 1, added), least + 1, most + 1
    else:
        mutated, most = without(text, own[-1].start_byte, listed.end_byte - 1), most - sizes[-1]
    broken, unknown = set(), set()
    for site in sites:
        calls = [
            [each for each in call.child_by_field_name("arguments").named_children if each.type != "comment"]
            for call in descendants(tree(site[0]))
            if call.type == "call_expression"
            and (callee := call.child_by_field_name("function")).end_point.row + 1 == site[1]
            if re.search(rf"(?<![\w#]){re.escape(function['short'])}$", callee.text.decode())
        ]
        if len(calls) != 1 or any(each.type in ("spread_element", "variadic_argument") for each in calls[0]):
            unknown.add(site)
        elif not min(least, most) <= len(calls[0]) <= most:
            broken.add(site)
    return Mutation(mutated, broken, unknown)


def measure(truth: Truth, index: impact.Index, sample: int) -> Counter[str]:
    functions, counts = truth.raw["functions"], Counter[str]()
    sites: dict[int, set[Line]] = {}
    for path, line, callee in truth.raw["calls"]:
        sites.setdefault(callee, set()).add((path, line))
    # Where a method is overridden, which body a call runs says little about which declaration it is written against.
    related = {each for pair in truth.raw["overrides"] for each in pair}
    chosen = [
        each
        for each in sorted(sites)
        if each not in related and not functions[each]["constructor"] and "test" not in functions[each]["path"]
    ]
    random.seed(0)
    random.shuffle(chosen)
    for number in chosen:
        function, kind = functions[number], KINDS[counts["tried"] % len(KINDS)]
        counts["tried"] += 1
        outside = {
            site
            for site in sites[number]
            if not (site[0] == function["path"] and function["start"] <= site[1] <= function["end"])
        }
        mutation = (mutate_python if function["path"].endswith(".py") else mutate_typed)(truth, function, outside, kind)
        if mutation is None:
            continue
        file = index.root / function["path"]
        original = file.read_bytes()
        file.write_bytes(mutation.text.encode())
        diff = index.diff()
        file.write_bytes(original)
        index.update()
        reported = {(each.path, each.line) for each in diff.breaks} - mutation.unknown
        unsure = {(each.path, each.line) for each in diff.uncertain}
        # A line is judged if the truth knows what its call of that name runs. Imports and sites that never ran are not.
        other = {(path, line) for path, line, name in truth.raw["external"] if name == function["short"]}
        other |= {
            site for each, lines in sites.items() if functions[each]["short"] == function["short"] for site in lines
        }
        # A renamed parameter leaves its uses in the body unbound, which is a true break and no call's.
        body = {(function["path"], line) for line in range(function["start"], function["end"] + 1)}
        wrong = (reported & other) - mutation.broken - body
        missed = mutation.broken - reported
        counts.update(mutations=1, broken=len(mutation.broken), found=len(mutation.broken & reported), wrong=len(wrong))
        counts.update(
            cannot_tell=len(mutation.unknown), broken_but_unsure=len(missed & unsure), unjudged=len(reported - other)
        )
        for label, lines in (("missed", missed), ("wrong", wrong)):
            if lines:
                print(f"  {label} {len(lines)}: {kind} {function['name']}, such as {min(lines)}")
        if counts["mutations"] == sample:
            break
    return counts


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("corpora", type=Path)
    parser.add_argument("truths", type=Path, nargs="+")
    parser.add_argument("--lsp", choices=["on", "off"], default="on")
    parser.add_argument("--sample", type=int, default=40)
    options = parser.parse_args()
    for truth in corpora(options.truths, options.corpora):
        with tempfile.TemporaryDirectory() as scratch:
            copy = shutil.copytree(truth.folder, Path(scratch, truth.name), symlinks=True)
            index = impact.Index(copy, lsp=options.lsp == "on")
            index.update(full=True)
            counts = measure(truth, index, options.sample)
        shares = {
            "recall": counts["found"] / counts["broken"],
            "precision": counts["found"] / (counts["found"] + counts["wrong"]),
        }
        print(
            f"{truth.name:14}",
            json.dumps({name: round(value, 3) for name, value in shares.items()} | counts),
            flush=True,
        )


if __name__ == "__main__":
    main()
