"""How many of a front end's calls to its back end reach the right handler. Truth is read from the generated clients.

    python benchmarks/front_end_calls.py FOLDER --front-end web/src [--misses]

A call of a gRPC or Connect client means the RPC that the generated code names for it, and a handler is right if it has
that RPC's name and is in the folder `--back-end`. A call of a client that is generated from FastAPI's document means
the function whose name the operation's id, or else its description, has. Addresses play no part in the truth.
"""

import argparse
import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import impact
from impact.graph.model import CLAIMED, Use

_GENERATED = re.compile(r"(?i)generated")
_RPC = re.compile(r"@generated from rpc [\w.]*\.(\w+)\s*\*/\s*(\w+):|(\w+): \{\s*name: \"(\w+)\",\s*requestType")
_CLIENT = re.compile(r"(\w+) = (?:\w+\.create|create\w*Client)\(\s*\w+Service")
_OPERATION = re.compile(r"/\*\*\s*\* ([^\n]+)\n(?:[^/]|(?<!\*)/)*/\s*public static (\w+)")
_CLASS = re.compile(r"export class (\w+)(.*?)\n\}", re.DOTALL)


class Call(NamedTuple):
    path: str
    line: int
    handler: str  # its name, in lower case and without underscores


def plain(name: str) -> str:
    return re.sub(r"[_ ]", "", name).lower()


def calls_in(folder: Path, front_end: str) -> Iterator[Call]:
    files = (each for each in (folder / front_end).rglob("*.ts*") if "node_modules" not in each.parts)
    texts = {each.relative_to(folder).as_posix(): each.read_text(encoding="utf-8") for each in files}
    generated = [text for text in texts.values() if _GENERATED.search(text[:300])]
    own = {path: text for path, text in texts.items() if not _GENERATED.search(text[:300])}
    rpcs = {each[2] or each[3]: each[1] or each[4] for text in generated for each in _RPC.finditer(text)}
    if not rpcs:  # the generated code is not committed, and every generator names a method so
        declared = (
            each
            for file in folder.rglob("*.proto")
            for each in re.findall(r"rpc (\w+)", file.read_text(encoding="utf-8"))
        )
        rpcs = {each[0].lower() + each[1:]: each for each in declared}
    handlers = {
        f"{client}.{name}": rpc
        for text in own.values()
        for client in _CLIENT.findall(text)
        for name, rpc in rpcs.items()
    }
    for service in (each for text in generated for each in _CLASS.finditer(text)):
        handlers |= {f"{service[1]}.{name}": title for title, name in _OPERATION.findall(service[2])}
    for path, text in own.items():
        for each in re.finditer(r"\b(\w+)\s*\.(\w+)\b", text):
            is_comment = re.search(r"//|^\s*\*|typeof ", text[text.rfind("\n", 0, each.start()) + 1 : each.start()])
            if (handler := handlers.get(f"{each[1]}.{each[2]}")) and not is_comment:
                yield Call(path, text.count("\n", 0, each.start(2)) + 1, plain(handler))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--front-end", required=True)
    parser.add_argument("--back-end", default="")
    parser.add_argument("--misses", action="store_true")
    given = parser.parse_args()
    at_line, requests = defaultdict(list), defaultdict(list)
    for edge in impact.Index(given.folder, lsp=False).export():
        if edge.confidence >= CLAIMED:
            at_line[edge.site.path, edge.site.line].append(edge)
            requests[edge.source] += [edge] if edge.kind == Use.REQUEST else []
    outcomes, judged = Counter[str](), Counter[tuple[str, float, bool]]()
    for call in calls_in(given.folder, given.front_end):
        here = at_line[call.path, call.line]
        generated = (
            each
            for one in here
            if ".gen." in one.target.path and one.target.kind == "method"
            for each in requests[one.target.id]
        )
        reached = [each for each in (*here, *generated) if each.kind == Use.REQUEST and each.target.kind != "operation"]
        are_right = [
            plain(each.target.name) == call.handler and each.target.path.startswith(given.back_end) for each in reached
        ]
        judged.update(
            (each.evidence, each.confidence, is_right) for each, is_right in zip(reached, are_right, strict=True)
        )
        outcomes.update(calls=1, right=any(are_right), wrong=not all(are_right))
        if given.misses and not (are_right and all(are_right)):
            print(call, [each.target.id for each in reached])
    print(f"{outcomes['calls']} calls: {outcomes['right']} reach the right handler, {outcomes['wrong']} a wrong one")
    for evidence, confidence in sorted({each[:2] for each in judged}):
        right, wrong = (judged[evidence, confidence, each] for each in (True, False))
        print(f"  {evidence}: stated {confidence:.2f}, {right} of {right + wrong} edges right")


if __name__ == "__main__":
    main()
