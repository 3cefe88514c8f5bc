"""A lowering is a class that holds the state, and parts: modules of functions that take it as `low`.

A function `on_<node type>` lowers that type, and returns its value if it is an expression. A node without one has its
children visited. Parts import each other one way. The way back is `low.visit`, or an abstract method of the class,
which a part fills with a function of the same name.
"""

from collections.abc import Callable
from types import ModuleType
from typing import cast

from tree_sitter import Node

from ...facts import FileFacts, Mention
from ...facts.expressions import AWAIT, NOTHING, SCALAR, Element, Expr
from .lowering import Lowering, ParsedCode
from .trees import only_child, point


def assemble(state: type[Lowering], *parts: ModuleType) -> Callable[[ParsedCode], FileFacts]:
    functions = {name: each for part in parts for name, each in vars(part).items()}
    handlers = {name.removeprefix("on_"): each for name, each in functions.items() if name.startswith("on_")}
    filled = {name: functions[name] for name in state.__abstractmethods__}
    return cast("type[Lowering]", type(state.__name__, (state,), {**filled, "handlers": handlers})).lower


# Handlers that most languages need


def skip(low: Lowering, node: Node) -> None:
    """For a node whose children name nothing."""


def scalar(low: Lowering, node: Node) -> Expr:
    return SCALAR


def null(low: Lowering, node: Node) -> Expr:
    return NOTHING


def transparent(low: Lowering, node: Node) -> Expr:
    return low.visit(only_child(node))


def variable_read(low: Lowering, node: Node) -> Expr:
    return low.read_name(low.text(node), point(node), Mention.READ)


def quoted_string(low: Lowering, node: Node) -> Expr:
    return low.spelled(low.text(node)[1:-1] if node.end_byte - node.start_byte < 400 else "", node)


def awaited(low: Lowering, node: Node) -> Expr:
    return low.expr(Element(low.visit(only_child(node)), AWAIT))


def nested_scope(low: Lowering, node: Node) -> None:
    with low.inside():
        low.visit_all(node.named_children)
