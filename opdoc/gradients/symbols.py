"""What a rule computes with: tensors, lists of them, and settings such as attrs. `ops` has every op as a method."""

import functools
from collections.abc import Callable, Iterator, Mapping
from typing import Any

from opdoc.gradients.expressions import INDEX, Expression, Primitive, expression, literal
from opdoc.gradients.tracing import MissingOp, tracer
from opdoc.model import DType


class Symbol:
    def __init__(self, source: Expression) -> None:
        self.source = source

    def __bool__(self) -> bool:
        raise TypeError("a tensor has no value yet. Use ops.SelectV2")

    def __iter__(self) -> Iterator[Any]:
        raise TypeError("its length is not known yet. Use `each`")


def source_of(value: object) -> Expression:
    if isinstance(value, list | tuple):
        return primitive("List", *value)
    return value.source if isinstance(value, Symbol) else literal(value)


def primitive(name: Primitive, *arguments: object) -> Expression:
    return expression(name, None, *map(source_of, arguments))


class Setting(Symbol):
    """A value that is known when the gradient is built, so that a rule may branch on it."""

    def __bool__(self) -> bool:
        return tracer().decide(self.source)

    def __eq__(self, other: object) -> "Setting":  # type: ignore[override]
        return Setting(primitive("Equal", self, other))

    def __ne__(self, other: object) -> "Setting":  # type: ignore[override]
        return ~(self == other)

    def __invert__(self) -> "Setting":
        return Setting(primitive("Equal", self, False))

    def __lt__(self, other: object) -> "Setting":
        return Setting(primitive("Less", self, other))

    def __add__(self, other: object) -> "Setting":
        return Setting(primitive("Plus", self, other))

    def __getitem__(self, position: object) -> "Setting":
        return Setting(primitive("Item", self, position))

    @property
    def is_unknown(self) -> "Setting":
        return Setting(primitive("Equal", self, None))

    def has(self, item: object) -> "Setting":
        return Setting(primitive("Has", self, item))

    def matches(self, pattern: str) -> "Setting":
        return Setting(primitive("Matches", self, pattern))

    def replace(self, pattern: str, replacement: str) -> "Setting":
        return Setting(primitive("Replace", self, pattern, replacement))


def setting(value: object) -> Setting:
    return Setting(source_of(value))


def _operator(op: str, *, is_reflected: bool = False) -> Callable[["Tensor", object], "Tensor"]:
    def apply(tensor: "Tensor", other: object) -> "Tensor":
        return call(op, other, tensor) if is_reflected else call(op, tensor, other)

    return apply


class Tensor(Symbol):
    """A number or a setting beside it becomes a constant of its dtype. `/` is real division, and `//` rounds down."""

    __add__, __radd__ = _operator("AddV2"), _operator("AddV2", is_reflected=True)
    __sub__, __rsub__ = _operator("Sub"), _operator("Sub", is_reflected=True)
    __mul__, __rmul__ = _operator("Mul"), _operator("Mul", is_reflected=True)
    __truediv__, __rtruediv__ = _operator("RealDiv"), _operator("RealDiv", is_reflected=True)
    __floordiv__, __mod__, __and__ = _operator("FloorDiv"), _operator("FloorMod"), _operator("LogicalAnd")
    __lt__, __le__, __gt__, __ge__ = map(_operator, ("Less", "LessEqual", "Greater", "GreaterEqual"))

    def __neg__(self) -> "Tensor":
        return call("Neg", self)

    @property
    def dtype(self) -> Setting:
        return Setting(primitive("DType", self))

    @property
    def known_shape(self) -> Setting:
        return Setting(primitive("KnownShape", self))

    def known_size(self, axis: object) -> Setting:
        return Setting(primitive("KnownSize", self, axis))

    def __getitem__(self, key: object) -> "Tensor":
        """As in NumPy, with steps of one. A bound may be a tensor of int32."""
        items = key if isinstance(key, tuple) else (key,)
        begin, end = [], []
        masks = dict.fromkeys(("begin", "end", "ellipsis", "new_axis", "shrink_axis"), 0)
        for position, item in enumerate(items):
            bounds: tuple[Any, Any] = (0, 0)
            if isinstance(item, slice):
                bounds = item.start, item.stop
                kinds = [kind for kind, bound in zip(("begin", "end"), bounds, strict=True) if bound is None]
            elif item is None or item is ...:
                kinds = ["new_axis" if item is None else "ellipsis"]
            else:
                kinds, bounds = ["shrink_axis"], (item, item + 1)
            begin.append(0 if bounds[0] is None else bounds[0])
            end.append(0 if bounds[1] is None else bounds[1])
            masks |= {kind: masks[kind] | 1 << position for kind in kinds}
        attrs: dict[str, Any] = {f"{kind}_mask": mask for kind, mask in masks.items() if mask}
        return call("StridedSlice", self, begin, end, [1] * len(items), **attrs)


class Tensors(Symbol):
    @property
    def count(self) -> Setting:
        return Setting(primitive("Length", self))

    def __getitem__(self, position: object) -> Tensor:
        return Tensor(primitive("Item", self, position))

    def each(self, change: Callable[..., Tensor], *others: "Tensors") -> "Tensors":
        """A list of what `change` makes of each tensor, and of those at its position in `others`."""
        item = change(*(tensors[Setting(INDEX)] for tensors in (self, *others)))
        return Tensors(expression("each", None, self.count.source, item.source))


def constant(value: object, dtype: Setting | DType = DType.int32) -> Tensor:
    """Of a number, a setting, or a list of those and of scalar tensors."""
    if isinstance(value, Tensor):
        return value
    if isinstance(value, list) and any(isinstance(item, Tensor) for item in value):
        return call("Pack", value)
    return Tensor(primitive("Constant", value, dtype))


def call(name: str, /, *inputs: Any, attrs: Mapping[str, Setting] | None = None, **given: Any) -> Any:
    """A tensor, a list, or a tuple of tensors. Of `attrs`, those that the op has are passed on."""
    op = tracer().ops.get(name)
    if op is None or not given.keys() <= op.attrs_by_name.keys():
        raise MissingOp(name)
    pairs = list(zip(op.inputs, inputs, strict=True))
    dtypes: dict[str, Setting] = {}
    for arg, value in pairs:
        for tensor in _tensors_in(value) if arg.type_attr else ():
            dtypes.setdefault(arg.type_attr, tensor.dtype)
    operands: list[object] = []
    for arg, value in pairs:
        dtype = arg.dtype or dtypes.get(arg.type_attr, DType.int32)
        is_spelt_out = arg.is_list and not isinstance(value, Tensors)
        operands.append(
            [constant(item, dtype) for item in value]
            if is_spelt_out
            else value
            if arg.is_list
            else constant(value, dtype)
        )
    passed = {
        attr.name: (attrs or {})[attr.name]
        for attr in op.signature.parameters
        if attr.name in op.attrs_by_name.keys() & (attrs or {})
    }
    arguments = (name, operands, *(part for pair in (passed | given).items() for part in pair))
    if len(op.outputs) == 1 and not op.outputs[0].is_list:
        return Tensor(primitive("Op", *arguments))
    outputs = Tensors(primitive("Ops", *arguments))
    return outputs if op.outputs[0].is_list else tuple(outputs[position] for position in range(len(op.outputs)))


def _tensors_in(value: object) -> Iterator[Tensor]:
    if isinstance(value, list):
        for item in value:
            yield from _tensors_in(item)
    elif isinstance(value, Tensor):
        yield value


class _Ops:
    def __getattr__(self, name: str) -> Callable[..., Any]:
        return functools.partial(call, name)


ops = _Ops()
