"""Decoding and encoding image files, on generated pictures. Other libraries write and read the files."""

from typing import Any

import numpy as np

from opdoc.cases.helpers import pictures
from opdoc.cases.kit import Accuracy, Array, OneOf, Partial, Size, Tensor, array, between, spec
from opdoc.model import DType

SIZES = dict.fromkeys("hw", Size(1, 67))


def _pixels(shape: str, dtype: str = "uint8") -> Tensor:
    return Tensor(shape, 0, np.iinfo(dtype).max, dtype=dtype)


def _file(contents: bytes) -> Array:
    return array(contents, "string")


def _white(dtype: Any) -> int:
    return 1 if dtype == "float32" else int(np.iinfo(dtype).max)


def _converted(pixels: Array, channels: int, stored: str, dtype: DType) -> Partial:
    """A missing alpha channel is opaque. Nothing says how colours become grey."""
    depth, white = pixels.shape[-1], _white(stored)
    colours = np.broadcast_to(pixels[..., : 3 if depth > 2 else 1], (*pixels.shape[:-1], 3))
    alpha = np.full_like(pixels[..., :1], white) if depth % 2 else pixels[..., -1:]
    converted = np.concatenate([colours, alpha], axis=-1)[..., :channels] if channels else pixels
    return Partial(converted * (_white(dtype.name) / white), unspecified=channels == 1 and depth > 2)


def _in_bytes(pixels: Array, channels: int = 0) -> Array:
    return np.asarray(_converted(pixels, channels, "uint8", DType.uint8).value.astype(int))


PNG = SIZES | {
    "depth": OneOf(3, 1, 4, 2),
    "stored": OneOf("uint8", "uint16"),
    "pixels": lambda stored: _pixels("h w depth", stored),
    "contents": lambda pixels, stored: _file(pictures.png(pixels.astype(stored))),
    "channels": OneOf(0, 3, 4, 1),
}
CUT_SHORT = {"contents": lambda pixels: _file(pictures.png(pixels.astype(np.uint8))[:45])}
spec("DecodePng", "DecodeImage", domain=PNG, reference=_converted, accuracy=Accuracy(steps=1), invalid=[CUT_SHORT])
spec(
    "DecodeBmp",
    domain=SIZES
    | {
        "pixels": _pixels("h w 3"),
        "contents": lambda pixels: _file(pictures.bmp(pixels.astype(np.uint8))),
        "channels": OneOf(0, 3, 4),
    },
    reference=_in_bytes,
)
spec(
    "DecodeWebP",
    domain=SIZES
    | {
        "depth": OneOf(4, 3),
        "pixels": Tensor("h w depth", 1, 254, dtype="uint8", special="none"),  # The encoder drops a useless alpha.
        "contents": lambda pixels: _file(pictures.webp(pixels.astype(np.uint8))),
        "channels": lambda depth: OneOf(0, depth),
    },
    reference=lambda pixels: pixels[None],
)


def _frames(t: int, h: int, w: int, palette: Array, random: np.random.Generator) -> Array:
    """Each differs from the last in its first pixel, or the encoder would merge them."""
    colours = random.integers(len(palette), size=(t, h, w))
    colours[:, 0, 0] = np.arange(t)
    return palette[colours]


GIF = SIZES | {
    "t": Size(1, 5),
    "palette": Tensor("8 3", 0, 255, dtype="uint8", special="none", distinct=True),
    "frames": _frames,
    "contents": lambda frames: _file(pictures.gif(*frames.astype(np.uint8))),
}
spec("DecodeGif", domain=GIF, reference=lambda frames: frames)
spec(
    "DecodeImage",
    name="gif",
    domain=GIF,
    # As in tf.image.convert_image_dtype, a byte becomes the high byte of 16 bits.
    reference=lambda frames, expand_animations, dtype: (
        (frames if expand_animations else frames[0]) * {"uint8": 1, "uint16": 256, "float32": 1 / 255}[dtype.name]
    ),
)


