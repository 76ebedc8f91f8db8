"""Making tensors, passing them on, and reading or changing their shapes, on generated inputs."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from opdoc.cases.array.copying import affordable, copying_spec
from opdoc.cases.kit import Array, Dims, Indices, OneOf, Size, Tensor, array, axis, between, require, spec
from opdoc.cases.kit.arrays import numpy_dtype
from opdoc.cases.references.zeros import zeros_of
from opdoc.model import DType

copying_spec(
    *("DeepCopy", "GuaranteeConst", "Identity", "PreventGradient", "Snapshot", "StopGradient"),
    domain={0: Tensor()},
    reference=lambda x: x,
)
copying_spec(
    {"IdentityN": lambda input: tuple(input)},
    domain={"input": [Tensor(), Tensor("k", dtype="int64"), Tensor("", dtype="bfloat16")]},
)
copying_spec(
    *("EnsureShape", "PlaceholderWithDefault"),
    domain={"input": Tensor(), "shape": lambda dims: OneOf(list(dims), [None] * len(dims), None)},
    reference=lambda x: x,
)
copying_spec(
    *("Const", "HostConst"),
    domain={"value": Tensor(), "dims": Dims(max_rank=4, size=Size(high=19))},
    reference=lambda value: value,
    needs="graph",
)

copying_spec({"ZerosLike": lambda x: zeros_of(x.dtype, x.shape)}, domain={"x": Tensor()})
copying_spec({"OnesLike": lambda x: np.ones_like(x)}, domain={"x": Tensor()})
copying_spec(
    {"Empty": lambda shape, dtype: zeros_of(numpy_dtype(dtype), shape)},
    domain={"shape": lambda dims: affordable(dims), "init": True},
    invalid=[{"shape": [2, -1]}],
)
copying_spec(
    {"Fill": lambda dims, value: np.broadcast_to(value, dims)},
    domain={"sizes": Dims(), "dims": lambda sizes: affordable(sizes), "value": Tensor("")},
    invalid=[{"dims": [2, -1]}, {"value": Tensor("2")}],
)


def _one_hot(indices: Array, depth: int, on_value: Array, off_value: Array, axis: int) -> Array:
    return np.moveaxis(np.where(indices[..., None] == np.arange(depth), on_value, off_value), -1, axis)


def _classes(dims: Sequence[int], depth: int, TI: DType) -> Indices:
    """Some lie outside the depth, and the depth may be more than the dtype can count to."""
    affordable([*dims, depth], 120_000)
    limits = np.iinfo(numpy_dtype(TI))
    return Indices(dims, low=max(-1, limits.min), limit=min(depth + 1, limits.max + 1))


copying_spec(
    {"OneHot": _one_hot},
    domain={
        "dims": Dims(max_rank=5, usual_rank=1),
        "indices": _classes,
        "depth": OneOf(Size(), 300),
        "on_value": Tensor(""),
        "off_value": Tensor(""),
        "axis": lambda dims: between(-1, len(dims)),
    },
    invalid=[{"depth": -1, "indices": np.array([0])}, {"axis": -2}],
)

copying_spec(
    {"Rank": lambda x: x.ndim, "Shape": lambda x: np.array(x.shape, int), "Size": lambda x: x.size},
    domain={"input": Tensor(special="none")},
)
copying_spec(
    {"ShapeN": lambda input: tuple(np.array(x.shape, int) for x in input)},
    domain={"input": [Tensor(special="none"), Tensor("batch", special="none")]},
)


def _other_shapes(dims: Sequence[int]) -> OneOf:
    size = math.prod(dims)
    inferred = [[-1, *dims[:1]], [1, -1, 1]] if size else [[-1], [3, -1]]
    return OneOf(list(dims[::-1]), [size], *inferred, *[[]] * (size == 1))


copying_spec(
    {"Reshape": lambda tensor, shape: tensor.reshape(shape)},
    domain={"tensor": Tensor(), "shape": _other_shapes},
    invalid=[{"shape": [-1, -1]}, {"shape": [0, -1]}, {"shape": lambda dims: [-size for size in dims]}],
)
copying_spec(
    {"ExpandDims": lambda x, dim: np.expand_dims(x, dim)},
    domain={"input": Tensor(), "dim": lambda dims: axis(len(dims) + 1)},
    invalid=[{"dim": lambda dims: len(dims) + 1}, {"dim": lambda dims: -len(dims) - 2}],
)
copying_spec(
    {"Squeeze": lambda x, squeeze_dims: np.squeeze(x, tuple(squeeze_dims) or None)},
    domain={
        "input": Tensor("1 dims 1"),
        "dims": Dims(max_rank=5),
        "squeeze_dims": OneOf([], [0], [-1], [-1, 0]),
    },
    invalid=[{"squeeze_dims": [1]}, {"squeeze_dims": [9]}],
)
copying_spec(
    {"BroadcastTo": lambda x, shape: np.broadcast_to(x, shape)},
    domain={"input": Tensor("~dims"), "shape": lambda dims: affordable([2, *dims][len(dims) % 2 :], 120_000)},
    invalid=[{"shape": lambda dims: [2 * size for size in dims]}, {"shape": lambda dims: [-1, *dims]}],
)


def _broadcastable(dims: Sequence[int]) -> OneOf:
    ones = ([1 if position % 2 == odd else size for position, size in enumerate(dims)] for odd in (0, 1))
    return OneOf(*ones, list(dims), list(dims[1:]), [])


def _summed_axes(s0: list[int], s1: list[int]) -> tuple[Array, ...]:
    """Summing over an axis that has size one in the result changes nothing, so those are left to the op."""
    result = np.array(np.broadcast_shapes(s0, s1), int)
    padded = (np.array([1] * (len(result) - len(shape)) + shape, int) for shape in (s0, s1))
    return tuple(np.flatnonzero(sizes != result) for sizes in padded)


def _axes_that_matter(outputs: Sequence[Array], s0: list[int], s1: list[int]) -> tuple[Array, ...]:
    result = np.array(np.broadcast_shapes(s0, s1), int)
    return tuple(axes[result[axes] != 1] for axes in outputs)


_TWO_SHAPES = {"dims": Dims(size=Size(high=19)), "s0": _broadcastable, "s1": lambda dims: _broadcastable(dims[1:])}
_MISMATCHED: list[dict[str | int, Any]] = [{"s0": [2, 3], "s1": [2]}]
copying_spec(
    {"BroadcastArgs": lambda s0, s1: np.array(np.broadcast_shapes(s0, s1), int)},
    domain=_TWO_SHAPES,
    invalid=_MISMATCHED,
)
copying_spec(
    {"BroadcastGradientArgs": _summed_axes},
    domain=_TWO_SHAPES,
    observe=_axes_that_matter,
    claim="the axes are those along which each shape grows",
    invalid=_MISMATCHED,
)


def _width(dtype: DType) -> int:
    return numpy_dtype(dtype).itemsize


def _bitcast(x: Array, dtype: DType, type: DType) -> Array:
    parts = _width(dtype) // _width(type)
    shape = x.shape if parts == 1 else (*x.shape, parts) if parts else x.shape[:-1]
    return array(x, dtype).ravel().view(numpy_dtype(type)).reshape(shape)


copying_spec(
    {"Bitcast": _bitcast},
    domain={
        "type": OneOf("uint8", "int32", "float32", "int64", "float64", "bfloat16", "float16", "int16", "complex64"),
        "dims": Dims(max_rank=6),
        "input": lambda dtype, type: Tensor(
            f"dims {_width(type) // _width(dtype)}" if _width(type) > _width(dtype) else "dims"
        ),
    },
    invalid=[{"type": "float64", "input": Tensor("3")}],
)


def _flat_indices(dims: Sequence[int], Tidx: DType) -> OneOf:
    size = math.prod(dims)
    require(0 < size <= np.iinfo(numpy_dtype(Tidx)).max)
    return OneOf(Indices("k", limit=size), Indices("", limit=size), np.array([0, size - 1]))


spec(
    {"UnravelIndex": lambda indices, dims: np.array(np.unravel_index(indices, dims))},
    domain={
        "sizes": Dims(min_rank=1),
        "dims": lambda sizes: OneOf(list(sizes), [*sizes[:1], 46_341, 46_341]),
        "indices": _flat_indices,
    },
    accuracy="exact",
    invalid=[
        {"indices": np.array([-1])},
        {"indices": lambda dims: np.array([math.prod(dims)])},
        {"dims": [3, 0], "indices": np.array([0])},
    ],
)
