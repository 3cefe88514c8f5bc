"""Where a value comes from, as it is written. The evaluator does not know what a library makes; this finds the call."""

from collections.abc import Iterator, Mapping

from ...graph.model import Kind
from ..facts import Trait
from ..facts import expressions as e
from ..facts.expressions import Expr, Node
from ..resolver.evaluator import Evaluator
from ..resolver.values import Instance
from ..resolver.view import Declaration, File

VALUES = (Kind.VARIABLE, Kind.CONSTANT, Kind.FIELD, Kind.PROPERTY)
NAMES = (e.Declared, e.Import, e.Free, e.Attribute, e.First, e.Shared, e.Provided)

Nodes = Mapping[Expr, Node]
Written = tuple[File, Expr]


def written_name(nodes: Nodes, expr: Expr) -> str:
    """The last name that an expression is written with. A value of a type goes by that type."""
    match node := nodes.get(expr):
        case e.First((first, *_)) | e.Union((first, *_)) | e.InstanceOf(first) | e.ClassOf(first) | e.Fallback(first):
            return written_name(nodes, first)
        case e.Provided(_, "", first):
            return written_name(nodes, first)
        case e.Declared(name):
            return name.rpartition(".")[2]
        case e.Import(module, name):
            return module if name in ("", "default", "=") else name
        case _:
            return getattr(node, "name", "")


def access_in(nodes: Nodes, expr: Expr) -> e.Attribute | None:
    """The `receiver.name` that an expression is. In some languages that is the last of several things it may mean."""
    node = nodes.get(expr)
    node = nodes.get(node.options[-1]) if type(node) is e.First else node
    return node if type(node) is e.Attribute else None


def entries_of(evaluator: Evaluator, file: File, expr: Expr, name: str) -> Iterator[Written]:
    """What the objects that an expression may be have under a key, where they are written out."""
    for made in (each.declaration for each in evaluator.evaluate(file, expr) if type(each) is Instance):
        if made.traits & Trait.ANONYMOUS and (value := evaluator.view.member(made.file, made.qualified_name, name)):
            yield made.file, value


def held_by(evaluator: Evaluator, file: File, expr: Expr) -> list[Written]:
    """What is assigned to the variables and fields that a name means."""
    named = [each for each in evaluator.lookup(file, expr) if type(each) is Declaration]
    found = [
        (each.file, evaluator.view.written_value(each)) for each in named if each.kind in VALUES and each.is_symbol
    ]
    if not named and (access := access_in(file.nodes, expr)):
        found += entries_of(evaluator, file, access.of, access.name)
    return found


def makings(evaluator: Evaluator, file: File, expr: Expr, depth: int = 6) -> Iterator[tuple[File, e.Call]]:
    """The calls that a value may come from, through variables, the project's functions and chains of methods."""
    parts: list[Written] = []
    match node := file.nodes.get(expr):
        case e.Call(callee):
            yield file, node
            functions = (
                each for each in evaluator.lookup(file, callee) if type(each) is Declaration and each.is_symbol
            )
            parts += [(each.file, evaluator.view.written_value(each)) for each in functions]
            parts += [(file, access.of)] if (access := access_in(file.nodes, callee)) else []
        case e.Union(options):
            parts += [(file, each) for each in options]
        case e.Fallback(preferred, otherwise):
            parts += [(file, preferred), (file, otherwise)]
        case e.Element(of) | e.Provided(_, "", of):
            parts.append((file, of))
        case _ if isinstance(node, NAMES):
            parts += held_by(evaluator, file, expr)
    for home, part in parts if depth else ():
        yield from makings(evaluator, home, part, depth - 1)
