"""How Rust's files are parsed, compared and lowered."""

import re

import tree_sitter_rust
from tree_sitter import Language as Grammar

from ..base.dialect import Dialect, TokenRules
from ..base.parsing import Parsing
from ..base.parts import assemble
from . import (
    calls,
    conversions,
    declarations,
    definitions,
    doctests,
    expressions,
    impls,
    items,
    macros,
    names,
    patterns,
    tokens,
    types,
)
from .lowering import RustLowering

# The grammar takes no macro that is named like a built-in type, such as `str![...]`.
_TYPE_AS_MACRO = re.compile(rb"\b(?:str|char|bool|[iuf](?:8|16|32|64|128|size))!(?=\s*[(\[{])")
# A block of code in a doc comment is a test.
_DIRECTIVES = re.compile(
    rb"""^[ \t]*//[/!][ \t]*(?:```|~~~).*(?:\n[ \t]*//[/!](?![ \t]*(?:```|~~~)).*)*+(?:\n[ \t]*//[/!].*)?
       | ^[ \t]*/\*[*!](?:(?!```|\*/)[\s\S])*+```(?:(?!\*/)[\s\S])*+""",
    re.VERBOSE | re.MULTILINE,
)
_TUPLES = {"tuple_pattern", "token_tree"}

RUST = Dialect(
    Parsing(
        Grammar(tree_sitter_rust.language()),
        declaration_start=rb"(?:pub|fn|async|unsafe|struct|enum|trait|impl|type|const|static|mod|use|macro_rules)\b",
        respell=lambda code: _TYPE_AS_MACRO.sub(lambda match: match[0].capitalize(), code),
    ),
    TokenRules(
        {"use_declaration"},
        punctuated={*_TUPLES, "array_expression", "token_tree_pattern", "token_repetition", "token_repetition_pattern"},
        made_by_comma=_TUPLES,
        enumerations={"enum_variant_list"},
        directives=_DIRECTIVES,
    ),
    assemble(
        RustLowering,
        names,
        types,
        patterns,
        conversions,
        calls,
        expressions,
        tokens,
        macros,
        declarations,
        definitions,
        impls,
        doctests,
        items,
    ),
)
DIALECTS = {".rs": RUST}
