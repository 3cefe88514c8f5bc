"""`os.environ["NAME"]`. The functions that read a variable are alike in all languages, and are found for all."""

from ....contracts.environment import read_variable
from ....facts.builder import FactsBuilder, Literal
from ....facts.expressions import Expr
from ...base.framework import Framework


def _on_key(builder: FactsBuilder, container: Expr, key: Literal, stored: Expr) -> None:
    if not stored and builder.dotted(container) == "os.environ":
        read_variable(builder, builder.string(key.text), key.at, is_required=True)


FRAMEWORK = Framework(on_key={"environ": _on_key})
