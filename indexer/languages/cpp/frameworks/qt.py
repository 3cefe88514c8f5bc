"""Qt: the words that only moc reads, and the slots that a signal runs."""

import re
from collections.abc import Iterator, Sequence

from ....facts.expressions import Expr

_USES_QT = re.compile(rb"Q_[A-Z]{4}|<Q[A-Zt]|\bemit \w+\(")
_SIGNALS = re.compile(rb"(?:signals|Q_SIGNALS)(?=\s*:(?!:))")
_OF_MOC = re.compile(
    rb"(?m)^[ \t]*(?P<label>(?:(?:public|protected)\s+)?)(?P<signals>" + _SIGNALS.pattern + rb")"
    rb"|(?:(?<=public)|(?<=private)|(?<=protected))\s+(?:slots|Q_SLOTS)(?=\s*:)"
    rb"|\b(?:emit|Q_EMIT)(?=[ \t]+\w+\s*(?:\(|->|\.|::))"
    rb"|\bQ_(?:OBJECT|GADGET|INVOKABLE|SIGNAL|SLOT)\b"
)


def plain_words(code: bytes) -> Iterator[tuple[int, bytes]]:
    """What Qt's own macros put in the place of each, at the same length, with its offset."""
    for each in _OF_MOC.finditer(code) if _USES_QT.search(code) else ():
        start = each.start("label") if each["signals"] else each.start()
        yield start, (b"public" if each["signals"] else b"").ljust(each.end() - start)


def declares_signals(written: bytes, label: int) -> bool:
    """Moc defines those, so the declaration is all that there is."""
    return bool(_SIGNALS.match(written, label))


def connection(name: str, arguments: Sequence[Expr]) -> tuple[Expr, Expr] | None:
    """The signal and the slot of `connect(sender, signal, receiver, slot)`, in which the receiver may be left out."""
    return (arguments[1], arguments[min(len(arguments), 4) - 1]) if name == "connect" and len(arguments) > 2 else None
