"""Ground truth for Python's fields: whose attribute each line of a test run really touches.

    python python_fields.py FOLDER OUT.json -m pytest --assert=plain
    python python_fields.py FOLDER OUT.json tests/runtests.py --parallel 1

The command runs in FOLDER and in this process. As the project's files are imported, `x.name` is compiled as
`note(x, site).name`, which records the class of `x`. benchmarks/field_truth.py describes what is written.
"""

import ast
import builtins
import json
import os
import runpy
import sys
from collections import defaultdict
from importlib.machinery import SourceFileLoader
from pathlib import Path

NOTE = "__note_receiver__"
BY_STRING = ("getattr", "setattr", "hasattr", "delattr")

paths = {}  # the project's files, from the absolute path to the relative one
sites = {}  # (path, line, column, name) -> its number
names = []  # of each site
receivers = []  # of each site: the classes that were seen there, by their ids. None for one that hides its target


def note(receiver, site):
    kind, seen = type(receiver), receivers[site]
    if id(kind) in seen:
        return receiver
    if kind is super:
        kind = receiver.__self_class__
    elif issubclass(kind, type):
        if id(receiver) in seen:
            return receiver
        kind = receiver
    elif is_forwarded(receiver, names[site]):
        # A proxy may report the class of what it stands for. A mock or a wrapper does not.
        kind = reported_class(receiver)
    seen[id(kind)] = kind
    return receiver


def is_forwarded(receiver, name):
    members = [vars(each) for each in type(receiver).__mro__]
    if type(receiver).__module__ == "unittest.mock":
        return True
    if not any("__getattr__" in each for each in members) or any(name in each for each in members):
        return False
    try:
        return name not in object.__getattribute__(receiver, "__dict__")
    except Exception:
        return True


def reported_class(receiver):
    try:
        reported = receiver.__class__
    except Exception:
        return None
    return reported if isinstance(reported, type) and reported is not type(receiver) else None


class Rewriter(ast.NodeTransformer):
    def __init__(self, path):
        self.path = path

    def noted(self, receiver, at, name):
        site = sites.setdefault((self.path, at.end_lineno, at.end_col_offset, name), len(sites))
        if site == len(names):
            names.append(name)
            receivers.append({})
        return ast.copy_location(ast.Call(ast.Name(NOTE, ast.Load()), [receiver, ast.Constant(site)], []), receiver)

    def visit_Attribute(self, node):
        node.value = self.noted(self.visit(node.value), node, node.attr)
        return node

    def visit_Call(self, node):
        self.generic_visit(node)
        if getattr(node.func, "id", "") in BY_STRING and len(node.args) > 1:
            receiver, name = node.args[:2]
            if isinstance(name, ast.Constant) and isinstance(name.value, str):
                node.args[0] = self.noted(receiver, name, name.value)
        return node

    def generic_visit(self, node):
        """Annotations may be kept as text, and a pattern cannot hold a call."""
        spared = {key: getattr(node, key) for key in ("annotation", "returns", "pattern") if hasattr(node, key)}
        vars(node).update(dict.fromkeys(spared))
        super().generic_visit(node)
        vars(node).update(spared)
        return node


def rewrite_imports():
    get_code = SourceFileLoader.get_code

    def get_rewritten_code(loader, name):
        path = paths.get(os.path.abspath(loader.path))
        if path is None:
            return get_code(loader, name)
        tree = Rewriter(path).visit(ast.parse(loader.get_data(loader.path), loader.path))
        return compile(ast.fix_missing_locations(tree), loader.path, "exec", dont_inherit=True)

    setattr(builtins, NOTE, note)
    SourceFileLoader.get_code = get_rewritten_code


