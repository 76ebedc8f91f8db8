"""The ordinary, special and extreme values of each dtype."""

import math
from functools import cache
from typing import Any

import ml_dtypes
import numpy as np

from opdoc.cases.kit import Array, NotApplicable, Tensor, array, wide
from opdoc.cases.kit.arrays import WORDS, numpy_dtype
from opdoc.model import DType

_SPECIAL_TEXTS = (b"", b" ", b"\0", b"a\0b", b"\xff\xfe", "é".encode(), "日本語".encode(), "😀".encode(), b" A b\t\n")
_SPECIAL_NUMBERS = (0.1, 0.5, 1, 1.5, 2, 2.5, 3)


def is_inexact(dtype: DType) -> bool:
    return dtype.is_floating or dtype.is_complex


@cache
def limits(dtype: DType) -> Any:
    """NumPy's `finfo` or `iinfo`, for any numeric dtype."""
    return (ml_dtypes.finfo if is_inexact(dtype) else ml_dtypes.iinfo)(numpy_dtype(dtype))


def flushed(values: Array) -> Array:
    """With each subnormal part as zero. float16 is widened before any arithmetic, and so keeps its own."""
    if values.dtype.kind == "c":
        return flushed(values.ravel().view(values.real.dtype)).view(values.dtype).reshape(values.shape)
    tiny = float(limits(DType.float32 if values.itemsize < 8 else DType.float64).tiny)
    return np.where(abs(wide(values)) < tiny, np.copysign(0, wide(values)), wide(values)).astype(values.dtype)


def bounds(tensor: Tensor, dtype: DType) -> tuple[float, float]:
    reach = 4 if is_inexact(dtype) else 9
    high = max(reach, (tensor.low or 0) + 1) if tensor.high is None else tensor.high
    low = min(-reach, high - 1) if tensor.low is None else tensor.low
    if is_inexact(dtype):
        return low, high
    return math.ceil(max(low, limits(dtype).min)), math.floor(min(high, limits(dtype).max))


def ordinary(random: np.random.Generator, tensor: Tensor, shape: tuple[int, ...], dtype: DType) -> Array:
    if tensor.among or dtype in (DType.string, DType.bool):
        pool = array(tensor.among or (WORDS if dtype is DType.string else (False, True)), dtype)
        return _from_pool(random, pool, shape, tensor.distinct)
    low, high = bounds(tensor, dtype)
    if low > high:
        raise NotApplicable(f"{dtype.name} has no value in the range")
    count = math.prod(shape)
    if tensor.distinct or tensor.step or tensor.excluding or not is_inexact(dtype):
        is_plain = not (tensor.distinct or tensor.step or tensor.excluding)
        if high - low > (1e3 if is_plain else 1e6) and not is_inexact(dtype):
            return array(random.integers(int(low), int(high), shape, numpy_dtype(dtype), endpoint=True), dtype)
        finest = 2.0 ** math.floor(math.log2((high - low or 1) / max(2 * count, 64)))
        step = tensor.step or finest if is_inexact(dtype) else max(tensor.step, 1)
        if tensor.distinct and not is_inexact(dtype) and tensor.high is None:
            high = min(max(high, low + 2 * count), limits(dtype).max)
        grid = array(np.arange(math.ceil(low / step), math.floor(high / step) + 1) * step, dtype)
        grid = grid[np.unique(wide(grid), return_index=True)[1]]
        drawn = _from_pool(random, grid[~np.isin(wide(grid), tensor.excluding)], shape, tensor.distinct)
        return array(drawn + 1j * _from_pool(random, grid, shape, False), dtype) if dtype.is_complex else drawn
    imaginary = 1j * random.uniform(low, high, shape) if dtype.is_complex else 0
    return array(random.uniform(low, high, shape) + imaginary, dtype)


def _from_pool(random: np.random.Generator, pool: Array, shape: tuple[int, ...], distinct: bool) -> Array:
    count = math.prod(shape)
    if count > len(pool) and (distinct or not len(pool)):
        raise NotApplicable("the dtype has too few different values")
    chosen = random.permutation(len(pool))[:count] if distinct else random.integers(len(pool) or 1, size=count)
    return pool[chosen].reshape(shape)


def permitted(values: Array, tensor: Tensor, dtype: DType) -> Array:
    """Which of these special or extreme values the domain allows."""
    if dtype in (DType.string, DType.bool):
        return np.full(values.shape, tensor.special == "all")
    numbers = wide(values)
    allowed = ~np.isin(numbers, tensor.excluding) & (tensor.special != "none")
    if tensor.special != "all":
        allowed &= np.isfinite(numbers)
    if tensor.special == "in range":
        allowed &= numbers.real >= (-np.inf if tensor.low is None else tensor.low)
        allowed &= numbers.real <= (np.inf if tensor.high is None else tensor.high)
    return np.asarray(allowed)


