"""`macro_rules!`, and the items that are written among a macro's tokens."""

import itertools
import re
from collections.abc import Iterator, Sequence

from tree_sitter import Node

from ....graph.model import Kind
from ...facts import Parameter, ParameterKind, Trait, Visibility
from ...facts.builder import Draft
from ...facts.expressions import NOTHING, UNKNOWN, Expr, InstanceOf, Provided
from ..base.parsing import blanked
from ..base.trees import children, field, point, rows
from .expressions import any_of
from .formatting import split
from .lowering import RustLowering
from .macros import read_macro_call, reparsed
from .names import item_holders, name_of
from .tokens import MACROS, opening, scan
from .vocabulary import FRAGMENT, fragment_key, macro_key

_DECLARES = re.compile(rb"\b(?:fn|struct|enum|trait|impl|mod|static|type|macro_rules)\b|\bconst\s+[$\w]+\s*:")
_FRAGMENT = re.compile(r"\s*(\$\w+)\s*:\s*(\w+)\s*")
_MOST_RULES = 8
_MEMBERS = ("function_item", "const_item")
_KINDS = {"struct": Kind.CLASS, "enum": Kind.ENUM}


def on_macro_definition(low: RustLowering, node: Node) -> None:
    name = field(node, "name") or node
    draft = low.define_at(name, Kind.FUNCTION, node)
    draft.signature = f"{draft.name}!"
    draft.parameters.append(Parameter("_", ParameterKind.REST, True))
    draft.traits |= low.source.traits & Trait.TEST_CODE | (Trait.TEST_CODE if low.attributes.is_for_tests else 0)
    draft.traits |= Trait.MACRO
    draft.set_visibility(Visibility.PUBLIC if low.attributes.has("macro_export") else Visibility.PRIVATE, None)
    low.add_member(item_holders(low)[0].qualified_name, macro_key(draft.name), draft.expr)
    if not draft.traits & Trait.LOCAL:
        low.share(MACROS, draft.name, draft.expr)
    if b"test]" in low.code[node.start_byte : node.end_byte]:
        low.test_makers.add(draft.name)
    rules = [(each.named_children[0], right) for each in children(node) if (right := field(each, "right"))]
    if len(rules) == 1:
        low.expansions[draft.name] = rules[0][1]
    with low.inside(source=draft):
        for _, expansion in rules:
            scan(low, expansion.children)
        draft.declared = any_of(low, [_value_of_rule(low, draft, *each) for each in rules[:_MOST_RULES]])


def _value_of_rule(low: RustLowering, macro: Draft, pattern: Node, expansion: Node) -> Expr:
    """It is read as a block without its repetitions. That miscounts arguments, so its uses are not kept."""
    if expansion.child_count <= 2 or _DECLARES.search(low.code, *expansion.byte_range):
        return UNKNOWN
    block, known = _as_block(low, expansion), len(low.facts.references)
    with low.inside(low.function_scope(macro, low.scope)):
        written = map(_FRAGMENT.fullmatch, low.text(pattern)[1:-1].replace("$(,)?", "").split(","))
        for position, match in enumerate(itertools.takewhile(bool, written)):
            if match and match[2] in ("expr", "ident", "literal", "tt"):
                value = low.scope.declare(match[1]).value = low.expr(Provided(FRAGMENT, str(position)))
                low.members(macro.qualified_name)[fragment_key(position)] = value
        value = low.visit(block)
    del low.facts.references[known:]
    return UNKNOWN if value == NOTHING else value


def _as_block(low: RustLowering, expansion: Node) -> Node | None:
    patches = {each.start_byte: blanked(low.code[slice(*each.byte_range)]) for each in _repetitions(expansion)}
    patches |= {expansion.start_byte: b"{", expansion.end_byte - 1: b"}"}
    return reparsed(low, expansion, expansion, patches=patches)


def _write_members(low: RustLowering, macro: str) -> None:
    """Those that a macro of this file writes into an impl under names of its own. They stand in the macro's body."""
    expansion = low.expansions.get(macro)
    items = children(_as_block(low, expansion)) if expansion else []
    named = [each for each in items if (name := field(each, "name")) and name.type != "metavariable"]
    low.read_items([each for each in named if each.type in _MEMBERS])


def on_metavariable(low: RustLowering, node: Node) -> Expr:
    return variable.value if (variable := low.scope.find(low.text(node))) else UNKNOWN


def on_macro_invocation(low: RustLowering, node: Node) -> Expr:
    """`case!(name, ...)` is a test of that name, if the macro is known to write tests or is named so."""
    macro, tokens = low.text(node.named_children[0]), node.named_children[-1].children
    if low.scope.function is None and low.scope.type is not None:
        _write_members(low, macro)
    makes_tests = low.scope.function is None and (macro in low.test_makers or macro.endswith("test"))
    if not makes_tests or [each.type for each in tokens[1:3]] != ["identifier", ","]:
        return read_macro_call(low, node)
    test = low.define(name_of(low, tokens[1]), Kind.FUNCTION, point(tokens[1]), rows(node))
    test.traits |= Trait.TEST | Trait.TEST_CODE
    test.signature = f"{macro}!({test.name}, ...)"
    with low.inside(low.function_scope(test, low.scope), test):
        low.scope.declare(test.name).value = UNKNOWN
        return read_macro_call(low, node)


def declare_among(low: RustLowering, tokens: Sequence[Node]) -> None:
    """A type in a syntax of the macro's own, as in `bitflags!`. It has whatever members the macro gives it."""
    holder = item_holders(low)[0].qualified_name
    for at, (keyword, name) in enumerate(itertools.pairwise(tokens)):
        if keyword.type not in _KINDS or name.type != "identifier" or name_of(low, name) in low.members(holder):
            continue
        body = next((each for each in tokens[at:] if opening(each) == "{" or each.type == ";"), name)
        draft = low.define(name_of(low, name), _KINDS[keyword.type], point(name), (rows(name)[0], rows(body)[1]))
        draft.signature, draft.bases = draft.name, [UNKNOWN]
        draft.traits |= low.source.traits & Trait.TEST_CODE
        low.add_member(holder, draft.name, draft.expr)
        for piece in split(body.children[1:-1]) if draft.kind == Kind.ENUM else ():
            if first := next((each for each in piece if each.type == "identifier"), None):
                _variant(low, draft, first)


def _variant(low: RustLowering, enum: Draft, name: Node) -> None:
    variant = low.define(name_of(low, name), Kind.FIELD, point(name), rows(name), enum.qualified_name)
    variant.owner, variant.signature = enum.qualified_name, variant.name
    variant.declared = low.expr(InstanceOf(enum.expr))
    low.add_member(enum.qualified_name, variant.name, variant.expr)


def _repetitions(tree: Node) -> Iterator[Node]:
    for each in tree.named_children:
        yield from [each] if each.type == "token_repetition" else _repetitions(each)
