"""The protobuf messages that ops take and give as bytes, by their full names, such as "tensorflow.Example".

`python -m tools.make_protos` writes messages.binpb, which declares them. It is read when a case first needs it, so
make a message inside the case, and not as the module loads.
"""

from pathlib import Path
from typing import Any

from opdoc.registry.protos import Message, declared_class

DESCRIPTORS = Path(__file__).with_suffix(".binpb")


def serialized(name: str, text: str = "", /, **fields: Any) -> bytes:
    """A message from protobuf's text format, or from its fields, among which a dict stands for a message."""
    from google.protobuf import text_format

    message: Message = declared_class(DESCRIPTORS, name)(**fields)
    text_format.Merge(text, message)
    return bytes(message.SerializeToString(deterministic=True))


def parsed(name: str, data: bytes) -> Message:
    return declared_class(DESCRIPTORS, name).FromString(data)
