"""The Java types of dtypes and attrs."""

from dataclasses import dataclass

from opdoc.model import Attr, AttrKind, DType


@dataclass(frozen=True)
class ElementType:
    """A dtype as the runtime knows it."""

    dtype: DType
    class_name: str  # The `T` of `Operand<T>`.
    primitive: str = ""  # What Java calls an element, if it has a type for one.

    @property
    def constant(self) -> str:
        """Its name in the `DataType` enum."""
        renamed = {DType.float32: "FLOAT", DType.float64: "DOUBLE", DType.float16: "HALF"}
        return renamed.get(self.dtype, self.dtype.name.upper())

    @property
    def is_marker(self) -> bool:
        """Whether the class is the runtime's own, in its `types` package."""
        return not self.primitive

    @property
    def is_number(self) -> bool:
        """Whether the class extends `Number`. Like TensorFlow's `realnumbertype`, this leaves out quantized types."""
        return self.dtype.is_floating or self.dtype.is_integer

    @property
    def kind(self) -> str:
        """Its `DataType.Kind`."""
        if not self.dtype.bits:
            return "OPAQUE"
        if self.dtype.is_floating or self.dtype.is_complex:
            return "REAL" if self.dtype.is_floating else "COMPLEX"
        return "BOOL" if self.dtype is DType.bool else "UNSIGNED" if self.dtype.is_unsigned else "SIGNED"


ELEMENT_TYPES = {
    element.dtype: element
    for element in (
        ElementType(DType.float32, "Float", "float"),
        ElementType(DType.float64, "Double", "double"),
        ElementType(DType.int32, "Integer", "int"),
        ElementType(DType.uint8, "UInt8"),
        ElementType(DType.string, "String", "String"),
        ElementType(DType.int64, "Long", "long"),
        ElementType(DType.bool, "Boolean", "boolean"),
        ElementType(DType.int2, "Int2"),
        ElementType(DType.int4, "Int4"),
        ElementType(DType.int8, "Int8"),
        ElementType(DType.int16, "Int16"),
        ElementType(DType.uint2, "UInt2"),
        ElementType(DType.uint4, "UInt4"),
        ElementType(DType.uint16, "UInt16"),
        ElementType(DType.uint32, "UInt32"),
        ElementType(DType.uint64, "UInt64"),
        ElementType(DType.qint8, "QInt8"),
        ElementType(DType.qint16, "QInt16"),
        ElementType(DType.qint32, "QInt32"),
        ElementType(DType.quint8, "QUInt8"),
        ElementType(DType.quint16, "QUInt16"),
        ElementType(DType.float16, "Half"),
        ElementType(DType.bfloat16, "BFloat16"),
        ElementType(DType.float8_e5m2, "Float8E5M2"),
        ElementType(DType.float8_e4m3fn, "Float8E4M3FN"),
        ElementType(DType.float8_e4m3fnuz, "Float8E4M3FNUZ"),
        ElementType(DType.float8_e4m3b11fnuz, "Float8E4M3B11FNUZ"),
        ElementType(DType.float8_e5m2fnuz, "Float8E5M2FNUZ"),
        ElementType(DType.float4_e2m1fn, "Float4E2M1FN"),
        ElementType(DType.complex64, "Complex64"),
        ElementType(DType.complex128, "Complex128"),
        ElementType(DType.resource, "Resource"),
        ElementType(DType.variant, "Variant"),
    )
}

WILDCARD = "?"
MAX_LITERAL_RANK = 6  # `Tensors.create` and `Constant.create` have an overload for each rank up to this.

_ATTR_CLASSES = {
    AttrKind.STRING: "String",
    AttrKind.INT: "Long",
    AttrKind.FLOAT: "Float",
    AttrKind.BOOL: "Boolean",
    AttrKind.TYPE: "Class",
    AttrKind.SHAPE: "Shape",
    AttrKind.TENSOR: "Tensor",
    AttrKind.FUNC: "GraphFunction",
}


def fixed_type(dtype: DType) -> str:
    """The type argument of an input or output whose dtype never varies. The original API named only seven."""
    element = ELEMENT_TYPES[dtype]
    return element.class_name if element.primitive or dtype is DType.uint8 else WILDCARD


def attr_class(attr: Attr) -> str:
    """The class of its value or, for a list, of each item."""
    return _ATTR_CLASSES[attr.kind]


def attr_type(attr: Attr) -> str:
    item = attr_class(attr) + "<?>" * (attr.kind in (AttrKind.TYPE, AttrKind.TENSOR))
    return f"List<{item}>" if attr.is_list else item


def allows_only_numbers(attr: Attr) -> bool:
    elements = [ELEMENT_TYPES.get(dtype) for dtype in attr.allowed if isinstance(dtype, DType)]
    return bool(elements) and all(element and element.is_number for element in elements)
