"""jdtls."""

from ..server import Server

JDTLS = Server("jdtls", "", lambda root: None, lambda *_: [])
