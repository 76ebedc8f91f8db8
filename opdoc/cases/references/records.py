"""The TFRecord file format."""

import struct

import google_crc32c


def _checksum(data: bytes) -> bytes:
    """CRC-32C, rotated and offset as TFRecord stores it."""
    crc = google_crc32c.value(data)
    return struct.pack("<I", ((crc >> 15 | crc << 17) + 0xA282EAD8) & 0xFFFFFFFF)


def tfrecord(*records: bytes) -> bytes:
    """Each record follows its length, and each of the two has its checksum after it."""
    parts = (part for record in records for part in (struct.pack("<Q", len(record)), record))
    return b"".join(part + _checksum(part) for part in parts)
