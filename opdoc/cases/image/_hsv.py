"""Hue, saturation and value, and adjustments of colour. The last axis holds a pixel's three numbers."""

import numpy as np

from opdoc.cases.kit import Array, wide


def to_hsv(rgb: Array) -> Array:
    rgb = wide(rgb)
    value, spread, strongest = rgb.max(axis=-1), np.ptp(rgb, axis=-1), rgb.argmax(axis=-1)
    lean = np.take_along_axis(np.roll(rgb, -1, -1) - np.roll(rgb, 1, -1), strongest[..., None], -1)[..., 0]
    hue = (strongest / 3 + lean / np.where(spread, 6 * spread, 1)) % 1
    return np.stack([hue, spread / np.where(value, value, 1), value], axis=-1)


def to_rgb(hsv: Array) -> Array:
    hue, saturation, value = np.split(wide(hsv), 3, axis=-1)
    distances = abs((6 * hue - [0, 2, 4] + 3) % 6 - 3)  # From red, green and blue, in sixths of a turn.
    return np.asarray(value * (1 - saturation * (distances - 1).clip(0, 1)))


def with_hue_turned(images: Array, delta: float) -> Array:
    return to_rgb(to_hsv(images) + np.array([delta, 0, 0]))


def with_saturation_scaled(images: Array, scale: float) -> Array:
    return to_rgb(np.minimum(to_hsv(images) * np.array([1, scale, 1]), [1, 1, np.inf]))


def with_contrast_scaled(images: Array, contrast_factor: float) -> Array:
    mean = wide(images).sum(axis=(-3, -2), keepdims=True) / np.prod(images.shape[-3:-1])
    return np.asarray(mean + contrast_factor * (wide(images) - mean))
