"""Java's literals."""

import math

from opdoc.model import DType
from opdoc.model.values import shortest_float

_ESCAPES = {"\n": r"\n", "\r": r"\r", "\t": r"\t", '"': r"\"", "\\": r"\\"}
_INT_RANGE = range(-(2**31), 2**31)


def quoted(text: str) -> str:
    return '"' + "".join(_ESCAPES.get(char) or (char if char.isprintable() else _escaped(char)) for char in text) + '"'


def integer(value: int, *, is_long: bool = False) -> str:
    """A uint64 too large for a `long` is given by its bits."""
    if value >= 2**63:
        return f"0x{value:X}L"
    return f"{value}L" if is_long or value not in _INT_RANGE else str(value)


def real(value: float, dtype: DType) -> str:
    """A `float` for float32, and otherwise a `double` that rounds to the same value of `dtype`."""
    box, suffix = ("Float", "f") if dtype is DType.float32 else ("Double", "")
    if math.isnan(value):
        return f"{box}.NaN"
    if math.isinf(value):
        return f"{box}.{'POSITIVE' if value > 0 else 'NEGATIVE'}_INFINITY"
    if packing := {DType.float16: "e", DType.float32: "f", DType.complex64: "f"}.get(dtype):
        value = shortest_float(value, packing)
    return repr(value) + suffix


def _escaped(char: str) -> str:
    if char < "\x80":
        return f"\\{ord(char):03o}"
    units = char.encode("utf-16-be", "surrogatepass").hex(" ", 2).split()
    return "".join(f"\\u{unit}" for unit in units)