class Declarations(ast.NodeVisitor):
    """The lines that give a class each member: in its body, or by assigning to the receiver of one of its methods."""

    def __init__(self, path, found):
        self.path, self.found = path, found
        self.prefix, self.body_of, self.owners = "", None, {}

    def declare(self, owner, name, line):
        self.found[self.path, owner][name].add((self.path, line))

    def enter(self, node, prefix, body_of, owners):
        if self.body_of:
            self.declare(self.body_of, node.name, node.lineno)
        outer = self.prefix, self.body_of, self.owners
        self.prefix, self.body_of, self.owners = prefix, body_of, owners
        self.generic_visit(node)
        self.prefix, self.body_of, self.owners = outer

    def visit_ClassDef(self, node):
        self.enter(node, f"{self.prefix}{node.name}.", self.prefix + node.name, self.owners)

    def visit_FunctionDef(self, node):
        first = [*node.args.posonlyargs, *node.args.args][:1]
        own = {each.arg: self.body_of for each in first if self.body_of}
        self.enter(node, f"{self.prefix}{node.name}.<locals>.", None, self.owners | own)

    visit_AsyncFunctionDef = visit_FunctionDef

    def visit_Name(self, node):
        if self.body_of and isinstance(node.ctx, ast.Store):
            self.declare(self.body_of, node.id, node.lineno)

    def visit_Attribute(self, node):
        if isinstance(node.ctx, ast.Store) and (owner := self.owners.get(getattr(node.value, "id", ""))):
            self.declare(owner, node.attr, node.end_lineno)
        self.generic_visit(node)


def all_classes():
    found, todo = {}, [object]
    while todo:
        new = [each for each in type.__subclasses__(todo.pop()) if id(each) not in found]
        found.update((id(each), each) for each in new)
        todo += new
    return found.values()


def truth():
    declared = defaultdict(lambda: defaultdict(set))
    for file, path in paths.items():
        try:
            Declarations(path, declared).visit(ast.parse(Path(file).read_bytes()))
        except (SyntaxError, ValueError):
            continue

    def members(cls):
        module = sys.modules.get(cls.__module__) if isinstance(cls.__module__, str) else None
        return declared.get((paths.get(os.path.abspath(getattr(module, "__file__", None) or "")), cls.__qualname__), {})

    uses = []
    for (path, line, _, name), site in sites.items():
        classes = [each for each in receivers[site].values() if each is not type(None)]
        lineages = [base for each in classes if each for base in (*each.__mro__, *type(each).__mro__)]
        touched = {place for base in lineages for place in members(base).get(name, ())}
        uses.append([path, line, name, sorted(touched), bool(classes) and None not in classes])
    overrides, protocols = set(), set()
    for cls in all_classes():
        for name, places in members(cls).items():
            inherited = [min(members(base)[name]) for base in cls.__mro__[1:] if name in members(base)]
            overrides.update((own, base) for own in places for base in inherited)
            if vars(cls).get("_is_protocol"):
                protocols |= places
    return {
        "language": "python",
        "oracle": f"the project's test suite, traced on CPython {sys.version.split()[0]}",
        "fields": uses,
        "field_overrides": sorted(overrides),
        "field_protocols": sorted(protocols),
    }


def main(folder, out, *command):
    root, out = Path(folder).resolve(), Path(out).resolve()
    for file in root.rglob("*.py"):
        if not any(part.startswith(".") for part in file.relative_to(root).parts):
            paths[str(file)] = file.relative_to(root).as_posix()
    os.chdir(root)
    rewrite_imports()
    process = os.getpid()
    try:
        if command[0] == "-m":
            sys.argv, sys.path[0] = list(command[1:]), str(root)
            runpy.run_module(command[1], run_name="__main__", alter_sys=True)
        else:
            sys.argv, sys.path[0] = list(command), str((root / command[0]).parent)
            runpy.run_path(str(root / command[0]), run_name="__main__")
    finally:
        if os.getpid() == process:  # and not a child that a test forked
            out.write_text(json.dumps(truth()), encoding="utf-8")


if __name__ == "__main__":
    if len(sys.argv) < 4:
        sys.exit(__doc__)
    main(*sys.argv[1:])
