"""rust-analyzer."""

from ..server import Server

RUST_ANALYZER = Server("rust-analyzer", "", lambda root: None, lambda *_: [])
