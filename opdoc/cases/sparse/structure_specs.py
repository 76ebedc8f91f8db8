"""Rearranging, filling and serializing sparse tensors, on generated inputs."""

import math
from typing import Any

import numpy as np

from opdoc.cases.generated.values import is_inexact
from opdoc.cases.kit import Array, Builder, Dims, Indices, OneOf, Size, Tensor, axis, between, spec
from opdoc.cases.references.ragged import splits_of
from opdoc.cases.references.sparse import row_major, with_empty_rows_filled
from opdoc.cases.sparse._shared import flat, out_of_bounds, present, sparse_input, values_at, where
from opdoc.model import DType


def _is_number(dtype: DType) -> bool:
    return is_inexact(dtype) or dtype.is_integer


def _to_dense(sparse_indices: Array, output_shape: list[int], sparse_values: Array, default_value: Array) -> Array:
    dense = np.broadcast_to(default_value, output_shape).copy()
    dense[tuple(sparse_indices.reshape(-1, len(output_shape)).T)] = sparse_values
    return dense


def _dense_indices(marks: Array, validate_indices: bool, is_terse: bool, random: np.random.Generator) -> Array:
    indices = where(marks) if validate_indices else random.permutation(where(marks))
    return indices.squeeze() if is_terse and marks.ndim == 1 else indices


spec(
    {"SparseToDense": _to_dense},
    domain={
        "dims": Dims(min_rank=1, max_rank=5),
        "marks": present(),
        "is_terse": OneOf(False, True),
        "sparse_indices": _dense_indices,
        "output_shape": lambda dims: list(dims),
        "sparse_values": OneOf(lambda marks: values_at(where(marks)), Tensor("")),
        "default_value": Tensor(""),
    },
    accuracy="copied",
    invalid=[
        {"sparse_indices": change, "sparse_values": Tensor("")}
        for change in (
            lambda dims: np.array([dims]),
            lambda dims: np.full((1, len(dims)), -1),
            lambda dims: np.zeros((2, len(dims)), int),
        )
    ],
)
spec(
    "SparseReorder",
    domain=sparse_input(can_be_vast=True) | {0: lambda ordered, random: random.permutation(ordered)},
    reference=lambda indices, values, /: (indices[row_major(indices)], values[row_major(indices)]),
    accuracy="copied",
)


def _new_shapes(extent: Array) -> OneOf:
    sizes = extent.tolist()
    inferred = [[-1], [-1, sizes[0]], [1, sizes[-1], -1]] if all(sizes) else [[-1, 3]]
    return OneOf(*map(np.array, (sizes[::-1], *inferred, [math.prod(sizes), 1], sizes)))


