"""Colour spaces and adjustments of colour, on generated inputs."""

from typing import Any

import numpy as np

from opdoc.cases.image._hsv import to_hsv, to_rgb, with_contrast_scaled, with_hue_turned, with_saturation_scaled
from opdoc.cases.kit import Accuracy, Array, OneOf, Tensor, spec

PIXELS = {"images": Tensor("dims 3", 0, 1, special="in range")}
IMAGES = {"images": OneOf(*(Tensor("batch h w 3", 0, white, special="in range") for white in (1, 255)))}


def _brightest(images: Array) -> Array:
    return np.asarray(2 * images.max(axis=-1, keepdims=True))


spec("RGBToHSV", domain=PIXELS, reference=to_hsv, accuracy=Accuracy(lambda: np.array([0.25, 0, 0])))
spec("HSVToRGB", domain=PIXELS, reference=to_rgb, accuracy=Accuracy(lambda images: 2 * images[..., 2:]))
spec(
    "AdjustHue",
    domain=IMAGES | {"delta": OneOf(0.25, -0.375, 0.0, 1.0, -1.0, 2.125)},
    reference=with_hue_turned,
    accuracy=Accuracy(_brightest),
)
spec(
    "AdjustSaturation",
    domain=IMAGES | {"scale": OneOf(1.25, 0.5, 0.0, 1.0, 100.0)},
    reference=with_saturation_scaled,
    accuracy=Accuracy(_brightest),
)
spec(
    "AdjustSaturation",
    name="near_primaries",
    domain={"images": Tensor("h w 3", among=[0.35, 0, 6e-8], special="none"), "scale": 1.25},
    reference=with_saturation_scaled,
    accuracy=Accuracy(_brightest),
    dtypes=["float32"],
)
spec(
    "AdjustContrastv2",
    domain={"images": Tensor("batch h w c"), "contrast_factor": OneOf(2.0, 0.5, 0.0, -1.5)},
    reference=with_contrast_scaled,
    accuracy=Accuracy(lambda images: 3 * (abs(images) + with_contrast_scaled(abs(images), 0))),
)

# Outside their range, colours mean nothing, but every device should make the same of them.
ANYWHERE: dict[str, Any] = {"name": "out_of_range", "dtypes": ["float32"], "accuracy": "largest"}
spec("RGBToHSV", "HSVToRGB", domain={"images": Tensor("n 3")}, **ANYWHERE)
spec("AdjustHue", domain={"images": Tensor("h w 3"), "delta": 0.25}, **ANYWHERE)
spec("AdjustSaturation", domain={"images": Tensor("h w 3"), "scale": 1.25}, **ANYWHERE)
