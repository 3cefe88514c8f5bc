"""Parses a `.proto` file of any edition. protoc must be given every import, and those are often elsewhere."""

import re
from dataclasses import dataclass, field
from typing import NamedTuple

LAST_NUMBER = 536_870_911
_TOKEN = re.compile(
    r"""(?s)\s+|//[^\n]*|/\*.*?\*/|("(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*'|[-+]?[\w.]+(?:(?<=\d[eE])[-+]\d+)?|.)"""
)
_NAME = re.compile(r"\.?[A-Za-z_][\w.]*")
_LABELS = ("optional", "required", "repeated")
_DEEPEST = 100


class Word(NamedTuple):
    text: str
    offset: int


Options = list[tuple[str, str]]
"""Each value under its whole path, as `google.api.http.get`."""


@dataclass
class Field:
    """Or the value of an enum, which has no type."""

    name: Word
    number: int
    type: Word | None = None
    label: str = ""
    key: str = ""  # the type of a map's keys
    oneof: str = ""
    options: Options = field(default_factory=list)


@dataclass
class Rpc:
    name: Word
    request: Word
    response: Word
    streams: tuple[bool, bool]  # the client, and the server
    options: Options
    end: int


@dataclass
class Block:
    """A file, a message, an enum or a service. A file's name is its package."""

    keyword: str
    name: Word
    fields: list[Field] = field(default_factory=list)
    rpcs: list[Rpc] = field(default_factory=list)
    blocks: list["Block"] = field(default_factory=list)
    reserved: list[range] = field(default_factory=list)
    reserved_names: list[str] = field(default_factory=list)
    options: Options = field(default_factory=list)
    end: int = 0


class Malformed(Exception):
    def __init__(self, word: Word, expected: str) -> None:
        super().__init__(f"expected {expected}, not " + (f"`{word.text[:30]}`" if word.text else "the end of the file"))
        self.offset = word.offset


def parse(text: str) -> Block:
    words = [Word(each[1], each.start()) for each in _TOKEN.finditer(text) if each[1]]
    return _Parser([*words, *[Word("", len(text.rstrip()))] * 4]).file()


