"""The TFRecord file format, and reading fields out of serialized messages."""

import struct
from typing import Any

from google.protobuf import empty_pb2, unknown_fields


def _checksum(data: bytes) -> bytes:
    """CRC-32C, rotated and offset as TFRecord stores it."""
    crc = 0xFFFFFFFF
    for byte in data:
        crc ^= byte
        for _ in range(8):
            crc = crc >> 1 ^ 0x82F63B78 * (crc & 1)
    crc ^= 0xFFFFFFFF
    return struct.pack("<I", ((crc >> 15 | crc << 17) + 0xA282EAD8) & 0xFFFFFFFF)


def tfrecord(*records: bytes) -> bytes:
    parts = (part for record in records for part in (struct.pack("<Q", len(record)), record))
    return b"".join(part + _checksum(part) for part in parts)


_FIXED_WIDTH = {1: ("<Q", "<d"), 5: ("<I", "<f")}  # By wire type.


def fields(message: bytes, number: int, *deeper: int) -> list[Any]:
    """Every value at a path of field numbers. Fixed-width values are read as floating-point numbers."""
    found = []
    every_field: Any = unknown_fields.UnknownFieldSet(empty_pb2.Empty.FromString(message))
    for field in every_field:
        if field.field_number == number:
            value = field.data
            if formats := _FIXED_WIDTH.get(field.wire_type):
                (value,) = struct.unpack(formats[1], struct.pack(formats[0], value))
            found += fields(value, *deeper) if deeper else [value]
    return found