def _reshape(input_indices: Array, input_shape: Array, new_shape: Array) -> tuple[Array, Array]:
    shape = np.where(new_shape < 0, input_shape.prod() // (abs(new_shape.prod()) or 1), new_shape)
    strides = flat(np.eye(len(shape), dtype=np.int64), shape)
    return flat(input_indices, input_shape)[:, None] // strides % shape, shape


spec(
    {"SparseReshape": _reshape},
    domain=sparse_input(is_ordered=False, can_be_vast=True) | {1: lambda extent: extent, 2: _new_shapes},
    accuracy="exact",
    invalid=[{2: np.array([-1, -1])}, {2: lambda extent: extent + 1}, {2: lambda extent: np.array([-2, *extent])}],
)


def _concat(indices: list[Array], values: list[Array], shapes: list[Array], concat_dim: int) -> tuple[Array, ...]:
    along = np.eye(len(shapes[0]), dtype=np.int64)[concat_dim]
    starts = splits_of(shape[concat_dim] for shape in shapes)
    moved = np.concatenate([part + start * along for part, start in zip(indices, starts, strict=False)])
    order = row_major(moved)
    return moved[order], np.concatenate(values)[order], np.where(along, starts[-1], shapes[0])


def _parts(marks: Array, concat_dim: int, count: int) -> list[Array]:
    return np.array_split(marks, count, concat_dim)


spec(
    {"SparseConcat": _concat},
    domain={
        "dims": Dims(min_rank=1, max_rank=5, size=Size(high=5003)),
        "marks": present(),
        "count": between(2, 4),
        "concat_dim": lambda dims: axis(len(dims)),
        "parts": _parts,
        "indices": lambda parts: list(map(where, parts)),
        "values": lambda indices: list(map(values_at, indices)),
        "shapes": lambda parts: [np.array(part.shape) for part in parts],
    },
    accuracy="copied",
    invalid=[{"parts": lambda marks: [marks, marks], "concat_dim": lambda dims: len(dims)}],
)


def _slice(indices: Array, values: Array, shape: Array, start: Array, size: Array) -> tuple[Array, ...]:
    is_inside = np.all((start <= indices) & (indices - start < size), axis=1)
    return indices[is_inside] - start, values[is_inside], np.clip(shape - start, 0, size)


WINDOW = {
    "corner": OneOf(lambda dims: Indices([len(dims)], limit=2), lambda dims: Indices([len(dims)], limit=5)),
    "size": OneOf(
        lambda extent: extent * 2 // 3 + 1,
        lambda extent: extent,
        lambda dims: Indices([len(dims)], limit=3),
        lambda dims: np.full(len(dims), 2**62),
    ),
}
spec(
    {"SparseSlice": _slice},
    domain=sparse_input(can_be_vast=True) | WINDOW | {"start": lambda corner: corner},
    accuracy="copied",
)


def _slice_gradient(backprop_val_grad: Array, ordered: Array, sliced: tuple[Array, ...]) -> Array:
    gradient = np.zeros(len(ordered), backprop_val_grad.dtype)
    gradient[sliced[1]] = backprop_val_grad
    return gradient


spec(
    {"SparseSliceGrad": _slice_gradient},
    domain=sparse_input()
    | WINDOW
    | {
        "sliced": lambda ordered, extent, corner, size: _slice(ordered, np.arange(len(ordered)), extent, corner, size),
        0: lambda sliced: values_at(sliced[0]),
        1: lambda ordered: ordered,
        2: lambda corner: corner,
        3: lambda sliced: sliced[0],
    },
    accuracy="copied",
)


def _split(split_dim: int, indices: Array, values: Array, shape: Array, num_split: int) -> tuple[Array, ...]:
    along = np.eye(len(shape), dtype=np.int64)[split_dim]
    sizes = shape[split_dim] // num_split + (np.arange(num_split) < shape[split_dim] % num_split)
    parts = [
        _slice(indices, values, shape, start * along, np.where(along, size, shape))
        for start, size in zip(splits_of(sizes), sizes, strict=False)
    ]
    return tuple(part[output] for output in range(3) for part in parts)


spec(
    {"SparseSplit": _split},
    domain=sparse_input(1, can_be_vast=True)
    | {
        "split_dim": lambda dims: between(0, len(dims) - 1),
        "num_split": lambda extent, split_dim: OneOf(*(count for count in (2, 1, 3, 5) if count <= extent[split_dim])),
    },
    accuracy="copied",
    invalid=[{"split_dim": lambda dims: len(dims), "num_split": 1}],
)


spec(
    "SparseFillEmptyRows",
    domain=sparse_input(is_ordered=False) | {"default_value": Tensor("")},
    reference=lambda indices, values, shape, default, /: with_empty_rows_filled(indices, values, shape[0], default),
    accuracy="copied",
    invalid=[out_of_bounds()],
)
spec(
    "SparseFillEmptyRowsGrad",
    "RaggedFillEmptyRowsGrad",
    domain={
        "grad_values": Tensor("n"),
        "kept": lambda n: OneOf(n // 2, n, 0),
        "reverse_index_map": Indices("kept", limit="n", unique=True),
    },
    reference=lambda places, gradient, /: (gradient[places], np.delete(gradient, places).sum()),
    dtypes=_is_number,
    accuracy="terms",
    invalid=[{"reverse_index_map": lambda n: np.array([n])}],
)

STORED = {
    "dims": Dims(min_rank=2, max_rank=5, size=Size(1, 67)),
    "marks": present(),
    "at": lambda marks: where(marks),
    "values": lambda at: values_at(at),
}


def _stored_and_fetched(g: Builder, at: Array, values: Array, dims: tuple[int, ...], route: tuple[str, ...]) -> Any:
    store, fetch, *out_type = route
    attrs: dict[str, Any] = {"shared_name": f"{store}_{g.type.name}"} if "Map" in store else {}
    stored = g.call(store, at, values, np.array(dims), *out_type, **attrs)
    if store == "AddSparseToTensorsMap":  # It comes back as a batch of one.
        indices, fetched, shape = g.call(fetch, g.Pack([stored]), dtype=g.type, **attrs)
        return g.Slice(indices, [0, 1], [-1, -1]), fetched, g.Slice(shape, [1], [-1])
    return g.call(fetch, stored, dtype=g.type, **attrs)


ROUTES = [
    ("SerializeSparse", "DeserializeSparse", "string"),
    ("SerializeSparse", "DeserializeSparse", "variant"),
    ("SerializeManySparse", "DeserializeManySparse", "string"),
    ("SerializeManySparse", "DeserializeSparse", "string"),
    ("SerializeManySparse", "DeserializeSparse", "variant"),
    ("AddManySparseToTensorsMap", "TakeManySparseFromTensorsMap"),
    ("AddSparseToTensorsMap", "TakeManySparseFromTensorsMap"),
]
spec(
    *dict.fromkeys(op for route in ROUTES for op in route[:2]),
    domain=STORED | {"route": lambda op: OneOf(*(route for route in ROUTES if op in route))},
    build=_stored_and_fetched,
    reference=lambda at, values, dims: (at, values, np.array(dims)),
    is_round_trip=True,
    dtypes=lambda dtype: not dtype.is_quantized,
    accuracy="copied",
)
