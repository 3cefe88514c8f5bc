"""How names and members are found in Python."""

from ...resolver.rules import Rules
from .locator import PythonLocator

RULES = Rules(
    locator=PythonLocator,
    string_type="str",
    tuple_type="tuple",
    protocols={
        "iterate": ("__iter__", "__next__"),
        "async iterate": ("__aiter__", "__anext__"),
        "index": ("__getitem__",),
        "await": ("__awaited__",),
        "enter": ("__enter__",),
        "async enter": ("__aenter__",),
    },
    constructors=("__init__", "__new__"),
    call_method="__call__",
    descriptor_method="__get__",
    record_method="__post_init__",
    missing_method="__getattr__",
    setters=("setattr", "object.__setattr__"),
    private_prefix="_",
    submodules=True,
    prelude_modules=frozenset(
        {
            *("abc", "asyncio", "builtins", "collections", "collections.abc", "contextlib", "contextvars", "copy"),
            *("dataclasses", "enum", "functools", "itertools", "queue", "typing", "typing_extensions", "weakref"),
        }
    ),
    closed_modules=frozenset(
        {
            *(
                "base64",
                "csv",
                "datetime",
                "decimal",
                "gzip",
                "hashlib",
                "io",
                "math",
                "os",
                "os.path",
                "pathlib",
                "re",
            ),
            *("shutil", "socket", "sqlite3", "ssl", "subprocess", "tarfile", "tempfile", "time", "uuid", "zipfile"),
        }
    ),
)
