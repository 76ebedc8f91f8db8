"""Java's literals."""

import math
import struct

from opdoc.model import DType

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
        value = _briefest(value, packing)
    return repr(value) + suffix


def _briefest(value: float, packing: str) -> float:
    wanted = struct.pack(packing, value)
    (exact,) = struct.unpack(packing, wanted)
    for digits in range(1, 10):
        candidate = float(f"{exact:.{digits}g}")
        try:
            if struct.pack(packing, candidate) == wanted:
                return candidate
        except OverflowError:
            continue
    return float(exact)


def _escaped(char: str) -> str:
    if char < "\x80":
        return f"\\{ord(char):03o}"
    units = char.encode("utf-16-be", "surrogatepass").hex(" ", 2).split()
    return "".join(f"\\u{unit}" for unit in units)
