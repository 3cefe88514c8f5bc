"""Takes the C# out of a Razor view, as Razor's own compiler does, and keeps where each piece was written."""

import re
from collections import defaultdict
from typing import NamedTuple

_DIRECTIVE = re.compile(
    r"(model|using|inject|inherits|namespace|page|implements|layout|typeparam|attribute|rendermode|preservewhitespace"
    r"|(?:add|remove)TagHelper|tagHelperPrefix)(?:[ \t]+(?![(\s])([^\r\n]*?)[ \t;]*)?(?=\r?\n|\Z)"
)
_STATEMENT = re.compile(r"(?:if|for|foreach|while|switch|using|lock|try|do)\b")
_CONTINUED = re.compile(r"\s*(?:else\b|catch\b|finally\b)")
_SECTION = re.compile(r"(section\s+\w+|code|functions)\s*\{")
_NAME = re.compile(r"(?:await\s+)?[^\W\d]\w*")
_MEMBER = re.compile(r"[?!]?\.[^\W\d]\w*")
_NOT_CODE = re.compile(
    r"""//.*|/\*[\s\S]*?\*/|@\*[\s\S]*?\*@|\$?@\$?"(?:""|[^"])*"|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])'"""
)
_TAG = re.compile(r"<(/?)([A-Za-z][\w.:-]*)")
_IN_MARKUP = re.compile(r"[@<>{}\n]")
# Attributes whose value is code without an `@`. Some name a member of the model.
_OF_THE_MODEL = r"asp-(?:validation-)?for|(?<=\s)for"
_CODE_ATTRIBUTE = re.compile(rf"""\s(?:({_OF_THE_MODEL})|asp-items|model|@[\w:-]+)=(["'])([^@"'][^"]*?)\2""")
_VOID = frozenset({"br", "hr", "img", "input", "link", "meta"})
_CLOSING = {"(": ")", "[": "]", "{": "}"}


class Piece(NamedTuple):
    text: str
    offset: int | None = None  # None for what is added


class Unclosed(Exception):
    def __init__(self, offset: int) -> None:
        self.offset = offset


class RazorCode:
    def __init__(self, text: str) -> None:
        self._text = text
        self.directives: dict[str, list[Piece]] = defaultdict(list)
        self.statements: list[Piece] = []
        self.members: list[Piece] = []
        self._out = self.statements

    def read(self) -> None:
        """What was read before an `Unclosed` stays."""
        self._markup(0, "")

    def _markup(self, at: int, until: str) -> int:
        """To the end of the text, of a line, of a section's `}`, or of the element that starts here for `>`."""
        text, start, open_tags, tag = self._text, at, list[str](), None
        while found := _IN_MARKUP.search(text, at):
            at, mark = found.end(), found[0]
            if mark == "@":
                is_an_address = text[at - 2 : at - 1].isalnum() and text[at : at + 1].isalnum()
                at = at if is_an_address else self._transition(at)
            elif mark == "<" and (tag := _TAG.match(text, found.start())):
                self._attributes(tag)
            elif mark == ">" and tag:
                if tag[1]:
                    del open_tags[
                        len(open_tags) - 1 - open_tags[::-1].index(tag[2]) if tag[2] in open_tags else len(open_tags) :
                    ]
                elif text[at - 2] != "/" and tag[2].lower() not in _VOID:
                    open_tags.append(tag[2])
                tag = None
                if until == ">" and not open_tags:
                    return at
            elif mark == "{" and until == "}":
                at = self._markup(at, "}")
            elif mark == until != ">":
                return at
        if until in ("}", ">"):
            raise Unclosed(start)
        return len(text)

    def _attributes(self, tag: re.Match[str]) -> None:
        end = re.compile(r"""(?:"[^"]*"|[^">])*""").match(self._text, tag.end())
        for each in _CODE_ATTRIBUTE.finditer(self._text, tag.end(), end.end() if end else tag.end()):
            is_plain_html = each[0].lstrip().startswith(("for", "model")) and tag[2] != "partial"
            if not is_plain_html:
                self._write(each.start(3), each.end(3), "Model." if each[1] else "")

    def _transition(self, at: int) -> int:
        """From just after an `@`."""
        text = self._text
        if text.startswith("*", at):
            return end + 2 if (end := text.find("*@", at + 1)) >= 0 else len(text)
        if text.startswith("@", at):
            return at + 1
        if text.startswith(":", at):
            return self._markup(at + 1, "\n")
        if text.startswith("{", at):
            return self._code(at + 1)
        if text.startswith("(", at):
            return self._write(at, self._balanced(at))
        if directive := _DIRECTIVE.match(text, at):
            self.directives[directive[1]].append(Piece(directive[2] or "", max(directive.start(2), at)))
            return directive.end()
        if section := _SECTION.match(text, at):
            if section[1].startswith("section"):
                return self._markup(section.end(), "}")
            self._out = self.members
            at, self._out = self._code(section.end()), self.statements
            return at
        return self._statement(at) if _STATEMENT.match(text, at) else self._implicit(at)

    def _implicit(self, start: int) -> int:
        """`@Model.Items[0].Name`. A word before `=` is one of Blazor's attributes."""
        name = _NAME.match(self._text, start)
        if name is None or re.compile(r"[\w:-]*=[\"']").match(self._text, name.end()):
            return start
        at = name.end()
        while (member := _MEMBER.match(self._text, at)) or self._text[at : at + 1] in ("(", "["):
            at = member.end() if member else self._balanced(at)
        return self._write(start, at)

    def _write(self, start: int, end: int, prefix: str = "") -> int:
        self._out += [Piece(f"_ = {prefix}"), Piece(self._text[start:end], start), Piece(";\n")]
        return end

    def _statement(self, at: int) -> int:
        text = self._text
        while True:
            start = at
            while text[at : at + 1] != "{":
                if at >= len(text):
                    raise Unclosed(start)
                at = self._balanced(at) if text[at] == "(" else at + 1
            self._out.append(Piece(text[start : at + 1], start))
            try:
                at = self._code(at + 1)
            finally:
                self._out.append(Piece("} while (true);\n" if text.startswith("do", start) else "}\n"))
            if not _CONTINUED.match(text, at):
                return at

    def _code(self, at: int) -> int:
        """To the brace that closes it. Markup may stand wherever a statement may."""
        text, first, start, depth, last = self._text, at, at, 0, ";"
        while at < len(text):
            mark, skipped = text[at], _NOT_CODE.match(text, at)
            is_markup = last in ";{}:" and (mark == "@" or bool(_TAG.match(text, at)))
            if (is_markup and not skipped) or text.startswith("@*", at):
                self._out.append(Piece(text[start:at], start))
                start = at = self._transition(at + 1) if mark == "@" else self._markup(at, ">")
            elif mark == "}" and not depth:
                self._out += [Piece(text[start:at], start), Piece("\n")]
                return at + 1
            else:
                depth += (mark == "{") - (mark == "}")
                last = last if mark.isspace() or (skipped and mark == "/") else mark
                at = skipped.end() if skipped else at + 1
        raise Unclosed(first - 1)

    def _balanced(self, start: int) -> int:
        """The end of the brackets that open at an offset."""
        text, at, waiting = self._text, start, list[str]()
        while at < len(text):
            if skipped := _NOT_CODE.match(text, at):
                at = skipped.end()
                continue
            if text[at] in _CLOSING:
                waiting.append(_CLOSING[text[at]])
            elif text[at] == waiting[-1] and waiting.pop() and not waiting:
                return at + 1
            at += 1
        raise Unclosed(start)
