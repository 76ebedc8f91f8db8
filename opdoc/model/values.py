"""The values that an attr can take."""

import struct
from dataclasses import dataclass

from opdoc.model.dtypes import DType

Scalar = bool | int | float | complex | bytes


@dataclass(frozen=True)
class Shape:
    """`dims` is None for an unknown rank and `()` for a scalar. An unknown size is -1."""

    dims: tuple[int, ...] | None


@dataclass(frozen=True)
class TensorValue:
    """A tensor with all its elements, in row-major order. Quantized ones are ints and strings are bytes."""

    dtype: DType
    shape: tuple[int, ...]
    elements: tuple[Scalar, ...]


@dataclass(frozen=True)
class FunctionName:
    """The default of a func attr, where an empty name means "no function"."""

    name: str


AttrItem = bytes | int | float | bool | DType | Shape | TensorValue | FunctionName
AttrValue = AttrItem | tuple[AttrItem, ...]


def shortest_float(value: float, packing: str = "f") -> float:
    """The number of fewest digits that is the same as `value` in the `struct` format `packing`, by default float32."""
    wanted = struct.pack(packing, value)
    exact: float = struct.unpack(packing, wanted)[0]
    for digits in range(1, 10):
        candidate = float(f"{exact:.{digits}g}")
        try:
            if struct.pack(packing, candidate) == wanted:
                return candidate
        except OverflowError:  # The largest numbers round up, out of range.
            continue
    return exact
