"""Files that hold one protobuf message, in binary or as text."""

import re
from pathlib import Path

from google.protobuf import message, text_format

from opdoc.errors import OpdocError
from opdoc.inputs import MEGABYTE, decode, read_bytes
from opdoc.registry.protos import Message, message_class

MAX_OP_LIST_BYTES = 64 * MEGABYTE

# The text format escapes control characters, and the binary one is full of them.
_CONTROL_BYTE = re.compile(rb"[\x00-\x08\x0e-\x1f]")


def read_message(path: Path, type_name: str, limit: int) -> Message:
    kind = f"{'an' if type_name[0] in 'AO' else 'a'} {type_name}"
    data = read_bytes(path, kind, limit)
    parsed = message_class(type_name)()
    try:
        if _CONTROL_BYTE.search(data):
            parsed.ParseFromString(data)
        else:
            text_format.Parse(decode(data, path), parsed)
    except text_format.ParseError as error:
        cause = re.sub(r"^\d+:\d+ : ", "", str(error))[:200]
        raise OpdocError(f"{path}:{error.GetLine() or 1}: not {kind}, or cut short: {cause}") from None
    except (message.DecodeError, RecursionError):
        raise OpdocError(f"{path}: not {kind}, or cut short. Check the path, or make the file again.") from None
    return parsed
