"""Finding, partitioning and stitching elements, on generated inputs."""

import math
from collections.abc import Sequence

import numpy as np

from opdoc.cases.array.copying import affordable, copying_spec, resized
from opdoc.cases.kit import Array, Dims, Indices, OneOf, Partial, Size, Tensor, axis, spec

copying_spec(
    "DynamicPartition",
    domain={
        "dims": Dims(max_rank=3, usual_rank=1),
        "data": Tensor("batch dims"),
        "num_partitions": OneOf(2, 1, 5),
        "partitions": Indices("batch", limit="num_partitions"),
    },
    reference=lambda data, partitions, num_partitions: tuple(data[partitions == n] for n in range(num_partitions)),
    invalid=[{"partitions": lambda batch: np.full(batch, 2)}, {"partitions": lambda batch: np.full(batch, -1)}],
)


def _places(shapes: Sequence[Sequence[int]], coverage: str, random: np.random.Generator) -> list[Array]:
    counts = [math.prod(shape) for shape in shapes]
    places = random.permutation(sum(counts))
    places = {"once": places, "twice": places // 2, "with gaps": places * 2}[coverage]
    return [part.reshape(shape) for part, shape in zip(np.split(places, np.cumsum(counts)), shapes, strict=False)]


def _stitched(indices: Sequence[Array], data: Sequence[Array], dims: Sequence[int]) -> Partial:
    places = np.concatenate([part.ravel() for part in indices])
    rows = np.concatenate([part.reshape(own.size, *dims) for own, part in zip(indices, data, strict=True)])
    last = np.full(places.max(initial=-1) + 1, -1)
    last[places] = np.arange(len(places))
    # Nothing writes to a gap.
    return Partial(rows[last], undefined=(last < 0).reshape(-1, *[1] * len(dims)))


_STITCH = {
    "dims": Dims(max_rank=3, usual_rank=1),
    "batch": Dims(max_rank=2, usual_rank=1, size=Size(high=131)),
    "k": Size(high=131),  # XLA's program grows with the number of indices.
    "shapes": lambda batch, k: OneOf([batch, [k]], [batch], [[], batch, [k]]),
    "indices": _places,
    "data": lambda shapes, dims: [Tensor((*shape, *dims)) for shape in shapes],
}
for op, coverage in {
    "DynamicStitch": OneOf("once", "twice", "with gaps"),
    "ParallelDynamicStitch": OneOf("once", "with gaps"),
}.items():
    copying_spec(
        {op: _stitched},
        domain=_STITCH | {"coverage": coverage},
        invalid=[{"indices": lambda shapes: [np.full(shape, -1) for shape in shapes]}],
    )

spec({"Where": lambda x: np.argwhere(x)}, domain={"input": Tensor(low=-1, high=1, step=1)}, accuracy="exact")


def _has_nan(*values: Array) -> bool:
    """The documentation does not say whether one NaN is the same as another."""
    return any(np.any(each != each) for each in values)


def _unique(x: Array, op: str, along: int) -> tuple[Partial, ...]:
    codes = np.unique(x, return_inverse=True)[1].reshape(x.shape)
    rows = np.moveaxis(codes, along, 0).reshape(x.shape[along], x.size // max(x.shape[along], 1))
    keys = np.array([row.tobytes() for row in rows], object)
    _, firsts, inverse, counts = np.unique(keys, return_index=True, return_inverse=True, return_counts=True)
    order = np.argsort(firsts)
    outputs = np.take(x, firsts[order], along), np.argsort(order)[inverse], counts[order]
    return tuple(Partial(each, unspecified=_has_nan(x)) for each in outputs[: 3 if "Counts" in op else 2])


def _with_repeats(items: Array, along: int, random: np.random.Generator) -> Array:
    count = items.shape[along]
    return np.asarray(np.take(items, random.integers(count * 2 // 3 + 1, size=count), along))


def _items(dims: Sequence[int], along: int, n: int) -> Tensor:
    affordable(resized(dims, along, 1), 30)  # XLA takes minutes to compile for items of thousands of elements.
    return Tensor(resized(dims, along, n))


_LONG = Size(high=5003)
_REPEATS = {"items": _items, "n": _LONG, "x": _with_repeats}
spec(
    *("Unique", "UniqueWithCounts"),
    domain=_REPEATS | {"dims": (1,), "along": 0},
    reference=_unique,
    accuracy="exact",
    invalid=[{"x": Tensor("2 2")}],
)
spec(
    *("UniqueV2", "UniqueWithCountsV2"),
    domain=_REPEATS
    | {
        "dims": Dims(min_rank=1, max_rank=4, size=Size(high=3)),
        "along": lambda dims: axis(len(dims)),
        "axis": lambda dims, along: OneOf([along], []) if len(dims) == 1 else [along],
    },
    reference=_unique,
    accuracy="exact",
    invalid=[{"axis": [2]}, {"axis": [0, 1]}, {"axis": []}],
)


def _list_diff(x: Array, y: Array) -> tuple[Partial, ...]:
    removed = set(y.tolist())
    kept = np.flatnonzero([item not in removed for item in x.tolist()])
    return Partial(x[kept], unspecified=_has_nan(y)), Partial(kept, unspecified=_has_nan(y))


spec(
    {"ListDiff": _list_diff},
    domain={
        "n": _LONG,
        "k": _LONG,
        "x": Tensor("n"),
        "others": Tensor("k"),
        "y": lambda x, others: OneOf(np.concatenate([others[:2], x[::3]]), others),
    },
    accuracy="exact",
    invalid=[{"x": Tensor("2 2"), "y": Tensor("2")}],
)
