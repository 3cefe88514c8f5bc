"""Ground truth for Rust: a workspace's functions, calls and trait impls, as `rust-analyzer scip` resolves them.

With cargo and rust-analyzer on PATH. It works offline, on a copy, and builds nothing:
    python3 rust_oracle.py FOLDER STD_LIBRARY_SRC > truth.json
"""

import bisect
import collections
import itertools
import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

Node = collections.namedtuple("Node", "kind start end parent children")
TRIVIA = ("WHITESPACE", "COMMENT")


def run(*command, **options):
    env = {**os.environ, "CARGO_NET_OFFLINE": "true"}
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, env=env, **options).stdout


def describe(root, library):
    """A rust-project.json of the workspace's own crates: no build script, proc macro or third-party crate."""
    packages = json.loads(run("cargo", "metadata", "--no-deps", "--offline", "--format-version=1", cwd=root))[
        "packages"
    ]
    targets = [(p, t) for p in packages for t in p["targets"]]
    libs = {p["name"]: i for i, (p, t) in enumerate(targets) if "lib" in t["kind"]}
    crates = []
    for i, (package, target) in enumerate(targets):
        wanted = {
            d["name"] for d in package["dependencies"] if d.get("path") and not (d["kind"] and i in libs.values())
        }
        deps = sorted({libs[name] for name in wanted | {package["name"]} if name in libs} - {i})
        features = list(package["features"].get("default", []))
        for feature in features:
            features += [f for f in package["features"].get(feature, []) if f not in features]
        crates.append(
            {
                "display_name": f"own{i}",
                "version": "0.0.0",
                "root_module": target["src_path"],
                "edition": target["edition"],
                "deps": [{"crate": d, "name": targets[d][1]["name"].replace("-", "_")} for d in deps],
                "cfg": ["test", "debug_assertions"] + [f'feature="{f}"' for f in features],
                "source": {"include_dirs": [str(root)], "exclude_dirs": []},
                "is_workspace_member": True,
            }
        )
    return {
        "sysroot": run("rustc", "--print", "sysroot").decode().strip(),
        "sysroot_src": str(library),
        "crates": crates,
    }


def varint(data, at):
    value = shift = 0
    while True:
        value, shift, at = value | (data[at] & 127) << shift, shift + 7, at + 1
        if data[at - 1] < 128:
            return value, at


def message(data):
    """A protobuf message as {field number: [values]}; SCIP has only varint and length-delimited fields."""
    fields, at = collections.defaultdict(list), 0
    while at < len(data):
        tag, at = varint(data, at)
        value, at = varint(data, at)
        if tag & 7 == 2:
            value, at = data[at : at + value], at + value
        fields[tag >> 3].append(value)
    return fields


