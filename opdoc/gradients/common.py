"""What many rules need. Nothing here assumes that a shape, or even a rank, is known before the run."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from opdoc.gradients.declare import shared
from opdoc.gradients.symbols import Setting, Tensor, call, constant, ops, setting
from opdoc.model import DType

Attrs = Mapping[str, Setting]
Pair = tuple[Tensor, Tensor]


def where(condition: Tensor, value: object, otherwise: object = 0) -> Tensor:
    return ops.SelectV2(condition, value, otherwise)


@shared
def is_complex(x: Tensor) -> Setting:
    return setting(True) if x.dtype == DType.complex64 else x.dtype == DType.complex128


@shared
def conj(x: Tensor) -> Tensor:
    return ops.Conj(x) if is_complex(x) else x


@shared
def cast(x: Tensor, dtype: Setting) -> Tensor:
    """From complex to real, it drops the imaginary part."""
    return x if x.dtype == dtype else ops.Cast(x, DstT=dtype)


def like(x: Tensor, other: Tensor) -> Tensor:
    return cast(x, other.dtype)


def int32(x: Tensor) -> Tensor:
    return cast(x, setting(DType.int32))


@shared
def shape(x: Tensor) -> Tensor:
    return ops.Shape(x) if x.known_shape.is_unknown else constant(x.known_shape)


@shared
def reshaped(x: Tensor, other: Tensor) -> Tensor:
    """In the shape of `other`."""
    return ops.Reshape(x, shape(other))


@shared
def is_never_empty(x: Tensor) -> Setting:
    return setting(False) if x.known_shape.is_unknown else ~x.known_shape.has(0)


@shared
def fitted(x: Tensor, sizes: Tensor) -> Tensor:
    """Cut, or padded with zeros, at the end of each axis."""
    common, zeros = ops.Minimum(shape(x), sizes), ops.ZerosLike(sizes)
    return ops.Pad(ops.Slice(x, zeros, common), ops.Pack([zeros, sizes - common], axis=1))


@shared
def kept_sizes(sizes: Tensor, axes: Tensor) -> Tensor:
    """A shape after a reduction that keeps its axes."""
    rank = ops.Size(sizes)
    is_reduced = ops.UnsortedSegmentSum(ops.OnesLike(int32(axes)), int32(axes) % ops.Maximum(rank, 1), rank) > 0
    return where(is_reduced, 1, sizes)


@shared
def adjoint_of(x: Tensor) -> Tensor:
    return conj(ops.Einsum([x], equation="...ij->...ji"))


def flat(x: Tensor) -> Tensor:
    return ops.Reshape(x, [-1])


def joined(*vectors: Any) -> Tensor:
    return ops.ConcatV2([constant(vector) for vector in vectors], 0)


def total(x: Tensor) -> Tensor:
    return ops.Sum(flat(x), 0)


@shared
def unbroadcast(grad: Tensor, x: Tensor) -> Tensor:
    """Summed over the axes along which `x` was broadcast."""
    if not x.known_shape.is_unknown and x.known_shape == grad.known_shape:
        return grad
    return reshaped(ops.Sum(grad, ops.BroadcastGradientArgs(shape(grad), shape(x))[1]), x)


@shared
def from_zero(axes: Tensor, x: Tensor) -> Tensor:
    """Axes of `x`, counted from the first."""
    return int32(axes) % ops.Maximum(ops.Rank(x), 1)


@shared
def positions(x: Tensor) -> Tensor:
    """Each element's position in the flattened tensor."""
    return reshaped(ops.Range(0, ops.Size(x), 1), x)


@shared
def collected(grad: Tensor, sources: Tensor, x: Tensor) -> Tensor:
    """For an output whose elements were copied from these `positions` of `x`. A negative source is none."""
    return reshaped(ops.UnsortedSegmentSum(grad, sources, ops.Size(x)), x)


def copies(*data: int, output: int = 0) -> Callable[..., tuple[Tensor | None, ...]]:
    """The rule of an op that only copies elements of these inputs: run on their positions, it shows where each goes."""

    def gradients(
        op: str, inputs: Sequence[Tensor], attrs: Attrs, grads: Sequence[Tensor]
    ) -> tuple[Tensor | None, ...]:
        def of(traced: int) -> Tensor:
            marked = {at: positions(inputs[at]) + 1 if at == traced else ops.Fill(shape(inputs[at]), 0) for at in data}
            sources = call(op, *(marked.get(at, given) for at, given in enumerate(inputs)), attrs=attrs)
            return collected(grads[output], (sources[output] if len(grads) > 1 else sources) - 1, inputs[traced])

        return tuple(of(at) if at in data else None for at in range(len(inputs)))

    return gradients
