"""Binding a case's Python values to an op's inputs and attrs, as TensorFlow's type inference would."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from opdoc.cases.kit.arrays import array, as_dtype, to_value
from opdoc.model import Arg, Attr, AttrKind, DType, Op, Shape, TensorValue
from opdoc.model.program import Input, Output

_NATURAL_DTYPES = {"b": DType.bool, "i": DType.int32, "u": DType.uint64, "f": DType.float32, "c": DType.complex64}


class CaseError(Exception):
    """A mistake in a case."""


class NotApplicable(Exception):
    """The case cannot be made for this dtype or this TensorFlow. It is skipped, with the message as its reason."""


class UnknownName(NotApplicable):
    """This TensorFlow has no such op or attr. In a user's case that is a mistake, most likely a misspelling."""


def own_dtype(value: object) -> DType | None:
    """The dtype that a value insists on. Plain Python values have none."""
    if isinstance(value, Input | Output | TensorValue):
        return value.dtype
    return as_dtype(value.dtype) if isinstance(value, np.ndarray | np.generic) else None


def input_dtypes(op: Op, inputs: Sequence[Sequence[object]]) -> list[list[DType]]:
    """The dtype of each tensor of each input."""
    bound: dict[str, DType] = {}
    typed = [(arg, value) for arg, values in zip(op.inputs, inputs, strict=True) for value in values if arg.type_attr]
    for arg, value in typed:
        if dtype := own_dtype(value):
            bound.setdefault(arg.type_attr, dtype)
    for arg, value in typed:
        if arg.type_attr not in bound:
            bound[arg.type_attr] = _preferred_dtype(value, op.attrs_by_name[arg.type_attr])
    return [
        [arg.dtype or bound.get(arg.type_attr) or own_dtype(value) or _natural_dtype(value) for value in values]
        for arg, values in zip(op.inputs, inputs, strict=True)
    ]


def inferred_attrs(op: Op, dtypes: Sequence[Sequence[DType]]) -> dict[str, Any]:
    found: dict[str, Any] = {}
    for arg, types in zip(op.inputs, dtypes, strict=True):
        if arg.number_attr:
            found[arg.number_attr] = len(types)
        if arg.type_list_attr:
            found[arg.type_list_attr] = tuple(types)
        if arg.type_attr and types:
            found[arg.type_attr] = types[0]
    return found


def output_dtypes(arg: Arg, attrs: Mapping[str, Any]) -> Iterator[DType]:
    if arg.type_list_attr:
        yield from attrs[arg.type_list_attr]
    else:
        yield from (arg.dtype or attrs[arg.type_attr] for _ in range(attrs.get(arg.number_attr, 1)))


def attr_value(attr: Attr, value: Any) -> Any:
    return tuple(_attr_item(attr.kind, item) for item in value) if attr.is_list else _attr_item(attr.kind, value)


def _attr_item(kind: AttrKind, value: Any) -> Any:
    match kind:
        case AttrKind.STRING:
            return value.encode() if isinstance(value, str) else bytes(value)
        case AttrKind.INT:
            return int(value)
        case AttrKind.FLOAT:
            return float(str(np.float32(value)))
        case AttrKind.BOOL:
            return bool(value)
        case AttrKind.TYPE:
            return as_dtype(value)
        case AttrKind.SHAPE:
            return as_shape(value)
        case AttrKind.TENSOR if not isinstance(value, TensorValue):
            return to_value(array(value, own_dtype(value) or _natural_dtype(value)))
    return value


def as_shape(dims: Shape | Sequence[int | None] | None) -> Shape:
    if isinstance(dims, Shape):
        return dims
    return Shape(None if dims is None else tuple(-1 if size is None else int(size) for size in dims))


def _natural_dtype(value: object) -> DType:
    return _NATURAL_DTYPES.get(np.asarray(value).dtype.kind, DType.string)


def _preferred_dtype(value: object, attr: Attr) -> DType:
    natural = _natural_dtype(value)
    candidates = [dtype for dtype in (attr.default, natural, *attr.allowed) if isinstance(dtype, DType)]
    for dtype in candidates:
        alike = dtype is natural or (dtype.is_integer, dtype.is_floating) == (natural.is_integer, natural.is_floating)
        if (alike and (dtype is natural or dtype.is_real_number)) and (not attr.allowed or dtype in attr.allowed):
            return dtype
    return candidates[-len(attr.allowed)] if attr.allowed else natural
