"""Decoding and encoding image files."""

from typing import Any

import numpy as np

from opdoc.cases.helpers import pictures
from opdoc.cases.kit import Array, Builder, case, close, wide

RGB = np.array([[[255, 0, 10], [20, 200, 30]], [[40, 50, 180], [90, 80, 70]]], np.uint8)
FRAMES = RGB.reshape(4, 3)[np.array([[[0, 1, 3]], [[2, 2, 0]]])]  # Two frames, each one row of three pixels.
# RGB, as libjxl's `cjxl -d 0` encodes it.
JXL = bytes.fromhex("ff0a081010505c080802010078004b188b155afafc6e70098498c732f982934fcbf807f03038b36ef4af4700")
JPEG_PIXELS = np.tile(np.repeat([200, 90], 8), (8, 1))[..., None].astype(np.uint8)


def file(g: Builder, contents: bytes) -> Array:
    return g.array(contents, "string")


def jpeg_file(g: Builder) -> Array:
    return file(g, pictures.grey_jpeg(JPEG_PIXELS))


@case("DecodePng", "DecodeImage")
def a_colour_png(g: Builder) -> None:
    g.expect(g.op(file(g, pictures.png(RGB))), RGB)


@case("DecodePng", dtype="uint16", sweep="dtype")
def grey_as_three_channels(g: Builder) -> None:
    grey = g.sample(2, 3, 1, low=0, high=np.iinfo(g.dtype).max)
    g.expect(g.op(file(g, pictures.png(grey)), channels=3, dtype=g.type), grey.repeat(3, axis=2))


@case("DecodeImage", dtype="float32", sweep="dtype")
def scaled_to_the_dtype(g: Builder) -> None:
    white = 1 if g.type.is_floating else np.iinfo(g.dtype).max
    g.expect(g.op(file(g, pictures.png(RGB)), dtype=g.type), RGB.astype(int) * white / 255)


@case("DecodeImage")
def first_frame_of_a_gif(g: Builder) -> None:
    g.expect(g.op(file(g, pictures.gif(*FRAMES)), expand_animations=False), FRAMES[0])


@case("DecodeImage", "DecodeJpeg", refused="Unknown image file format")
def a_path_instead_of_the_contents(g: Builder) -> None:
    g.fetch(g.op(file(g, b"photos/cat.jpg")))


@case("DecodeBmp")
def two_by_two(g: Builder) -> None:
    g.expect(g.op(file(g, pictures.bmp(RGB))), RGB)


@case("DecodeGif")
def two_frames(g: Builder) -> None:
    g.expect(g.op(file(g, pictures.gif(*FRAMES))), FRAMES)


@case("DecodeWebP")
def lossless_with_alpha(g: Builder) -> None:
    pixels = np.array([[[250, 10, 30, 255], [5, 200, 30, 128], [5, 10, 90, 255]]], np.uint8)
    g.expect(g.op(file(g, pictures.webp(pixels))), [pixels])


@case("DecodeJxl")
def a_lossless_colour_image(g: Builder) -> None:
    g.expect(g.op(file(g, JXL)), RGB)


@case("DecodeJpeg")
def two_grey_blocks(g: Builder) -> None:
    g.expect(g.op(jpeg_file(g)), JPEG_PIXELS)


@case("DecodeJpeg")
def a_quarter_the_size_in_colour(g: Builder) -> None:
    g.expect(g.op(jpeg_file(g), channels=3, ratio=4), JPEG_PIXELS[::4, ::4].repeat(3, axis=2))


@case("DecodeAndCropJpeg")
def across_two_blocks(g: Builder) -> None:
    g.expect(g.op(jpeg_file(g), [1, 6, 2, 3]), JPEG_PIXELS[1:3, 6:9])


@case("DecodeAndCropJpeg")
def of_the_image_at_half_its_size(g: Builder) -> None:
    g.expect(g.op(jpeg_file(g), [1, 3, 2, 2], ratio=2), JPEG_PIXELS[::2, ::2][1:3, 3:5])


@case("DecodeAndCropJpeg", refused="Invalid JPEG data or crop window")
def window_beyond_the_image(g: Builder) -> None:
    g.fetch(g.op(jpeg_file(g), [6, 0, 4, 4]))


