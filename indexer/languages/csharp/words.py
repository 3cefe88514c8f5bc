"""The words of the language."""

_KEYWORDS = """
    abstract as base bool break byte case catch char checked class const continue decimal default delegate do double
    else enum event explicit extern false finally fixed float for foreach goto if implicit in int interface internal is
    lock long namespace new null object operator out override params private protected public readonly ref return sbyte
    sealed short sizeof stackalloc static string struct switch this throw true try typeof uint ulong unchecked unsafe
    ushort using virtual void volatile while
"""
KEYWORDS = frozenset(_KEYWORDS.split())

PREDEFINED = {
    **{name: name.title() for name in ("byte", "char", "decimal", "double", "object", "string", "void")},
    "bool": "Boolean",
    "sbyte": "SByte",
    "short": "Int16",
    "ushort": "UInt16",
    "int": "Int32",
    "uint": "UInt32",
    "long": "Int64",
    "ulong": "UInt64",
    "nint": "IntPtr",
    "nuint": "UIntPtr",
    "float": "Single",
}
"""The prelude's type for each keyword."""
