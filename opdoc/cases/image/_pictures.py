"""Tiny image files, written and read from their formats' specifications."""

import struct
import zlib
from collections.abc import Iterable

import numpy as np

from opdoc.cases.kit import Array

_PNG_SIGNATURE = b"\x89PNG\r\n\x1a\n"
_PNG_CHANNELS = {0: 1, 4: 2, 2: 3, 6: 4}  # By colour type.


def png(pixels: Array) -> bytes:
    height, width, channels = pixels.shape
    colour_type = next(kind for kind, count in _PNG_CHANNELS.items() if count == channels)
    header = struct.pack(">IIBB3x", width, height, 8 * pixels.itemsize, colour_type)
    rows = b"".join(b"\0" + row.astype(pixels.dtype.newbyteorder(">")).tobytes() for row in pixels)
    chunks = (b"IHDR" + header, b"IDAT" + zlib.compress(rows, level=0), b"IEND")
    return _PNG_SIGNATURE + b"".join(
        struct.pack(">I", len(chunk) - 4) + chunk + struct.pack(">I", zlib.crc32(chunk)) for chunk in chunks
    )


def png_pixels(file: bytes) -> Array:
    """Of a file that has one IDAT chunk and no palette."""
    width, height, depth, colour_type = struct.unpack_from(">IIBB", file, file.index(b"IHDR") + 4)
    data = zlib.decompressobj().decompress(file[file.index(b"IDAT") + 4 :])
    rows = np.frombuffer(data, np.uint8).reshape(height, -1).astype(int)
    filtered = rows[:, 1:].reshape(height, width, -1)
    plain = np.zeros((height + 1, width + 1, filtered.shape[2]), int)  # With a border of zeros above and to the left.
    for y, x, byte in np.ndindex(filtered.shape):
        left, up, corner = plain[y + 1, x, byte], plain[y, x + 1, byte], plain[y, x, byte]
        paeth = (left, up, corner)[np.argmin(np.abs([up - corner, left - corner, left + up - 2 * corner]))]
        plain[y + 1, x + 1, byte] = (filtered[y, x, byte] + (0, left, up, (left + up) // 2, paeth)[rows[y, 0]]) % 256
    samples = np.frombuffer(plain[1:, 1:].astype(np.uint8).tobytes(), f">u{depth // 8}")
    return samples.reshape(height, width, _PNG_CHANNELS[colour_type])


def bmp(pixels: Array) -> bytes:
    """Rows go from the bottom up, as blue, green and red, padded to four bytes."""
    height, width, _ = pixels.shape
    rows = b"".join(row[:, ::-1].tobytes() + bytes(width % 4) for row in pixels[::-1])
    return struct.pack("<2sI4xIIiiHH24x", b"BM", 54 + len(rows), 54, 40, width, height, 1, 24) + rows


def _bits(fields: Iterable[tuple[int, int]]) -> bytes:
    """Packs (value, width) pairs, least significant bit first."""
    bits = [value >> place & 1 for value, width in fields for place in range(width)]
    return np.packbits(bits, bitorder="little").tobytes()


def gif(palette: Array, frames: Array) -> bytes:
    """`frames` index four colours. Clearing the LZW table before each pixel leaves the pixels as their own codes."""
    _, height, width = frames.shape
    clear, end = 4, 5
    file = struct.pack("<6sHHB2x", b"GIF89a", width, height, 0x81) + palette.tobytes()
    for frame in frames:
        codes = [*(code for pixel in frame.flat for code in (clear, int(pixel))), end]
        data = _bits((code, 3) for code in codes)
        file += struct.pack("<c4xHHxBB", b",", width, height, 2, len(data)) + data + b"\0"
    return file + b";"


def webp(pixels: Array) -> bytes:
    """Lossless. Each of the four channels must take exactly two values, so that one bit chooses between them."""
    height, width, _ = pixels.shape
    ordered = pixels[..., [1, 0, 2, 3]].reshape(-1, 4)  # Green comes first.
    fields = [(0x2F, 8), (width - 1, 14), (height - 1, 14), (1, 1), (0, 6)]  # Alpha is used; no transforms or cache.
    for channel in ordered.T:
        fields += [(0b111, 3), *((int(value), 8) for value in np.unique(channel))]  # A simple code of two symbols.
    fields += [(0b0001, 4), *((int(bit), 1) for bit in (ordered == ordered.max(axis=0)).flat)]  # No distances.
    data = _bits(fields)
    data += bytes(len(data) % 2)
    return struct.pack("<4sI8sI", b"RIFF", 12 + len(data), b"WEBPVP8L", len(data)) + data


def jpeg(left: int, right: int) -> bytes:
    """Grey, 8 by 16: two flat blocks. The left one is 64 to 127 from mid-grey, and the right one as far from it."""

    def segment(marker: int, body: bytes) -> bytes:
        return struct.pack(">BBH", 0xFF, marker, len(body) + 2) + body

    # Each Huffman table has the one code 0: for a DC step of seven bits, and for the end of a block.
    tables = b"".join(bytes([table, 1, *[0] * 15, symbol]) for table, symbol in ((0x00, 7), (0x10, 0)))
    scan = "".join(f"0{step if step > 0 else step + 127:07b}0" for step in (left - 128, right - left)).ljust(24, "1")
    return b"".join(
        [
            b"\xff\xd8",
            segment(0xDB, bytes([0, *[8] * 64])),
            segment(0xC0, struct.pack(">BHHBBBx", 8, 8, 16, 1, 1, 0x11)),
            segment(0xC4, tables),
            segment(0xDA, bytes([1, 1, 0, 0, 63, 0])),
            int(scan, 2).to_bytes(3).replace(b"\xff", b"\xff\0"),
            b"\xff\xd9",
        ]
    )