@case("ExtractJpegShape", dtype="int32", sweep="output_type")
def of_a_grey_image(g: Builder) -> None:
    g.expect(g.op(jpeg_file(g), output_type=g.type), JPEG_PIXELS.shape)


@case("EncodePng", dtype="uint8")
def a_colour_image(g: Builder) -> None:
    image = g.sample(2, 2, 3, low=0, high=np.iinfo(g.dtype).max)
    g.check("the file holds the pixels", lambda x: np.array_equal(pictures.png_pixels(x.item()), image), g.op(image))


@case("EncodePng", refused="must have 1, 2, 3, or 4 channels")
def five_channels(g: Builder) -> None:
    g.fetch(g.op(g.sample(1, 1, 5, dtype="uint8")))


def check_jpeg(g: Builder, **arguments: Any) -> Any:
    image = g.array([[[40], [80], [120]], [[60], [100], [220]]], "uint8")
    contents = g.op(image, **arguments)
    g.check(
        "decoding gives nearly the same pixels",
        lambda x: close(x, image, tolerance=4),
        g.DecodeJpeg(contents, dct_method="INTEGER_ACCURATE"),
    )
    return contents


@case("EncodeJpeg")
def a_grey_image(g: Builder) -> None:
    g.check("the file is a baseline JPEG", lambda x: "progressive" not in pictures.opened(x.item()).info, check_jpeg(g))


@case("EncodeJpeg")
def progressive_with_metadata(g: Builder) -> None:
    contents = check_jpeg(g, progressive=True, density_unit="cm", x_density=40, y_density=50, xmp_metadata="<note/>")
    expected = {"progressive": 1, "jfif_unit": 2, "jfif_density": (40, 50), "xmp": b"<note/>"}  # Unit 2 is cm.
    g.check(
        "the file is progressive, with the density and the XMP",
        lambda x: expected.items() <= pictures.opened(x.item()).info.items(),
        contents,
    )


@case("EncodeJpegVariableQuality")
def at_the_highest_quality(g: Builder) -> None:
    contents = check_jpeg(g, quality=g.array(100, "int32"))
    g.check("every quantization step is 1", lambda x: pictures.opened(x.item()).quantization == {0: [1] * 64}, contents)


@case("DecodeWebP", refused="does not match input")
def with_an_alpha_that_it_lacks(g: Builder) -> None:
    pixels = np.array([[[250, 10, 30, 255], [5, 200, 30, 255]]], np.uint8)
    g.fetch(g.op(file(g, pictures.webp(pixels)), channels=4))


def _noisy_jpeg(g: Builder, **attrs: Any) -> Any:
    noise = g.StatelessRandomUniformInt([64, 16, 3], [1, 2], 0, 256)
    return g.EncodeJpeg(g.Cast(noise, DstT="uint8"), **attrs)


_WHOLE = {"DecodeJpeg": [], "DecodeAndCropJpeg": [[0, 0, 64, 16]]}


@case(_WHOLE)
def by_each_method(g: Builder, window: list[Any]) -> None:
    contents = _noisy_jpeg(g)
    usual = g.op(contents, *window)
    for attrs in {"dct_method": "INTEGER_ACCURATE"}, {"fancy_upscaling": False}:
        other = g.op(contents, *window, **attrs)
        g.check("the pixels change a little", lambda a, b: 0 < abs(wide(a) - wide(b)).mean() < 16, usual, other)


@case(_WHOLE)
def of_a_file_that_is_cut_short(g: Builder, window: list[Any]) -> None:
    contents = _noisy_jpeg(g)
    found = g.op(g.Substr(contents, 0, 1100), *window, try_recover_truncated=True, acceptable_fraction=0.25)
    whole = g.op(contents, *window)
    g.check("only the first rows are whole", lambda a, b: (a[:8] == b[:8]).all() and (a != b).any(), found, whole)


@case("EncodeJpeg")
def smaller_with_tables_of_its_own(g: Builder) -> None:
    files = _noisy_jpeg(g), _noisy_jpeg(g, optimize_size=True)
    g.check("the file is shorter", lambda usual, own: len(own.item()) < len(usual.item()), *files)


@case("EncodePng")
def with_no_compression(g: Builder) -> None:
    found = g.op(g.Fill([20, 20, 1], g.constant(7, "uint8")), compression=0)
    g.check("the file is longer than its pixels", lambda contents: len(contents.item()) > 20 * 20, found)
