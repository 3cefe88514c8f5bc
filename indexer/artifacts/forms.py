"""What markup requests: the action of a form, and the addresses of htmx. A plain page is read for nothing else."""

import re

from ..channels.clients import request
from ..facts import FileFacts
from ..facts.builder import FactsBuilder
from ..facts.expressions import HOLE
from ..languages.base import html
from ..languages.base.page import Page

_MAY_REQUEST = re.compile(r"""(?i)(?:action|hx-(?:get|post|put|patch|delete))\s*=\s*["']?(?:@\{|~)?/""")
_HTMX = re.compile(r"(?:data-)?hx-(get|post|put|patch|delete)")
_COMPUTED = re.compile(r"\{\{.*?\}\}|\{%.*?%\}|__\$\{.*?\}__|\$?\{.*?\}|@[\w.]+|<%.*?%>")


def read(name: str, text: str) -> FileFacts:
    page = Page(FactsBuilder(), text)
    note_requests(page)
    return page.builder.finish()


def note_requests(page: Page) -> None:
    if not _MAY_REQUEST.search(page.text):
        return
    masked = re.sub(
        r"\{\{.*?\}\}|\{%.*?%\}|\{#.*?#\}", lambda each: "x" * len(each[0]), html.without_comments(page.text)
    )
    for element in html.elements(page.text, masked):
        attributes = {name.text.lower().removeprefix("th:"): value for name, value in element.attributes}
        asked = [(verb[1], value) for name, value in attributes.items() if (verb := _HTMX.fullmatch(name))]
        if element.tag.text.lower() == "form" and "action" in attributes:
            method = attributes["method"].text.lower() if "method" in attributes else "get"
            asked.append((method if method in ("get", "post") else "", attributes["action"]))
        for method, value in asked:
            address = re.sub(r"^@\{([^(]*).*\}$|^~", r"\1", value.text)  # as Thymeleaf and Razor write one
            if address.startswith("/"):
                url = page.builder.string(_COMPUTED.sub(HOLE, address))
                request(page.builder, method, url, page.point(value.offset), is_client=True, in_browser=True)
