"""A `.env` file, or an example of one. Only the names of its variables are kept."""

import re

from ..contracts.environment import set_variable
from ..facts import FileFacts
from ..facts.builder import FactsBuilder
from ..languages.base.page import Page

# A quoted value may span lines. An example lists what is optional in a comment, as `# PORT=80`.
_SETTING = re.compile(
    r"""(?m)^[ \t]*(?:\#[ \t]?(?=[A-Z_\d]+=))?(?:export[ \t]+)?(\w+)[ \t]*=[ \t]*(?:"(?:[^"\\]|\\.)*"|'[^']*')?"""
)


def read(name: str, text: str) -> FileFacts:
    page = Page(FactsBuilder(), text)
    for each in _SETTING.finditer(text):
        if each[1].isupper() or each[1].islower():  # the last line of a key in base64 is neither
            set_variable(page.builder, each[1], page.point(each.start(1)))
    return page.builder.finish()
