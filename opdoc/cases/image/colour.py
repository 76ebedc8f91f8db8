"""Colour spaces and adjustments of colour."""

import colorsys

import numpy as np

from opdoc.cases.kit import Array, Builder, case, wide

# Each of red, green and blue is the largest once, and the last pixel is grey.
PIXELS = [[[0.75, 0.25, 0.5], [0.125, 1, 0.25]], [[0.25, 0.5, 0.875], [0.5, 0.5, 0.5]]]


def to_hsv(rgb: Array) -> Array:
    return np.apply_along_axis(lambda pixel: colorsys.rgb_to_hsv(*pixel), -1, wide(rgb))


def to_rgb(hsv: Array) -> Array:
    return np.apply_along_axis(lambda pixel: colorsys.hsv_to_rgb(*pixel), -1, wide(hsv))


@case("RGBToHSV", "HSVToRGB", dtype="float32")
def of_four_pixels(g: Builder) -> None:
    image = g.array(PIXELS)
    g.expect(g.op(image), to_hsv(image) if g.op_name == "RGBToHSV" else to_rgb(image))


@case("RGBToHSV", refused="must be 3")
def with_an_alpha_channel(g: Builder) -> None:
    g.fetch(g.op(g.sample(1, 1, 4, low=0, high=1)))


@case("AdjustHue", dtype="float32")
def a_quarter_turn(g: Builder) -> None:
    image = g.array(PIXELS)
    hsv = to_hsv(image)
    hsv[..., 0] = (hsv[..., 0] + 0.25) % 1
    g.expect(g.op(image, 0.25), to_rgb(hsv))


@case("AdjustSaturation", dtype="float32")
def raised_up_to_full(g: Builder) -> None:
    image = g.array(PIXELS)
    hsv = to_hsv(image)
    hsv[..., 1] = np.minimum(hsv[..., 1] * 1.25, 1)
    g.expect(g.op(image, 1.25), to_rgb(hsv))


@case("AdjustContrastv2", dtype="float32")
def doubled_about_each_channel_mean(g: Builder) -> None:
    image = g.array(PIXELS)
    mean = wide(image).mean(axis=(0, 1))
    g.expect(g.op(image, 2), mean + 2 * (wide(image) - mean))
