"""The domain that convolutions, pools and patches share: windows, strides, dilations, paddings and data formats."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from opdoc.cases.kit import Array, OneOf, Size, Tensor
from opdoc.cases.references.windows import gathered, scattered, taps_of

Spatial = tuple[int, ...]  # One number for each spatial axis.

# Each has three numbers, of which two dimensions take the last two.
WINDOWS = ((2, 2, 2), (1, 3, 2), (1, 1, 1), (3, 3, 3), (2, 1, 4))
_STEPS = ((1, 1, 1), (2, 2, 2), (2, 1, 2), (1, 3, 1), (3, 3, 3))
_GAPS = ((1, 1, 1), (2, 2, 2), (1, 1, 1), (2, 1, 3))
_MARGINS = (((1, 1), (1, 0), (0, 1)), ((0, 1), (2, 2), (1, 3)), ((0, 0), (0, 0), (0, 0)))


def has_channels_first(data_format: str) -> bool:
    return data_format.startswith("NC") or data_format == "CHANNELS_FIRST"


def channels_last(x: Array, data_format: str) -> Array:
    return np.moveaxis(x, 1, -1) if has_channels_first(data_format) else x


def in_format(x: Array, data_format: str) -> Array:
    return np.moveaxis(x, -1, 1) if has_channels_first(data_format) else x


@dataclass(frozen=True)
class Sliding:
    """How a window moves over an input."""

    extents: Spatial
    window: Spatial
    steps: Spatial
    gaps: Spatial
    padding: str
    margins: Sequence[tuple[int, int]]  # Only with explicit padding.
    data_format: str

    def listed(self, spatial: Sequence[Any], batch: Any = 1, channels: Any = 1) -> list[Any]:
        """In the order of the data format, as shapes and attrs are."""
        return [batch, channels, *spatial] if has_channels_first(self.data_format) else [batch, *spatial, channels]

    @property
    def attrs(self) -> dict[str, Any]:
        """For the references, whose channels come last."""
        explicit = (0, 0, *(side for pair in self.margins for side in pair), 0, 0) if self.margins else ()
        strides, dilations = (1, *self.steps, 1), (1, *self.gaps, 1)
        return {"strides": strides, "padding": self.padding, "dilations": dilations, "explicit_paddings": explicit}

    @property
    def taps(self) -> Array:
        return taps_of((1, *self.extents, 1), (1, *self.window, 1), *self.attrs.values())

    def input(self, batch: int, channels: int) -> Tensor:
        return Tensor(self.listed(self.extents, batch, channels))

    def output(self, batch: int, channels: int) -> Tensor:
        return Tensor(self.listed(self.taps.shape[:-1], batch, channels))

    def patches(self, x: Array, fill: float = 0) -> Array:
        return gathered(channels_last(x, self.data_format), self.taps, fill)

    def spread(self, patches: Array) -> Array:
        return in_format(scattered(patches, self.taps, self.extents), self.data_format)


def _sliding(
    sizes: Spatial,
    window: Spatial,
    steps: Spatial,
    gaps: Spatial,
    padding: str,
    margins: Sequence[tuple[int, int]],
    data_format: str = "NHWC",
) -> Sliding:
    """Unpadded, `sizes` counts the places where the window fits, unless the window is the whole input."""
    grows = padding != "SAME" and (window != sizes or max(gaps) > 1)
    extents = tuple(size + grows * (taps - 1) * gap for size, taps, gap in zip(sizes, window, gaps, strict=True))
    return Sliding(extents, window, steps, gaps, padding, margins, data_format)


def sliding_domain(rank: Any, dilates: bool = True) -> dict[str, Any]:
    def one_of(options: Sequence[Sequence[Any]]) -> Any:
        return lambda rank: OneOf(*(option[-rank:] for option in options))

    return {
        "rank": rank,
        "n": Size(high=9),
        "c": Size(high=131),
        "d": Size(high=11),
        "sizes": lambda rank: (lambda h, w: (h, w)) if rank == 2 else (lambda d, h, w: (d, h, w)),
        "window": one_of(WINDOWS),
        "steps": one_of(_STEPS),
        "gaps": one_of(_GAPS if dilates else _GAPS[:1]),
        "margins": lambda padding: one_of(_MARGINS) if padding == "EXPLICIT" else (),
        "sliding": _sliding,
        "strides": lambda sliding: sliding.listed(sliding.steps),
        "explicit_paddings": lambda sliding, margins: [
            side for pair in (sliding.listed(margins, (0, 0), (0, 0)) if margins else ()) for side in pair
        ],
        **dict.fromkeys(("ksize", "ksizes"), lambda sliding: sliding.listed(sliding.window)),
        **dict.fromkeys(("dilations", "rates"), lambda sliding: sliding.listed(sliding.gaps)),
    }


def winners(patches: Array) -> tuple[Array, Array]:
    """Which tap of each window is the first to hold its maximum, and which windows have a tie or a NaN instead."""
    is_first = np.arange(patches.shape[-2])[:, None] == patches.argmax(axis=-2, keepdims=True)
    return is_first, np.sum(patches == patches.max(axis=-2, keepdims=True), axis=-2, keepdims=True) != 1


def below_all(x: Array) -> Any:
    """What to pad with, for a maximum."""
    return -np.inf if x.dtype.kind == "f" else np.iinfo(x.dtype).min
