"""Datasets that make, pick, join or reorder elements."""

from typing import Any

import numpy as np

from opdoc.cases.datasets.reading import LENGTH, everything, holding
from opdoc.cases.helpers.datasets import NUMBERS, numbers, slices
from opdoc.cases.helpers.datasets import spec as structure
from opdoc.cases.kit import Array, Builder, Dims, OneOf, Size, Tensor, between, spec

_LARGEST = 2**63 - 1

spec(
    "RangeDataset",
    domain={
        "bounds": OneOf(
            *((2, 12, 3), (2, 11, 3), (5, 0, -2), (-3, 4, 1), (4, 4, 1), (5, 0, 1), (0, 5, -1), (0, 5, 9)),
            *((_LARGEST - 3, _LARGEST, 1), (_LARGEST - 3, _LARGEST, 2), (0, 5, _LARGEST)),
            *((-_LARGEST, _LARGEST, 2**62), (-_LARGEST + 3, -_LARGEST, -1)),
        )
    },
    build=lambda g, bounds, attrs: everything(g, g.op(*bounds, **attrs, **NUMBERS)),
    reference=lambda bounds: holding(range(*bounds)),
    accuracy="copied",
)

spec(
    "TensorSliceDataset",
    domain={
        "n": LENGTH,
        "dims": Dims(max_rank=3, size=Size(high=37), usual_rank=1),
        "kind": OneOf("float32", "string", "int8", "bfloat16", "complex128"),
        "rows": lambda kind: Tensor("n dims", dtype=kind),
        "is_files": False,
    },
    build=lambda g, rows, kind, dims, attrs: everything(g, g.op([rows], [dims], **attrs), kind, len(dims)),
    reference=lambda rows, kind, dims: holding(rows, kind, len(dims)),
    accuracy="copied",
    is_round_trip=True,
)

spec(
    {
        "TakeDataset": lambda n, count: holding(range(n) if count == -1 else range(n)[:count]),
        "SkipDataset": lambda n, count: holding([] if count == -1 else range(n)[count:]),
    },
    domain={"n": LENGTH, "count": lambda n: OneOf(1, 0, n, n + 1, n // 2, -1, _LARGEST)},
    build=lambda g, n, count: everything(g, g.op(numbers(g, n), count, **NUMBERS)),
    accuracy="copied",
)

spec(
    "RepeatDataset",
    domain={"n": LENGTH, "count": lambda n: OneOf(2, 0, 1, 3, *[-1] * (n == 0))},
    build=lambda g, n, count: everything(g, g.op(numbers(g, n), count, **NUMBERS)),
    reference=lambda n, count: holding([*range(n)] * count),
    accuracy="copied",
)

spec(
    "ShardDataset",
    domain={
        "n": LENGTH,
        "num_shards": OneOf(2, 1, 3, 7),
        "index": lambda num_shards: between(0, num_shards - 1),
        "require_non_empty": lambda n, num_shards: OneOf(False, n >= num_shards),
    },
    build=lambda g, n, num_shards, index, attrs: everything(
        g, g.op(numbers(g, n), num_shards, index, **attrs, **NUMBERS)
    ),
    reference=lambda n, num_shards, index: holding(range(index, n, num_shards)),
    accuracy="copied",
)

spec(
    "ConcatenateDataset",
    domain={"n": LENGTH, "m": LENGTH},
    build=lambda g, n, m: everything(g, g.op(numbers(g, n), numbers(g, 1000 + m, start=1000), **NUMBERS)),
    reference=lambda n, m: holding([*range(n), *range(1000, 1000 + m)]),
    accuracy="copied",
)


def _zipped(g: Builder, n: int, m: int) -> list[Any]:
    pairs = g.op([numbers(g, n), numbers(g, 1000 + m, start=1000)], **structure("int64", "int64"))
    pack = g.function("pack", lambda f, a, b: f.Pack([a, b]), a=("int64", ()), b=("int64", ()))
    packed = g.MapDataset(pairs, [], f=pack, preserve_cardinality=True, **structure("int64", shape=[2]))
    return everything(g, packed, rank=1)


spec(
    "ZipDataset",
    domain={"n": LENGTH, "m": LENGTH},
    build=_zipped,
    reference=lambda n, m: holding([[number, 1000 + number] for number in range(min(n, m))], rank=1),
    accuracy="copied",
)

spec(
    "UniqueDataset",
    domain={"n": LENGTH, "kind": OneOf("int64", "int32", "string"), "items": lambda kind: Tensor("n", dtype=kind)},
    build=lambda g, items, kind: everything(g, g.op(slices(g, items), **structure(kind)), kind),
    reference=lambda items, kind: holding(list(dict.fromkeys(items)), kind),
    accuracy="copied",
)

spec(
    "PrefetchDataset",
    domain={
        "n": LENGTH,
        "buffer_size": OneOf(2, 0, 1, 1000, -1),
        "slack_period": OneOf(0, 2),
        "buffer_size_min": OneOf(0, 1),
    },
    build=lambda g, n, buffer_size, attrs: everything(g, g.op(numbers(g, n), buffer_size, **attrs, **NUMBERS)),
    reference=lambda n: holding(range(n)),
    accuracy="copied",
    is_round_trip=True,
)

spec(
    "CacheDataset",
    domain={"n": LENGTH, "filename": OneOf("", "./cache")},
    build=lambda g, n, filename: everything(g, g.RepeatDataset(g.op(numbers(g, n), filename, **NUMBERS), 2, **NUMBERS)),
    reference=lambda n: holding([*range(n)] * 2),
    accuracy="copied",
    is_round_trip=True,
)


def _shuffled_twice(g: Builder, n: int, buffer_size: int, attrs: dict[str, Any]) -> list[Any]:
    generator = [g.DummySeedGenerator()] if g.op_name.endswith("V3") else []
    shuffled = g.op(numbers(g, n), buffer_size, 7, 2, *generator, **attrs, **NUMBERS)
    return everything(g, g.RepeatDataset(shuffled, 2, **NUMBERS))


def _is_shuffled(outputs: list[Array], n: int, buffer_size: int, reshuffle_each_iteration: bool) -> tuple[Any, ...]:
    if len(outputs[0]) != 2 * n:
        return (False,)
    passes, places = outputs[0].reshape(2, n), np.arange(n)
    is_alike = np.array_equal(*passes)
    must_differ = n > 16 and buffer_size > 1
    return (
        np.sort(passes) == places,
        passes < places + buffer_size,
        not must_differ or np.any(passes != places),
        not (must_differ and is_alike) if reshuffle_each_iteration else is_alike,
        outputs[1],
    )


spec(
    "ShuffleDataset",
    "ShuffleDatasetV3",
    domain={"n": OneOf(20, LENGTH), "buffer_size": OneOf(3, 1, 1000)},
    build=_shuffled_twice,
    observe=_is_shuffled,
    claim="each pass has every element once, none before it entered the buffer, and a new order only if reshuffled",
)
