"""Colour spaces and adjustments of colour."""

from opdoc.cases.image._hsv import to_hsv, to_rgb, with_contrast_scaled, with_hue_turned, with_saturation_scaled
from opdoc.cases.kit import Builder, case

# Each of red, green and blue is the largest once, and the last pixel is grey.
PIXELS = [[[0.75, 0.25, 0.5], [0.125, 1, 0.25]], [[0.25, 0.5, 0.875], [0.5, 0.5, 0.5]]]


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
    g.expect(g.op(image, 0.25), with_hue_turned(image, 0.25))


@case("AdjustSaturation", dtype="float32")
def raised_up_to_full(g: Builder) -> None:
    image = g.array(PIXELS)
    g.expect(g.op(image, 1.25), with_saturation_scaled(image, 1.25))


@case("AdjustContrastv2", dtype="float32")
def doubled_about_each_channel_mean(g: Builder) -> None:
    image = g.array(PIXELS)
    g.expect(g.op(image, 2), with_contrast_scaled(image, 2))
