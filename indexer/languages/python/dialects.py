"""How Python's files and notebooks are parsed, compared and lowered."""

import re

import tree_sitter_python
from msgspec.structs import replace
from tree_sitter import Language as Grammar
from tree_sitter import Node

from ..base.dialect import Dialect, TokenRules
from ..base.parsing import Parsing, is_extra
from ..base.parts import assemble
from . import annotations, bindings, definitions, expressions, statements
from .lowering import PythonLowering
from .notebooks import code_in_notebook

# The interpreter, the encoding, a script's dependencies, and doctests with what they must print.
_DIRECTIVES = re.compile(
    rb"""\A\#!.* | \A(?:.*\n)?\#.*coding[:=].* | ^\#\ ///\ script\n(?:\#.*\n)*+
       | >>>\ .*(?:\n(?![ \t]*(?:$|["']{3})).*)*+""",
    re.VERBOSE | re.MULTILINE,
)
_SPELLINGS = {
    **dict.fromkeys(("parenthesized_expression", "argument_list", "string_start", "string_end"), ""),
    **dict.fromkeys(("expression_list", "pattern_list", "tuple_pattern"), "tuple"),
}
_TUPLES = {"subscript", "tuple_pattern", "case_clause"}


def _is_comment(node: Node) -> bool:
    is_docstring = node.type == "expression_statement" and [each.type for each in node.children] == ["string"]
    return is_docstring or is_extra(node)


PYTHON = Dialect(
    Parsing(
        Grammar(tree_sitter_python.language()),
        declaration_start=rb"(?:async def|def|class|import|from)\s|@\w",
        is_comment=_is_comment,
    ),
    TokenRules(
        {"import_statement", "import_from_statement", "future_import_statement"},
        _SPELLINGS,
        punctuated=_TUPLES,
        made_by_comma=_TUPLES,
        directives=_DIRECTIVES,
    ),
    assemble(PythonLowering, annotations, expressions, bindings, definitions, statements),
)
NOTEBOOK = replace(PYTHON, parsing=replace(PYTHON.parsing, strip_data=code_in_notebook))
DIALECTS = {".py": PYTHON, ".ipynb": NOTEBOOK}
