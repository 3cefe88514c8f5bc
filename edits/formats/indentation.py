"""How the indentation of an edit maps to that of its file."""

from collections.abc import Callable, Iterable

# One level as an edit may write it, and as the file may.
_UNITS = [("", ""), *(pair for width in (4, 2, 8) for pair in ((" " * width, "\t"), ("\t", " " * width)))]
_UNITS += [("  ", "    "), ("    ", "  ")]


def indent_of(line: str) -> str:
    return line[: len(line) - len(line.lstrip(" \t"))]


def reindenter(quoted: Iterable[tuple[str, str]]) -> Callable[[str], str | None] | None:
    """From lines as an edit quotes them and as the file has them: the one shift or change of unit that explains all.

    The function gives None for a line that would have to start left of the margin.
    """
    indents = sorted({(indent_of(given), indent_of(actual)) for given, actual in quoted if actual.strip()})
    for unit in _UNITS:
        given, actual = (indents[0][0].replace(*unit), indents[0][1]) if indents else ("", "")
        surplus, lacking = given[: max(len(given) - len(actual), 0)], actual[: max(len(actual) - len(given), 0)]

        def shifted(
            line: str, unit: tuple[str, str] = unit, surplus: str = surplus, lacking: str = lacking
        ) -> str | None:
            indent = indent_of(line).replace(*unit)
            return lacking + indent[len(surplus) :] + line.lstrip(" \t") if indent.startswith(surplus) else None

        if all(shifted(given) == actual for given, actual in indents):
            return lambda line: shifted(line) if line.strip() else line
    return None
