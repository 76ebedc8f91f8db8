"""The dtypes that an op is listed under."""

import re

from opdoc.model import Attr, DType, Op

_ORDINARY_DTYPES = tuple(dtype for dtype in DType if dtype.is_ordinary)
# Arguments that say where or how many, and are not the op's data.
_BOOKKEEPING = re.compile("shape|dims$|seed|indices|splits|^axis|^size$|row_partition")


def dtypes_of(attr: Attr) -> list[DType]:
    """What a type attr may be. Where the OpDef allows anything, the narrow research formats are left out."""
    allowed = {dtype for dtype in attr.allowed if isinstance(dtype, DType)} or _ORDINARY_DTYPES
    return [dtype for dtype in DTYPE_ORDER if dtype in allowed]


def data_attr(op: Op) -> Attr | None:
    """The type attr of the op's data. In RandomUniform that is `dtype`, since `T` is only the shape's."""
    args = (*op.inputs, *op.outputs)

    def is_bookkeeping(attr: Attr) -> bool:
        users = [arg.name for arg in args if arg.type_attr == attr.name]
        return 0 < len(users) < len(args) and all(map(_BOOKKEEPING.search, users))

    def rank(attr: Attr) -> tuple[bool, bool, bool]:
        return all(dtype.is_integer for dtype in dtypes_of(attr)), attr.name != "T", attr.name != "dtype"

    return min((attr for attr in op.attrs if attr.type == "type" and not is_bookkeeping(attr)), key=rank, default=None)


def fixed_dtypes(op: Op) -> list[DType]:
    return [arg.dtype for arg in (*op.inputs, *op.outputs) if arg.dtype]


def _dtype_position(dtype: DType) -> tuple[int, bool, str]:
    """Everyday floats first, then integers, and within a kind by width."""
    kinds = (dtype.is_floating, dtype.is_integer, dtype.is_complex, not dtype.is_quantized, True)
    return (
        kinds.index(True),
        not dtype.is_ordinary,
        f"{dtype.name.rstrip('0123456789')}{len(dtype.name):02}{dtype.name}",
    )


DTYPE_ORDER = sorted(set(DType) - {DType.invalid}, key=_dtype_position)
