"""TensorFlow's element types."""

import builtins
import re
from enum import Enum


class DType(Enum):
    """Named as in Python (`tf.float32`), and numbered as in TensorFlow's `DataType` enum."""

    invalid = 0  # The default of a few type attrs, where it means "not given".
    float32 = 1
    float64 = 2
    int32 = 3
    uint8 = 4
    int16 = 5
    int8 = 6
    string = 7
    complex64 = 8
    int64 = 9
    bool = 10
    qint8 = 11
    quint8 = 12
    qint32 = 13
    bfloat16 = 14
    qint16 = 15
    quint16 = 16
    uint16 = 17
    complex128 = 18
    float16 = 19
    resource = 20
    variant = 21
    uint32 = 22
    uint64 = 23
    float8_e5m2 = 24
    float8_e4m3fn = 25
    float8_e4m3fnuz = 26
    float8_e4m3b11fnuz = 27
    float8_e5m2fnuz = 28
    int4 = 29
    uint4 = 30
    int2 = 31
    uint2 = 32
    float4_e2m1fn = 33

    @property
    def bits(self) -> int:
        """How many bits an element's value has; 0 for strings and handles, which have no fixed size."""
        width = re.search(r"\d+", self.name)
        return int(width[0]) if width else int(self is DType.bool)

    @property
    def is_ordinary(self) -> builtins.bool:
        """Whether every supported TensorFlow has it. The later types, all of 8 bits or fewer, have few kernels."""
        return DType.invalid.value < self.value <= DType.uint64.value

    @property
    def is_floating(self) -> builtins.bool:
        return self.name.startswith(("float", "bfloat"))

    @property
    def is_integer(self) -> builtins.bool:
        return self.name.startswith(("int", "uint"))

    @property
    def is_unsigned(self) -> builtins.bool:
        return self.name.startswith(("uint", "quint"))

    @property
    def is_complex(self) -> builtins.bool:
        return self.name.startswith("complex")

    @property
    def is_quantized(self) -> builtins.bool:
        return self.name.startswith("q")

    @property
    def is_real_number(self) -> builtins.bool:
        return self.is_floating or self.is_integer or self.is_quantized

    @property
    def is_handle(self) -> builtins.bool:
        """Whether tensors of this type point at an object in the runtime rather than carry data."""
        return self in (DType.resource, DType.variant)
