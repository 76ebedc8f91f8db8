"""Tensors and attr values as expressions."""

import math
from typing import Any

from opdoc.languages.dotnet.data_types import enum_name
from opdoc.languages.dotnet.syntax import Syntax
from opdoc.languages.layout import Expression, call, lay_out
from opdoc.languages.tensors import is_written_by_shape, nested
from opdoc.model import DType, Shape, TensorValue

# The element type from which the runtime infers each dtype.
_INFERRED_FROM = {
    DType.float32: "float",
    DType.float64: "double",
    DType.int32: "int",
    DType.int64: "long",
    DType.uint64: "ulong",
    DType.bool: "bool",
    DType.string: "string",
    DType.complex64: "Complex64",
    DType.complex128: "Complex",
}
_MOST_BYTES_LISTED = 4


def data_type(syntax: Syntax, dtype: DType) -> str:
    return f"DataType{syntax.scope}{enum_name(dtype)}"


def integer(syntax: Syntax, value: int, element: str = "long") -> str:
    """An integer literal, for a place whose type the compiler knows."""
    return syntax.integer(value, element, is_typed=not syntax.widens_integers)


def shape(syntax: Syntax, value: Shape, *, is_item: bool = False) -> Expression:
    if value.dims is None:
        return f"TensorShape{syntax.scope}Unknown"
    return (syntax.inner_array if is_item else syntax.array)("long", [integer(syntax, size) for size in value.dims])


def text(syntax: Syntax, value: bytes) -> Expression:
    """A literal, unless the bytes are not text."""
    try:
        decoded = value.decode()
    except UnicodeDecodeError:
        pass
    else:
        if len(value) <= _MOST_BYTES_LISTED or "".join(decoded.split()).isprintable():
            return syntax.string(decoded)
    return call(f"BinaryString{syntax.scope}FromHex", syntax.string(value.hex().upper()))


def is_plain_scalar(value: TensorValue) -> bool:
    """Whether a literal alone says its dtype."""
    return not value.shape and value.dtype in _INFERRED_FROM and not value.dtype.is_complex


def scalar(syntax: Syntax, value: TensorValue) -> Expression:
    """A plain scalar as a literal of its own type."""
    element, (only,) = _INFERRED_FROM[value.dtype], value.elements
    if element in ("int", "long") and isinstance(only, int):
        return syntax.integer(only, element, is_typed=True)
    return _element(syntax, only, element, value.dtype)


def tensor(syntax: Syntax, value: TensorValue) -> Expression:
    dtype, rank = value.dtype, len(value.shape)
    element = _INFERRED_FROM.get(dtype) or (
        "float" if dtype.is_floating else "long" if dtype is DType.uint32 else "int"
    )
    conversion = [] if dtype in _INFERRED_FROM else [data_type(syntax, dtype)]
    sizes = shape(syntax, Shape(value.shape))
    if is_written_by_shape(value):
        return syntax.construct("Tensor", data_type(syntax, dtype), sizes)
    if rank == 0:
        (only,) = value.elements
        if element in ("int", "long") and isinstance(only, int):
            finds_long = syntax.widens_integers and syntax.prefers_long_to_double
            is_long = element == "long" or bool(conversion and not finds_long)
            return syntax.construct(
                "Tensor", syntax.integer(only, "long" if is_long else "int", is_typed=True), *conversion
            )
        return syntax.construct(
            "Tensor", _element(syntax, only, "double" if conversion else element, dtype), *conversion
        )
    items = [_element(syntax, each, element, dtype) for each in value.elements]
    if rank > syntax.literal_rank:
        return syntax.construct("Tensor", syntax.typed_array(element, items, 1), *conversion, sizes)
    rows = nested(items, value.shape[1:], syntax.row)
    return syntax.construct("Tensor", syntax.typed_array(element, rows, rank), *conversion)


def _element(syntax: Syntax, value: Any, element: str, dtype: DType) -> Expression:
    match element:
        case "string":
            return text(syntax, value)
        case "bool":
            return syntax.booleans[bool(value)]
        case "float" | "double":
            return syntax.real(_shortest_half(float(value), dtype), element)
        case "Complex64" | "Complex":
            part = "float" if element == "Complex64" else "double"
            parts = (syntax.real(float(value.real), part), syntax.real(float(value.imag), part))
            return lay_out(syntax.construct_value(element, *parts))
    return integer(syntax, value, element)


def _shortest_half(value: float, dtype: DType) -> float:
    """For a 16-bit float, a number with few digits that the runtime will round back to it."""
    precision = {DType.float16: 11, DType.bfloat16: 8}.get(dtype)
    if precision is None or not math.isfinite(value) or not value:
        return value
    # A quarter of the gap between neighbours is safe on both sides of a power of two.
    margin = math.ldexp(1, math.frexp(value)[1] - precision - 2) * 0.99
    candidates = (float(f"{value:.{digits}g}") for digits in range(1, 18))
    return next(number for number in candidates if abs(number - value) < margin)
