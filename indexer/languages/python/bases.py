"""What a class is to a framework, by the names of its bases."""

from ...facts.expressions import Attribute, Declared, Expr, InstanceOf
from ...resolver.evaluator import Evaluator
from ...resolver.memo import STEP, memoized
from ...resolver.view import Declaration, File


@memoized(STEP)
def ancestor_names(evaluator: Evaluator, declaration: Declaration) -> tuple[str, ...]:
    """The last names that it and its ancestors write for their bases, those from outside the repository included."""
    types = evaluator.hierarchy.mro(declaration).types
    return tuple(dict.fromkeys(_last_name(each.file, base) for each in types for base in each.definition.bases))


def _last_name(file: File, expr: Expr) -> str:
    match file.nodes.get(expr):
        case InstanceOf(named):
            return _last_name(file, named)
        case Attribute(_, name) | Declared(name):
            return name.rpartition(".")[2]
        case node:
            return getattr(node, "name", "")