def table(inputs: str, tensor: Tensor, dtype: DType, is_short: bool = False) -> Array:
    """The values of the class `inputs` that the domain allows. A short table is for combining with others."""
    values = (_special if inputs == "special" else _extremes)(dtype, is_short)
    if inputs == "special" and dtype not in (DType.string, DType.bool):
        ends = (tensor.low, tensor.high) if tensor.special == "in range" else ()
        edges = [edge for edge in (*tensor.edges, *ends) if edge is not None]
        values = np.concatenate([values, _with_neighbours(edges, dtype)]).view(values.dtype)
    return values[permitted(values, tensor, dtype)]


def every_magnitude(tensor: Tensor, dtype: DType) -> Array:
    """Values from the smallest to the largest, and closer together where most functions change."""
    if not dtype.is_floating:
        return array([], dtype)
    spans = ((float(limits(dtype).tiny), float(limits(dtype).max) / 2), (1e-3, 1e3))
    values = array(_signed(*np.concatenate([np.geomspace(*span, 100) for span in spans])), dtype)
    return values[permitted(values, tensor, dtype)]


def _with_neighbours(edges: list[float], dtype: DType) -> Array:
    if is_inexact(dtype):
        eps = float(limits(dtype).eps)
        return array([edge * factor for edge in edges for factor in (1 - eps, 1, 1 + eps)], dtype)
    return _integers([int(edge) + step for edge in edges for step in (-1, 0, 1)], dtype)


def _signed(*magnitudes: float) -> list[float]:
    return [number for magnitude in magnitudes for number in (magnitude, -magnitude)]


def _integers(numbers: list[int], dtype: DType) -> Array:
    info = limits(dtype)
    kept = [number for number in dict.fromkeys(numbers) if info.min <= number <= info.max]
    return array(np.array(kept, np.uint64 if dtype is DType.uint64 else np.int64), dtype)


def _complex(parts: list[float], dtype: DType) -> Array:
    return array([complex(real, imaginary) for real in parts for imaginary in parts], dtype)


@cache
def _special(dtype: DType, is_short: bool) -> Array:
    if dtype in (DType.string, DType.bool):
        return array(_SPECIAL_TEXTS if dtype is DType.string else (False, True), dtype)
    if not is_inexact(dtype):
        return _integers([0, 1, -1, 2, -2, 3, -3, 7, -7][: 5 if is_short else None], dtype)
    info = limits(dtype)
    core = [math.nan, *_signed(math.inf, 0.0), 1, -1.5]
    if dtype.is_complex:
        return _complex([math.nan, math.inf, 0.0, -1.5] if is_short else [*core, -1, 0.5], dtype)
    eps, subnormals = float(info.eps), _signed(float(info.smallest_subnormal), float(info.tiny) / 2)
    rest = [*_signed(*_SPECIAL_NUMBERS), *subnormals, 0.5 - eps / 4, 1 - eps / 2, 1 + eps, math.pi / 2, math.pi]
    return array(core if is_short else [*core[:5], *rest], dtype)


@cache
def _extremes(dtype: DType, is_short: bool) -> Array:
    if dtype in (DType.string, DType.bool):
        return array([b"long " * 1000] if dtype is DType.string else [], dtype)
    info = limits(dtype)
    if not is_inexact(dtype):
        top, least, bits = int(info.max), int(info.min), int(info.bits)
        # Shifts by the width, and the first whole numbers that float32 and float64 cannot hold.
        more = [top - 1, least + 1, top // 2 + 1, math.isqrt(top) + 1, 0, 2, bits - 1, bits, 2**24 + 1, 2**53 + 1]
        return _integers([top, least, 1, -1, *([] if is_short else more)], dtype)
    most, tiny, eps = float(info.max), float(info.tiny), float(info.eps)
    # Squares of these overflow and underflow.
    huge, minute = math.sqrt(most) * 2, math.sqrt(tiny) / 4
    if dtype.is_complex:
        return _complex([huge, -minute, 1] if is_short else [most / 2, -huge, minute, eps, 0, 1, 100, -800], dtype)
    core = [*_signed(most), tiny, huge, -minute, 1]
    exponents = _signed(math.log(most) + 0.5, math.log(most) - 0.5, 20)
    whole = [1 / eps + 1, -1 / eps + 0.5, 2.0**31, -(2.0**63), 300]
    rest = [-tiny, -huge, minute, *_signed(eps / 2, math.sqrt(eps) / 4), *exponents, *whole, -1, 0.5, 3]
    return array([number for number in (core if is_short else [*core, *rest]) if abs(number) <= most], dtype)