class _Parser:
    def __init__(self, words: list[Word]) -> None:
        self._words, self._at, self._depth = words, 0, 0

    def _peek(self, ahead: int = 0) -> str:
        return self._words[self._at + ahead].text

    def _take(self) -> Word:
        if not self._peek():
            raise Malformed(self._words[self._at], "more")
        self._at += 1
        return self._words[self._at - 1]

    def _takes(self, *texts: str) -> str:
        return self._take().text if self._peek() in texts else ""

    def _expect(self, text: str) -> Word:
        if self._peek() != text:
            raise Malformed(self._words[self._at], f"`{text}`")
        return self._take()

    def _name(self) -> Word:
        if not _NAME.fullmatch(self._peek()):
            raise Malformed(self._words[self._at], "a name")
        return self._take()

    def _number(self) -> int:
        word = self._take()
        try:
            return LAST_NUMBER if word.text == "max" else int(word.text, 8 if re.fullmatch(r"-?0\d+", word.text) else 0)
        except ValueError:
            raise Malformed(word, "a number") from None

    def _descend(self) -> None:
        self._depth += 1
        if self._depth > _DEEPEST:
            raise Malformed(self._words[self._at], f"at most {_DEEPEST} levels")

    def file(self) -> Block:
        whole = Block("file", Word("", 0))
        while self._peek():
            if self._takes("package"):
                whole.name = self._name()
                self._expect(";")
            elif self._takes("syntax", "edition", "import"):
                self._takes("=", "public", "weak", "option")
                self._value("")
                self._expect(";")
            elif not self._declaration(whole):
                raise Malformed(self._words[self._at], "a declaration")
        return whole

    def _declaration(self, block: Block) -> bool:
        """One that is no field. A keyword may also be the name of a field's type, or of an enum's value."""
        if self._peek() in ("export", "local") and self._peek(1) in ("message", "enum") and self._peek(3) == "{":
            self._take()
        if self._peek() in ("message", "enum", "service", "extend") and self._peek(2) == "{":
            inner = self._block(self._take().text, self._name())
            block.blocks += [inner] if inner.keyword != "extend" else []
        elif self._peek() == "option" and self._peek(1) != "=":
            self._take()
            block.options += self._option()
            self._expect(";")
        else:
            return bool(self._takes(";"))
        return True

    def _block(self, keyword: str, name: Word) -> Block:
        block = Block(keyword, name)
        self._body(block, "")
        return block

    def _body(self, block: Block, oneof: str) -> None:
        self._expect("{")
        self._descend()
        while self._peek() != "}":
            if self._declaration(block):
                continue
            if block.keyword == "service":
                block.rpcs.append(self._rpc())
            elif self._peek() in ("reserved", "extensions") and "=" not in (self._peek(1), self._peek(2)):
                self._ranges(block if self._take().text == "reserved" else Block("", block.name))
            elif self._peek() == "oneof" and self._peek(2) == "{":
                self._take()
                self._body(block, self._name().text)
            else:
                self._field(block, oneof)
        block.end, self._depth = self._take().offset, self._depth - 1

    def _ranges(self, block: Block) -> None:
        while True:
            if self._peek().lstrip("-")[:1].isdigit():
                first = self._number()
                block.reserved.append(range(first, (self._number() if self._takes("to") else first) + 1))
            else:
                block.reserved_names.append(self._take().text.strip("\"'"))
            if not self._takes(","):
                break
        self._listed_options()
        self._expect(";")

    def _field(self, block: Block, oneof: str) -> None:
        label, key, written = "", "", None
        if block.keyword != "enum":
            label = self._takes(*_LABELS) if self._peek(2) != "=" else ""
            if self._peek() == "map" and self._peek(1) == "<":
                self._at += 2
                key = self._name().text
                self._expect(",")
            written = self._name()
            if key:
                self._expect(">")
        name = self._name()
        self._expect("=")
        found = Field(name, self._number(), written, label, key, oneof, self._listed_options())
        if written and written.text == "group" and self._peek() == "{":
            block.blocks.append(self._block("message", name))
            found.type, found.name = name, name._replace(text=name.text.lower())
        else:
            self._expect(";")
        block.fields.append(found)

    def _rpc(self) -> Rpc:
        self._expect("rpc")
        name, (is_sent_as_stream, request) = self._name(), self._message()
        self._expect("returns")
        (is_stream, response), body = self._message(), Block("rpc", name)
        if self._peek() == "{":
            self._body(body, "")
        else:
            body.end = self._expect(";").offset
        return Rpc(name, request, response, (is_sent_as_stream, is_stream), body.options, body.end)

    def _message(self) -> tuple[bool, Word]:
        self._expect("(")
        found = self._peek(1) != ")" and bool(self._takes("stream")), self._name()
        self._expect(")")
        return found

    def _listed_options(self) -> Options:
        found: Options = []
        if self._takes("["):
            found += self._option()
            while self._takes(","):
                found += self._option()
            self._expect("]")
        return found

    def _option(self) -> Options:
        name = ""
        while self._peek() != "=":
            if self._peek() in (";", "{", "}", "]"):
                raise Malformed(self._words[self._at], "`=`")
            name += self._take().text.strip("()")
        self._take()
        return self._value(name)

    def _value(self, path: str) -> Options:
        """A constant, or a message in the text format."""
        closing = {"{": "}", "<": ">", "[": "]"}.get(self._peek())
        if closing is None:
            text = self._take().text
            while text[-1] in "\"'" and self._peek()[:1] in ('"', "'"):
                text = text[:-1] + self._take().text[1:]
            return [(path, text.strip("\"'"))]
        self._take()
        self._descend()
        found: Options = []
        while not self._takes(closing):
            if closing == "]":
                found += self._value(path)
            else:
                key = self._take().text
                while key.startswith("[") and not key.endswith("]"):  # an extension
                    key += self._take().text
                self._takes(":")
                found += self._value(f"{path}.{key}")
            self._takes(",", ";")
        self._depth -= 1
        return found
