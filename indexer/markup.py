"""Reads the XML of build files, as far as it can be read: one may be half edited, or use HTML's entities."""

from lxml import etree

Element = etree._Element  # pyright: ignore[reportPrivateUsage]


def parse_xml(text: str) -> Element:
    """The root, without comments and namespaces. No entity is expanded, and nothing is fetched."""
    parser = etree.XMLParser(recover=True, resolve_entities=False, remove_comments=True, encoding="utf-8")
    root = etree.fromstring(text.lstrip().encode(errors="replace") or b"<empty/>", parser)
    for each in () if root is None else root.iter("{*}*"):
        each.tag = each.tag.rpartition("}")[2].rpartition(":")[2]
    return etree.Element("empty") if root is None else root


def texts(element: Element, path: str) -> list[str]:
    return [each.text.strip() for each in element.iterfind(path) if each.text]
