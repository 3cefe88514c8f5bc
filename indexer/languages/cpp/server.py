"""clangd."""

from ..server import Server

CLANGD = Server("clangd", "", lambda root: None, lambda *_: [])
