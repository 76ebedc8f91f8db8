"""Image files, written and read by other libraries than TensorFlow. Pixels are [height, width, channels].

Those libraries are imported on first use, since every command that shows an example loads all the cases.
"""

import io
from typing import Any

import numpy as np

from opdoc.cases.kit import Array


def png(pixels: Array) -> bytes:
    from png import from_array  # Pillow has no colour of 16 bits.

    height, _, channels = pixels.shape
    mode = ("L", "LA", "RGB", "RGBA")[channels - 1]
    file = io.BytesIO()
    from_array(pixels.reshape(height, -1).tolist(), f"{mode};{8 * pixels.itemsize}").write(file)
    return file.getvalue()


def png_pixels(file: bytes) -> Array:
    from png import Reader

    width, height, rows, _ = Reader(bytes=file).asDirect()
    return np.array(list(rows)).reshape(height, width, -1)


def bmp(pixels: Array) -> bytes:
    return _saved("BMP", pixels)


def gif(*frames: Array) -> bytes:
    return _saved("GIF", *frames, save_all=True)


def webp(pixels: Array) -> bytes:
    return _saved("WEBP", pixels, lossless=True)


def grey_jpeg(pixels: Array) -> bytes:
    """It loses nothing if each block of 8 by 8 pixels is of one shade."""
    return jpeg(pixels, quality=100, optimize=True)


def jpeg(pixels: Array, **options: Any) -> bytes:
    return _saved("JPEG", pixels[..., 0] if pixels.shape[-1] == 1 else pixels, **options)


def jpeg_pixels(file: bytes, channels: int = 0, ratio: int = 1) -> Array:
    """`ratio` times smaller than they were stored."""
    picture = opened(file)
    mode = {1: "L", 3: "RGB"}.get(channels, picture.mode)
    picture.draft(mode, (picture.width // ratio, picture.height // ratio))
    return np.atleast_3d(np.asarray(picture.convert(mode), int))


def opened(file: bytes) -> Any:
    """Pillow's view of a file, which has what its header says."""
    from PIL import Image

    return Image.open(io.BytesIO(file))


def _saved(file_format: str, *frames: Array, **options: Any) -> bytes:
    from PIL import Image

    first, *others = map(Image.fromarray, frames)
    file = io.BytesIO()
    first.save(file, file_format, append_images=others, **options)
    return file.getvalue()
