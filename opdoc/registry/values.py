"""AttrValue messages as model values. A value that makes no sense raises ValueError."""

import io
import math
import struct
from collections.abc import Callable

from opdoc.model import AttrKind, AttrValue, DType, FunctionName, Scalar, Shape, TensorValue
from opdoc.model.values import AttrItem, shortest_float
from opdoc.registry.protos import Message

REF_OFFSET = 100  # DT_FLOAT_REF is DT_FLOAT + 100, and so on.
MAX_DEFAULT_ELEMENTS = 100_000

# For each dtype: the TensorProto field that lists elements, and their struct format when packed as bytes.
_STORAGE = {
    DType.float32: ("float_val", "f"),
    DType.float64: ("double_val", "d"),
    DType.complex64: ("scomplex_val", "f"),
    DType.complex128: ("dcomplex_val", "d"),
    DType.float16: ("half_val", "H"),
    DType.bfloat16: ("half_val", "H"),
    DType.bool: ("bool_val", "?"),
    DType.string: ("string_val", ""),
    DType.int64: ("int64_val", "q"),
    DType.uint32: ("uint32_val", "I"),
    DType.uint64: ("uint64_val", "Q"),
    **dict.fromkeys((DType.int8, DType.qint8), ("int_val", "b")),
    **dict.fromkeys((DType.uint8, DType.quint8), ("int_val", "B")),
    **dict.fromkeys((DType.int16, DType.qint16), ("int_val", "h")),
    **dict.fromkeys((DType.uint16, DType.quint16), ("int_val", "H")),
    **dict.fromkeys((DType.int32, DType.qint32), ("int_val", "i")),
}


def read_dtype(number: int) -> DType:
    return DType(number - REF_OFFSET if number > REF_OFFSET else number)


def read_value(value: Message, kind: AttrKind, is_list: bool) -> AttrValue:
    field, read = _FIELDS[kind]
    given = {descriptor.name for descriptor, _ in (value.list if is_list else value).ListFields()}
    if is_list and given <= {field} and value.WhichOneof("value") in ("list", None):
        return tuple(map(read, getattr(value.list, field)))
    if not is_list and given == {field}:
        return read(getattr(value, field))
    raise ValueError(f"the value is not {f'a list of {kind}' if is_list else f'one {kind}'}")


def _read_shape(shape: Message) -> Shape:
    return Shape(None if shape.unknown_rank else tuple(dim.size for dim in shape.dim))


def _read_tensor(tensor: Message) -> TensorValue:
    dtype = read_dtype(tensor.dtype)
    shape = tuple(dim.size for dim in tensor.tensor_shape.dim)
    size = math.prod(shape)
    if dtype not in _STORAGE:
        raise ValueError(f"a {dtype.name} tensor cannot be a default")
    if min(shape, default=0) < 0 or size > MAX_DEFAULT_ELEMENTS:
        raise ValueError(f"a default tensor needs a known shape and at most {MAX_DEFAULT_ELEMENTS:,} elements")
    field, layout = _STORAGE[dtype]
    items = list(getattr(tensor, field))
    if tensor.tensor_content and dtype is DType.string:
        items = _unpack_strings(tensor.tensor_content, size)
    elif tensor.tensor_content:
        if not layout or len(tensor.tensor_content) % struct.calcsize(layout):
            raise ValueError(f"tensor_content does not hold {dtype.name} values")
        items = [item for (item,) in struct.iter_unpack(f"<{layout}", tensor.tensor_content)]
    elements: list[Scalar] = items
    if dtype.is_complex:
        elements = list(map(complex, items[::2], items[1::2]))
    elif dtype is DType.float16:
        elements = [struct.unpack("<e", struct.pack("<H", bits & 0xFFFF))[0] for bits in items]
    elif dtype is DType.bfloat16:
        elements = [struct.unpack("<f", struct.pack("<2xH", bits & 0xFFFF))[0] for bits in items]
    # A TensorProto may leave out a tail of repeated elements, or all of them when they are zero.
    zero = b"" if dtype is DType.string else False if dtype is DType.bool else 0
    return TensorValue(dtype, shape, tuple(elements + (elements[-1:] or [zero]) * size)[:size])


def _unpack_strings(content: bytes, count: int) -> list[bytes]:
    """As the C API stores them: every length as a varint, and then every string."""
    stream = io.BytesIO(content)
    lengths = []
    for _ in range(count):
        length = shift = 0
        while (byte := stream.read(1)) >= b"\x80" and shift < 28:
            length, shift = length | (byte[0] & 0x7F) << shift, shift + 7
        lengths.append(length | byte[0] << shift if byte else len(content) + 1)
    if sum(lengths) != len(content) - stream.tell():
        raise ValueError("tensor_content does not hold string values")
    return [stream.read(length) for length in lengths]


_FIELDS: dict[AttrKind, tuple[str, Callable[[Message], AttrItem]]] = {
    AttrKind.STRING: ("s", bytes),
    AttrKind.INT: ("i", int),
    AttrKind.FLOAT: ("f", shortest_float),
    AttrKind.BOOL: ("b", bool),
    AttrKind.TYPE: ("type", read_dtype),
    AttrKind.SHAPE: ("shape", _read_shape),
    AttrKind.TENSOR: ("tensor", _read_tensor),
    AttrKind.FUNC: ("func", lambda function: FunctionName(function.name)),
}
