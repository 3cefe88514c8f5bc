"""csharp."""

from ..server import Server

SERVER = Server("csharp", "", lambda root: None, lambda *_: [])
