"""The reserved words."""

_SPECIFIERS = """
    const constexpr consteval constinit explicit extern friend inline mutable register restrict static thread_local
    typedef virtual volatile __inline __inline__ __restrict
"""
_OTHERS = """
    alignas alignof asm break case catch co_await co_return co_yield concept const_cast continue decltype default
    delete do dynamic_cast else false for goto if namespace new noexcept nullptr operator private protected public
    reinterpret_cast requires return sizeof static_assert static_cast switch template this throw true try typeid
    typename using while
"""

SPECIFIERS = frozenset(_SPECIFIERS.split())
PRIMITIVES = frozenset(
    {"auto", "bool", "char", "double", "float", "int", "long", "short", "signed", "unsigned", "void"}
)
TAGS = frozenset({"class", "enum", "struct", "union"})
OTHER_KEYWORDS = frozenset(_OTHERS.split())
KEYWORDS = SPECIFIERS | PRIMITIVES | TAGS | OTHER_KEYWORDS
