"""React's wrappers and hooks, which give back what they are given."""

from ....facts.builder import FactsBuilder
from ....facts.expressions import AWAIT, UNKNOWN, Call, Element, Expr, Tuple
from ...base.framework import CallSite, Framework, argument


def _value(builder: FactsBuilder, site: CallSite) -> Expr | None:
    if builder.dotted(site.call.callee).partition(".")[0] not in ("react", "preact/hooks", "preact/compat", "React"):
        return None
    given = next(iter(site.call.type_arguments), UNKNOWN)
    first = argument(site.call, 0)
    match site.name:
        case "useMemo":
            return given or builder.expr(Call(first))
        case "useState":
            return builder.expr(Tuple((given or first, UNKNOWN)))
        case "lazy":
            return builder.attribute(builder.expr(Element(builder.expr(Call(first)), AWAIT)), "default")
        case "createContext":
            return given or first
        case _:
            return first


FRAMEWORK = Framework(
    on_call=dict.fromkeys(
        ("memo", "forwardRef", "lazy", "useCallback", "useMemo", "useState", "createContext", "useContext"), _value
    )
)
