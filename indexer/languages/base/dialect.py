"""How the files of one suffix are read. Most languages have one dialect; TypeScript has TSX, JavaScript and more."""

import re
from collections.abc import Callable, Collection, Mapping

from msgspec import Struct, field

from ...facts import FileFacts
from .lowering import ParsedCode
from .parsing import Parsing


class TokenRules(Struct, frozen=True):
    """What tells a change of code from a change of its layout. The strings are node types."""

    imports: Collection[str]  # compared apart from the rest of the file
    # Those that formatters turn into each other. One that maps to "" adds nothing to its children.
    spellings: Mapping[str, str] = field(default_factory=lambda: {"parenthesized_expression": ""})
    punctuated: Collection[str] = ()  # only `,` and `;` say what a child is, as in `for (;; i++)`
    made_by_comma: Collection[str] = ()  # those of `punctuated` that `(a,)` is, and `(a)` is not
    enumerations: Collection[str] = ()  # their children get their values by counting
    directives: re.Pattern[bytes] | None = None  # matches the comments that a compiler or a test runner acts on


class Dialect(Struct, frozen=True):
    parsing: Parsing
    tokens: TokenRules
    lower: Callable[[ParsedCode], FileFacts]
