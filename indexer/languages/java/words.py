"""The words of Java, and the names that its facts use for what has none."""

KEYWORDS = frozenset(
    """
    abstract assert boolean break byte case catch char class const continue default do double else enum extends false
    final finally float for goto if implements import instanceof int interface long native new null package private
    protected public return short static strictfp super switch synchronized this throw throws transient true try void
    volatile while _
    """.split()  # noqa: SIM905
)
OBJECT_METHODS = frozenset({"toString", "equals", "hashCode", "getClass", "clone", "wait", "notify", "notifyAll"})
TYPE_DECLARATIONS = tuple(f"{each}_declaration" for each in ("class", "interface", "enum", "record", "annotation_type"))
ANNOTATIONS = ("annotation", "marker_annotation")


def looks_like_type(name: str) -> bool:
    """By convention, `Name` and `T` are types, and `name` and `NAME` are not."""
    return name[:1].isupper() and (len(name) == 1 or not name.isupper())
