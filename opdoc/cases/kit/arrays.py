"""NumPy arrays as tensors, and back."""

from functools import cache
from typing import Any

import numpy as np

from opdoc.model import DType, TensorValue

Array = np.ndarray[Any, Any]
DTypeLike = DType | str | np.dtype[Any]


@cache
def numpy_dtype(dtype: DType) -> np.dtype[Any]:
    """Strings are objects. A quantized type is its integer type, with a tag that survives slicing and reshaping."""
    if dtype.is_quantized:
        return np.dtype(dtype.name[1:], metadata={"dtype": dtype})
    if dtype is DType.bfloat16 or not dtype.is_ordinary:
        import ml_dtypes  # Slow to import, and few cases need it.

        narrow: np.dtype[Any] = np.dtype(getattr(ml_dtypes, dtype.name))
        return narrow
    return np.dtype(object if dtype is DType.string else dtype.name)


def as_dtype(dtype: DTypeLike) -> DType:
    if isinstance(dtype, np.dtype):
        if dtype.metadata:
            return DType(dtype.metadata["dtype"])
        return DType.string if dtype.kind in "OSU" else _by_name(dtype)
    return DType[dtype] if isinstance(dtype, str) else dtype


@cache
def _by_name(dtype: np.dtype[Any]) -> DType:
    return DType[dtype.name]  # Cached because NumPy works the name out anew each time.


def array(values: object, dtype: DTypeLike) -> Array:
    """`values` as an array of a TensorFlow dtype, such as "bfloat16", "quint8" or "string"."""
    dtype = as_dtype(dtype)
    if dtype is not DType.string:
        return np.asarray(values).astype(numpy_dtype(dtype))
    texts = np.array(values, dtype=object)
    encoded = [text.encode() if isinstance(text, str) else bytes(text) for text in texts.flat]
    return np.array(encoded, dtype=object).reshape(texts.shape)


def wide(values: object) -> Array:
    """`values` in the widest type of their kind, in which a reference should be worked out."""
    values = np.asarray(values)
    dtype = as_dtype(values.dtype)
    if dtype in (DType.string, DType.bool, DType.uint64):
        return values
    return values.astype(np.complex128 if dtype.is_complex else np.float64 if dtype.is_floating else np.int64)


def to_value(values: Array) -> TensorValue:
    dtype = as_dtype(values.dtype)
    flat = array(values, dtype).ravel()
    if dtype in (DType.float32, DType.complex64):
        # The shortest decimals that give the same bits: 0.1 rather than 0.10000000149011612.
        elements = tuple((complex if dtype.is_complex else float)(str(element)) for element in flat)
    else:
        elements = tuple(wide(flat).tolist())
    return TensorValue(dtype, values.shape, elements)


def sample(
    random: np.random.Generator, shape: tuple[int, ...], dtype: DType, low: float | None, high: float | None
) -> Array:
    """Values between `low` and `high` inclusive that are short to read, and distinct as far as the range allows."""
    size = int(np.prod(shape))
    if dtype is DType.string:
        return array(np.reshape(_draw(random, np.array(WORDS), size), shape), dtype)
    if dtype is DType.bool:
        return array(_draw(random, np.array([False, True]), size).reshape(shape), dtype)
    fractional = dtype.is_floating or dtype.is_complex
    high = (4 if fractional else 9) if high is None else high
    low = -high if low is None else low
    if numpy_dtype(dtype).kind == "u":
        low = max(low, 0)
    # Binary fractions are exact in every floating type, so all dtypes of a sweep can see the same numbers.
    step = 1.0 if not fractional else 0.25 if high - low > 2 else 2.0 ** np.floor(np.log2((high - low) / 16))
    grid = np.arange(np.ceil(low / step), np.floor(high / step) + 1) * step + 0.0
    drawn = _draw(random, grid, size) + (1j * _draw(random, grid, size) if dtype.is_complex else 0)
    return array(drawn.reshape(shape), dtype)


def _draw(random: np.random.Generator, choices: Array, size: int) -> Array:
    return random.permutation(np.resize(random.permutation(choices), size))


WORDS = ("ash", "birch", "cedar", "elm", "fir", "hazel", "larch", "maple", "oak", "pine", "rowan", "yew")
