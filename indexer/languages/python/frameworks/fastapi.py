"""FastAPI's `Depends`. Its routes are declared as Flask's are."""

from ....facts import Mention
from ....facts.builder import FactsBuilder
from ....facts.expressions import Expr, Provided
from ....resolver.evaluator import Evaluator
from ....resolver.values import Function, Items
from ....resolver.view import File
from ...base.framework import CallSite, Framework, argument
from ..fixtures import handed_over


def _depends(builder: FactsBuilder, site: CallSite) -> Expr | None:
    if not site.call.arguments:
        return None
    dependency = argument(site.call, 0)
    builder.refer(Mention.IMPLICIT, dependency, site.points[0])
    return builder.expr(Provided("dependency", "", dependency))


def _dependency(evaluator: Evaluator, file: File, node: Provided) -> Items:
    results: Items = ()
    for each in evaluator.evaluate(file, node.context):
        results += (
            handed_over(evaluator, each.declaration)
            if type(each) is Function
            else evaluator.calls.result((each,), file)
        )
    return results


FRAMEWORK = Framework(on_call=dict.fromkeys(("Depends", "Security"), _depends), providers={"dependency": _dependency})
