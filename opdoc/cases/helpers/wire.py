"""Protocol buffers' wire format, for the few small messages that cases pass as bytes."""

from collections.abc import Iterable, Mapping

Field = int | bytes | Iterable[int | bytes]


def varint(number: int) -> bytes:
    groups = [number >> shift & 0x7F for shift in range(0, number.bit_length() or 1, 7)]
    return bytes([*(group | 0x80 for group in groups[:-1]), groups[-1]])


def message(fields: Mapping[int, Field]) -> bytes:
    """A message from its fields by number. Bytes are a string, a message or packed numbers; a list repeats a field."""
    return b"".join(
        varint(number << 3) + varint(item)
        if isinstance(item, int)
        else varint(number << 3 | 2) + varint(len(item)) + item
        for number, value in fields.items()
        for item in ([value] if isinstance(value, int | bytes) else value)
    )