class Source:
    """One indexed file: its syntax tree and the symbols at each position."""

    def __init__(self, root, document):
        self.path = document[1][0].decode()
        self.text = (root / self.path).read_bytes().replace(b"\r\n", b"\n")
        self.starts = [0] + [m.end() for m in re.finditer(b"\n", self.text)]
        self.symbols = collections.defaultdict(set)
        for occurrence in map(message, document[2]):
            row, at = varint(occurrence[1][0], 0)
            symbol = b"".join(occurrence[2]).decode()
            scope = self.path + " " if symbol.startswith("local ") else ""
            self.symbols[self.starts[row] + varint(occurrence[1][0], at)[0]].add(scope + symbol)
        self.nodes, stack = [], []
        tree = run("rust-analyzer", "parse", input=self.text).decode()
        for indent, kind, start, end in re.findall(r"^( *)(\w+)@(\d+)\.\.(\d+)", tree, re.M):
            del stack[len(indent) // 2 :]
            node = Node(kind, int(start), int(end), stack[-1] if stack else None, [])
            if kind not in TRIVIA:
                self.nodes.append(node)
                if stack:
                    stack[-1].children.append(node)
            stack.append(node)

    def line(self, offset):
        return bisect.bisect_right(self.starts, offset)

    def of(self, node):
        return self.text[node.start : node.end].decode()


def child(node, *kinds):
    return next((c for c in reversed(node.children) if c.kind in kinds), None) if node else None


def ancestors(node):
    while node := node.parent:
        yield node


def last_name(node):
    return child(child(child(node, "PATH"), "PATH_SEGMENT"), "NAME_REF")


def qualified(source, function):
    parts = []
    for node in [function, *ancestors(function)]:
        if node.kind in ("FN", "TRAIT", "MODULE"):
            parts.append(source.of(child(node, "NAME")))
        elif node.kind == "IMPL":
            owner = [c for c in node.children if c.kind.endswith("_TYPE")][-1]
            parts.append(source.of(last_name(owner) or owner))
    return "::".join(reversed(parts))


def call_sites(source):
    """Yields each call's name token (None if it has none) and position, macro arguments included."""
    for node in source.nodes:
        if node.kind in ("CALL_EXPR", "METHOD_CALL_EXPR"):
            callee = next(c for c in node.children if c.kind != "ATTR")
            name = last_name(callee) if node.kind == "CALL_EXPR" else child(node, "NAME_REF")
            yield name, (name or node.children[-1]).start
        elif node.kind == "TOKEN_TREE" and not any(a.kind == "ATTR" for a in ancestors(node)):
            for before, token in itertools.pairwise(node.children):
                is_name = token.kind == "IDENT" and before.kind not in ("FN_KW", "STRUCT_KW", "DOLLAR")
                if is_name and re.match(rb"\s*(::<[^()]*>)?\(", source.text[token.end : token.end + 200]):
                    yield token, token.start


def analyse(sources):
    out = {key: [] for key in ("functions", "calls", "external", "unknown", "overrides")}
    defined, members, implementations = collections.defaultdict(list), {}, []
    for source in sources:
        for node in source.nodes:
            if node.kind != "FN":
                continue
            name, index, owner = child(node, "NAME"), len(out["functions"]), node.parent.parent
            is_member = node.parent.kind == "ASSOC_ITEM_LIST"
            out["functions"].append(
                {
                    "path": source.path,
                    "name": qualified(source, node),
                    "short": source.of(name),
                    "start": source.line(node.children[0].start),
                    "line": source.line(name.start),
                    "end": source.line(node.end - 1),
                    "constructor": False,
                    "class_line": None,
                    "kind": "signature" if not child(node, "BLOCK_EXPR") else "method" if is_member else "function",
                }
            )
            for symbol in source.symbols[name.start]:
                defined[symbol].append((index, source, node.parent))
            if is_member and owner.kind == "TRAIT":
                members.update({(s, source.of(name)): index for s in source.symbols[child(owner, "NAME").start]})
            elif is_member and child(owner, "FOR_KW"):
                trait = last_name(next(c for c in owner.children if c.kind.endswith("_TYPE")))
                implementations += [(index, (s, source.of(name))) for s in source.symbols[trait.start]]
    out["overrides"] = [[index, members[key]] for index, key in implementations if key in members]
    for source in sources:
        for name, at in call_sites(source):
            symbols = source.symbols[at] if name else set()
            found = [d for symbol in symbols for d in defined[symbol]]
            if len(found) > 1:  # SCIP gives same-named nested functions one symbol: take the one in scope
                found = [
                    d for d in found if d[1] is source and d[2].kind == "STMT_LIST" and d[2].start <= at < d[2].end
                ]
            outside = symbols and all(re.match(r"rust-analyzer cargo (?!own\d+ )", s) for s in symbols)
            table = "calls" if len(found) == 1 else "external" if outside else "unknown"
            out[table].append(
                [source.path, source.line(at), found[0][0] if table == "calls" else source.of(name) if name else ""]
            )
    return {**out, "files": sorted(s.path for s in sources)}


def main(folder, library):
    with tempfile.TemporaryDirectory() as temporary:
        root = Path(temporary).resolve() / "source"
        shutil.copytree(folder, root, symlinks=True, ignore=shutil.ignore_patterns(".git", ".cargo", "rust-toolchain*"))
        std = (
            root.parent / "library"
        )  # without its Cargo.toml, which needs the network, rust-analyzer links std by itself
        std.mkdir()
        for crate in Path(library).resolve().iterdir():
            if crate.is_dir():
                (std / crate.name).symlink_to(crate)
        (root / "rust-project.json").write_text(json.dumps(describe(root, std)))
        run("rust-analyzer", "scip", ".", "--output", "index.scip", cwd=root)
        documents = message((root / "index.scip").read_bytes())[2]
        out = analyse([Source(root, message(document)) for document in documents])
    version = run("rust-analyzer", "--version").decode().strip()
    json.dump(
        {"language": "rust", "oracle": f"{version} scip (offline, no build scripts or third-party crates)", **out},
        sys.stdout,
    )


if __name__ == "__main__":
    main(*sys.argv[1:])
