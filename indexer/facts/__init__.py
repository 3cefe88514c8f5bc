"""What one file says, in no language's own terms. Facts depend on the file's bytes, and on how tests are named."""

from .definitions import (
    MODULE,
    NAMESPACE,
    WHOLE_MODULE,
    WRAPPER,
    WRITTEN_VALUE,
    Definition,
    Place,
    Point,
    Trait,
    Visibility,
)
from .files import FileFacts, decode_facts, decode_outline, decode_part, encode_facts
from .references import Mention, Reference
from .signatures import ANY_TYPE, Parameter, ParameterKind, Receiver, Result, Signature

__all__ = [
    "ANY_TYPE",
    "MODULE",
    "NAMESPACE",
    "WHOLE_MODULE",
    "WRAPPER",
    "WRITTEN_VALUE",
    "Definition",
    "FileFacts",
    "Mention",
    "Parameter",
    "ParameterKind",
    "Place",
    "Point",
    "Receiver",
    "Reference",
    "Result",
    "Signature",
    "Trait",
    "Visibility",
    "decode_facts",
    "decode_outline",
    "decode_part",
    "encode_facts",
]
