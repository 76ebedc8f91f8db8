"""Tensors and attr values as expressions."""

from collections.abc import Iterator, Sequence
from typing import Any

from opdoc.languages.java.literals import integer, quoted, real
from opdoc.languages.java.types import ELEMENT_TYPES, MAX_LITERAL_RANK
from opdoc.languages.layout import Expression, bracket, call
from opdoc.languages.tensors import is_written_by_shape, nested
from opdoc.model import DType, Shape, TensorValue


class Values:
    """Writes expressions, and remembers the classes that they name, for the imports."""

    def __init__(self) -> None:
        self.mentioned: set[str] = set()

    def static(self, owner: str, method: str, *arguments: Expression) -> Expression:
        self.mentioned.add(owner)
        return call(f"{owner}.{method}", *arguments)

    def list_of(self, items: Sequence[Expression]) -> Expression:
        self.mentioned.add("List")
        return bracket("List.of(", items, ")")

    def class_of(self, dtype: DType) -> str:
        name = ELEMENT_TYPES[dtype].class_name
        self.mentioned.add(name)
        return f"{name}.class"

    def shape(self, value: Shape) -> Expression:
        if not value.dims:
            return self.static("Shape", "unknown" if value.dims is None else "scalar")
        return self.static("Shape", "make", *map(integer, value.dims))

    def text(self, value: bytes) -> Expression:
        """A literal, unless the bytes are not text."""
        decoded = value.decode(errors="surrogateescape")
        if "".join(decoded.split()).isprintable():
            return quoted(decoded)
        return self.static("BinaryString", "fromHex", quoted(value.hex().upper()))

    def tensor(self, value: TensorValue) -> Expression:
        if literal := self.literal(value):
            return self.static("Tensors", "create", literal)
        kind, sizes = self.class_of(value.dtype), list(map(integer, value.shape))
        if is_written_by_shape(value):
            return self.static("Tensor", "allocate", kind, *sizes)
        if ELEMENT_TYPES[value.dtype].primitive:
            return self.static("Tensor", "create", self._array(value), kind)
        numbers = [number for element in value.elements for number in _numbers(element, value.dtype)]
        self.mentioned.add("Tensor")
        return bracket("Tensor.of(", [kind, f"new long[] {{{', '.join(sizes)}}}", *numbers], ")")

    def literal(self, value: TensorValue) -> Expression:
        """The Java scalar or array that stands for it; empty if there is none."""
        if (
            is_written_by_shape(value)
            or not ELEMENT_TYPES[value.dtype].primitive
            or len(value.shape) > MAX_LITERAL_RANK
        ):
            return ""
        return self._array(value) if value.shape else self._element(value.elements[0], value.dtype, is_alone=True)

    def _array(self, value: TensorValue) -> Expression:
        items = [self._element(element, value.dtype) for element in value.elements]
        rows = nested(items, value.shape[1:], lambda row: bracket("{", row, "}"))
        return bracket(f"new {ELEMENT_TYPES[value.dtype].primitive}{'[]' * len(value.shape)} {{", rows, "}")

    def _element(self, element: Any, dtype: DType, *, is_alone: bool = False) -> Expression:
        if dtype is DType.string:
            return self.text(element)
        if dtype is DType.bool:
            return "true" if element else "false"
        if dtype.is_floating:
            return real(float(element), dtype)
        return integer(element, is_long=is_alone and dtype is DType.int64)


def _numbers(element: Any, dtype: DType) -> Iterator[str]:
    if dtype.is_complex:
        yield from (real(float(element.real), dtype), real(float(element.imag), dtype))
    else:
        yield real(float(element), dtype) if dtype.is_floating else integer(element)