def _ramps(h: int, w: int, depth: int, corner: Array) -> Array:
    """A smooth picture, of which JPEG loses little."""
    y, x = np.ogrid[:h, :w]
    return np.asarray(corner[:depth] + y[..., None] * np.array([1, 0, -1])[:depth] + (x // 2)[..., None])


def _decoded(contents: Array, channels: int, ratio: int = 1, crop_window: Any = None) -> Array:
    pixels = pictures.jpeg_pixels(contents.item(), channels, ratio)
    top, left, height, width = crop_window or (0, 0, *pixels.shape[:2])
    return pixels[top : top + height, left : left + width]


SMOOTH = SIZES | {
    "depth": OneOf(3, 1),
    "corner": Tensor("3", 70, 150, dtype="uint8", special="none"),
    "picture": _ramps,
}
JPEG = SMOOTH | {
    "is_progressive": OneOf(False, True),
    "subsampling": OneOf("4:4:4", "4:2:0"),
    "contents": lambda picture, is_progressive, subsampling: _file(
        pictures.jpeg(picture.astype(np.uint8), quality=90, progressive=is_progressive, subsampling=subsampling)
    ),
}
DECODING = JPEG | {
    "channels": OneOf(0, 1, 3),
    "dct_method": OneOf("", "INTEGER_ACCURATE", "INTEGER_FAST"),
    "acceptable_fraction": OneOf(1.0, 0.5),
}
NEARLY = Accuracy(steps=4)  # The standard leaves the rounding and the enlarging of colours to the decoder.
spec(
    "DecodeJpeg",
    domain=DECODING | {"ratio": lambda h, w: OneOf(*(ratio for ratio in (1, 2, 4, 8) if ratio <= min(h, w)))},
    reference=_decoded,
    accuracy=NEARLY,
    invalid=[{"ratio": 3}, {"channels": 2}],
)
spec(
    "DecodeAndCropJpeg",
    domain=DECODING
    | {
        "crop_window": lambda h, w: OneOf(
            [h // 2, w // 2, h - h // 2, w - w // 2], [0, 0, h, w], [h // 3, w // 3, h // 2 or 1, w // 2 or 1]
        )
    },
    reference=_decoded,
    accuracy=NEARLY,
    invalid=[{"crop_window": lambda h, w: [1, 0, h, w]}, {"crop_window": [-1, 0, 1, 1]}],
)
spec("ExtractJpegShape", domain=JPEG, reference=lambda picture: np.array(picture.shape))

spec(
    "EncodePng",
    domain=SIZES
    | {"depth": between(1, 4), "image": lambda dtype: _pixels("h w depth", dtype.name), "compression": OneOf(-1, 0, 9)},
    observe=lambda outputs: pictures.png_pixels(outputs[0].item()),
    reference=lambda image: image,
    claim="the file holds the pixels",
    invalid=[{"compression": 10}],
)


def _is_jpeg_of(outputs: list[Array], picture: Array, quality: int) -> tuple[Any, ...]:
    contents = outputs[0].item()
    model = pictures.opened(pictures.jpeg(picture.astype(np.uint8), quality=quality))
    is_near = abs(pictures.jpeg_pixels(contents) - picture) <= (6 if quality > 90 else 24)
    return is_near, pictures.opened(contents).quantization == model.quantization


def _is_jpeg_with_header(
    outputs: list[Array],
    picture: Array,
    quality: int,
    progressive: bool,
    chroma_downsampling: bool,
    density_unit: str,
    x_density: int,
    y_density: int,
    xmp_metadata: str,
) -> tuple[Any, ...]:
    file = pictures.opened(outputs[0].item())
    return (
        *_is_jpeg_of(outputs, picture, quality),
        ("progressive" in file.info) == progressive,
        picture.shape[-1] == 1 or file.layer[0][1:3] == (1 + chroma_downsampling,) * 2,
        (file.info["jfif_unit"], file.info["jfif_density"]) == (1 + (density_unit == "cm"), (x_density, y_density)),
        file.info.get("xmp", b"") == xmp_metadata.encode(),
    )


ENCODING = SMOOTH | {0: lambda picture: picture, "quality": OneOf(95, 100, 50)}
spec(
    "EncodeJpeg",
    domain=ENCODING
    | {
        "format": lambda depth: OneOf("", "rgb" if depth == 3 else "grayscale"),
        "x_density": OneOf(300, 72),
        "y_density": OneOf(300, 40),
        "xmp_metadata": OneOf("", "<note/>"),
    },
    observe=_is_jpeg_with_header,
    claim="the file holds nearly the pixels, at the quality and with the header asked for",
    invalid=[{"quality": 101}, {"depth": 2, "format": ""}],
)
spec(
    "EncodeJpegVariableQuality",
    domain=ENCODING,
    observe=_is_jpeg_of,
    claim="the file holds nearly the pixels, at the quality asked for",
    invalid=[{"quality": 101}, {"quality": -1}],
)
