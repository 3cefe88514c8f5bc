"""Django's and Jinja's templates: what they extend and include, and the routes, filters and members that they use."""

from typing import NamedTuple

from ..channels import files, templates
from ..channels.route_names import use_name
from ..facts import FileFacts, Mention
from ..facts.builder import FactsBuilder
from ..facts.expressions import ITERATE, UNKNOWN, Element, Expr, Keyed, Provided
from ..languages.base.page import Page
from ..languages.python.frameworks.rendering import LIBRARY
from .forms import note_requests
from .jinja_expressions import Expressions
from .jinja_tokens import Tag, Token, is_of_another_engine, tags_in

_MUST_END = frozenset({"if", "for", "with", "block", "macro", "call", "filter", "autoescape", "spaceless"})
_NAME_NOTHING = frozenset({"block", "else", "empty", "csrf_token", "autoescape", "templatetag", "spaceless", "raw"})
_BUILT_IN = frozenset({"if", "elif", "trans", "translate", "static", "url", "do", "cycle", "firstof", "call", "filter"})


class _Open(NamedTuple):
    tag: Token
    variables: dict[str, Expr]  # as they were outside it


def read(name: str, text: str) -> FileFacts:
    builder = FactsBuilder()
    page = Page(builder, text)
    if not is_of_another_engine(text):
        _Template(page).read()
    note_requests(page)
    return builder.finish()


class _Template:
    def __init__(self, page: Page) -> None:
        self._page, self._builder = page, page.builder
        self._open: list[_Open] = []
        self._libraries: list[str] = []

    def read(self) -> None:
        tags, unread = tags_in(self._page.text)
        if unread:
            self._page.fail(*unread)
        for tag in tags:
            self._read(tag)
        for each in self._open[-1:]:
            self._page.fail(each.tag.offset, f"`{{% {each.tag.text} %}}` is not ended")
        templates.use_processors(self._builder)

    def _read(self, tag: Tag) -> None:
        words = Expressions(self._page, tag.tokens, self._libraries)
        name = words.take() if tag.is_block else None
        if name is None:
            words.all()
        elif name.text.startswith("end"):
            self._end(name)
        else:
            if name.text in _MUST_END:
                self._open.append(_Open(name, dict(self._page.variables)))
            _READERS.get(name.text, _Template._other)(self, name, words)

    def _end(self, tag: Token) -> None:
        if (name := tag.text.removeprefix("end")) not in _MUST_END:
            return
        if not self._open or self._open[-1].tag.text != name:
            self._page.fail(tag.offset, f"`{{% {tag.text} %}}` ends nothing")
        elif (ended := self._open.pop()).tag.text != "if":
            self._page.variables = ended.variables

    def _other(self, tag: Token, words: Expressions) -> None:
        if tag.text in _NAME_NOTHING:
            return
        function = UNKNOWN if tag.text in _BUILT_IN else words.use_helper("tag", tag)
        last = [each.text for each in words.rest()[-2:]]
        kept = last[1] if len(last) == 2 and last[0] == "as" else ""
        named = words.all()[1]
        if tag.text.startswith("blocktrans"):
            self._page.variables |= named
        elif kept:
            self._page.variables[kept] = templates.shown(self._builder, function) if function else UNKNOWN

    def _for(self, tag: Token, words: Expressions) -> None:
        names = []
        while (token := words.take()).text not in ("in", ""):
            names += [token.text] if token.type == "name" else []
        item = self._builder.expr(Element(words.value(), ITERATE))
        for position, name in enumerate(names):
            self._page.variables[name] = (
                item if len(names) == 1 else self._builder.expr(Element(item, ITERATE, position))
            )
        words.all()

    def _bind(self, tag: Token, words: Expressions) -> None:
        self._page.variables |= words.all()[1]

    def _macro(self, tag: Token, words: Expressions) -> None:
        self._page.variables |= {each.text: UNKNOWN for each in words.rest()[1:] if each.type == "name"}

    def _load(self, tag: Token, words: Expressions) -> None:
        names = [each for each in words.rest() if each.type == "name"]
        chosen = next((at for at, each in enumerate(names) if each.text == "from"), -1)
        for each in names[: max(chosen, 0)]:
            words.use_helper("filter", each)
            words.use_helper("tag", each)
        for each in names[chosen + 1 :]:
            self._libraries.append(each.text)
            library = self._builder.expr(Provided(LIBRARY, each.text))
            self._builder.refer(Mention.LINK, library, self._page.point(each.offset))

    def _url(self, tag: Token, words: Expressions) -> None:
        if (name := words.peek()).type == "string":
            use_name(self._builder, name.text[1:-1], self._page.point(name.offset + 1))
        self._other(tag, words)

    def _include(self, tag: Token, words: Expressions) -> None:
        """The other template gets the variables of this one."""
        at, rest = self._page.point(words.peek().offset + 1), {each.text for each in words.rest()}
        name = self._builder.text_of(words.value()) or ""
        (files.mention if "ignore" in rest else files.require)(self._builder, name, at)
        if tag.text in ("import", "from"):
            self._page.variables |= {each.text: UNKNOWN for each in words.rest() if each.type == "name"}
            return
        values, named = words.all()
        for other in filter(None, map(self._builder.text_of, values)):  # as in `"a.html" if wide else "b.html"`
            files.mention(self._builder, other, at)
        own = () if "only" in rest else (templates.own_context(self._builder),)
        entries = named if "only" in rest else self._page.variables | named
        templates.give(self._builder, name, self._builder.expr(Keyed(UNKNOWN, tuple(entries.items()), own)))


_READERS = {
    **dict.fromkeys(("extends", "include", "import", "from"), _Template._include),
    **dict.fromkeys(("with", "set"), _Template._bind),
    "for": _Template._for,
    "macro": _Template._macro,
    "load": _Template._load,
    "url": _Template._url,
}
