"""Resampling an image as two matrices, which hold the weight of each input row or column in each output one."""

from collections.abc import Callable

import numpy as np

from opdoc.cases.kit import Array, Partial, wide


def resample(images: Array, down: Array, across: Array) -> Array:
    return np.asarray(down @ np.moveaxis(wide(images), 3, 1) @ across.T).transpose(0, 2, 3, 1)


def interpolated(images: Array, down: Array, across: Array) -> Partial:
    """As `resample`, but an infinity or a NaN reaches only the outputs near it. What an infinity gives is left open."""
    is_finite = np.isfinite(images)
    values = resample(np.where(is_finite, images, 0), down, across)
    if is_finite.all():
        return Partial(values)
    is_nan = resample(np.isnan(images), abs(down) > 1e-3, abs(across) > 1e-3)
    is_near = resample(~is_finite, _widened(down), _widened(across))
    return Partial(np.where(is_nan, np.nan, values), unspecified=is_near & ~is_nan)


def _widened(weights: Array) -> Array:
    """Where a kernel may have a tap, though perhaps one of weight zero."""
    rows, columns = (abs(np.arange(size) - np.arange(size)[:, None]) <= 2 for size in weights.shape)
    return np.asarray(rows @ (weights != 0) @ columns)


def triangle(offsets: Array) -> Array:
    return np.asarray(np.maximum(1 - np.maximum(offsets, -offsets), 0))  # Not abs, which `backprop` cannot see through.


def linear_weights(places: Array, size: int) -> Array:
    return triangle(places[:, None] - np.arange(size))


def nearest_weights(places: Array, size: int) -> Array:
    return np.asarray(np.floor(places[:, None] + 0.5) == np.arange(size), float)


def places(old: int, new: int, align_corners: bool = False, half_pixel_centers: bool = False) -> Array:
    """Where each output pixel lies in the input."""
    shift = 0.5 * half_pixel_centers
    return (np.arange(new) + shift) * (old - align_corners) / max(new - align_corners, 1) - shift


def bilinear(old: int, new: int, **attrs: bool) -> Array:
    return linear_weights(places(old, new, **attrs).clip(0, old - 1), old)


def nearest(old: int, new: int, **attrs: bool) -> Array:
    """With neither attr set, it rounds down."""
    return nearest_weights(places(old, new, **attrs) if any(attrs.values()) else np.floor(places(old, new)), old)


def cubic(offsets: Array, a: float) -> Array:
    x = abs(offsets)
    return np.asarray(np.select([x <= 1, x < 2], [((a + 2) * x - a - 3) * x**2 + 1, a * (x - 1) * (x - 2) ** 2]))


def normalized(weights: Array) -> Array:
    totals = weights.sum(axis=1, keepdims=True)
    return np.asarray(weights / np.where(totals == 0, 1, totals))


def bicubic(old: int, new: int, **attrs: bool) -> Array:
    centers = places(old, new, **attrs)[:, None]
    if attrs.get("half_pixel_centers"):
        return normalized(cubic(centers - np.arange(old), -0.5))
    taps = np.arange(-2, old + 2)  # Those beyond the edge repeat it.
    return np.asarray(cubic(centers - taps, -0.75) @ np.eye(old)[taps.clip(0, old - 1)])


def area(old: int, new: int, align_corners: bool = False) -> Array:
    """A footprint that passes the edge repeats the last pixel."""
    width = (old - 1) / (new - 1) if align_corners and min(old, new) > 1 else old / new
    covered = (width * np.arange(new + 1)[:, None] - np.arange(old)).clip(0, [*[1] * (old - 1), np.inf])
    return normalized(np.diff(covered, axis=0))


def _lanczos(radius: int) -> Callable[[Array], Array]:
    return lambda x: np.sinc(x) * np.sinc(x / radius) * (x < radius)


def _mitchell(x: Array) -> Array:
    near, far = 21 * x**3 - 36 * x**2 + 16, -7 * x**3 + 36 * x**2 - 60 * x + 32
    return np.asarray(np.select([x < 1, x < 2], [near, far]) / 18)


# Of the distance to a pixel.
FILTERS: dict[str, Callable[[Array], Array]] = {
    "lanczos3": _lanczos(3),
    "lanczos1": _lanczos(1),
    "lanczos5": _lanczos(5),
    "triangle": triangle,
    "box": lambda x: np.sign(0.5 - x) + 1,
    "gaussian": lambda x: np.exp(-2 * x**2) * (x < 1.5),
    "keyscubic": lambda x: cubic(x, -0.5),
    "mitchellcubic": _mitchell,
}


def filtered(
    old: int, new: int, scale: float, shift: float, kernel_type: str = "lanczos3", antialias: bool = True
) -> Array:
    """An output pixel whose center falls outside the input is zero."""
    centers = (np.arange(new)[:, None] + 0.5 - shift) / scale
    distances = abs(centers - 0.5 - np.arange(old)) * (min(scale, 1) if antialias else 1)
    return normalized(FILTERS[kernel_type](distances) * ((centers >= 0) & (centers <= old)))
