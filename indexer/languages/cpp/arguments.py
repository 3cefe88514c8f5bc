"""Finds the arguments of a call where they do not follow its name in the tree."""

import re

from tree_sitter import Node, Parser

from ..base.parsing import blanked
from ..base.trees import children, nodes_of
from .declarators import taken_apart
from .dialects import CPP

_AROUND_A_TYPE = ("qualified_identifier", "template_type", "type_descriptor")
_LISTS = ("argument_list", "initializer_list")
_CALL = re.compile(rb"\w+\s*(?=\()")
_BRACKET = re.compile(rb""""(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])+'|[()]""")


def distant_arguments(code: bytes, token: Node, offset: int) -> Node | None:
    if token.type == "preproc_arg" or token.child_count:  # or it was set aside
        return _in_text(code, offset)
    name = token
    while name.parent is not None and name.parent.type in _AROUND_A_TYPE:
        name = name.parent
    holder = name.parent
    if holder is None:
        return None
    if holder.type == "template_argument_list":  # `make_unique<Lock>(mutex)`
        while holder is not None and holder.type != "call_expression":
            holder = holder.parent
        return holder and holder.child_by_field_name("arguments")
    if holder.type in ("declaration", "field_declaration") and holder.child_by_field_name("type") == name:
        return _of_variable(holder)
    if holder.type == "parameter_declaration":  # `Lock lock(find(name))`, which the grammar takes for a prototype
        inner = holder.child_by_field_name("declarator")
        return inner and inner.child_by_field_name("parameters")
    following = name.next_named_sibling
    is_made = holder.type in ("compound_literal_expression", "new_expression", "field_initializer")
    return following if is_made and following is not None and following.type in _LISTS else None


def _of_variable(declaration: Node) -> Node | None:
    declarators = declaration.children_by_field_name("declarator")
    if len(declarators) != 1:
        return None
    declarator = taken_apart(declarators[0])
    if declarator.function is not None:
        return declarator.function.child_by_field_name("parameters")
    value = declarator.value or declaration.child_by_field_name("default_value")
    return value if value is not None and value.type in _LISTS else None


def _in_text(code: bytes, offset: int) -> Node | None:
    """The call is parsed on its own, in its place."""
    name, depth = _CALL.match(code, offset), 0
    for bracket in _BRACKET.finditer(code, name.end()) if name else ():
        depth += (bracket[0] == b"(") - (bracket[0] == b")")
        if not depth:
            call = code[offset : bracket.end()]
            # `#x` and `a##b` are each one argument.
            plain = re.sub(rb"\s*##\s*|#", lambda match: b"_" * len(match[0]), call)
            root = Parser(CPP.parsing.grammar).parse(blanked(code[:offset]) + plain + b";").root_node
            listed = next(nodes_of(root, "argument_list"), None)
            if listed is None or root.has_error or b"__VA_ARGS__" in call:
                return None
            # Where each has a line of its own, a new line would lack its backslash.
            rows = {listed.start_point[0], *(each.start_point[0] for each in children(listed))}
            return listed if len(rows) == 1 or len(rows) <= len(children(listed)) else None
    return None
