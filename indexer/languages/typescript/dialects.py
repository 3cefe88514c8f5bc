"""How the files of TypeScript, TSX, JavaScript, Vue and Svelte are parsed, compared and lowered."""

import re

import tree_sitter_javascript
import tree_sitter_typescript
from msgspec.structs import replace
from tree_sitter import Language as Grammar

from ..base.dialect import Dialect, TokenRules
from ..base.parsing import Parsing
from ..base.parts import assemble
from . import declarations, expressions, functions, members, statements, types
from .components import SVELTE_EXPRESSIONS, VUE_EXPRESSIONS, code_in_component
from .lowering import JavaScriptLowering, TypeScriptLowering

# The grammar needs a semicolon before a call signature that starts with `<`, and lacks `export type *` and variance.
_GENERIC_SIGNATURE = re.compile(
    rb"""( (?:[\w\])}'"`] | [^=]>) [ \t]* (?://.*)? \n         # the end of the member before
           (?: \s* (?://.* | /\*(?:[^*]|\*(?!/))*\*/) \n )* \s* )  # comments
         [ \t] (?= < (?:\n | \w+ (?:\ extends | , | >\( | \ = | \ \w+\ extends)) )""",
    re.VERBOSE,
)
# The grammar reads `f<typeof import("x")>(y)` as two comparisons. With a union's leading bar it reads a call.
_TYPE_OF_MODULE = re.compile(rb"(<[\s(]*)typeof(?=\s+import\s*\()")
_AMPERSAND_IN_MARKUP = re.compile(rb"""="[^"\n]*"|(?<![= ])>[^<>{}=;()]*<""")
_UNKNOWN_WORDS = re.compile(
    rb"(?<=export )type(?= \*)|(?:(?<=<)|(?<=, )|(?<=  ))(?:in out|in|out)(?= [A-Z]\w*(?:[,>]| extends| =))"
)
_DIRECTIVES = re.compile(
    rb"""\A\#!.* | ///[ \t]*<reference.* | @ts-(?:expect-error|ignore|nocheck|check) | @vite-ignore | [@\#]__PURE__
       | (?:@jsx\w*|@(?:jest|vitest)-environment[\w-]*|\bwebpack[A-Z]\w+:)[ \t](?:(?!\*/).)*""",
    re.VERBOSE,
)
_TRANSPARENT = ("parenthesized_expression", "parenthesized_type", "formal_parameters", "required_parameter")


def _mask(code: bytes) -> bytes:
    return _TYPE_OF_MODULE.sub(rb"\1|     ", code)


def _respell(code: bytes) -> bytes:
    return _UNKNOWN_WORDS.sub(lambda match: b" " * len(match[0]), _GENERIC_SIGNATURE.sub(rb"\1;", code))


def _respell_jsx(code: bytes) -> bytes:
    return _AMPERSAND_IN_MARKUP.sub(lambda match: match[0].replace(b"&", b"+"), _respell(code))


def _component(expressions: re.Pattern[bytes]) -> Dialect:
    parsing = replace(_PARSING, mask=lambda code: _mask(code_in_component(code, expressions, _PARSING.grammar)))
    return replace(JAVASCRIPT, parsing=parsing)


_PARSING = Parsing(
    Grammar(tree_sitter_typescript.language_typescript()),
    declaration_start=rb"(?:import|export|(?:async )?function|(?:abstract )?class|interface|type|const|let|var|enum)\b",
    mask=_mask,
    respell=_respell,
)
_JSX = replace(_PARSING, grammar=Grammar(tree_sitter_typescript.language_tsx()), respell=_respell_jsx)
_PARTS = types, expressions, functions, members, declarations, statements
_TOKENS = TokenRules(
    {"import_statement"},
    dict.fromkeys((*_TRANSPARENT, "union_type", "empty_statement"), ""),
    punctuated={"for_statement", "array", "array_pattern"},
    enumerations={"enum_body"},
    directives=_DIRECTIVES,
)

TYPESCRIPT = Dialect(_PARSING, _TOKENS, assemble(TypeScriptLowering, *_PARTS))
TSX = Dialect(_JSX, _TOKENS, assemble(TypeScriptLowering, *_PARTS))
JAVASCRIPT = Dialect(
    replace(_JSX, grammar=Grammar(tree_sitter_javascript.language())), _TOKENS, assemble(JavaScriptLowering, *_PARTS)
)
VUE, SVELTE = _component(VUE_EXPRESSIONS), _component(SVELTE_EXPRESSIONS)
DIALECTS = {".ts": TYPESCRIPT, ".tsx": TSX, ".vue": VUE, ".svelte": SVELTE}
DIALECTS |= dict.fromkeys((".js", ".jsx", ".mjs", ".cjs"), JAVASCRIPT)
