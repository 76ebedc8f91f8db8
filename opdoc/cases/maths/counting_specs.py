"""Bin counts, histograms and evenly spaced numbers, on generated inputs."""

import math
from fractions import Fraction
from typing import Any

import numpy as np

from opdoc.cases.generated.values import limits
from opdoc.cases.kit import Accuracy, Array, Dims, Indices, OneOf, Partial, Refused, Size, Tensor, require, spec
from opdoc.cases.maths.silences import rounded
from opdoc.model import DType


def _counted(rows: Array, size: int, weights: Array) -> Array:
    """For each row of a matrix. Values past the last bin go into one more, which is dropped."""
    counts = np.zeros((len(rows), size + 1), weights.dtype)
    places = np.arange(len(rows))[:, None], np.minimum(rows, size)
    np.add.at(counts, places, weights.reshape(rows.shape) if weights.size else 1)
    return counts[:, :size]


def _dense_counts(input: Array, size: int, weights: Array, binary_output: bool) -> Array:
    counts = _counted(np.atleast_2d(input), size, weights).reshape(*input.shape[:-1], size)
    return np.minimum(counts, 1) if binary_output else counts


BINS = {0: lambda m: Indices("dims", limit=m + 2), "m": Size(high=1031), "size": lambda m: m}
WEIGHTS_OR_NONE = OneOf(Tensor(), Tensor("0"))
spec(
    "Bincount",
    domain=BINS | {"dims": Dims(usual_rank=1), "weights": WEIGHTS_OR_NONE},
    reference=lambda arr, size, weights: _counted(arr.reshape(1, arr.size), size, weights)[0],
    sweep=["T"],
    accuracy="terms",
)
spec(
    "DenseBincount",
    domain={
        **BINS,
        "dims": Dims(min_rank=1, max_rank=2, size=Size(high=5003)),
        "weights": lambda binary_output: Tensor("0") if binary_output else WEIGHTS_OR_NONE,
    },
    reference=_dense_counts,
    sweep=["T"],
    accuracy="terms",
)


def _histogram(values: Array, value_range: Array, nbins: int, T: DType) -> Partial:
    if nbins > 1 and np.isnan(values).any():
        raise Refused
    low, high = value_range / 2  # Halved, so that the widest range has a width.
    places = np.clip((np.nan_to_num(values.ravel()) / 2 - low) / (high - low), 0, 1) * nbins
    # Rounding may put a value on either side of an edge that it is very near, unless the edge is a binary fraction.
    edges = np.rint(places).astype(int)
    is_near = abs(places - edges) < 4 * nbins * float(limits(T if T.is_floating else DType.float64).eps)
    is_on_it = (values.ravel() % 0.25 == 0) & (math.frexp((high - low) / nbins)[0] == 0.5)
    doubtful = edges[is_near & ~is_on_it & (edges > 0) & (edges < nbins)]
    return Partial(
        np.bincount(np.minimum(places.astype(int), nbins - 1), minlength=nbins),
        undefined=np.isin(np.arange(nbins), [doubtful - 1, doubtful]),
    )


spec(
    "HistogramFixedWidth",
    domain={
        "values": Tensor(step=0.25),
        "value_range": OneOf(
            np.array([-2, 2]), np.array([0, 7]), np.array([-5, -1]), lambda T: np.array([-1, 1]) * (limits(T).max - 1)
        ),
        "nbins": OneOf(4, 1, 3, 7, 64),
    },
    reference=_histogram,
    sweep=["T"],
    accuracy="exact",
    invalid=[{"nbins": 0}, {"value_range": np.array([2, -2])}, {"value_range": np.array([1, 1])}],
)


def _steps_between(start: float, limit: float, delta: float) -> Fraction:
    return (Fraction(limit) - Fraction(start)) / Fraction(delta)


def _delta(start: Any, limit: Any, n: int, divides: bool, dtype: DType) -> Any:
    """A step that takes about `n` to get from `start` to `limit`."""
    if start == limit:
        return 1
    if dtype.is_integer:
        size = min(max(abs(limit - start) // n, 1) + (not divides), limits(dtype).max)
        require(start < limit or not dtype.is_unsigned)
        return size if start < limit else -size
    exact = (limit / 2 - start / 2) / (n - 0.5) * 2
    delta = rounded(np.copysign(2 ** np.floor(np.log2(abs(exact))), exact) if divides else exact, dtype).item()
    require(math.isfinite(delta) and abs(delta) >= float(limits(dtype).tiny))
    # Rounding decides whether a number that falls very near the limit is left out.
    steps = _steps_between(start, limit, delta)
    require(steps == round(steps) or abs(steps - round(steps)) > steps / 2**20)
    return delta


def _range(start: Any, limit: Any, delta: Any, dtype: DType) -> Array:
    steps = np.arange(math.ceil(_steps_between(start, limit, delta)))
    return np.asarray(
        start + steps.astype(object) * delta if dtype.is_integer else (start / 2 + steps * (delta / 2)) * 2
    )


spec(
    "Range",
    domain={
        "ends": lambda n: Tensor("2", high=4 * n, low=-n, step=0.25 * n, special="finite"),
        "n": Size(low=1, high=5003),
        "divides": OneOf(False, True),
        "start": lambda ends: ends[0].item(),
        "limit": lambda ends: ends[1].item(),
        "delta": _delta,
    },
    reference=_range,
    accuracy="largest",
)


def _evenly_spaced(start: Array, stop: Array, num: int) -> Partial:
    shares = np.linspace(0, 1, num)
    values = np.where(shares == 0, start, np.where(shares == 1, stop, start * (1 - shares) + stop * shares))
    return Partial(values, unspecified=~np.isfinite(start) | ~np.isfinite(stop))


spec(
    "LinSpace",
    domain={"start": Tensor(""), "stop": Tensor(""), "num": Size(low=1, high=5003)},
    reference=_evenly_spaced,
    accuracy=Accuracy(lambda start, stop: np.fmax(abs(start), abs(stop))),
    invalid=[{"num": 0}],
)
