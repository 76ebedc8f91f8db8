"""The members of the runtime's `DataType` enum, one for each of the model's dtypes."""

from dataclasses import dataclass

from opdoc.model import DType

_RENAMED = {DType.float32: "Float", DType.float64: "Double", DType.float16: "Half"}
_INTEGER_TYPES = {8: ("sbyte", "byte"), 16: ("short", "ushort"), 32: ("int", "uint"), 64: ("long", "ulong")}
# Floats that .NET has no type for.
_NARROW_FLOATS = {
    DType.bfloat16: "The upper 16 bits of a 32-bit float",
    DType.float8_e5m2: "8-bit float with 5 exponent bits",
    DType.float8_e4m3fn: "Finite 8-bit float with 4 exponent bits",
    DType.float8_e4m3fnuz: "Finite 8-bit float with 4 exponent bits and one zero",
    DType.float8_e4m3b11fnuz: "Finite 8-bit float with 4 exponent bits, a bias of 11 and one zero",
    DType.float8_e5m2fnuz: "Finite 8-bit float with 5 exponent bits and one zero",
    DType.float4_e2m1fn: "Finite 4-bit float with 2 exponent bits",
}
_FLOAT_TYPES = {DType.float16: "System.Half", DType.float32: "float", DType.float64: "double"}


@dataclass(frozen=True)
class EnumMember:
    name: str
    number: int
    summary: str  # XML.


def enum_name(dtype: DType) -> str:
    return _RENAMED.get(dtype) or "".join(part.capitalize() for part in dtype.name.split("_"))


def enum_members(runtime_namespace: str) -> list[EnumMember]:
    dtypes = (dtype for dtype in DType if dtype is not DType.invalid)
    return [EnumMember(enum_name(dtype), dtype.value, _summary(dtype, runtime_namespace)) for dtype in dtypes]


def _summary(dtype: DType, runtime_namespace: str) -> str:
    if dtype.is_integer or dtype.is_quantized:
        words = "quantized " * dtype.is_quantized + "unsigned " * dtype.is_unsigned + f"{dtype.bits}-bit integer"
        return f"{words.capitalize()}, held as {_see(_INTEGER_TYPES[max(dtype.bits, 8)][dtype.is_unsigned])}."
    if dtype in _FLOAT_TYPES:
        return f"{dtype.bits}-bit float, held as {_see(_FLOAT_TYPES[dtype])}."
    if dtype.is_floating:
        return f"{_NARROW_FLOATS.get(dtype, f'{dtype.bits}-bit float')}, read as {_see('float')}."
    return {
        DType.bool: f"True or false, held as {_see('bool')}.",
        DType.string: f"A run of bytes, read as {_see('string')} or as an array of {_see('byte')}.",
        DType.complex64: f"Two 32-bit floats, held as {_see(f'{runtime_namespace}.Complex64')}.",
        DType.complex128: f"Two 64-bit floats, held as {_see('System.Numerics.Complex')}.",
        DType.resource: "A handle to a variable, table, queue or other resource; it has no readable data.",
        DType.variant: "A dataset, tensor list or other C++ value; it has no readable data.",
    }[dtype]


def _see(type_name: str) -> str:
    return f'<see cref="{type_name}"/>'
